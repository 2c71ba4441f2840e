/* overlap-wave: acoustic waves from point sources, with differences of order 2, 4 or 8. */
#include "common/shot.h"

#include <math.h>

/* The weights include (dt / h)^2, so only c^2 is left to apply. */
/* clang-format off */
#define CENTRE OVL_RULE(real sum = fma(w0, u(0, 0), 0.0);)
#define RING(k) OVL_RULE(sum = fma(w##k, (u(k, 0) + u(-(k), 0)) + (u(0, k) + u(0, -(k))), sum);)
#define LEAP(c) OVL_RULE(u_next = fma((c) * (c), sum, fma(2.0, u(0, 0), -u_prev(0, 0)));)

/* The layers are Grote and Sim's. That sum is `flow` times the divergence of the fluxes through a
 * cell's faces. The layers add a part to each flux, which psi_x and psi_y remember for the high
 * faces. The stage before the leap works out all that needs the old u, and the one after damps. */
#define FLUXES OVL_RULE(                                                                           \
    real right = u(1, 0) - u(0, 0), left = u(0, 0) - u(-1, 0);                                     \
    real below = u(0, 1) - u(0, 0), above = u(0, 0) - u(0, -1);)
#define WIDEN(k) OVL_RULE(                                                                         \
    right = fma(v##k, u(k, 0) - u(1 - (k), 0), right);                                             \
    left = fma(v##k, u((k) - 1, 0) - u(-(k), 0), left);                                            \
    below = fma(v##k, u(0, k) - u(0, 1 - (k)), below);                                             \
    above = fma(v##k, u(0, (k) - 1) - u(0, -(k)), above);)
#define STRETCH(c) OVL_RULE(                                                                       \
    real sx = stretch_x[x], sy = stretch_y[y], fx = face_x[x + 1], fy = face_y[y + 1];             \
    right = fma(fma(fx, sy, -1.0), right, psi_x(0, 0));                                            \
    left = fma(fma(face_x[x], sy, -1.0), left, psi_x(-1, 0));                                      \
    below = fma(fma(fy, sx, -1.0), below, psi_y(0, 0));                                            \
    above = fma(fma(face_y[y], sx, -1.0), above, psi_y(0, -1));                                    \
    psi_x_next = fma(loss, fma(fx, right, -psi_x(0, 0)), psi_x(0, 0));                             \
    psi_y_next = fma(loss, fma(fy, below, -psi_y(0, 0)), psi_y(0, 0));                             \
    real qx = keep_x[x], qy = keep_y[y], q = qx * qy;                                              \
    real lost_x = fma(-loss, qx, loss), lost_y = fma(-loss, qy, loss);                             \
    real inertia = fma(1.0 - lost_x, 1.0 - lost_y, -q), stays = fma(-lost_x, lost_y, 1.0 - q);     \
    real kept = fma(inertia, u(0, 0) - u_prev(0, 0), stays * u(0, 0));                             \
    extra_next = fma(q * (flow * (c) * (c)), (right - left) + (below - above), kept);)
#define DAMP OVL_RULE(u_next = fma(keep_x[x] * keep_y[y], u(0, 0), extra(0, 0));)

/* The same in a volume. `more` is what the layers add to the Laplacian. */
#define CENTRE_3D OVL_RULE(real sum = w0 * u(0, 0, 0);)
#define RING_3D(k) OVL_RULE(                                                                       \
    sum = fma(w##k, (u(k, 0, 0) + u(-(k), 0, 0)) + (u(0, k, 0) + u(0, -(k), 0)) +                  \
                    (u(0, 0, k) + u(0, 0, -(k))), sum);)
#define MORE_3D OVL_RULE(sum = fma(flow, more(0, 0, 0), sum);)
#define LEAP_3D(c) OVL_RULE(u_next = fma((c) * (c), sum, fma(2.0, u(0, 0, 0), -u_prev(0, 0, 0)));)

/* There Grote and Sim's layers would need four more fields. Those of layers_relaxing_profile need
 * one, which a stage before the leap advances. */
#define BENDS_3D OVL_RULE(real xx = v0 * u(0, 0, 0), yy = xx, zz = xx;)
#define WIDEN_3D(k) OVL_RULE(                                                                      \
    xx = fma(v##k, u(k, 0, 0) + u(-(k), 0, 0), xx);                                                \
    yy = fma(v##k, u(0, k, 0) + u(0, -(k), 0), yy);                                                \
    zz = fma(v##k, u(0, 0, k) + u(0, 0, -(k)), zz);)
#define ALONG(axis, bend, ahead, behind) OVL_RULE(                                                 \
    now = fma(now2_##axis[axis], bend, fma(now1_##axis[axis], (ahead) - (behind), now));           \
    past = fma(past2_##axis[axis], bend, fma(past1_##axis[axis], (ahead) - (behind), past));)
#define RELAX_3D OVL_RULE(real now = 0.0, past = -psi(0, 0, 0);)                                   \
    ALONG(x, xx, u(1, 0, 0), u(-1, 0, 0))                                                          \
    ALONG(y, yy, u(0, 1, 0), u(0, -1, 0))                                                          \
    ALONG(z, zz, u(0, 0, 1), u(0, 0, -1))                                                          \
    OVL_RULE(past = fma(loss, past, psi(0, 0, 0)); psi_next = past; more_next = now + past;)

/* An order has the rings from 1 to its reach. */
#define ORDER_2(first, later) first(1)
#define ORDER_4(first, later) first(1) later(2)
#define ORDER_8(first, later) first(1) later(2) later(3) later(4)
#define NOTHING(k)
#define MEDIA(start, end, ...) {start end(c), start end(c(__VA_ARGS__))}
#define RULES(order)                                                                               \
    MEDIA(CENTRE order(RING, RING), LEAP, 0, 0),                                                   \
    MEDIA(FLUXES order(NOTHING, WIDEN), STRETCH, 0, 0),                                            \
    {MEDIA(CENTRE_3D order(RING_3D, RING_3D), LEAP_3D, 0, 0, 0),                                   \
     MEDIA(CENTRE_3D order(RING_3D, RING_3D) MORE_3D, LEAP_3D, 0, 0, 0)},                          \
    BENDS_3D order(WIDEN_3D, WIDEN_3D) RELAX_3D
/* clang-format on */

typedef struct {
    const char *order, *name;
    int reach;
    double cells;                          /* as in an app_scheme */
    double weights[5];                     /* of a second derivative, from the centre out */
    const char *leaps[2], *stretches[2];   /* for one speed, and for a velocity model */
    const char *leaps_3d[2][2], *relax_3d; /* the same, without layers and with them */
} differences;

/* clang-format off */
static const differences orders[] = {
    {"2", "order 2", 1, 16, {-2, 1}, RULES(ORDER_2)},
    {"4", "order 4", 2, 9, {-5.0 / 2, 4.0 / 3, -1.0 / 12}, RULES(ORDER_4)},
    {"8", "order 8", 4, 6.5, {-205.0 / 72, 8.0 / 5, -1.0 / 5, 8.0 / 315, -1.0 / 560}, RULES(ORDER_8)},
    {NULL},
};
/* clang-format on */

static app_shot shot = {.spacing = 1.5, .sources.amplitude = 1};

static struct {
    int order;
    double speed;
    const char *velocity, *input_previous;
    bool free_surface;
} wave;

static void check_speeds(app *a, ovl_field *c) {
    double least = app_reduce(a, OVL_MIN, c, NULL), greatest = app_reduce(a, OVL_MAX, c, NULL);
    if (!(least >= 0 && greatest > 0 && isfinite(greatest)))
        APP_REFUSE(
            a, "the speeds in '%s' go from %g to %g; they must be finite, 0 or more, and not all 0",
            wave.velocity, least, greatest);
}

/* Returns the speeds, or null if there is only one. */
static ovl_field *add_medium(app *a, const ovl_field_config *cells) {
    if (!wave.velocity) {
        wave.speed = wave.speed ? wave.speed : 2000;
        app_parameter(a, "c", wave.speed);
        return NULL;
    }
    ovl_field *c = app_load(a, cells, "c", wave.velocity, check_speeds);
    app_require(a, ovl_stencil_input(a->stencil, "c", c));
    return c;
}

/* The checkerboard is the first mode to grow. */
static app_scheme scheme_of(const differences *d, int axes) {
    double gain = -d->weights[0];
    for (int k = 1; k <= d->reach; k++)
        gain += 2 * fabs(d->weights[k]);
    return (app_scheme){d->name, sqrt(4 / (axes * gain)), d->cells};
}

static void add_weights(app *a, const differences *d) {
    double ratio = shot.dt / shot.spacing;
    for (int k = 0; k <= d->reach; k++)
        app_parameter(a, (char[]){'w', (char)('0' + k), 0},
                      (k ? 1 : a->options.axes) * d->weights[k] * (ratio * ratio));
}

/* A flux's weight is the sum of the derivative's from there outwards. The first is factored out. */
static void add_flux_weights(app *a, const differences *d) {
    double ratio = shot.dt / shot.spacing, outwards[6] = {0};
    for (int k = d->reach; k >= 1; k--)
        outwards[k] = outwards[k + 1] + d->weights[k];
    app_parameter(a, "flow", outwards[1] * (ratio * ratio));
    for (int k = 2; k <= d->reach; k++)
        app_parameter(a, (char[]){'v', (char)('0' + k), 0}, outwards[k] / outwards[1]);
}

/* The free surface is the first row, or plane, about which the pressure is odd, and so its flux
 * even. */
static void set_walls(app *a, ovl_field *field, ovl_wall surface, const double *sign) {
    app_require(a, ovl_field_set_walls(field, OVL_EVERY_SIDE, OVL_WALL_CONSTANT, NULL));
    if (wave.free_surface)
        app_require(a, ovl_field_set_walls(field, a->options.axes == 3 ? OVL_Z_LO : OVL_Y_LO,
                                           surface, sign));
}

static void add_stages(app *a, const differences *d, const ovl_field_config *cells) {
    layers_stage(a, d->stretches[wave.velocity != NULL], false);
    app_stage(a, d->leaps[wave.velocity != NULL], NULL, 0);
    layers_stage(a, DAMP, false);
    add_weights(a, d);
    set_walls(a, a->state, OVL_WALL_MIRROR_CELL, &(double){-1});
    if (!shot.absorb)
        return;
    set_walls(a, app_evolve(a, "psi_x", cells), OVL_WALL_CONSTANT, NULL);
    set_walls(a, app_evolve(a, "psi_y", cells), OVL_WALL_COPY, NULL);
    app_require(a, ovl_stencil_temporary(a->stencil, "extra", cells));
    add_flux_weights(a, d);
}

/* Deep in a corner the layers cancel nearly all of the Laplacian. This pulls the pressure there
 * towards 0, more than the rounding of f32 can push it away. */
#define SPRING 3e-6

static void add_stages_3d(app *a, const differences *d, const ovl_field_config *cells) {
    layers_stage(a, d->relax_3d, false);
    app_stage(a, d->leaps_3d[shot.absorb > 0][wave.velocity != NULL], NULL, 0);
    add_weights(a, d);
    set_walls(a, a->state, OVL_WALL_MIRROR_CELL, &(double){-1});
    if (!shot.absorb)
        return;
    app_evolve(a, "psi", cells);
    app_require(a, ovl_stencil_temporary(a->stencil, "more", cells));
    double ratio = shot.dt / shot.spacing;
    app_parameter(a, "flow", ratio * ratio);
    for (int k = 0; k <= d->reach; k++)
        app_parameter(a, (char[]){'v', (char)('0' + k), 0}, d->weights[k] + (k ? 0 : SPRING));
}

static double source_gain(double speed, int64_t depth) {
    double step = (wave.velocity ? speed : wave.speed) * shot.dt;
    return wave.free_surface && depth == 0 ? 0 : 4 * M_PI * step * step;
}

static void check_receivers(app *a) {
    const app_points *receivers = &shot.traces.receivers;
    bool silent = wave.free_surface && receivers->count && !a->restart;
    for (int64_t i = 0; silent && i < receivers->count; i++)
        silent = receivers->list[i].at[a->options.axes - 1] == 0;
    if (silent)
        APP_REFUSE(a,
                   "all receivers lie on the free surface, where the pressure is 0; put them "
                   "below it, as at %c = %g",
                   "xyz"[a->options.axes - 1], shot.spacing);
}

static double zero(double value, void *unused) {
    return 0;
}

static void start_level(app *a, ovl_field *level, const char *path) {
    app_start_field(a, level, path, app_zero, app_random);
    ovl_box surface = {.hi = {INT64_MAX, INT64_MAX, INT64_MAX}};
    surface.hi[a->options.axes - 1] = 1;
    if (wave.free_surface)
        app_map(a, level, &surface, zero, NULL);
}

static const char *order_name(int index) {
    return orders[index].order;
}

static const char *problem_name(int index) {
    return index ? NULL : "acoustic";
}

/* clang-format off */
static const option own[] = {
    {"--order", NULL, "of the differences in space (2)", CHOICE, &wave.order, "order", order_name},
    {"--speed", "C", "of sound, in m/s (2000)", MAGNITUDE, &wave.speed, "speed"},
    {"--velocity", "FILE", "a speed for each cell instead, which sets the size", ARRAY, &wave.velocity, "velocity"},
    {"--free-surface", NULL, "the first row, or plane, has a pressure of 0, and no layer", FLAG, &wave.free_surface, "free_surface"},
    SHOT_OPTIONS(shot, "1.5", "35"),
    {"--input-previous", "FILE", "the pressure a step before --input (the same)", ARRAY, &wave.input_previous, "input_previous"},
    {NULL},
};
/* clang-format on */

static const app_note notes[] = {
    {"--size", "cells along each axis of the model, without layers"},
    {"--input", "start from this pressure, which sets the size"},
    {"--output", "write the last step's pressure"},
    SHOT_NOTES,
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
    .volumes = true,
};

int main(int argc, char **argv) {
    app *a = app_open(&spec, argc, argv);
    if (wave.speed && wave.velocity)
        APP_REFUSE(a, "--speed and --velocity both set the medium; give one");
    if (wave.input_previous && !a->options.input)
        APP_REFUSE(a, "--input-previous needs --input, the pressure a step later");
    const differences *d = &orders[wave.order];
    if (shot.absorb == 1 && d->reach > 1)
        APP_REFUSE(a, "layers of 1 cell can blow up at %s; try --absorb 20", d->name);
    const app_scheme scheme = scheme_of(d, a->options.axes);
    const ovl_field_config *cells = OVL_FIELD(.type = a->options.type);
    const bool volume = a->options.axes == 3;
    int width = (int)shot.absorb, values = (!width ? 4 : volume ? 6 : 8) + (wave.velocity != NULL);
    ovl_sides widths = OVL_ALL_SIDES(width);
    widths.lo[a->options.axes - 1] = wave.free_surface ? 0 : width;
    app_grid(a, (bool[]){false, false, false}, 0, values);
    layers_surround(a, widths, values);
    app_rule(a, cells, NULL, d->reach);
    ovl_field *previous = app_field(a, cells);
    app_require(a, ovl_stencil_remember(a->stencil, "u", previous));
    ovl_field *c = add_medium(a, cells);
    shot_settle(a, &shot, &scheme, c ? app_reduce(a, OVL_MAX, c, NULL) : wave.speed, 35);
    (volume ? add_stages_3d : add_stages)(a, d, cells);
    const char *still =
        wave.free_surface ? "on the free surface or in a cell of speed 0" : "in a cell of speed 0";
    shot_open(a, &shot, &(app_coupling){source_gain, c, still, .stage = width ? 2 : 1});
    check_receivers(a);
    const app_medium medium = {c, true, c ? app_least_positive(a, c) : wave.speed};
    shot_check_wavelength(a, &shot, &scheme, medium.slowest);

    start_level(a, a->state, a->options.input);
    start_level(a, previous, wave.input_previous ? wave.input_previous : a->options.input);
    double crossed = shot.dt / shot.spacing; /* cells a step, for each m/s */
    if (volume)
        layers_relaxing_profile(a, shot.fastest * crossed, medium.slowest * crossed);
    else
        shot_tune_layers(a, &shot, &medium, wave.input_previous ? previous : NULL);
    app_plan(a);
    shot_run(a, &shot);
    a->outcome.figures[0] = (app_figure){"order", 2 * d->reach};
    a->outcome.figures[1] = (app_figure){"dt", shot.dt};
    return app_finish(a);
}
