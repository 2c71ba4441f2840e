/* Times work on all ranks. All here is collective. */
#ifndef BENCH_TIMER_H
#define BENCH_TIMER_H

#include "bench.h"

/* Its functions may leave work in the main stream. */
typedef struct {
    void *user;
    ovl_status (*call)(void *user); /* does the work once */
    /* Or else: does it *count times, and corrects that number if it has done otherwise. */
    ovl_status (*run)(void *user, int64_t *count);
    ovl_status (*fill)(void *user, uint64_t seed); /* before each run, and not timed; may be null */
    bool rests;     /* it can reach a GPU's power limit, so each run follows a pause */
    bool unwatched; /* a run ends with the device's own wait, which the timeout does not affect */
} task;

/* Seconds for each time that the work is done. All is 0 if it has not been timed. */
typedef struct {
    int64_t count; /* in the last run */
    double median, least, most;
} timing;

/* Of the times of so many runs, which it sorts. */
timing timing_of(double *each, int runs, int64_t count);

/* One run, from the values that all verifications start with. Returns when it is done. */
ovl_status run_to_verify(const bench *b, task t, int64_t count);

/* By the slowest rank's clock, from fresh values. Unless the count is exact, it is multiplied until
 * a run is long enough to time. */
ovl_status time_task(bench *b, task t, int64_t count, bool exact, timing *result);

/* A task's calls, captured. Close it after a failure too. */
typedef struct {
    const bench *bench;
    void *runnable;
} graph;

bool can_capture(const bench *b);
ovl_status graph_capture(graph *g, const bench *b, task t, int64_t calls);
ovl_status graph_replay(void *g);
void graph_close(graph *g);

enum { PLAIN, REPLAYED, MOST_CONTENDERS = 8 };

/* One of several tasks that are compared. */
typedef struct {
    const char *name;
    task task;
    timing times[2]; /* of plain calls, and of the same replayed from a graph */
} contender;

/* On one rank, by the device's clock. The contenders take turns to make a batch of calls, so that
 * they share any drift. Each batch is first made of plain calls, and then one graph if `graphs`. */
ovl_status time_in_turns(const bench *b, contender *all, int count, int calls, bool graphs);

#endif
