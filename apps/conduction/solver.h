/* Backward Euler steps by conjugate gradients. The sums stay on the device, and the host looks at
 * them only after each batch of iterations. */
#ifndef CONDUCTION_SOLVER_H
#define CONDUCTION_SOLVER_H

#include "conduction/conduction.h"
#include "kernel/runner.h"

enum { SOLVER_FIELDS = 4 }; /* that it makes for itself */

typedef struct {
    runner *runner;
    cg_arguments arguments;
    ovl_halo *halo;
    ovl_reduction *rr, *pw;
    int batch; /* iterations */
    int64_t most_iterations;
    /* A solve can take minutes, so the ranks also agree on stopping between its batches. */
    app_portions portions;
    int64_t batches; /* since they last did */
    double since;
} solver;

typedef struct {
    int64_t iterations;
    double residual; /* relative to the first */
    bool converged;
    bool stopped; /* on request; u is then as it was before */
} solution;

/* For the app's state, with the coefficients of the x and y faces. */
solver solver_plan(runner *r, const ovl_field *kx, const ovl_field *ky);

solution solver_step(solver *s);

#endif
