/* A field that is being saved, and what a format must do to save it. */
#ifndef OVL_IO_OUTPUT_H
#define OVL_IO_OUTPUT_H

#include "io/array.h"
#include "io/temporary.h"
#include "overlap_io.h"

typedef struct {
    ovl_field *field;
    ovl_field_info info;
    ovl_array array; /* that the field makes */
    ovl_group group;
    const char *path;
    ovl_save_config config; /* as given: zeros stand for the defaults */
    bool trial;             /* only check that it could be saved, and leave nothing behind */
} ovl_output;

/* Collective. The ranks have agreed on the path and on the config. */
ovl_status ovl_npy_save(const ovl_output *out);
ovl_status ovl_hdf5_save(const ovl_output *out);
ovl_status ovl_png_save(const ovl_output *out);

/* Null if the build lacks the library. */
const char *ovl_hdf5_version(void);
const char *ovl_netcdf_version(void);
const char *ovl_png_version(void);

/* Collective, with the statuses of ovl_bands_move. Hands `write` this rank's bands of the field, as
 * slabs of `out->array`. */
typedef ovl_status (*ovl_slab_fn)(const ovl_slab *slab, const void *values, void *user);
ovl_status ovl_output_slabs(const ovl_output *out, ovl_slab_fn write, void *user,
                            ovl_status status);

/* Collective; agree on the result. Writes the field into a temporary file that has the dense array
 * from `start` on. */
ovl_status ovl_output_dense(const ovl_output *out, const ovl_temporary *temporary, int64_t start);

/* Not collective. Writes into a temporary file, within the timeout. */
ovl_status ovl_output_write(const ovl_temporary *temporary, const void *data, size_t bytes,
                            int64_t offset);

/* In any letter case. `extension` has its dot. */
bool ovl_has_extension(const char *path, const char *extension);

#endif
