/* Stands in for the CUDA device in a build without it. */
#include "device/device.h"

static ovl_status refuse(ovl_device *device, ovl_seat seat) {
    return OVL_FAIL(OVL_ERR_UNAVAILABLE,
                    "no GPU can be used: this build has no CUDA; configure it --with-cuda, or "
                    "give pip install the option -C cuda=pypi");
}

static void nothing_to_close(ovl_device *device) {
}

const ovl_device_ops ovl_cuda_device = {
    .kind = OVL_DEVICE_GPU,
    .open = refuse,
    .close = nothing_to_close,
};

const char *ovl_cuda_version(ovl_cuda_part part) {
    return NULL;
}

int ovl_cuda_visible_gpus(void) {
    return 0;
}
