#include "common/app.h"

#include "common/progress.h"
#include "common/report.h"

#include <inttypes.h>
#include <overlap_io.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

enum { EXIT_USAGE = 2, DEFAULT_SIZE = 2048, NVIDIA_SIZE = 16384 };

static void close_all(app *a) {
    ovl_stencil_destroy(a->stencil);
    ovl_field_destroy(a->field);
    ovl_grid_destroy(a->grid);
    ovl_context_destroy(a->context);
    MPI_Finalize();
}

static void complain(const app *a) {
    fprintf(stderr, "%s: %s\n", a->spec->name, ovl_error_message());
}

/* For a status that all ranks share. They all leave with one code, as mpiexec ORs the codes. */
static void leave_on(app *a, ovl_status status, int code) {
    if (!status)
        return;
    if (a->rank == 0)
        complain(a);
    close_all(a);
    exit(code);
}

/* Before the first step, what cannot be had or does not fit is a fault of the request. */
static void require(app *a, ovl_status status) {
    bool request =
        status == OVL_ERR_ARGUMENT || status == OVL_ERR_UNAVAILABLE || status == OVL_ERR_MEMORY;
    leave_on(a, status, request ? EXIT_USAGE : EXIT_FAILURE);
}

static volatile sig_atomic_t deferred;

static void defer(int number) {
    deferred = number;
}

/* A request to stop waits until the output is whole, so that no draft of it is left behind. */
static ovl_status undisturbed(ovl_status (*save)(ovl_field *, const char *), const app *a) {
    static const int requests[] = {SIGTERM, SIGINT};
    struct sigaction deferring = {.sa_handler = defer, .sa_flags = SA_RESTART}, before[2];
    for (int i = 0; i < 2; i++)
        sigaction(requests[i], &deferring, &before[i]);
    ovl_status status = ovl_context_agree(a->context, save(a->field, a->options.output));
    for (int i = 0; i < 2; i++)
        sigaction(requests[i], &before[i], NULL);
    if (deferred)
        raise(deferred);
    return status;
}

static ovl_status adopt_input(app *a) {
    app_options *o = &a->options;
    ovl_npy_info file = OVL_INIT(ovl_npy_info);
    require(a, ovl_npy_describe(a->context, o->input, &file));
    if (file.axes != 2)
        return ovl_error_set(OVL_ERR_ARGUMENT, "'%s' has %d dimension%s; the input needs 2",
                             o->input, file.axes, file.axes == 1 ? "" : "s");
    for (int axis = 0; axis < 2; axis++) {
        if (o->size[axis] && o->size[axis] != file.cells[axis])
            return ovl_error_set(OVL_ERR_ARGUMENT,
                                 "'%s' has the size %" PRId64 "x%" PRId64
                                 " (NXxNY), but the options give another; leave theirs out",
                                 o->input, file.cells[0], file.cells[1]);
        o->size[axis] = file.cells[axis];
    }
    if (o->type == UNSET)
        o->type = file.type;
    return OVL_OK;
}

app app_open(const app_spec *spec, int argc, char **argv) {
    app a = {.spec = spec};
    app_options *o = &a.options;
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &a.rank);
    signal(SIGXFSZ, SIG_IGN); /* a file-size limit is then an error like a full disk */
    require(&a, options_parse(spec, argv + 1, o));
    if (o->help || o->version) {
        if (a.rank == 0 && o->help)
            options_help(spec, stdout);
        else if (a.rank == 0)
            printf("%s (liboverlap) %s\n", spec->name, ovl_version());
        close_all(&a);
        exit(EXIT_SUCCESS);
    }
    require(&a, ovl_context_create(OVL_CONTEXT(.device = o->device, .transport = o->transport,
                                               .loopback = o->loopback),
                                   &a.context));
    if (o->input)
        require(&a, ovl_context_agree(a.context, adopt_input(&a)));
    for (int axis = 0; axis < 2; axis++)
        if (!o->size[axis])
            o->size[axis] = o->nvidia ? NVIDIA_SIZE - 2 * axis : DEFAULT_SIZE;
    if (o->type == UNSET)
        o->type = OVL_F64;
    return a;
}

