#include "kernel/device.h"

#include <stdlib.h>
#include <string.h>

enum { WORTH_THREADS_CELLS = 1 << 13, WORTH_THREADS_BYTES = 1 << 20 };

static ovl_status open_stream(bool urgent, void **stream) {
    *stream = NULL;
    return OVL_OK;
}

static ovl_status finish(void *stream) {
    return OVL_OK;
}

static ovl_status allocate(size_t bytes, void **data) {
    *data = malloc(bytes);
    return *data ? OVL_OK : ovl_error_set(OVL_ERR_MEMORY, "out of host memory");
}

static ovl_status copy(const app_device *device, void *to, const void *from, size_t bytes,
                       void *stream) {
    int parts = bytes < WORTH_THREADS_BYTES ? 1 : device->threads;
#pragma omp parallel for num_threads(parts)
    for (int part = 0; part < parts; part++) {
        size_t first = bytes * part / parts, end = bytes * (part + 1) / parts;
        memcpy((char *)to + first, (const char *)from + first, end - first);
    }
    return OVL_OK;
}

static ovl_status launch(const app_device *device, int kernel, const void *arguments,
                         const ovl_box *box, void *stream) {
    const app_cpu_kernel *kernels =
        device->type == OVL_F32 ? app_cpu_kernels_f32 : app_cpu_kernels_f64;
    int64_t cells = (box->hi[0] - box->lo[0]) * (box->hi[1] - box->lo[1]);
    kernels[kernel](arguments, box, cells < WORTH_THREADS_CELLS ? 1 : device->threads);
    return OVL_OK;
}

/* A sleep would overshoot a few microseconds many times over. */
static ovl_status spin(double seconds, app_flag *until, void *stream) {
    for (double start = MPI_Wtime(); MPI_Wtime() - start < seconds;) {
    }
    return OVL_OK;
}

/* An event is the time at which it was recorded. */
static ovl_status open_event(bool timed, void **event) {
    return allocate(sizeof(double), event);
}

static ovl_status record(void *event, void *stream) {
    *(double *)event = MPI_Wtime();
    return OVL_OK;
}

static ovl_status follow(void *stream, void *event) {
    return OVL_OK;
}

static ovl_status elapsed(void *start, void *stop, double *seconds) {
    *seconds = *(double *)stop - *(double *)start;
    return OVL_OK;
}

const app_device_ops app_cpu = {open_stream, free,       finish, allocate, free,   copy,   launch,
                                spin,        open_event, free,   record,   follow, elapsed};
