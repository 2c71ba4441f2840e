#include "stencil/stencil.h"

#include <string.h>

/* What a deep halo may add to the two buffers when the depth is automatic. */
#define SPARE_SHARE 0.08
#define SPARE_BYTES 64e6

/* Ghosts in both buffers, and as much again in messages. The same on all ranks. */
static bool halo_is_modest(const ovl_stencil *stencil, const ovl_box *largest, int depth) {
    const ovl_split *split = &stencil->grid->split;
    double cell_bytes = ovl_type_bytes(stencil->spec.real), grown = cell_bytes;
    for (int a = 0; a < 2; a++) {
        bool seam = ovl_split_thinnest(split, a) != INT64_MAX;
        grown *= (double)ovl_box_length(largest, a) + (seam ? 2.0 * depth : 0);
    }
    double buffer = cell_bytes * (double)ovl_box_cells(largest);
    return 4 * (grown - buffer) <= 2 * buffer * SPARE_SHARE + SPARE_BYTES;
}

static int choose_depth(const ovl_stencil *stencil) {
    const ovl_sweep_ops *sweeps = stencil->grid->context->device.ops->sweeps;
    int64_t depth = stencil->spec.depth;
    if (!depth) {
        ovl_box largest = ovl_split_largest(&stencil->grid->split);
        depth =
            sweeps->usual_depth(stencil->spec.real, stencil->spec.tested, ovl_box_cells(&largest));
        while (depth > 1 && !halo_is_modest(stencil, &largest, (int)depth))
            depth--;
    }
    for (int a = 0; a < 2; a++)
        depth = ovl_min(depth, ovl_split_thinnest(&stencil->grid->split, a));
    if (stencil->field->stencils)
        depth = ovl_min(depth, stencil->field->pinned_depth);
    return (int)ovl_min(depth, sweeps->most_depth);
}

/* An edge is as thick as the halo, so that it holds all that is sent and all that reads a ghost.
 * Along x it is widened to a whole patch, which costs no more to sweep. */
static void divide_tile(ovl_stencil *stencil) {
    ovl_grain grain = stencil->grid->context->device.ops->sweeps->grain(&stencil->spec);
    int depth = stencil->spec.depth, columns = stencil->pass.size[0];
    int64_t least = ovl_max(depth, grain.width - grain.align + 1);
    int64_t east = ovl_max(columns - least, 0) / grain.align * grain.align;
    ovl_sides thickness = {{(int)ovl_round_up(least, grain.align), depth},
                           {(int)(columns - east), depth}};
    thickness = ovl_grid_seams(stencil->grid, &thickness);
    stencil->whole = stencil->interior = (ovl_box){.hi = {columns, stencil->pass.size[1], 1}};
    stencil->edge_count = ovl_box_peel(&stencil->interior, &thickness, stencil->edges);
}

static ovl_status allocate(ovl_stencil *stencil) {
    ovl_device *device = &stencil->grid->context->device;
    ovl_field *field = stencil->field;
    OVL_TRY(ovl_memory_allocate(device, OVL_ON_DEVICE, sizeof(ovl_control), &stencil->control));
    OVL_TRY(ovl_memory_allocate(device, OVL_ON_HOST, sizeof(ovl_mailbox), &stencil->mailbox));
    for (int i = 0; i < OVL_BATCHES_AHEAD; i++)
        OVL_TRY(device->ops->event_create(device, &stencil->events[i]));
    stencil->pass = (ovl_pass){
        .pitch = field->storage.stride[1] / field->storage.stride[0],
        .size = {(int)ovl_box_length(&stencil->grid->tile, 0),
                 (int)ovl_box_length(&stencil->grid->tile, 1)},
        .control = stencil->control.data,
    };
    divide_tile(stencil);
    return ovl_frames_plan(stencil);
}

static ovl_status capture(ovl_stencil *stencil, int buffer, bool tested) {
    ovl_context *context = stencil->grid->context;
    ovl_device *device = &context->device;
    int current = stencil->field->current, depth = stencil->spec.depth;
    OVL_TRY(device->ops->capture_begin(device, context->bulk));
    stencil->field->current = buffer;
    ovl_status status = OVL_OK;
    for (int p = 0; p < OVL_GRAPH_PASSES && !status; p++)
        status = ovl_pass_queue(stencil, p * depth, depth, tested);
    stencil->field->current = current;
    ovl_status ended =
        device->ops->capture_end(device, context->bulk, &stencil->graphs[buffer][tested]);
    if (status || ended)
        return OVL_FAIL(OVL_ERR_DEVICE, "%s; OVERLAP_GRAPH=0 runs without graphs",
                        ovl_error_message());
    return OVL_OK;
}

