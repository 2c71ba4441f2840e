#include "core/settings.h"
#include "device/cuda_builtin.h"

#include <stdlib.h>
#include <string.h>

/* Retaining a primary context that is not active would create it. */
static ovl_status inspect_current(ovl_device *device, CUcontext current) {
    CUdevice gpu, first;
    unsigned flags;
    int active;
    CUcontext primary = NULL;
    OVL_TRY(OVL_CU(cuCtxGetDevice, &gpu));
    OVL_TRY(OVL_CU(cuDeviceGet, &first, 0));
    OVL_TRY(OVL_CU(cuDevicePrimaryCtxGetState, gpu, &flags, &active));
    if (active) {
        OVL_TRY(OVL_CU(cuDevicePrimaryCtxRetain, &primary, gpu));
        OVL_TRY(OVL_CU(cuDevicePrimaryCtxRelease, gpu));
    }
    device->secondary = primary != current;
    device->identity.origin = gpu == first && !device->secondary ? OVL_GPU_FIRST : OVL_GPU_CHOSEN;
    return OVL_OK;
}

/* The primary context is never released: the CUDA run-time and NCCL share it with us. */
static ovl_status find_context(ovl_device *device, ovl_cuda *cuda, ovl_seat seat) {
    OVL_TRY(OVL_CU(cuCtxGetCurrent, &cuda->context));
    if (cuda->context)
        OVL_TRY(inspect_current(device, cuda->context));
    if (device->identity.origin == OVL_GPU_CHOSEN)
        return OVL_OK;
    int64_t ordinal = -1;
    OVL_TRY(ovl_setting_number("OVERLAP_GPU", 0, &ordinal));
    if (cuda->context && ordinal < 0 && !seat.decides)
        return OVL_OK;
    int visible;
    OVL_TRY(OVL_CU(cuDeviceGetCount, &visible));
    if (!visible)
        return OVL_FAIL(OVL_ERR_UNAVAILABLE, "no GPU can be used: none is visible");
    if (ordinal < 0)
        ordinal = ovl_binding_gpu(seat.rank, visible);
    OVL_REQUIRE(ordinal < visible, "OVERLAP_GPU is %d, but the visible GPUs are 0 to %d",
                (int)ordinal, visible - 1);
    CUdevice gpu;
    device->identity.origin = OVL_GPU_ASSIGNED;
    OVL_TRY(OVL_CU(cuDeviceGet, &gpu, (int)ordinal));
    OVL_TRY(OVL_CU(cuDevicePrimaryCtxRetain, &cuda->context, gpu));
    return OVL_CU(cuCtxSetCurrent, cuda->context);
}

static ovl_status measure(CUdevice gpu, ovl_gpu_model *model) {
    const struct {
        int *value;
        CUdevice_attribute name;
    } attributes[] = {
        {&model->multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT},
        {&model->shared_bytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN},
        {&model->kilohertz, CU_DEVICE_ATTRIBUTE_CLOCK_RATE},
        {&model->memory_kilohertz, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE},
        {&model->bus_bits, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH},
        {&model->cache_bytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE},
        {&model->f64_cost, CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO},
    };
    for (int i = 0; i < OVL_COUNT(attributes); i++)
        OVL_TRY(OVL_CU(cuDeviceGetAttribute, attributes[i].value, attributes[i].name, gpu));
    return OVL_OK;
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
    cuda->gpu = gpu;
    cuda->gpu_model.arch = 10 * major + minor;
    return measure(gpu, &cuda->gpu_model);
}

static ovl_status open_cuda(ovl_device *device, ovl_seat seat) {
    OVL_TRY(ovl_driver_open());
    ovl_cuda *cuda = device->state = calloc(1, sizeof *cuda);
    OVL_TRY(OVL_ALLOCATED(cuda));
    OVL_TRY(find_context(device, cuda, seat));
    OVL_TRY(inspect(device, cuda));
    OVL_TRY(ovl_cuda_load_builtin(cuda));
    return OVL_CU(cuStreamCreateWithPriority, &cuda->setup, CU_STREAM_NON_BLOCKING, 0);
}

static void close_cuda(ovl_device *device) {
    if (!device->state)
        return;
    ovl_cuda *cuda = ovl_cuda_enter(device);
    if (cuda->setup)
        ovl_driver.cuStreamDestroy(cuda->setup);
    free(cuda);
}

static void enter(ovl_device *device) {
    ovl_cuda_enter(device);
}

static ovl_status free_bytes(ovl_device *device, size_t *bytes) {
    ovl_cuda_enter(device);
    size_t total;
    return OVL_CU(cuMemGetInfo, bytes, &total);
}

