/* What the kernels of overlap-conduction are given. */
#ifndef CONDUCTION_H
#define CONDUCTION_H

#include "kernel/kernel.h"

typedef enum { CG_LOAD, CG_RESIDUAL, CG_DIRECT, CG_MULTIPLY, CG_ADVANCE, CG_UNDO } cg_kernel;

/* When a solve stops, in terms of r.r. */
typedef struct {
    double share; /* of the first */
    double least; /* below this, underflow would spoil the next iteration */
} cg_goal;

typedef struct {
    app_array u, r, p, w; /* solution, residual, direction, and the matrix times that */
    app_array last;       /* u before this solve */
    app_array kx, ky;     /* the coefficients of the faces */
    cg_goal goal;
    /* In the device's memory: r.r at the start, an iteration ago (null in the first) and now. */
    const double *first, *before, *now;
    const double *pw;
} cg_arguments;

/* Also true for a NaN. */
APP_INLINE bool cg_finished(cg_goal goal, double first, double now) {
    return !(now > goal.share * first && now > goal.least);
}

#endif
