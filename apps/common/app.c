#include "common/app.h"

#include "common/exits.h"

#include <assert.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

enum { NVIDIA_SIZE = 16384 };

static void close_all(app *a) {
    if (a->close)
        a->close(a->closing);
    for (int i = 0; i < a->field_count; i++)
        ovl_field_destroy(a->fields[i]);
    ovl_grid_destroy(a->grid);
    ovl_context_destroy(a->context);
    MPI_Finalize();
}

static void complain(const app *a) {
    fprintf(stderr, "%s: %s\n", a->spec->name, ovl_error_message());
}

/* For a failure that all ranks share. They all leave with one code, as mpiexec ORs the codes. */
static _Noreturn void leave(app *a, int code) {
    if (a->rank == 0)
        complain(a);
    close_all(a);
    exit(code);
}

static void leave_on(app *a, ovl_status status, int code) {
    if (status)
        leave(a, code);
}

void app_refuse(app *a) {
    leave(a, EXIT_USAGE);
}

void app_require(app *a, ovl_status status) {
    leave_on(a, status, exit_status_of(status));
}

void app_check(app *a, ovl_status status) {
    if (!status)
        return;
    complain(a);
    abort_job();
}

/* MPI's clock cannot be read before MPI has started. */
static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

void app_ready(app *a) {
    a->ready = now();
}

app app_open(const app_spec *spec, int argc, char **argv) {
    app a = {.spec = spec, .opened = now()};
    app_options *o = &a.options;
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &a.rank);
    signal(SIGXFSZ, SIG_IGN); /* a file-size limit is then an error like a full disk */
    app_require(&a, options_parse(spec, argv + 1, o));
    if (o->help || o->version) {
        if (a.rank == 0 && o->help)
            options_help(spec, stdout);
        else if (a.rank == 0)
            printf("%s (liboverlap) %s\n", spec->name, ovl_version());
        close_all(&a);
        exit(EXIT_SUCCESS);
    }
    app_require(&a, ovl_context_create(OVL_CONTEXT(.device = o->device, .transport = o->transport,
                                                   .loopback = o->loopback),
                                       &a.context));
    app_compare_outputs(&a);
    app_adopt_arrays(&a);
    for (int axis = 0; axis < 2; axis++)
        if (!o->size[axis])
            o->size[axis] = o->nvidia ? NVIDIA_SIZE - 2 * axis : spec->size[axis];
    if (o->type == UNSET)
        o->type = OVL_F64;
    return a;
}

void app_grid(app *a, const bool periodic[2], int frame) {
    const app_options *o = &a->options;
    ovl_grid_config grid = OVL_INIT(ovl_grid_config);
    for (int axis = 0; axis < 2; axis++) {
        grid.periodic[axis] = periodic[axis];
        grid.layout[axis] = (int)o->layout[axis];
        grid.cells[axis] = o->size[axis] - (periodic[axis] ? 0 : 2 * frame);
        if (grid.cells[axis] < 1)
            APP_REFUSE(a,
                       "the size %" PRId64 "x%" PRId64 " leaves no cell inside the "
                       "frame; this problem needs at least %d %s",
                       o->size[0], o->size[1], 2 * frame + 1, axis ? "rows" : "columns");
    }
    app_require(a, ovl_grid_create(a->context, &grid, &a->grid));
}

ovl_field *app_field(app *a, const ovl_field_config *config) {
    assert(a->field_count < MOST_FIELDS);
    ovl_field **field = &a->fields[a->field_count++];
    app_require(a, ovl_field_create(a->grid, config, field));
    return *field;
}

ovl_field_info app_describe(app *a, const ovl_field *field) {
    ovl_field_info info = OVL_INIT(ovl_field_info);
    app_check(a, ovl_field_describe(field, &info));
    return info;
}

ovl_field *app_state(app *a, const ovl_field_config *config) {
    a->state = app_field(a, config);
    app_add_output(a, (app_output){a->options.output, a->state});
    return a->state;
}

double app_reduce(app *a, ovl_operation operation, ovl_field *field) {
    ovl_quantity quantity = {operation, {field}};
    ovl_reduction *reduction;
    app_require(
        a, ovl_reduction_create(OVL_REDUCTION(.quantities = &quantity, .count = 1), &reduction));
    double result;
    app_check(a, ovl_reduction_run(reduction, &result, NULL));
    ovl_reduction_destroy(reduction);
    return result;
}

int app_finish(app *a, app_outcome *outcome) {
    outcome->context = (ovl_context_info)OVL_INIT(ovl_context_info);
    outcome->grid = (ovl_grid_info)OVL_INIT(ovl_grid_info);
    app_check(a, ovl_context_describe(a->context, &outcome->context));
    app_check(a, ovl_grid_describe(a->grid, &outcome->grid));
    double startup = a->ready - a->opened;
    MPI_Allreduce(&startup, &outcome->startup_seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    ovl_box framed = app_describe(a, a->state).framed;
    leave_on(a, ovl_field_checksum(a->state, &framed, &outcome->checksum), EXIT_FAILURE);
    a->outputs[0].field = a->state;
    leave_on(a, app_write_outputs(a), EXIT_FAILURE);
    if (a->rank == 0)
        report_print(a->spec, &a->options, outcome);
    bool printed = fflush(stdout) == 0 && !ferror(stdout);
    ovl_status status = printed ? OVL_OK : ovl_error_set(OVL_ERR_IO, "cannot write the report");
    leave_on(a, ovl_context_agree(a->context, status), EXIT_FAILURE);
    close_all(a);
    return EXIT_SUCCESS;
}
