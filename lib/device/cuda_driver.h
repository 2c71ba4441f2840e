/* The CUDA driver, opened on first need, and the state that the files of the CUDA device share. */
#ifndef OVL_DEVICE_CUDA_DRIVER_H
#define OVL_DEVICE_CUDA_DRIVER_H

#include "core/loader.h"
#include "device/cuda_module.h"

#include <cuda.h>

/* clang-format off */
#define OVL_DRIVER_FUNCTIONS(X)                                                                    \
    X(cuInit) X(cuGetErrorString)                                                                  \
    X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetAttribute)                  \
    X(cuDeviceGetUuid_v2) X(cuDeviceGetPCIBusId) X(cuDevicePrimaryCtxRetain)                       \
    X(cuDevicePrimaryCtxGetState) X(cuDevicePrimaryCtxRelease)                                     \
    X(cuCtxGetCurrent) X(cuCtxSetCurrent) X(cuCtxGetDevice) X(cuCtxGetStreamPriorityRange)         \
    X(cuMemAlloc) X(cuMemFree) X(cuMemHostAlloc) X(cuMemFreeHost) X(cuMemGetInfo)                  \
    X(cuMemsetD8Async) X(cuPointerGetAttributes) X(cuCtxSynchronize) X(cuStreamIsCapturing)        \
    X(cuStreamCreateWithPriority) X(cuStreamDestroy) X(cuStreamSynchronize) X(cuStreamWaitEvent)   \
    X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) X(cuEventQuery)                            \
    X(cuStreamBeginCapture) X(cuStreamEndCapture) X(cuGraphInstantiateWithFlags) X(cuGraphUpload)  \
    X(cuGraphLaunch) X(cuGraphDestroy) X(cuGraphExecDestroy)                                       \
    X(cuGraphAddMemsetNode) X(cuGraphAddEventRecordNode) X(cuThreadExchangeStreamCaptureMode)      \
    X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) X(cuLaunchKernel)                 \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor) X(cuFuncGetAttribute) X(cuFuncSetAttribute)   \
    X(cuTensorMapEncodeTiled) X(cuDriverGetVersion) X(cuLaunchKernelEx)                            \
    X(cuIpcGetMemHandle) X(cuIpcOpenMemHandle) X(cuIpcCloseMemHandle) X(cuCtxGetId)
/* clang-format on */

typedef struct {
    OVL_DRIVER_FUNCTIONS(OVL_POINTER_TO)
    /* The headers of CUDA 12 and 13 differ on these two. All drivers have these forms. */
    CUresult (*stream_capture_info)(CUstream, CUstreamCaptureStatus *, cuuint64_t *, CUgraph *,
                                    const CUgraphNode **, size_t *);
    CUresult (*graph_add_dependencies)(CUgraph, const CUgraphNode *, const CUgraphNode *, size_t);
} ovl_driver_api;

extern ovl_driver_api ovl_driver;

typedef struct {
    CUcontext context;
    CUdevice gpu;
    ovl_gpu_model gpu_model;
    CUstream setup; /* clears new memory */
    CUmodule builtin;
    CUfunction copy, put, count, move, accumulate, accumulator_finish, hash, pause, stamp;
    CUfunction deliver, combine;
    int accumulator_blocks; /* that fit the GPU at once */
} ovl_cuda;

/* OVL_ERR_UNAVAILABLE if there is no driver or no GPU. */
ovl_status ovl_driver_open(void);

ovl_status ovl_driver_status(CUresult result, const char *call);
#define OVL_CU(function, ...) ovl_driver_status(ovl_driver.function(__VA_ARGS__), #function)

/* Makes the device's context current. If that fails, so does the next call to the driver. */
ovl_cuda *ovl_cuda_enter(const ovl_device *device);

ovl_status ovl_cuda_launch(CUfunction kernel, int64_t blocks, int blocks_y, int threads,
                           int shared_bytes, void **arguments, void *stream);

/* The same for a kernel that itself waits for the one before it in the stream, or need not. Where
 * the GPU can, it starts while that one ends. */
ovl_status ovl_cuda_launch_early(const ovl_cuda *cuda, CUfunction kernel, int64_t blocks,
                                 int threads, int shared_bytes, void **arguments, void *stream);

/* ---- cuda_trail.c ---- */

ovl_status ovl_cuda_trail(ovl_device *device, ovl_trail *trail, void *stream, bool *captured);
void ovl_cuda_observe(ovl_device *device);

#endif
