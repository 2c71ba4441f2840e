/* A run's state lies on the device, so that graphs see it change. The host sends its part as the
 * arguments of a launch, and so need not wait before it changes them again. Between runs the device
 * has the right step, and no hit. */
#include "stencil/stencil.h"

#include <float.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>

_Static_assert(offsetof(ovl_control, alarms.hit) == offsetof(ovl_counter, stop) &&
                   offsetof(ovl_control, alarms.fault) == offsetof(ovl_counter, alarm),
               "a control starts with a counter");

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

/* Returns whether one has changed. The bits are compared, as 0 and -0 differ. */
static bool note_numbers(ovl_stencil *stencil) {
    double numbers[OVL_MOST_NUMBERS], *noted = stencil->plan.controls.control.numbers;
    size_t bytes = stencil->spec.number_count * sizeof *numbers;
    for (int n = 0; n < stencil->spec.number_count; n++)
        numbers[n] = stencil->spec.numbers[n].value;
    bool changed = memcmp(noted, numbers, bytes) != 0;
    memcpy(noted, numbers, bytes);
    return changed;
}

ovl_status ovl_control_send(ovl_stencil *stencil, const ovl_run_config *run, bool all) {
    ovl_plan *plan = &stencil->plan;
    ovl_device *device = &stencil->grid->context->device;
    bool numbers = note_numbers(stencil), walls = ovl_frames_note_walls(stencil);
    bool unknown = !stencil->run.controls_known || stencil->run.replayed;
    if (!all && !numbers && !walls && !unknown)
        return OVL_OK;
    ovl_control *control = &plan->controls.control;
    control->step = stencil->run.step;
    control->check_every = run->check_every;
    control->threshold = threshold(stencil, run->tolerance);
    for (int t = 0; t < stencil->spec.total_count; t++) {
        const ovl_total_spec *total = &stencil->spec.totals[t];
        control->deliveries[t] = (ovl_delivery){total->number, total->every, total->records,
                                                plan->total_records[t].data};
    }
    size_t first = all ? 0 : sizeof(ovl_counter);
    size_t end = offsetof(ovl_controls, boundaries) +
                 (walls || unknown) * sizeof *plan->controls.boundaries * stencil->spec.plane_count;
    stencil->run.controls_known = false;
    OVL_TRY(device->ops->put(device, (char *)plan->control.data + first,
                             (char *)&plan->controls + first, end - first, stencil->run.stream));
    stencil->run.controls_known = true;
    return OVL_OK;
}

ovl_status ovl_control_count(ovl_stencil *stencil, int64_t steps, ovl_counter *shown) {
    ovl_device *device = &stencil->grid->context->device;
    return device->ops->count(device, stencil->plan.control.data, steps, shown,
                              stencil->run.stream);
}

int64_t ovl_control_take_fault(ovl_counter *shown) {
    _Atomic long long *alarm = (_Atomic long long *)&shown->alarm;
    return *alarm ? atomic_exchange(alarm, 0) : 0;
}

ovl_status ovl_control_find_fault(ovl_context *context) {
    for (ovl_stencil *stencil = context->stencils; stencil; stencil = stencil->next) {
        ovl_notices *notices = stencil->plan.notices.data;
        int64_t fault = stencil->run.unsettled ? ovl_control_take_fault(&notices->queued) : 0;
        if (fault) {
            ovl_status status =
                ovl_rule_blame(&stencil->spec, stencil->rule, (int)(fault % OVL_FAULTS));
            return OVL_FAIL(status, "in a queued run, %s", ovl_error_message());
        }
    }
    return OVL_OK;
}

/* Inside a callback the run has done so already. */
ovl_status ovl_control_learn_step(ovl_stencil *stencil) {
    ovl_context *context = stencil->grid->context;
    if (context->busy)
        return OVL_OK;
    OVL_TRY(ovl_context_settle(context));
    ovl_copy copy =
        ovl_copy_bytes(context->staging.data, stencil->plan.control.data, sizeof(ovl_counter));
    OVL_TRY(ovl_context_copy_now(context, &copy, 1));
    stencil->run.step = ((const ovl_counter *)context->staging.data)->count;
    return OVL_OK;
}

/* `unsettled` is the same on all ranks, whatever each has found. */
ovl_status ovl_control_settle(ovl_stencil *stencil) {
    ovl_context *context = stencil->grid->context;
    OVL_TRY(ovl_group_agree(&context->world, stencil->run.replayed ? ovl_control_learn_step(stencil)
                                                                   : ovl_context_settle(context)));
    stencil->run.unsettled = stencil->run.replayed;
    return OVL_OK;
}
