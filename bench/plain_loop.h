/* The baseline on the CPU: the 5-point rule as a plain OpenMP loop over two buffers. */
#ifndef BENCH_PLAIN_LOOP_H
#define BENCH_PLAIN_LOOP_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    int64_t nx, ny;
    int threads;
    size_t bytes;
    double *now, *next; /* dense, with a frame of one cell */
} plain_loop;

/* Both buffers get the same random values. */
plain_loop open_plain_loop(int64_t nx, int64_t ny, int threads);
void close_plain_loop(plain_loop *loop);

void run_plain_loop(plain_loop *loop, int64_t steps);

#endif
