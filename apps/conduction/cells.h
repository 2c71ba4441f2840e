/* Conjugate gradients for a backward Euler step, in the terms of kernel/compile.h.
 *
 * Once a solve has finished, the kernels of its iterations do nothing. Then r stays as it is, so
 * each later r.r is the same and says so too.
 *
 * An iteration uses u and the coefficients once, so they stream past the cache and leave it to r, p
 * and w. */
#include "conduction/conduction.h"

CELL_FUNCTION real TYPED(product)(const cg_arguments *a, int64_t x, int64_t y) {
    real c = AT(a->p, x, y);
    real across = STREAM_IN(AT(a->kx, x, y)) * (c - AT(a->p, x - 1, y)) +
                  STREAM_IN(AT(a->kx, x + 1, y)) * (c - AT(a->p, x + 1, y));
    real along = STREAM_IN(AT(a->ky, x, y)) * (c - AT(a->p, x, y - 1)) +
                 STREAM_IN(AT(a->ky, x, y + 1)) * (c - AT(a->p, x, y + 1));
    return c + (across + along);
}

/* The first guess is the last step, which is also the right-hand side. Only p has ghosts. */
KERNEL(load, cg_arguments) {
    EACH_CELL(x, y) {
        AT(a.p, x, y) = AT(a.last, x, y) = AT(a.u, x, y);
    }
}

KERNEL(residual, cg_arguments) {
    EACH_CELL(x, y) {
        AT(a.r, x, y) = AT(a.p, x, y) - TYPED(product)(&a, x, y);
    }
}

KERNEL(direct, cg_arguments) {
    if (cg_finished(a.goal, *a.first, *a.now))
        return;
    real beta = a.before ? (real)(*a.now / *a.before) : 0;
    EACH_CELL(x, y) {
        AT(a.p, x, y) = AT(a.r, x, y) + beta * AT(a.p, x, y);
    }
}

KERNEL(multiply, cg_arguments) {
    if (cg_finished(a.goal, *a.first, *a.now))
        return;
    EACH_CELL(x, y) {
        AT(a.w, x, y) = TYPED(product)(&a, x, y);
    }
}

KERNEL(advance, cg_arguments) {
    if (cg_finished(a.goal, *a.first, *a.now))
        return;
    real alpha = (real)(*a.now / *a.pw);
    EACH_CELL(x, y) {
        /* All loads come first: the compiler cannot tell that a store leaves them alone. */
        real u = STREAM_IN(AT(a.u, x, y)) + alpha * AT(a.p, x, y),
             r = AT(a.r, x, y) - alpha * AT(a.w, x, y);
        STREAM_OUT(AT(a.u, x, y), u);
        AT(a.r, x, y) = r;
    }
}

KERNEL(undo, cg_arguments) {
    EACH_CELL(x, y) {
        AT(a.u, x, y) = AT(a.last, x, y);
    }
}

/* In the order of cg_kernel. */
KERNELS(ENTRY(load), ENTRY(residual), ENTRY(direct), ENTRY(multiply), ENTRY(advance), ENTRY(undo));
