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

static ovl_status run_here(const bench *b, task t, uint64_t seed, int64_t *count, double *seconds) {
    if (t.fill)
        TRY(t.fill(t.user, seed));
    TRY(bench_wait(b));
    TRY(ovl_context_agree(b->context, OVL_OK)); /* ranks start together */
    double start = MPI_Wtime();
    TRY(t.run(t.user, count));
    TRY(bench_wait(b));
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
    double middle = median(each, runs);
    *result = (timing){done, middle, each[0], each[runs - 1]};
    return OVL_OK;
}
