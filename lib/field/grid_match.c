/* Whether all ranks have the same grid, widths or box. */
#include "core/hash.h"
#include "field/grid.h"

#include <stdio.h>

/* One at a time only where they are known to differ, as there may be as many as ranks. */
static ovl_status match_cuts(const ovl_grid *grid) {
    const ovl_split *split = &grid->split;
    for (int a = 0; a < OVL_AXES; a++) {
        char name[64];
        for (int at = 1; at < split->layout[a]; at++) {
            snprintf(name, sizeof name, "the cuts on axis %d, at index %d", a, at);
            OVL_TRY(ovl_group_match(&grid->context->world,
                                    &(ovl_fact){name, ovl_split_cut(split, a, at)}, 1));
        }
    }
    return OVL_OK;
}

ovl_status ovl_grid_match(const ovl_grid *grid) {
    const ovl_split *split = &grid->split;
    ovl_fact facts[] = {{"the grid's number of axes", split->axes},
                        {"the grid's cells on axis 0", split->cells[0]},
                        {"the grid's cells on axis 1", split->cells[1]},
                        {"the grid's cells on axis 2", split->cells[2]},
                        {"whether axis 0 is periodic", split->periodic[0], OVL_AS_TRUTH},
                        {"whether axis 1 is periodic", split->periodic[1], OVL_AS_TRUTH},
                        {"whether axis 2 is periodic", split->periodic[2], OVL_AS_TRUTH},
                        {"the layout's ranks along axis 0", split->layout[0]},
                        {"the layout's ranks along axis 1", split->layout[1]}};
    OVL_TRY(ovl_group_match(&grid->context->world, facts, OVL_COUNT(facts)));
    uint64_t cuts = 0;
    for (int a = 0; a < OVL_AXES; a++)
        for (int at = 1; at < split->layout[a]; at++)
            cuts = ovl_hash_mix(cuts + OVL_HASH_STEP + ovl_split_cut(split, a, at));
    uint64_t common[] = {cuts, ~cuts}; /* each bit is in one of the two, if it is the same on all */
    OVL_TRY(ovl_group_reduce(&grid->context->world, common, 2, MPI_UINT64_T, MPI_BAND));
    return common[0] == ~common[1] ? OVL_OK : match_cuts(grid);
}

static ovl_status match_ends(const ovl_grid *grid, const char *name, const char *part,
                             const ovl_box *ends) {
    char names[OVL_SIDES][128];
    ovl_fact facts[OVL_SIDES];
    for (int side = 0; side < OVL_SIDES; side++) {
        int a = side / 2, high = side % 2;
        snprintf(names[side], sizeof *names, "%s, at the %s %s of axis %d", name,
                 high ? "high" : "low", part, a);
        facts[side] = (ovl_fact){names[side], high ? ends->hi[a] : ends->lo[a]};
    }
    return ovl_group_match(&grid->context->world, facts, OVL_SIDES);
}

ovl_status ovl_grid_match_sides(const ovl_grid *grid, const char *name, const ovl_sides *widths) {
    const int *lo = widths->lo, *hi = widths->hi;
    return match_ends(grid, name, "side", &(ovl_box){{lo[0], lo[1], lo[2]}, {hi[0], hi[1], hi[2]}});
}

ovl_status ovl_grid_match_box(const ovl_grid *grid, const char *name, const ovl_box *box) {
    return match_ends(grid, name, "end", box);
}
