/* What the benchmarks of halos and reductions share. They run on one GPU, and print tables. */
#ifndef BENCH_SUPPORT_H
#define BENCH_SUPPORT_H

#include "common/basics.h"
#include "kernels.h"

extern ovl_context *context;
extern cudaStream_t stream;

/* Halos go through NCCL in loop-back. */
void bench_open(void);
void bench_close(void);

/* A race wants a fresh one: once NCCL has seen a graph, it slows later plain calls with events. */
void renew_context(void);

/* A dense array of random values, with one ghost at both ends of y. */
typedef struct {
    ovl_field *field;
    void *data;
    size_t bytes;
} array;

ovl_grid *open_grid(int64_t nx, int64_t ny, bool wrap_x, bool wrap_y);
array open_array(ovl_grid *grid, ovl_type type, int x_ghosts);
void close_array(array *a);

/* Something to time: it queues its work in `stream`. */
typedef struct {
    const char *name;
    void (*queue)(void *user);
    void *user;
    double microseconds[2], spread[2]; /* by plain calls, and replayed from a graph */
} contender;

/* Times batches of an even number of calls, the contenders taking turns, and keeps the medians. */
void race(contender *contenders, int count, int calls);

/* A row for each, with its ratio to the first. */
void print_head(const char *title);
void print_rows(const contender *contenders, int count);

#endif
