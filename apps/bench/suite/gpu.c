/* The CUDA run-time works in the context that the library left current. */
#include "common/basics.h"
#include "device.h"
#include "kernels.h"

#include "common/cuda_calls.h"

static ovl_status open_gpu(bench_device *device) {
    int least, greatest;
    cudaStream_t urgent;
    cudaEvent_t event;
    TRY(app_gpu.open(&device->app));
    TRY(CUDA(cudaDeviceGetStreamPriorityRange, &least, &greatest));
    TRY(CUDA(cudaStreamCreateWithPriority, &urgent, cudaStreamNonBlocking, greatest));
    device->urgent = urgent;
    TRY(CUDA(cudaEventCreateWithFlags, &event, cudaEventDisableTiming));
    device->event = event;
    return OVL_OK;
}

static void close_gpu(bench_device *device) {
    if (device->event)
        cudaEventDestroy(device->event);
    if (device->urgent)
        cudaStreamDestroy(device->urgent);
    app_gpu.close(&device->app);
}

static ovl_status order(const bench_device *device, cudaStream_t first, cudaStream_t then) {
    TRY(CUDA(cudaEventRecord, device->event, first));
    return CUDA(cudaStreamWaitEvent, then, device->event, 0);
}

static ovl_status join(const bench_device *device) {
    TRY(order(device, device->app.stream, device->urgent));
    return order(device, device->urgent, device->app.stream);
}

static ovl_status copy(const bench_device *device, void *to, const void *from, size_t bytes,
                       void *stream) {
    return CUDA(cudaMemcpyAsync, to, from, bytes, cudaMemcpyDefault, stream);
}

static ovl_status spin(double seconds, void *stream) {
    return CUDA(launch_pause, seconds, stream);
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

const bench_device_ops bench_gpu = {&app_gpu, 16384, 960, open_gpu, close_gpu,   join,
                                    copy,     spin,  pin, unpin,    bytes_in_use};
