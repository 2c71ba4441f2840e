#include "core/arithmetic.h"
#include "core/sized.h"
#include "stencil/stencil.h"

#include <inttypes.h>
#include <math.h>

static ovl_status configure(const ovl_stencil *stencil, const ovl_run_config *given,
                            ovl_run_config *run) {
    OVL_TRY(ovl_sized_import(run, sizeof *run, given));
    OVL_REQUIRE(run->steps >= 0 && run->steps <= OVL_LAST_STEP - stencil->run.step,
                "`steps` is negative or too large");
    OVL_REQUIRE(run->tolerance >= 0, "`tolerance` is negative or not a number");
    OVL_REQUIRE(run->tolerance == 0 || run->tolerance >= 1e-150,
                "`tolerance` is below 1e-150, where the residual's squares vanish; give a larger "
                "one, and scale the problem if its values are that small");
    OVL_REQUIRE(run->check_every >= 0, "`check_every` is negative");
    if (run->tolerance > 0 && !run->check_every)
        run->check_every = 1;
    OVL_REQUIRE(!run->check_every || stencil->asked.config.tested,
                "to test a tolerance, create the stencil with `residual` set");
    OVL_TRY(ovl_run_arrays_check(stencil, run));
    OVL_TRY(ovl_totals_admit(stencil, run->steps));
    return ovl_probes_admit(stencil, run->steps);
}

static ovl_status is_captured(const ovl_stencil *stencil, void *stream, bool *captured) {
    ovl_device *device = &stencil->grid->context->device;
    return device->ops->stream_captured(device, stream, captured);
}

static ovl_status configure_waiting(const ovl_stencil *stencil, const ovl_run_config *given,
                                    const ovl_run_report *report, ovl_run_config *run) {
    bool captured;
    OVL_TRY(configure(stencil, given, run));
    OVL_TRY(is_captured(stencil, run->stream, &captured));
    OVL_REQUIRE(!captured, "`stream` is being captured; ovl_stencil_queue suits a graph");
    return report ? ovl_sized_check(report) : OVL_OK;
}

static bool has_records(const ovl_stencil *stencil) {
    bool has = stencil->rule->domain.probed;
    for (int t = 0; t < stencil->spec.total_count; t++)
        has |= stencil->spec.totals[t].records > 0;
    return has;
}

static ovl_status configure_queued(const ovl_stencil *stencil, const ovl_run_config *given,
                                   ovl_run_config *run, bool *captured) {
    ovl_context *context = stencil->grid->context;
    OVL_TRY(configure(stencil, given, run));
    OVL_REQUIRE(
        !run->check_every && !run->progress,
        "a queued run has no `tolerance`, `check_every` or `progress`; ovl_stencil_run has");
    OVL_TRY(is_captured(stencil, run->stream, captured));
    if (!*captured)
        return OVL_OK;
    OVL_REQUIRE(!has_records(stencil) && !ovl_frames_alternate(stencil),
                "`stream` is being captured, but a graph cannot hold a stencil with records or a "
                "second frame; queue its runs outside the graph");
    return context->connected ? ovl_transport_admit(&context->transport, run->stream) : OVL_OK;
}

static ovl_status match(const ovl_stencil *stencil, const ovl_run_config *run, bool reports) {
    const ovl_rule_spec *spec = &stencil->spec;
    double numbers[OVL_MOST_NUMBERS];
    for (int n = 0; n < spec->number_count; n++)
        numbers[n] = spec->numbers[n].value;
    ovl_fact facts[] = {
        {"the number of steps", run->steps},
        ovl_fact_real("the tolerance", run->tolerance),
        {"which steps to test", run->check_every},
        {"whether to report", reports, OVL_AS_TRUTH},
        {"`in_place`", run->in_place != 0, OVL_AS_TRUTH},
        {"`same_inputs`", run->same_inputs != 0, OVL_AS_TRUTH},
        {"the rule's number of constants and parameters", spec->number_count},
        ovl_fact_reals("the values of the constants and parameters", numbers, spec->number_count),
    };
    return ovl_group_match(&stencil->grid->context->world, facts, OVL_COUNT(facts));
}

/* With a part of each pass left out, the values mean nothing. */
static bool is_finite(const ovl_stencil *stencil, double residual) {
    return stencil->omit || isfinite(residual);
}

typedef struct {
    const ovl_run_config *run;
    int64_t first;
} last_step;

static ovl_status take_one(ovl_stencil *stencil, void *step) {
    const last_step *it = step;
    return ovl_batches_run(stencil, OVL_RUN(.progress = it->run->progress, .user = it->run->user),
                           it->first, stencil->run.step + 1);
}

