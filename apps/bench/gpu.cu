#define APP_CELLS "bench/cells.h"
#include "kernel/compile.h"

constexpr int THREADS = 256, READS = 8, TALL_ROWS = 8;

static unsigned blocks_for(int64_t items, int each) {
    return (unsigned)((items + each - 1) / each);
}

static ovl_status launch(const void *kernel, dim3 blocks, void **arguments, void *stream) {
    cudaError_t error =
        cudaLaunchKernel(kernel, blocks, THREADS, arguments, 0, (cudaStream_t)stream);
    return error ? ovl_error_set(OVL_ERR_DEVICE, "cudaLaunchKernel failed: %s",
                                 cudaGetErrorString(error))
                 : OVL_OK;
}

// The arrays are dense, with one ghost on each side.
template <int ROWS>
static __global__ void step(const float *__restrict__ from, float *__restrict__ to, int64_t pitch,
                            ovl_box box) {
    const int64_t x = box.lo[0] + blockIdx.x * THREADS + threadIdx.x;
    const int64_t y = box.lo[1] + blockIdx.y * ROWS;
    if (x >= box.hi[0])
        return;
    float next[ROWS];
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        const float *u = from + (min(y + r, box.hi[1] - 1) + 1) * pitch + x + 1;
        next[r] = 0.25f * (u[1] + u[-1] + u[pitch] + u[-pitch]);
    }
#pragma unroll
    for (int r = 0; r < ROWS; r++)
        if (y + r < box.hi[1])
            to[(y + r + 1) * pitch + x + 1] = next[r];
}

static ovl_status plain_step(const step_arguments *a, const ovl_box *box, bool tall, int threads,
                             void *stream) {
    const dim3 blocks(blocks_for(box->hi[0] - box->lo[0], THREADS),
                      blocks_for(box->hi[1] - box->lo[1], tall ? TALL_ROWS : 1));
    void *arguments[] = {(void *)&a->from.data, (void *)&a->to.data, (void *)&a->from.pitch,
                         (void *)box};
    return launch(tall ? (const void *)step<TALL_ROWS> : (const void *)step<1>, blocks, arguments,
                  stream);
}

__device__ int sink; // keeps the loads from being dropped

static __global__ void read_all(const int4 *words, size_t count) {
    int mixed = 0;
#pragma unroll
    for (int r = 0; r < READS; r++) {
        const int4 word =
            words[min(((size_t)blockIdx.x * READS + r) * THREADS + threadIdx.x, count - 1)];
        mixed ^= word.x ^ word.y ^ word.z ^ word.w;
    }
    if (mixed == 1)
        sink = 1;
}

static ovl_status plain_read(const void *data, size_t bytes, int threads, void *stream) {
    size_t count = bytes / sizeof(int4);
    void *arguments[] = {&data, &count};
    return launch((const void *)read_all, blocks_for(count, THREADS * READS), arguments, stream);
}

const plain_kernels plain_gpu = {plain_step, plain_read};
