/* Calls to the CUDA run-time, with their failures as the library's. */
#ifndef APP_CUDA_CALLS_H
#define APP_CUDA_CALLS_H

#include <cuda_runtime_api.h>
#include <overlap.h>

static inline ovl_status status_of(cudaError_t error, const char *call) {
    if (error == cudaSuccess)
        return OVL_OK;
    return ovl_error_set(error == cudaErrorMemoryAllocation ? OVL_ERR_MEMORY : OVL_ERR_DEVICE,
                         "%s failed: %s", call, cudaGetErrorString(error));
}
#define CUDA(function, ...) status_of(function(__VA_ARGS__), #function)

#endif
