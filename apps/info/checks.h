/* What is tried on each route. All are collective, and fail on all ranks or on none. */
#ifndef INFO_CHECKS_H
#define INFO_CHECKS_H

#include "facts.h"

/* Each rank's value goes once round the ring of ranks, and is checked at every stop. */
ovl_status check_ring(ovl_context *context, trial *t);

/* Exchanges of a short row and a long one. They give the trial its latency and bandwidth. */
ovl_status check_exchange(ovl_context *context, trial *t);

/* A tiny rule, with all its settings left to the variables and the library. */
ovl_status check_rule(ovl_context *context, trial *t);

/* load.c: bursts of one-sided and two-sided exchanges, alone and beside a stencil, and of sums. */
ovl_status check_load(ovl_context *context, trial *t);

#endif
