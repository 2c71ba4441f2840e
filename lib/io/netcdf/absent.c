/* What a build without netCDF has in place of this folder. */
#include "io/input.h"
#include "io/output.h"

static ovl_status open_input(ovl_input *in) {
    return OVL_FAIL(OVL_ERR_UNAVAILABLE,
                    "'%s' needs netCDF, which this build lacks; install it (libnetcdf-dev) and "
                    "configure again, or use .npy",
                    in->path);
}

const ovl_reader ovl_netcdf_reader = {open_input};

const char *ovl_netcdf_version(void) {
    return NULL;
}
