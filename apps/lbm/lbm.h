/* The D2Q9 lattice, and what the kernels of overlap-lbm are given. */
#ifndef LBM_H
#define LBM_H

#include "kernel/kernel.h"

#define DENSITY 0.1
#define ACCELERATION 0.005
#define OMEGA 1.85

enum { REST, E, N, W, S, NE, NW, SW, SE, LINKS };
enum { SPEED, CHANGE, MEASURES };
typedef enum { LBM_STEP, LBM_MEASURE } lbm_kernel;

typedef struct {
    app_array from, to;      /* the populations before and after a step */
    app_array speed, change; /* in f64 */
    int64_t nx, ny;
} lbm_arguments;

APP_INLINE int link_x(int k) {
    return (k == E || k == NE || k == SE) - (k == W || k == NW || k == SW);
}

APP_INLINE int link_y(int k) {
    return (k == N || k == NE || k == NW) - (k == S || k == SW || k == SE);
}

APP_INLINE int opposite(int k) {
    const int links[LINKS] = {REST, W, S, E, N, SW, SE, NE, NW};
    return links[k];
}

APP_INLINE double weight(int k) {
    return k == REST ? 4.0 / 9 : k < NE ? 1.0 / 9 : 1.0 / 36;
}

/* What a step adds to a population of the driven row. */
APP_INLINE double push(int k) {
    return DENSITY * ACCELERATION * weight(k) * link_x(k);
}

/* Also right for a ghost, which stands for a cell of the solid ring where the grid wraps. */
APP_INLINE bool is_fluid(const lbm_arguments *a, int64_t x, int64_t y) {
    return x > 0 && x < a->nx - 1 && y > 0 && y < a->ny - 1;
}

#endif
