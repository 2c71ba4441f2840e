/* The boxes that passes compute, in the tile's coordinates. */
#include "stencil/stencil.h"

ovl_box ovl_boxes_grown(const ovl_stencil *stencil, int later_passes) {
    const ovl_sweep_spec *spec = &stencil->rule.spec;
    ovl_sides needed = {0};
    for (int a = 0; a < 2; a++) {
        needed.lo[a] = later_passes * spec->depth * spec->reach[a][0];
        needed.hi[a] = later_passes * spec->depth * spec->reach[a][1];
    }
    needed = ovl_grid_seams(stencil->grid, &needed);
    return ovl_box_grow((ovl_box){.hi = {stencil->pass.size[0], stencil->pass.size[1], 1}},
                        &needed);
}

/* Before an exchange the edges hold all that is sent, and after one all that reads a ghost. Along x
 * they are widened, so that the interior suits the fast sweeps, and they too if little is missing.
 */
void ovl_boxes_divide(ovl_stencil *stencil, ovl_grain grain) {
    const ovl_sweep_spec *spec = &stencil->rule.spec;
    bool before = stencil->pace.schedule == OVL_SCHEDULE_EDGES_FIRST;
    int steps = spec->depth * (before ? stencil->pace.interval : 1);
    int columns = stencil->pass.size[0], rim[2];
    for (int a = 0; a < 2; a++)
        rim[a] = steps * (int)ovl_max(spec->reach[a][0], spec->reach[a][1]);
    if (2 * rim[0] >= grain.least)
        rim[0] = (int)ovl_max(rim[0], grain.least);
    int64_t east = rim[0] ? ovl_max(columns - rim[0], 0) / grain.start * grain.start : columns;
    ovl_sides thickness = {{(int)ovl_round_up(rim[0], grain.start), rim[1]},
                           {(int)(columns - east), rim[1]}};
    ovl_box box = ovl_boxes_grown(stencil, before ? 0 : stencil->pace.interval - 1);
    for (int a = 0; a < 2; a++) {
        thickness.lo[a] -= (int)box.lo[a];
        thickness.hi[a] += (int)box.hi[a] - stencil->pass.size[a];
    }
    thickness = ovl_grid_seams(stencil->grid, &thickness);
    ovl_halves *halves = &stencil->halves;
    halves->edge_count = ovl_box_peel(&box, &thickness, halves->edges);
    halves->interior = box;
    halves->exchange_seconds = ovl_model_exchange_seconds(stencil);
}
