/* overlap-life: Conway's Game of Life on a torus. i is the row and j the column. */
#include "common/rle.h"
#include "common/rule.h"

#include <stdlib.h>

/* A live cell's own bit turns two neighbours into three. */
#define RULE                                                                                       \
    OVL_RULE(unsigned char around = u(-1, -1) + u(0, -1) + u(1, -1) + u(-1, 0) + u(1, 0) +         \
                                    u(-1, 1) + u(0, 1) + u(1, 1);                                  \
             u_next = (around | u(0, 0)) == 3;)

static double r_pentomino(double i, double j, double k, int component, const app_options *options) {
    static const bool alive[3][3] = {{0, 1, 1}, {1, 1, 0}, {0, 1, 0}};
    int64_t row = (int64_t)i - options->size[1] / 2, column = (int64_t)j - options->size[0] / 2;
    return llabs(row) <= 1 && llabs(column) <= 1 && alive[row + 1][column + 1];
}

static double soup(double i, double j, double k, int component, const app_options *options) {
    return app_random(i, j, k, component, options) < 0.5;
}

static bool is_pattern(const char *path) {
    return has_extension(path, ".rle");
}

static const char *problem_name(int index) {
    return index ? NULL : "r-pentomino";
}

static const app_note notes[] = {
    {"--size", "columns and rows of the torus"},
    {"--steps", "the most generations to take"},
    {"--type", "the cells' type, which is always this"},
    {"--input", "an array of 0 and 1, which sets the size; or a .rle"},
    {"--random", "start with each cell alive at even odds"},
    {"--output", "write the last generation"},
    {"--tol", "stop when at most T^2 cells change; 0 finds still life"},
    {NULL},
};

static const app_spec spec = {
    .name = "overlap-life",
    .summary = "Conway's Game of Life on a torus, on GPUs or CPUs.",
    .problem_name = problem_name,
    .size = {640, 640},
    .steps = 1103,
    .notes = notes,
    .format = &(app_format){"--input", is_pattern, rle_load},
    .bytes = true,
};

int main(int argc, char **argv) {
    app *a = app_open(&spec, argc, argv);
    const app_options *o = &a->options;
    if (!o->input && !o->random.is_set && (o->size[0] < 3 || o->size[1] < 3))
        APP_REFUSE(a, "the R-pentomino needs a size of at least 3x3");
    app_grid(a, (bool[]){true, true}, 0, 2);
    app_rule(a, OVL_FIELD(.type = OVL_U8), RULE, 1);
    app_start(a, r_pentomino, soup);
    double greatest = o->input ? app_reduce(a, OVL_MAX, a->state, NULL) : 1;
    if (greatest > 1)
        APP_REFUSE(a, "'%s' has the value %g; a cell is 0 (dead) or 1 (alive)", o->input, greatest);
    app_plan(a);
    app_run_rule(a);
    a->outcome.figures[0] = (app_figure){"population", app_reduce(a, OVL_SUM, a->state, NULL)};
    return app_finish(a);
}
