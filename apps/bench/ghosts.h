/* Verifies an exchange of arrays on two axes, by the values in their ghosts. */
#ifndef BENCH_GHOSTS_H
#define BENCH_GHOSTS_H

#include "arrays.h"

/* A task's fill, for arrays. */
ovl_status ghosts_fill(void *a, uint64_t seed);

/* Collective. The task's user is the arrays, whose values it replaces. */
ovl_status ghosts_verify(task exchange);

#endif
