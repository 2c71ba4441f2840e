#include "device.h"

#include <string.h>

enum { WORTH_THREADS_BYTES = 1 << 20 };

static ovl_status open_cpu(bench_device *device) {
    return app_cpu.open(&device->app);
}

static void close_cpu(bench_device *device) {
    app_cpu.close(&device->app);
}

static ovl_status join(const bench_device *device) {
    return OVL_OK;
}

static ovl_status copy(const bench_device *device, void *to, const void *from, size_t bytes,
                       void *stream) {
    int parts = bytes < WORTH_THREADS_BYTES ? 1 : device->app.threads;
#pragma omp parallel for num_threads(parts)
    for (int part = 0; part < parts; part++) {
        size_t first = bytes * part / parts, end = bytes * (part + 1) / parts;
        memcpy((char *)to + first, (const char *)from + first, end - first);
    }
    return OVL_OK;
}

/* A sleep would overshoot a few microseconds many times over. */
static ovl_status spin(double seconds, void *stream) {
    for (double start = MPI_Wtime(); MPI_Wtime() - start < seconds;) {
    }
    return OVL_OK;
}

const bench_device_ops bench_cpu = {&app_cpu, 8192, 96, open_cpu, close_cpu, join, copy, spin};
