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

#endif
