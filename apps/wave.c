/* overlap-wave: acoustic waves from a Ricker source, with differences of order 2, 4 or 8. */
#include "common/job.h"
#include "common/rule.h"

#include <math.h>

/* (1 - 2a) exp(-a), with a = phase^2. Plain arithmetic has the same bits on every device, and
 * without a branch it is hoisted out of the loops over cells. From a = 40 it is exactly 0. */
/* clang-format off */
#define PRELUDE OVL_RULE(                                                                          \
    static real ricker(real phase) {                                                               \
        real a = fmin(phase * phase, 40.0), r = a * (-1.0 / 64);                                   \
        real e = 1.0 / 120 + r * (1.0 / 720 + r * (1.0 / 5040 + r * (1.0 / 40320)));               \
        e = 1.0 + r * (1.0 + r * (1.0 / 2 + r * (1.0 / 6 + r * (1.0 / 24 + r * e))));              \
        e *= e; e *= e; e *= e; e *= e; e *= e; e *= e;                                            \
        return (1.0 - 2.0 * a) * e * fmin(40.0 - a, 1.0);                                          \
    })

/* The weights and the source's strength include dt^2, so only c^2 is left to apply. */
#define CENTRE OVL_RULE(                                                                           \
    real s = strength * ricker((real)(step - 1) * rate - delay);                                   \
    real sum = fma(w0, u(0, 0), x == sx && y == sy ? s : 0.0);)
#define RING(k) OVL_RULE(sum = fma(w##k, (u(k, 0) + u(-(k), 0)) + (u(0, k) + u(0, -(k))), sum);)
#define LEAP(c) OVL_RULE(u_next = fma((c) * (c), sum, fma(2.0, u(0, 0), -u_prev(0, 0)));)
#define RULES(rings) {CENTRE rings LEAP(c), CENTRE rings LEAP(c(0, 0))}
/* clang-format on */

typedef struct {
    const char *order;
    int reach;
    double cells;         /* that the wavelet's peak wavelength needs */
    double weights[5];    /* of a second derivative, from the centre out */
    const char *rules[2]; /* for one speed, and for a velocity model */
} scheme;

/* clang-format off */
static const scheme schemes[] = {
    {"2", 1, 16, {-2, 1}, RULES(RING(1))},
    {"4", 2, 9, {-5.0 / 2, 4.0 / 3, -1.0 / 12}, RULES(RING(1) RING(2))},
    {"8", 4, 6.5, {-205.0 / 72, 8.0 / 5, -1.0 / 5, 8.0 / 315, -1.0 / 560},
     RULES(RING(1) RING(2) RING(3) RING(4))},
    {NULL},
};
/* clang-format on */

static struct {
    int scheme;
    double spacing, dt, speed, frequency, amplitude;
    app_point source;
    const char *velocity, *input_previous;
    app_traces traces;
    bool allow_dispersion;
    ovl_field *speeds; /* with --velocity */
} wave = {.spacing = 1.5, .frequency = 35, .amplitude = 1, .source = {{UNSET, UNSET}}};

/* Returns the greatest speed. */
static double add_medium(app *a) {
    if (!wave.velocity) {
        wave.speed = wave.speed ? wave.speed : 2000;
        app_parameter(a, "c", a->options.type, wave.speed);
        return wave.speed;
    }
    ovl_field *c = wave.speeds =
        app_load(a, OVL_FIELD(.type = a->options.type), "c", wave.velocity);
    double least = app_reduce(a, OVL_MIN, c, NULL), greatest = app_reduce(a, OVL_MAX, c, NULL);
    if (!(least >= 0 && greatest > 0 && isfinite(greatest)))
        APP_REFUSE(
            a, "the speeds in '%s' go from %g to %g; they must be finite, 0 or more, and not all 0",
            wave.velocity, least, greatest);
    app_require(a, ovl_stencil_input(a->stencil, "c", c));
    return greatest;
}

