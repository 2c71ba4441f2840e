/* overlap-conduction: TeaLeaf's problem of linear heat conduction. i is the row and j the column.
 */
#include "conduction/solver.h"

#include <math.h>

#define SIDE 10.0
#define DT 0.004

typedef struct {
    double density, energy;
    double lo[2], hi[2];
} region;

/* A later one lies on top. */
static const region regions[] = {
    {100, 1e-4, {0, 0}, {SIDE, SIDE}}, {0.1, 25, {0, 1}, {1, 2}},   {0.1, 0.1, {1, 1}, {6, 2}},
    {0.1, 0.1, {5, 1}, {6, 8}},        {0.1, 0.1, {5, 7}, {10, 8}},
};

static double spacing(const app_options *options, int axis) {
    return SIDE / (double)options->size[axis];
}

/* A region shrinks by 1/100 of a cell, so that a cell that only touches it stays outside. */
static bool overlaps(const region *r, int axis, double index, const app_options *options) {
    double h = spacing(options, axis);
    return (index + 1) * h >= r->lo[axis] + h / 100 && index * h < r->hi[axis] - h / 100;
}

static const region *region_at(double i, double j, const app_options *options) {
    const region *r = regions + sizeof regions / sizeof *regions - 1;
    while (r > regions && !(overlaps(r, 0, j, options) && overlaps(r, 1, i, options)))
        r--;
    return r;
}

static double density(double i, double j, double k, int component, const app_options *options) {
    return region_at(i, j, options)->density;
}

static double start(double i, double j, double k, int component, const app_options *options) {
    const region *r = region_at(i, j, options);
    return r->density * r->energy;
}

/* Of a cell's low face on an axis. No heat crosses a wall. */
static double coefficient(int axis, double i, double j, const app_options *options) {
    double index = axis ? i : j, h = spacing(options, axis);
    if (index == 0 || index == (double)options->size[axis])
        return 0;
    double below = density(i - axis, j - !axis, 0, 0, options),
           above = density(i, j, 0, 0, options);
    return DT / (h * h) * ((1 / below + 1 / above) / 2);
}

static double x_coefficient(double i, double j, double k, int component,
                            const app_options *options) {
    return coefficient(0, i, j, options);
}

static double y_coefficient(double i, double j, double k, int component,
                            const app_options *options) {
    return coefficient(1, i, j, options);
}

static ovl_field *filled(app *a, int centring, app_formula formula) {
    ovl_field *field = app_field(a, OVL_FIELD(.type = a->options.type, .centring = centring));
    app_fill(a, field, formula);
    return field;
}

/* Of all solves, those before a restart included. */
static double iterations, unconverged;

static bool advance(app *a, int64_t steps, bool measure, void *solving) {
    app_outcome *outcome = &a->outcome;
    while (steps--) {
        solution found = solver_step(solving);
        outcome->sweeps += found.iterations;
        if (found.stopped)
            break;
        iterations += (double)found.iterations;
        unconverged += !found.converged;
        outcome->residual = found.residual;
        progress_update(&a->progress, ++outcome->step);
        if (!isfinite(found.residual))
            break;
    }
    return true;
}

static const char *problem_name(int index) {
    return index ? NULL : "tealeaf";
}

static const app_note notes[] = {
    {"--size", "cells along x and y"},
    {"--steps", "time steps, each a solve"},
    {"--input", "start from this array of u, which sets the size"},
    {"--random", "start from random u in [0,1)"},
    {"--output", "write the last u, density times energy"},
    {"--tol", "end a solve at T times its first residual"},
    {"--check-every", "every iteration is tested, on the device", .only_one = true},
    {"--fuse", "each iteration needs global sums", .only_one = true},
    {"--schedule", "how an iteration overlaps its exchange (auto)"},
    {NULL},
};

static const app_spec spec = {
    .name = "overlap-conduction",
    .summary = "Heat conduction by conjugate gradients, on GPUs or CPUs.",
    .problem_name = problem_name,
    .size = {250, 250},
    .steps = 10,
    .tolerance = 1e-15,
    .notes = notes,
    .own_kernels = true,
    .implicit = true,
};

int main(int argc, char **argv) {
    app *a = app_open(&spec, argc, argv);
    a->dt = DT;
    app_grid(a, (bool[]){false, false}, 0, 4 + SOLVER_FIELDS);
    runner r;
    runner_open(&r, a);
    ovl_field *u = app_state(a, OVL_FIELD(.type = a->options.type));
    ovl_field *rho = filled(a, OVL_CELL, density);
    ovl_field *kx = filled(a, OVL_X_FACE, x_coefficient);
    ovl_field *ky = filled(a, OVL_Y_FACE, y_coefficient);
    solver s = solver_plan(&r, kx, ky);
    ovl_reduction *total = runner_reduction(&r, &(ovl_quantity){OVL_DOT, {rho, u}}, 1);
    app_start(a, start, app_random);
    app_keep(a, (app_numbers){"iterations", &iterations, 1});
    app_keep(a, (app_numbers){"unconverged_solves", &unconverged, 1});
    app_resume(a);

    runner_run(&r, &(app_stepper){.advance = advance, .user = &s, .cost = 1e4});
    a->outcome.converged = a->outcome.step > 0 && unconverged == 0;
    double sum, area = spacing(&a->options, 0) * spacing(&a->options, 1);
    app_check(a, ovl_reduction_run(total, &sum, r.device.stream));
    a->outcome.figures[0] = (app_figure){"value", area * sum};
    a->outcome.figures[1] = (app_figure){"iterations", iterations};
    return app_finish(a);
}
