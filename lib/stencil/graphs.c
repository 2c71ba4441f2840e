/* Steady passes replay from a CUDA graph, which holds the addresses of the arrays as they were
 * captured. If they have swapped since, passes are launched one by one until they are back. All
 * ranks swap their arrays alike, so all launch a graph or none does. */
#include "stencil/stencil.h"

#include <stdio.h>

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

/* A graph is captured in the library's stream, which is never the legacy one. */
ovl_status ovl_graph_capture(ovl_stencil *stencil, ovl_status (*queue)(ovl_stencil *, const void *),
                             const void *argument, void **graph) {
    ovl_context *context = stencil->grid->context;
    ovl_device *device = &context->device;
    OVL_TRY(device->ops->capture_begin(device, context->bulk));
    void *stream = stencil->run.stream;
    const ovl_exchange *attended = context->transport.attended;
    stencil->run.stream = context->bulk;
    context->transport.attended = &stencil->plan.halo->exchange;
    ovl_status status = queue(stencil, argument);
    context->transport.attended = attended;
    stencil->run.stream = stream;
    char cause[OVL_MESSAGE_BYTES]; /* a capture that was broken off fails to end too */
    snprintf(cause, sizeof cause, "%s", ovl_error_message());
    ovl_status ended = device->ops->capture_end(device, context->bulk, graph);
    if ((status || ended) && *graph) {
        device->ops->graph_destroy(device, *graph);
        *graph = NULL;
    }
    OVL_TRY(ovl_watch_status(&context->watch));
    if (status || ended)
        return OVL_FAIL(OVL_ERR_DEVICE, "%s; OVERLAP_GRAPH=0 runs without graphs",
                        status ? cause : ovl_error_message());
    return OVL_OK;
}

static ovl_status queue_steady_passes(ovl_stencil *stencil, const void *tested) {
    int depth = stencil->build.config.depth;
    stencil->run.fresh = fresh_passes(stencil);
    for (int p = 0, count; p < ovl_graph_passes(stencil); p += count) {
        count = ovl_graph_passes(stencil) - p;
        OVL_TRY(ovl_passes_queue(stencil, p * depth, depth, *(const int *)tested, &count));
    }
    return OVL_OK;
}

ovl_status ovl_graphs_capture(ovl_stencil *stencil) {
    ovl_context *context = stencil->grid->context;
    ovl_arrays_borrow(stencil);
    stencil->plan.captured = stencil->run.arrays;
    for (int tested = 0;
         stencil->build.exchange.graph == OVL_SWITCH_ON && tested <= stencil->asked.config.tested;
         tested++)
        OVL_TRY(ovl_graph_capture(stencil, queue_steady_passes, &tested,
                                  &stencil->plan.graphs[tested]));
    return ovl_context_await(context, context->bulk);
}

void ovl_graphs_drop(ovl_stencil *stencil) {
    ovl_device *device = &stencil->grid->context->device;
    for (int tested = 0; tested < 2; tested++) {
        if (stencil->plan.graphs[tested])
            device->ops->graph_destroy(device, stencil->plan.graphs[tested]);
        stencil->plan.graphs[tested] = NULL;
    }
    ovl_runs_forget(stencil);
    stencil->run.input_steps = 0;
}

void *ovl_graph_for(const ovl_stencil *stencil, bool tested) {
    bool same = ovl_arrays_equal(&stencil->run.arrays, &stencil->plan.captured);
    return same ? stencil->plan.graphs[tested] : NULL;
}

/* A round that is under way is cut short: its end might never meet the graph's arrays. */
ovl_status ovl_graph_launch(ovl_stencil *stencil, void *graph) {
    ovl_context *context = stencil->grid->context;
    if (stencil->run.fresh < fresh_passes(stencil))
        OVL_TRY(ovl_pass_refresh(stencil));
    stencil->run.fresh = fresh_passes(stencil);
    if (stencil->run.left)
        stencil->run.left -= (int64_t)ovl_graph_passes(stencil) * stencil->build.config.depth;
    return context->device.ops->graph_launch(&context->device, graph, stencil->run.stream);
}
