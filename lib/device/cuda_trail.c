/* The library cannot see a graph of the user's being launched. So each that holds an exchange gets
 * two more nodes, which follow its last exchange and hold nothing else up. */
#include "device/cuda_driver.h"

static ovl_status add_nodes(const ovl_cuda *cuda, ovl_trail *trail, CUgraph graph,
                            const CUgraphNode *last, size_t count) {
    CUDA_MEMSET_NODE_PARAMS beat = {(CUdeviceptr)trail->pulse, .value = 1,
                                    .elementSize = sizeof *trail->pulse, .width = 1, .height = 1};
    CUgraphNode pulse, event;
    OVL_TRY(OVL_CU(cuGraphAddMemsetNode, &pulse, graph, last, count, &beat, cuda->context));
    trail->node = pulse;
    return OVL_CU(cuGraphAddEventRecordNode, &event, graph, &pulse, 1, trail->event);
}

ovl_status ovl_cuda_trail(ovl_device *device, ovl_trail *trail, void *stream, bool *captured) {
    const ovl_cuda *cuda = device->state;
    CUstreamCaptureStatus status;
    cuuint64_t capture;
    CUgraph graph;
    const CUgraphNode *last;
    size_t count;
    OVL_TRY(OVL_CU(stream_capture_info, stream, &status, &capture, &graph, &last, &count));
    *captured = status != CU_STREAM_CAPTURE_STATUS_NONE;
    if (status != CU_STREAM_CAPTURE_STATUS_ACTIVE)
        return OVL_OK;
    if (!trail->node || trail->capture != capture) {
        trail->node = NULL;
        trail->capture = capture;
        return add_nodes(cuda, trail, graph, last, count);
    }
    CUgraphNode pulse = trail->node;
    for (size_t i = 0; i < count; i++)
        OVL_TRY(OVL_CU(graph_add_dependencies, graph, &last[i], &pulse, 1));
    return OVL_OK;
}

void ovl_cuda_observe(ovl_device *device) {
    ovl_cuda_enter(device);
    ovl_driver.cuThreadExchangeStreamCaptureMode(
        &(CUstreamCaptureMode){CU_STREAM_CAPTURE_MODE_RELAXED});
}
