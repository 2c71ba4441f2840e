/* An array that is being read, and what a format must do to give one. */
#ifndef OVL_IO_INPUT_H
#define OVL_IO_INPUT_H

#include "io/conventions.h"
#include "io/picks.h"

#include <limits.h>

typedef struct ovl_input ovl_input;

typedef struct {
    /* Sets `array`, `chunked` and any `conventions`, or refuses the file. Every rank calls it, and
     * they agree afterwards. */
    ovl_status (*open)(ovl_input *in);
    /* Not collective. Gives the numbers of a slab of the whole `array`, as its `element`. */
    ovl_status (*read)(const ovl_input *in, const ovl_slab *slab, void *values);
    /* May be null. Follows every open, even one that failed. */
    void (*close)(ovl_input *in);
} ovl_reader;

struct ovl_input {
    ovl_context *context;
    const char *name;    /* as the user gave it */
    char path[PATH_MAX]; /* that without its dataset */
    const char *dataset; /* or null; without its picks */
    const char *literal; /* with them, or null: a dataset that has this very name comes first */
    char stem[PATH_MAX];
    ovl_picks picks;
    int fd;
    int64_t bytes; /* of the file */
    const ovl_reader *reader;
    ovl_array array;
    bool chunked;
    ovl_conventions conventions;
    const double *missing; /* the value for such cells, or null */
    int64_t start;         /* the reader's: where the values are */
    void *state;           /* the reader's */
};

extern const ovl_reader ovl_npy_reader, ovl_hdf5_reader, ovl_netcdf_reader;

/* Whether an HDF5 file was written as netCDF-4, and keeps all its values itself. */
ovl_status ovl_hdf5_is_netcdf(const ovl_input *in, bool *is);

/* For a reader that has found the dataset `literal`. */
static inline void ovl_input_take_literally(ovl_input *in) {
    in->dataset = in->literal;
    in->picks = (ovl_picks){0};
}

/* The part of the array that the picks leave, with the element that suits its values. */
ovl_status ovl_input_part(ovl_input *in, ovl_array *part);

bool ovl_has_hdf5_signature(int fd, int64_t bytes);

/* Sets `reader` by the file's content, or says what the file is instead. */
ovl_status ovl_input_recognise(ovl_input *in);

/* The failure to read that errno describes. */
ovl_status ovl_input_failure(const ovl_input *in);

/* Collective; agree on the result. Sets a field, band by band. */
ovl_status ovl_input_load(ovl_input *in, ovl_field *field);

#endif
