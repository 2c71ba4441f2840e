/* Steady passes replay from a CUDA graph, which holds the addresses of the arrays as they were
 * captured. If they have swapped since, passes are launched one by one until they are back. All
 * ranks swap their arrays alike, so all launch a graph or none does. */
#include "stencil/stencil.h"

#include <stdio.h>
#include <string.h>

enum { LEAST_PASSES = 8 };

int ovl_graph_passes(const ovl_stencil *stencil) {
    int interval = stencil->build.exchange.interval,
        passes = (int)ovl_round_up(LEAST_PASSES, interval);
    while (passes % (stencil->run.arrays.rotating ? 6 : 2))
        passes += interval;
    return passes;
}

/* At both ends of a graph. A round of edges-first ends with its exchange; any other starts so. */
static int fresh_passes(const ovl_stencil *stencil) {
    return stencil->build.exchange.schedule == OVL_SCHEDULE_EDGES_FIRST
               ? stencil->build.exchange.interval
               : 0;
}

static ovl_status capture(ovl_stencil *stencil, bool tested) {
    ovl_context *context = stencil->grid->context;
    ovl_device *device = &context->device;
    int depth = stencil->build.config.depth;
    stencil->run.fresh = fresh_passes(stencil);
    OVL_TRY(device->ops->capture_begin(device, context->bulk));
    ovl_status status = OVL_OK;
    context->transport.attended = &stencil->plan.halo->exchange;
    for (int p = 0; p < ovl_graph_passes(stencil) && !status; p++)
        status = ovl_pass_queue(stencil, p * depth, depth, tested);
    context->transport.attended = NULL;
    char cause[OVL_MESSAGE_BYTES]; /* a capture that was broken off fails to end too */
    snprintf(cause, sizeof cause, "%s", ovl_error_message());
    ovl_status ended =
        device->ops->capture_end(device, context->bulk, &stencil->plan.graphs[tested]);
    OVL_TRY(ovl_watch_status(&context->watch));
    if (status || ended)
        return OVL_FAIL(OVL_ERR_DEVICE, "%s; OVERLAP_GRAPH=0 runs without graphs",
                        status ? cause : ovl_error_message());
    return OVL_OK;
}

ovl_status ovl_graphs_capture(ovl_stencil *stencil) {
    ovl_context *context = stencil->grid->context;
    ovl_arrays_borrow(stencil);
    stencil->plan.captured = stencil->run.arrays;
    for (int tested = 0;
         stencil->build.exchange.graph == OVL_SWITCH_ON && tested <= stencil->asked.config.tested;
         tested++)
        OVL_TRY(capture(stencil, tested));
    return ovl_context_wait(context, context->bulk);
}

void ovl_graphs_drop(ovl_stencil *stencil) {
    ovl_device *device = &stencil->grid->context->device;
    for (int tested = 0; tested < 2; tested++) {
        if (stencil->plan.graphs[tested])
            device->ops->graph_destroy(device, stencil->plan.graphs[tested]);
        stencil->plan.graphs[tested] = NULL;
    }
}

void *ovl_graph_for(const ovl_stencil *stencil, bool tested) {
    const ovl_arrays *present = &stencil->run.arrays, *captured = &stencil->plan.captured;
    bool same = memcmp(present->now, captured->now, sizeof present->now) == 0 &&
                memcmp(present->spare, captured->spare, sizeof present->spare) == 0;
    return same ? stencil->plan.graphs[tested] : NULL;
}

/* A round that is under way is cut short: its end might never meet the graph's arrays. */
ovl_status ovl_graph_launch(ovl_stencil *stencil, void *graph) {
    ovl_context *context = stencil->grid->context;
    if (stencil->run.fresh < fresh_passes(stencil))
        OVL_TRY(ovl_pass_refresh(stencil));
    stencil->run.fresh = fresh_passes(stencil);
    return context->device.ops->graph_launch(&context->device, graph, context->bulk);
}
