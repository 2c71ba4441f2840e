/* overlap-info: describes the build and the machine, tries each transport, and gives a verdict. */
#include "common/job.h"
#include "common/option_table.h"
#include "findings.h"
#include "progress.h"
#include "survey.h"
#include "variables.h"

static const options defaults = {.timeout = 60};
static options given;

/* clang-format off */
static option table[] = {
    {"--device", NULL, "gpu insists on GPUs, and cpu tries none (auto)", CHOICE, &given.device, .choices = ovl_device_name, .explains = true},
    {"--transport", NULL, "insists on one; nccl does not try peer, and mpi tries neither (auto)", CHOICE, &given.transport, .choices = ovl_transport_name, .explains = true},
    {"--timeout", "SECONDS", "for each step, from 0.1 to 86400 (60)", AMOUNT, &given.timeout, .least = 0.1, .most = 86400, .explains = true},
    {"--strict", NULL, "exit with 1 after a warning too", FLAG, &given.strict},
    {"--all-ranks", NULL, "list every rank of a large job", FLAG, &given.all_ranks},
    {"--json", NULL, "print one JSON object", FLAG, &given.json},
    {"--help", NULL, "print this text", FLAG, &given.help},
    {"--version", NULL, "print the version", FLAG, &given.version},
    {NULL},
};
/* clang-format on */

static void print_help(void) {
    puts("Usage: mpiexec -n RANKS overlap-info [OPTION]...\n"
         "Describes the build and the machine, tries each transport, and says what is wrong.\n"
         "Start it as you start your own program. Defaults are in brackets.\n");
    options_print_help(table);
    puts("\nExit status: 0 if the machine is fit, which warnings do not change; 1 if it is not;\n"
         "2 for a bad option.");
}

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
    if (job_agree(*refusal ? REFUSE("%s", refusal) : OVL_OK))
        return refuse(speaks, EXIT_USAGE);
    if (speaks && o->help)
        print_help();
    else if (speaks && o->version)
        print_version("overlap-info");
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
    given = defaults;
    char refusal[MESSAGE_BYTES] = "";
    if (options_read(table, argv + 1)) {
        KEEP(refusal, ovl_error_message());
        given = defaults;
    }
    variables_list(&f);
    export_options(&given);
    MUST(ovl_formats_describe(&f.formats));
    progress_open(&f, &given, job_find_copy().number == 0);
    int code = run(&f, &given, refusal, job_start("overlap-info", &argc, &argv));
    census_free(&f.census);
    variables_free(&f);
    return job_end(code);
}
