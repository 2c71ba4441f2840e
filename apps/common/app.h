/* What all apps do alike: options, start, report and exit status. An app gives its physics, as a
 * rule (common/rule.h) or as kernels of its own (kernel/runner.h). On an error, the functions here
 * and there end the program. */
#ifndef APP_APP_H
#define APP_APP_H

#include "common/options.h"
#include "common/report.h"

enum { MOST_FIELDS = 8, MOST_OUTPUTS = 3 };

/* A file to write when the app ends: a field, or else a table on rank 0. */
typedef struct {
    const char *path; /* null if none is wanted */
    ovl_field *field;
    const double *table;
    int64_t rows, columns;
} app_output;

typedef struct {
    const app_spec *spec;
    app_options options; /* with the size and the type settled */
    int rank;
    ovl_context *context;
    ovl_grid *grid;
    ovl_field *state; /* what --input, --random, --output and the checksum mean */
    ovl_field *fields[MOST_FIELDS];
    app_output outputs[MOST_OUTPUTS]; /* the state's is the first */
    int field_count, output_count;
    void (*close)(void *closing); /* destroys whatever else was made from the context */
    void *closing;
    double opened, ready; /* the times of app_open and app_ready */
} app;

/* Starts MPI and the context. Ends the program on --help and --version. */
app app_open(const app_spec *spec, int argc, char **argv);

/* Ends the start-up, just before the first step. */
void app_ready(app *a);

/* For a status of the set-up, which all ranks share. */
void app_require(app *a, ovl_status status);

/* Refuses a request that all ranks find unfit, with a printf-style message. */
#define APP_REFUSE(a, ...) (ovl_error_set(OVL_ERR_ARGUMENT, __VA_ARGS__), app_refuse(a))
_Noreturn void app_refuse(app *a);

/* For a status that may be this rank's alone, while the others wait for it. */
void app_check(app *a, ovl_status status);

/* The size counts `frame` fixed cells at both ends of each axis that is not periodic. */
void app_grid(app *a, const bool periodic[2], int frame);

/* A field that lives until the app ends. */
ovl_field *app_field(app *a, const ovl_field_config *config);

/* The same for the state. It checks that the output can be written. */
ovl_field *app_state(app *a, const ovl_field_config *config);

ovl_field_info app_describe(app *a, const ovl_field *field);

/* Collective. One result over the cells inside the frame. */
double app_reduce(app *a, ovl_operation operation, ovl_field *field);

/* Writes the outputs, prints the report, closes all and returns the exit status. */
int app_finish(app *a, app_outcome *outcome);

/* ---- Outputs ---- */

/* After app_state. It checks that the file can be written. */
void app_add_output(app *a, app_output output);

/* Part of app_open: refuses two options that write one file. */
void app_compare_outputs(app *a);

/* Part of app_finish. */
ovl_status app_write_outputs(app *a);

/* ---- First values ---- */

/* The value in row i and column j of a field's array, which includes its frame. Several threads
 * call it at once. */
typedef double (*app_formula)(double i, double j, int component, const app_options *options);

double app_zero(double i, double j, int component, const app_options *options);

/* In [0,1), from the seed and the position alone. */
double app_random(double i, double j, int component, const app_options *options);

/* Sets the state from --input, else from `random` with --random, else from `start`. */
void app_start(app *a, app_formula start, app_formula random);

void app_fill(app *a, ovl_field *field, app_formula formula);

/* A field that lives until the app ends, with the values of a file. */
ovl_field *app_load(app *a, const ovl_field_config *config, const char *path);

/* A formula in the library's terms: app_evaluate is an ovl_value_fn that takes an app_source. */
typedef struct {
    app_formula formula;
    const app_options *options;
    ovl_box framed;
    int components;
} app_source;
app_source app_bind(app *a, const ovl_field *field, app_formula formula);
double app_evaluate(const int64_t cell[OVL_AXES], int component, void *source);

/* Part of app_open: takes the size from the arrays given, and the default type from --input. */
void app_adopt_arrays(app *a);

#endif
