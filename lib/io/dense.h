/* Moves a slab between memory and a file that holds the whole array in one run of bytes. Plain
 * POSIX calls do it: MPI-IO can hang on a full disk, and reads a colon in a path as a prefix. */
#ifndef OVL_IO_DENSE_H
#define OVL_IO_DENSE_H

#include "io/array.h"

typedef struct {
    int fd;
    int64_t start; /* of the values */
    const ovl_array *array;
} ovl_dense_file;

/* On failure errno has the cause. */
bool ovl_dense_read(const ovl_dense_file *file, const ovl_slab *slab, void *values);
bool ovl_dense_write(const ovl_dense_file *file, const ovl_slab *slab, const void *values);

#endif
