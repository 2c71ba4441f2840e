#include "gpu.h"
#include "kernels.h"

enum { THREADS = 128 };

static __global__ void update_box(const job j, const ovl_box box) {
    int64_t n = (int64_t)blockIdx.x * THREADS + threadIdx.x;
    if (n < volume(&box))
        update_cell(&j, nth_cell(&box, n));
}

static __device__ uint64_t nanoseconds() {
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

static __global__ void spin(uint64_t limit, gate *until) {
    for (uint64_t start = nanoseconds(); nanoseconds() - start < limit;)
        if (until && until->opened)
            return;
    if (until)
        until->timed_out = 1;
}

/* Not <<<>>>: cudaGetLastError would also report what NCCL or an earlier query left behind. */
cudaError_t gpu_update(const job *j, const ovl_box *box, cudaStream_t stream) {
    void *arguments[] = {(void *)j, (void *)box};
    return cudaLaunchKernel((const void *)update_box, volume(box) / THREADS + 1, THREADS, arguments,
                            0, stream);
}

cudaError_t gpu_spin(int microseconds, gate *until, cudaStream_t stream) {
    uint64_t limit = (uint64_t)microseconds * 1000;
    void *arguments[] = {&limit, &until};
    return cudaLaunchKernel((const void *)spin, 1, 1, arguments, 0, stream);
}

cudaError_t gpu_load_kernels(cudaStream_t stream) {
    job nothing = {};
    ovl_box nowhere = {};
    cudaError_t error = gpu_update(&nothing, &nowhere, stream);
    return error ? error : gpu_spin(0, nullptr, stream);
}
