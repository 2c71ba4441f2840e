/* Cuts work into portions of under a second, the same on all ranks. Between them the ranks can
 * agree to stop. A portion has a fixed cost, so it is no shorter than it need be. */
#ifndef APP_PACE_H
#define APP_PACE_H

#include "common/app.h"

typedef struct {
    int64_t pass, round; /* portions are whole rounds of steps; or passes, if a round is too long */
    double seconds;      /* a step's: first a guess, and then as in the last portion */
} pace;

/* `cost` is the work of a step on a cell, in steps of a simple rule. */
pace pace_guess(app *a, int pass, int interval, double cost);

/* How many to take of the steps that are left. */
int64_t pace_portion(const pace *p, int64_t left);

/* Collective, after a portion, which may have had no steps. Sets the outcome's `stop` if any rank
 * was asked to, and returns the slowest rank's seconds. */
double pace_agree(pace *p, app *a, int64_t steps, double seconds);

#endif