/* Connections are made outside any capture, where some network plug-ins fail to make them. */
static ovl_status warm_up(ovl_stencil *stencil) {
    ovl_context *context = stencil->grid->context;
    if (stencil->spec.tested)
        OVL_TRY(ovl_pass_sum(stencil, stencil->spec.depth));
    OVL_TRY(ovl_context_wait(context, context->bulk));
    for (int buffer = 0; buffer < 2 && stencil->graph; buffer++)
        for (int tested = 0; tested <= stencil->spec.tested; tested++)
            OVL_TRY(capture(stencil, buffer, tested));
    return ovl_context_wait(context, context->bulk);
}

static ovl_status deepen(ovl_field *field, int depth) {
    const ovl_group *world = &field->grid->context->world;
    ovl_sides before = field->storage.margin;
    ovl_status status = ovl_group_agree(world, ovl_field_deepen(field, depth));
    int moved = memcmp(&before, &field->storage.margin, sizeof before) != 0;
    OVL_TRY(ovl_group_reduce(world, &moved, 1, MPI_INT, MPI_MAX));
    ovl_status followed = moved ? ovl_halo_follow(field) : OVL_OK;
    return followed ? followed : status;
}

static ovl_status plan(ovl_stencil *stencil) {
    ovl_context *context = stencil->grid->context;
    stencil->spec.depth = choose_depth(stencil);
    OVL_TRY(ovl_program_build(stencil));
    OVL_TRY(deepen(stencil->field, stencil->spec.depth));
    OVL_TRY(ovl_group_agree(&context->world, allocate(stencil)));
    OVL_TRY(ovl_halo_plan_deep(stencil->field, stencil->spec.depth, &stencil->halo));
    stencil->residual = (ovl_reducer){
        context, {{{.operation = OVL_CHANGE_NORM, .type = stencil->spec.real}}}, .count = 1};
    OVL_TRY(ovl_reducer_open(&stencil->residual));
    if (stencil->schedule == OVL_SCHEDULE_AUTO) /* with no message there is nothing to hide */
        stencil->schedule =
            stencil->halo->exchange.count ? OVL_SCHEDULE_EDGES_FIRST : OVL_SCHEDULE_SERIAL;
    stencil->graph &= context->device.ops->capture_begin &&
                      (!context->connected || context->transport.ops->on_stream);
    return ovl_group_agree(&context->world, warm_up(stencil));
}

ovl_status ovl_stencil_plan(ovl_stencil *stencil) {
    OVL_NOT_NULL(stencil);
    OVL_TRY(ovl_stencil_expect(stencil, false));
    OVL_TRY(
        ovl_group_agree(&stencil->grid->context->world, ovl_stencil_check_field(stencil->field)));
    ovl_status status = plan(stencil);
    if (status) {
        ovl_stencil_unplan(stencil);
        return status;
    }
    stencil->planned = true;
    if (!stencil->field->stencils++)
        stencil->field->pinned_depth = stencil->spec.depth;
    return OVL_OK;
}

/* NCCL's teardown waits without end for a graph that still exists, so graphs go first. */
void ovl_stencil_unplan(ovl_stencil *stencil) {
    ovl_device *device = &stencil->grid->context->device;
    for (int buffer = 0; buffer < 2; buffer++)
        for (int tested = 0; tested < 2; tested++)
            if (stencil->graphs[buffer][tested])
                device->ops->graph_destroy(device, stencil->graphs[buffer][tested]);
    for (int i = 0; i < OVL_BATCHES_AHEAD; i++)
        if (stencil->events[i])
            device->ops->event_destroy(device, stencil->events[i]);
    if (stencil->program)
        device->ops->sweeps->unload(device, stencil->program);
    ovl_halo_destroy(stencil->halo);
    ovl_memory_release(device, &stencil->frames.memory);
    ovl_reducer_close(&stencil->residual);
    ovl_memory_release(device, &stencil->control);
    ovl_memory_release(device, &stencil->mailbox);
    if (stencil->planned)
        stencil->field->stencils--;
    size_t kept = offsetof(ovl_stencil, planned);
    memset((char *)stencil + kept, 0, sizeof *stencil - kept);
}
