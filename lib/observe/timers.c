#include "core/ranges.h"
#include "core/sized.h"
#include "field/context.h"

enum { SPAN = OVL_PHASES, EXCHANGES, MESSAGES, BYTES, FIGURES };

ovl_status ovl_timers_open(ovl_context *context) {
    return ovl_memory_allocate(&context->device, OVL_ON_DEVICE, sizeof(ovl_clock),
                               &context->timers.clock);
}

bool ovl_timers_run(const ovl_context *context) {
    return context->timers.clock.data && !context->timers.muted;
}

void ovl_timers_stamp(ovl_context *context, ovl_stamp stamp, void *stream) {
    ovl_device *device = &context->device;
    if (ovl_timers_run(context) &&
        device->ops->stamp(device, context->timers.clock.data, &stamp, stream))
        context->timers.lost = true;
}

const char *ovl_phase_name(ovl_phase phase) {
    static const char *const names[OVL_PHASES] = {"pack",     "transfer", "unpack", "edges",
                                                  "interior", "wait",     "reduce"};
    return names[phase];
}

void ovl_phase_begin(ovl_context *context, ovl_phase phase, void *stream) {
    ovl_range_push(ovl_phase_name(phase));
    ovl_timers_stamp(context, (ovl_stamp){phase, 1}, stream);
}

ovl_status ovl_phase_end(ovl_context *context, ovl_phase phase, void *stream, ovl_status status) {
    if (!ovl_context_has_failed(context)) /* the stream may be blocked */
        ovl_timers_stamp(context, (ovl_stamp){phase, -1}, stream);
    ovl_range_pop();
    return status;
}

/* A program may have reset its GPU, and the context's streams with it, before MPI_Finalize. */
static ovl_status settle(ovl_context *context) {
    ovl_device *device = &context->device;
    const ovl_memory *clock = &context->timers.clock;
    OVL_REQUIRE(clock->data, "the timers are off; set `timers` or OVERLAP_TIMERS=1");
    if (context->timers.lost || device->ops->owns(device, clock->data, clock->bytes, ""))
        return OVL_FAIL(OVL_ERR_DEVICE, "the timers were lost when the device failed or was reset");
    return ovl_context_settle(context);
}

static ovl_status fetch(ovl_context *context, double figures[FIGURES]) {
    OVL_TRY(settle(context));
    const ovl_clock_sums *sums = context->staging.data;
    ovl_copy copy = ovl_copy_bytes(context->staging.data, context->timers.clock.data, sizeof *sums);
    OVL_TRY(ovl_context_copy_now(context, &copy, 1));
    for (int p = 0; p < OVL_PHASES; p++)
        figures[p] = 1e-9 * (double)sums->nanoseconds[p];
    figures[SPAN] = 1e-9 * (double)(sums->last - sums->first);
    figures[EXCHANGES] = (double)sums->exchanges;
    figures[MESSAGES] = (double)sums->messages;
    figures[BYTES] = (double)sums->bytes;
    return OVL_OK;
}

static ovl_status spread(const ovl_group *world, double figures[FIGURES],
                         ovl_spread spreads[FIGURES]) {
    double extremes[FIGURES][2];
    for (int f = 0; f < FIGURES; f++) {
        extremes[f][0] = -figures[f];
        extremes[f][1] = figures[f];
    }
    OVL_TRY(ovl_group_reduce(world, extremes, 2 * FIGURES, MPI_DOUBLE, MPI_MAX));
    OVL_TRY(ovl_group_reduce(world, figures, FIGURES, MPI_DOUBLE, MPI_SUM));
    for (int f = 0; f < FIGURES; f++) {
        double min = -extremes[f][0], max = extremes[f][1];
        spreads[f] = (ovl_spread){min, fmin(fmax(figures[f] / world->size, min), max), max};
    }
    return OVL_OK;
}

ovl_status ovl_timers_read(ovl_context *context, ovl_timers_report *report) {
    OVL_NOT_NULL(context);
    OVL_TRY(ovl_context_idle(context));
    const ovl_group *world = &context->world;
    double figures[FIGURES] = {0};
    ovl_spread s[FIGURES];
    OVL_TRY(ovl_group_agree(world, ovl_sized_check(report)));
    OVL_TRY(ovl_group_agree(world, fetch(context, figures)));
    OVL_TRY(spread(world, figures, s));
    int unseen = context->timers.unseen;
    OVL_TRY(ovl_group_reduce(world, &unseen, 1, MPI_INT, MPI_MAX));
    ovl_timers_report ours = {
        .span = s[SPAN],
        .pack = s[OVL_PHASE_PACK],
        .transfer = s[OVL_PHASE_TRANSFER],
        .unpack = s[OVL_PHASE_UNPACK],
        .edges = s[OVL_PHASE_EDGES],
        .interior = s[OVL_PHASE_INTERIOR],
        .wait = s[OVL_PHASE_WAIT],
        .reduce = s[OVL_PHASE_REDUCE],
        .exchanges = s[EXCHANGES],
        .messages = s[MESSAGES],
        .bytes = s[BYTES],
    };
    double whole = ours.pack.mean + ours.transfer.mean + ours.unpack.mean;
    bool known = ours.messages.max > 0 && whole > 0 && !unseen;
    ours.hidden = known ? fmax(round(1e9 * (1 - ours.wait.mean / whole)) / 1e9, 0) + 0.0 : NAN;
    return ovl_sized_export(report, &ours, sizeof ours);
}

static ovl_status clear(ovl_context *context) {
    OVL_TRY(settle(context));
    context->timers.unseen = false;
    return ovl_context_upload(context, context->timers.clock.data, &(ovl_clock_sums){0},
                              sizeof(ovl_clock_sums));
}

ovl_status ovl_timers_reset(ovl_context *context) {
    OVL_NOT_NULL(context);
    OVL_TRY(ovl_context_idle(context));
    if (context->timers.clock.data)
        OVL_TRY(ovl_group_agree(&context->world, clear(context)));
    context->report.work = (ovl_work){0};
    return OVL_OK;
}
