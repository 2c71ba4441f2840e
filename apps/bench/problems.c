#include "problems.h"

#include "common/util.h"

/* Each table sums to 1, so values neither vanish nor overflow. No weight is a power of two, whose
 * product would be exact and so could be merged into an addition. */
/* clang-format off */
static const double box[] = {
    BOX_CORNER, BOX_SIDE,   BOX_CORNER,
    BOX_SIDE,   BOX_CENTRE, BOX_SIDE,
    BOX_CORNER, BOX_SIDE,   BOX_CORNER,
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
#define FROM_ZERO {ovl_stencil_evolve, "u", 0, 1}
#define BEFORE {ovl_stencil_remember, "u", -1, 1}
#define SOURCE {ovl_stencil_input, "f", -1, 1}
#define SPEED {ovl_stencil_input, "c", 0.05, 0.25}

const problem problems[] = {
    {"laplace", OVL_RULE(u_next = 0.25 * (u(1, 0) + u(-1, 0) + u(0, 1) + u(0, -1));),
     .reach = OVL_ALL_SIDES(1), {FROM_ZERO}, .periodic = {false, true}, .baseline = STEP_LAPLACE},
    {"polybench", OVL_RULE(u_next = 0.2 * (u(0, 0) + u(-1, 0) + u(1, 0) + u(0, 1) + u(0, -1));),
     .reach = OVL_ALL_SIDES(1), {FROM_ZERO}, .alternates = true, .baseline = STEP_POLYBENCH},
    {"box", .weights = box, OVL_ALL_SIDES(1), {NOW}, .baseline = STEP_BOX},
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
     .periodic = {true, true}},
    {"fir", .weights = fir, {{16}, {15}}, {NOW}},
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

int components_of(const operand *o) {
    return o->components ? o->components : 1;
}

noise noise_of(const problem *p, int field, int component, uint64_t seed) {
    const operand *o = &p->operands[field];
    double scale = o->scales ? o->scales[component] : 1;
    return (noise){(seed * MOST_OPERANDS + field) * MOST_COMPONENTS + component, scale * o->low,
                   scale * o->high};
}

bool has_type(const problem *p, ovl_type type) {
    return p->bytes == (type == OVL_U8);
}

bool is_scheme(const problem *p) {
    return p->stages[0];
}

ovl_sides frame_of(const problem *p) {
    return p->operands[0].wall ? (ovl_sides){0} : p->reach;
}

bool is_volume(const workload *w) {
    return w->size[2];
}

ovl_type type_of(const workload *w, const operand *o) {
    return o->is_mask ? OVL_U8 : w->type;
}

int bytes_moved(const workload *w) {
    int bytes = 0;
    for (int f = 0; f < operands_of(w->problem); f++) {
        const operand *o = &w->problem->operands[f];
        int moves = o->add == ovl_stencil_evolve ? 2 : 1;
        bytes += moves * components_of(o) * type_bytes(type_of(w, o));
    }
    return bytes;
}

ovl_status count_cells(const workload *w, int64_t cells[OVL_AXES]) {
    static const char *const lines[] = {"columns", "rows", "planes"};
    const problem *p = w->problem;
    const ovl_sides sides = frame_of(p);
    for (int a = 0; a < 2 + is_volume(w); a++) {
        int frame = p->periodic[a] ? 0 : sides.lo[a] + sides.hi[a];
        cells[a] = w->size[a] - frame;
        if (cells[a] < 1)
            return REFUSE("the size leaves no cell inside the frame; %s needs at least %d %s",
                          p->name, frame + 1, lines[a]);
    }
    return OVL_OK;
}
