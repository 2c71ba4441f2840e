/* Times work on all ranks, by the clock of the slowest. All here is collective. */
#ifndef BENCH_TIMER_H
#define BENCH_TIMER_H

#include "bench.h"

/* Both functions may leave work in the main stream. */
typedef struct {
    ovl_status (*fill)(void *user, uint64_t seed); /* before each run, and not timed; may be null */
    /* Does its work *count times, and corrects that number if it has done otherwise. */
    ovl_status (*run)(void *user, int64_t *count);
    void *user;
    bool rests; /* it can reach a GPU's power limit, so each run follows a pause */
} task;

/* Seconds for each time that the work is done. All is 0 if it has not been timed. */
typedef struct {
    int64_t count; /* in the last run */
    double median, least, most;
} timing;

/* One run, from the values that all verifications start with. Returns when it is done. */
ovl_status run_to_verify(const bench *b, task t, int64_t count);

/* Each run has fresh values. Unless the count is exact, it is multiplied until a run is long enough
 * to time. */
ovl_status time_task(bench *b, task t, int64_t count, bool exact, timing *result);

/* Sets the benchmark's copy rate. */
ovl_status measure_copy_rate(bench *b);

#endif
