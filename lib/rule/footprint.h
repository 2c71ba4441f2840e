/* The cells of a field that a rule reads, as offsets from the cell that it updates. */
#ifndef OVL_RULE_FOOTPRINT_H
#define OVL_RULE_FOOTPRINT_H

#include "grid/box.h"
#include "kernels/common/pass.h"

enum { OVL_OFFSETS = 2 * OVL_MOST_REACH + 1 }; /* along an axis */

/* Starts zeroed, as that of a field that is not read. */
typedef struct {
    ovl_sides reach;
    bool read;
    bool onward[OVL_AXES]; /* some offset along the axis is not negative */
    /* For each dz and dy from the least possible: one more than how far the row is read to the west
     * and to the east, or 0 if it is not read. */
    signed char rows[OVL_OFFSETS][OVL_OFFSETS][2];
} ovl_footprint;

/* Adds those of a box of offsets that lie within a limit. */
void ovl_footprint_add(ovl_footprint *footprint, ovl_box offsets, const ovl_sides *limit);

/* The same for each of the footprints that has a bit. */
void ovl_footprints_add(ovl_footprint *footprints, uint32_t which, ovl_box offsets,
                        const ovl_sides *limit);

/* How far to one side it reaches in the rows of the plane dz = 0 from one dy to another; -1 if it
 * has none of them. */
int ovl_footprint_beside(const ovl_footprint *footprint, int first_dy, int last_dy, int side);

static inline bool ovl_footprint_is_empty(const ovl_footprint *footprint) {
    return !footprint->read;
}

/* All offsets within a reach. */
static inline ovl_box ovl_offsets_within(const ovl_sides *reach) {
    return ovl_box_grow((ovl_box){.hi = {1, 1, 1}}, reach);
}

#endif
