/* What the apps do alike: options, start, run, report and exit status. An app gives its physics. */
#ifndef APP_APP_H
#define APP_APP_H

#include "common/options.h"

typedef struct {
    const app_spec *spec;
    app_options options; /* with the size and the type settled */
    int rank;
    ovl_context *context;
    ovl_grid *grid;
    ovl_field *field;
    ovl_stencil *stencil;
} app;

/* The value in row i and column j of the array, which includes the frame. */
typedef double (*app_formula)(double i, double j, const app_options *options);

/* Starts MPI and the context. Ends the program on --help, --version or an error, as all below do on
 * an error. */
app app_open(const app_spec *spec, int argc, char **argv);

/* Plans a rule of reach 1 over the field "u". An axis that is not periodic has a fixed frame. */
void app_plan(app *a, const char *rule, const bool periodic[2]);

/* Sets the field from --input, --random or else the formula. */
void app_start(app *a, app_formula start);

/* Gives odd steps a frame of their own. */
void app_alternate_frame(app *a, app_formula frame);

/* Takes the steps, writes the output, prints the report, closes all and returns the exit status. */
int app_run(app *a);

#endif
