#include "kernel/device.h"

#include <stdlib.h>
#include <string.h>

enum { WORTH_THREADS_CELLS = 1 << 13 };

static ovl_status open_cpu(app_device *device) {
    device->scalars = calloc(APP_SCALARS, sizeof(double));
    return device->scalars ? OVL_OK : ovl_error_set(OVL_ERR_MEMORY, "out of host memory");
}

static void close_cpu(app_device *device) {
    free(device->scalars);
}

static ovl_status launch(const app_device *device, int kernel, const void *arguments,
                         const ovl_box *box, void *stream) {
    const app_cpu_kernel *kernels =
        device->type == OVL_F32 ? app_cpu_kernels_f32 : app_cpu_kernels_f64;
    int64_t cells = (box->hi[0] - box->lo[0]) * (box->hi[1] - box->lo[1]);
    kernels[kernel](arguments, box, cells < WORTH_THREADS_CELLS ? 1 : device->threads);
    return OVL_OK;
}

static ovl_status read_scalars(const app_device *device, double scalars[APP_SCALARS]) {
    memcpy(scalars, device->scalars, APP_SCALARS * sizeof(double));
    return OVL_OK;
}

const app_device_ops app_cpu = {open_cpu, close_cpu, launch, read_scalars};
