/* One pass. In each round one overlaps the exchange, as the schedule says, and the others are a
 * single launch. All start and end on the bulk stream. */
#include "stencil/stencil.h"

typedef struct {
    ovl_stencil *stencil;
    ovl_context *context;
    ovl_sweep sweep;
    ovl_box grown;
} pass;

/* Probes may read ghosts, so they go with the edges. */
static ovl_status sweep_boxes(pass *p, const ovl_box *boxes, int count, bool probed,
                              ovl_phase phase) {
    p->sweep.boxes = boxes;
    p->sweep.count = count && ovl_box_cells(boxes) ? count : 0;
    p->sweep.probes = probed ? p->stencil->plan.probe_count : 0;
    if ((!p->sweep.count && !p->sweep.probes) || p->stencil->omit == OVL_OMIT_SWEEPS)
        return OVL_OK;
    ovl_device *device = &p->context->device;
    void *stream = phase == OVL_PHASE_EDGES ? p->context->edge : p->context->bulk;
    ovl_phase_begin(p->context, phase, stream);
    return ovl_phase_end(
        p->context, phase, stream,
        p->stencil->codegen->launch(device, p->stencil->build.kernels, &p->sweep, stream));
}

static ovl_status sweep_edges(pass *p) {
    const ovl_halves *halves = p->sweep.halves = &p->stencil->plan.halves;
    return sweep_boxes(p, halves->edges, halves->edge_count, true, OVL_PHASE_EDGES);
}

static ovl_status sweep_interior(pass *p) {
    const ovl_halves *halves = p->sweep.halves = &p->stencil->plan.halves;
    p->sweep.attend = p->stencil->plan.halo->exchange.count ? ovl_halo_attend : NULL;
    p->sweep.halo = p->stencil->plan.halo;
    OVL_TRY(sweep_boxes(p, &halves->interior, 1, false, OVL_PHASE_INTERIOR));
    p->sweep.attend = NULL;
    return OVL_OK;
}

/* Takes a step of the exchange. */
static ovl_status halo(ovl_stencil *stencil, ovl_status (*step)(ovl_halo *, void *), void *stream) {
    return stencil->omit == OVL_OMIT_EXCHANGES ? OVL_OK : step(stencil->plan.halo, stream);
}

ovl_status ovl_pass_refresh(ovl_stencil *stencil) {
    stencil->run.fresh = stencil->build.exchange.interval;
    return halo(stencil, ovl_halo_fill_seams, stencil->grid->context->bulk);
}

static ovl_status plain(pass *p) {
    p->grown = ovl_boxes_grown(p->stencil, --p->stencil->run.fresh);
    ovl_arrays_swap(p->stencil);
    return sweep_boxes(p, &p->grown, 1, true, OVL_PHASE_INTERIOR);
}

/* The interior waits for the pack: if it filled the GPU first, NCCL would wait for its blocks. */
static ovl_status exchange_first(pass *p) {
    ovl_context *context = p->context;
    OVL_TRY(halo(p->stencil, ovl_halo_pack, context->bulk));
    OVL_TRY(ovl_context_order(context, context->bulk, context->edge));
    OVL_TRY(halo(p->stencil, ovl_halo_send, context->edge));
    OVL_TRY(sweep_interior(p));
    OVL_TRY(halo(p->stencil, ovl_halo_receive, context->edge));
    ovl_arrays_swap(p->stencil);
    OVL_TRY(sweep_edges(p));
    return ovl_context_order(context, context->edge, context->bulk);
}

/* Exchanges the output, so it is the last pass of its round. */
static ovl_status edges_first(pass *p) {
    ovl_context *context = p->context;
    ovl_arrays_swap(p->stencil);
    OVL_TRY(ovl_context_order(context, context->bulk, context->edge));
    OVL_TRY(sweep_edges(p));
    OVL_TRY(halo(p->stencil, ovl_halo_pack, context->edge));
    OVL_TRY(halo(p->stencil, ovl_halo_send, context->edge));
    OVL_TRY(sweep_interior(p));
    OVL_TRY(halo(p->stencil, ovl_halo_receive, context->edge));
    return ovl_context_order(context, context->edge, context->bulk);
}

/* A short pass uses up as much of the ghosts as a full one. */
static ovl_status take(pass *p) {
    ovl_stencil *stencil = p->stencil;
    const ovl_exchange_schedule *exchange = &stencil->build.exchange;
    if (!stencil->run.fresh && exchange->schedule == OVL_SCHEDULE_EXCHANGE_FIRST) {
        stencil->run.fresh = exchange->interval - 1;
        return exchange_first(p);
    }
    if (!stencil->run.fresh)
        OVL_TRY(ovl_pass_refresh(stencil));
    if (stencil->run.fresh > 1 || exchange->schedule != OVL_SCHEDULE_EDGES_FIRST)
        return plain(p);
    stencil->run.fresh = exchange->interval;
    return edges_first(p);
}

ovl_status ovl_pass_sum(ovl_stencil *stencil, int steps) {
    ovl_context *context = stencil->grid->context;
    return ovl_context_combine(context, stencil->plan.pass.control->sums, steps, OVL_SUM_REALS,
                               context->bulk);
}

static ovl_status test_residual(ovl_stencil *stencil, int offset, int steps) {
    ovl_context *context = stencil->grid->context;
    OVL_TRY(ovl_pass_sum(stencil, steps));
    return stencil->codegen->test_residual(&context->device, stencil->build.kernels,
                                           stencil->plan.pass.control, offset, steps,
                                           context->bulk);
}

ovl_status ovl_pass_queue(ovl_stencil *stencil, int offset, int steps, bool tested) {
    ovl_context *context = stencil->grid->context;
    pass p = {stencil,
              context,
              {.pass = stencil->plan.pass, .fast_region = stencil->plan.fast_regions[steps > 1]}};
    for (int f = 0; f < stencil->spec.field_count; f++) {
        const int64_t *stride = stencil->fields[f]->storage.stride;
        p.sweep.pass.field[f] = (ovl_buffers){
            stencil->run.arrays.now[f], stencil->run.arrays.spare[f], {stride[0], stride[1]}};
    }
    p.sweep.pass.tested = tested;
    p.sweep.pass.offset = offset;
    p.sweep.pass.steps = steps;
    ovl_arrays before = stencil->run.arrays;
    OVL_TRY(take(&p));
    if (stencil->on_trial)
        stencil->run.arrays = before;
    if (!tested)
        return OVL_OK;
    ovl_phase_begin(context, OVL_PHASE_REDUCE, context->bulk);
    return ovl_phase_end(context, OVL_PHASE_REDUCE, context->bulk,
                         test_residual(stencil, offset, steps));
}
