/* The loop over the steps, with its series, checkpoints and requests to stop. */
#ifndef APP_RUN_H
#define APP_RUN_H

#include "common/app.h"

/* Cuts work into portions of under a second, the same on all ranks. Between them the ranks can
 * agree to stop. A portion has a fixed cost, so it is no shorter than it need be. */
typedef struct {
    int64_t pass, round; /* portions are whole rounds of steps; or passes, if a round is too long */
    double seconds;      /* a step's: first a guess, and then as in the last portion */
} app_portions;

/* `cost` is the work of a step on a cell, in steps of a simple rule. */
app_portions portions_guess(app *a, int pass, int interval, double cost);

/* How many to take of the steps that are left. */
int64_t portions_next(const app_portions *p, int64_t left);

/* Collective, after a portion, which may have had no steps. Sets the outcome's `stop` if any rank
 * was asked to, and returns the slowest rank's seconds. */
double portions_agree(app_portions *p, app *a, int64_t steps, double seconds);

typedef struct {
    /* Collective. Takes that many steps, or fewer if they converge, diverge or are stopped, and
     * waits for them. It brings the outcome's `step` and `sweeps` up to date, sets `converged`
     * to end the run, and returns whether `residual` is up to date: it must be if `measure` is set.
     */
    bool (*advance)(app *a, int64_t steps, bool measure, void *user);
    void (*collect)(app *a, void *user); /* after each portion, and not timed; may be null */
    void *user;
    int64_t most; /* in a portion; 0 for no limit */
    double cost;  /* as in portions_guess */
} app_stepper;

/* After app_resume, and once the outcome has its plan. A residual that is not finite ends the
 * program. */
void app_run(app *a, const app_stepper *stepper);

/* Whether the step that the run is at was tested, and met the tolerance. */
bool app_converged(const app *a);

#endif
