/* The boxes that passes compute, in the tile's coordinates. */
#include "stencil/stencil.h"

ovl_box ovl_boxes_grown(const ovl_stencil *stencil, int later_passes) {
    ovl_sides needed = {0};
    for (int a = 0; a < 2; a++) {
        needed.lo[a] = later_passes * stencil->build.config.depth * stencil->rule->reach.lo[a];
        needed.hi[a] = later_passes * stencil->build.config.depth * stencil->rule->reach.hi[a];
    }
    needed = ovl_grid_seams(stencil->grid, &needed);
    return ovl_box_grow(
        (ovl_box){.hi = {stencil->plan.pass.size[0], stencil->plan.pass.size[1], 1}}, &needed);
}

/* Before an exchange the edges hold all that is sent, and after one all that reads a ghost. Along x
 * they are widened, so that the interior suits the fast kernels, and they too if little is missing.
 */
void ovl_boxes_divide(ovl_stencil *stencil, ovl_grain grain) {
    bool before = stencil->build.exchange.schedule == OVL_SCHEDULE_EDGES_FIRST;
    int steps = stencil->build.config.depth * (before ? stencil->build.exchange.interval : 1);
    int columns = stencil->plan.pass.size[0], rim[2];
    for (int a = 0; a < 2; a++)
        rim[a] = steps * (int)ovl_max(stencil->rule->reach.lo[a], stencil->rule->reach.hi[a]);
    if (2 * rim[0] >= grain.least)
        rim[0] = (int)ovl_max(rim[0], grain.least);
    int64_t east = rim[0] ? ovl_max(columns - rim[0], 0) / grain.start * grain.start : columns;
    ovl_sides thickness = {{(int)ovl_round_up(rim[0], grain.start), rim[1]},
                           {(int)(columns - east), rim[1]}};
    ovl_box box = ovl_boxes_grown(stencil, before ? 0 : stencil->build.exchange.interval - 1);
    for (int a = 0; a < 2; a++) {
        thickness.lo[a] -= (int)box.lo[a];
        thickness.hi[a] += (int)box.hi[a] - stencil->plan.pass.size[a];
    }
    thickness = ovl_grid_seams(stencil->grid, &thickness);
    ovl_halves *halves = &stencil->plan.halves;
    halves->edge_count = ovl_box_peel(&box, &thickness, halves->edges);
    halves->interior = box;
    halves->exchange_seconds = ovl_schedule_exchange_seconds(stencil);
}
