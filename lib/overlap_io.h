/* liboverlap-io: fields to and from files. overlap.h states the conventions.
 *
 * A file holds the whole grid with its frame, in global order. Each rank reads and writes its own
 * part in pieces, so all ranks must see the same file system and none holds the whole array.
 * NumPy's shape is that of `framed` with the axes reversed, and then the components if there are
 * several. A field of OVL_BYTES has no NumPy type, and is refused.
 *
 * Every call is collective. A file that is missing or unfit gives OVL_ERR_ARGUMENT.
 */
#ifndef OVERLAP_IO_H
#define OVERLAP_IO_H

#include "overlap.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    size_t size;
    ovl_type type; /* the file's if that is f32, i32 or u8; else OVL_F64 */
    int axes;      /* of the file, which cannot tell an axis of components from one of cells */
    int64_t cells[OVL_AXES + 1]; /* NumPy's shape reversed; 1 past the last axis */
} ovl_npy_info;

OVL_API ovl_status ovl_npy_describe(ovl_context *context, const char *path, ovl_npy_info *info);

/* Sets `framed`, and every holder's copy of a value on a seam, from a .npy file of that shape.
 * Values are rounded to f32 or f64. One that an i32 or u8 field cannot hold exactly is an error,
 * which leaves the field partly loaded. */
OVL_API ovl_status ovl_npy_load(ovl_field *field, const char *path);

/* Writes beside path and then renames, so that path holds either its old content or all the new. */
OVL_API ovl_status ovl_npy_save(ovl_field *field, const char *path);

/* Checks, before a long run, that the field could be saved now. Leaves nothing behind. */
OVL_API ovl_status ovl_npy_check_save(ovl_field *field, const char *path);

/* The same two for a table of f64 on rank 0's host, such as the records of a stencil's probes. The
 * shape is (rows, columns), and either may be 0. The other ranks' sizes and values are ignored. */
OVL_API ovl_status ovl_npy_save_table(ovl_context *context, const double *values, int64_t rows,
                                      int64_t columns, const char *path);
OVL_API ovl_status ovl_npy_check_save_table(ovl_context *context, int64_t rows, int64_t columns,
                                            const char *path);

#ifdef __cplusplus
}
#endif
#endif
