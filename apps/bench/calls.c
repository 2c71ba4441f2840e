/* Short runs of a stencil, as a simulation code makes them between its own kernels. */
#include "instance.h"
#include "report.h"
#include "sections.h"

enum { SMALL = 256, BURST = 16 /* calls, which fit any GPU's queue */, LARGE_CELLS = 1 << 22 };
enum { RUN, REPORTED, QUEUED, CAPTURED, WAYS };

static const int lengths[] = {1, 2, 3, 4, 5, 8, 10, 12, 13, 23, 24, 25, 47, 48};

typedef struct {
    instance it;
    int steps;
    graph graph;
} caller;

static ovl_run_config config_of(const caller *c) {
    return *OVL_RUN(.steps = c->steps, .stream = c->it.bench->device.stream);
}

static ovl_status run(void *user) {
    ovl_run_config config = config_of(user);
    return ovl_stencil_run(((caller *)user)->it.stencil, &config, NULL);
}

static ovl_status run_with_report(void *user) {
    ovl_run_config config = config_of(user);
    ovl_run_report report = OVL_INIT(ovl_run_report);
    return ovl_stencil_run(((caller *)user)->it.stencil, &config, &report);
}

static ovl_status queue(void *user) {
    ovl_run_config config = config_of(user);
    return ovl_stencil_queue(((caller *)user)->it.stencil, &config);
}

static ovl_status replay(void *user) {
    return graph_replay(&((caller *)user)->graph);
}

static ovl_status reduce(void *user) {
    const caller *c = user;
    double greatest;
    return ovl_reduce(&(ovl_quantity){OVL_MAX, {*c->it.fields}}, &greatest,
                      c->it.bench->device.stream);
}

static ovl_status fill(void *user, uint64_t seed) {
    task of_instance = instance_task(&((caller *)user)->it);
    return of_instance.fill(of_instance.user, seed);
}

/* These calls are also the warm-up, in which a short run becomes a graph. */
static ovl_status verify(const bench *b, caller *c, task t) {
    enum { CALLS = 4 };
    uint64_t wanted, got;
    TRY(run_to_verify(b, t, CALLS));
    TRY(framed_checksum(*c->it.fields, &got));
    TRY(instance_checksum(&c->it, (int64_t)CALLS * c->steps, &wanted));
    return got == wanted ? OVL_OK
                         : ovl_error_set(WRONG_RESULT, "short runs differ from one long one");
}

static ovl_status time_calls(bench *b, caller *c, task t, timing *time) {
    bool large = c->it.work.size[0] * c->it.work.size[1] >= LARGE_CELLS;
    return time_task(b, t, large ? 2 : 4 * BURST, true, time);
}

/* Until the call returns. */
static ovl_status time_host(const bench *b, caller *c, timing *time) {
    double each[MOST_REPEATS];
    int runs = (int)b->options.repeats;
    for (int r = 0; r < runs; r++) {
        double start = MPI_Wtime();
        for (int call = 0; call < BURST; call++)
            TRY(queue(c));
        each[r] = (MPI_Wtime() - start) / BURST;
        TRY(bench_wait(b));
    }
    *time = timing_of(each, runs, BURST);
    return OVL_OK;
}

static ovl_status measure(bench *b, caller *c, int way, timing *time) {
    static ovl_status (*const calls[WAYS])(void *) = {run, run_with_report, queue, replay};
    task t = {c, calls[way], .fill = fill};
    ovl_status status = way == CAPTURED ? graph_capture(&c->graph, b, (task){c, queue}, 1) : OVL_OK;
    status = status ? status : verify(b, c, t);
    status = status ? status : time_calls(b, c, t, time);
    graph_close(&c->graph);
    c->graph = (graph){0};
    return status;
}

/* A stencil that was captured leaves its fields in place, so that way comes last. */
static ovl_status measure_all(bench *b, caller *c, timing times[][WAYS + 1], timing *reduction) {
    for (int way = 0; way < (can_capture(b) ? WAYS : CAPTURED); way++) {
        for (int k = 0; k < COUNT(lengths); k++) {
            c->steps = lengths[k];
            TRY(measure(b, c, way, &times[k][way]));
            if (way == QUEUED)
                TRY(time_host(b, c, &times[k][WAYS]));
        }
    }
    TRY(reduce(c));
    return time_calls(b, c, (task){c, reduce, .fill = fill}, reduction);
}

static void size_rows(bench *b, const int64_t size[2]) {
    workload w = {&problems[LAPLACE], OVL_F32, {size[0], size[1]}};
    caller c = {0};
    timing times[COUNT(lengths)][WAYS + 1] = {0}, reduction = {0};
    ovl_status status = instance_open(&c.it, b, &w, (ovl_stencil_config){0});
    status = status ? status : measure_all(b, &c, times, &reduction);
    for (int k = 0; k < (status ? 1 : COUNT(lengths)); k++) {
        report_size("size", "size", w.size);
        report_count("steps", "steps", lengths[k]);
        report_timing("run_us", "run, us", &times[k][RUN]);
        report_timing("reported_us", "with a report", &times[k][REPORTED]);
        report_timing("queued_us", "queued", &times[k][QUEUED]);
        report_timing("queued_host_us", "of the host's", &times[k][WAYS]);
        report_timing("graph_us", "in a graph", &times[k][CAPTURED]);
        report_timing("reduce_us", "a reduction", k ? &(timing){0} : &reduction);
        report_row(status, false);
    }
    instance_close(&c.it);
}

void section_calls(bench *b) {
    const option_list usual = {2, {{SMALL, SMALL}, {SCHEME_SIZE, SCHEME_SIZE}}};
    const option_list *sizes = list_or(&b->options.sizes, &usual);
    for (int s = 0; s < sizes->count; s++)
        size_rows(b, sizes->items[s]);
}
