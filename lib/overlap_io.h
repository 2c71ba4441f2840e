/* liboverlap-io: fields to and from files. overlap.h states the conventions.
 *
 * A file holds the whole grid with its frame, in global order. Each rank reads and writes its own
 * part in pieces, so all ranks must see the same file system and none holds the whole array.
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
    ovl_type type; /* OVL_F32 if the file holds that type, else OVL_F64 */
    int axes;
    int64_t cells[OVL_AXES]; /* axis 0 first, so NumPy's shape reversed; 1 past the last axis */
} ovl_npy_info;

OVL_API ovl_status ovl_npy_describe(ovl_context *context, const char *path, ovl_npy_info *info);

/* Sets every cell and the frame from a .npy file of that shape, rounding to the field's type. */
OVL_API ovl_status ovl_npy_load(ovl_field *field, const char *path);

/* Writes beside path and then renames, so that path holds either its old content or all the new. */
OVL_API ovl_status ovl_npy_save(ovl_field *field, const char *path);

/* Checks, before a long run, that the field could be saved now. Leaves nothing behind. */
OVL_API ovl_status ovl_npy_check_save(ovl_field *field, const char *path);

#ifdef __cplusplus
}
#endif
#endif
