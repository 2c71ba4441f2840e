#include "grid/storage.h"

/* Rows start on a GPU cache line, unless they are so short that the padding would show. A volume's
 * mostly are, and start at least on what memory writes as one. */
enum { LINE_BYTES = 128, LONG_ROW_BYTES = 8192, SECTOR_BYTES = 32, VOLUME_ROW_BYTES = 1024 };

ovl_storage ovl_storage_plan(const ovl_box *tile, const ovl_sides *margin, int cell_bytes) {
    int64_t row = ovl_box_length(tile, 0) * cell_bytes;
    int64_t align = row >= LONG_ROW_BYTES                                    ? LINE_BYTES
                    : ovl_box_length(tile, 2) > 1 && row >= VOLUME_ROW_BYTES ? SECTOR_BYTES
                                                                             : OVL_CHUNK_BYTES;
    ovl_storage storage = {.margin = *margin, .stride = {cell_bytes}};
    storage.origin = ovl_round_up((int64_t)margin->lo[0] * cell_bytes, align);
    storage.bytes = storage.origin + ovl_round_up(row + (int64_t)margin->hi[0] * cell_bytes, align);
    for (int a = 1; a < OVL_AXES; a++) {
        storage.stride[a] = storage.bytes;
        storage.origin += margin->lo[a] * storage.bytes;
        storage.bytes *= margin->lo[a] + ovl_box_length(tile, a) + margin->hi[a];
    }
    return storage;
}

ovl_view ovl_view_dense(const ovl_box *box, int64_t cell_bytes, const void *data) {
    ovl_view view = {.data = (char *)data, .cell_bytes = cell_bytes};
    for (int a = 0; a < OVL_AXES; a++) {
        view.first[a] = box->lo[a];
        view.stride[a] = a ? view.stride[a - 1] * ovl_box_length(box, a - 1) : cell_bytes;
    }
    return view;
}

int64_t ovl_view_offset(const ovl_view *view, const int64_t cell[OVL_AXES]) {
    int64_t offset = view->offset;
    for (int a = 0; a < OVL_AXES; a++)
        offset += (cell[a] - view->first[a]) * view->stride[a];
    return offset;
}

bool ovl_view_is_dense(const ovl_view *view, const ovl_box *box) {
    ovl_view dense = ovl_view_dense(box, view->cell_bytes, NULL);
    for (int a = 0; a < OVL_AXES; a++)
        if (ovl_box_length(box, a) > 1 && view->stride[a] != dense.stride[a])
            return false;
    return true;
}

ovl_view ovl_view_shift(ovl_view view, const ovl_box *box, const ovl_box *alias) {
    for (int a = 0; a < OVL_AXES; a++)
        view.first[a] += alias->lo[a] - box->lo[a];
    return view;
}
