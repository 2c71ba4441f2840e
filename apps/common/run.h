/* The loop over the steps, with its series, checkpoints and requests to stop. */
#ifndef APP_RUN_H
#define APP_RUN_H

#include "common/app.h"

typedef struct {
    /* Collective. Takes that many steps, or fewer if they converge, diverge or are stopped, and
     * waits for them. It brings the outcome's `step` and `sweeps` up to date, sets `converged`
     * to end the run, and returns whether `residual` is up to date: it must be if `measure` is set.
     */
    bool (*advance)(app *a, int64_t steps, bool measure, void *user);
    void (*collect)(app *a, void *user); /* after each portion, and not timed; may be null */
    void *user;
    int64_t most; /* in a portion; 0 for no limit */
    double cost;  /* as in pace_guess */
} app_stepper;

/* After app_resume, and once the outcome has its plan. A residual that is not finite ends the
 * program. */
void app_run(app *a, const app_stepper *stepper);

/* Whether the step that the run is at was tested, and met the tolerance. */
bool app_converged(const app *a);

#endif
