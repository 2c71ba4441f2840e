#define APP_CELLS "bench/cells.h"
#include "kernel/compile.h"

static ovl_status plain_step(const step_arguments *a, const ovl_box *box, bool tall, int threads,
                             void *stream) {
    step_laplace_f32(a, box, threads);
    return OVL_OK;
}

static volatile uint32_t sink; /* keeps the loads from being dropped */

static ovl_status plain_read(const void *data, size_t bytes, int threads, void *stream) {
    uint32_t mixed = 0;
#pragma omp parallel for simd num_threads(threads) reduction(^ : mixed)
    for (size_t i = 0; i < bytes / sizeof mixed; i++)
        mixed ^= ((const uint32_t *)data)[i];
    sink = mixed;
    return OVL_OK;
}

const plain_kernels plain_cpu = {plain_step, plain_read};
