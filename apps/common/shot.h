/* What the apps of waves share: a spacing, a time step, layers, sources and receivers. */
#ifndef APP_SHOT_H
#define APP_SHOT_H

#include "common/layers.h"
#include "common/rule.h"
#include "common/sources.h"
#include "common/traces.h"

typedef struct {
    double spacing, dt;
    int64_t absorb;
    bool allow_dispersion;
    app_sources sources;
    app_traces traces;
    double fastest;     /* of its waves' speeds; shot_settle sets it */
    double start_phase; /* the peak of the waves of --input, in radians a step */
} app_shot;

/* Rows of an app's options, which fill such a variable. The texts are the defaults. */
/* clang-format off */
#define SHOT_OPTIONS(shot, metres, hertz)                                                          \
    {"--spacing", "H", "between cells, in metres (" metres ")", MAGNITUDE, &(shot).spacing, "spacing"}, \
    {"--dt", "T", "a step, in seconds (just below the stable limit)", MAGNITUDE, &(shot).dt, "dt"}, \
    {"--absorb", "CELLS", "add absorbing layers of this width outside the model (0)", COUNT, &(shot).absorb, "absorb", .most = 10000}, \
    {"--source", "X,Y[,Z]", "in metres from the first cell (the centre); may be repeated", POINTS, &(shot).sources.points}, \
    {"--frequency", "F", "the peak of Ricker's wavelet, in Hz (" hertz ")", MAGNITUDE, &(shot).sources.wavelet.frequency, "frequency"}, \
    {"--allow-dispersion", NULL, "run one that is too short for the grid", FLAG, &(shot).allow_dispersion}, \
    {"--wavelet", "FILE", "a sample for each --dt instead, as an array or text", PATH, &(shot).sources.wavelet.path, "wavelet"}, \
    {"--amplitude", "A", "scales the sources; 0 turns them off (1)", REAL, &(shot).sources.amplitude, "amplitude"}, \
    {"--receiver", "X,Y[,Z]", "record the field here; may be repeated", POINTS, &(shot).traces.receivers}, \
    {"--receivers", "FILE", "more of them, as text with one point on each line", PATH, &(shot).traces.list}, \
    {"--record-every", "K", "record steps K, 2K, ... (1)", POSITIVE, &(shot).traces.every, "record_every"}, \
    {"--traces", "T.npy", "write the records, a column for each receiver", OUTPUT, &(shot).traces.path}

/* Rows of its notes. */
#define SHOT_NOTES                                                                                 \
    {"--steps", "time steps to take"},                                                             \
    {"--tol", .refusal = "does not apply here: a wave does not converge"},                         \
    {"--check-every", .refusal = "does not apply here: a wave does not converge"}
/* clang-format on */

typedef struct {
    const char *name; /* in messages, as in "order 2" */
    double courant;   /* the most cells that a wave may cross in a step */
    double cells;     /* that the peak wavelength of Ricker's wavelet needs */
} app_scheme;

/* Settles dt, for speeds up to that, and the wavelet, whose default is Ricker's at that frequency.
 */
void shot_settle(app *a, app_shot *shot, const app_scheme *scheme, double speed, double frequency);

/* Refuses a wavelet that is too short for the grid where waves have that speed. */
void shot_check_wavelength(app *a, const app_shot *shot, const app_scheme *scheme, double speed);

/* Before planning. Adds the sources and the receivers. */
void shot_open(app *a, app_shot *shot, const app_coupling *coupling);

typedef struct {
    ovl_field *values; /* null if it is uniform */
    bool are_speeds;   /* else they are proportional to their squares */
    double slowest;    /* of the speeds above 0 */
} app_medium;

/* Then, once the state has its first values. Adds the layers' profile, for the waves of those and
 * of the sources. `previous` is the state a step earlier, or null. */
void shot_tune_layers(app *a, app_shot *shot, const app_medium *medium, ovl_field *previous);

/* After planning. Takes the steps. */
void shot_run(app *a, app_shot *shot);

#endif
