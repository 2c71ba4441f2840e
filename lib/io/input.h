/* An array that is being read, and what a format must do to give one. */
#ifndef OVL_IO_INPUT_H
#define OVL_IO_INPUT_H

#include "io/array.h"

#include <limits.h>

typedef struct ovl_input ovl_input;

typedef struct {
    /* Sets `array`, or refuses the file. Every rank calls it, and they agree afterwards. */
    ovl_status (*open)(ovl_input *in);
    /* Not collective. Gives values of `array.element`. */
    ovl_status (*read)(const ovl_input *in, const ovl_slab *slab, void *values);
    /* May be null. Follows every open, even one that failed. */
    void (*close)(ovl_input *in);
} ovl_reader;

struct ovl_input {
    ovl_context *context;
    const char *name;    /* as the user gave it */
    char path[PATH_MAX]; /* that without its dataset */
    const char *dataset; /* or null */
    int fd;
    int64_t bytes; /* of the file */
    const ovl_reader *reader;
    ovl_array array;
    int64_t start; /* the reader's: where the values are */
    void *state;   /* the reader's */
};

extern const ovl_reader ovl_npy_reader, ovl_hdf5_reader;

/* Sets `reader` by the file's content, or says what the file is instead. */
ovl_status ovl_input_recognise(ovl_input *in);

/* The failure to read that errno describes. */
ovl_status ovl_input_failure(const ovl_input *in);

/* Not collective. Sets this rank's part of a field, piece by piece. Of the input it uses only
 * `name`, `array` and the reader's `read`. */
ovl_status ovl_input_load(const ovl_input *in, ovl_field *field);

#endif
