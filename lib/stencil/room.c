/* The halos that a round needs, and room for them in the fields. */
#include "domain/budget.h"
#include "stencil/stencil.h"

/* A round of several steps takes all members over the same cone. */
static ovl_sides halo_of(const ovl_stencil *stencil, int m) {
    const ovl_sweep_spec *spec = &stencil->rule.spec;
    int steps = stencil->pace.interval * spec->depth;
    ovl_sides halo = {0};
    for (int a = 0; a < 2; a++) {
        const int *reach = steps > 1 ? spec->reach[a] : spec->members[m].needs[a];
        halo.lo[a] = steps * reach[0];
        halo.hi[a] = steps * reach[1];
    }
    return halo;
}

/* Two time levels get the same room, so that they can trade arrays. Sweeps read whole chunks. */
static ovl_sides room_for(const ovl_stencil *stencil, int m) {
    const ovl_sweep_spec *spec = &stencil->rule.spec;
    ovl_sides room =
        halo_of(stencil, spec->members[m].duty == OVL_REMEMBERS ? spec->members[m].source : m);
    room = ovl_sides_max(room, &stencil->members[m].halo);
    int chunk = stencil->grid->context->device.ops->sweeps->grain(spec, 1).chunk;
    room.lo[0] = (int)ovl_round_up(room.lo[0], chunk);
    room.hi[0] = (int)ovl_round_up(room.hi[0], chunk);
    return room;
}

static bool holds(const ovl_stencil *stencil, const ovl_field *field) {
    for (int m = 0; m < stencil->rule.spec.count; m++)
        if (stencil->members[m].field == field)
            return true;
    return false;
}

static ovl_status add_spares(ovl_stencil *stencil) {
    for (int m = 0; m < stencil->rule.spec.changing; m++)
        OVL_TRY(ovl_field_add_spare(stencil->members[m].field));
    return OVL_OK;
}

/* The halos that hold a field that moves are made anew, and so are the graphs that hold those. */
static ovl_status move(ovl_field *field, const ovl_sides *room) {
    ovl_context *context = field->grid->context;
    for (ovl_stencil *other = context->stencils; other; other = other->next)
        if (holds(other, field))
            ovl_graphs_drop(other);
    ovl_status status = ovl_group_agree(&context->world, ovl_field_deepen(field, room));
    if (!status)
        field->room = *room;
    else
        field->uneven = true;
    ovl_status followed = ovl_halo_follow(field);
    for (ovl_stencil *other = context->stencils; other; other = other->next) {
        if (!other->planned || other->lost || !holds(other, field))
            continue;
        if (!followed)
            followed = ovl_group_agree(&context->world, add_spares(other));
        if (!followed)
            followed = ovl_group_agree(&context->world, ovl_graphs_capture(other));
        other->lost = followed;
    }
    return status ? status : followed;
}

/* Whether a member's field must move on any rank, and with what room. */
static bool must_move(const ovl_stencil *stencil, int m, ovl_sides *room) {
    const ovl_field *field = stencil->members[m].field;
    *room = ovl_sides_max(room_for(stencil, m), &field->room);
    bool grows = false;
    for (int side = 0; side < 4; side++)
        grows |= ovl_split_has_seams(&stencil->grid->split, side / 2) &&
                 ovl_on_side(room, side) > ovl_on_side(&field->room, side);
    return grows && !stencil->members[m].in_place;
}

/* A member's two frames, its messages both ways, and its probes' records. */
static double trimming_bytes(const ovl_stencil *stencil, int m) {
    const ovl_grid *grid = stencil->grid;
    const ovl_context *context = grid->context;
    const ovl_member *member = &stencil->members[m];
    bool on_device = ovl_context_sends_from_device(context);
    ovl_sides sent = ovl_grid_seams(grid, &member->halo);
    for (int a = 0; a < 2; a++)
        if (!on_device || !ovl_grid_sends_along(grid, a))
            sent.lo[a] = sent.hi[a] = 0;
    ovl_box all = ovl_box_grow(ovl_field_owned(member->field, context->world.rank), &sent);
    int64_t around = ovl_box_cells(&all) - ovl_box_cells(&grid->tile);
    return 2 * (double)around * member->field->element_bytes + (double)ovl_probes_bytes(stencil, m);
}

/* The most that the plan adds at any time. A field that moves holds both arrays for a moment. */
static double plan_bytes(const ovl_stencil *stencil) {
    const ovl_sweep_spec *spec = &stencil->rule.spec;
    double moved = 0, peak = 0, later = 0;
    for (int m = 0; m < spec->count; m++) {
        const ovl_field *field = stencil->members[m].field;
        double array = (double)field->storage.bytes, spare = (double)field->buffers[1].bytes;
        ovl_sides room;
        ovl_storage deeper;
        if (must_move(stencil, m, &room) && ovl_field_would_move(field, &room, &deeper)) {
            moved += (double)deeper.bytes - spare;
            peak = fmax(peak, moved);
            moved -= array;
            array = (double)deeper.bytes;
            spare = 0;
        }
        later += (m < spec->changing ? array - spare : 0) + trimming_bytes(stencil, m);
    }
    return fmax(peak, moved + later);
}

ovl_status ovl_room_make(ovl_stencil *stencil) {
    ovl_context *context = stencil->grid->context;
    const ovl_sweep_spec *spec = &stencil->rule.spec;
    for (int m = 0; m < spec->count; m++)
        stencil->members[m].halo = halo_of(stencil, m);
    OVL_TRY(ovl_budget_check(context, "the stencil's plan, for second buffers, halos and probes,",
                             plan_bytes(stencil)));
    for (int m = 0; m < spec->count; m++) {
        ovl_sides room;
        if (must_move(stencil, m, &room))
            OVL_TRY(move(stencil->members[m].field, &room));
    }
    return ovl_group_agree(&context->world, add_spares(stencil));
}
