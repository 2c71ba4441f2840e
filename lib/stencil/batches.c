/* Many passes, queued ahead of the device so that it never waits for the host.
 *
 * The sweeps sum each step's change roughly, and the device tests those sums itself. When a step
 * may have converged or diverged, the sweeps queued behind its pass do nothing, while their
 * exchanges still pair up. That pass's input is then intact, and the steps before the hit are taken
 * again from it. All ranks see the same sums after the same batch, so all queue the same batches.
 */
#include "stencil/stencil.h"

#include <float.h>
#include <math.h>

typedef struct {
    ovl_stencil *stencil;
    const ovl_run_config *run;
    int64_t next; /* steps queued so far */
    int64_t end;
    ovl_alarms alarms; /* after the last batch seen */
} batches;

/* No rough sum of a step that has converged lies above this. */
static double threshold(const ovl_stencil *stencil, double tolerance) {
    if (stencil->on_trial || stencil->omit == OVL_OMIT_SWEEPS) /* these never converge */
        return -1;
    bool narrow = ovl_rule_sum_type(stencil->rule) == OVL_F32;
    double rounding = narrow ? OVL_MOST_TERMS * (double)FLT_EPSILON : 0x1p-19;
    ovl_box whole = ovl_box_centre(ovl_split_whole(&stencil->grid->split), stencil->rule->centring);
    double underflow = (double)ovl_box_cells(&whole) * ovl_rule_planes(stencil->rule, OVL_EVOLVES) *
                       (narrow ? FLT_TRUE_MIN : DBL_TRUE_MIN);
    double bound = tolerance * tolerance * (1 + rounding) + underflow;
    return bound < (narrow ? FLT_MAX : DBL_MAX) / 2 ? bound : INFINITY;
}

/* The device must have taken the mailbox's last message. */
static ovl_status reset_control(ovl_stencil *stencil, const ovl_run_config *run) {
    ovl_context *context = stencil->grid->context;
    ovl_mailbox *mailbox = stencil->plan.mailbox.data;
    mailbox->control = (ovl_control){.step = stencil->run.step,
                                     .check_every = run->check_every,
                                     .threshold = threshold(stencil, run->tolerance)};
    for (int n = 0; n < stencil->spec.number_count; n++)
        mailbox->control.numbers[n] = stencil->spec.numbers[n].value;
    for (int t = 0; t < stencil->spec.total_count; t++) {
        const ovl_total_spec *total = &stencil->spec.totals[t];
        mailbox->control.deliveries[t] = (ovl_delivery){total->number, total->every, total->records,
                                                        stencil->plan.total_records[t].data};
    }
    ovl_copy copy =
        ovl_copy_bytes(stencil->plan.pass.control, &mailbox->control, sizeof(ovl_control));
    return ovl_context_copy(context, &copy, 1, context->bulk);
}

static bool is_tested(const batches *s, int64_t after, int64_t steps) {
    int64_t every = s->run->check_every;
    return every && (after + steps) / every != after / every;
}

/* The graph for the passes from a step on, or null. It holds full ones, all tested or all not. */
static void *graph_from(const batches *s, int64_t step) {
    int64_t depth = s->stencil->build.config.depth, passes = ovl_graph_passes(s->stencil);
    if (ovl_min(s->end, ovl_totals_due(s->stencil, step) - 1) - step < passes * depth)
        return NULL;
    bool tested = is_tested(s, step, depth);
    for (int p = 1; p < passes; p++)
        if (is_tested(s, step + p * depth, depth) != tested)
            return NULL;
    return ovl_graph_for(s->stencil, tested);
}

/* Of the pass from a step on, outside a graph. */
static int pass_length(const ovl_stencil *stencil, int64_t step, int64_t end) {
    return (int)ovl_min(stencil->build.config.depth,
                        ovl_min(end, ovl_totals_due(stencil, step)) - step);
}

/* A batch is a graph, or else up to an interval of passes. */
static ovl_status queue_passes(const batches *s, int *steps) {
    ovl_stencil *stencil = s->stencil;
    int depth = stencil->build.config.depth;
    void *graph = graph_from(s, s->next);
    *steps = graph ? ovl_graph_passes(stencil) * depth : 0;
    if (graph)
        return ovl_graph_launch(stencil, graph);
    int64_t step = s->next;
    for (int p = 0; p < stencil->build.exchange.interval && step < s->end; p++) {
        if (p && graph_from(s, step))
            break;
        int length = pass_length(stencil, step, s->end);
        OVL_TRY(ovl_pass_queue(stencil, *steps, length, is_tested(s, step, length)));
        *steps += length;
        if (step + length == ovl_totals_due(stencil, step))
            OVL_TRY(ovl_pass_totals(stencil, *steps, true));
        step += length;
    }
    return OVL_OK;
}

