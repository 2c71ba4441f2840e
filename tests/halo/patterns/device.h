/* A simulation's own memory, streams and launches, on the device that the tests run on. */
#ifndef PATTERNS_DEVICE_H
#define PATTERNS_DEVICE_H

#include "job.h"

typedef struct {
    void *(*open_stream)(void);
    void (*close_stream)(void *stream);
    /* An allocator of this type may raise the pitch. */
    void *(*allocate)(size_t *pitch, size_t rows, void *stream);
    void (*release)(void *data);
    /* To or from the host, after the work in the stream. It waits. */
    void (*copy)(void *to, const void *from, size_t bytes, void *stream);
    /* Fit to be ovl_kernel_config's; `user` is the job. */
    int (*launch)(const ovl_box *box, void *stream, void *user);
} device;

device device_in_use(void);

#endif
