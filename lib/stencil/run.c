#include "core/arithmetic.h"
#include "core/sized.h"
#include "stencil/stencil.h"

#include <inttypes.h>
#include <math.h>

static ovl_status configure(const ovl_stencil *stencil, const ovl_run_config *given,
                            const ovl_run_report *report, ovl_run_config *run) {
    OVL_TRY(ovl_sized_import(run, sizeof *run, given));
    if (report)
        OVL_TRY(ovl_sized_check(report));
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
    OVL_TRY(ovl_totals_admit(stencil, run->steps));
    return ovl_probes_admit(stencil, run->steps);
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
        {"the rule's number of constants and parameters", spec->number_count},
        ovl_fact_reals("the values of the constants and parameters", numbers, spec->number_count),
    };
    return ovl_group_match(&stencil->grid->context->world, facts, OVL_COUNT(facts));
}

static ovl_status measure_residual(ovl_stencil *stencil, const ovl_arrays *before,
                                   double *residual) {
    ovl_operand *operand = stencil->plan.residual.operands.of;
    for (int f = 0; f < stencil->spec.changing; f++) {
        if (stencil->spec.fields[f].role != OVL_EVOLVES)
            continue;
        const ovl_field *field = stencil->fields[f];
        ovl_view steps[] = {ovl_field_view(field), ovl_field_view(field)};
        steps[0].data = stencil->run.arrays.now[f];
        steps[1].data = before->now[f];
        operand->type = field->type;
        int64_t stride = field->storage.component_stride;
        ovl_box own =
            ovl_box_clip(ovl_field_owned(field, stencil->grid->context->world.rank), &field->tile);
        ovl_operand_aim(operand, steps, (int64_t[]){stride, stride}, field->components, &own);
        double norm;
        OVL_TRY(ovl_reducer_run(&stencil->plan.residual, &norm, stencil->grid->context->bulk));
        *residual = f ? sqrt(*residual * *residual + norm * norm) : norm;
    }
    return OVL_OK;
}

/* With a part of each pass left out, the values mean nothing. */
static bool is_finite(const ovl_stencil *stencil, double residual) {
    return stencil->omit || isfinite(residual);
}

/* The last step, and any that may have converged or diverged, is a pass of its own. Both buffers
 * then hold whole steps, and their exact residual decides. */
static ovl_status take_steps(ovl_stencil *stencil, const ovl_run_config *run, bool reports,
                             ovl_run_report *result) {
    int64_t first = stencil->run.step, end = first + run->steps;
    if (!reports && !run->check_every)
        return ovl_batches_run(stencil, run, first, end);
    for (bool finite = true; stencil->run.step < end && finite && !result->converged;) {
        OVL_TRY(ovl_batches_run(stencil, run, first, end - 1));
        ovl_arrays before = stencil->run.arrays;
        OVL_TRY(ovl_batches_run(stencil, OVL_RUN(.progress = run->progress, .user = run->user),
                                first, stencil->run.step + 1));
        OVL_TRY(measure_residual(stencil, &before, &result->residual));
        finite = is_finite(stencil, result->residual);
        result->converged = finite && run->check_every &&
                            stencil->run.step % run->check_every == 0 &&
                            result->residual <= run->tolerance;
    }
    result->steps = stencil->run.step - first;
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

static ovl_status timed_run(ovl_stencil *stencil, const ovl_run_config *run, bool reports,
                            ovl_run_report *result) {
    ovl_context *context = stencil->grid->context;
    double start = MPI_Wtime();
    int64_t first = stencil->run.step;
    OVL_TRY(ovl_context_order(context, run->stream, context->bulk));
    OVL_TRY(ovl_context_order(context, context->edge, context->bulk));
    ovl_arrays_borrow(stencil);
    stencil->run.fault = 0;
    stencil->plan.halo->exchange.name.step = stencil->run.step;
    if (stencil->plan.input_halo)
        stencil->plan.input_halo->exchange.name.step = stencil->run.step;
    OVL_TRY(ovl_frames_keep(stencil, context->bulk));
    OVL_TRY(take_steps(stencil, run, reports, result));
    OVL_TRY(ovl_arrays_return(stencil, context->bulk));
    OVL_TRY(ovl_frames_restore(stencil, context->bulk));
    OVL_TRY(ovl_context_wait(context, context->bulk));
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

ovl_status ovl_stencil_run(ovl_stencil *stencil, const ovl_run_config *config,
                           ovl_run_report *report) {
    OVL_NOT_NULL(stencil);
    OVL_TRY(ovl_stencil_expect(stencil, true));
    ovl_context *context = stencil->grid->context;
    const ovl_group *world = &context->world;
    ovl_run_config run;
    OVL_TRY(ovl_order_check(&context->order, OVL_OK, OVL_CALL_HALO, stencil->plan.halo->number));
    OVL_TRY(ovl_group_agree(world, configure(stencil, config, report, &run)));
    OVL_TRY(match(stencil, &run, report));
    ovl_run_report result = {.residual = NAN};
    fenv_t callers = ovl_arithmetic_enter();
    context->busy = true;
    ovl_status status = run.steps ? timed_run(stencil, &run, report, &result) : OVL_OK;
    context->busy = false;
    ovl_arithmetic_leave(&callers);
    OVL_TRY(status);
    if (report)
        OVL_TRY(ovl_sized_export(report, &result, sizeof result));
    if (!result.steps || is_finite(stencil, result.residual))
        return OVL_OK;
    return OVL_FAIL(OVL_ERR_DIVERGED,
                    "the residual of step %" PRId64 " is %s: the run is unstable, or its input has "
                    "such values. Check the input, and try a smaller time step",
                    stencil->run.step, isnan(result.residual) ? "NaN" : "infinite");
}
