#include "baseline.h"

#include "slabs.h"

enum { LEAST_STEPS = 8 };

typedef struct {
    const bench *bench;
    const workload *work;
    ovl_grid *grid;
    ovl_field *buffers[2]; /* the library only allocates them and takes their checksum */
    app_array arrays[2];
    line_swap rows[2];
    ovl_box tile;
    slabs slabs;
    int now;
} baseline;

static ovl_status open_baseline(baseline *it, bench *b) {
    TRY(create_grid(b->context, it->work, true, &it->grid));
    for (int i = 0; i < 2; i++) {
        TRY(ovl_field_create(it->grid,
                             OVL_FIELD(.type = it->work->type, .ghosts = OVL_ALL_SIDES(1)),
                             &it->buffers[i]));
        ovl_field_info info = describe(it->buffers[i]);
        it->arrays[i] = app_array_of(&info);
        it->rows[i] = rows_of(it->buffers[i]);
        it->tile = info.tile;
    }
    return slabs_open(&it->slabs, b, it->grid, it->buffers[0], 1);
}

/* This also sets the frame at the ends of ghost rows, which is never sent. */
static ovl_status fill(void *user, uint64_t seed) {
    baseline *it = user;
    const bench *b = it->bench;
    const workload *w = it->work;
    noise values = noise_of(w->problem, 0, seed);
    it->now = 0;
    TRY(bench_fill(b, it->buffers[0], values));
    if (w->problem->alternates)
        TRY(bench_launch(b, FILL_SECOND_FRAME, w->type,
                         &(fill_arguments){it->arrays[1], .columns = w->size[0]},
                         describe(it->buffers[1]).stored, b->device.app.stream));
    else
        TRY(bench_fill(b, it->buffers[1], values));
    return slabs_exchange(&it->slabs, &it->rows[0], 1, b->device.app.stream);
}

static ovl_status step_rows(const baseline *it, int64_t first, int64_t end, void *stream) {
    ovl_box box = it->tile;
    box.lo[1] = first;
    box.hi[1] = end;
    return bench_launch(it->bench, it->work->problem->baseline, it->work->type,
                        &(step_arguments){it->arrays[it->now], it->arrays[!it->now]}, box, stream);
}

static ovl_status step(const baseline *it) {
    const bench_device *device = &it->bench->device;
    int64_t first = it->tile.lo[1], end = it->tile.hi[1];
    if (!slabs_have_seams(&it->slabs))
        return step_rows(it, first, end, device->app.stream);
    TRY(it->bench->ops->join(device));
    TRY(step_rows(it, first, first + 1, device->urgent));
    TRY(step_rows(it, end - 1, end, device->urgent));
    TRY(step_rows(it, first + 1, end - 1, device->app.stream));
    return slabs_exchange(&it->slabs, &it->rows[!it->now], 1, device->urgent);
}

static ovl_status run(void *user, int64_t *steps) {
    baseline *it = user;
    for (int64_t i = 0; i < *steps; i++, it->now = !it->now)
        TRY(step(it));
    return it->bench->ops->join(&it->bench->device);
}

static ovl_status measure(baseline *it, bench *b, int64_t steps, uint64_t *checksum, timing *time) {
    task t = {fill, run, it};
    TRY(open_baseline(it, b));
    TRY(run_to_verify(b, t, steps));
    TRY(framed_checksum(it->buffers[it->now], checksum));
    return time_task(b, t, LEAST_STEPS, false, time);
}

ovl_status run_baseline(bench *b, const workload *w, int64_t steps, uint64_t *checksum,
                        timing *time) {
    baseline it = {b, w};
    ovl_status status = measure(&it, b, steps, checksum, time);
    slabs_close(&it.slabs);
    ovl_field_destroy(it.buffers[0]);
    ovl_field_destroy(it.buffers[1]);
    ovl_grid_destroy(it.grid);
    return status;
}
