/* A pass of even depth writes an even step into the other buffer, so frames cannot stay with the
 * buffers. They are kept apart, one for even steps and one for odd. */
#include "stencil/stencil.h"

#include <string.h>

static void add_wall(ovl_stencil *stencil, int axis, int side, char *values) {
    ovl_frames *frames = &stencil->frames;
    const ovl_box *tile = &stencil->grid->tile;
    int cell_bytes = ovl_type_bytes(stencil->spec.real), along = !axis;
    ovl_sides seams = ovl_grid_seams(stencil->grid, &(ovl_sides)OVL_ALL_SIDES(stencil->spec.depth));
    ovl_box box =
        ovl_box_grow(ovl_field_owned(stencil->field, stencil->grid->context->world.rank), &seams);
    box.lo[axis] = side ? tile->hi[axis] : tile->lo[axis] - 1;
    box.hi[axis] = box.lo[axis] + 1;
    for (int parity = 0; parity < 2; parity++) {
        int64_t first = parity * stencil->pass.frame_pitch[axis] + box.lo[along] - tile->lo[along];
        frames->views[frames->count][parity] =
            ovl_view_dense(&box, cell_bytes, values + first * cell_bytes);
    }
    frames->boxes[frames->count++] = box;
    stencil->pass.frame[axis][side] = values;
}

ovl_status ovl_frames_plan(ovl_stencil *stencil) {
    ovl_sides walls = ovl_grid_walls(stencil->grid, &(ovl_sides)OVL_ALL_SIDES(1));
    long long *pitch = stencil->pass.frame_pitch;
    int64_t cell_bytes = ovl_type_bytes(stencil->spec.real), cells = 0;
    for (int a = 0; a < 2; a++) {
        int64_t length = ovl_box_length(&stencil->grid->tile, !a);
        pitch[a] = ovl_round_up(length, OVL_FRAME_PAD) + (int64_t)2 * OVL_FRAME_PAD;
        cells += 2 * pitch[a] * (walls.lo[a] + walls.hi[a]);
    }
    OVL_TRY(ovl_memory_allocate(&stencil->grid->context->device, OVL_ON_DEVICE, cells * cell_bytes,
                                &stencil->frames.memory));
    int64_t at = OVL_FRAME_PAD;
    for (int a = 0; a < 2; a++) {
        for (int side = 0; side < 2; side++) {
            if (!(side ? walls.hi[a] : walls.lo[a]))
                continue;
            add_wall(stencil, a, side, (char *)stencil->frames.memory.data + at * cell_bytes);
            at += 2 * pitch[a];
        }
    }
    return OVL_OK;
}

static ovl_status copy_frame(ovl_stencil *stencil, int64_t step, bool keeping, void *stream) {
    const ovl_frames *frames = &stencil->frames;
    ovl_view field = ovl_field_view(stencil->field, stencil->field->current);
    ovl_copy copies[OVL_COUNT(frames->boxes)];
    for (int i = 0; i < frames->count; i++) {
        const ovl_view *kept = &frames->views[i][step % 2];
        copies[i] = keeping ? ovl_copy_box(kept, &field, &frames->boxes[i])
                            : ovl_copy_box(&field, kept, &frames->boxes[i]);
    }
    return ovl_context_copy(stencil->grid->context, copies, frames->count, stream);
}

ovl_status ovl_frames_keep(ovl_stencil *stencil, int64_t step, void *stream) {
    OVL_TRY(ovl_halo_fill_seams(stencil->halo, stream));
    if (!stencil->frames.alternate)
        OVL_TRY(copy_frame(stencil, step + 1, true, stream));
    return copy_frame(stencil, step, true, stream);
}

ovl_status ovl_frames_restore(ovl_stencil *stencil, void *stream) {
    return copy_frame(stencil, stencil->step, false, stream);
}

static ovl_status fill_walls(ovl_stencil *stencil, const char *name, ovl_value_fn value,
                             void *user) {
    OVL_NOT_NULL(value);
    OVL_REQUIRE(name && strcmp(name, stencil->rule.name) == 0,
                "`name` is not the evolving field, which is %s", stencil->rule.name);
    ovl_field *field = stencil->field;
    ovl_box owned = ovl_field_owned(field, stencil->grid->context->world.rank), layers[OVL_SIDES];
    ovl_sides walls = ovl_grid_walls(stencil->grid, &field->ghosts);
    int count = ovl_box_peel(&owned, &walls, layers);
    for (int i = 0; i < count; i++)
        OVL_TRY(ovl_field_fill_box(field, &layers[i], value, user));
    return OVL_OK;
}

static ovl_status keep_next(ovl_stencil *stencil) {
    ovl_context *context = stencil->grid->context;
    stencil->frames.alternate = true;
    OVL_TRY(ovl_frames_keep(stencil, stencil->step + 1, context->edge));
    return ovl_context_wait(context, context->edge);
}

ovl_status ovl_stencil_alternate_frame(ovl_stencil *stencil, const char *name, ovl_value_fn value,
                                       void *user) {
    OVL_NOT_NULL(stencil);
    OVL_TRY(ovl_stencil_expect(stencil, true));
    const ovl_group *world = &stencil->grid->context->world;
    stencil->field->current ^= 1; /* the frame passes through the spare buffer */
    ovl_status status = ovl_group_agree(world, fill_walls(stencil, name, value, user));
    if (!status)
        status = ovl_group_agree(world, keep_next(stencil));
    stencil->field->current ^= 1;
    return status;
}
