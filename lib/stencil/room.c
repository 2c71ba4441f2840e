/* The halos that a round needs, and room for them in the fields. */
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

ovl_status ovl_room_make(ovl_stencil *stencil) {
    const ovl_sweep_spec *spec = &stencil->rule.spec;
    const ovl_group *world = &stencil->grid->context->world;
    for (int m = 0; m < spec->count; m++) {
        ovl_member *member = &stencil->members[m];
        ovl_field *field = member->field;
        member->halo = halo_of(stencil, m);
        ovl_sides room = ovl_sides_max(room_for(stencil, m), &field->room);
        bool grows = false;
        for (int side = 0; side < 4; side++)
            grows |= ovl_split_has_seams(&stencil->grid->split, side / 2) &&
                     ovl_on_side(&room, side) > ovl_on_side(&field->room, side);
        if (grows && !member->in_place)
            OVL_TRY(move(field, &room));
    }
    return ovl_group_agree(world, add_spares(stencil));
}
