/* overlap-jacobi: four classic Jacobi benchmarks. Below, i is the row and j the column. */
#include "common/rule.h"

#include <math.h>

#define FOUR_POINTS OVL_RULE(u_next = 0.25 * (u(1, 0) + u(-1, 0) + u(0, 1) + u(0, -1));)
#define FIVE_POINTS OVL_RULE(u_next = 0.2 * (u(0, 0) + u(-1, 0) + u(1, 0) + u(0, 1) + u(0, -1));)
#define POISSON OVL_RULE(u_next = 0.25 * (u(1, 0) + u(-1, 0) + u(0, 1) + u(0, -1) + f(0, 0));)

#define NX ((double)options->size[0])
#define NY ((double)options->size[1])

static double laplace_start(double i, double j, double k, int component,
                            const app_options *options) {
    return j == 0 || j == NX - 1 ? sin(2 * M_PI * (i + 1) / (NY + 1)) : 0;
}

static double ring_start(double i, double j, double k, int component, const app_options *options) {
    return i * (j + 2) / NX;
}

static double polybench_start(double i, double j, double k, int component,
                              const app_options *options) {
    return (i * (j + 2) + 2) / NX;
}

static double polybench_second_frame(double i, double j, double k, int component,
                                     const app_options *options) {
    return (i * (j + 3) + 3) / NX;
}

typedef struct {
    const char *name, *rule;
    app_formula start, second_frame;
    bool periodic[2], has_rhs;
} problem;

static const problem problems[] = {
    {"laplace", FOUR_POINTS, laplace_start, NULL, {false, true}},
    {"ring", FIVE_POINTS, ring_start, app_zero, {false, true}},
    {"polybench", FIVE_POINTS, polybench_start, polybench_second_frame, {false, false}},
    {"poisson", POISSON, app_zero, NULL, {false, false}, .has_rhs = true},
    {NULL},
};

static const char *problem_name(int index) {
    return problems[index].name;
}

static const char *rhs;

static const option own[] = {
    {"--rhs", "FILE", "the f of --problem poisson, which sets the size", ARRAY, &rhs, "rhs"},
    {NULL},
};

static const app_spec spec = {
    .name = "overlap-jacobi",
    .summary = "Jacobi steps on GPUs or CPUs.",
    .problem_name = problem_name,
    .size = {2048, 2048},
    .steps = 1000,
    .own = own,
    .nvidia = true,
};

int main(int argc, char **argv) {
    app *a = app_open(&spec, argc, argv);
    const problem *p = &problems[a->options.problem];
    if (p->has_rhs && !rhs)
        APP_REFUSE(a, "--problem %s needs its right-hand side: --rhs FILE", p->name);
    if (rhs && !p->has_rhs)
        APP_REFUSE(a, "--rhs is for --problem poisson; %s has no right-hand side", p->name);
    app_grid(a, p->periodic, 1, 2 + p->has_rhs);
    const ovl_field_config *framed = OVL_FIELD(.type = a->options.type, .ghosts = OVL_ALL_SIDES(1));
    app_rule(a, framed, p->rule, 1);
    if (rhs)
        app_require(a, ovl_stencil_input(a->stencil, "f", app_load(a, framed, "f", rhs, NULL)));
    app_start(a, p->start, app_random);
    app_plan(a);
    if (p->second_frame)
        app_alternate_frame(a, p->second_frame);
    app_run_rule(a);
    return app_finish(a);
}
