/* For apps whose physics is a rule, which the library compiles and runs. */
#ifndef APP_RULE_H
#define APP_RULE_H

#include "common/app.h"
#include "common/traces.h"

/* After app_grid. Makes the state, and the app's stencil, which evolves it as "u".
 * Add any other fields and numbers, and then call app_plan. The prelude may be null. */
void app_rule(app *a, const ovl_field_config *state, const char *rule, const char *prelude,
              int reach);

/* Refuses a value that overflows or underflows the type. */
void app_parameter(app *a, const char *name, ovl_type type, double value);

void app_plan(app *a);

/* After app_plan. Gives odd steps a frame of their own. */
void app_alternate_frame(app *a, app_formula frame);

/* Takes the steps. The traces may be null. */
void app_run_rule(app *a, app_traces *traces);

#endif
