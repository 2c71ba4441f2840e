/* Where the fast kernels may go. */
#include "stencil/stencil.h"

/* No strip may depend on both walls along x, so there must be a place to cut between them. */
static bool are_apart(const ovl_stencil *stencil, int steps, int chunk) {
    const ovl_pass *pass = &stencil->plan.pass;
    return !pass->wall[0][0] || !pass->wall[0][1] ||
           pass->size[0] >= ovl_rule_spread(stencil->rule, 0, steps) + chunk;
}

/* The fast kernels know only some walls, do not wrap positions round a periodic axis, and read
 * whole chunks, which must lie within every array. */
ovl_box ovl_fast_region(const ovl_stencil *stencil, int steps) {
    const ovl_rule *rule = stencil->rule;
    const ovl_pass *pass = &stencil->plan.pass;
    ovl_grain grain = stencil->codegen->grain(rule, steps);
    bool takes_walls = grain.to_the_walls && are_apart(stencil, steps, grain.chunk);
    ovl_box region = ovl_boxes_grown(stencil, stencil->build.exchange.interval - 1);
    bool wraps = rule->uses_position;
    for (int a = 0; a < 2; a++) {
        int64_t cone[] = {(int64_t)steps * rule->reach.lo[a], (int64_t)steps * rule->reach.hi[a]};
        if (pass->wall[a][0])
            region.lo[a] = takes_walls && ovl_rule_is_fixed(rule, 2 * a) ? 0 : cone[0];
        else if (wraps && pass->first[a] == 0)
            region.lo[a] = steps > 1 ? cone[0] : 0;
        if (pass->wall[a][1])
            region.hi[a] =
                pass->size[a] - (takes_walls && ovl_rule_is_fixed(rule, 2 * a + 1) ? 0 : cone[1]);
        else if (wraps && pass->first[a] + pass->size[a] == pass->cells[a])
            region.hi[a] = pass->size[a] - (steps > 1 ? cone[1] : 0);
    }
    for (int f = 0; f < stencil->spec.field_count; f++) {
        const ovl_field *field = stencil->fields[f];
        const ovl_sides *margin = stencil->in_place[f] ? &field->ghosts : &field->storage.margin;
        const ovl_sides *reach = steps > 1 ? &rule->reach : ovl_rule_reads(rule, f);
        int64_t west = -(int64_t)(margin->lo[0] / grain.chunk) * grain.chunk;
        int64_t east = (int64_t)pass->size[0] + margin->hi[0];
        if (!stencil->in_place[f]) /* its rows are padded */
            east = ovl_round_up(east, OVL_CHUNK_BYTES / field->element_bytes);
        east = ovl_round_down(east, grain.chunk);
        if (!(takes_walls && pass->wall[0][0]))
            region.lo[0] = ovl_max(region.lo[0], west + (int64_t)steps * reach->lo[0]);
        if (!(takes_walls && pass->wall[0][1] && east >= pass->size[0]))
            region.hi[0] = ovl_min(region.hi[0], east - (int64_t)steps * reach->hi[0]);
    }
    return region;
}