/* The last step, and any that may have converged or diverged, is a pass of its own, whose exact
 * residual decides. */
static ovl_status take_steps(ovl_stencil *stencil, const ovl_run_config *run, bool reports,
                             ovl_run_report *result) {
    int64_t first = stencil->run.step, end = first + run->steps;
    if (!reports && !run->check_every)
        return ovl_batches_run(stencil, run, first, end);
    for (bool finite = true; stencil->run.step < end && finite && !result->converged;) {
        OVL_TRY(ovl_batches_run(stencil, run, first, end - 1));
        OVL_TRY(ovl_residual_queue(stencil, take_one, &(last_step){run, first}));
        OVL_TRY(ovl_context_await(stencil->grid->context, stencil->run.stream));
        result->residual = ovl_residual_of(stencil);
        finite = is_finite(stencil, result->residual);
        result->converged = finite && run->check_every &&
                            stencil->run.step % run->check_every == 0 &&
                            result->residual <= run->tolerance;
    }
    return OVL_OK;
}

static void note_run(const ovl_stencil *stencil, int64_t steps, double seconds) {
    ovl_report *report = &stencil->grid->context->report;
    ovl_box whole = ovl_split_whole(&stencil->grid->split);
    report->work.steps += (double)steps;
    report->work.updates += (double)steps * (double)ovl_box_cells(&whole);
    report->work.seconds += seconds;
    report->schedule = stencil->build.exchange.schedule;
    report->fuse = stencil->build.config.depth;
    report->interval = stencil->build.exchange.interval;
    report->graph = stencil->build.exchange.graph == OVL_SWITCH_ON;
}

/* Each run takes the fields' arrays anew, and names its exchanges for a timeout's message. */
static void begin(ovl_stencil *stencil, const ovl_run_config *run) {
    const ovl_rungs *rungs = &stencil->plan.rungs;
    stencil->run.stream = run->stream;
    stencil->run.in_place = run->in_place;
    stencil->run.fault = 0;
    ovl_arrays_borrow(stencil);
    for (int r = 0; r < rungs->count; r++) {
        rungs->changing[r]->exchange.name.step = stencil->run.step;
        if (rungs->inputs[r])
            rungs->inputs[r]->exchange.name.step = stencil->run.step;
    }
}

/* It follows a failure too. */
static void end(ovl_stencil *stencil) {
    stencil->run.stream = stencil->grid->context->bulk;
    stencil->run.in_place = false;
    stencil->run.left = 0;
    stencil->run.direct = 0;
    stencil->run.copies_out = false;
}

/* The host stays with it, to decide what comes next. */
static ovl_status attended_run(ovl_stencil *stencil, const ovl_run_config *run, bool reports,
                               ovl_run_report *result) {
    ovl_context *context = stencil->grid->context;
    stencil->run.stream = context->bulk;
    OVL_TRY(ovl_context_order(context, run->stream, context->bulk));
    OVL_TRY(ovl_run_arrays_load(stencil, run, false));
    OVL_TRY(ovl_frames_keep(
        stencil, ovl_rungs_claim_inputs(stencil, 0, run->same_inputs && !stencil->run.replayed)));
    OVL_TRY(take_steps(stencil, run, reports, result));
    OVL_TRY(ovl_arrays_return(stencil, context->bulk));
    OVL_TRY(ovl_frames_restore(stencil, context->bulk));
    OVL_TRY(ovl_run_arrays_store(stencil, run));
    return ovl_context_await(context, context->bulk);
}

static ovl_status short_run(ovl_stencil *stencil, const ovl_run_config *run, bool reports,
                            ovl_run_report *result) {
    ((ovl_notices *)stencil->plan.notices.data)->queued.count = -1;
    ovl_batches_attend(stencil, true);
    ovl_status status = ovl_run_queue(stencil, run, reports, false);
    ovl_batches_post(stencil, false);
    if (!status)
        status = ovl_run_await(stencil);
    ovl_batches_attend(stencil, false);
    OVL_TRY(status);
    if (reports)
        result->residual = ovl_residual_of(stencil);
    if (run->progress)
        run->progress(run->steps, run->user);
    return OVL_OK;
}

