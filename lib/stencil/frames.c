/* A pass of even depth writes an even step into the other buffer, so frames cannot stay with the
 * buffers. They are kept apart, one for even steps and one for odd. */
#include "stencil/stencil.h"

/* A wall's ghosts, with the corners, and on past the tile as far as the halo goes. */
static ovl_box ghosts_behind(const ovl_stencil *stencil, const ovl_member *member, int side) {
    const ovl_grid *grid = stencil->grid;
    ovl_sides seams = ovl_grid_seams(grid, &member->halo);
    ovl_box box = ovl_box_grow(ovl_field_owned(member->field, grid->context->world.rank), &seams);
    int a = side / 2;
    if (side % 2)
        box.lo[a] = grid->tile.hi[a];
    else
        box.hi[a] = grid->tile.lo[a];
    return box;
}

/* Places a member's frames from `at` bytes into the memory, and returns their end. */
static int64_t place_frames(ovl_stencil *stencil, int m, int64_t at, ovl_behind behind[2][2]) {
    ovl_member *member = &stencil->members[m];
    const ovl_field *field = member->field;
    ovl_frame *frame = &member->frame;
    *frame = (ovl_frame){0};
    for (int side = 0; side < 4; side++) {
        if (!stencil->pass.wall[side / 2][side % 2])
            continue;
        ovl_box box = ghosts_behind(stencil, member, side);
        ovl_view view = ovl_view_dense(&box, field->element_bytes, stencil->frames.data);
        int64_t bytes = ovl_round_up(ovl_box_cells(&box) * field->element_bytes, OVL_CHUNK_BYTES);
        view.offset = at;
        behind[side / 2][side % 2] =
            (ovl_behind){field->walls[side], field->wall_values ? field->wall_values[side] : 0,
                         ovl_view_offset(&view, stencil->grid->tile.lo), view.stride[1], bytes};
        if (!bytes)
            continue;
        for (int parity = 0; parity < 2; parity++, at += bytes) {
            view.offset = at;
            frame->views[frame->count][parity] = view;
        }
        frame->boxes[frame->count++] = box;
    }
    return at;
}

static int64_t place_all(ovl_stencil *stencil, ovl_behind behind[][2][2]) {
    int64_t bytes = 0;
    for (int m = 0; m < stencil->rule.spec.count; m++)
        bytes = place_frames(stencil, m, bytes, behind[m]);
    return bytes;
}

ovl_status ovl_frames_plan(ovl_stencil *stencil) {
    ovl_context *context = stencil->grid->context;
    ovl_behind behind[OVL_MOST_MEMBERS][2][2] = {0};
    OVL_TRY(ovl_memory_allocate(&context->device, OVL_ON_DEVICE, place_all(stencil, behind),
                                &stencil->frames));
    place_all(stencil, behind);
    OVL_TRY(ovl_memory_allocate(&context->device, OVL_ON_DEVICE, sizeof behind, &stencil->behind));
    stencil->pass.frames = stencil->frames.data;
    stencil->pass.behind = stencil->behind.data;
    return ovl_context_upload(context, stencil->behind.data, behind, sizeof behind);
}

/* Lists the copies between a member's present array and the frame of a step. */
static int list_copies(const ovl_stencil *stencil, int m, int64_t step, bool keeping,
                       ovl_copy *copies) {
    const ovl_frame *frame = &stencil->members[m].frame;
    ovl_view array = ovl_field_view(stencil->members[m].field);
    if (keeping)
        array.data = stencil->arrays.now[m];
    for (int i = 0; i < frame->count; i++) {
        const ovl_view *kept = &frame->views[i][step % 2];
        copies[i] = keeping ? ovl_copy_box(kept, &array, &frame->boxes[i])
                            : ovl_copy_box(&array, kept, &frame->boxes[i]);
    }
    return frame->count;
}

ovl_status ovl_frames_keep(ovl_stencil *stencil, void *stream) {
    OVL_TRY(ovl_halo_fill_seams(stencil->halo, stream));
    stencil->fresh = stencil->pace.interval;
    if (stencil->input_halo)
        OVL_TRY(ovl_halo_fill_seams(stencil->input_halo, stream));
    ovl_copy copies[2 * 4 * OVL_MOST_MEMBERS];
    int count = 0;
    for (int m = 0; m < stencil->rule.spec.count; m++) {
        count += list_copies(stencil, m, stencil->step, true, copies + count);
        if (!stencil->members[m].frame.alternate)
            count += list_copies(stencil, m, stencil->step + 1, true, copies + count);
    }
    return ovl_context_copy(stencil->grid->context, copies, count, stream);
}

