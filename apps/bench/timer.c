#include "timer.h"

#include <math.h>
#include <time.h>

static const double LEAST_SECONDS = 0.03, AIMED_SECONDS = 0.04, MOST_GROWTH = 1000;

static const double FIRST_REST = 0.2, MOST_REST = 0.5, REST_FACTOR = 1.5;

/* A GPU at its power limit lowers its clock, and what came before a run would count against it. */
static void rest(const bench *b, double seconds) {
    if (b->info.device == OVL_DEVICE_GPU)
        nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * fmin(seconds, MOST_REST))}, NULL);
}

static ovl_status perform(task t, int64_t *count) {
    if (t.run)
        return t.run(t.user, count);
    for (int64_t i = 0; i < *count; i++)
        TRY(t.call(t.user));
    return OVL_OK;
}

timing timing_of(double *each, int runs, int64_t count) {
    double middle = median(each, runs);
    return (timing){count, middle, each[0], each[runs - 1]};
}

static ovl_status run_here(const bench *b, task t, uint64_t seed, int64_t *count, double *seconds) {
    if (t.fill)
        TRY(t.fill(t.user, seed));
    TRY(bench_wait(b));
    TRY(ovl_context_agree(b->context, OVL_OK)); /* ranks start together */
    double start = MPI_Wtime();
    TRY(perform(t, count));
    TRY(t.unwatched ? b->device.ops->finish(b->device.stream) : bench_wait(b));
    *seconds = MPI_Wtime() - start;
    return OVL_OK;
}

static ovl_status run_once(const bench *b, task t, uint64_t seed, int64_t *count, double *seconds) {
    TRY(ovl_context_agree(b->context, bench_check(b, run_here(b, t, seed, count, seconds))));
    return bench_reduce(b, seconds, MPI_DOUBLE, MPI_MAX, "the slowest rank's time");
}

ovl_status run_to_verify(const bench *b, task t, int64_t count) {
    double seconds = 0;
    return run_once(b, t, 0, &count, &seconds);
}

ovl_status time_task(bench *b, task t, int64_t count, bool exact, timing *result) {
    double each[MOST_REPEATS];
    int runs = 0;
    int64_t done = 0;
    double seconds = FIRST_REST / REST_FACTOR;
    while (runs < b->options.repeats) {
        rest(b, t.rests ? REST_FACTOR * seconds : 0);
        done = count;
        TRY(run_once(b, t, ++b->seed, &done, &seconds));
        if (!runs && !exact && done >= count && seconds < LEAST_SECONDS)
            count *= (int64_t)fmin(ceil(AIMED_SECONDS / seconds), MOST_GROWTH);
        else
            each[runs++] = seconds / (double)done;
    }
    *result = timing_of(each, runs, done);
    return OVL_OK;
}

bool can_capture(const bench *b) {
    return b->device.ops->begin_capture && b->info.transport != OVL_TRANSPORT_MPI;
}

ovl_status graph_capture(graph *g, const bench *b, task t, int64_t calls) {
    *g = (graph){b};
    TRY(b->device.ops->begin_capture(b->device.stream));
    ovl_status status = perform(t, &calls);
    ovl_status ended = b->device.ops->end_capture(b->device.stream, &g->runnable);
    return status ? status : ended;
}

ovl_status graph_replay(void *g) {
    const graph *it = g;
    return it->bench->device.ops->replay(it->runnable, it->bench->device.stream);
}

void graph_close(graph *g) {
    if (g->runnable)
        g->bench->device.ops->close_graph(g->runnable);
}

/* The graph, if it has been captured, stands for the calls. */
static ovl_status time_batch(const bench *b, task t, graph *g, int64_t calls, double *each) {
    const app_device_ops *ops = b->device.ops;
    TRY(ops->record(b->start, b->device.stream));
    TRY(g->runnable ? graph_replay(g) : perform(t, &calls));
    TRY(ops->record(b->stop, b->device.stream));
    TRY(ops->elapsed(b->start, b->stop, each));
    *each /= (double)calls;
    return OVL_OK;
}

static ovl_status take_turns(const bench *b, contender *all, int count, int calls, int mode,
                             graph *graphs) {
    static double each[MOST_CONTENDERS][MOST_REPEATS];
    int rounds = (int)b->options.repeats;
    for (int c = 0; c < count; c++) {
        if (mode == REPLAYED)
            TRY(graph_capture(&graphs[c], b, all[c].task, calls));
        TRY(time_batch(b, all[c].task, &graphs[c], calls, each[c])); /* to warm up */
    }
    for (int round = 0; round < rounds; round++)
        for (int c = 0; c < count; c++)
            TRY(time_batch(b, all[c].task, &graphs[c], calls, &each[c][round]));
    for (int c = 0; c < count; c++)
        all[c].times[mode] = timing_of(each[c], rounds, calls);
    return OVL_OK;
}

ovl_status time_in_turns(const bench *b, contender *all, int count, int calls, bool graphs) {
    graph captured[MOST_CONTENDERS] = {0};
    ovl_status status = take_turns(b, all, count, calls, PLAIN, captured);
    if (!status && graphs)
        status = take_turns(b, all, count, calls, REPLAYED, captured);
    for (int c = 0; c < count; c++)
        graph_close(&captured[c]);
    return status;
}
