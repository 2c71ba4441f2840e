#include "baseline.h"

#include "arrays.h"

typedef struct {
    const workload *work;
    arrays buffers; /* the library only allocates them and takes their checksum */
    int now;
} baseline;

/* This also sets the frame at the ends of ghost rows, which is never sent. */
static ovl_status fill(void *user, uint64_t seed) {
    baseline *it = user;
    const bench *b = it->buffers.bench;
    const workload *w = it->work;
    noise values = noise_of(w->problem, 0, 0, seed);
    it->now = 0;
    TRY(bench_fill(b, it->buffers.fields[0], 0, values));
    if (w->problem->alternates)
        TRY(bench_launch(b, FILL_SECOND_FRAME, w->type,
                         &(fill_arguments){it->buffers.arrays[1], .columns = w->size[0]},
                         it->buffers.stored, b->device.stream));
    else
        TRY(bench_fill(b, it->buffers.fields[1], 0, values));
    return slabs_exchange(&it->buffers.slabs, &it->buffers.rows[0], 1, b->device.stream);
}

static ovl_status step_rows(const baseline *it, int64_t first, int64_t end, void *stream) {
    const int cut = axes_of(it->work->size) - 1;
    ovl_box box = it->buffers.tile;
    box.lo[cut] = first;
    box.hi[cut] = end;
    if (end <= first)
        return OVL_OK;
    return bench_launch(
        it->buffers.bench, it->work->problem->baseline, it->work->type,
        &(step_arguments){it->buffers.arrays[it->now], it->buffers.arrays[!it->now]}, box, stream);
}

static ovl_status step(const baseline *it) {
    const bench *b = it->buffers.bench;
    const int cut = axes_of(it->work->size) - 1;
    int64_t first = it->buffers.tile.lo[cut], end = it->buffers.tile.hi[cut];
    if (!slabs_have_seams(&it->buffers.slabs))
        return step_rows(it, first, end, b->device.stream);
    TRY(bench_join(b));
    TRY(step_rows(it, first, first + 1, b->urgent));
    TRY(step_rows(it, end - 1, end, b->urgent));
    TRY(step_rows(it, first + 1, end - 1, b->device.stream));
    return slabs_exchange(&it->buffers.slabs, &it->buffers.rows[!it->now], 1, b->urgent);
}

static ovl_status run(void *user, int64_t *steps) {
    baseline *it = user;
    for (int64_t i = 0; i < *steps; i++, it->now = !it->now)
        TRY(step(it));
    return bench_join(it->buffers.bench);
}

static ovl_status measure(baseline *it, bench *b, int64_t steps, uint64_t *checksum, timing *time) {
    task t = {it, .run = run, .fill = fill};
    const bool *periodic = it->work->problem->periodic;
    array_config config = {{0}, it->work->type,    {periodic[0], periodic[1], periodic[2]}, 1,
                           2,   .in_library = true};
    TRY(count_cells(it->work, config.size));
    TRY(arrays_open(&it->buffers, b, config));
    TRY(slabs_open(&it->buffers.slabs, b, it->buffers.grid, it->buffers.rows->bytes));
    TRY(run_to_verify(b, t, steps));
    TRY(framed_checksum(it->buffers.fields[it->now], checksum));
    return time_task(b, t, LEAST_BASELINE_STEPS, false, time);
}

ovl_status run_baseline(bench *b, const workload *w, int64_t steps, uint64_t *checksum,
                        timing *time) {
    baseline it = {w};
    ovl_status status = measure(&it, b, steps, checksum, time);
    arrays_close(&it.buffers);
    return status;
}

/* Each rank copies 1 GiB on a GPU, and 64 MiB a thread on a CPU: well beyond the caches. */
enum { COPY_COLUMNS = 8192, GPU_ROWS = 16384, THREAD_ROWS = 1024 };

static ovl_status copy(void *user) {
    const arrays *a = user;
    const app_device *device = &a->bench->device;
    return device->ops->copy(device, a->arrays[0].data, a->arrays[1].data, a->bytes,
                             device->stream);
}

static ovl_status time_copies(bench *b, arrays *a) {
    int64_t rows =
        b->info.device == OVL_DEVICE_GPU ? GPU_ROWS : (int64_t)THREAD_ROWS * b->info.threads;
    TRY(bench_reduce(b, &rows, MPI_INT64_T, MPI_MIN, "the size of the copy"));
    TRY(arrays_open(
        a, b,
        (array_config){
            {COPY_COLUMNS, rows * b->info.ranks}, OVL_F64, .count = 2, .in_library = true}));
    for (int f = 0; f < 2; f++)
        TRY(bench_check(b, bench_fill(b, a->fields[f], 0, (noise){f, -1, 1})));
    a->bytes = sizeof(double) * COPY_COLUMNS * rows;
    timing t;
    TRY(run_to_verify(b, (task){a, copy}, 1));
    TRY(time_task(b, (task){a, copy}, 1, false, &t));
    b->copy_rate = 2.0 * (double)a->bytes * b->info.ranks / t.median;
    return OVL_OK;
}

ovl_status measure_copy_rate(bench *b) {
    arrays a = {0};
    ovl_status status = time_copies(b, &a);
    arrays_close(&a);
    return status;
}
