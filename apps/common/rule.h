/* For apps whose physics is a rule, which the library compiles and runs. */
#ifndef APP_RULE_H
#define APP_RULE_H

#include "common/app.h"
#include "common/traces.h"

/* After app_grid. Makes the state, and a stencil that evolves it as "u" and lives until the app
 * ends. Add any other fields and numbers, and then plan it. The prelude may be null. */
ovl_stencil *app_rule(app *a, const ovl_field_config *state, const char *rule, const char *prelude,
                      int reach);

/* Refuses a value that overflows or underflows the type. */
void app_parameter(app *a, ovl_stencil *stencil, const char *name, ovl_type type, double value);

/* Gives odd steps a frame of their own. */
void app_alternate_frame(app *a, ovl_stencil *stencil, app_formula frame);

/* Takes the steps. The traces may be null. */
app_outcome app_run_rule(app *a, ovl_stencil *stencil, app_traces *traces);

#endif
