/* The baseline's exchange: the edge rows of row slabs, as they lie, over the context's transport
 * but without the library. */
#ifndef BENCH_SLABS_H
#define BENCH_SLABS_H

#include "../swap.h"
#include "bench.h"

typedef struct {
    const bench *bench;
    neighbours peers;
    void *staging; /* on the host, where MPI cannot take the GPU's memory */
} slabs;

/* Collective. For exchanges of up to `count` fields like this one, which is on that grid. */
ovl_status slabs_open(slabs *s, bench *b, const ovl_grid *grid, const ovl_field *field, int count);
void slabs_close(slabs *s);

bool slabs_have_seams(const slabs *s);

/* A field's rows, without the ghosts at their ends. */
line_swap rows_of(const ovl_field *field);

/* It is as slow as the context's simulated link makes the library's. */
ovl_status slabs_exchange(const slabs *s, const line_swap *rows, int count, void *stream);

#endif
