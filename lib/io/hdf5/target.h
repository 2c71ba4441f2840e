/* What a path holds before an HDF5 file is saved to it. */
#ifndef OVL_IO_HDF5_TARGET_H
#define OVL_IO_HDF5_TARGET_H

#include "core/status.h"

#include <sys/stat.h>

#define OVL_OVERWRITE_REMEDY                                                                       \
    "save to another file, or remove this one first (a program can, with `overwrite` or "          \
    "OVL_OVERWRITE)"

typedef struct {
    enum { OVL_HOLDS_OTHER, OVL_HOLDS_HDF5, OVL_HOLDS_CHECKPOINT } kind; /* the first: or nothing */
    struct stat entry; /* zeros if there is no file */
} ovl_target;

/* Not collective. A path that cannot be written is left for the temporary file to refuse. */
ovl_status ovl_target_inspect(ovl_context *context, const char *path, ovl_target *target);

#endif
