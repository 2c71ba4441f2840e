/* What the benchmark's kernels share with its host code. This is both C and CUDA. */
#ifndef BENCH_KERNELS_H
#define BENCH_KERNELS_H

#include "kernel/kernel.h"

typedef enum {
    NO_KERNEL,
    FILL_REALS,
    FILL_BYTES,
    FILL_SECOND_FRAME,
    SPREAD,
    MOVE_COLUMNS,
    STEP_LAPLACE,
    STEP_POLYBENCH,
    STEP_BOX,
    STEP_LAPLACE_VOLUME
} bench_kernel;

#define BOX_CENTRE 0.2
#define BOX_SIDE 0.15
#define BOX_CORNER 0.05

/* Random values from low up to high, which depend only on the seed and the cell. */
typedef struct {
    uint64_t seed;
    double low, high;
} noise;

APP_INLINE double noise_at(noise n, int64_t x, int64_t y, int64_t z) {
    uint64_t bits = ((n.seed << 48) + ((uint64_t)y << 24) + (uint64_t)x) * 0x9e3779b97f4a7c15 +
                    (uint64_t)z * 0xd1342543de82ef95;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9; /* SplitMix64 */
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return n.low + (n.high - n.low) * ((double)((bits ^ bits >> 31) >> 11) * 0x1p-53);
}

/* Kernels loop over columns and rows, so they get a box with its planes' rows end to end. */
APP_INLINE int64_t planes_of(ovl_box box) {
    return box.hi[2] > box.lo[2] ? box.hi[2] - box.lo[2] : 1;
}

APP_INLINE ovl_box unrolled(ovl_box box) {
    box.hi[1] = box.lo[1] + (box.hi[1] - box.lo[1]) * planes_of(box);
    return box;
}

typedef struct {
    int64_t y, z;
} row_place;

APP_INLINE row_place place_of(ovl_box b, int64_t row) {
    const int64_t rows = (b.hi[1] - b.lo[1]) / planes_of(b), index = row - b.lo[1];
    const row_place place = {b.lo[1] + index % rows, b.lo[2] + index / rows};
    return place;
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

/* Multiplies each value by a power of ten: a random one, plus one that grows with the square of the
 * distance from the box's centre. */
typedef struct {
    app_array to;
    noise decades;
    double corner; /* the second, at the corners */
} spread_arguments;

/* Copies the first and last columns of cells into two lines, or two lines into the ghosts. Its box
 * has a column for each row of cells, and a row for each side. */
typedef struct {
    app_array cells;
    int64_t columns;
    void *lines;
    int64_t pitch; /* from the first line to the second, in cells */
    bool packing;
} column_arguments;

typedef struct {
    app_array from, to;
} step_arguments;

/* Kernels that figures are measured against. On a GPU they are plain CUDA, as a user writes it. */
typedef struct {
    /* The step of `laplace` in f32, with a thread for each cell or for each 8 rows of a column. */
    ovl_status (*step)(const step_arguments *a, const ovl_box *box, bool tall, int threads,
                       void *stream);
    /* Reads every byte once. */
    ovl_status (*read)(const void *data, size_t bytes, int threads, void *stream);
} plain_kernels;

#ifdef __CUDACC__
extern "C" {
#endif

extern const plain_kernels plain_cpu, plain_gpu;

#ifdef __CUDACC__
}
#endif
#endif
