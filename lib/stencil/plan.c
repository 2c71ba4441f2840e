#include "field/teardown.h"
#include "stencil/tuning.h"

static void lay_out(ovl_stencil *stencil) {
    const ovl_grid *grid = stencil->grid;
    ovl_sides walls = ovl_grid_walls(grid, &(ovl_sides)OVL_ALL_SIDES(1));
    ovl_pass *pass = &stencil->plan.pass;
    for (int a = 0; a < OVL_AXES; a++) {
        pass->size[a] = (int)ovl_box_length(&grid->tile, a);
        pass->wall[a][0] = walls.lo[a];
        pass->wall[a][1] = walls.hi[a];
        pass->first[a] = grid->tile.lo[a];
        pass->cells[a] = grid->split.cells[a];
    }
    ovl_boxes_place(stencil);
    ovl_tables_aim(stencil);
}

static void divide_passes(ovl_stencil *stencil) {
    ovl_schedule_lay_out(stencil);
    for (int part = 0; part < OVL_MOST_PARTS; part++)
        for (int several = 0; several < 2 && ovl_rule_of(stencil, part); several++)
            stencil->plan.fast_regions[part][several] = ovl_fast_region(
                stencil, ovl_rule_of(stencil, part), several ? stencil->build.config.depth : 1);
}

static ovl_status allocate(ovl_stencil *stencil) {
    ovl_device *device = &stencil->grid->context->device;
    OVL_TRY(ovl_transport_allocate(&stencil->grid->context->transport, OVL_ON_DEVICE,
                                   sizeof(ovl_controls), &stencil->plan.control));
    stencil->plan.pass.control = stencil->plan.control.data;
    OVL_TRY(ovl_memory_allocate(device, OVL_ON_HOST, sizeof(ovl_notices), &stencil->plan.notices));
    for (int i = 0; i < OVL_BATCHES_AHEAD; i++)
        OVL_TRY(device->ops->event_create(device, &stencil->plan.events[i]));
    OVL_TRY(device->ops->event_create(device, &stencil->plan.interiors_done));
    OVL_TRY(ovl_frames_plan(stencil));
    return ovl_points_plan(stencil);
}

/* Connections are made outside any capture, where some network plug-ins fail to make them. */
static ovl_status warm_up(ovl_stencil *stencil) {
    ovl_context *context = stencil->grid->context;
    if (stencil->asked.config.tested)
        OVL_TRY(ovl_pass_sum(stencil, stencil->build.config.depth));
    OVL_TRY(ovl_context_await(context, context->bulk));
    return ovl_graphs_capture(stencil);
}

ovl_status ovl_plan_assemble(ovl_stencil *stencil) {
    ovl_context *context = stencil->grid->context;
    stencil->run.stream = context->bulk;
    OVL_TRY(ovl_halos_size(stencil));
    lay_out(stencil);
    OVL_TRY(ovl_group_agree(&context->world, allocate(stencil)));
    OVL_TRY(ovl_rungs_plan(stencil));
    divide_passes(stencil);
    OVL_TRY(ovl_residual_plan(stencil));
    OVL_TRY(ovl_totals_plan(stencil));
    return ovl_group_agree(&context->world, warm_up(stencil));
}

static void unbuild(ovl_stencil *stencil) {
    ovl_plan_dismantle(stencil);
    ovl_kernels_unload(stencil, stencil->build.kernels);
    stencil->build = (ovl_build){0};
    stencil->tuning = (ovl_tuning){0};
}

static ovl_status plan(ovl_stencil *stencil) {
    double start = MPI_Wtime();
    ovl_configs configs = {0};
    bool only_tiled;
    OVL_TRY(ovl_stencil_match(stencil)); /* the ranks may have picked different ones to plan */
    OVL_TRY(ovl_stencil_describe_rule(stencil, &only_tiled));
    if (ovl_schedule_sends(stencil))
        OVL_TRY(ovl_context_measure_link(stencil->grid->context));
    OVL_TRY(ovl_depth_list_configs(stencil, only_tiled, &configs));
    if (stencil->tune > 0 || configs.rivals) {
        ovl_status status = ovl_tuner_choose(stencil, &configs, start);
        if (!status)
            status = ovl_plan_assemble(stencil);
        /* The model's plan may do without what a rival has lacked. */
        if (stencil->tune > 0 || (status != OVL_ERR_MEMORY && status != OVL_ERR_COMPILE))
            return status;
        unbuild(stencil);
    }
    OVL_TRY(ovl_build_make(stencil, &(ovl_settings){*configs.of, stencil->asked.exchange}));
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
    for (int f = 0; f < stencil->spec.field_count; f++)
        stencil->fields[f]->stencils++;
    return OVL_OK;
}

/* NCCL's teardown waits without end for a graph that still exists, so graphs go first. */
void ovl_plan_dismantle(ovl_stencil *stencil) {
    ovl_device *device = &stencil->grid->context->device;
    ovl_graphs_drop(stencil);
    ovl_teardown_guard(stencil->grid->context);
    for (int i = 0; i < OVL_BATCHES_AHEAD; i++)
        if (stencil->plan.events[i])
            device->ops->event_destroy(device, stencil->plan.events[i]);
    if (stencil->plan.interiors_done)
        device->ops->event_destroy(device, stencil->plan.interiors_done);
    ovl_rungs_destroy(stencil);
    ovl_reducer_close(&stencil->plan.residual);
    ovl_memory_release(device, &stencil->plan.frame_memory);
    ovl_memory_release(device, &stencil->plan.point_memory);
    ovl_reducer_close(&stencil->plan.totals);
    ovl_transport_release(&stencil->grid->context->transport, &stencil->plan.control);
    ovl_memory_release(device, &stencil->plan.notices);
    for (int s = 0; s < stencil->set_count; s++) {
        ovl_memory_release(device, &stencil->plan.point_groups[s]);
        ovl_memory_release(device, &stencil->plan.point_values[s]);
    }
    for (int t = 0; t < stencil->spec.total_count; t++)
        ovl_memory_release(device, &stencil->plan.total_records[t]);
    stencil->plan = (ovl_plan){0};
    stencil->run = (ovl_run){0};
}

void ovl_stencil_unplan(ovl_stencil *stencil) {
    unbuild(stencil);
    for (int f = 0; f < stencil->spec.field_count; f++)
        stencil->fields[f]->stencils -= stencil->planned;
    ovl_rule_destroy(stencil->rule);
    stencil->rule = NULL;
    stencil->planned = false;
}
