/* overlap-lbm: the University of Bristol's D2Q9 lattice Boltzmann problem. */
#include "kernel/runner.h"
#include "lbm/lbm.h"

#include <math.h>

typedef struct {
    runner runner;
    ovl_field *populations[2];
    int now; /* which of them has the last step */
    ovl_halo *halos[2];
    lbm_arguments arguments[2]; /* of the step that writes each */
    ovl_reduction *sums;
} flow;

static double at_rest(double i, double j, int link, const app_options *options) {
    return DENSITY * weight(link);
}

/* Populations far from equilibrium would blow up. */
static double stirred(double i, double j, int link, const app_options *options) {
    return at_rest(i, j, link, options) * (0.95 + 0.1 * app_random(i, j, link, options));
}

static void plan(flow *f, app *a) {
    const app_options *o = &a->options;
    if (o->size[0] < 3 || o->size[1] < 3)
        APP_REFUSE(
            a, "the size leaves no fluid inside the solid ring; this problem needs at least 3x3");
    app_grid(a, (bool[]){true, true}, 0, 2 * LINKS + MEASURES * (o->type == OVL_F32 ? 2 : 1));
    runner *r = &f->runner;
    runner_open(r, a);
    const ovl_field_config *lattice =
        OVL_FIELD(.type = o->type, .ghosts = OVL_ALL_SIDES(1), .components = LINKS, .planar = true);
    ovl_field *speed = a->picture = app_field(a, OVL_FIELD(.type = OVL_F64));
    ovl_field *change = app_field(a, OVL_FIELD(.type = OVL_F64));
    f->populations[0] = app_state(a, lattice);
    f->populations[1] = app_field(a, lattice);
    for (int i = 0; i < 2; i++) {
        f->halos[i] = runner_halo(r, f->populations[i], true);
        f->arguments[i] = (lbm_arguments){runner_array(r, f->populations[!i]),
                                          runner_array(r, f->populations[i]),
                                          runner_array(r, speed),
                                          runner_array(r, change),
                                          o->size[0],
                                          o->size[1]};
    }
    const ovl_quantity sums[MEASURES] = {
        [SPEED] = {OVL_SUM, {speed}}, [CHANGE] = {OVL_SUM, {change}}};
    f->sums = runner_reduction(r, sums, MEASURES);
}

/* Sets the speeds and their mean, and returns the residual if a step has been taken. */
static double measure(flow *f) {
    runner *r = &f->runner;
    const lbm_arguments *last = &f->arguments[f->now];
    double sums[MEASURES], fluid = (double)(last->nx - 2) * (double)(last->ny - 2);
    runner_launch(r, LBM_MEASURE, last);
    app_check(r->app, ovl_reduction_run(f->sums, sums, r->device.stream));
    r->app->outcome.figures[0] = (app_figure){"mean_speed", sums[SPEED] / fluid};
    return sqrt(sums[CHANGE]);
}

static bool advance(app *a, int64_t steps, bool measure_last, void *user) {
    flow *f = user;
    runner *r = &f->runner;
    app_outcome *outcome = &a->outcome;
    bool tested = a->options.tolerance != UNSET, measured = false, ended = false;
    while (steps-- && !ended) {
        int to = f->now = !f->now;
        runner_overlap(r, f->halos[r->role == OVL_OUTPUTS ? to : !to], LBM_STEP, &f->arguments[to]);
        outcome->sweeps++;
        progress_update(&a->progress, ++outcome->step);
        measured =
            (tested && outcome->step % a->options.check_every == 0) || (measure_last && !steps);
        if (measured)
            outcome->residual = measure(f);
        outcome->converged = measured && app_converged(a);
        ended = outcome->converged || (measured && !isfinite(outcome->residual));
    }
    runner_wait(r);
    a->state = f->populations[f->now];
    return measured;
}

static const char *problem_name(int index) {
    return index ? NULL : "bristol";
}

static const app_note notes[] = {
    {"--size", "columns and rows, with the solid ring"},
    {"--input", "start from these (NY, NX, 9) populations"},
    {"--random", "start within 5% of the populations at rest"},
    {"--output", "write the last step's populations; in a .png, its speed"},
    {"--fuse", "the kernel takes one step in a pass", .only_one = true},
    {NULL},
};

static const app_spec spec = {
    .name = "overlap-lbm",
    .summary = "D2Q9 lattice Boltzmann flow in a box, on GPUs or CPUs.",
    .problem_name = problem_name,
    .size = {128, 128},
    .steps = 1000,
    .components = LINKS,
    .state_name = "f",
    .notes = notes,
    .own_kernels = true,
};

int main(int argc, char **argv) {
    app *a = app_open(&spec, argc, argv);
    flow f = {0};
    plan(&f, a);
    app_start(a, at_rest, stirred);
    app_resume(a);
    measure(&f);
    if (f.runner.role == OVL_OUTPUTS)
        app_check(a, ovl_halo_exchange(f.halos[0], f.runner.device.stream));
    runner_run(&f.runner, &(app_stepper){.advance = advance, .user = &f, .cost = 30});
    return app_finish(a);
}
