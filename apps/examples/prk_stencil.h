/* What the CPU's and the GPU's kernels share. */
#ifndef PRK_STENCIL_H
#define PRK_STENCIL_H

#include <overlap.h>

#ifdef __CUDACC__
#define ON_BOTH __host__ __device__
extern "C" {
#else
#define ON_BOTH
#endif

/* A rank's array, which starts at the global cell (x0, y0). */
typedef struct {
    double *data;
    int64_t x0, y0, pitch;
} prk_array;

typedef struct {
    prk_array in, out;
    int radius;
} prk_state;

static inline ON_BOTH double *prk_cell(prk_array array, int64_t x, int64_t y) {
    return array.data + (y - array.y0) * array.pitch + (x - array.x0);
}

static inline ON_BOTH void prk_add_star(prk_state state, int64_t x, int64_t y) {
    const double *in = prk_cell(state.in, x, y);
    int64_t pitch = state.in.pitch;
    double sum = 0;
    for (int k = 1; k <= state.radius; k++)
        sum += (in[k] - in[-k] + in[k * pitch] - in[-k * pitch]) / (2.0 * k * state.radius);
    *prk_cell(state.out, x, y) += sum;
}

/* Each returns a cudaError_t. `state` is a prk_state. */
int prk_gpu_load(void);
int prk_gpu_add_star(const ovl_box *box, void *stream, void *state);
int prk_gpu_add_one(const ovl_box *box, void *stream, void *state);

#ifdef __CUDACC__
}
#endif
#endif
