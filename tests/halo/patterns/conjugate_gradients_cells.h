/* A five-point matrix with a varying diagonal, preconditioned by sweeps of Jacobi's method. */
#ifndef PATTERNS_CONJUGATE_GRADIENTS_CELLS_H
#define PATTERNS_CONJUGATE_GRADIENTS_CELLS_H

#include "job.h"

enum { SOLUTION, RESIDUAL, DIRECTION, PRODUCT, DIAGONAL, SMOOTHED, HALF_SMOOTHED };

#define CG_KERNELS(X) X(cg_first_sweep) X(cg_sweep) X(cg_turn) X(cg_multiply) X(cg_descend)

APP_INLINE double neighbours(const job *j, point cell, int array) {
    return BESIDE(array, -1, 0) + BESIDE(array, 1, 0) + BESIDE(array, 0, -1) + BESIDE(array, 0, 1);
}

APP_INLINE void cg_first_sweep(const job *j, point cell) {
    HERE(SMOOTHED) = (HERE(RESIDUAL) + 0.2 * neighbours(j, cell, RESIDUAL)) / HERE(DIAGONAL);
}

APP_INLINE void cg_sweep(const job *j, point cell) {
    HERE(j->to) = (HERE(RESIDUAL) + neighbours(j, cell, j->from)) / HERE(DIAGONAL);
}

APP_INLINE void cg_turn(const job *j, point cell) {
    HERE(DIRECTION) = HERE(SMOOTHED) + *j->numerator / *j->denominator * HERE(DIRECTION);
}

APP_INLINE void cg_multiply(const job *j, point cell) {
    HERE(PRODUCT) = HERE(DIAGONAL) * HERE(DIRECTION) - neighbours(j, cell, DIRECTION);
}

APP_INLINE void cg_descend(const job *j, point cell) {
    double length = *j->numerator / *j->denominator;
    HERE(SOLUTION) += length * HERE(DIRECTION);
    HERE(RESIDUAL) -= length * HERE(PRODUCT);
}

#endif
