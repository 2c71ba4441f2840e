/* Launches an app's kernels: one table of functions for the CPU, and one for the GPU. */
#ifndef APP_DEVICE_H
#define APP_DEVICE_H

#include "kernel/kernel.h"

enum { APP_SCALARS = 16 };

typedef struct {
    ovl_type type;
    int threads;
    void *stream;
    double *scalars; /* APP_SCALARS of them, in the device's memory */
} app_device;

typedef struct {
    ovl_status (*open)(app_device *device); /* sets the stream and the scalars */
    void (*close)(app_device *device);      /* also after a failure to open */
    ovl_status (*launch)(const app_device *device, int kernel, const void *arguments,
                         const ovl_box *box, void *stream);
    ovl_status (*read)(const app_device *device, double scalars[APP_SCALARS]);
} app_device_ops;

extern const app_device_ops app_cpu, app_gpu;

/* Of a field that is planar, or has one component. */
static inline app_array app_array_of(const ovl_field_info *field) {
    int64_t pitch = field->stride[1] / field->element_bytes;
    return (app_array){field->data, -field->stored.lo[1] * pitch - field->stored.lo[0], pitch,
                       field->component_stride / field->element_bytes};
}

#endif
