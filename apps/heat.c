/* overlap-heat: CSC's heat equation, a cold disc in a warm plate, or a ball in a block. */
#include "common/rule.h"

#include <math.h>

/* The explicit step at its stability limit, where a cell's own value drops out. */
/* clang-format off */
#define RULE OVL_RULE(u_next = 0.25 * (u(1, 0) + u(-1, 0) + u(0, 1) + u(0, -1));)
#define RULE_3D OVL_RULE(                                                                          \
    u_next = (1.0 / 6) * (u(1, 0, 0) + u(-1, 0, 0) + u(0, 1, 0) + u(0, -1, 0) + u(0, 0, 1) +       \
                          u(0, 0, -1));)
/* clang-format on */

#define SPACING_SQUARED_OVER_DIFFUSIVITY 2e-4

/* i is the row, j the column and k the plane. */
static double plate(double i, double j, double k, int component, const app_options *options) {
    if (i == 0 || i == (double)options->size[1] - 1)
        return i == 0 ? 85 : 5;
    if (j == 0 || j == (double)options->size[0] - 1)
        return j == 0 ? 20 : 70;
    const double at[] = {j, i, k};
    double radius = INFINITY, squares = 0;
    for (int axis = 0; axis < OVL_AXES && options->size[axis]; axis++) {
        double inner = (double)options->size[axis] - 2, offset = at[axis] + 1 - floor(inner / 2);
        radius = fmin(radius, inner / 6);
        squares += offset * offset;
    }
    return squares < radius * radius && (k > 0 || options->axes == 2) ? 5 : 65;
}

static const char *problem_name(int index) {
    return index ? NULL : "csc";
}

static const app_spec spec = {
    .name = "overlap-heat",
    .summary = "The heat equation by explicit steps, on GPUs or CPUs.",
    .problem_name = problem_name,
    .size = {2002, 2002},
    .steps = 500,
    .notes = (const app_note[]){{"--size", "cells along each axis, with the fixed frame"}, {NULL}},
    .volumes = true,
};

int main(int argc, char **argv) {
    app *a = app_open(&spec, argc, argv);
    const app_options *options = &a->options;
    a->dt = SPACING_SQUARED_OVER_DIFFUSIVITY / (2 * options->axes);
    app_grid(a, (bool[]){false, false, false}, 1, 2);
    app_rule(a, OVL_FIELD(.type = options->type, .ghosts = OVL_ALL_SIDES(1)),
             options->axes == 3 ? RULE_3D : RULE, 1);
    app_start(a, plate, app_random);
    app_plan(a);
    app_run_rule(a);
    a->outcome.figures[0] = (app_figure){"mean", app_reduce(a, OVL_SUM, a->state, NULL) /
                                                     (double)box_cells(&a->outcome.grid.cells)};
    return app_finish(a);
}
