/* What all apps do alike: options, start, files, report and exit status. An app gives its physics,
 * as a rule (common/rule.h) or as kernels of its own (kernel/runner.h). On an error, the functions
 * here and there end the program. */
#ifndef APP_APP_H
#define APP_APP_H

#include "common/options.h"
#include "common/progress.h"
#include "common/report.h"
#include "common/util.h"

#include <overlap_io.h>

enum { MOST_FIELDS = 16, MOST_KEPT = 7, MOST_STARTS = 2 };

/* A file to write from rank 0's host when the run has finished. */
typedef struct {
    const char *path; /* null if none is wanted */
    const double *values;
    int64_t rows, columns;
} app_table;

/* Numbers that a checkpoint keeps, beside the fields and the options. */
typedef struct {
    const char *name;
    double *values; /* may be null but on rank 0 */
    int64_t count;
    const int64_t *filled; /* if they grow as the run goes: how many there are so far */
} app_numbers;

/* The checksum of the first values that a file gave, as an attribute of checkpoints. */
typedef struct {
    char name[64], text[17];
} app_fingerprint;

typedef struct app {
    const app_spec *spec;
    app_options options; /* with the size and the type settled */
    int rank;
    ovl_context *context;
    ovl_grid *grid;
    /* Layers, if there are any, lie around the model, and files hold only the model. Its values
     * pass through a field on a grid of its own, which has the same seams. */
    ovl_sides layers;
    ovl_grid *model_grid;
    ovl_field *model;
    ovl_field *state;            /* what --input, --random, --output and the checksum mean */
    ovl_field *picture;          /* what a .png shows, if not the state */
    void (*draw)(struct app *a); /* brings that up to date */
    ovl_stencil *stencil;        /* if the physics is a rule */
    double dt;                   /* a step's share of the `time` in output files; default 1 */
    app_outcome outcome;         /* so far */
    progress progress;
    ovl_field *fields[MOST_FIELDS];
    app_table table;
    app_numbers kept[MOST_KEPT];
    int field_count, kept_count;
    app_fingerprint fingerprints[MOST_STARTS];
    int fingerprint_count;
    bool saves_state_alone;       /* a checkpoint needs no other field of the stencil */
    bool snaps_points;            /* to the nearest cell, as the restarted run did */
    bool replaces_restart;        /* --checkpoint names the file of --restart */
    ovl_checkpoint *restart;      /* open until app_resume */
    char *texts[MOST_OPTIONS];    /* of the options that come from it */
    void (*close)(void *closing); /* destroys whatever else was made from the context */
    void *closing;
    double opened, ready; /* the times of app_open and app_ready */
} app;

/* Starts MPI and the context. Ends the program on --help and --version. */
app *app_open(const app_spec *spec, int argc, char **argv);

/* Ends the start-up, just before the first step. */
void app_ready(app *a);

/* For a status of the set-up, which all ranks share. */
void app_require(app *a, ovl_status status);

/* Refuses a request that all ranks find unfit, with a printf-style message. */
#define APP_REFUSE(a, ...) (ovl_error_set(OVL_ERR_ARGUMENT, __VA_ARGS__), app_refuse(a))
_Noreturn void app_refuse(app *a);

/* For a failure while running, which all ranks share. */
_Noreturn void app_fail(app *a);

/* For a status that may be this rank's alone, while the others wait for it. */
void app_check(app *a, ovl_status status);

/* The size counts `frame` fixed cells at both ends of each axis that is not periodic. Refuses a
 * job that has no room for so many values of the cells' type in each cell; a field that a rule
 * changes counts twice. */
void app_grid(app *a, const bool periodic[], int frame, int values);

/* A field that lives until the app ends. */
ovl_field *app_field(app *a, const ovl_field_config *config);

/* The same for the state. It checks that the output can be written. */
ovl_field *app_state(app *a, const ovl_field_config *config);

/* In files. */
const char *app_state_name(const app *a);

ovl_field_info app_describe(app *a, const ovl_field *field);

/* Collective. One result over the cells inside the frame, and inside `clip` if it is not null. */
double app_reduce(app *a, ovl_operation operation, ovl_field *field, const ovl_box *clip);

