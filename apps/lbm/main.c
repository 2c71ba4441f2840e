/* overlap-lbm: the University of Bristol's D2Q9 lattice Boltzmann problem. */
#include "kernel/runner.h"
#include "lbm/lbm.h"

#include <math.h>

typedef struct {
    runner runner;
    ovl_field *populations[2]; /* step n is in n % 2 */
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
    app_grid(a, (bool[]){true, true}, 0);
    runner *r = &f->runner;
    runner_open(r, a);
    const ovl_field_config *lattice =
        OVL_FIELD(.type = o->type, .ghosts = OVL_ALL_SIDES(1), .components = LINKS, .planar = true);
    f->populations[0] = app_state(a, lattice);
    f->populations[1] = app_field(a, lattice);
    ovl_field *measures = app_field(a, OVL_FIELD(.components = MEASURES, .planar = true));
    for (int i = 0; i < 2; i++) {
        f->halos[i] = runner_halo(r, f->populations[i], true);
        f->arguments[i] =
            (lbm_arguments){runner_array(r, f->populations[!i]), runner_array(r, f->populations[i]),
                            runner_array(r, measures), o->size[0], o->size[1]};
    }
    const ovl_quantity sums[MEASURES] = {
        {OVL_SUM, {measures}, .first_component = SPEED, .components = 1},
        {OVL_SUM, {measures}, .first_component = CHANGE, .components = 1},
    };
    f->sums = runner_reduction(r, sums, MEASURES);
}

static void measure(flow *f, app_outcome *outcome) {
    runner *r = &f->runner;
    const lbm_arguments *last = &f->arguments[outcome->run.steps % 2];
    double sums[MEASURES], fluid = (double)(last->nx - 2) * (double)(last->ny - 2);
    runner_launch(r, LBM_MEASURE, last);
    app_check(r->app, ovl_reduction_run(f->sums, sums, r->device.stream));
    outcome->figures[0] = (app_figure){"mean_speed", sums[SPEED] / fluid};
    outcome->run.residual = outcome->run.steps ? sqrt(sums[CHANGE]) : NAN;
}

static app_outcome take_steps(flow *f) {
    runner *r = &f->runner;
    const app_options *o = &r->app->options;
    bool tested = o->tolerance != UNSET, measured = false;
    app_outcome outcome = {0};
    runner_start(r, tested);
    if (r->role == OVL_OUTPUTS)
        app_check(r->app, ovl_halo_exchange(f->halos[0], r->device.stream));
    while (outcome.run.steps < o->steps && !outcome.run.converged) {
        int to = (int)(++outcome.run.steps % 2);
        runner_overlap(r, f->halos[r->role == OVL_OUTPUTS ? to : !to], LBM_STEP, &f->arguments[to]);
        measured = tested && outcome.run.steps % o->check_every == 0;
        if (measured)
            measure(f, &outcome);
        outcome.run.converged = measured && outcome.run.residual <= o->tolerance;
        progress_update(outcome.run.steps, &r->progress);
    }
    if (!measured)
        measure(f, &outcome);
    runner_stop(r, &outcome);
    outcome.sweeps = outcome.run.steps;
    return outcome;
}

static const char *problem_name(int index) {
    return index ? NULL : "bristol";
}

static const app_note notes[] = {
    {"--size", "columns and rows, with the solid ring"},
    {"--input", "start from these (NY, NX, 9) populations"},
    {"--random", "start within 5% of the populations at rest"},
    {"--output", "write the last step's populations"},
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
    .notes = notes,
    .own_kernels = true,
};

int main(int argc, char **argv) {
    app a = app_open(&spec, argc, argv);
    flow f;
    plan(&f, &a);
    app_start(&a, at_rest, stirred);
    app_outcome outcome = take_steps(&f);
    a.state = f.populations[outcome.run.steps % 2];
    return app_finish(&a, &outcome);
}
