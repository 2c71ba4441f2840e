/* What the benchmark needs of a device beyond an app's launches: a table for the CPU, and one for
 * the GPU. The CPU ignores streams, and does all work at once. */
#ifndef BENCH_DEVICE_H
#define BENCH_DEVICE_H

#include "kernel/device.h"

typedef struct {
    app_device app; /* it has the main stream */
    void *urgent;   /* a stream of the highest priority */
    void *event;
} bench_device;

typedef struct {
    const app_device_ops *app;
    int64_t size, steps; /* the defaults */

    ovl_status (*open)(bench_device *device);
    void (*close)(bench_device *device); /* also after a failure to open */

    /* Later work in either stream follows the work that is now in both. */
    ovl_status (*join)(const bench_device *device);
    ovl_status (*copy)(const bench_device *device, void *to, const void *from, size_t bytes,
                       void *stream);
    ovl_status (*pause)(double seconds, void *stream);

    /* These three are null on the CPU. */
    ovl_status (*pin)(size_t bytes, void **host);
    void (*unpin)(void *host);
    int64_t (*bytes_in_use)(void);
} bench_device_ops;

extern const bench_device_ops bench_cpu, bench_gpu;

#endif
