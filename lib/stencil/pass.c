/* Passes. In each round one overlaps the exchange, as the schedule says, or with exchange-first
 * several may. The others are a single launch. All start and end in the run's stream. */
#include "stencil/stencil.h"

typedef struct {
    ovl_stencil *stencil;
    ovl_context *context;
    ovl_sweep sweep;
    void *stream;
    bool in_turn;                                      /* its edges are in the run's stream */
    ovl_box waiting[OVL_MOST_PARTS][OVL_LAUNCH_BOXES]; /* for a launch of each part */
    int counts[OVL_MOST_PARTS];
} pass;

/* Points a pass at the present arrays. */
static void aim(pass *p, int offset) {
    const ovl_stencil *stencil = p->stencil;
    p->sweep.pass.offset = offset;
    for (int f = 0; f < stencil->spec.stored; f++) {
        const ovl_storage storage = ovl_run_storage(stencil, f);
        char *from = stencil->run.arrays.now[f], *to = stencil->run.arrays.spare[f];
        for (int c = 0; c < stencil->spec.fields[f].components; c++) {
            int64_t at = c * storage.component_stride;
            p->sweep.pass.field[stencil->spec.fields[f].plane + c] =
                (ovl_buffers){from + at,
                              to ? to + at : NULL,
                              {storage.stride[0], storage.stride[1], storage.stride[2]}};
        }
    }
}

static pass pass_of(ovl_stencil *stencil, int offset, int steps, bool tested) {
    pass p = {stencil, stencil->grid->context, {.pass = stencil->plan.pass}};
    aim(&p, offset);
    p.sweep.pass.tested = tested;
    p.sweep.pass.steps = steps;
    return p;
}

static ovl_status launch(pass *p, int part) {
    const ovl_stencil *stencil = p->stencil;
    p->sweep.boxes = p->waiting[part];
    p->sweep.count = p->counts[part];
    p->sweep.fast_region = stencil->plan.fast_regions[part][p->sweep.pass.steps > 1];
    if (stencil->plan.tables_shrank)
        p->sweep.fast_region = (ovl_box){0};
    p->counts[part] = 0;
    return p->sweep.count
               ? stencil->codegen->launch(&p->context->device, stencil->build.kernels->of[part],
                                          &p->sweep, p->stream)
               : OVL_OK;
}

/* A part has the faces on a wall only if it computes some. */
static ovl_status add_piece(const ovl_box *piece, int part, void *user) {
    pass *p = user;
    const ovl_rule *rule = ovl_rule_of(p->stencil, part);
    ovl_box box = *piece;
    for (int a = 0; rule && a < OVL_AXES; a++)
        if (p->sweep.pass.wall[a][1])
            box.hi[a] = ovl_min(box.hi[a], p->sweep.pass.size[a] + ovl_on_faces(rule->centring, a));
    if (!rule || !ovl_box_cells(&box))
        return OVL_OK;
    p->waiting[part][p->counts[part]++] = box;
    return p->counts[part] == ovl_launch_boxes(rule) ? launch(p, part) : OVL_OK;
}

static ovl_status launch_boxes(pass *p, const ovl_box *boxes, int count) {
    for (int b = 0; b < count; b++)
        OVL_TRY(ovl_boxes_cut(p->stencil, &boxes[b], add_piece, p));
    OVL_TRY(launch(p, OVL_WHOLE));
    return launch(p, OVL_OUTSIDE);
}

static ovl_status sweep_boxes(pass *p, const ovl_box *boxes, int count, ovl_phase phase) {
    if (!count || !ovl_box_cells(boxes) || p->stencil->omit == OVL_OMIT_SWEEPS)
        return OVL_OK;
    p->sweep.of_edges = phase == OVL_PHASE_EDGES;
    p->stream = p->sweep.of_edges && !p->in_turn ? p->context->edge : p->stencil->run.stream;
    ovl_phase_begin(p->context, phase, p->stream);
    return ovl_phase_end(p->context, phase, p->stream, launch_boxes(p, boxes, count));
}

static ovl_status sweep_edges(pass *p, const ovl_halves *halves) {
    p->sweep.halves = halves;
    return sweep_boxes(p, halves->edges, halves->edge_count, OVL_PHASE_EDGES);
}

static ovl_status sweep_interior(pass *p, const ovl_halves *halves) {
    p->sweep.halves = halves;
    p->sweep.attend = p->stencil->plan.halo->exchange.count ? ovl_halo_attend : NULL;
    p->sweep.halo = p->stencil->plan.halo;
    OVL_TRY(sweep_boxes(p, &halves->interior, 1, OVL_PHASE_INTERIOR));
    p->sweep.attend = NULL;
    return OVL_OK;
}

