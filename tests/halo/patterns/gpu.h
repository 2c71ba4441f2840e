/* The launchers of gpu.cu. */
#ifndef PATTERNS_GPU_H
#define PATTERNS_GPU_H

#include "job.h"

#include <cuda_runtime_api.h>

#define CUDA(call)                                                                                 \
    do {                                                                                           \
        cudaError_t error = (call);                                                                \
        ck_assert_msg(error == cudaSuccess, "%s: %s", #call, cudaGetErrorString(error));           \
    } while (0)

/* In host memory that the GPU has mapped. */
typedef struct {
    volatile int opened, timed_out;
} gate;

#ifdef __cplusplus
extern "C" {
#endif

cudaError_t gpu_update(const job *j, const ovl_box *box, cudaStream_t stream);

/* Holds up the stream for that long, or until the gate is opened if there is one. */
cudaError_t gpu_spin(int microseconds, gate *until, cudaStream_t stream);

/* A kernel's first launch in a CUDA context loads it, which may wait for all running kernels. */
cudaError_t gpu_load_kernels(cudaStream_t stream);

#ifdef __cplusplus
}
#endif
#endif
