/* What a build without HDF5 has in place of this folder. */
#include "core/status.h"
#include "overlap_io.h"

static ovl_status refuse(void) {
    return OVL_FAIL(OVL_ERR_UNAVAILABLE,
                    "checkpoints need HDF5, and this liboverlap was built without it; install "
                    "parallel HDF5 (libhdf5-mpich-dev) and configure again with --with-hdf5");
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
