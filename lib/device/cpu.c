#include "device/cpu.h"

#include "device/host.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum { PAGE_BYTES = 4096, MOVE_WORDS = 8192, WORTH_MEASURING_BYTES = 16 << 20 };

static ovl_status open_cpu(ovl_device *device, ovl_seat seat) {
    snprintf(device->model, sizeof device->model, "CPU");
    uint64_t pool = ovl_host_measure("").pool;
    memcpy(device->identity.uuid, &pool, sizeof pool);
    return OVL_OK;
}

static void nothing_to_do(ovl_device *device) {
}

static ovl_status free_bytes(ovl_device *device, size_t *bytes) {
    *bytes = ovl_host_measure("").bytes;
    return OVL_OK;
}

static ovl_status fill(ovl_device *device, const ovl_memory *memory, unsigned char byte) {
    bool large = memory->bytes >= OVL_WORTH_THREADS_BYTES;
#pragma omp parallel for num_threads(device->threads) if (large)
    for (size_t at = 0; at < memory->bytes; at += PAGE_BYTES)
        memset((char *)memory->data + at, byte, ovl_min(PAGE_BYTES, (int64_t)(memory->bytes - at)));
    return OVL_OK;
}

static ovl_status allocate(ovl_device *device, ovl_memory *memory) {
    size_t most = memory->bytes < WORTH_MEASURING_BYTES ? SIZE_MAX : ovl_host_measure("").bytes;
    if (memory->bytes > most)
        return OVL_FAIL(OVL_ERR_MEMORY,
                        "cannot allocate %zu bytes of host memory, where %zu are free. Use a "
                        "smaller size or more nodes",
                        memory->bytes, most);
    void *data;
    if (posix_memalign(&data, PAGE_BYTES, memory->bytes) != 0)
        return OVL_FAIL(OVL_ERR_MEMORY,
                        "cannot allocate %zu bytes of host memory. Raise the process's limits "
                        "(ulimit -v and -d), or use a smaller size or more ranks",
                        memory->bytes);
    if (memory->bytes >= OVL_WORTH_THREADS_BYTES)
        madvise(data, memory->bytes, MADV_HUGEPAGE);
    memory->data = data;
    /* Touching the pages now puts them near the threads, and keeps faults out of runs. */
    return fill(device, memory, 0);
}

static void release(ovl_device *device, ovl_memory *memory) {
    free(memory->data);
}

/* The kernel reads both ends for us, and reports where we would have crashed. */
static ovl_status owns(ovl_device *device, const void *data, size_t bytes, const char *name) {
    char ends[2];
    struct iovec theirs[] = {{(char *)data, 1}, {(char *)data + bytes - 1, 1}};
    ssize_t read = process_vm_readv(getpid(), &(struct iovec){ends, 2}, 1, theirs, 2, 0);
    OVL_REQUIRE(read == 2 || (read < 0 && errno != EFAULT),
                "`%s` is not %zu bytes of host memory, which a context on the CPU needs", name,
                bytes);
    return OVL_OK;
}

static ovl_status synchronise(ovl_device *device) {
    return OVL_OK;
}

static ovl_status stream_captured(ovl_device *device, void *stream, bool *captured) {
    *captured = false;
    return OVL_OK;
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

static unsigned long long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1000000000ULL * time.tv_sec + time.tv_nsec;
}

/* A sleep could not keep to microseconds. */
static ovl_status hold(ovl_device *device, int64_t nanoseconds, int multiprocessors, void *stream) {
    for (unsigned long long end = now() + nanoseconds; now() < end;)
        sched_yield();
    return OVL_OK;
}

static ovl_status take_stamp(ovl_device *device, ovl_clock *clock, const ovl_stamp *stamp,
                             void *stream) {
    ovl_clock_stamp(clock, stamp, now());
    return OVL_OK;
}

static ovl_status put(ovl_device *device, void *to, const void *words, size_t bytes, void *stream) {
    memcpy(to, words, bytes);
    return OVL_OK;
}

static ovl_status count(ovl_device *device, ovl_counter *counter, int64_t amount,
                        ovl_counter *shown, void *stream) {
    ovl_counter_add(counter, amount, shown);
    return OVL_OK;
}

const ovl_device_ops ovl_cpu_device = {
    .kind = OVL_DEVICE_CPU,
    .is_host = true,
    .warp_cells = 1,
    .open = open_cpu,
    .close = nothing_to_do,
    .enter = nothing_to_do,
    .free_bytes = free_bytes,
    .allocate = allocate,
    .release = release,
    .fill = fill,
    .owns = owns,
    .synchronise = synchronise,
    .stream_create = stream_create,
    .stream_destroy = nothing_to_destroy,
    .stream_wait = already_ordered,
    .stream_captured = stream_captured,
    .event_create = event_create,
    .event_destroy = nothing_to_destroy,
    .event_record = already_ordered,
    .event_query = event_query,
    .pause = hold,
    .stamp = take_stamp,
    .copy = ovl_cpu_copy,
    .put = put,
    .count = count,
    .move_words = MOVE_WORDS,
    .move = ovl_cpu_move,
    .accumulate = ovl_cpu_accumulate,
    .accumulator_finish = ovl_cpu_accumulator_finish,
};
