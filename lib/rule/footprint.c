#include "rule/footprint.h"

void ovl_footprint_add(ovl_footprint *footprint, ovl_box offsets, const ovl_sides *limit) {
    ovl_box all = ovl_offsets_within(limit);
    offsets = ovl_box_clip(offsets, &all);
    if (!ovl_box_cells(&offsets))
        return;
    footprint->read = true;
    ovl_sides reach;
    for (int a = 0; a < OVL_AXES; a++) {
        reach.lo[a] = (int)ovl_max(-offsets.lo[a], 0);
        reach.hi[a] = (int)ovl_max(offsets.hi[a] - 1, 0);
        footprint->onward[a] |= offsets.hi[a] > 0;
    }
    footprint->reach = ovl_sides_max(footprint->reach, &reach);
    for (ovl_box at = {0}; ovl_box_next_row(&offsets, &at);) {
        signed char *row = footprint->rows[OVL_MOST_REACH + at.lo[2]][OVL_MOST_REACH + at.lo[1]];
        for (int side = 0; side < 2; side++)
            row[side] = (signed char)ovl_max(row[side], ovl_on_side(&reach, side) + 1);
    }
}

void ovl_footprints_add(ovl_footprint *footprints, uint32_t which, ovl_box offsets,
                        const ovl_sides *limit) {
    for (; which; which &= which - 1)
        ovl_footprint_add(&footprints[__builtin_ctz(which)], offsets, limit);
}

int ovl_footprint_beside(const ovl_footprint *footprint, int first_dy, int last_dy, int side) {
    int64_t most = 0;
    for (int64_t dy = ovl_max(first_dy, -OVL_MOST_REACH); dy <= ovl_min(last_dy, OVL_MOST_REACH);
         dy++)
        most = ovl_max(most, footprint->rows[OVL_MOST_REACH][OVL_MOST_REACH + dy][side]);
    return (int)most - 1;
}
