/* What the benchmark's kernels share with its host code. This is both C and CUDA. */
#ifndef BENCH_SUITE_KERNELS_H
#define BENCH_SUITE_KERNELS_H

#include "../draw.h"

typedef enum {
    NO_KERNEL,
    FILL_REALS,
    FILL_BYTES,
    FILL_SECOND_FRAME,
    STEP_LAPLACE,
    STEP_POLYBENCH,
    STEP_BOX
} bench_kernel;

#define BOX_CENTRE 0.2
#define BOX_SIDE 0.15
#define BOX_CORNER 0.05

/* Random values from low up to high, which depend only on the seed and the cell. */
typedef struct {
    uint64_t seed;
    double low, high;
} noise;

APP_INLINE double noise_at(noise n, int64_t x, int64_t y) {
    uint64_t place = (n.seed << 48) + ((uint64_t)y << 24) + (uint64_t)x;
    return n.low + (n.high - n.low) * ((draw(place) + 1) / 2);
}

/* As in overlap-jacobi. The columns include the frame. */
APP_INLINE double second_frame_at(int64_t columns, int64_t x, int64_t y) {
    return ((double)(y + 1) * (double)(x + 4) + 3) / (double)columns;
}

typedef struct {
    app_array to;
    noise values;
    int64_t columns; /* for the second frame */
} fill_arguments;

typedef struct {
    app_array from, to;
} step_arguments;

#ifdef __CUDACC__
extern "C" {
#endif

/* Keeps a CUDA stream busy for that long, with one thread. Returns a cudaError_t. */
int launch_pause(double seconds, void *stream);

#ifdef __CUDACC__
}
#endif
#endif
