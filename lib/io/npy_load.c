#include "core/file.h"
#include "core/sized.h"
#include "io/array.h"
#include "io/npy_format.h"
#include "overlap_io.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *path;
    int fd;
    ovl_npy_header header;
    void *raw, *values; /* a piece as the file has it, and as the field wants it */
} input;

static ovl_status open_input(input *in) {
    const char *path = in->path;
    OVL_NOT_NULL(path);
    struct stat file;
    in->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    OVL_REQUIRE(in->fd >= 0 && fstat(in->fd, &file) == 0, "cannot open '%s': %s", path,
                strerror(errno));
    OVL_REQUIRE(S_ISREG(file.st_mode), "'%s' is not a regular file", path);
    in->raw = calloc(OVL_PIECE_CELLS, sizeof(double));
    in->values = calloc(OVL_PIECE_CELLS, sizeof(double));
    OVL_TRY(OVL_ALLOCATED(in->raw && in->values));
    if (!ovl_file_read(in->fd, in->raw, ovl_min(file.st_size, OVL_NPY_LONGEST_HEADER), 0))
        return OVL_FAIL(OVL_ERR_IO, "cannot read '%s': %s", path, strerror(errno));
    OVL_REQUIRE(ovl_npy_parse(in->raw, file.st_size, &in->header) == OVL_OK, "'%s' %s", path,
                ovl_error_message());
    return OVL_OK;
}

static void close_input(input *in) {
    if (in->fd >= 0)
        close(in->fd);
    free(in->raw);
    free(in->values);
}

ovl_status ovl_npy_describe(ovl_context *context, const char *path, ovl_npy_info *info) {
    OVL_NOT_NULL(context);
    input in = {.path = path, .fd = -1};
    ovl_status status = open_input(&in);
    close_input(&in);
    const ovl_npy_header *header = &in.header;
    ovl_npy_info ours = {
        .type = header->kind == 'f' && header->bytes == 4 ? OVL_F32 : OVL_F64,
        .axes = header->axes,
        .cells = {header->cells[0], header->cells[1], header->cells[2]},
    };
    return ovl_context_agree(context, status ? status : ovl_sized_export(info, &ours, sizeof ours));
}

/* Between our order of axes and the file's. */
static ovl_box reorder(const ovl_npy_header *header, const ovl_box *box) {
    ovl_box turned = *box;
    for (int a = 0; header->fortran && a < header->axes; a++) {
        turned.lo[a] = box->lo[header->axes - 1 - a];
        turned.hi[a] = box->hi[header->axes - 1 - a];
    }
    return turned;
}

static void convert(const input *in, const ovl_box *in_file, ovl_type type) {
    const ovl_npy_header *header = &in->header;
    ovl_box piece = reorder(header, in_file);
    int64_t step =
        header->fortran ? ovl_box_cells(&piece) / ovl_box_length(&piece, header->axes - 1) : 1;
    const char *raw = in->raw;
    for (ovl_box row = {0}; ovl_box_next_row(in_file, &row);) {
        int64_t i = ovl_box_index(&piece, reorder(header, &row).lo);
        for (int64_t x = row.lo[0]; x < row.hi[0]; x++, i += step, raw += header->bytes) {
            double value = ovl_npy_value(header, raw);
            if (type == OVL_F32)
                ((float *)in->values)[i] = (float)value;
            else
                ((double *)in->values)[i] = value;
        }
    }
}

static ovl_status check_shape(const input *in, const ovl_field_info *field) {
    OVL_REQUIRE(in->header.axes == field->axes, "'%s' has %d dimensions, but the field has %d",
                in->path, in->header.axes, field->axes);
    for (int a = 0; a < OVL_AXES; a++)
        OVL_REQUIRE(in->header.cells[a] == ovl_box_length(&field->framed, a),
                    "'%s' has %" PRId64 " cells along axis %d, but the field has %" PRId64
                    " with its frame",
                    in->path, in->header.cells[a], a, ovl_box_length(&field->framed, a));
    return OVL_OK;
}

static ovl_status read_pieces(const input *in, ovl_field *field, const ovl_field_info *info) {
    const ovl_npy_header *header = &in->header;
    ovl_array_file file = {in->fd, header->start, header->bytes, reorder(header, &info->framed)};
    ovl_box mine = reorder(header, &info->owned);
    bool verbatim = header->kind == 'f' && header->bytes == ovl_type_bytes(info->type) &&
                    !header->swapped && !header->fortran;
    for (ovl_box in_file = {0}; ovl_box_next_piece(&mine, OVL_PIECE_CELLS, &in_file);) {
        if (!ovl_array_move(&file, &in_file, verbatim ? in->values : in->raw, false))
            return OVL_FAIL(OVL_ERR_IO, "cannot read '%s': %s", in->path, strerror(errno));
        if (!verbatim)
            convert(in, &in_file, info->type);
        ovl_box piece = reorder(header, &in_file);
        OVL_TRY(ovl_field_write(field, &piece, in->values));
    }
    return OVL_OK;
}

ovl_status ovl_npy_load(ovl_field *field, const char *path) {
    ovl_field_info info = OVL_INIT(ovl_field_info);
    OVL_TRY(ovl_field_describe(field, &info));
    ovl_group group;
    OVL_TRY(ovl_io_group(info.context, &group));
    input in = {.path = path, .fd = -1};
    ovl_status status = open_input(&in);
    status = ovl_group_agree(&group, status ? status : check_shape(&in, &info));
    if (!status)
        status = ovl_group_agree(&group, read_pieces(&in, field, &info));
    close_input(&in);
    return status;
}
