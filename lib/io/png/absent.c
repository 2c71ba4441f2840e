/* Stands in for libpng in a build without it. */
#include "io/output.h"

const char *ovl_png_version(void) {
    return NULL;
}

ovl_status ovl_png_save(const ovl_output *out) {
    return OVL_FAIL(OVL_ERR_UNAVAILABLE,
                    "'%s' needs libpng, which this build lacks; use .npy, or install libpng-dev "
                    "and configure again",
                    out->path);
}
