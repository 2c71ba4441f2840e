/* The baseline's exchange: the edge rows of row slabs, as they lie, without the library. It goes
 * over MPI where the library's does, and otherwise over NCCL. */
#ifndef BENCH_SLABS_H
#define BENCH_SLABS_H

#include "bench.h"
#include "swap.h"

typedef struct {
    const bench *bench;
    neighbours peers;
    void *staging; /* on the host, where MPI cannot take the GPU's memory */
} slabs;

/* Collective. For exchanges on that grid, whose lines have up to so many bytes on each side. */
ovl_status slabs_open(slabs *s, bench *b, const ovl_grid *grid, size_t bytes);
void slabs_close(slabs *s);

bool slabs_have_seams(const slabs *s);

/* It is as slow as the context's simulated link makes the library's. */
ovl_status slabs_exchange(const slabs *s, const line_swap *rows, int count, void *stream);

#endif
