#include "core/file.h"
#include "io/array.h"
#include "io/draft.h"
#include "io/npy_values.h"
#include "overlap_io.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    ovl_field_info field;
    int64_t cell_bytes;
    ovl_npy_header header;
    char text[OVL_NPY_HEADER_ROOM];
    ovl_draft draft;
} output;

static ovl_status open_output(output *out, const ovl_field *field, const char *path) {
    ovl_field_info *info = &out->field;
    info->size = sizeof *info;
    OVL_TRY(ovl_field_describe(field, info));
    ovl_npy_header *header = &out->header;
    OVL_TRY(ovl_npy_header_of(info, header));
    out->cell_bytes = (int64_t)info->components * header->bytes;
    ovl_npy_compose(header, out->text);
    return ovl_draft_open(&out->draft, info->context, path,
                          header->start + ovl_box_cells(&info->framed) * out->cell_bytes);
}

static ovl_status write_output(const output *out, ovl_field *field, char *values) {
    OVL_TRY(OVL_ALLOCATED(values));
    const ovl_draft *draft = &out->draft;
    ovl_array_file file = {draft->fd, out->header.start, out->cell_bytes, out->field.framed};
    int64_t most = ovl_piece_cells(&out->field);
    for (ovl_box piece = {0}; ovl_box_next_piece(&out->field.owned, most, &piece);) {
        OVL_TRY(ovl_field_read(field, &piece, values));
        if (!ovl_array_move(&file, &piece, values, true))
            return ovl_draft_failure(draft);
    }
    if (draft->group.rank == 0 && !ovl_file_write(draft->fd, out->text, out->header.start, 0))
        return ovl_draft_failure(draft);
    return OVL_OK;
}

ovl_status ovl_file_save(ovl_field *field, const char *path, const ovl_save_config *config) {
    output out;
    OVL_TRY(open_output(&out, field, path));
    char *values = calloc(ovl_piece_cells(&out.field), out.cell_bytes);
    ovl_status status = write_output(&out, field, values);
    free(values);
    return ovl_draft_finish(&out.draft, status);
}

ovl_status ovl_file_check_save(ovl_field *field, const char *path, const ovl_save_config *config) {
    output out;
    OVL_TRY(open_output(&out, field, path));
    ovl_draft_discard(&out.draft);
    return OVL_OK;
}

typedef struct {
    int64_t rows, columns, bytes;
    ovl_npy_header header;
    char text[OVL_NPY_HEADER_ROOM];
    ovl_draft draft;
} table;

static ovl_status measure_table(table *t) {
    const int64_t most = (INT64_MAX - OVL_NPY_HEADER_ROOM) / sizeof(double);
    OVL_REQUIRE(t->rows >= 0 && t->columns >= 0 && t->rows <= most / ovl_max(t->columns, 1),
                "a file cannot hold %" PRId64 " rows of %" PRId64 " values", t->rows, t->columns);
    t->header = (ovl_npy_header){'f', sizeof(double), .axes = 2, .cells = {t->columns, t->rows}};
    ovl_npy_compose(&t->header, t->text);
    t->bytes = t->rows * t->columns * t->header.bytes;
    return OVL_OK;
}

static ovl_status open_table(table *t, const ovl_context *context, const char *path) {
    ovl_group group;
    OVL_TRY(ovl_io_group(context, &group));
    OVL_TRY(ovl_group_agree(&group, group.rank == 0 ? measure_table(t) : OVL_OK));
    return ovl_draft_open(&t->draft, context, path, t->header.start + t->bytes);
}

static ovl_status write_table(const table *t, const double *values) {
    if (t->bytes)
        OVL_NOT_NULL(values);
    bool written = ovl_file_write(t->draft.fd, t->text, t->header.start, 0) &&
                   ovl_file_write(t->draft.fd, values, t->bytes, t->header.start);
    return written ? OVL_OK : ovl_draft_failure(&t->draft);
}

ovl_status ovl_file_save_table(ovl_context *context, const double *values, int64_t rows,
                               int64_t columns, const char *path) {
    table t = {rows, columns};
    OVL_TRY(open_table(&t, context, path));
    return ovl_draft_finish(&t.draft, t.draft.group.rank == 0 ? write_table(&t, values) : OVL_OK);
}

ovl_status ovl_file_check_save_table(ovl_context *context, int64_t rows, int64_t columns,
                                     const char *path) {
    table t = {rows, columns};
    OVL_TRY(open_table(&t, context, path));
    ovl_draft_discard(&t.draft);
    return OVL_OK;
}