/* Takes a step of the exchange. */
static ovl_status halo(ovl_stencil *stencil, ovl_status (*step)(ovl_halo *, void *), void *stream) {
    return stencil->omit == OVL_OMIT_EXCHANGES ? OVL_OK : step(stencil->plan.halo, stream);
}

ovl_status ovl_pass_refresh(ovl_stencil *stencil) {
    ovl_halo *shallowest = stencil->plan.rungs.changing[ovl_rung_for(stencil, stencil->run.left)];
    stencil->run.fresh = stencil->build.exchange.interval;
    return stencil->omit == OVL_OMIT_EXCHANGES
               ? OVL_OK
               : ovl_halo_fill_seams(shallowest, stencil->run.stream);
}

/* The steps that may follow a pass in its run. */
static int64_t steps_after(const pass *p) {
    return p->stencil->run.left ? p->stencil->run.left - p->sweep.pass.steps : INT32_MAX;
}

static ovl_status plain(pass *p) {
    int later = --p->stencil->run.fresh * p->stencil->build.config.depth;
    ovl_box grown = ovl_round_grown(&p->stencil->plan.round, (int)ovl_min(later, steps_after(p)));
    ovl_arrays_swap(p->stencil);
    return sweep_boxes(p, &grown, 1, OVL_PHASE_INTERIOR);
}

static const ovl_halves *halves_of(const ovl_stencil *stencil, int index, int count) {
    return count > 1 ? &stencil->plan.halves[index] : &stencil->plan.lone_halves;
}

static ovl_status send_beside(ovl_stencil *stencil, void *stream) {
    ovl_context *context = stencil->grid->context;
    return stencil->omit == OVL_OMIT_EXCHANGES ? ovl_context_order(context, stream, context->edge)
                                               : ovl_halo_send_beside(stencil->plan.halo, stream);
}

/* The interiors or the edges of so many passes in a row. On trial all have the same arrays. */
static ovl_status sweep_halves(pass *p, int count, bool edges) {
    ovl_stencil *stencil = p->stencil;
    ovl_device *device = &p->context->device;
    int offset = p->sweep.pass.offset;
    for (int i = 0; i < count; i++) {
        if (!edges && !p->in_turn && i && i + 1 == count)
            OVL_TRY(device->ops->event_record(device, stencil->plan.interiors_done,
                                              stencil->run.stream));
        aim(p, offset + i * p->sweep.pass.steps);
        OVL_TRY((edges ? sweep_edges : sweep_interior)(p, halves_of(stencil, i, count)));
        if (!stencil->on_trial)
            ovl_arrays_swap(stencil);
    }
    p->sweep.pass.offset = offset;
    return OVL_OK;
}

/* The interiors go ahead, each within the last, and the edges catch up when the ghosts are there.
 */
static ovl_status exchange_first(pass *p, int count) {
    ovl_stencil *stencil = p->stencil;
    ovl_context *context = p->context;
    ovl_arrays before = stencil->run.arrays;
    p->in_turn = halves_of(stencil, count - 1, count)->shares.in_turn;
    OVL_TRY(send_beside(stencil, stencil->run.stream));
    OVL_TRY(sweep_halves(p, count, false));
    stencil->run.arrays = before;
    OVL_TRY(halo(stencil, ovl_halo_receive, context->edge));
    if (p->in_turn)
        OVL_TRY(ovl_context_order(context, context->edge, stencil->run.stream));
    else if (count > 1)
        OVL_TRY(context->device.ops->stream_wait(&context->device, context->edge,
                                                 stencil->plan.interiors_done));
    OVL_TRY(sweep_halves(p, count, true));
    return p->in_turn ? OVL_OK : ovl_context_order(context, context->edge, stencil->run.stream);
}

/* Exchanges the output, so it is the last pass of its round. */
static ovl_status edges_first(pass *p) {
    ovl_context *context = p->context;
    const ovl_halves *halves = &p->stencil->plan.lone_halves;
    void *stream = p->stencil->run.stream;
    ovl_arrays_swap(p->stencil);
    p->in_turn = halves->shares.in_turn;
    if (!p->in_turn)
        OVL_TRY(ovl_context_order(context, stream, context->edge));
    OVL_TRY(sweep_edges(p, halves));
    OVL_TRY(send_beside(p->stencil, p->in_turn ? stream : context->edge));
    OVL_TRY(sweep_interior(p, halves));
    OVL_TRY(halo(p->stencil, ovl_halo_receive, context->edge));
    return ovl_context_order(context, context->edge, stream);
}

