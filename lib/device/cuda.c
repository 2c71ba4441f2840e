#include "core/settings.h"
#include "device/cuda_driver.h"
#include "device/embedded.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCKS_A_MULTIPROCESSOR = 8 };

/* The primary context is never released: the CUDA run-time and NCCL share it with us. */
static ovl_status find_context(ovl_cuda *cuda, int node_rank) {
    OVL_TRY(OVL_CU(cuCtxGetCurrent, &cuda->context));
    if (cuda->context)
        return OVL_OK;
    int visible;
    OVL_TRY(OVL_CU(cuDeviceGetCount, &visible));
    if (!visible)
        return OVL_FAIL(OVL_ERR_UNAVAILABLE, "no GPU can be used: none is visible");
    int64_t ordinal = ovl_binding_gpu(node_rank, visible);
    OVL_TRY(ovl_setting_number("OVERLAP_GPU", 0, &ordinal));
    OVL_REQUIRE(ordinal < visible, "OVERLAP_GPU is %d, but the visible GPUs are 0 to %d",
                (int)ordinal, visible - 1);
    CUdevice gpu;
    OVL_TRY(OVL_CU(cuDeviceGet, &gpu, (int)ordinal));
    OVL_TRY(OVL_CU(cuDevicePrimaryCtxRetain, &cuda->context, gpu));
    return OVL_CU(cuCtxSetCurrent, cuda->context);
}

static ovl_status inspect(ovl_device *device, ovl_cuda *cuda) {
    CUdevice gpu;
    CUuuid uuid;
    int major, minor;
    OVL_TRY(OVL_CU(cuCtxGetDevice, &gpu));
    OVL_TRY(OVL_CU(cuDeviceGetName, device->model, sizeof device->model, gpu));
    OVL_TRY(OVL_CU(cuDeviceGetUuid_v2, &uuid, gpu));
    memcpy(device->identity.uuid, uuid.bytes, sizeof uuid.bytes);
    OVL_TRY(OVL_CU(cuDeviceGetPCIBusId, device->identity.bus, sizeof device->identity.bus, gpu));
    OVL_TRY(
        OVL_CU(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, gpu));
    OVL_TRY(
        OVL_CU(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, gpu));
    cuda->arch = 10 * major + minor;
    return OVL_CU(cuDeviceGetAttribute, &cuda->multiprocessors,
                  CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, gpu);
}

static ovl_status open_cuda(ovl_device *device, ovl_seat seat) {
    OVL_TRY(ovl_driver_open());
    ovl_cuda *cuda = device->state = calloc(1, sizeof *cuda);
    OVL_TRY(OVL_ALLOCATED(cuda));
    OVL_TRY(find_context(cuda, seat.rank));
    OVL_TRY(inspect(device, cuda));
    if (OVL_CU(cuModuleLoadData, &cuda->builtin, ovl_embedded_builtin_fatbin))
        return OVL_FAIL(OVL_ERR_DEVICE,
                        "%s. This build needs a driver for CUDA %d and sm_%d among its "
                        "--with-cuda-archs; OVERLAP_DEVICE=cpu runs without the GPU",
                        ovl_error_message(), CUDA_VERSION / 1000, cuda->arch);
    /* Getting a kernel loads it. Left to its first launch, that could wait for an exchange. */
    OVL_TRY(OVL_CU(cuModuleGetFunction, &cuda->copy, cuda->builtin, "ovl_copy_boxes"));
    OVL_TRY(OVL_CU(cuModuleGetFunction, &cuda->sum_change, cuda->builtin, "ovl_sum_change"));
    OVL_TRY(OVL_CU(cuModuleGetFunction, &cuda->judge, cuda->builtin, "ovl_judge"));
    return OVL_CU(cuStreamCreateWithPriority, &cuda->setup, CU_STREAM_NON_BLOCKING, 0);
}

static void close_cuda(ovl_device *device) {
    if (!device->state)
        return;
    ovl_cuda *cuda = ovl_cuda_enter(device);
    if (cuda->setup)
        ovl_driver.cuStreamDestroy(cuda->setup);
    if (cuda->builtin)
        ovl_driver.cuModuleUnload(cuda->builtin);
    free(cuda);
}

static ovl_status allocate(ovl_device *device, ovl_memory *memory) {
    ovl_cuda *cuda = ovl_cuda_enter(device);
    if (memory->place == OVL_ON_HOST) {
        if (OVL_CU(cuMemHostAlloc, &memory->data, memory->bytes, CU_MEMHOSTALLOC_DEVICEMAP))
            return OVL_FAIL(OVL_ERR_MEMORY, "cannot pin %zu bytes of host memory", memory->bytes);
        memset(memory->data, 0, memory->bytes);
        return OVL_OK;
    }
    CUdeviceptr address;
    ovl_status status = OVL_CU(cuMemAlloc, &address, memory->bytes);
    if (status == OVL_ERR_MEMORY) {
        size_t unused = 0, total = 0;
        ovl_driver.cuMemGetInfo(&unused, &total);
        return OVL_FAIL(OVL_ERR_MEMORY,
                        "cannot allocate %zu bytes of GPU memory, where %zu of %zu are free. Use a "
                        "smaller size or more GPUs",
                        memory->bytes, unused, total);
    }
    OVL_TRY(status);
    memcpy(&memory->data, &address, sizeof address);
    OVL_TRY(OVL_CU(cuMemsetD8Async, address, 0, memory->bytes, cuda->setup));
    return OVL_CU(cuStreamSynchronize, cuda->setup);
}

