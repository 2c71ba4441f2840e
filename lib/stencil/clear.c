/* Where the fast sweeps may go. */
#include "stencil/stencil.h"

/* The fast sweeps know no walls, do not wrap positions round a periodic axis, and read whole
 * chunks, which must lie within every array. */
ovl_box ovl_clear_find(const ovl_stencil *stencil, int steps, int chunk) {
    const ovl_sweep_spec *spec = &stencil->rule.spec;
    const ovl_pass *pass = &stencil->pass;
    ovl_box clear = ovl_boxes_grown(stencil, stencil->pace.interval - 1);
    bool wraps = stencil->rule.uses_position;
    for (int a = 0; a < 2; a++) {
        int64_t cone[] = {(int64_t)steps * spec->reach[a][0], (int64_t)steps * spec->reach[a][1]};
        if (pass->wall[a][0])
            clear.lo[a] = cone[0];
        else if (wraps && pass->first[a] == 0)
            clear.lo[a] = steps > 1 ? cone[0] : 0;
        if (pass->wall[a][1])
            clear.hi[a] = pass->size[a] - cone[1];
        else if (wraps && pass->first[a] + pass->size[a] == pass->cells[a])
            clear.hi[a] = pass->size[a] - (steps > 1 ? cone[1] : 0);
    }
    for (int m = 0; m < spec->count; m++) {
        const ovl_member *member = &stencil->members[m];
        const ovl_sides *room =
            member->in_place ? &member->field->ghosts : &member->field->storage.margin;
        const int *reach = steps > 1 ? spec->reach[0] : spec->members[m].reads[0];
        int64_t west = -(int64_t)(room->lo[0] / chunk) * chunk;
        int64_t east = ((int64_t)pass->size[0] + room->hi[0]) / chunk * chunk;
        clear.lo[0] = ovl_max(clear.lo[0], west + (int64_t)steps * reach[0]);
        clear.hi[0] = ovl_min(clear.hi[0], east - (int64_t)steps * reach[1]);
    }
    return clear;
}
