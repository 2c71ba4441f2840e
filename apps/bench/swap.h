/* An exchange between row slabs, written by hand with NCCL. */
#ifndef BENCH_SWAP_H
#define BENCH_SWAP_H

#include <overlap.h>

/* The first and last lines of an array, and the ghost lines beyond them. */
typedef struct {
    void *low, *high, *low_ghosts, *high_ghosts;
    size_t bytes; /* of each */
} line_swap;

/* Ranks; MPI_PROC_NULL behind a wall. */
typedef struct {
    int below, above;
} neighbours;

/* Collective. Opens a communicator on the current GPU, with the NCCL that the library finds. */
ovl_status nccl_open(ovl_context *context, void **comm);
void nccl_close(void *comm);

/* All lines go in one group. */
ovl_status nccl_swap(void *comm, neighbours peers, const line_swap *swaps, int count, void *stream);

#endif
