#include "plain_loop.h"

#include "basics.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4096 };

/* From -1 to 1. */
static double draw(uint64_t z) {
    z *= 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return (double)(z ^ z >> 31) * 0x1p-63 - 1;
}

/* It has huge pages, as the library's arrays do, and each thread touches its own rows first. */
static double *open_buffer(const plain_loop *loop) {
    double *buffer;
    MUST(posix_memalign((void **)&buffer, PAGE_BYTES, loop->bytes));
    madvise(buffer, loop->bytes, MADV_HUGEPAGE);
    int64_t pitch = loop->nx + 2;
#pragma omp parallel for schedule(static) num_threads(loop->threads)
    for (int64_t y = 0; y < loop->ny + 2; y++)
        for (int64_t x = 0; x < pitch; x++)
            buffer[y * pitch + x] = draw(y * pitch + x);
    return buffer;
}

plain_loop open_plain_loop(int64_t nx, int64_t ny, int threads) {
    plain_loop loop = {nx, ny, threads, (nx + 2) * (ny + 2) * sizeof(double)};
    loop.now = open_buffer(&loop);
    loop.next = open_buffer(&loop);
    return loop;
}

void close_plain_loop(plain_loop *loop) {
    free(loop->now);
    free(loop->next);
}

/* A function of its own, because `restrict` does not reach into a parallel region. */
static void step_row(const double *restrict u, double *restrict next, int64_t nx, int64_t pitch) {
    for (int64_t x = 1; x <= nx; x++)
        next[x] = 0.2 * (u[x] + u[x - 1] + u[x + 1] + u[x - pitch] + u[x + pitch]);
}

void run_plain_loop(plain_loop *loop, int64_t steps) {
    int64_t nx = loop->nx, ny = loop->ny, pitch = nx + 2;
    for (int64_t step = 0; step < steps; step++) {
        double *now = loop->now, *next = loop->next;
#pragma omp parallel for schedule(static) num_threads(loop->threads)
        for (int64_t y = 1; y <= ny; y++)
            step_row(now + y * pitch, next + y * pitch, nx, pitch);
        loop->now = next;
        loop->next = now;
    }
}