static ovl_status timed_run(ovl_stencil *stencil, const ovl_run_config *run, bool reports,
                            ovl_run_report *result) {
    ovl_context *context = stencil->grid->context;
    double start = MPI_Wtime();
    int64_t first = stencil->run.step;
    if (context->edge_unordered)
        OVL_TRY(ovl_context_order(context, context->edge, run->stream));
    begin(stencil, run);
    bool is_short = !run->check_every && ovl_run_is_short(stencil, run->steps);
    OVL_TRY((is_short ? short_run : attended_run)(stencil, run, reports, result));
    context->edge_unordered = false;
    result->steps = stencil->run.step - first;
    result->seconds = MPI_Wtime() - start;
    for (int f = 0; context->check && f < stencil->spec.changing; f++)
        OVL_TRY(context->device.ops->fill(&context->device, &stencil->fields[f]->buffers[1], 0xff));
    note_run(stencil, stencil->run.step - first, result->seconds);
    OVL_TRY(ovl_group_reduce(&context->world, &stencil->run.fault, 1, MPI_INT64_T, MPI_MAX));
    if (stencil->run.fault)
        return ovl_rule_blame(&stencil->spec, stencil->rule,
                              (int)(stencil->run.fault % OVL_FAULTS));
    return reports ? ovl_group_reduce(&context->world, &result->seconds, 1, MPI_DOUBLE, MPI_MAX)
                   : OVL_OK;
}

/* A run of no steps. */
static ovl_status only_copy(ovl_stencil *stencil, const ovl_run_config *run, bool waits) {
    ovl_context *context = stencil->grid->context;
    if (!run->count)
        return OVL_OK;
    if (waits && context->edge_unordered)
        OVL_TRY(ovl_context_order(context, context->edge, run->stream));
    begin(stencil, run);
    stencil->run.input_steps = 0;
    ovl_status status = ovl_run_arrays_load(stencil, run, false);
    if (!status)
        status = ovl_run_arrays_store(stencil, run);
    end(stencil);
    return status || !waits ? status : ovl_context_await(context, run->stream);
}

ovl_status ovl_stencil_run(ovl_stencil *stencil, const ovl_run_config *config,
                           ovl_run_report *report) {
    OVL_NOT_NULL(stencil);
    OVL_TRY(ovl_stencil_expect(stencil, true));
    ovl_context *context = stencil->grid->context;
    const ovl_group *world = &context->world;
    ovl_run_config run;
    OVL_TRY(ovl_order_check(&context->order, OVL_OK, OVL_CALL_HALO, stencil->plan.halo->number));
    OVL_TRY(ovl_group_agree(world, configure_waiting(stencil, config, report, &run)));
    OVL_TRY(match(stencil, &run, report));
    ovl_run_report result = {.residual = NAN};
    fenv_t callers = ovl_arithmetic_enter();
    context->busy = true;
    ovl_status status =
        run.steps ? timed_run(stencil, &run, report, &result) : only_copy(stencil, &run, true);
    end(stencil);
    context->busy = false;
    ovl_arithmetic_leave(&callers);
    OVL_TRY(status);
    if (report)
        OVL_TRY(ovl_sized_export(report, &result, sizeof result));
    if (!result.steps || !(report || run.check_every) || is_finite(stencil, result.residual))
        return OVL_OK;
    return OVL_FAIL(OVL_ERR_DIVERGED,
                    "the residual of step %" PRId64 " is %s: the run is unstable, or its input has "
                    "such values. Check the input, and try a smaller time step",
                    stencil->run.step, isnan(result.residual) ? "NaN" : "infinite");
}

/* The user's own wait may be behind its messages, so the timeout is put on them. */
static ovl_status queue(ovl_stencil *stencil, const ovl_run_config *run, bool captured) {
    ovl_context *context = stencil->grid->context;
    ovl_transport *transport = &context->transport;
    context->find_fault = ovl_control_find_fault;
    context->report.work.own_exchanges = stencil->run.unsettled = true;
    stencil->run.replayed |= captured;
    for (int f = 0; f < stencil->spec.stored; f++)
        stencil->fields[f]->captured |= captured;
    begin(stencil, run);
    ovl_batches_attend(stencil, true);
    ovl_status status = ovl_run_queue(stencil, run, false, captured);
    ovl_batches_attend(stencil, false);
    end(stencil);
    OVL_TRY(status);
    return context->connected && transport->ops->mark
               ? transport->ops->mark(transport, &stencil->plan.halo->exchange, run->stream)
               : OVL_OK;
}

ovl_status ovl_stencil_queue(ovl_stencil *stencil, const ovl_run_config *config) {
    OVL_NOT_NULL(stencil);
    OVL_TRY(ovl_stencil_check(stencil, true));
    ovl_context *context = stencil->grid->context;
    ovl_run_config run;
    bool captured = false;
    OVL_TRY(ovl_order_check(&context->order, configure_queued(stencil, config, &run, &captured),
                            OVL_CALL_HALO, stencil->plan.halo->number));
    if (context->check)
        OVL_TRY(match(stencil, &run, false));
    OVL_TRY(run.steps ? queue(stencil, &run, captured) : only_copy(stencil, &run, false));
    return ovl_control_find_fault(context);
}