/* It ends by advancing the step and reporting any hit. */
static ovl_status queue_batch(batches *s, int slot) {
    ovl_stencil *stencil = s->stencil;
    ovl_context *context = stencil->grid->context;
    ovl_device *device = &context->device;
    int steps;
    OVL_TRY(queue_passes(s, &steps));
    ovl_mailbox *mailbox = stencil->plan.mailbox.data;
    ovl_control *control = stencil->plan.pass.control;
    mailbox->after[slot].step = s->next += steps;
    ovl_copy copies[] = {
        ovl_copy_bytes(&control->step, &mailbox->after[slot].step, sizeof(long long)),
        ovl_copy_bytes(&mailbox->after[slot].alarms, &control->alarms, sizeof(ovl_alarms)),
    };
    OVL_TRY(ovl_context_copy(context, copies, OVL_COUNT(copies), context->bulk));
    return device->ops->event_record(device, stencil->plan.events[slot], context->bulk);
}

/* A launch can block behind an exchange that has stalled on the GPU. */
static void post(ovl_stencil *stencil, const char *what) {
    ovl_context *context = stencil->grid->context;
    if (context->transport.ops->on_stream)
        ovl_watch_post(&context->watch, OVL_POST_LIBRARY, what);
}

/* Returns with the device idle. */
static ovl_status keep_ahead(batches *s, int64_t first) {
    ovl_stencil *stencil = s->stencil;
    const ovl_mailbox *mailbox = stencil->plan.mailbox.data;
    post(stencil, "its GPU to accept more passes of a stencil");
    if (stencil->rule->fed)
        OVL_TRY(ovl_pass_totals(stencil, 0, false));
    for (int64_t queued = 0, seen = 0;; seen++) {
        post(stencil, "its GPU to accept more passes of a stencil");
        for (; queued < seen + OVL_BATCHES_AHEAD && s->next < s->end && !s->alarms.hit; queued++)
            OVL_TRY(queue_batch(s, (int)(queued % OVL_BATCHES_AHEAD)));
        post(stencil, NULL);
        if (seen == queued)
            return OVL_OK;
        int slot = (int)(seen % OVL_BATCHES_AHEAD);
        OVL_TRY(ovl_transport_wait(&stencil->grid->context->transport, stencil->plan.events[slot]));
        s->alarms = mailbox->after[slot].alarms;
        stencil->plan.halo->exchange.name.step = mailbox->after[slot].step;
        if (s->run->progress && !s->alarms.hit)
            s->run->progress(mailbox->after[slot].step - first, s->run->user);
    }
}

static ovl_status attend(batches *s, int64_t first) {
    ovl_transport *transport = &s->stencil->grid->context->transport;
    transport->attended = &s->stencil->plan.halo->exchange;
    ovl_status status = keep_ahead(s, first);
    transport->attended = NULL;
    post(s->stencil, NULL);
    return status;
}

/* Goes up to step `end`, or on a hit to the start of the pass that has it. */
static ovl_status advance(ovl_stencil *stencil, const ovl_run_config *run, int64_t first,
                          int64_t end, int64_t *hit) {
    *hit = 0;
    if (stencil->run.step == end)
        return OVL_OK;
    ovl_arrays at_start = stencil->run.arrays;
    OVL_TRY(reset_control(stencil, run));
    batches s = {stencil, run, stencil->run.step, end};
    OVL_TRY(attend(&s, first));
    *hit = s.alarms.hit;
    int64_t passes = 0, *step = &stencil->run.step;
    for (; *hit && *step + pass_length(stencil, *step, end) < *hit; passes++)
        *step += pass_length(stencil, *step, end);
    *step = *hit ? *step : end;
    /* A fault in the pass with the hit may lie past the last step. If not, it happens again. */
    if (s.alarms.fault >= OVL_DATED(0, stencil->run.step - 1))
        stencil->run.fault = ovl_max(stencil->run.fault, s.alarms.fault);
    if (!*hit)
        return OVL_OK;
    stencil->run.arrays = at_start;
    stencil->run.fresh = 0;
    for (passes %= ovl_graph_passes(stencil); passes; passes--)
        ovl_arrays_swap(stencil);
    return OVL_OK;
}

ovl_status ovl_batches_run(ovl_stencil *stencil, const ovl_run_config *run, int64_t first,
                           int64_t end) {
    int64_t hit;
    OVL_TRY(advance(stencil, run, first, end, &hit));
    return hit ? advance(stencil, OVL_RUN(), first, hit - 1, &hit) : OVL_OK;
}