static ovl_status fill(ovl_device *device, const ovl_memory *memory, unsigned char byte) {
    ovl_cuda *cuda = ovl_cuda_enter(device);
    if (memory->place == OVL_ON_HOST) {
        memset(memory->data, byte, memory->bytes);
        return OVL_OK;
    }
    OVL_TRY(OVL_CU(cuMemsetD8Async, (CUdeviceptr)memory->data, byte, memory->bytes, cuda->setup));
    return OVL_CU(cuStreamSynchronize, cuda->setup);
}

static ovl_status allocate(ovl_device *device, ovl_memory *memory) {
    ovl_cuda_enter(device);
    if (memory->place == OVL_ON_HOST) {
        if (OVL_CU(cuMemHostAlloc, &memory->data, memory->bytes, CU_MEMHOSTALLOC_DEVICEMAP))
            return OVL_FAIL(OVL_ERR_MEMORY, "cannot pin %zu bytes of host memory", memory->bytes);
        return fill(device, memory, 0);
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
    return fill(device, memory, 0);
}

static void release(ovl_device *device, ovl_memory *memory) {
    ovl_cuda_enter(device);
    if (memory->place == OVL_ON_HOST)
        ovl_driver.cuMemFreeHost(memory->data);
    else
        ovl_driver.cuMemFree((CUdeviceptr)memory->data);
}

static ovl_status owns_byte(const ovl_cuda *cuda, const char *byte, size_t bytes,
                            const char *name) {
    unsigned type = 0, managed = 0;
    int gpu = 0;
    CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                   CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                   CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    OVL_TRY(OVL_CU(cuPointerGetAttributes, OVL_COUNT(asked), asked,
                   (void *[]){&type, &managed, &gpu}, (CUdeviceptr)byte));
    OVL_REQUIRE(managed || type == CU_MEMORYTYPE_DEVICE,
                "`%s` is host memory, or is shorter than %zu bytes; a context on the GPU needs "
                "device or managed memory",
                name, bytes);
    OVL_REQUIRE(managed || gpu == cuda->gpu, "`%s` lies on GPU %d, but the context has GPU %d",
                name, gpu, cuda->gpu);
    return OVL_OK;
}

static ovl_status owns(ovl_device *device, const void *data, size_t bytes, const char *name) {
    const ovl_cuda *cuda = ovl_cuda_enter(device);
    OVL_TRY(owns_byte(cuda, data, bytes, name));
    return owns_byte(cuda, (const char *)data + bytes - 1, bytes, name);
}

static ovl_status synchronise(ovl_device *device) {
    ovl_cuda_enter(device);
    return ovl_driver_status(ovl_driver.cuCtxSynchronize(), "a kernel");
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

static ovl_status stream_captured(ovl_device *device, void *stream, bool *captured) {
    ovl_cuda_enter(device);
    CUstreamCaptureStatus status;
    OVL_TRY(OVL_CU(cuStreamIsCapturing, stream, &status));
    *captured = status != CU_STREAM_CAPTURE_STATUS_NONE;
    return OVL_OK;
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
    if (!device->abandoned) /* a thread that was given up may hold the driver's lock */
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
    if (!device->abandoned)
        ovl_driver.cuGraphExecDestroy(graph);
}

const ovl_device_ops ovl_cuda_device = {
    .kind = OVL_DEVICE_GPU,
    .warp_cells = OVL_WARP,
    .open = open_cuda,
    .close = close_cuda,
    .enter = enter,
    .free_bytes = free_bytes,
    .allocate = allocate,
    .release = release,
    .fill = fill,
    .owns = owns,
    .synchronise = synchronise,
    .stream_create = stream_create,
    .stream_destroy = stream_destroy,
    .stream_wait = stream_wait,
    .stream_captured = stream_captured,
    .event_create = event_create,
    .event_destroy = event_destroy,
    .event_record = event_record,
    .event_query = event_query,
    .pause = ovl_cuda_pause,
    .stamp = ovl_cuda_stamp,
    .capture_begin = capture_begin,
    .capture_end = capture_end,
    .graph_launch = graph_launch,
    .graph_destroy = graph_destroy,
    .trail = ovl_cuda_trail,
    .observe = ovl_cuda_observe,
    .copy = ovl_cuda_copy,
    .put = ovl_cuda_put,
    .count = ovl_cuda_count,
    .move_words = OVL_BUILTIN_THREADS,
    .move = ovl_cuda_move,
    .accumulate = ovl_cuda_accumulate,
    .accumulator_finish = ovl_cuda_accumulator_finish,
    .hash = ovl_cuda_hash,
    .share = ovl_cuda_share,
    .map = ovl_cuda_map,
    .unmap = ovl_cuda_unmap,
    .deliver = ovl_cuda_deliver,
    .combine = ovl_cuda_combine,
};
