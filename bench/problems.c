#include "problems.h"

#include "arguments.h"
#include "basics.h"

#include <stdio.h>

/* Each table sums to 1, so values neither vanish nor overflow. No weight is a power of two, whose
 * product would be exact and so could be merged into an addition. */
/* clang-format off */
static const double box[] = {
    0.05, 0.15, 0.05,
    0.15, 0.20, 0.15,
    0.05, 0.15, 0.05,
};
static const double star[] = {
    0,    0,    0.06, 0,    0,
    0,    0,    0.12, 0,    0,
    0.06, 0.12, 0.28, 0.12, 0.06,
    0,    0,    0.12, 0,    0,
    0,    0,    0.06, 0,    0,
};
/* clang-format on */

#define TAP(k) ((k) * (33 - (k)) / 5984.0)
#define FOUR_TAPS(k) TAP(k), TAP((k) + 1), TAP((k) + 2), TAP((k) + 3)
static const double fir[] = {FOUR_TAPS(1),  FOUR_TAPS(5),  FOUR_TAPS(9),  FOUR_TAPS(13),
                             FOUR_TAPS(17), FOUR_TAPS(21), FOUR_TAPS(25), FOUR_TAPS(29)};

/* clang-format off */
#define SECOND_ORDER OVL_RULE(                                                                     \
    real laplacian = fma(-4.0, u(0, 0), (u(-1, 0) + u(1, 0)) + (u(0, -1) + u(0, 1)));)

#define EIGHTH_ORDER OVL_RULE(                                                                     \
    real laplacian = -205.0 / 36 * u(0, 0);                                                        \
    laplacian = fma(8.0 / 5, (u(-1, 0) + u(1, 0)) + (u(0, -1) + u(0, 1)), laplacian);              \
    laplacian = fma(-1.0 / 5, (u(-2, 0) + u(2, 0)) + (u(0, -2) + u(0, 2)), laplacian);             \
    laplacian = fma(8.0 / 315, (u(-3, 0) + u(3, 0)) + (u(0, -3) + u(0, 3)), laplacian);            \
    laplacian = fma(-1.0 / 560, (u(-4, 0) + u(4, 0)) + (u(0, -4) + u(0, 4)), laplacian);)

/* The speed is given as (v dt / dx)^2. The eighth order is stable up to 0.307. */
#define LEAPFROG(speed) OVL_RULE(u_next = fma(speed, laplacian, fma(2.0, u(0, 0), -u_prev(0, 0)));)

#define LIFE OVL_RULE(                                                                             \
    int around = u(-1, -1) + u(0, -1) + u(1, -1) + u(-1, 0) + u(1, 0) + u(-1, 1) + u(0, 1) +       \
                 u(1, 1);                                                                          \
    u_next = (around | u(0, 0)) == 3;)

#define NOW {ovl_stencil_evolve, "u", -1, 1}
#define BEFORE {ovl_stencil_remember, "u", -1, 1}
#define SOURCE {ovl_stencil_input, "f", -1, 1}
#define SPEED {ovl_stencil_input, "c", 0.05, 0.25}

const problem problems[] = {
    {"five", OVL_RULE(u_next = 0.2 * (u(0, 0) + u(-1, 0) + u(1, 0) + u(0, -1) + u(0, 1));),
     .reach = OVL_ALL_SIDES(1), {NOW}},
    {"box", .weights = box, OVL_ALL_SIDES(1), {NOW}},
    {"star", .weights = star, OVL_ALL_SIDES(2), {NOW}},
    {"box-text", OVL_RULE(u_next = 0.2 * u(0, 0) + 0.15 * (u(-1, 0) + u(1, 0) + u(0, -1) + u(0, 1)) +
                                   0.05 * (u(-1, -1) + u(1, -1) + u(-1, 1) + u(1, 1));),
     .reach = OVL_ALL_SIDES(1), {NOW}},
    {"star-text", OVL_RULE(u_next = 0.28 * u(0, 0) + 0.12 * (u(-1, 0) + u(1, 0) + u(0, -1) + u(0, 1)) +
                                    0.06 * (u(-2, 0) + u(2, 0) + u(0, -2) + u(0, 2));),
     .reach = OVL_ALL_SIDES(2), {NOW}},
    {"poisson", OVL_RULE(u_next = 0.25 * (u(1, 0) + u(-1, 0) + u(0, 1) + u(0, -1) + f(0, 0));),
     .reach = OVL_ALL_SIDES(1), {NOW, SOURCE}},
    {"wave2", SECOND_ORDER LEAPFROG(0.2), .reach = OVL_ALL_SIDES(1), {NOW, BEFORE}},
    {"wave2v", SECOND_ORDER LEAPFROG(c(0, 0)), .reach = OVL_ALL_SIDES(1), {NOW, BEFORE, SPEED}},
    {"wave8", EIGHTH_ORDER LEAPFROG(0.2), .reach = OVL_ALL_SIDES(4), {NOW, BEFORE}},
    {"wave8v", EIGHTH_ORDER LEAPFROG(c(0, 0)), .reach = OVL_ALL_SIDES(4), {NOW, BEFORE, SPEED}},
    {"life", LIFE, .reach = OVL_ALL_SIDES(1), {{ovl_stencil_evolve, "u", 0, 2}}, .bytes = true,
     .periodic = true},
    {"fir", .weights = fir, {{16}, {15}}, {NOW}, .unfused = true},
};
/* clang-format on */

const char *problem_name(int index) {
    return index < COUNT(problems) ? problems[index].name : NULL;
}

int operands_of(const problem *p) {
    int count = 0;
    while (count < MOST_OPERANDS && p->operands[count].add)
        count++;
    return count;
}

instance open_instance(ovl_context *on, const problem *p, ovl_type type, const int64_t size[2],
                       int depth) {
    instance it = {p, .asked_depth = depth};
    MUST(ovl_grid_create(
        on, OVL_GRID(.periodic = {p->periodic, p->periodic}, .cells = {size[0], size[1]}),
        &it.grid));
    MUST(ovl_stencil_create(it.grid,
                            OVL_STENCIL(.rule = p->rule, .weights = p->weights, .reach = p->reach,
                                        .real = p->bytes ? OVL_F32 : type, .fuse = depth),
                            &it.stencil));
    for (int f = 0; f < operands_of(p); f++) {
        MUST(ovl_field_create(it.grid, OVL_FIELD(.type = type, .ghosts = p->reach), &it.fields[f]));
        MUST(p->operands[f].add(it.stencil, p->operands[f].name, it.fields[f]));
    }
    ovl_stencil_info info = OVL_INIT(ovl_stencil_info);
    MUST(ovl_stencil_plan(it.stencil));
    MUST(ovl_stencil_describe(it.stencil, &info));
    it.depth = info.fuse;
    return it;
}

void close_instance(instance *it) {
    ovl_stencil_destroy(it->stencil);
    for (int f = 0; f < MOST_OPERANDS; f++)
        ovl_field_destroy(it->fields[f]);
    ovl_grid_destroy(it->grid);
}

void print_depth(const instance *it) {
    printf(" %d", it->depth);
    if (it->asked_depth == AUTOMATIC_DEPTH)
        printf(" (auto)");
    else if (it->asked_depth != it->depth)
        printf(" (of %d)", it->asked_depth);
    printf(" |");
}

double time_steps(const instance *it, int64_t steps) {
    double start = MPI_Wtime();
    MUST(ovl_stencil_run(it->stencil, OVL_RUN(.steps = steps), NULL));
    return MPI_Wtime() - start;
}
