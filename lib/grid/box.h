/* Arithmetic on boxes. */
#ifndef OVL_GRID_BOX_H
#define OVL_GRID_BOX_H

#include "core/status.h"

enum { OVL_SIDES = 2 * OVL_AXES };

static inline int64_t ovl_divide_up(int64_t a, int64_t b) {
    return (a + b - 1) / b;
}

static inline int64_t ovl_round_up(int64_t a, int64_t b) {
    return ovl_divide_up(a, b) * b;
}

/* The length of equal pieces, none longer than `most`. */
static inline int ovl_piece_of(int64_t length, int64_t most) {
    int64_t pieces = ovl_divide_up(length, ovl_max(most, 1));
    return (int)ovl_divide_up(length, ovl_max(pieces, 1));
}

static inline int64_t ovl_box_length(const ovl_box *box, int axis) {
    return box->hi[axis] - box->lo[axis];
}

/* Sides count low then high, for each axis. */
static inline int ovl_on_side(const ovl_sides *widths, int side) {
    return side % 2 ? widths->hi[side / 2] : widths->lo[side / 2];
}

ovl_sides ovl_sides_max(ovl_sides widths, const ovl_sides *others);

/* 0 for an empty box. */
int64_t ovl_box_cells(const ovl_box *box);

/* A cell's place in a dense array of the box. */
int64_t ovl_box_index(const ovl_box *box, const int64_t cell[OVL_AXES]);

bool ovl_box_contains(const ovl_box *outer, const ovl_box *inner);
ovl_box ovl_box_grow(ovl_box box, const ovl_sides *widths);

/* The cells in both; a null `other` clips nothing. No length of the result is negative. */
ovl_box ovl_box_clip(ovl_box box, const ovl_box *other);

/* 1 if values of this centring lie on the faces across the axis, else 0. */
static inline int ovl_on_faces(int centring, int axis) {
    return centring >> axis & 1;
}

/* The values of a centring that a box of cells has, on both of its ends. */
ovl_box ovl_box_centre(ovl_box cells, int centring);

/* Takes layers off the sides of *box, last axis first, and returns how many were not empty. The
 * layers and what is left of *box cover each cell once. */
int ovl_box_peel(ovl_box *box, const ovl_sides *widths, ovl_box layers[OVL_SIDES]);

/* Walks through a box in memory order, in pieces of at most `most` cells that are each contiguous
 * in a dense array of the box. Start with a zeroed piece; returns false after the last. */
bool ovl_box_next_piece(const ovl_box *box, int64_t most, ovl_box *piece);

/* The same walk, a row at a time. */
bool ovl_box_next_row(const ovl_box *box, ovl_box *row);

#endif