ovl_status ovl_frames_restore(ovl_stencil *stencil, void *stream) {
    ovl_copy copies[4 * OVL_MOST_MEMBERS];
    int count = 0;
    for (int m = 0; m < stencil->rule.spec.changing; m++)
        count += list_copies(stencil, m, stencil->step, false, copies + count);
    return ovl_context_copy(stencil->grid->context, copies, count, stream);
}

/* The second frame passes through the spare buffer, to be exchanged like the first. */
static ovl_status fill_spare(ovl_stencil *stencil, const char *name, ovl_value_fn value, void *user,
                             int *m) {
    OVL_NOT_NULL(value);
    OVL_TRY(ovl_rule_find_evolving(&stencil->rule, name, m));
    ovl_field spare = *stencil->members[*m].field;
    spare.bound = ovl_field_spare(&spare).data;
    ovl_box owned = ovl_field_owned(&spare, stencil->grid->context->world.rank), layers[OVL_SIDES];
    ovl_sides walls = ovl_grid_walls(stencil->grid, &spare.ghosts);
    int count = ovl_box_peel(&owned, &walls, layers);
    for (int i = 0; i < count; i++)
        OVL_TRY(ovl_field_fill_box(&spare, &layers[i], value, user));
    return ovl_context_settle(stencil->grid->context);
}

static ovl_status copy_and_wait(ovl_stencil *stencil, int m, int64_t step, bool keeping) {
    ovl_context *context = stencil->grid->context;
    ovl_copy copies[4];
    int count = list_copies(stencil, m, step, keeping, copies);
    return ovl_context_copy_now(context, copies, count);
}

/* Keeps the wall ghosts of one of the member's buffers as the next step's frame. */
static ovl_status keep_next(ovl_stencil *stencil, int m, bool spare) {
    ovl_context *context = stencil->grid->context;
    stencil->members[m].frame.alternate = true;
    ovl_arrays_borrow(stencil);
    if (spare)
        stencil->arrays.now[m] = stencil->arrays.spare[m];
    context->timers.muted = true;
    ovl_status status = ovl_halo_fill_seams(stencil->halo, context->edge);
    context->timers.muted = false;
    OVL_TRY(status);
    return copy_and_wait(stencil, m, stencil->step + 1, true);
}

ovl_status ovl_stencil_alternate_frame(ovl_stencil *stencil, const char *name, ovl_value_fn value,
                                       void *user) {
    OVL_NOT_NULL(stencil);
    OVL_TRY(ovl_stencil_expect(stencil, true));
    const ovl_group *world = &stencil->grid->context->world;
    int m = 0;
    OVL_TRY(ovl_group_agree(world, fill_spare(stencil, name, value, user, &m)));
    OVL_TRY(ovl_group_match(world, &(ovl_fact){"`name`", m, OVL_AS_WORD, name}, 1));
    return ovl_group_agree(world, keep_next(stencil, m, true));
}

/* Between runs the present step's frame is in the field, so its place here is free. */
static ovl_status copy_next_to_present(ovl_stencil *stencil, int m) {
    ovl_context *context = stencil->grid->context;
    const ovl_frame *frame = &stencil->members[m].frame;
    ovl_copy copies[4];
    for (int i = 0; i < frame->count; i++)
        copies[i] = ovl_copy_box(&frame->views[i][stencil->step % 2],
                                 &frame->views[i][(stencil->step + 1) % 2], &frame->boxes[i]);
    return ovl_context_copy(context, copies, frame->count, context->edge);
}

ovl_status ovl_frames_flip(ovl_stencil *stencil) {
    ovl_context *context = stencil->grid->context;
    for (int m = 0; m < stencil->rule.spec.changing; m++)
        if (stencil->members[m].frame.alternate)
            OVL_TRY(copy_next_to_present(stencil, m));
    return ovl_context_wait(context, context->edge);
}

static ovl_status swap(ovl_stencil *stencil, int m) {
    if (!stencil->members[m].frame.alternate)
        return keep_next(stencil, m, false);
    OVL_TRY(copy_next_to_present(stencil, m));
    OVL_TRY(keep_next(stencil, m, false));
    return copy_and_wait(stencil, m, stencil->step, false);
}

ovl_status ovl_stencil_swap_frames(ovl_stencil *stencil, const char *name) {
    OVL_NOT_NULL(stencil);
    OVL_TRY(ovl_stencil_expect(stencil, true));
    ovl_context *context = stencil->grid->context;
    const ovl_group *world = &context->world;
    int m = 0;
    OVL_TRY(ovl_group_agree(world, ovl_rule_find_evolving(&stencil->rule, name, &m)));
    OVL_TRY(ovl_group_match(world, &(ovl_fact){"`name`", m, OVL_AS_WORD, name}, 1));
    OVL_TRY(ovl_group_agree(world, ovl_context_settle(context)));
    return ovl_group_agree(world, swap(stencil, m));
}
