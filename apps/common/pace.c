#include "common/pace.h"

#include "common/job.h"
#include "common/stop.h"

#include <math.h>

#define AIMED_SECONDS 0.7
#define STRETCH 1.3 /* of a portion that then reaches the end */

/* For the guess: a slow device's cells a second, and a slow exchange. */
#define GPU_RATE 1e11
#define CPU_RATE 1e8
#define ROUND_SECONDS 2e-3

pace pace_guess(app *a, int pass, int interval, double cost) {
    int64_t round = (int64_t)pass * interval;
    const ovl_context_info *context = &a->outcome.context;
    const int64_t *size = a->outcome.grid.cells.hi;
    double cells = (double)size[0] * (double)size[1] / context->ranks;
    double rate = context->device == OVL_DEVICE_GPU ? GPU_RATE : CPU_RATE;
    return (pace){pass, round, cost * cells / rate + ROUND_SECONDS / (double)round};
}

int64_t pace_portion(const pace *p, int64_t left) {
    double affordable = AIMED_SECONDS / p->seconds;
    double unit = (double)((double)p->round <= affordable ? p->round : p->pass);
    double steps = unit * fmax(floor(affordable / unit), 1);
    return STRETCH * steps >= (double)left ? left : (int64_t)steps;
}

double pace_agree(pace *p, app *a, int64_t steps, double seconds) {
    double votes[] = {seconds, stop_requested()};
    app_check(a, job_reduce(a->context, votes, 2, MPI_DOUBLE, MPI_MAX, "the vote on stopping"));
    a->outcome.stop = (int)votes[1];
    if (steps && votes[0] > 0)
        p->seconds = votes[0] / (double)steps;
    return votes[0];
}
