#include "core/file.h"
#include "io/array.h"
#include "io/draft.h"
#include "io/npy_format.h"
#include "overlap_io.h"

#include <stdlib.h>

static ovl_status write_pieces(const ovl_draft *draft, const ovl_array_file *file, ovl_field *field,
                               const ovl_box *owned, char *values) {
    OVL_TRY(OVL_ALLOCATED(values));
    for (ovl_box piece = {0}; ovl_box_next_piece(owned, OVL_PIECE_CELLS, &piece);) {
        OVL_TRY(ovl_field_read(field, &piece, values));
        if (!ovl_array_move(file, &piece, values, true))
            return ovl_draft_failure(draft);
    }
    return OVL_OK;
}

ovl_status ovl_npy_save(ovl_field *field, const char *path) {
    ovl_field_info info = OVL_INIT(ovl_field_info);
    OVL_TRY(ovl_field_describe(field, &info));
    ovl_npy_header header = {.kind = 'f', .bytes = ovl_type_bytes(info.type), .axes = info.axes};
    for (int a = 0; a < OVL_AXES; a++)
        header.cells[a] = ovl_box_length(&info.framed, a);
    char text[OVL_NPY_HEADER_ROOM];
    ovl_npy_compose(&header, text);

    ovl_draft draft;
    OVL_TRY(ovl_draft_open(&draft, info.context, path,
                           header.start + ovl_box_cells(&info.framed) * header.bytes));
    ovl_array_file file = {draft.fd, header.start, header.bytes, info.framed};
    char *values = calloc(OVL_PIECE_CELLS, header.bytes);
    ovl_status status = write_pieces(&draft, &file, field, &info.owned, values);
    free(values);
    if (!status && draft.group.rank == 0 && !ovl_file_write(draft.fd, text, header.start, 0))
        status = ovl_draft_failure(&draft);
    return ovl_draft_finish(&draft, status);
}
