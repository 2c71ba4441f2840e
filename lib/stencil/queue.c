/* A run that is put into a stream whole, with no decision left to the host. A short one costs more
 * to launch than to compute, so when it comes again it becomes a graph. All ranks make the same
 * runs and swap their arrays alike, so all launch a graph or none does. */
#include "stencil/stencil.h"

#include <stdatomic.h>
#include <string.h>

#define SPIN_SECONDS 50e-6

bool ovl_run_is_short(const ovl_stencil *stencil, int64_t steps) {
    return steps < (int64_t)ovl_graph_passes(stencil) * stencil->build.config.depth;
}

static ovl_status queue_one(ovl_stencil *stencil, void *uncounted) {
    return ovl_batches_queue(stencil, 1, false, uncounted);
}

static ovl_status queue_work(ovl_stencil *stencil, const ovl_request *request, bool with_graphs) {
    ovl_notices *notices = stencil->plan.notices.data;
    int uncounted = 0;
    stencil->run.left = request->steps;
    OVL_TRY(ovl_frames_keep(stencil, request->sends_inputs));
    if (stencil->rule->fed)
        OVL_TRY(ovl_pass_totals(stencil, 0, false));
    OVL_TRY(
        ovl_batches_queue(stencil, request->steps - request->measured, with_graphs, &uncounted));
    if (request->measured)
        OVL_TRY(ovl_residual_queue(stencil, queue_one, &uncounted));
    OVL_TRY(ovl_arrays_return(stencil, stencil->run.stream));
    OVL_TRY(ovl_frames_restore(stencil, stencil->run.stream));
    return ovl_control_count(stencil, uncounted, &notices->queued);
}

static ovl_status queue_into_graph(ovl_stencil *stencil, const void *request) {
    return queue_work(stencil, request, false);
}

static void forget(ovl_stencil *stencil, ovl_kept_run *kept) {
    ovl_device *device = &stencil->grid->context->device;
    if (kept->graph)
        device->ops->graph_destroy(device, kept->graph);
    *kept = (ovl_kept_run){0};
}

void ovl_runs_forget(ovl_stencil *stencil) {
    for (int k = 0; k < OVL_KEPT_RUNS; k++)
        forget(stencil, &stencil->plan.kept[k]);
}

/* Null if it has not come lately, and then it is noted. */
static ovl_kept_run *recall(ovl_stencil *stencil, const ovl_request *request) {
    ovl_plan *plan = &stencil->plan;
    for (ovl_kept_run *kept = plan->kept; kept < plan->kept + OVL_KEPT_RUNS; kept++)
        if (memcmp(&kept->request, request, sizeof *request) == 0 &&
            ovl_arrays_equal(&kept->before, &stencil->run.arrays))
            return kept;
    ovl_kept_run *oldest = &plan->kept[plan->oldest_kept];
    plan->oldest_kept = (plan->oldest_kept + 1) % OVL_KEPT_RUNS;
    forget(stencil, oldest);
    *oldest = (ovl_kept_run){*request, stencil->run.arrays};
    return NULL;
}

static ovl_status replay(ovl_stencil *stencil, ovl_kept_run *kept) {
    ovl_device *device = &stencil->grid->context->device;
    if (kept->graph) {
        stencil->run.arrays = kept->after;
        stencil->run.step += kept->request.steps;
        ovl_arrays_adopt(stencil);
    } else {
        OVL_TRY(ovl_graph_capture(stencil, queue_into_graph, &kept->request, &kept->graph));
        kept->after = stencil->run.arrays;
    }
    return device->ops->graph_launch(device, kept->graph, stencil->run.stream);
}

/* Where totals are due depends on the step, and a run's own arrays seldom come again. */
static bool can_keep(const ovl_stencil *stencil, int64_t steps) {
    return stencil->build.exchange.graph == OVL_SWITCH_ON && ovl_run_is_short(stencil, steps) &&
           ovl_totals_due(stencil, 0) == INT64_MAX && !stencil->run.direct;
}

/* What a run leaves in place decides its copies, and the arrays alone do not show that. */
static unsigned stays_of(const ovl_stencil *stencil) {
    unsigned stays = 0;
    for (int f = 0; f < stencil->spec.changing; f++)
        stays |= (unsigned)(stencil->run.in_place || stencil->fields[f]->captured) << f;
    return stays;
}

ovl_status ovl_run_queue(ovl_stencil *stencil, const ovl_run_config *run, bool measured,
                         bool captured) {
    /* Captured work may never run, or may run at any time, so no later work can count on it. */
    int input_steps = stencil->run.input_steps;
    bool same = run->same_inputs && (captured || !stencil->run.replayed);
    ovl_request request = {run->steps, measured, ovl_rungs_claim_inputs(stencil, run->steps, same),
                           ovl_frames_alternate(stencil) ? 1 + (int)(stencil->run.step % 2) : 0,
                           stays_of(stencil)};
    if (captured)
        stencil->run.input_steps = (int)ovl_min(input_steps, stencil->run.input_steps);
    OVL_TRY(ovl_control_send(stencil, run, false));
    OVL_TRY(ovl_run_arrays_load(stencil, run, true));
    ovl_kept_run *kept =
        !captured && can_keep(stencil, run->steps) ? recall(stencil, &request) : NULL;
    OVL_TRY(kept ? replay(stencil, kept) : queue_work(stencil, &request, !captured));
    return ovl_run_arrays_store(stencil, run);
}

/* The count shows some microseconds sooner than an event would. */
ovl_status ovl_run_await(ovl_stencil *stencil) {
    ovl_context *context = stencil->grid->context;
    ovl_counter *shown = &((ovl_notices *)stencil->plan.notices.data)->queued;
    _Atomic long long *count = (_Atomic long long *)&shown->count;
    for (double end = MPI_Wtime() + SPIN_SECONDS; *count != stencil->run.step && MPI_Wtime() < end;)
        continue;
    if (*count != stencil->run.step || stencil->run.copies_out) {
        void *event = *stencil->plan.events;
        OVL_TRY(context->device.ops->event_record(&context->device, event, stencil->run.stream));
        OVL_TRY(ovl_transport_wait(&context->transport, event));
    }
    stencil->run.fault = ovl_max(stencil->run.fault, ovl_control_take_fault(shown));
    return ovl_transport_status(&context->transport);
}
