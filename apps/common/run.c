#include "common/run.h"

#include "common/job.h"
#include "common/stop.h"

#include <inttypes.h>
#include <math.h>

#define AIMED_SECONDS 0.7
#define STRETCH 1.3 /* of a portion that then reaches the end */

/* For the guess: a slow device's cells a second, and a slow exchange. */
#define GPU_RATE 1e11
#define CPU_RATE 1e8
#define ROUND_SECONDS 2e-3

/* A residual costs some passes. It is needed at times all the same, to notice a divergence. */
enum { MOST_UNMEASURED_PORTIONS = 7 };

typedef struct {
    app *app;
    const app_stepper *stepper;
    app_portions portions;
    int unmeasured; /* portions since the residual was last up to date */
} run_state;

app_portions portions_guess(app *a, int pass, int interval, double cost) {
    int64_t round = (int64_t)pass * interval;
    const ovl_context_info *context = &a->outcome.context;
    double cells = (double)box_cells(&a->outcome.grid.cells) / context->ranks;
    double rate = context->device == OVL_DEVICE_GPU ? GPU_RATE : CPU_RATE;
    return (app_portions){pass, round,
                          fmax(cost, 1) * cells / rate + ROUND_SECONDS / (double)round};
}

int64_t portions_next(const app_portions *p, int64_t left) {
    double affordable = AIMED_SECONDS / p->seconds;
    double unit = (double)((double)p->round <= affordable ? p->round : p->pass);
    double steps = unit * fmax(floor(affordable / unit), 1);
    return STRETCH * steps >= (double)left ? left : (int64_t)steps;
}

double portions_agree(app_portions *p, app *a, int64_t steps, double seconds) {
    double votes[] = {seconds, stop_requested()};
    app_check(a, job_reduce(a->context, votes, 2, MPI_DOUBLE, MPI_MAX, "the vote on stopping"));
    a->outcome.stop = (int)votes[1];
    if (steps && votes[0] > 0)
        p->seconds = votes[0] / (double)steps;
    return votes[0];
}

bool app_converged(const app *a) {
    const app_options *o = &a->options;
    return o->tolerance != UNSET && a->outcome.step % o->check_every == 0 &&
           a->outcome.residual <= o->tolerance;
}

static bool is_finished(const app *a) {
    return a->outcome.step == a->options.steps || a->outcome.converged;
}

static bool is_due(const app *a, int64_t every) {
    return every && a->outcome.step % every == 0;
}

static int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t steps_until(const app *a, int64_t every) {
    return every ? every - a->outcome.step % every : INT64_MAX;
}

/* A file or the report needs the residual. After a request to stop, one more step gives it. */
static int64_t choose_portion(const run_state *run, bool *measure) {
    const app *a = run->app;
    const app_options *o = &a->options;
    int64_t to_file = least(steps_until(a, o->output_every), steps_until(a, o->checkpoint_every));
    int64_t ahead = a->outcome.stop ? 1 : least(o->steps - a->outcome.step, to_file);
    int64_t steps = portions_next(&run->portions,
                                  run->stepper->most ? least(ahead, run->stepper->most) : ahead);
    *measure = steps == ahead || run->unmeasured == MOST_UNMEASURED_PORTIONS;
    return steps;
}

static void check_residual(app *a) {
    if (isfinite(a->outcome.residual))
        return;
    progress_break(&a->progress);
    ovl_error_set(OVL_ERR_DIVERGED,
                  "the run has diverged: the residual of step %" PRId64 " is %s; %slook for NaNs, "
                  "infinities or huge values in the input",
                  a->outcome.step, isnan(a->outcome.residual) ? "NaN" : "infinite",
                  a->spec->cure ? a->spec->cure : "");
    app_fail(a);
}

static void take_portion(run_state *run) {
    app *a = run->app;
    const app_stepper *stepper = run->stepper;
    bool measure;
    int64_t first = a->outcome.step, steps = choose_portion(run, &measure);
    double start = MPI_Wtime();
    bool measured = stepper->advance(a, steps, measure, stepper->user);
    double seconds = MPI_Wtime() - start;
    int64_t taken = a->outcome.step - first;
    run->unmeasured = measured ? 0 : run->unmeasured + 1;
    if (measured && taken)
        check_residual(a);
    if (stepper->collect)
        stepper->collect(a, stepper->user);
    /* In this order, a series has every file up to its checkpoint. */
    if (taken && is_due(a, a->options.output_every))
        app_write_series(a);
    if (is_due(a, a->options.checkpoint_every) && !is_finished(a) && app_write_checkpoint(a))
        app_fail(a);
    a->outcome.seconds += portions_agree(&run->portions, a, taken, seconds);
}

void app_run(app *a, const app_stepper *stepper) {
    const app_options *o = &a->options;
    const ovl_stencil_info *plan = &a->outcome.plan;
    run_state run = {a, stepper, portions_guess(a, plan->fuse, plan->interval, stepper->cost)};
    if (!a->spec->implicit)
        a->outcome.converged = app_converged(a);
    app_ready(a);
    if (o->output_every && !a->outcome.step)
        app_write_series(a);
    portions_agree(&run.portions, a, 0, 0);
    a->progress =
        progress_start(o, a->rank, a->outcome.step, o->tolerance != UNSET && !a->spec->implicit);
    while (!is_finished(a) && (!a->outcome.stop || run.unmeasured))
        take_portion(&run);
    if (a->outcome.context.timers)
        app_check(a, ovl_timers_read(a->context, &a->outcome.timers));
    a->outcome.finished = is_finished(a);
    if (a->outcome.finished)
        progress_finish(&a->progress, a->outcome.step);
    progress_break(&a->progress);
}
