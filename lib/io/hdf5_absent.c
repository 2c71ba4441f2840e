/* Stands in for HDF5 in a build without it. */
#include "io/input.h"
#include "io/output.h"

static ovl_status refuse(const char *path) {
    return OVL_FAIL(OVL_ERR_UNAVAILABLE,
                    "'%s' needs HDF5, which this build lacks; use .npy, or install "
                    "libhdf5-mpich-dev and configure again",
                    path);
}

static ovl_status open_input(ovl_input *in) {
    return refuse(in->path);
}

const ovl_reader ovl_hdf5_reader = {open_input};

ovl_status ovl_hdf5_save(const ovl_output *out) {
    return refuse(out->path);
}
