/* The exact residual of a step that is a pass of its own. The sweeps sum it if they can; otherwise
 * a reduction compares the two buffers afterwards. */
#include "stencil/stencil.h"

#include <string.h>

static int evolving_fields(const ovl_stencil *stencil) {
    int count = 0;
    for (int f = 0; f < stencil->spec.changing; f++)
        count += stencil->spec.fields[f].role == OVL_EVOLVES;
    return count;
}

static bool sweeps_measure(const ovl_stencil *stencil) {
    return stencil->build.config.measures && !stencil->build.config.only_tiled;
}

ovl_status ovl_residual_plan(ovl_stencil *stencil) {
    ovl_reducer *reducer = &stencil->plan.residual;
    *reducer = (ovl_reducer){stencil->grid->context,
                             .count = sweeps_measure(stencil) ? evolving_fields(stencil) : 1};
    for (int q = 0; q < reducer->count; q++)
        reducer->operands.of[q].operation = OVL_CHANGE_NORM;
    return ovl_reducer_open(reducer);
}

static ovl_status compare_buffers(ovl_stencil *stencil, const ovl_arrays *before, double *changes) {
    ovl_operand *operand = stencil->plan.residual.operands.of;
    for (int f = 0; f < stencil->spec.changing; f++) {
        if (stencil->spec.fields[f].role != OVL_EVOLVES)
            continue;
        const ovl_field *field = stencil->fields[f];
        ovl_storage storage = ovl_run_storage(stencil, f);
        ovl_view view = ovl_field_view(field);
        memcpy(view.stride, storage.stride, sizeof view.stride);
        ovl_view steps[] = {view, view};
        steps[0].data = stencil->run.arrays.now[f];
        steps[1].data = before->now[f];
        operand->type = field->type;
        int64_t stride = storage.component_stride;
        ovl_box own =
            ovl_box_clip(ovl_field_owned(field, stencil->grid->context->world.rank), &field->tile);
        ovl_operand_aim(operand, steps, (int64_t[]){stride, stride}, field->components, &own);
        OVL_TRY(ovl_reducer_queue(&stencil->plan.residual, changes++, stencil->run.stream));
    }
    return OVL_OK;
}

ovl_status ovl_residual_queue(ovl_stencil *stencil, ovl_status (*step)(ovl_stencil *, void *),
                              void *argument) {
    ovl_context *context = stencil->grid->context;
    ovl_reducer *reducer = &stencil->plan.residual;
    double *changes = ((ovl_notices *)stencil->plan.notices.data)->changes;
    void *stream = stencil->run.stream;
    if (!sweeps_measure(stencil)) {
        ovl_arrays before = stencil->run.arrays;
        OVL_TRY(step(stencil, argument));
        return compare_buffers(stencil, &before, changes);
    }
    OVL_TRY(ovl_reducer_start(reducer, stream));
    stencil->plan.pass.changes = *((ovl_accumulator *)reducer->accumulator.data)->bins;
    ovl_status status = step(stencil, argument);
    stencil->plan.pass.changes = NULL;
    OVL_TRY(status);
    ovl_phase_begin(context, OVL_PHASE_REDUCE, stream);
    return ovl_phase_end(context, OVL_PHASE_REDUCE, stream,
                         ovl_reducer_finish(reducer, changes, stream));
}

double ovl_residual_of(const ovl_stencil *stencil) {
    const double *changes = ((const ovl_notices *)stencil->plan.notices.data)->changes;
    double residual = *changes;
    for (int q = 1; q < evolving_fields(stencil); q++)
        residual = sqrt(residual * residual + changes[q] * changes[q]);
    return residual;
}
