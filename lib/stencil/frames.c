/* A pass of even depth writes an even step into the other buffer, so frames cannot stay with the
 * buffers. They are kept apart, one for even steps and one for odd. */
#include "stencil/stencil.h"

/* A wall's ghosts, with the corners, and on past the tile as far as the halo goes. */
static ovl_box ghosts_behind(const ovl_stencil *stencil, int f, int side) {
    const ovl_grid *grid = stencil->grid;
    ovl_sides seams = ovl_grid_seams(grid, &stencil->plan.halos[f]);
    ovl_box box =
        ovl_box_grow(ovl_field_held(stencil->fields[f], grid->context->world.rank), &seams);
    int a = side / 2;
    if (side % 2)
        box.lo[a] = stencil->fields[f]->tile.hi[a];
    else
        box.hi[a] = grid->tile.lo[a];
    return box;
}

/* Places a plane's frames from `at` bytes into the memory, and returns their end. */
static int64_t place_frames(ovl_stencil *stencil, int plane, int64_t at) {
    int f = ovl_field_of(stencil, plane), element = stencil->fields[f]->element_bytes;
    ovl_frame *frame = &stencil->plan.frames[plane];
    *frame = (ovl_frame){0};
    for (int side = 0; side < OVL_SIDES; side++) {
        if (!stencil->plan.pass.wall[side / 2][side % 2])
            continue;
        ovl_box box = ghosts_behind(stencil, f, side);
        ovl_view view = ovl_view_dense(&box, element, stencil->plan.frame_memory.data);
        int64_t bytes = ovl_round_up(ovl_box_cells(&box) * element, OVL_CHUNK_BYTES);
        view.offset = at;
        stencil->plan.controls.boundaries[plane][side / 2][side % 2] =
            (ovl_boundary){.origin = ovl_view_offset(&view, stencil->grid->tile.lo),
                           .pitch = view.stride[1],
                           .slice_pitch = view.stride[2],
                           .odd = bytes};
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

static int64_t place_all(ovl_stencil *stencil) {
    int64_t bytes = 0;
    for (int plane = 0; plane < ovl_rule_planes(stencil->rule, OVL_IS_INPUT); plane++)
        bytes = place_frames(stencil, plane, bytes);
    return bytes;
}

static void set_boundary(ovl_stencil *stencil, int plane, int side) {
    int f = ovl_field_of(stencil, plane), a = side / 2;
    const ovl_field *field = stencil->fields[f];
    ovl_boundary *it = &stencil->plan.controls.boundaries[plane][a][side % 2];
    ovl_wall wall = field->walls[side];
    it->kind = stencil->rule->domain.walls[plane][side];
    if (wall == OVL_WALL_UNTOUCHED)
        return;
    int index = side * field->components + plane - stencil->spec.fields[f].plane;
    it->value = field->wall_values[index];
    it->addend = wall == OVL_WALL_LINEAR ? field->wall_addends[index] : -0.0;
    int64_t last = side % 2 ? ovl_box_length(&field->tile, a) - 1 : 0;
    int outward = ovl_wall_skips(wall, field->centring, a) ? 0 : 2 * (side % 2) - 1;
    it->slope = wall != OVL_WALL_COPY;
    it->pivot = (int)(it->slope ? 2 * last + outward : last);
}

bool ovl_frames_note_walls(ovl_stencil *stencil) {
    int64_t changes = 1;
    for (int f = 0; f < stencil->spec.field_count; f++)
        changes += stencil->fields[f]->wall_changes;
    if (changes == stencil->run.wall_changes)
        return false;
    for (int plane = 0; plane < stencil->spec.plane_count; plane++)
        for (int side = 0; side < OVL_SIDES; side++)
            set_boundary(stencil, plane, side);
    stencil->run.wall_changes = changes;
    return true;
}

ovl_status ovl_frames_plan(ovl_stencil *stencil) {
    ovl_device *device = &stencil->grid->context->device;
    ovl_plan *plan = &stencil->plan;
    OVL_TRY(ovl_memory_allocate(device, OVL_ON_DEVICE, place_all(stencil), &plan->frame_memory));
    place_all(stencil);
    plan->pass.frames = plan->frame_memory.data;
    plan->pass.boundaries = ((const ovl_controls *)plan->control.data)->boundaries;
    return OVL_OK;
}

bool ovl_frames_alternate(const ovl_stencil *stencil) {
    bool any = false;
    for (int f = 0; f < stencil->spec.changing; f++)
        any |= stencil->plan.frames[stencil->spec.fields[f].plane].alternate;
    return any;
}

/* Of a field's first plane, which has the others after it. */
static ovl_frame *frame_of(ovl_stencil *stencil, int f) {
    return &stencil->plan.frames[stencil->spec.fields[f].plane];
}

/* Lists the copies between a field's present array and the frame of a step. */
static int list_copies(ovl_stencil *stencil, int f, int64_t step, bool keeping, ovl_copy *copies) {
    int count = 0;
    for (int c = 0; c < stencil->fields[f]->components; c++) {
        const ovl_frame *frame = frame_of(stencil, f) + c;
        ovl_view array = ovl_field_component(stencil->fields[f], c);
        if (keeping)
            array.data = stencil->run.arrays.now[f];
        for (int i = 0; i < frame->count; i++) {
            const ovl_view *kept = &frame->views[i][step % 2];
            copies[count++] = keeping ? ovl_copy_box(kept, &array, &frame->boxes[i])
                                      : ovl_copy_box(&array, kept, &frame->boxes[i]);
        }
    }
    return count;
}

ovl_status ovl_frames_keep(ovl_stencil *stencil, bool sends_inputs) {
    const ovl_rungs *rungs = &stencil->plan.rungs;
    int rung = ovl_rung_for(stencil, stencil->run.left);
    void *stream = stencil->run.stream;
    OVL_TRY(ovl_halo_fill_seams(rungs->changing[rung], stream));
    OVL_TRY(ovl_arrays_equalise(stencil, stream));
    stencil->run.fresh = stencil->build.exchange.interval;
    if (sends_inputs && rungs->inputs[rung])
        OVL_TRY(ovl_halo_fill_seams(rungs->inputs[rung], stream));
    ovl_copy copies[2 * OVL_SIDES * OVL_MOST_FIELDS];
    int count = 0;
    for (int f = 0; f < stencil->spec.stored; f++) {
        count += list_copies(stencil, f, stencil->run.step, true, copies + count);
        if (!frame_of(stencil, f)->alternate)
            count += list_copies(stencil, f, stencil->run.step + 1, true, copies + count);
    }
    return ovl_context_copy(stencil->grid->context, copies, count, stream);
}

ovl_status ovl_frames_restore(ovl_stencil *stencil, void *stream) {
    ovl_copy copies[OVL_SIDES * OVL_MOST_FIELDS];
    int count = 0;
    for (int f = 0; f < stencil->spec.changing; f++)
        count += list_copies(stencil, f, stencil->run.step, false, copies + count);
    return ovl_context_copy(stencil->grid->context, copies, count, stream);
}

static ovl_status find_framed(const ovl_stencil *stencil, const char *name, int *f) {
    OVL_REQUIRE(!stencil->run.replayed,
                "a graph of yours holds a run of this stencil, so it cannot have a second frame");
    return ovl_spec_find_field(&stencil->spec, name, OVL_EVOLVES, f);
}

/* The second frame passes through the spare buffer, to be exchanged like the first. */
static ovl_status fill_spare(ovl_stencil *stencil, const char *name, ovl_value_fn value, void *user,
                             int *f) {
    OVL_NOT_NULL(value);
    OVL_TRY(find_framed(stencil, name, f));
    ovl_field spare = *stencil->fields[*f];
    spare.bound = ovl_field_spare(&spare).data;
    ovl_box owned = ovl_field_held(&spare, stencil->grid->context->world.rank), layers[OVL_SIDES];
    ovl_sides walls = ovl_grid_walls(stencil->grid, &spare.ghosts);
    int count = ovl_box_peel(&owned, &walls, layers);
    for (int i = 0; i < count; i++)
        OVL_TRY(ovl_field_fill_box(&spare, &layers[i], value, user));
    return ovl_context_settle(stencil->grid->context);
}

static ovl_status copy_and_wait(ovl_stencil *stencil, int f, int64_t step, bool keeping) {
    ovl_context *context = stencil->grid->context;
    ovl_copy copies[OVL_SIDES * OVL_MOST_FIELDS];
    int count = list_copies(stencil, f, step, keeping, copies);
    return ovl_context_copy_now(context, copies, count);
}

/* Keeps the wall ghosts of one of the field's buffers as the next step's frame. */
static ovl_status keep_next(ovl_stencil *stencil, int f, bool spare) {
    ovl_context *context = stencil->grid->context;
    if (!frame_of(stencil, f)->alternate)
        ovl_runs_forget(stencil);
    frame_of(stencil, f)->alternate = true;
    ovl_arrays_borrow(stencil);
    if (spare)
        stencil->run.arrays.now[f] = stencil->run.arrays.spare[f];
    context->timers.muted = true;
    ovl_status status = ovl_halo_fill_seams(stencil->plan.halo, context->edge);
    context->timers.muted = false;
    OVL_TRY(status);
    return copy_and_wait(stencil, f, stencil->run.step + 1, true);
}

ovl_status ovl_stencil_alternate_frame(ovl_stencil *stencil, const char *name, ovl_value_fn value,
                                       void *user) {
    OVL_NOT_NULL(stencil);
    OVL_TRY(ovl_stencil_expect(stencil, true));
    const ovl_group *world = &stencil->grid->context->world;
    int f = 0;
    OVL_TRY(ovl_group_agree(world, fill_spare(stencil, name, value, user, &f)));
    OVL_TRY(ovl_group_match(world, &(ovl_fact){"`name`", f, OVL_AS_WORD, name}, 1));
    return ovl_group_agree(world, keep_next(stencil, f, true));
}

/* Between runs the present step's frame is in the field, so its place here is free. */
static ovl_status copy_next_to_present(ovl_stencil *stencil, int f) {
    ovl_context *context = stencil->grid->context;
    ovl_copy copies[OVL_SIDES * OVL_MOST_FIELDS];
    int count = 0;
    for (int c = 0; c < stencil->fields[f]->components; c++) {
        const ovl_frame *frame = frame_of(stencil, f) + c;
        for (int i = 0; i < frame->count; i++)
            copies[count++] =
                ovl_copy_box(&frame->views[i][stencil->run.step % 2],
                             &frame->views[i][(stencil->run.step + 1) % 2], &frame->boxes[i]);
    }
    return ovl_context_copy(context, copies, count, context->edge);
}

ovl_status ovl_frames_flip(ovl_stencil *stencil) {
    ovl_context *context = stencil->grid->context;
    for (int f = 0; f < stencil->spec.changing; f++)
        if (frame_of(stencil, f)->alternate)
            OVL_TRY(copy_next_to_present(stencil, f));
    return ovl_context_await(context, context->edge);
}

static ovl_status swap(ovl_stencil *stencil, int f) {
    if (!frame_of(stencil, f)->alternate)
        return keep_next(stencil, f, false);
    OVL_TRY(copy_next_to_present(stencil, f));
    OVL_TRY(keep_next(stencil, f, false));
    return copy_and_wait(stencil, f, stencil->run.step, false);
}

ovl_status ovl_stencil_swap_frames(ovl_stencil *stencil, const char *name) {
    OVL_NOT_NULL(stencil);
    OVL_TRY(ovl_stencil_expect(stencil, true));
    ovl_context *context = stencil->grid->context;
    const ovl_group *world = &context->world;
    int f = 0;
    OVL_TRY(ovl_group_agree(world, find_framed(stencil, name, &f)));
    OVL_TRY(ovl_group_match(world, &(ovl_fact){"`name`", f, OVL_AS_WORD, name}, 1));
    OVL_TRY(ovl_group_agree(world, ovl_context_settle(context)));
    return ovl_group_agree(world, swap(stencil, f));
}
