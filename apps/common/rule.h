/* For apps whose physics is a rule, which the library compiles and runs. */
#ifndef APP_RULE_H
#define APP_RULE_H

#include "common/app.h"

/* Plans a rule of reach 1 over the state, "u". An axis that is not periodic has a fixed frame. */
ovl_stencil *app_plan_rule(app *a, const char *rule, const bool periodic[2]);

/* Gives odd steps a frame of their own. */
void app_alternate_frame(app *a, ovl_stencil *stencil, app_formula frame);

/* Takes the steps, and ends as app_finish does. */
int app_run_rule(app *a, ovl_stencil *stencil);

#endif
