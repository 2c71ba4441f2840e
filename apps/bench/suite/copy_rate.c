#include "timer.h"

/* Each rank copies 1 GiB on a GPU, and 64 MiB a thread on a CPU: well beyond the caches. */
enum { COLUMNS = 8192, GPU_ROWS = 16384, THREAD_ROWS = 1024 };

typedef struct {
    const bench *bench;
    void *to, *from;
    size_t bytes;
} copier;

static ovl_status copy(void *user, int64_t *count) {
    const copier *c = user;
    const bench_device *device = &c->bench->device;
    for (int64_t i = 0; i < *count; i++)
        TRY(c->bench->ops->copy(device, c->to, c->from, c->bytes, device->app.stream));
    return OVL_OK;
}

static ovl_status measure(bench *b, ovl_grid **grid, ovl_field *fields[2]) {
    int64_t rows =
        b->info.device == OVL_DEVICE_GPU ? GPU_ROWS : (int64_t)THREAD_ROWS * b->info.threads;
    TRY(bench_reduce(b, &rows, MPI_INT64_T, MPI_MIN, "the size of the copy"));
    TRY(ovl_grid_create(b->context,
                        OVL_GRID(.layout = {1}, .cells = {COLUMNS, rows * b->info.ranks}), grid));
    for (int f = 0; f < 2; f++) {
        TRY(ovl_field_create(*grid, OVL_FIELD(.type = OVL_F64), &fields[f]));
        TRY(bench_check(b, bench_fill(b, fields[f], (noise){f, -1, 1})));
    }
    copier c = {b, describe(fields[0]).data, describe(fields[1]).data,
                sizeof(double) * COLUMNS * rows};
    timing t;
    TRY(run_to_verify(b, (task){NULL, copy, &c}, 1));
    TRY(time_task(b, (task){NULL, copy, &c}, 1, false, &t));
    b->copy_rate = 2.0 * (double)c.bytes * b->info.ranks / t.median;
    return OVL_OK;
}

ovl_status measure_copy_rate(bench *b) {
    ovl_grid *grid = NULL;
    ovl_field *fields[2] = {0};
    ovl_status status = measure(b, &grid, fields);
    ovl_field_destroy(fields[0]);
    ovl_field_destroy(fields[1]);
    ovl_grid_destroy(grid);
    return status;
}