/* A short pass uses up as much of the ghosts as a full one. An exchange that overlaps is as deep as
 * a round, so the last steps of a run have none. */
static ovl_status take(pass *p, int most, int *count) {
    ovl_stencil *stencil = p->stencil;
    const ovl_exchange_schedule *exchange = &stencil->build.exchange;
    int half = ovl_round_steps(stencil) / 2;
    *count = 1;
    if (!stencil->run.fresh && exchange->schedule == OVL_SCHEDULE_EXCHANGE_FIRST &&
        p->sweep.pass.steps + steps_after(p) > half) {
        if (most >= stencil->plan.split && !p->sweep.pass.tested)
            *count = stencil->plan.split;
        stencil->run.fresh = exchange->interval - *count;
        return exchange_first(p, *count);
    }
    if (!stencil->run.fresh)
        OVL_TRY(ovl_pass_refresh(stencil));
    if (stencil->run.fresh > 1 || exchange->schedule != OVL_SCHEDULE_EDGES_FIRST ||
        steps_after(p) <= half)
        return plain(p);
    stencil->run.fresh = exchange->interval;
    return edges_first(p);
}

ovl_status ovl_pass_sum(ovl_stencil *stencil, int steps) {
    ovl_context *context = stencil->grid->context;
    return ovl_context_combine(context, &stencil->plan.residual.mailbox,
                               stencil->plan.pass.control->sums, steps, OVL_SUM_REALS,
                               stencil->run.stream);
}

/* What follows a pass, over all ranks. */
static ovl_status conclude(ovl_stencil *stencil, int offset, int steps, bool tested) {
    ovl_context *context = stencil->grid->context;
    if (stencil->rule->in_step)
        OVL_TRY(ovl_totals_deliver(stencil, offset + steps, stencil->rule->in_step, true));
    if (!tested)
        return OVL_OK;
    OVL_TRY(ovl_pass_sum(stencil, steps));
    return stencil->codegen->test_residual(&context->device, stencil->build.kernels->of[OVL_WHOLE],
                                           stencil->plan.pass.control, offset, steps,
                                           stencil->run.stream);
}

ovl_status ovl_passes_queue(ovl_stencil *stencil, int offset, int steps, bool tested, int *count) {
    ovl_context *context = stencil->grid->context;
    ovl_run_arrays_aim(stencil, steps);
    pass p = pass_of(stencil, offset, steps, tested);
    ovl_arrays before = stencil->run.arrays;
    OVL_TRY(take(&p, *count, count));
    stencil->run.left -= stencil->run.left ? *count * steps : 0;
    if (stencil->on_trial)
        stencil->run.arrays = before;
    if (!tested && !stencil->rule->in_step)
        return OVL_OK;
    ovl_phase_begin(context, OVL_PHASE_REDUCE, stencil->run.stream);
    return ovl_phase_end(context, OVL_PHASE_REDUCE, stencil->run.stream,
                         conclude(stencil, offset, steps, tested));
}

/* The kernels take it for the step that has just ended. Faces on seams are the neighbour's. */
static ovl_status take_totals(ovl_stencil *stencil, int steps, bool recorded) {
    pass p = pass_of(stencil, steps - 1, 1, false);
    const ovl_pass *it = &p.sweep.pass;
    ovl_box tile = {.hi = {it->size[0] + it->wall[0][1], it->size[1] + it->wall[1][1],
                           it->size[2] + it->wall[2][1]}};
    p.stream = stencil->run.stream;
    p.sweep.pass.changes = NULL; /* the step before may have been measured */
    OVL_TRY(add_piece(&tile, OVL_TOTALS, &p));
    OVL_TRY(launch(&p, OVL_TOTALS));
    return ovl_totals_deliver(stencil, steps, (1U << stencil->spec.total_count) - 1, recorded);
}

ovl_status ovl_pass_totals(ovl_stencil *stencil, int steps, bool recorded) {
    ovl_context *context = stencil->grid->context;
    if (ovl_rule_farthest(stencil->rule->totals))
        OVL_TRY(ovl_pass_refresh(stencil));
    ovl_phase_begin(context, OVL_PHASE_REDUCE, stencil->run.stream);
    return ovl_phase_end(context, OVL_PHASE_REDUCE, stencil->run.stream,
                         take_totals(stencil, steps, recorded));
}
