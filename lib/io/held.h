/* What a rank must load of a field: `owned`, and the values on its high seams. */
#ifndef OVL_IO_HELD_H
#define OVL_IO_HELD_H

#include "grid/box.h"

enum { OVL_HELD_PARTS = 1 << OVL_AXES };

/* Where a periodic axis ends, the values on the seam are the file's first. Gives the part, within
 * `framed`, that is held past the end on just the axes in the set `wrapped`. It may be empty. */
static inline ovl_box ovl_held_part(const ovl_field_info *field, int wrapped) {
    ovl_box part = field->owned;
    for (int a = 0; a < OVL_AXES; a++) {
        int64_t held = ovl_max(part.hi[a], field->tile.hi[a]);
        part.hi[a] = ovl_min(held, field->framed.hi[a]);
        if (wrapped >> a & 1) {
            part.lo[a] = 0;
            part.hi[a] = held - field->framed.hi[a];
        }
    }
    return part;
}

/* Where the rank holds a piece of that part. */
static inline ovl_box ovl_held_place(const ovl_field_info *field, int wrapped, ovl_box piece) {
    for (int a = 0; a < OVL_AXES; a++) {
        int64_t shift = wrapped >> a & 1 ? field->framed.hi[a] : 0;
        piece.lo[a] += shift;
        piece.hi[a] += shift;
    }
    return piece;
}

/* `framed` without the ghosts behind walls that were set, which hold no data. */
static inline ovl_box ovl_held_data(const ovl_field *field, const ovl_field_info *info) {
    ovl_box box = info->framed;
    for (int side = 0; side < OVL_SIDES; side++) {
        ovl_wall wall = OVL_WALL_UNTOUCHED;
        ovl_field_describe_wall(field, 1 << side, &wall, NULL);
        if (wall != OVL_WALL_UNTOUCHED && side % 2)
            box.hi[side / 2] = info->cells.hi[side / 2];
        else if (wall != OVL_WALL_UNTOUCHED)
            box.lo[side / 2] = info->cells.lo[side / 2];
    }
    return box;
}

#endif
