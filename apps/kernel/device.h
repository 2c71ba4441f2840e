/* Streams, memory and launches for a program's own kernels: one table of functions for the CPU, and
 * one for the GPU. The CPU ignores streams, and does all work at once. */
#ifndef APP_DEVICE_H
#define APP_DEVICE_H

#include "kernel/kernel.h"

typedef struct app_device app_device;

/* Those that close or release accept null. */
typedef struct {
    /* It also loads the kernels. The stream is not ordered with the default one. */
    ovl_status (*open_stream)(bool urgent, void **stream);
    void (*close_stream)(void *stream);
    ovl_status (*finish)(void *stream); /* waits, with no timeout */

    ovl_status (*allocate)(size_t bytes, void **data);
    void (*release)(void *data);
    /* Either end may be on the host. */
    ovl_status (*copy)(const app_device *device, void *to, const void *from, size_t bytes,
                       void *stream);

    /* The box may not be empty. The arguments are copied. */
    ovl_status (*launch)(const app_device *device, int kernel, const void *arguments,
                         const ovl_box *box, void *stream);
    /* Holds up the stream for that long, or on a GPU until the flag is raised if there is one. */
    ovl_status (*spin)(double seconds, app_flag *until, void *stream);

    ovl_status (*open_event)(bool timed, void **event);
    void (*close_event)(void *event);
    ovl_status (*record)(void *event, void *stream);
    ovl_status (*follow)(void *stream, void *event); /* later work in the stream waits for it */
    ovl_status (*elapsed)(void *start, void *stop, double *seconds); /* waits for `stop` */

    /* The rest are null on the CPU. */
    ovl_status (*pin)(size_t bytes, void **host);
    void (*unpin)(void *host);
    int64_t (*bytes_in_use)(void);
    ovl_status (*begin_capture)(void *stream);
    ovl_status (*end_capture)(void *stream, void **graph);
    ovl_status (*replay)(void *graph, void *stream);
    void (*close_graph)(void *graph);
} app_device_ops;

extern const app_device_ops app_cpu, app_gpu;

struct app_device {
    const app_device_ops *ops;
    ovl_type type; /* of the kernels' `real` */
    int threads;
    void *stream; /* the main one, once it has been opened */
};

static inline app_device app_device_of(const ovl_context_info *info, ovl_type type) {
    return (app_device){info->device == OVL_DEVICE_GPU ? &app_gpu : &app_cpu, type, info->threads};
}

/* Of a field that is planar, or has one component. */
static inline app_array app_array_of(const ovl_field_info *field) {
    int64_t pitch = field->stride[1] / field->element_bytes;
    return (app_array){field->data, -field->stored.lo[1] * pitch - field->stored.lo[0], pitch,
                       field->component_stride / field->element_bytes};
}

#endif
