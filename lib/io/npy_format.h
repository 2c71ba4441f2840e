/* NumPy's .npy format: a header that is a Python dictionary, then the values. No I/O here. */
#ifndef OVL_IO_NPY_FORMAT_H
#define OVL_IO_NPY_FORMAT_H

#include "io/array.h"

#define OVL_NPY_MAGIC "\x93NUMPY"

enum { OVL_NPY_PREFIX_BYTES = 12, OVL_NPY_LONGEST_HEADER = 1 << 20 };

/* The messages of these two read on from the file's name. */

/* The length of the header, from the first bytes of a file. No header is shorter than those. */
ovl_status ovl_npy_measure(const char *prefix, int64_t file_bytes, int64_t *header_bytes);

/* Reads a header that has been measured, and checks that the file has all its values. */
ovl_status ovl_npy_parse(const char *header, int64_t header_bytes, int64_t file_bytes,
                         ovl_array *array);

/* Writes a version 1.0 header for a field or a table, and returns its length. */
enum { OVL_NPY_HEADER_ROOM = 256 };
int ovl_npy_compose(const ovl_array *array, char text[OVL_NPY_HEADER_ROOM]);

#endif