/* Collective. Zeros, or the end of the program, with a message that names `what`. */
void *app_allocate(app *a, int64_t count, int64_t bytes, const char *what);

/* Writes the files, prints the report, closes all and returns the exit status. */
int app_finish(app *a);

/* ---- Values of a field of one component, by way of the host ---- */

/* Replaces each of this rank's values, within the box if it is not null. */
void app_map(app *a, ovl_field *field, const ovl_box *box, double (*map)(double value, void *user),
             void *user);

/* Collective. The least value above 0. */
double app_least_positive(app *a, ovl_field *field);

/* The field through which this one is read and written: itself, unless there are layers. */
ovl_field *app_model(const app *a, ovl_field *field);

/* Brings that up to date, and returns it. */
ovl_field *app_crop(app *a, ovl_field *field);

/* The reverse, which leaves the layers as they are. */
void app_embed(app *a, ovl_field *field);

/* Gives each cell of the layers the value of the model's nearest. */
void app_extend(app *a, ovl_field *field);

/* ---- Outputs ---- */

/* It checks that the file can be written. */
void app_add_table(app *a, app_table table);

/* Part of app_open: refuses two options that write one file. */
void app_compare_outputs(app *a);

/* Collective. Refuses to let --checkpoint replace that of another run. */
ovl_status app_guard_checkpoint(app *a);

/* Part of app_state. */
void app_check_output(app *a);

/* Part of app_run: writes this step's file of the series. */
void app_write_series(app *a);

/* Part of app_finish: writes the checkpoint, and the outputs if the run has finished. */
void app_write_files(app *a);

/* ---- Checkpoints ---- */

/* Before app_resume. Checkpoints get the numbers. */
void app_store(app *a, app_numbers numbers);

/* The same, and on a restart they get their saved values at once. */
void app_keep(app *a, app_numbers numbers);

/* Once all fields and plans are made: checks that the checkpoint can be written, and on a restart
 * loads the state, or all the stencil's fields. */
void app_resume(app *a);

/* Part of app_open: takes the options and the step from the file of --restart. */
void app_open_restart(app *a);

/* Unless none is wanted, or it has this step already. */
ovl_status app_write_checkpoint(app *a);

/* ---- First values ---- */

/* The value in row i, column j and plane k of a field's array, which includes its frame. Several
 * threads call it at once. */
typedef double (*app_formula)(double i, double j, double k, int component,
                              const app_options *options);

double app_zero(double i, double j, double k, int component, const app_options *options);

/* In [0,1), from the seed and the position alone. */
double app_random(double i, double j, double k, int component, const app_options *options);

/* Sets the state from --input, else from `random` with --random, else from `start`. A restart
 * leaves it to app_resume. */
void app_start(app *a, app_formula start, app_formula random);

/* The same for another field, whose file may be null. */
void app_start_field(app *a, ovl_field *field, const char *path, app_formula start,
                     app_formula random);

void app_fill(app *a, ovl_field *field, app_formula formula);

/* A formula in the library's terms: app_evaluate is an ovl_value_fn that takes an app_source. */
typedef struct {
    app_formula formula;
    const app_options *options;
    ovl_box framed;
    int components;
} app_source;
app_source app_bind(app *a, const ovl_field *field, app_formula formula);
double app_evaluate(const int64_t cell[OVL_AXES], int component, void *source);

/* ---- Inputs. A path is the very text that an ARRAY or PATH option has. ---- */

/* A field that lives until the app ends, with the values of a file; on a restart, with those that
 * the checkpoint has under that name. `prepare` may be null, or check and change the file's values,
 * which then extend into any layers. */
ovl_field *app_load(app *a, const ovl_field_config *config, const char *name, const char *path,
                    void (*prepare)(app *a, ovl_field *values));

/* Collective. Whether a restart's command line names the file again, and it is still there. */
bool app_is_named_again(app *a, const char *path);

/* For such a file, if its values differ. */
_Noreturn void app_refuse_change(app *a, const char *path, const char *what_then);

/* Part of app_start_field. A restart only checks that the file has not changed. */
void app_load_start(app *a, ovl_field *field, const char *path);

/* Part of app_open: takes the size from the arrays given, and the default type from --input. */
void app_adopt_arrays(app *a);

#endif