/* The checkerboard is the first mode to grow. */
static void settle_dt(app *a, const scheme *s, double speed) {
    double gain = -s->weights[0];
    for (int k = 1; k <= s->reach; k++)
        gain += 2 * fabs(s->weights[k]);
    double limit = wave.spacing / speed * sqrt(2 / gain);
    double scale = pow(10, 1 - floor(log10(0.99 * limit)));
    double safe = floor(0.99 * limit * scale) / scale;
    a->dt = wave.dt = wave.dt ? wave.dt : safe;
    if (!(wave.dt <= limit))
        APP_REFUSE(a,
                   "--dt %g is unstable: at order %s, spacing %g and speeds up to %g, the limit is "
                   "%g; the default is %g",
                   wave.dt, s->order, wave.spacing, speed, limit, safe);
}

static void add_weights(app *a, const scheme *s) {
    double ratio = wave.dt / wave.spacing;
    for (int k = 0; k <= s->reach; k++)
        app_parameter(a, (char[]){'w', (char)('0' + k), 0}, a->options.type,
                      (k ? 1 : 2) * s->weights[k] * (ratio * ratio));
}

/* Collective. The least speed above 0 in the velocity model. */
static double least_moving_speed(app *a) {
    enum { CELLS = 1 << 18 };
    static union {
        double f64[CELLS];
        float f32[CELLS];
    } values;
    ovl_box tile = a->outcome.grid.tile;
    double least = INFINITY;
    for (int64_t x = tile.lo[0], width; x < tile.hi[0]; x += width) {
        width = tile.hi[0] - x < CELLS ? tile.hi[0] - x : CELLS;
        for (int64_t y = tile.lo[1], rows; y < tile.hi[1]; y += rows) {
            rows = tile.hi[1] - y < CELLS / width ? tile.hi[1] - y : CELLS / width;
            app_check(a, ovl_field_read(wave.speeds, &(ovl_box){{x, y}, {x + width, y + rows, 1}},
                                        &values));
            for (int64_t i = 0; i < width * rows; i++) {
                double speed = a->options.type == OVL_F32 ? values.f32[i] : values.f64[i];
                least = speed > 0 && speed < least ? speed : least;
            }
        }
    }
    app_check(a, job_reduce(a->context, &least, 1, MPI_DOUBLE, MPI_MIN, "the least speed"));
    return least;
}

static void check_source(app *a, const scheme *s, const int64_t cell[2]) {
    const ovl_box source = {{cell[0], cell[1]}, {cell[0] + 1, cell[1] + 1, 1}};
    if (wave.speeds && app_reduce(a, OVL_MIN, wave.speeds, &source) == 0)
        APP_REFUSE(a,
                   "the source at %.10g,%.10g lies in a cell of speed 0, which never moves; give "
                   "another --source, or --amplitude 0",
                   wave.source.at[0], wave.source.at[1]);
    if (wave.allow_dispersion)
        return;
    double speed = wave.speeds ? app_reduce(a, OVL_MIN, wave.speeds, NULL) : wave.speed;
    speed = speed > 0 ? speed : least_moving_speed(a);
    double cells = speed / wave.frequency / wave.spacing;
    if (cells < s->cells * (1 - 1e-9))
        APP_REFUSE(a,
                   "the grid cannot carry this wavelet: at %g m/s its peak wavelength is %.3g "
                   "cells, and order %s needs %g. Lower --frequency to %.3g, use a finer --spacing "
                   "or a higher --order, or insist with --allow-dispersion",
                   speed, cells, s->order, s->cells, 0.995 * speed / wave.spacing / s->cells);
}

/* A restart goes on with what was accepted at the start. */
static void add_source(app *a, const scheme *s) {
    const app_options *o = &a->options;
    int64_t cell[2] = {o->size[0] / 2, o->size[1] / 2};
    if (wave.source.at[0] == UNSET)
        wave.source = (app_point){{(double)cell[0] * wave.spacing, (double)cell[1] * wave.spacing}};
    else
        app_locate(a, "the source", wave.source, wave.spacing, cell);
    if (wave.amplitude > 0 && (!o->restart || o->accept_changes))
        check_source(a, s, cell);
    app_parameter(a, "sx", OVL_I32, (double)cell[0]);
    app_parameter(a, "sy", OVL_I32, (double)cell[1]);
    app_parameter(a, "strength", o->type, wave.amplitude * 4 * M_PI * wave.dt * wave.dt);
    app_parameter(a, "rate", o->type, M_PI * wave.frequency * wave.dt);
    app_parameter(a, "delay", o->type, M_PI * 1.2);
}