void app_plan(app *a, const char *rule, const bool periodic[2]) {
    const app_options *o = &a->options;
    ovl_grid_config grid = OVL_INIT(ovl_grid_config);
    for (int axis = 0; axis < 2; axis++) {
        grid.periodic[axis] = periodic[axis];
        grid.layout[axis] = (int)o->layout[axis];
        grid.cells[axis] = o->size[axis] - (periodic[axis] ? 0 : 2);
        if (grid.cells[axis] < 1)
            require(a, ovl_error_set(OVL_ERR_ARGUMENT,
                                     "the size %" PRId64 "x%" PRId64 " leaves no cell inside the "
                                     "frame; this problem needs at least 3 %s",
                                     o->size[0], o->size[1], axis ? "rows" : "columns"));
    }
    require(a, ovl_grid_create(a->context, &grid, &a->grid));
    require(a,
            ovl_stencil_create(a->grid,
                               OVL_STENCIL(.rule = rule, .real = o->type, .reach = OVL_ALL_SIDES(1),
                                           .residual = o->tolerance != UNSET,
                                           .schedule = o->schedule, .fuse = o->fuse),
                               &a->stencil));
    require(a, ovl_field_create(a->grid, OVL_FIELD(.type = o->type, .ghosts = OVL_ALL_SIDES(1)),
                                &a->field));
    if (o->output)
        require(a, undisturbed(ovl_npy_check_save, a));
    require(a, ovl_stencil_evolve(a->stencil, "u", a->field));
    require(a, ovl_stencil_plan(a->stencil));
}

/* A formula over the array, as a function of the grid's cells. */
typedef struct {
    app_formula formula;
    const app_options *options;
    ovl_box framed;
} bound_formula;

static bound_formula bind_formula(app *a, app_formula formula) {
    ovl_field_info field = OVL_INIT(ovl_field_info);
    require(a, ovl_field_describe(a->field, &field));
    return (bound_formula){formula, &a->options, field.framed};
}

static double evaluate(const int64_t cell[OVL_AXES], int component, void *user) {
    const bound_formula *f = user;
    return f->formula((double)(cell[1] - f->framed.lo[1]), (double)(cell[0] - f->framed.lo[0]),
                      f->options);
}

/* The finaliser of SplitMix64, after one of its steps. */
static uint64_t scramble(uint64_t z) {
    z += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static double random_value(double i, double j, const app_options *options) {
    const double most = 1 - 0x1p-24; /* still below 1 as a float */
    uint64_t bits = scramble(scramble(options->seed) + ((uint64_t)i << 32) + (uint64_t)j);
    double value = (double)(bits >> 11) * 0x1p-53;
    return value < most ? value : most;
}

void app_start(app *a, app_formula start) {
    bound_formula f = bind_formula(a, a->options.random ? random_value : start);
    require(a, a->options.input ? ovl_npy_load(a->field, a->options.input)
                                : ovl_field_fill(a->field, evaluate, &f));
}

void app_alternate_frame(app *a, app_formula frame) {
    bound_formula f = bind_formula(a, frame);
    require(a, ovl_stencil_alternate_frame(a->stencil, "u", evaluate, &f));
}

static void take_steps(app *a, ovl_run_report *report) {
    const app_options *o = &a->options;
    bool tested = o->tolerance != UNSET, shown = a->rank == 0 && o->progress != PROGRESS_OFF;
    progress p = progress_start(o);
    ovl_status status =
        ovl_stencil_run(a->stencil,
                        OVL_RUN(.steps = o->steps, .tolerance = tested ? o->tolerance : 0,
                                .check_every = tested ? o->check_every : 0,
                                .progress = shown ? progress_update : NULL, .user = &p),
                        report);
    if (status && status != OVL_ERR_ARGUMENT) { /* the other ranks may be waiting for this one */
        complain(a);
        nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL); /* for mpiexec to pass it on */
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    require(a, status);
    progress_finish(&p, report->steps);
}

int app_run(app *a) {
    app_outcome outcome = {OVL_INIT(ovl_context_info), OVL_INIT(ovl_grid_info),
                           OVL_INIT(ovl_stencil_info), OVL_INIT(ovl_run_report), 0};
    require(a, ovl_context_describe(a->context, &outcome.context));
    require(a, ovl_grid_describe(a->grid, &outcome.grid));
    require(a, ovl_stencil_describe(a->stencil, &outcome.stencil));
    ovl_field_info field = OVL_INIT(ovl_field_info);
    require(a, ovl_field_describe(a->field, &field));
    take_steps(a, &outcome.run);
    leave_on(a, ovl_field_checksum(a->field, &field.framed, &outcome.checksum), EXIT_FAILURE);
    if (a->options.output)
        leave_on(a, undisturbed(ovl_npy_save, a), EXIT_FAILURE);
    if (a->rank == 0)
        report_print(a->spec, &a->options, &outcome);
    bool printed = fflush(stdout) == 0 && !ferror(stdout);
    ovl_status status = printed ? OVL_OK : ovl_error_set(OVL_ERR_IO, "cannot write the report");
    leave_on(a, ovl_context_agree(a->context, status), EXIT_FAILURE);
    close_all(a);
    return EXIT_SUCCESS;
}
