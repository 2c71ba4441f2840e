/* NumPy's .npy format: a header that is a Python dictionary, then the values. No I/O here. */
#ifndef OVL_IO_NPY_FORMAT_H
#define OVL_IO_NPY_FORMAT_H

#include "core/status.h"

#define OVL_NPY_NATIVE_ORDER (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>')

enum { OVL_NPY_LONGEST_HEADER = 1 << 16, OVL_NPY_AXES = OVL_AXES + 1 };

typedef struct {
    char kind;    /* NumPy's: f, i, u or b */
    int bytes;    /* of a value */
    bool swapped; /* the other byte order than this machine's */
    bool fortran; /* the last of our axes is the contiguous one */
    int axes;
    int64_t cells[OVL_NPY_AXES]; /* NumPy's shape reversed; 1 past the last */
    int64_t start;               /* of the values in the file */
} ovl_npy_header;

/* `head` is the start of a file of `file_bytes`: all of it, or OVL_NPY_LONGEST_HEADER bytes. A zero
 * byte follows it. The message of a failure reads on from the file's name. */
ovl_status ovl_npy_parse(const char *head, int64_t file_bytes, ovl_npy_header *header);

/* Writes a version 1.0 header, and sets header->start to its length. */
enum { OVL_NPY_HEADER_ROOM = 256 };
void ovl_npy_compose(ovl_npy_header *header, char text[OVL_NPY_HEADER_ROOM]);

/* As a tuple of Python's. */
enum { OVL_NPY_SHAPE_ROOM = 96 };
const char *ovl_npy_shape(const ovl_npy_header *header, char text[OVL_NPY_SHAPE_ROOM]);

#endif
