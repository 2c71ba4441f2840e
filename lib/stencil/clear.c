/* Where the fast sweeps may go. */
#include "stencil/stencil.h"

bool ovl_clear_is_fixed(const ovl_stencil *stencil, int side) {
    for (int m = 0; m < stencil->rule.spec.count; m++) {
        ovl_wall wall = stencil->members[m].field->walls[side];
        if (wall != OVL_WALL_CONSTANT && wall != OVL_WALL_UNTOUCHED)
            return false;
    }
    return true;
}

/* No strip may depend on both walls along x, so there must be a place to cut between them. */
static bool are_apart(const ovl_stencil *stencil, int steps, int chunk) {
    const ovl_pass *pass = &stencil->pass;
    return !pass->wall[0][0] || !pass->wall[0][1] ||
           pass->size[0] >= ovl_sweep_spread(&stencil->rule.spec, 0, steps) + chunk;
}

/* The fast sweeps know only some walls, do not wrap positions round a periodic axis, and read whole
 * chunks, which must lie within every array. */
ovl_box ovl_clear_find(const ovl_stencil *stencil, int steps) {
    const ovl_sweep_spec *spec = &stencil->rule.spec;
    const ovl_pass *pass = &stencil->pass;
    ovl_grain grain = stencil->grid->context->device.ops->sweeps->grain(spec, steps);
    bool takes_walls = grain.to_the_walls && are_apart(stencil, steps, grain.chunk);
    ovl_box clear = ovl_boxes_grown(stencil, stencil->pace.interval - 1);
    bool wraps = stencil->rule.uses_position;
    for (int a = 0; a < 2; a++) {
        int64_t cone[] = {(int64_t)steps * spec->reach[a][0], (int64_t)steps * spec->reach[a][1]};
        if (pass->wall[a][0])
            clear.lo[a] = takes_walls && ovl_clear_is_fixed(stencil, 2 * a) ? 0 : cone[0];
        else if (wraps && pass->first[a] == 0)
            clear.lo[a] = steps > 1 ? cone[0] : 0;
        if (pass->wall[a][1])
            clear.hi[a] = pass->size[a] -
                          (takes_walls && ovl_clear_is_fixed(stencil, 2 * a + 1) ? 0 : cone[1]);
        else if (wraps && pass->first[a] + pass->size[a] == pass->cells[a])
            clear.hi[a] = pass->size[a] - (steps > 1 ? cone[1] : 0);
    }
    for (int m = 0; m < spec->count; m++) {
        const ovl_member *member = &stencil->members[m];
        const ovl_field *field = member->field;
        const ovl_sides *room = member->in_place ? &field->ghosts : &field->storage.margin;
        const int *reach = steps > 1 ? spec->reach[0] : spec->members[m].reads[0];
        int64_t west = -(int64_t)(room->lo[0] / grain.chunk) * grain.chunk;
        int64_t east = (int64_t)pass->size[0] + room->hi[0];
        if (!member->in_place) /* its rows are padded */
            east = ovl_round_up(east, OVL_CHUNK_BYTES / field->element_bytes);
        east = ovl_round_down(east, grain.chunk);
        if (!(takes_walls && pass->wall[0][0]))
            clear.lo[0] = ovl_max(clear.lo[0], west + (int64_t)steps * reach[0]);
        if (!(takes_walls && pass->wall[0][1] && east >= pass->size[0]))
            clear.hi[0] = ovl_min(clear.hi[0], east - (int64_t)steps * reach[1]);
    }
    return clear;
}
