#include "common/app.h"

#include "common/job.h"
#include "common/stop.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

/* Returns the exit status. */
static int close_all(app *a, int code) {
    ovl_checkpoint_close(a->restart);
    if (a->close)
        a->close(a->closing);
    ovl_stencil_destroy(a->stencil);
    for (int i = 0; i < a->field_count; i++)
        ovl_field_destroy(a->fields[i]);
    ovl_grid_destroy(a->grid);
    ovl_grid_destroy(a->model_grid);
    ovl_context_destroy(a->context);
    for (int i = 0; i < MOST_OPTIONS; i++)
        free(a->texts[i]);
    return job_end(code);
}

/* For a failure that all ranks share. */
static _Noreturn void leave(app *a, int code) {
    progress_break(&a->progress);
    if (a->rank == 0)
        fprintf(stderr, "%s: %s\n", a->spec->name, ovl_error_message());
    exit(close_all(a, code));
}

void app_refuse(app *a) {
    leave(a, EXIT_USAGE);
}

void app_fail(app *a) {
    leave(a, EXIT_FAILURE);
}

void app_require(app *a, ovl_status status) {
    if (status == OVL_ERR_TIMEOUT)
        app_check(a, status);
    if (status)
        leave(a, exit_status_of(status));
}

void app_check(app *a, ovl_status status) {
    if (!status)
        return;
    progress_break(&a->progress);
    job_abort(ovl_error_message(), NULL);
}

void *app_allocate(app *a, int64_t count, int64_t bytes, const char *what) {
    void *memory = calloc(count ? count : 1, bytes);
    ovl_status status =
        memory ? OVL_OK
               : ovl_error_set(OVL_ERR_MEMORY, "there are not %.3g bytes of host memory for %s",
                               (double)count * (double)bytes, what);
    app_require(a, ovl_context_agree(a->context, status));
    return memory;
}

/* MPI's clock cannot be read before MPI has started. */
static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

void app_ready(app *a) {
    app_check(a, ovl_timers_reset(a->context));
    a->ready = now();
}

static _Noreturn void introduce(app *a) {
    if (a->rank == 0 && a->options.help)
        app_options_help(a->spec, &a->options);
    else if (a->rank == 0)
        print_version(a->spec->name);
    exit(close_all(a, EXIT_SUCCESS));
}

/* FNV-1a, cut so that it can be negated. */
static int64_t hash(const char *text) {
    uint64_t sum = 0xcbf29ce484222325;
    for (; text && *text; text++)
        sum = (sum ^ (unsigned char)*text) * 0x100000001b3;
    return (int64_t)(sum >> 1);
}

/* Ranks that differ on the problem or its files would make different collective calls. */
static void match_options(app *a) {
    int64_t extremes[MOST_OPTIONS][2] = {0};
    const option *compared[MOST_OPTIONS];
    int count = 0;
    for (const option *o = a->options.table; o->name; o++) {
        if ((o->kind == CHOICE && !o->kept) || option_is_nvidias(o))
            continue;
        char text[OPTION_TEXT_BYTES];
        extremes[count][0] = hash(option_text(o, text));
        extremes[count][1] = -extremes[count][0];
        compared[count++] = o;
    }
    app_check(a, job_reduce(a->context, extremes, 2 * MOST_OPTIONS, MPI_INT64_T, MPI_MAX,
                            "the comparison of the options"));
    for (int i = 0; i < count; i++)
        if (extremes[i][0] != -extremes[i][1])
            APP_REFUSE(a, "the ranks disagree on %s; give them all the same", compared[i]->name);
}

static void open_context(app *a) {
    const app_options *o = &a->options;
    app_require(a, job_check_launcher());
    app_require(
        a, ovl_context_create(OVL_CONTEXT(.device = o->device, .transport = o->transport,
                                          .loopback = o->loopback,
                                          .timers = o->timers ? OVL_SWITCH_ON : OVL_SWITCH_AUTO,
                                          .on_timeout = job_abort),
                              &a->context));
    app_check(a, ovl_context_describe(a->context, &a->outcome.context));
    match_options(a);
}

app *app_open(const app_spec *spec, int argc, char **argv) {
    static app the_app;
    app *a = &the_app;
    *a = (app){.spec = spec,
               .dt = 1,
               .outcome = {.residual = NAN,
                           .checkpoint_step = UNSET,
                           .context = OVL_INIT(ovl_context_info),
                           .grid = OVL_INIT(ovl_grid_info),
                           .timers = OVL_INIT(ovl_timers_report)},
               .opened = now()};
    stop_listen();
    a->rank = job_start(spec->name, &argc, &argv);
    stop_listen();            /* again, as some MPIs take SIGUSR1 */
    signal(SIGXFSZ, SIG_IGN); /* a file-size limit is then an error like a full disk */
    app_require(a, job_agree(app_options_parse(spec, argv + 1, &a->options)));
    if (a->options.help || a->options.version)
        introduce(a);
    open_context(a);
    app_compare_outputs(a);
    if (a->options.restart)
        app_open_restart(a);
    else
        app_adopt_arrays(a);
    app_require(a, ovl_context_agree(a->context, app_options_settle(spec, &a->options)));
    return a;
}

static void explain_stop(const app *a) {
    const char *checkpoint = a->options.checkpoint;
    fprintf(stderr, "%s: stopped by %s at step %" PRId64 " of %" PRId64 "; %s%s\n", a->spec->name,
            stop_name(a->outcome.stop), a->outcome.step, a->options.steps,
            checkpoint ? "continue with --restart " : "only --checkpoint keeps an unfinished run",
            checkpoint ? checkpoint : "");
}

int app_finish(app *a) {
    app_outcome *outcome = &a->outcome;
    app_write_files(a);
    outcome->startup_seconds = a->ready - a->opened;
    app_check(a, job_reduce(a->context, &outcome->startup_seconds, 1, MPI_DOUBLE, MPI_MAX,
                            "the longest start-up"));
    ovl_field *result = app_crop(a, a->state);
    ovl_box framed = app_describe(a, result).framed;
    app_check(a, ovl_field_checksum(result, &framed, &outcome->checksum));
    if (a->rank == 0)
        report_print(a->spec, &a->options, outcome);
    bool printed = fflush(stdout) == 0 && !ferror(stdout);
    if (a->rank == 0 && !outcome->finished)
        explain_stop(a);
    ovl_status status = printed ? OVL_OK : ovl_error_set(OVL_ERR_IO, "cannot write the report");
    app_require(a, ovl_context_agree(a->context, status));
    return close_all(a, outcome->finished ? EXIT_SUCCESS : EXIT_UNFINISHED);
}
