/* Moves a box of an array between a file that holds the whole array and dense memory. Plain POSIX
 * calls do it: MPI-IO can hang on a full disk, and reads a colon in a path as a prefix. */
#ifndef OVL_IO_ARRAY_H
#define OVL_IO_ARRAY_H

#include "core/group.h"
#include "grid/box.h"

/* The most cells that a rank holds at once. */
static inline int64_t ovl_piece_cells(const ovl_field_info *field) {
    return ovl_max((1 << 19) / field->components, 1);
}

typedef struct {
    int fd;
    int64_t start; /* of the values */
    int64_t cell_bytes;
    ovl_box whole;
} ovl_array_file;

/* On failure errno has the cause. */
bool ovl_array_move(const ovl_array_file *file, const ovl_box *box, char *values, bool writing);

/* The ranks of a context. */
ovl_status ovl_io_group(const ovl_context *context, ovl_group *group);

/* Collective. Fails unless all ranks name one path. */
ovl_status ovl_io_match_path(const ovl_group *group, const char *path);

#endif
