/* For tests that call the CUDA run-time themselves. */
#ifndef PATTERNS_GPU_H
#define PATTERNS_GPU_H

#include <cuda_runtime_api.h>

#define CUDA(call)                                                                                 \
    do {                                                                                           \
        cudaError_t error = (call);                                                                \
        ck_assert_msg(error == cudaSuccess, "%s: %s", #call, cudaGetErrorString(error));           \
    } while (0)

#endif