static const char *order_name(int index) {
    return schemes[index].order;
}

static const char *problem_name(int index) {
    return index ? NULL : "acoustic";
}

/* clang-format off */
static const option own[] = {
    {"--order", NULL, "of the differences in space (2)", CHOICE, &wave.scheme, "order", order_name},
    {"--spacing", "H", "between cells, in metres (1.5)", MAGNITUDE, &wave.spacing, "spacing"},
    {"--dt", "T", "a step, in seconds (just below the stable limit)", MAGNITUDE, &wave.dt, "dt"},
    {"--speed", "C", "of sound, in m/s (2000)", MAGNITUDE, &wave.speed, "speed"},
    {"--velocity", "FILE", "a speed for each cell instead, which sets the size", ARRAY, &wave.velocity, "velocity"},
    {"--source", "X,Y", "in metres from the first cell (the centre)", POINT, &wave.source, "source"},
    {"--frequency", "F", "the wavelet's peak, in Hz (35)", MAGNITUDE, &wave.frequency, "frequency"},
    {"--allow-dispersion", NULL, "run a wavelet that is too short for the grid", FLAG, &wave.allow_dispersion},
    {"--amplitude", "A", "scales the source; 0 turns it off (1)", AMOUNT, &wave.amplitude, "amplitude"},
    {"--receiver", "X,Y", "record the pressure here; may be repeated", POINTS, &wave.traces.receivers},
    {"--receivers", "FILE", "more of them, as text with one X,Y on each line", PATH, &wave.traces.list},
    {"--record-every", "K", "record steps K, 2K, ... (1)", POSITIVE, &wave.traces.every, "record_every"},
    {"--traces", "T.npy", "write the records, a column for each receiver", OUTPUT, &wave.traces.path},
    {"--input-previous", "FILE", "the pressure a step before --input (the same)", ARRAY, &wave.input_previous, "input_previous"},
    {NULL},
};
/* clang-format on */

static const app_note notes[] = {
    {"--size", "columns and rows; beyond them the pressure is 0"},
    {"--steps", "time steps to take"},
    {"--input", "start from this pressure, which sets the size"},
    {"--output", "write the last step's pressure"},
    {"--tol", .refusal = "does not apply here: a wave does not converge"},
    {"--check-every", .refusal = "does not apply here: a wave does not converge"},
    {NULL},
};

static const app_spec spec = {
    .name = "overlap-wave",
    .summary = "Acoustic waves on GPUs or CPUs.",
    .problem_name = problem_name,
    .size = {2001, 2001},
    .steps = 1500,
    .notes = notes,
    .own = own,
};

int main(int argc, char **argv) {
    app *a = app_open(&spec, argc, argv);
    if (wave.speed && wave.velocity)
        APP_REFUSE(a, "--speed and --velocity both set the medium; give one");
    if (wave.input_previous && !a->options.input)
        APP_REFUSE(a, "--input-previous needs --input, the pressure a step later");
    const scheme *s = &schemes[wave.scheme];
    const ovl_field_config *pressure = OVL_FIELD(.type = a->options.type);
    app_grid(a, (bool[]){false, false}, 0, wave.velocity ? 5 : 4);
    app_rule(a, pressure, s->rules[wave.velocity != NULL], PRELUDE, s->reach);
    app_require(a, ovl_field_set_walls(a->state, OVL_EVERY_SIDE, OVL_WALL_CONSTANT, NULL));
    ovl_field *previous = app_field(a, pressure);
    app_require(a, ovl_stencil_remember(a->stencil, "u", previous));
    settle_dt(a, s, add_medium(a));
    add_weights(a, s);
    add_source(a, s);
    app_traces *traces = traces_open(a, &wave.traces, wave.spacing);

    app_start(a, app_zero, app_random);
    app_start_field(a, previous, wave.input_previous ? wave.input_previous : a->options.input,
                    app_zero, app_random);
    app_plan(a);
    app_run_rule(a, traces);
    a->outcome.figures[0] = (app_figure){"order", 2 * s->reach};
    a->outcome.figures[1] = (app_figure){"dt", wave.dt};
    return app_finish(a);
}
