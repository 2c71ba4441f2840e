/* Many passes, queued ahead of the device so that it never waits for the host.
 *
 * The sweeps sum each step's change roughly, and the device tests those sums itself. When a step
 * may have converged or diverged, the sweeps queued behind its pass do nothing, while their
 * exchanges still pair up. That pass's input is then intact, and the steps before the hit are taken
 * again from it. All ranks see the same sums after the same batch, so all queue the same batches.
 */
#include "stencil/stencil.h"

enum { LONGEST_BATCH = 1 << 20 };

typedef struct {
    ovl_stencil *stencil;
    const ovl_run_config *run;
    int64_t next; /* steps queued so far */
    int64_t end;
    bool with_graphs;
    ovl_alarms alarms; /* after the last batch seen */
} batches;

static bool is_tested(const batches *s, int64_t after, int64_t steps) {
    int64_t every = s->run->check_every;
    return every && (after + steps) / every != after / every;
}

/* The graph for the passes from a step on, or null. It holds full ones, all tested or all not. */
static void *graph_from(const batches *s, int64_t step) {
    int64_t depth = s->stencil->build.config.depth, passes = ovl_graph_passes(s->stencil);
    if (!s->with_graphs ||
        ovl_min(s->end, ovl_totals_due(s->stencil, step) - 1) - step < passes * depth)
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

/* How many passes may be queued together: full ones, after none but the last of which anything is
 * due. One by one, the arrays may come to suit a graph. */
static int passes_together(const batches *s) {
    const ovl_stencil *stencil = s->stencil;
    int64_t depth = stencil->build.config.depth;
    int64_t passes = (ovl_min(s->end, ovl_totals_due(stencil, s->next)) - s->next) / depth;
    bool awaits_graph =
        s->with_graphs && *stencil->plan.graphs && passes > ovl_graph_passes(stencil);
    passes = ovl_min(passes, stencil->plan.split);
    return awaits_graph || is_tested(s, s->next, passes * depth) ? 1 : (int)ovl_max(passes, 1);
}

/* Queues a graph, or else up to an interval of passes, so many steps into a batch. That many are
 * the same on all ranks, though those that go together may not be. */
static ovl_status queue_passes(batches *s, int *steps) {
    ovl_stencil *stencil = s->stencil;
    void *graph = graph_from(s, s->next);
    if (graph) {
        *steps = ovl_graph_passes(stencil) * stencil->build.config.depth;
        s->next += *steps;
        return ovl_graph_launch(stencil, graph);
    }
    for (int p = 0, count; p < stencil->build.exchange.interval && s->next < s->end; p += count) {
        if (p && graph_from(s, s->next))
            break;
        int length = pass_length(stencil, s->next, s->end);
        count = (int)ovl_min(passes_together(s), stencil->build.exchange.interval - p);
        OVL_TRY(ovl_passes_queue(stencil, *steps, length, is_tested(s, s->next, length), &count));
        length *= count;
        *steps += length;
        if (s->next + length == ovl_totals_due(stencil, s->next))
            OVL_TRY(ovl_pass_totals(stencil, *steps, true));
        s->next += length;
    }
    return OVL_OK;
}

/* A graph's passes count their steps from the start of a batch. */
ovl_status ovl_batches_queue(ovl_stencil *stencil, int64_t steps, bool with_graphs,
                             int *uncounted) {
    ovl_notices *notices = stencil->plan.notices.data;
    batches s = {stencil, OVL_RUN(), stencil->run.step, stencil->run.step + steps, with_graphs};
    for (; s.next < s.end; stencil->run.step = s.next) {
        if (*uncounted && (*uncounted > LONGEST_BATCH || graph_from(&s, s.next))) {
            OVL_TRY(ovl_control_count(stencil, *uncounted, &notices->queued));
            *uncounted = 0;
        }
        OVL_TRY(queue_passes(&s, uncounted));
    }
    return OVL_OK;
}

/* It ends by advancing the step and reporting any hit. */
static ovl_status queue_batch(batches *s, int slot) {
    ovl_stencil *stencil = s->stencil;
    ovl_device *device = &stencil->grid->context->device;
    ovl_notices *notices = stencil->plan.notices.data;
    int steps = 0;
    OVL_TRY(queue_passes(s, &steps));
    OVL_TRY(ovl_control_count(stencil, steps, &notices->after[slot]));
    return device->ops->event_record(device, stencil->plan.events[slot], stencil->run.stream);
}

/* A launch can block behind an exchange that has stalled on the GPU. */
void ovl_batches_post(ovl_stencil *stencil, bool launching) {
    ovl_context *context = stencil->grid->context;
    if (context->connected && context->transport.ops->on_stream)
        ovl_watch_post(&context->watch, OVL_POST_LIBRARY,
                       launching ? "its GPU to accept more passes of a stencil" : NULL);
}

void ovl_batches_attend(ovl_stencil *stencil, bool attends) {
    stencil->grid->context->transport.attended = attends ? &stencil->plan.halo->exchange : NULL;
    ovl_batches_post(stencil, attends);
}

/* Returns with the device idle. */
static ovl_status keep_ahead(batches *s, int64_t first) {
    ovl_stencil *stencil = s->stencil;
    ovl_notices *notices = stencil->plan.notices.data;
    if (stencil->rule->fed)
        OVL_TRY(ovl_pass_totals(stencil, 0, false));
    for (int64_t queued = 0, seen = 0;; seen++) {
        ovl_batches_post(stencil, true);
        for (; queued < seen + OVL_BATCHES_AHEAD && s->next < s->end && !s->alarms.hit; queued++)
            OVL_TRY(queue_batch(s, (int)(queued % OVL_BATCHES_AHEAD)));
        ovl_batches_post(stencil, false);
        if (seen == queued)
            return OVL_OK;
        int slot = (int)(seen % OVL_BATCHES_AHEAD);
        OVL_TRY(ovl_transport_wait(&stencil->grid->context->transport, stencil->plan.events[slot]));
        s->alarms.hit = notices->after[slot].stop;
        s->alarms.fault = ovl_max(s->alarms.fault, ovl_control_take_fault(&notices->after[slot]));
        stencil->plan.halo->exchange.name.step = notices->after[slot].count;
        if (s->run->progress && !s->alarms.hit)
            s->run->progress(notices->after[slot].count - first, s->run->user);
    }
}

static ovl_status attend(batches *s, int64_t first) {
    ovl_batches_attend(s->stencil, true);
    ovl_status status = keep_ahead(s, first);
    ovl_batches_attend(s->stencil, false);
    return status;
}

/* Goes up to step `end`, or on a hit to the start of the pass that has it. */
static ovl_status advance(ovl_stencil *stencil, const ovl_run_config *run, int64_t first,
                          int64_t end, int64_t *hit) {
    *hit = 0;
    if (stencil->run.step == end)
        return OVL_OK;
    ovl_arrays at_start = stencil->run.arrays;
    OVL_TRY(ovl_control_send(stencil, run, true));
    batches s = {stencil, run, stencil->run.step, end, true};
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
