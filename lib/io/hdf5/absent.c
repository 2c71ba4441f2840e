/* What a build without HDF5 has in place of this folder. */
#include "io/input.h"
#include "io/output.h"

#define REMEDY "install parallel HDF5 (libhdf5-mpich-dev) and build again from the source"

static ovl_status refuse_file(const char *path) {
    return OVL_FAIL(OVL_ERR_UNAVAILABLE,
                    "'%s' needs HDF5, which this build lacks; use .npy, or " REMEDY, path);
}

static ovl_status refuse(void) {
    return OVL_FAIL(OVL_ERR_UNAVAILABLE, "checkpoints need HDF5, which this build lacks; " REMEDY);
}

static ovl_status open_input(ovl_input *in) {
    return refuse_file(in->path);
}

const ovl_reader ovl_hdf5_reader = {open_input};

ovl_status ovl_hdf5_is_netcdf(const ovl_input *in, bool *is) {
    *is = false;
    return OVL_OK;
}

const char *ovl_hdf5_version(void) {
    return NULL;
}

ovl_status ovl_hdf5_save(const ovl_output *out) {
    return refuse_file(out->path);
}

ovl_status ovl_checkpoint_save(ovl_context *context, const char *path,
                               const ovl_checkpoint_config *config) {
    return refuse();
}

ovl_status ovl_checkpoint_check_save(ovl_context *context, const char *path,
                                     const ovl_checkpoint_config *config) {
    return refuse();
}

ovl_status ovl_checkpoint_open(ovl_context *context, const char *path,
                               ovl_checkpoint **checkpoint) {
    if (checkpoint)
        *checkpoint = NULL;
    return refuse();
}

ovl_status ovl_checkpoint_describe(const ovl_checkpoint *checkpoint, ovl_checkpoint_info *info) {
    return refuse();
}

const ovl_attribute *ovl_checkpoint_attribute(const ovl_checkpoint *checkpoint, const char *name) {
    return NULL;
}

ovl_status ovl_checkpoint_load(ovl_checkpoint *checkpoint, const ovl_checkpoint_config *config) {
    return refuse();
}

void ovl_checkpoint_close(ovl_checkpoint *checkpoint) {
}
