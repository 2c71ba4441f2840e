/* overlap-heat: CSC's heat equation, a cold disc in a warm plate. i is the row and j the column. */
#include "common/rule.h"

#include <math.h>

/* The explicit step at its stability limit, where a cell's own value drops out. */
#define RULE OVL_RULE(u_next = 0.25 * (u(1, 0) + u(-1, 0) + u(0, 1) + u(0, -1));)

#define DT 5e-5

#define INNER_X ((double)options->size[0] - 2)
#define INNER_Y ((double)options->size[1] - 2)

static double plate(double i, double j, int component, const app_options *options) {
    if (i == 0 || i > INNER_Y)
        return i == 0 ? 85 : 5;
    if (j == 0 || j > INNER_X)
        return j == 0 ? 20 : 70;
    double down = i + 1 - floor(INNER_Y / 2), across = j + 1 - floor(INNER_X / 2);
    double radius = fmin(INNER_Y, INNER_X) / 6;
    return down * down + across * across < radius * radius ? 5 : 65;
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
};

int main(int argc, char **argv) {
    app *a = app_open(&spec, argc, argv);
    const app_options *options = &a->options;
    a->dt = DT;
    app_grid(a, (bool[]){false, false}, 1, 2);
    app_rule(a, OVL_FIELD(.type = options->type, .ghosts = OVL_ALL_SIDES(1)), RULE, 1);
    app_start(a, plate, app_random);
    app_plan(a);
    app_run_rule(a);
    a->outcome.figures[0] =
        (app_figure){"mean", app_reduce(a, OVL_SUM, a->state, NULL) / (INNER_Y * INNER_X)};
    return app_finish(a);
}
