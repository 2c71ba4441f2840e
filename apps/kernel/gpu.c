/* The CUDA run-time works in the context that the library left current. */
#include "kernel/device.h"

#include "common/util.h"

#include <cuda_runtime_api.h>

enum { BLOCK_THREADS = 256, MOST_GRID_ROWS = 65535, LARGE_BLOCKS = 3600, LARGE_ROWS = 4 };

static ovl_status status_of(cudaError_t error, const char *call) {
    if (error == cudaSuccess)
        return OVL_OK;
    return ovl_error_set(error == cudaErrorMemoryAllocation ? OVL_ERR_MEMORY : OVL_ERR_DEVICE,
                         "%s failed: %s", call, cudaGetErrorString(error));
}
#define CUDA(function, ...) status_of(function(__VA_ARGS__), #function)

/* A kernel that is loaded at its first launch can wait for an exchange that waits for it. */
static ovl_status load_kernels(const app_gpu_kernel *kernel) {
    for (struct cudaFuncAttributes unused; *kernel; kernel++)
        TRY(CUDA(cudaFuncGetAttributes, &unused, *kernel));
    return OVL_OK;
}

static ovl_status open_stream(bool urgent, void **stream) {
    int least, greatest;
    TRY(load_kernels(app_gpu_kernels_f64));
    TRY(load_kernels(app_gpu_kernels_f32));
    TRY(load_kernels((app_gpu_kernel[]){app_gpu_spin, NULL}));
    TRY(CUDA(cudaDeviceGetStreamPriorityRange, &least, &greatest));
    return CUDA(cudaStreamCreateWithPriority, (cudaStream_t *)stream, cudaStreamNonBlocking,
                urgent ? greatest : 0);
}

static void close_stream(void *stream) {
    if (stream)
        cudaStreamDestroy(stream);
}

static ovl_status finish(void *stream) {
    return CUDA(cudaStreamSynchronize, stream);
}

static ovl_status allocate(size_t bytes, void **data) {
    return CUDA(cudaMalloc, data, bytes);
}

static void release(void *data) {
    cudaFree(data);
}

static ovl_status copy(const app_device *device, void *to, const void *from, size_t bytes,
                       void *stream) {
    return CUDA(cudaMemcpyAsync, to, from, bytes, cudaMemcpyDefault, stream);
}

/* Blocks are as wide as the box allows, so that rows coalesce and a column still fills its warps.
 * In a large box each thread takes several rows, to spread the cost of its start. */
static ovl_status launch(const app_device *device, int kernel, const void *arguments,
                         const ovl_box *box, void *stream) {
    int64_t width = box->hi[0] - box->lo[0], height = box->hi[1] - box->lo[1];
    dim3 block = {1, BLOCK_THREADS, 1};
    for (; block.x < width && block.y > 1; block.y /= 2)
        block.x *= 2;
    int64_t across = (width + block.x - 1) / block.x, down = (height + block.y - 1) / block.y;
    if (across * down >= LARGE_BLOCKS)
        down = (down + LARGE_ROWS - 1) / LARGE_ROWS;
    dim3 grid = {(unsigned)across, down < MOST_GRID_ROWS ? (unsigned)down : MOST_GRID_ROWS, 1};
    void *parameters[] = {(void *)arguments, (void *)box};
    const app_gpu_kernel *kernels =
        device->type == OVL_F32 ? app_gpu_kernels_f32 : app_gpu_kernels_f64;
    return CUDA(cudaLaunchKernel, kernels[kernel], grid, block, parameters, 0, stream);
}

static ovl_status spin(double seconds, app_flag *until, void *stream) {
    const dim3 one = {1, 1, 1};
    uint64_t nanoseconds = (uint64_t)(1e9 * seconds);
    void *parameters[] = {&nanoseconds, &until};
    return CUDA(cudaLaunchKernel, app_gpu_spin, one, one, parameters, 0, stream);
}

static ovl_status open_event(bool timed, void **event) {
    return CUDA(cudaEventCreateWithFlags, (cudaEvent_t *)event,
                timed ? cudaEventDefault : cudaEventDisableTiming);
}

static void close_event(void *event) {
    if (event)
        cudaEventDestroy(event);
}

static ovl_status record(void *event, void *stream) {
    return CUDA(cudaEventRecord, event, stream);
}

static ovl_status follow(void *stream, void *event) {
    return CUDA(cudaStreamWaitEvent, stream, event, 0);
}

static ovl_status elapsed(void *start, void *stop, double *seconds) {
    float milliseconds;
    TRY(CUDA(cudaEventSynchronize, stop));
    TRY(CUDA(cudaEventElapsedTime, &milliseconds, start, stop));
    *seconds = milliseconds / 1e3;
    return OVL_OK;
}

static ovl_status pin(size_t bytes, void **host) {
    return CUDA(cudaMallocHost, host, bytes);
}

static void unpin(void *host) {
    cudaFreeHost(host);
}

static int64_t bytes_in_use(void) {
    size_t unused, total;
    return cudaMemGetInfo(&unused, &total) == cudaSuccess ? (int64_t)(total - unused) : 0;
}

static ovl_status begin_capture(void *stream) {
    return CUDA(cudaStreamBeginCapture, stream, cudaStreamCaptureModeThreadLocal);
}

static ovl_status end_capture(void *stream, void **graph) {
    cudaGraph_t captured;
    TRY(CUDA(cudaStreamEndCapture, stream, &captured));
    ovl_status status = CUDA(cudaGraphInstantiateWithFlags, (cudaGraphExec_t *)graph, captured,
                             cudaGraphInstantiateFlagUseNodePriority);
    cudaGraphDestroy(captured);
    return status;
}

static ovl_status replay(void *graph, void *stream) {
    return CUDA(cudaGraphLaunch, graph, stream);
}

static void close_graph(void *graph) {
    if (graph)
        cudaGraphExecDestroy(graph);
}

const app_device_ops app_gpu = {open_stream,  close_stream,  finish,      allocate,   release,
                                copy,         launch,        spin,        open_event, close_event,
                                record,       follow,        elapsed,     pin,        unpin,
                                bytes_in_use, begin_capture, end_capture, replay,     close_graph};
