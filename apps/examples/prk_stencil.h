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

typedef struct {
    ovl_field_info in, out;
    int radius;
} prk_state;

static inline ON_BOTH void prk_add_star(const prk_state *state, int64_t x, int64_t y) {
    const double *in = &OVL_AT(double, state->in, x, y, 0);
    int64_t pitch = state->in.stride[1] / (int64_t)sizeof *in;
    double sum = 0;
    for (int k = 1; k <= state->radius; k++)
        sum += (in[k] - in[-k] + in[k * pitch] - in[-k * pitch]) / (2.0 * k * state->radius);
    OVL_AT(double, state->out, x, y, 0) += sum;
}

static inline ON_BOTH void prk_add_one(const prk_state *state, int64_t x, int64_t y) {
    OVL_AT(double, state->in, x, y, 0) += 1;
}

/* Each returns a cudaError_t. `state` is a prk_state. */
int prk_gpu_load(void);
int prk_gpu_add_star(const ovl_box *box, void *stream, void *state);
int prk_gpu_add_one(const ovl_box *box, void *stream, void *state);

#ifdef __CUDACC__
}
#endif
#endif
