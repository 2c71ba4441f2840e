/* For apps whose physics is a rule, which the library compiles and runs. */
#ifndef APP_RULE_H
#define APP_RULE_H

#include "common/run.h"

/* After app_grid. Makes the state, and the app's stencil, which evolves it under its name in files.
 * The rule may be null if stages follow. Add any other fields and numbers, and then call app_plan.
 */
void app_rule(app *a, const ovl_field_config *state, const char *rule, int reach);

/* Another field that the rule evolves. */
ovl_field *app_evolve(app *a, const char *name, const ovl_field_config *config);

/* Without boxes, it covers the grid. */
void app_stage(app *a, const char *rule, const ovl_box *boxes, int count);

/* Refuses a value that overflows or underflows the cells' type. */
void app_check_range(app *a, const char *name, double value);

/* One of that type, with that check. */
void app_parameter(app *a, const char *name, double value);

void app_plan(app *a);

/* For a further stencil, which is not the step. */
void app_plan_other(app *a, ovl_stencil *stencil);

/* After app_plan. Gives odd steps a frame of their own. */
void app_alternate_frame(app *a, app_formula frame);

/* Takes the steps. */
void app_run_rule(app *a);

/* Its app_stepper's `advance`. */
bool app_advance_rule(app *a, int64_t steps, bool measure, void *unused);

#endif
