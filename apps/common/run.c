#include "common/run.h"

#include "common/pace.h"

#include <inttypes.h>
#include <math.h>

/* A residual costs some passes. It is needed at times all the same, to notice a divergence. */
enum { MOST_UNMEASURED_PORTIONS = 7 };

typedef struct {
    app *app;
    const app_stepper *stepper;
    pace pace;
    int unmeasured; /* portions since the residual was last up to date */
} journey;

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
static int64_t choose_portion(const journey *j, bool *measure) {
    const app *a = j->app;
    const app_options *o = &a->options;
    int64_t to_file = least(steps_until(a, o->output_every), steps_until(a, o->checkpoint_every));
    int64_t ahead = a->outcome.stop ? 1 : least(o->steps - a->outcome.step, to_file);
    int64_t steps =
        pace_portion(&j->pace, j->stepper->most ? least(ahead, j->stepper->most) : ahead);
    *measure = steps == ahead || j->unmeasured == MOST_UNMEASURED_PORTIONS;
    return steps;
}

static void check_residual(app *a) {
    if (isfinite(a->outcome.residual))
        return;
    progress_break(&a->progress);
    ovl_error_set(OVL_ERR_DIVERGED,
                  "the run has diverged: the residual of step %" PRId64 " is %s; look for NaNs, "
                  "infinities or huge values in the input",
                  a->outcome.step, isnan(a->outcome.residual) ? "NaN" : "infinite");
    app_fail(a);
}

static void take_portion(journey *j) {
    app *a = j->app;
    const app_stepper *stepper = j->stepper;
    bool measure;
    int64_t first = a->outcome.step, steps = choose_portion(j, &measure);
    double start = MPI_Wtime();
    bool measured = stepper->advance(a, steps, measure, stepper->user);
    double seconds = MPI_Wtime() - start;
    int64_t taken = a->outcome.step - first;
    j->unmeasured = measured ? 0 : j->unmeasured + 1;
    if (measured && taken)
        check_residual(a);
    if (stepper->collect)
        stepper->collect(a, stepper->user);
    /* In this order, a series has every file up to its checkpoint. */
    if (taken && is_due(a, a->options.output_every))
        app_write_series(a);
    if (is_due(a, a->options.checkpoint_every) && !is_finished(a) && app_write_checkpoint(a))
        app_fail(a);
    a->outcome.seconds += pace_agree(&j->pace, a, taken, seconds);
}

void app_run(app *a, const app_stepper *stepper) {
    const app_options *o = &a->options;
    const ovl_stencil_info *plan = &a->outcome.plan;
    journey j = {a, stepper, pace_guess(a, plan->fuse, plan->interval, stepper->cost)};
    if (!a->spec->implicit)
        a->outcome.converged = app_converged(a);
    app_ready(a);
    if (o->output_every && !a->outcome.step)
        app_write_series(a);
    pace_agree(&j.pace, a, 0, 0);
    a->progress =
        progress_start(o, a->rank, a->outcome.step, o->tolerance != UNSET && !a->spec->implicit);
    while (!is_finished(a) && (!a->outcome.stop || j.unmeasured))
        take_portion(&j);
    if (a->outcome.context.timers)
        app_check(a, ovl_timers_read(a->context, &a->outcome.timers));
    a->outcome.finished = is_finished(a);
    if (a->outcome.finished)
        progress_finish(&a->progress, a->outcome.step);
    progress_break(&a->progress);
}
