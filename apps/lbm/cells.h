/* A lattice Boltzmann step in one pass over memory, in the terms of kernel/compile.h. */
#include "lbm/lbm.h"

#define EACH_LINK(k)                                                                               \
    UNROLLED for (int k = 0; k < LINKS; k++) /* NOLINT(bugprone-macro-parentheses) */

/* Returns the density. */
CELL_FUNCTION real TYPED(moments)(const real f[LINKS], real *ux, real *uy) {
    real rho = f[REST] + f[E] + f[N] + f[W] + f[S] + f[NE] + f[NW] + f[SW] + f[SE];
    *ux = ((f[E] + f[NE] + f[SE]) - (f[W] + f[NW] + f[SW])) / rho;
    *uy = ((f[N] + f[NE] + f[NW]) - (f[S] + f[SW] + f[SE])) / rho;
    return rho;
}

/* Whether a cell of the driven row gets its push. */
CELL_FUNCTION bool TYPED(is_pushed)(const lbm_arguments *a, int64_t x) {
    bool pushed = is_fluid(a, x, a->ny - 2);
    EACH_LINK(k) {
        pushed &= PLANE(a->from, k, x, a->ny - 2) + (real)push(k) > 0;
    }
    return pushed;
}

/* The push is added as a population leaves its cell. So a step writes nothing that it reads, and
 * the ghosts may be filled before it or after the last one. */
CELL_FUNCTION void TYPED(stream)(const lbm_arguments *a, int64_t x, int64_t y, real f[LINKS]) {
    EACH_LINK(k) {
        f[k] = PLANE(a->from, k, x - link_x(k), y - link_y(k));
    }
    if (y < a->ny - 3)
        return;
    bool from_west = TYPED(is_pushed)(a, x - 1), from_east = TYPED(is_pushed)(a, x + 1);
    EACH_LINK(k) {
        if (link_x(k) && y - link_y(k) == a->ny - 2 && (link_x(k) > 0 ? from_west : from_east))
            f[k] += (real)push(k);
    }
}

CELL_FUNCTION void TYPED(collide)(real f[LINKS]) {
    real ux, uy, rho = TYPED(moments)(f, &ux, &uy);
    real still = 1 - (real)1.5 * (ux * ux + uy * uy);
    const real along[LINKS] = {0, ux, uy, -ux, -uy, ux + uy, uy - ux, -(ux + uy), ux - uy};
    EACH_LINK(k) {
        real balanced = (real)weight(k) * rho * (still + along[k] * (3 + (real)4.5 * along[k]));
        f[k] += (real)OMEGA * (balanced - f[k]);
    }
}

CELL_FUNCTION void TYPED(step_cell)(const lbm_arguments *a, int64_t x, int64_t y) {
    real f[LINKS];
    TYPED(stream)(a, x, y, f);
    bool fluid = is_fluid(a, x, y);
    if (fluid)
        TYPED(collide)(f);
    EACH_LINK(k) {
        PLANE(a->to, k, x, y) = fluid ? f[k] : f[opposite(k)];
    }
}

CELL_FUNCTION void TYPED(measure_cell)(const lbm_arguments *a, int64_t x, int64_t y) {
    real f[LINKS], ux, uy;
    double change = 0;
    EACH_LINK(k) {
        f[k] = PLANE(a->to, k, x, y);
        double moved = f[k] - PLANE(a->from, k, x, y);
        change += moved * moved;
    }
    TYPED(moments)(f, &ux, &uy);
    double speed = sqrt((double)ux * ux + (double)uy * uy);
    ((double *)a->speed.data)[ELEMENT(a->speed, 0, x, y)] = is_fluid(a, x, y) ? speed : 0;
    ((double *)a->change.data)[ELEMENT(a->change, 0, x, y)] = change;
}

KERNEL(step, lbm_arguments) {
    EACH_CELL(x, y) {
        TYPED(step_cell)(&a, x, y);
    }
}

KERNEL(measure, lbm_arguments) {
    EACH_CELL(x, y) {
        TYPED(measure_cell)(&a, x, y);
    }
}

/* In the order of lbm_kernel. */
KERNELS(ENTRY(step), ENTRY(measure));
