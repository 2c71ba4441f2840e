/* Where the fast kernels may go. */
#include "stencil/stencil.h"

/* No strip may depend on both walls along x, so there must be a place to cut between them. And no
 * ghost may show another. */
static bool can_take_walls(const ovl_pass *pass, const ovl_rule *rule, int steps, ovl_grain grain) {
    return grain.to_the_walls && !rule->thin &&
           (!pass->wall[0][0] || !pass->wall[0][1] ||
            pass->size[0] >= ovl_rule_spread(rule, 0, steps) + grain.chunk);
}

/* The fast kernels read whole chunks, which must lie within every array. Those that fuse read all
 * planes over the same cone. */
static void keep_within(const ovl_stencil *stencil, const ovl_rule *rule, int plane, int steps,
                        bool takes_walls, ovl_box *region) {
    const ovl_pass *pass = &stencil->plan.pass;
    int f = ovl_field_of(stencil, plane), chunk = stencil->codegen->grain(rule, steps).chunk;
    const ovl_field *field = stencil->fields[f];
    const ovl_sides *margin = stencil->in_place[f] ? &field->ghosts : &field->storage.margin;
    const ovl_sides *reach = steps > 1 || rule->staged ? &rule->reach : &rule->needs[plane];
    int64_t columns = ovl_box_length(&field->tile, 0), east = columns + margin->hi[0];
    if (!stencil->in_place[f] && !rule->fields[plane].interleaved) /* its rows are padded */
        east = ovl_round_up(east, OVL_CHUNK_BYTES / field->element_bytes);
    ovl_box array = {{-(int64_t)(margin->lo[0] / chunk) * chunk}, {ovl_round_down(east, chunk)}};
    for (int a = 1; a < OVL_AXES; a++) {
        array.lo[a] = -margin->lo[a];
        array.hi[a] = ovl_box_length(&field->tile, a) + margin->hi[a];
    }
    for (int a = 0; a < OVL_AXES; a++) {
        if (!(takes_walls && pass->wall[a][0]))
            region->lo[a] = ovl_max(region->lo[a], array.lo[a] + (int64_t)steps * reach->lo[a]);
        if (!(takes_walls && pass->wall[a][1] && (a || array.hi[0] >= columns)))
            region->hi[a] = ovl_min(region->hi[a], array.hi[a] - (int64_t)steps * reach->hi[a]);
    }
}

/* Some know no walls, or do not wrap positions round a periodic axis. */
ovl_box ovl_fast_region(const ovl_stencil *stencil, const ovl_rule *rule, int steps) {
    const ovl_pass *pass = &stencil->plan.pass;
    ovl_grain grain = stencil->codegen->grain(rule, steps);
    bool takes_walls = can_take_walls(pass, rule, steps, grain);
    ovl_box region = ovl_round_grown(&stencil->plan.round,
                                     ovl_round_steps(stencil) - stencil->build.config.depth);
    bool wraps = rule->uses_position && !grain.wraps, in_ghosts = steps > 1 || rule->staged;
    for (int a = 0; a < OVL_AXES; a++) {
        int64_t cone[] = {(int64_t)steps * rule->reach.lo[a], (int64_t)steps * rule->reach.hi[a]};
        if (pass->wall[a][0])
            region.lo[a] = takes_walls ? 0 : cone[0];
        else if (wraps && pass->first[a] == 0)
            region.lo[a] = in_ghosts ? cone[0] : 0;
        if (pass->wall[a][1])
            region.hi[a] =
                pass->size[a] + (takes_walls ? ovl_on_faces(rule->centring, a) : -cone[1]);
        else if (wraps && pass->first[a] + pass->size[a] == pass->cells[a])
            region.hi[a] = pass->size[a] - (in_ghosts ? cone[1] : 0);
    }
    for (int plane = 0; plane < rule->field_count; plane++)
        if (ovl_rule_stores(rule, plane))
            keep_within(stencil, rule, plane, steps, takes_walls, &region);
    return region;
}