static void release(ovl_device *device, ovl_memory *memory) {
    ovl_cuda_enter(device);
    if (memory->place == OVL_ON_HOST)
        ovl_driver.cuMemFreeHost(memory->data);
    else
        ovl_driver.cuMemFree((CUdeviceptr)memory->data);
}

static ovl_status stream_create(ovl_device *device, bool urgent, void **stream) {
    ovl_cuda_enter(device);
    int least, greatest;
    OVL_TRY(OVL_CU(cuCtxGetStreamPriorityRange, &least, &greatest));
    CUstream made;
    OVL_TRY(OVL_CU(cuStreamCreateWithPriority, &made, CU_STREAM_NON_BLOCKING,
                   urgent ? greatest : least));
    *stream = made;
    return OVL_OK;
}

static void stream_destroy(ovl_device *device, void *stream) {
    ovl_cuda_enter(device);
    ovl_driver.cuStreamDestroy(stream);
}

static ovl_status stream_wait(ovl_device *device, void *stream, void *event) {
    ovl_cuda_enter(device);
    return OVL_CU(cuStreamWaitEvent, stream, event, 0);
}

static ovl_status event_create(ovl_device *device, void **event) {
    ovl_cuda_enter(device);
    CUevent made;
    OVL_TRY(OVL_CU(cuEventCreate, &made, CU_EVENT_DISABLE_TIMING));
    *event = made;
    return OVL_OK;
}

static void event_destroy(ovl_device *device, void *event) {
    ovl_cuda_enter(device);
    ovl_driver.cuEventDestroy(event);
}

static ovl_status event_record(ovl_device *device, void *event, void *stream) {
    ovl_cuda_enter(device);
    return OVL_CU(cuEventRecord, event, stream);
}

static ovl_status event_query(ovl_device *device, void *event, bool *done) {
    ovl_cuda_enter(device);
    CUresult result = ovl_driver.cuEventQuery(event);
    *done = result == CUDA_SUCCESS;
    return result == CUDA_ERROR_NOT_READY ? OVL_OK : ovl_driver_status(result, "a kernel");
}

static ovl_status capture_begin(ovl_device *device, void *stream) {
    ovl_cuda_enter(device);
    return OVL_CU(cuStreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
}

static ovl_status capture_end(ovl_device *device, void *stream, void **graph) {
    ovl_cuda_enter(device);
    CUgraph captured;
    CUgraphExec runnable;
    OVL_TRY(OVL_CU(cuStreamEndCapture, stream, &captured));
    /* Without this flag the graph forgets the streams' priorities. */
    ovl_status status = OVL_CU(cuGraphInstantiateWithFlags, &runnable, captured,
                               CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY);
    ovl_driver.cuGraphDestroy(captured);
    OVL_TRY(status);
    *graph = runnable;
    return OVL_CU(cuGraphUpload, runnable, stream);
}

static ovl_status graph_launch(ovl_device *device, void *graph, void *stream) {
    ovl_cuda_enter(device);
    return OVL_CU(cuGraphLaunch, graph, stream);
}

static void graph_destroy(ovl_device *device, void *graph) {
    ovl_cuda_enter(device);
    ovl_driver.cuGraphExecDestroy(graph);
}

static int64_t blocks_for(const ovl_cuda *cuda, int64_t wanted) {
    return ovl_min(wanted, (int64_t)cuda->multiprocessors * BLOCKS_A_MULTIPROCESSOR);
}

static ovl_status copy(ovl_device *device, const ovl_copy *copies, int count, void *stream) {
    ovl_cuda *cuda = ovl_cuda_enter(device);
    for (int first = 0; first < count; first += OVL_COPIES_A_LAUNCH) {
        int taken = (int)ovl_min(count - first, OVL_COPIES_A_LAUNCH);
        ovl_copies some = {0};
        int64_t bytes = 1;
        for (int i = 0; i < taken; i++) {
            const ovl_copy *c = &copies[first + i];
            some.copy[i] = *c;
            bytes = ovl_max(bytes, c->size[0] * c->size[1] * c->size[2]);
        }
        int64_t blocks = ovl_divide_up(bytes, (int64_t)OVL_BUILTIN_THREADS * OVL_CHUNK_BYTES);
        OVL_TRY(ovl_cuda_launch(cuda->copy, blocks_for(cuda, blocks), taken, OVL_BUILTIN_THREADS,
                                (void *[]){&some}, stream));
    }
    return OVL_OK;
}

static ovl_status sum_change(ovl_device *device, const ovl_change *change, void *stream) {
    ovl_cuda *cuda = ovl_cuda_enter(device);
    return ovl_cuda_launch(cuda->sum_change, blocks_for(cuda, change->size[1]), 1,
                           OVL_BUILTIN_THREADS, (void *[]){(void *)change}, stream);
}

static ovl_status judge(ovl_device *device, ovl_control *control, int offset, int steps,
                        void *stream) {
    ovl_cuda *cuda = ovl_cuda_enter(device);
    return ovl_cuda_launch(cuda->judge, 1, 1, 1, (void *[]){&control, &offset, &steps}, stream);
}

const ovl_device_ops ovl_cuda_device = {
    .kind = OVL_DEVICE_GPU,
    .open = open_cuda,
    .close = close_cuda,
    .allocate = allocate,
    .release = release,
    .stream_create = stream_create,
    .stream_destroy = stream_destroy,
    .stream_wait = stream_wait,
    .event_create = event_create,
    .event_destroy = event_destroy,
    .event_record = event_record,
    .event_query = event_query,
    .capture_begin = capture_begin,
    .capture_end = capture_end,
    .graph_launch = graph_launch,
    .graph_destroy = graph_destroy,
    .copy = copy,
    .sum_change = sum_change,
    .judge = judge,
    .sweeps = &ovl_cuda_sweeps,
};
