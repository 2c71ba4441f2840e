/* overlap-jacobi: three classic Jacobi benchmarks. Below, i is the row and j the column. */
#include "common/rule.h"

#include <math.h>

#define FOUR_POINTS OVL_RULE(u_next = 0.25 * (u(1, 0) + u(-1, 0) + u(0, 1) + u(0, -1));)
#define FIVE_POINTS OVL_RULE(u_next = 0.2 * (u(0, 0) + u(-1, 0) + u(1, 0) + u(0, 1) + u(0, -1));)

#define NX ((double)options->size[0])
#define NY ((double)options->size[1])

static double laplace_start(double i, double j, int component, const app_options *options) {
    return j == 0 || j == NX - 1 ? sin(2 * M_PI * (i + 1) / (NY + 1)) : 0;
}

static double ring_start(double i, double j, int component, const app_options *options) {
    return i * (j + 2) / NX;
}

static double ring_second_frame(double i, double j, int component, const app_options *options) {
    return 0;
}

static double polybench_start(double i, double j, int component, const app_options *options) {
    return (i * (j + 2) + 2) / NX;
}

static double polybench_second_frame(double i, double j, int component,
                                     const app_options *options) {
    return (i * (j + 3) + 3) / NX;
}

typedef struct {
    const char *name, *rule;
    bool periodic[2];
    app_formula start, second_frame;
} problem;

static const problem problems[] = {
    {"laplace", FOUR_POINTS, {false, true}, laplace_start, NULL},
    {"ring", FIVE_POINTS, {false, true}, ring_start, ring_second_frame},
    {"polybench", FIVE_POINTS, {false, false}, polybench_start, polybench_second_frame},
    {NULL},
};

static const char *problem_name(int index) {
    return problems[index].name;
}

int main(int argc, char **argv) {
    static const app_spec spec = {
        .name = "overlap-jacobi",
        .summary = "Jacobi steps on GPUs or CPUs.",
        .problem_name = problem_name,
        .size = {2048, 2048},
        .steps = 1000,
        .nvidia = true,
    };
    app a = app_open(&spec, argc, argv);
    const problem *p = &problems[a.options.problem];
    ovl_stencil *stencil = app_plan_rule(&a, p->rule, p->periodic);
    app_start(&a, p->start, app_random);
    if (p->second_frame)
        app_alternate_frame(&a, stencil, p->second_frame);
    return app_run_rule(&a, stencil);
}
