/* A five-point matrix with a varying diagonal, preconditioned by sweeps of Jacobi's method. */
#ifndef PATTERNS_CONJUGATE_GRADIENTS_CELLS_H
#define PATTERNS_CONJUGATE_GRADIENTS_CELLS_H

#include "job.h"

enum { SOLUTION, RESIDUAL, DIRECTION, PRODUCT, DIAGONAL, SMOOTHED, HALF_SMOOTHED };

#define CG_KERNELS(X) X(cg_first_sweep) X(cg_sweep) X(cg_turn) X(cg_multiply) X(cg_descend)

ANYWHERE double neighbours(const job *j, point cell, int array) {
    return AT(array, -1, 0) + AT(array, 1, 0) + AT(array, 0, -1) + AT(array, 0, 1);
}

ANYWHERE void cg_first_sweep(const job *j, point cell) {
    HERE(SMOOTHED) = (HERE(RESIDUAL) + 0.2 * neighbours(j, cell, RESIDUAL)) / HERE(DIAGONAL);
}

ANYWHERE void cg_sweep(const job *j, point cell) {
    HERE(j->to) = (HERE(RESIDUAL) + neighbours(j, cell, j->from)) / HERE(DIAGONAL);
}

ANYWHERE void cg_turn(const job *j, point cell) {
    HERE(DIRECTION) = HERE(SMOOTHED) + *j->numerator / *j->denominator * HERE(DIRECTION);
}

ANYWHERE void cg_multiply(const job *j, point cell) {
    HERE(PRODUCT) = HERE(DIAGONAL) * HERE(DIRECTION) - neighbours(j, cell, DIRECTION);
}

ANYWHERE void cg_descend(const job *j, point cell) {
    double length = *j->numerator / *j->denominator;
    HERE(SOLUTION) += length * HERE(DIRECTION);
    HERE(RESIDUAL) -= length * HERE(PRODUCT);
}

#endif
