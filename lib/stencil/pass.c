/* One pass in each of the three schedules. All start and end on the bulk stream. */
#include "stencil/stencil.h"

typedef struct {
    ovl_stencil *stencil;
    ovl_context *context;
    ovl_sweep sweep;
} pass;

/* Probes may read ghosts, so they go with the edges. */
static ovl_status sweep_boxes(pass *p, const ovl_box *boxes, int count, bool probed, void *stream) {
    p->sweep.boxes = boxes;
    p->sweep.count = count && ovl_box_cells(boxes) ? count : 0;
    p->sweep.probes = probed ? p->stencil->probe_count : 0;
    if ((!p->sweep.count && !p->sweep.probes) || p->stencil->omit == OVL_OMIT_SWEEPS)
        return OVL_OK;
    ovl_device *device = &p->context->device;
    return device->ops->sweeps->launch(device, p->stencil->program, &p->sweep, stream);
}

static ovl_status sweep_edges(pass *p) {
    return sweep_boxes(p, p->stencil->edges, p->stencil->edge_count, true, p->context->edge);
}

static ovl_status sweep_interior(pass *p) {
    p->sweep.in_flight = p->stencil->halo->exchange.count ? &p->context->world : NULL;
    OVL_TRY(sweep_boxes(p, &p->stencil->interior, 1, false, p->context->bulk));
    p->sweep.in_flight = NULL;
    return OVL_OK;
}

/* Takes a step of the exchange. */
static ovl_status halo(const pass *p, ovl_status (*step)(ovl_halo *, void *), void *stream) {
    return p->stencil->omit == OVL_OMIT_EXCHANGES ? OVL_OK : step(p->stencil->halo, stream);
}

static ovl_status serial(pass *p) {
    OVL_TRY(halo(p, ovl_halo_fill_seams, p->context->bulk));
    ovl_arrays_turn(p->stencil);
    return sweep_boxes(p, &p->stencil->whole, 1, true, p->context->bulk);
}

/* The interior waits for the pack: if it filled the GPU first, NCCL would wait for its blocks. */
static ovl_status exchange_first(pass *p) {
    ovl_context *context = p->context;
    OVL_TRY(halo(p, ovl_halo_pack, context->bulk));
    OVL_TRY(ovl_context_order(context, context->bulk, context->edge));
    OVL_TRY(halo(p, ovl_halo_send, context->edge));
    OVL_TRY(sweep_interior(p));
    OVL_TRY(halo(p, ovl_halo_receive, context->edge));
    ovl_arrays_turn(p->stencil);
    OVL_TRY(sweep_edges(p));
    return ovl_context_order(context, context->edge, context->bulk);
}

/* Exchanges the output, so the input's ghosts must be filled: a run starts with an exchange. */
static ovl_status edges_first(pass *p) {
    ovl_context *context = p->context;
    ovl_arrays_turn(p->stencil);
    OVL_TRY(ovl_context_order(context, context->bulk, context->edge));
    OVL_TRY(sweep_edges(p));
    OVL_TRY(halo(p, ovl_halo_pack, context->edge));
    OVL_TRY(halo(p, ovl_halo_send, context->edge));
    OVL_TRY(sweep_interior(p));
    OVL_TRY(halo(p, ovl_halo_receive, context->edge));
    return ovl_context_order(context, context->edge, context->bulk);
}

ovl_status ovl_pass_sum(ovl_stencil *stencil, int steps) {
    ovl_context *context = stencil->grid->context;
    if (!context->connected)
        return OVL_OK;
    return context->transport.ops->combine(&context->transport, stencil->pass.control->sums, steps,
                                           OVL_SUM_REALS, context->bulk);
}

ovl_status ovl_pass_queue(ovl_stencil *stencil, int offset, int steps, bool tested) {
    static ovl_status (*const schedules[])(pass *) = {
        [OVL_SCHEDULE_EDGES_FIRST] = edges_first,
        [OVL_SCHEDULE_EXCHANGE_FIRST] = exchange_first,
        [OVL_SCHEDULE_SERIAL] = serial,
    };
    ovl_context *context = stencil->grid->context;
    pass p = {stencil, context, {.pass = stencil->pass, .clear = stencil->clear[steps > 1]}};
    for (int m = 0; m < stencil->rule.spec.count; m++) {
        const int64_t *stride = stencil->members[m].field->storage.stride;
        p.sweep.pass.member[m] =
            (ovl_buffers){stencil->arrays.now[m], stencil->arrays.spare[m], {stride[0], stride[1]}};
    }
    p.sweep.pass.tested = tested;
    p.sweep.pass.offset = offset;
    p.sweep.pass.steps = steps;
    OVL_TRY(schedules[stencil->schedule](&p));
    if (!tested)
        return OVL_OK;
    OVL_TRY(ovl_pass_sum(stencil, steps));
    return context->device.ops->judge(&context->device, stencil->pass.control, offset, steps,
                                      context->bulk);
}
