#include "core/arithmetic.h"
#include "device/device.h"
#include "exact_sum.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

enum { PAGE_BYTES = 4096, WORTH_THREADS_BYTES = 1 << 20 };

typedef struct {
    size_t held, most; /* bytes */
} cpu_state;

static ovl_status open_cpu(ovl_device *device, ovl_seat seat) {
    cpu_state *cpu = device->state = calloc(1, sizeof *cpu);
    OVL_TRY(OVL_ALLOCATED(cpu));
    snprintf(device->model, sizeof device->model, "CPU");
    /* Linux grants more memory than it has and then kills the process, so keep count. */
    struct sysinfo host;
    cpu->most = SIZE_MAX;
    if (sysinfo(&host) == 0)
        cpu->most = ((size_t)host.totalram + host.totalswap) * host.mem_unit / seat.ranks;
    return OVL_OK;
}

static void close_cpu(ovl_device *device) {
    free(device->state);
}

static ovl_status allocate(ovl_device *device, ovl_memory *memory) {
    cpu_state *cpu = device->state;
    void *data;
    if (memory->bytes > cpu->most - cpu->held ||
        posix_memalign(&data, PAGE_BYTES, memory->bytes) != 0)
        return OVL_FAIL(OVL_ERR_MEMORY,
                        "cannot allocate %zu bytes on top of %zu; a rank's share of this node's "
                        "memory is %zu. Use a smaller size or more nodes",
                        memory->bytes, cpu->held, cpu->most);
    bool large = memory->bytes >= WORTH_THREADS_BYTES;
    if (large)
        madvise(data, memory->bytes, MADV_HUGEPAGE);
        /* Touching the pages now puts them near the threads, and keeps faults out of runs. */
#pragma omp parallel for num_threads(device->threads) if (large)
    for (size_t at = 0; at < memory->bytes; at += PAGE_BYTES)
        memset((char *)data + at, 0, ovl_min(PAGE_BYTES, (int64_t)(memory->bytes - at)));
    memory->data = data;
    cpu->held += memory->bytes;
    return OVL_OK;
}

static void release(ovl_device *device, ovl_memory *memory) {
    ((cpu_state *)device->state)->held -= memory->bytes;
    free(memory->data);
}

static ovl_status stream_create(ovl_device *device, bool urgent, void **stream) {
    *stream = NULL;
    return OVL_OK;
}

static ovl_status event_create(ovl_device *device, void **event) {
    *event = NULL;
    return OVL_OK;
}

static void nothing_to_destroy(ovl_device *device, void *handle) {
}

static ovl_status already_ordered(ovl_device *device, void *first, void *second) {
    return OVL_OK;
}

static ovl_status event_query(ovl_device *device, void *event, bool *done) {
    *done = true;
    return OVL_OK;
}

static ovl_status copy(ovl_device *device, const ovl_copy *copies, int count, void *stream) {
    for (const ovl_copy *c = copies; c < copies + count; c++)
        for (long long z = 0; z < c->size[2]; z++)
            for (long long y = 0; y < c->size[1]; y++)
                memcpy(c->to + y * c->to_stride[0] + z * c->to_stride[1],
                       c->from + y * c->from_stride[0] + z * c->from_stride[1], c->size[0]);
    return OVL_OK;
}

static void sum_row(const ovl_change *change, long long y, long long *bins) {
    double partials[OVL_PARTIALS] = {0};
    for (long long i = y * change->pitch; i < y * change->pitch + change->size[0]; i++) {
        double moved =
            change->cell_bytes == sizeof(float)
                ? ((const float *)change->after)[i] - ((const float *)change->before)[i]
                : ((const double *)change->after)[i] - ((const double *)change->before)[i];
        ovl_exact_add(partials, bins, moved * moved);
    }
    ovl_exact_flush(partials, bins);
}

static ovl_status sum_change(ovl_device *device, const ovl_change *change, void *stream) {
    long long *total = change->bins;
    bool large = change->size[0] * change->size[1] * change->cell_bytes >= WORTH_THREADS_BYTES;
#pragma omp parallel num_threads(device->threads) if (large) reduction(+ : total[:OVL_BINS])
    {
        fenv_t before = ovl_arithmetic_enter();
#pragma omp for
        for (long long y = 0; y < change->size[1]; y++) {
            long long bins[OVL_BINS] = {0};
            sum_row(change, y, bins);
            for (int b = 0; b < OVL_BINS; b++)
                ovl_bins_merge(total, b, bins[b]);
        }
        ovl_arithmetic_leave(&before);
    }
    return OVL_OK;
}

static ovl_status judge(ovl_device *device, ovl_control *control, int offset, int steps,
                        void *stream) {
    ovl_judge_pass(control, offset, steps);
    return OVL_OK;
}

const ovl_device_ops ovl_cpu_device = {
    .kind = OVL_DEVICE_CPU,
    .open = open_cpu,
    .close = close_cpu,
    .allocate = allocate,
    .release = release,
    .stream_create = stream_create,
    .stream_destroy = nothing_to_destroy,
    .stream_wait = already_ordered,
    .event_create = event_create,
    .event_destroy = nothing_to_destroy,
    .event_record = already_ordered,
    .event_query = event_query,
    .copy = copy,
    .sum_change = sum_change,
    .judge = judge,
    .sweeps = &ovl_cpu_sweeps,
};
