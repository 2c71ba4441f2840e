/* overlap-info: describes the build and the machine, tries each transport, and gives a verdict. */
#include "common/job.h"
#include "common/words.h"
#include "findings.h"
#include "progress.h"
#include "survey.h"
#include "variables.h"

/* The timeout is also for MPI's start and end. A report would replace that of the user's run. */
static void export_options(const options *o) {
    char seconds[WORD_BYTES];
    snprintf(seconds, sizeof seconds, "%.3f", o->timeout);
    setenv("OVERLAP_TIMEOUT", seconds, 1);
    if (o->device)
        setenv("OVERLAP_DEVICE", ovl_device_name(o->device), 1);
    if (o->transport)
        setenv("OVERLAP_TRANSPORT", ovl_transport_name(o->transport), 1);
    unsetenv("OVERLAP_REPORT");
}

static int refuse(bool speaks, int code) {
    if (speaks)
        fprintf(stderr, "overlap-info: %s\n", ovl_error_message());
    progress_close(NULL);
    return code;
}

/* Under the wrong launcher the first copy goes on alone. The others succeed in silence, as a
 * launcher may end the first when one fails; unless the first cannot know, and the second must. */
static int run(facts *f, const options *o, const char *refusal, int rank) {
    ovl_status launched = job_check_launcher();
    job_copy self = job_find_copy();
    bool spare = launched && self.number > 0, speaks = rank == 0 && !spare;
    progress_mpi_started(speaks);
    if (spare) {
        bool must_tell = self.number == 1 && !self.counted;
        return refuse(must_tell, must_tell ? EXIT_FAILURE : EXIT_SUCCESS);
    }
    if (launched)
        findings_add(&f->met, ERROR, "wrong-launcher",
                     "start it with the mpiexec that lies beside the build's mpicc; only this "
                     "one process was checked",
                     "%s", ovl_error_message());
    if (job_agree(*refusal ? ovl_error_set(OVL_ERR_ARGUMENT, "%s", refusal) : OVL_OK))
        return refuse(speaks, EXIT_USAGE);
    if (speaks && o->help)
        options_help();
    else if (speaks && o->version)
        word_print_version("overlap-info");
    if (o->help || o->version)
        return progress_close(NULL);
    MPI_Comm_size(MPI_COMM_WORLD, &f->ranks);
    survey_run(f, o->timeout);
    export_options(o); /* the survey has tried the user's own timeout */
    return progress_close(f);
}

int main(int argc, char **argv) {
    static facts f = {.software = OVL_INIT(ovl_software_info),
                      .formats = OVL_INIT(ovl_formats_info)};
    options o;
    char refusal[MESSAGE_BYTES] = "";
    if (options_parse(argv + 1, &o)) {
        KEEP(refusal, ovl_error_message());
        options_parse(argv + argc, &o);
    }
    variables_list(&f);
    export_options(&o);
    MUST(ovl_formats_describe(&f.formats));
    progress_open(&f, &o, job_find_copy().number == 0);
    int code = run(&f, &o, refusal, job_start("overlap-info", &argc, &argv));
    census_free(&f.census);
    variables_free(&f);
    return job_end(code);
}
