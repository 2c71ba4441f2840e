#include "core/file.h"
#include "core/sized.h"
#include "io/array.h"
#include "io/npy_values.h"
#include "overlap_io.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *path;
    int fd;
    char *head; /* the start of the file */
    ovl_npy_header header;
    ovl_field_info field;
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
    in->head = calloc(OVL_NPY_LONGEST_HEADER + 1, 1);
    OVL_TRY(OVL_ALLOCATED(in->head));
    if (!ovl_file_read(in->fd, in->head, ovl_min(file.st_size, OVL_NPY_LONGEST_HEADER), 0))
        return OVL_FAIL(OVL_ERR_IO, "cannot read '%s': %s", path, strerror(errno));
    OVL_REQUIRE(ovl_npy_parse(in->head, file.st_size, &in->header) == OVL_OK, "'%s' %s", path,
                ovl_error_message());
    return OVL_OK;
}

static void close_input(input *in) {
    if (in->fd >= 0)
        close(in->fd);
    free(in->head);
    free(in->raw);
    free(in->values);
}

ovl_status ovl_file_describe(ovl_context *context, const char *path, ovl_file_info *info) {
    OVL_NOT_NULL(context);
    input in = {.path = path, .fd = -1};
    ovl_status status = open_input(&in);
    close_input(&in);
    const ovl_npy_header *header = &in.header;
    ovl_file_info ours = {
        .type = ovl_npy_type(header),
        .axes = header->axes,
        .cells = {header->cells[0], header->cells[1], header->cells[2], header->cells[3]},
    };
    return ovl_context_agree(context, status ? status : ovl_sized_export(info, &ours, sizeof ours));
}

static ovl_status check_shape(const input *in) {
    ovl_npy_header wanted;
    OVL_TRY(ovl_npy_header_of(&in->field, &wanted));
    char has[OVL_NPY_SHAPE_ROOM], needs[OVL_NPY_SHAPE_ROOM];
    OVL_REQUIRE(strcmp(ovl_npy_shape(&in->header, has), ovl_npy_shape(&wanted, needs)) == 0,
                "'%s' has the shape %s, but the field needs %s with its frame", in->path, has,
                needs);
    return OVL_OK;
}

/* Between our order of axes and the file's. */
static ovl_box reorder(const input *in, const ovl_box *box) {
    ovl_box turned = *box;
    for (int a = 0, axes = in->field.axes; in->header.fortran && a < axes; a++) {
        turned.lo[a] = box->lo[axes - 1 - a];
        turned.hi[a] = box->hi[axes - 1 - a];
    }
    return turned;
}

/* From raw cells of `count` components, the first of which is the field's component `first`. */
static ovl_status convert(const input *in, const ovl_box *in_file, int first, int count) {
    const ovl_field_info *field = &in->field;
    ovl_box piece = reorder(in, in_file);
    int64_t step =
        in->header.fortran ? ovl_box_cells(&piece) / ovl_box_length(&piece, field->axes - 1) : 1;
    const char *raw = in->raw;
    for (ovl_box row = {0}; ovl_box_next_row(in_file, &row);) {
        int64_t i = ovl_box_index(&piece, reorder(in, &row).lo);
        for (int64_t x = row.lo[0]; x < row.hi[0]; x++, i += step) {
            for (int c = first; c < first + count; c++, raw += in->header.bytes) {
                double value = ovl_npy_value(&in->header, raw);
                OVL_REQUIRE(
                    ovl_npy_store(field->type, in->values, i * field->components + c, value),
                    "'%s' has the value %.17g, which a field of %s cannot hold", in->path, value,
                    ovl_type_name(field->type));
            }
        }
    }
    return OVL_OK;
}

/* In Fortran's order each component is an array of its own. */
static ovl_status read_piece(const input *in, const ovl_box *in_file) {
    const ovl_npy_header *header = &in->header;
    const ovl_field_info *field = &in->field;
    int adjacent = header->fortran ? 1 : field->components;
    ovl_array_file file = {in->fd, header->start, (int64_t)adjacent * header->bytes,
                           reorder(in, &field->framed)};
    ovl_npy_header ours;
    OVL_TRY(ovl_npy_header_of(field, &ours));
    bool verbatim = header->kind == ours.kind && header->bytes == ours.bytes && !header->swapped &&
                    !header->fortran;
    for (int c = 0; c < field->components; c += adjacent) {
        if (!ovl_array_move(&file, in_file, verbatim ? in->values : in->raw, false))
            return OVL_FAIL(OVL_ERR_IO, "cannot read '%s': %s", in->path, strerror(errno));
        if (!verbatim)
            OVL_TRY(convert(in, in_file, c, adjacent));
        file.start += ovl_box_cells(&file.whole) * file.cell_bytes;
    }
    return OVL_OK;
}

/* This rank also holds the values on its high seams. Where a periodic axis ends, those are the
 * file's first. Loads the part that lies past the end on just the axes in the set `wrapped`. */
static ovl_status load_part(const input *in, ovl_field *field, int wrapped) {
    const ovl_field_info *info = &in->field;
    ovl_box part = info->owned;
    int64_t shift[OVL_AXES] = {0};
    for (int a = 0; a < OVL_AXES; a++) {
        int64_t held = ovl_max(part.hi[a], info->tile.hi[a]);
        part.hi[a] = ovl_min(held, info->framed.hi[a]);
        if (wrapped >> a & 1) {
            shift[a] = info->framed.hi[a];
            part.lo[a] = 0;
            part.hi[a] = held - shift[a];
        }
    }
    part = reorder(in, &part);
    for (ovl_box in_file = {0}; ovl_box_next_piece(&part, ovl_piece_cells(info), &in_file);) {
        OVL_TRY(read_piece(in, &in_file));
        ovl_box piece = reorder(in, &in_file);
        for (int a = 0; a < OVL_AXES; a++) {
            piece.lo[a] += shift[a];
            piece.hi[a] += shift[a];
        }
        OVL_TRY(ovl_field_write(field, &piece, in->values));
    }
    return OVL_OK;
}

static ovl_status load_parts(input *in, ovl_field *field) {
    size_t elements = ovl_piece_cells(&in->field) * in->field.components;
    in->raw = calloc(elements, in->header.bytes);
    in->values = calloc(elements, in->field.element_bytes);
    OVL_TRY(OVL_ALLOCATED(in->raw && in->values));
    for (int wrapped = 0; wrapped < 1 << OVL_AXES; wrapped++)
        OVL_TRY(load_part(in, field, wrapped));
    return OVL_OK;
}

ovl_status ovl_file_load(ovl_field *field, const char *path) {
    input in = {.path = path, .fd = -1, .field = OVL_INIT(ovl_field_info)};
    OVL_TRY(ovl_field_describe(field, &in.field));
    ovl_group group;
    OVL_TRY(ovl_io_group(in.field.context, &group));
    OVL_TRY(ovl_io_match_path(&group, path));
    ovl_status status = open_input(&in);
    status = ovl_group_agree(&group, status ? status : check_shape(&in));
    if (!status)
        status = ovl_group_agree(&group, load_parts(&in, field));
    close_input(&in);
    return status;
}
