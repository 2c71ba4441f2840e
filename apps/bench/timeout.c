/* What the timeout adds to an exchange in a program's own stream, alone and before a kernel. */
#include "arrays.h"
#include "report.h"
#include "sections.h"

#include <stdlib.h>

/* The kernel reads an array that is so many times as long each way: 256 MiB by default. */
enum { CALLS = 500, WORK_SCALE = 8, COLUMNS = 4 };

typedef struct {
    arrays field;
    void *work;
    size_t work_bytes;
} program;

static ovl_status exchange(void *user) {
    return arrays_exchange(&((program *)user)->field);
}

static ovl_status exchange_and_read(void *user) {
    const program *p = user;
    const bench *b = p->field.bench;
    TRY(exchange(user));
    return b->plain->read(p->work, p->work_bytes, b->device.threads, b->device.stream);
}

/* A graph holds one step, and is launched for each. */
static ovl_status time_steps(bench *b, task step, bool replayed, timing *time) {
    graph g = {0};
    ovl_status status = replayed ? graph_capture(&g, b, step, 1) : OVL_OK;
    step = replayed ? (task){&g, graph_replay} : step;
    step.unwatched = true;
    status = status ? status : time_task(b, step, CALLS, true, time);
    graph_close(&g);
    return status;
}

static ovl_status measure(bench *b, program *p, timing times[COLUMNS]) {
    TRY(bench_renew(b));
    TRY(arrays_open(&p->field, b,
                    (array_config){{1024, 1024}, OVL_F32, {false, true}, 0, 1, true}));
    TRY(arrays_plan_halo(&p->field, 1));
    const int64_t *size = p->field.config.size, nx = WORK_SCALE * size[0],
                  ny = WORK_SCALE * size[1];
    p->work_bytes = nx * ny * sizeof(float);
    TRY(b->device.ops->allocate(p->work_bytes, &p->work));
    TRY(bench_launch(b, FILL_REALS, OVL_F32, &(fill_arguments){{p->work, .pitch = nx}, {0, -1, 1}},
                     (ovl_box){.hi = {nx, ny, 1}}, b->device.stream));
    for (int c = 0; c < (can_capture(b) ? COLUMNS : 2); c++)
        TRY(time_steps(b, (task){p, c % 2 ? exchange_and_read : exchange}, c >= 2, &times[c]));
    return OVL_OK;
}

/* Twice each, in turns. */
void section_timeout(bench *b) {
    for (int round = 0; round < 4; round++) {
        program p = {0};
        timing times[COLUMNS] = {0};
        setenv("OVERLAP_TIMEOUT", round % 2 ? "600" : "0", 1);
        ovl_status status = measure(b, &p, times);
        report_arrays(&p.field);
        report_flag("timeout", "timeout", round % 2);
        report_timing("us_per_call", "plain calls, us", &times[0]);
        report_timing("us_with_kernel", "with a kernel", &times[1]);
        report_timing("graph_us_per_call", "a graph for each", &times[2]);
        report_timing("graph_us_with_kernel", "with a kernel", &times[3]);
        report_row(status, false);
        arrays_close(&p.field);
        b->device.ops->release(p.work);
    }
}
