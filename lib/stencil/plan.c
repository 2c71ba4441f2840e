#include "domain/teardown.h"
#include "stencil/tuner.h"

#include <string.h>

static void lay_out(ovl_stencil *stencil) {
    const ovl_grid *grid = stencil->grid;
    const ovl_sweep_spec *spec = &stencil->rule.spec;
    ovl_sides walls = ovl_grid_walls(grid, &(ovl_sides)OVL_ALL_SIDES(1));
    ovl_pass *pass = &stencil->pass;
    for (int a = 0; a < 2; a++) {
        pass->size[a] = (int)ovl_box_length(&grid->tile, a);
        pass->wall[a][0] = walls.lo[a];
        pass->wall[a][1] = walls.hi[a];
        pass->first[a] = grid->tile.lo[a];
        pass->cells[a] = grid->split.cells[a];
    }
    ovl_grain grain = grid->context->device.ops->sweeps->grain(spec, spec->depth);
    ovl_boxes_divide(stencil, grain);
    stencil->clear[0] = ovl_clear_find(stencil, 1);
    stencil->clear[1] = ovl_clear_find(stencil, spec->depth);
}

static ovl_status allocate(ovl_stencil *stencil) {
    ovl_device *device = &stencil->grid->context->device;
    OVL_TRY(ovl_transport_allocate(&stencil->grid->context->transport, OVL_ON_DEVICE,
                                   sizeof(ovl_control), &stencil->control));
    stencil->pass.control = stencil->control.data;
    OVL_TRY(ovl_memory_allocate(device, OVL_ON_HOST, sizeof(ovl_mailbox), &stencil->mailbox));
    for (int i = 0; i < OVL_BATCHES_AHEAD; i++)
        OVL_TRY(device->ops->event_create(device, &stencil->events[i]));
    OVL_TRY(ovl_frames_plan(stencil));
    return ovl_probes_plan(stencil);
}

static ovl_status plan_halo(ovl_stencil *stencil, int first, int end, ovl_halo **halo) {
    ovl_halo_entry entries[OVL_MOST_MEMBERS];
    for (int m = first; m < end; m++)
        entries[m] = (ovl_halo_entry){stencil->members[m].field, stencil->members[m].halo, true};
    return first < end
               ? ovl_halo_plan_deep(entries + first, end - first, stencil->arrays.now + first, halo)
               : OVL_OK;
}

/* Connections are made outside any capture, where some network plug-ins fail to make them. */
static ovl_status warm_up(ovl_stencil *stencil) {
    ovl_context *context = stencil->grid->context;
    if (stencil->rule.spec.tested)
        OVL_TRY(ovl_pass_sum(stencil, stencil->rule.spec.depth));
    OVL_TRY(ovl_context_wait(context, context->bulk));
    return ovl_graphs_capture(stencil);
}

void ovl_plan_shape(ovl_sweep_spec *spec, const ovl_form *form) {
    spec->depth = form->depth;
    spec->cells = form->cells;
    spec->levels = form->levels;
    spec->room = form->room;
}

ovl_status ovl_plan_build(ovl_stencil *stencil, const ovl_settings *settings) {
    const ovl_form *form = &settings->form;
    ovl_plan_shape(&stencil->rule.spec, form);
    OVL_TRY(ovl_program_build(stencil));
    double seconds = form->seconds * stencil->rule.spec.depth / form->depth;
    stencil->pace = ovl_model_complete(stencil, seconds, settings->pace);
    return ovl_group_broadcast(&stencil->grid->context->world, &stencil->pace, sizeof stencil->pace,
                               0);
}

ovl_status ovl_plan_assemble(ovl_stencil *stencil) {
    ovl_context *context = stencil->grid->context;
    const ovl_sweep_spec *spec = &stencil->rule.spec;
    OVL_TRY(ovl_room_make(stencil));
    lay_out(stencil);
    OVL_TRY(ovl_group_agree(&context->world, allocate(stencil)));
    OVL_TRY(plan_halo(stencil, 0, spec->changing, &stencil->halo));
    OVL_TRY(plan_halo(stencil, spec->changing, spec->count, &stencil->input_halo));
    stencil->residual = (ovl_reducer){context, {{{.operation = OVL_CHANGE_NORM}}}, .count = 1};
    OVL_TRY(ovl_reducer_open(&stencil->residual));
    return ovl_group_agree(&context->world, warm_up(stencil));
}

static ovl_status plan(ovl_stencil *stencil) {
    double start = MPI_Wtime();
    ovl_forms forms = {0};
    OVL_TRY(ovl_stencil_match(stencil)); /* the ranks may have picked different ones to plan */
    OVL_TRY(ovl_depth_survey(stencil, &forms));
    if (stencil->tune > 0)
        OVL_TRY(ovl_tuner_choose(stencil, &forms, start));
    else
        OVL_TRY(ovl_plan_build(stencil, &(ovl_settings){*forms.of, stencil->asked.pace}));
    return ovl_plan_assemble(stencil);
}

ovl_status ovl_stencil_plan(ovl_stencil *stencil) {
    OVL_NOT_NULL(stencil);
    OVL_TRY(ovl_stencil_expect(stencil, false));
    ovl_status status = plan(stencil);
    if (status) {
        ovl_stencil_unplan(stencil);
        return status;
    }
    stencil->planned = true;
    for (int m = 0; m < stencil->rule.spec.count; m++)
        stencil->members[m].field->stencils++;
    return OVL_OK;
}

/* NCCL's teardown waits without end for a graph that still exists, so graphs go first. */
void ovl_plan_dismantle(ovl_stencil *stencil) {
    ovl_device *device = &stencil->grid->context->device;
    ovl_graphs_drop(stencil);
    ovl_teardown_guard(stencil->grid->context);
    for (int i = 0; i < OVL_BATCHES_AHEAD; i++)
        if (stencil->events[i])
            device->ops->event_destroy(device, stencil->events[i]);
    ovl_halo_destroy(stencil->halo);
    ovl_halo_destroy(stencil->input_halo);
    ovl_reducer_close(&stencil->residual);
    ovl_memory_release(device, &stencil->frames);
    ovl_memory_release(device, &stencil->behind);
    ovl_memory_release(device, &stencil->probes);
    ovl_transport_release(&stencil->grid->context->transport, &stencil->control);
    ovl_memory_release(device, &stencil->mailbox);
    for (int m = 0; m < stencil->rule.spec.count; m++)
        ovl_memory_release(device, &stencil->members[m].probes.records);
    size_t kept = offsetof(ovl_stencil, halo);
    memset((char *)stencil + kept, 0, sizeof *stencil - kept);
}

void ovl_stencil_unplan(ovl_stencil *stencil) {
    ovl_device *device = &stencil->grid->context->device;
    ovl_plan_dismantle(stencil);
    if (stencil->program)
        device->ops->sweeps->unload(device, stencil->program);
    for (int m = 0; m < stencil->rule.spec.count; m++)
        stencil->members[m].field->stencils -= stencil->planned;
    size_t kept = offsetof(ovl_stencil, planned);
    memset((char *)stencil + kept, 0, sizeof *stencil - kept);
}
