#include "grid/box.h"

ovl_sides ovl_sides_max(ovl_sides widths, const ovl_sides *others) {
    for (int a = 0; a < OVL_AXES; a++) {
        widths.lo[a] = (int)ovl_max(widths.lo[a], others->lo[a]);
        widths.hi[a] = (int)ovl_max(widths.hi[a], others->hi[a]);
    }
    return widths;
}

int64_t ovl_box_cells(const ovl_box *box) {
    int64_t cells = 1;
    for (int a = 0; a < OVL_AXES; a++)
        cells *= ovl_max(ovl_box_length(box, a), 0);
    return cells;
}

int64_t ovl_box_index(const ovl_box *box, const int64_t cell[OVL_AXES]) {
    int64_t index = 0;
    for (int a = OVL_AXES - 1; a >= 0; a--)
        index = index * ovl_box_length(box, a) + cell[a] - box->lo[a];
    return index;
}

bool ovl_box_contains(const ovl_box *outer, const ovl_box *inner) {
    for (int a = 0; a < OVL_AXES; a++)
        if (inner->lo[a] < outer->lo[a] || inner->hi[a] > outer->hi[a] ||
            inner->lo[a] > inner->hi[a])
            return false;
    return true;
}

ovl_box ovl_box_grow(ovl_box box, const ovl_sides *widths) {
    for (int a = 0; a < OVL_AXES; a++) {
        box.lo[a] -= widths->lo[a];
        box.hi[a] += widths->hi[a];
    }
    return box;
}

ovl_box ovl_box_clip(ovl_box box, const ovl_box *other) {
    for (int a = 0; other && a < OVL_AXES; a++) {
        box.lo[a] = ovl_min(ovl_max(box.lo[a], other->lo[a]), box.hi[a]);
        box.hi[a] = ovl_max(ovl_min(box.hi[a], other->hi[a]), box.lo[a]);
    }
    return box;
}

ovl_box ovl_box_centre(ovl_box cells, int centring) {
    for (int a = 0; a < OVL_AXES; a++)
        cells.hi[a] += ovl_on_faces(centring, a);
    return cells;
}

int ovl_box_peel(ovl_box *box, const ovl_sides *widths, ovl_box layers[OVL_SIDES]) {
    int count = 0;
    for (int a = OVL_AXES - 1; a >= 0; a--) {
        ovl_box low = *box, high = *box;
        box->lo[a] = low.hi[a] = ovl_min(box->lo[a] + widths->lo[a], box->hi[a]);
        box->hi[a] = high.lo[a] = ovl_max(box->hi[a] - widths->hi[a], box->lo[a]);
        if (ovl_box_cells(&low))
            layers[count++] = low;
        if (ovl_box_cells(&high))
            layers[count++] = high;
    }
    return count;
}

/* Moves the piece's start past its end; false if that leaves the box. */
static bool advance(const ovl_box *box, ovl_box *piece) {
    for (int a = 0; a < OVL_AXES; a++) {
        if (piece->hi[a] < box->hi[a]) {
            piece->lo[a] = piece->hi[a];
            return true;
        }
        piece->lo[a] = box->lo[a];
    }
    return false;
}

bool ovl_box_next_piece(const ovl_box *box, int64_t most, ovl_box *piece) {
    if (!ovl_box_cells(piece))
        *piece = *box;
    else if (!advance(box, piece))
        return false;
    if (!ovl_box_cells(box))
        return false;
    for (int a = 0; a < OVL_AXES; a++) {
        piece->hi[a] = ovl_min(piece->lo[a] + most, box->hi[a]);
        most = ovl_max(most / ovl_box_length(box, a), 1);
    }
    return true;
}

bool ovl_box_next_row(const ovl_box *box, ovl_box *row) {
    return ovl_box_next_piece(box, ovl_box_length(box, 0), row);
}
