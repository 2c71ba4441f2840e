/* overlap-fdtd: Maxwell's equations on Yee's grid. In a plane, the electric field lies across it.
 */
#include "common/shot.h"

#include <math.h>
#include <string.h>

/* Ez lies in the cells, and Hx and Hy on their faces. H is kept times the impedance of vacuum and
 * times c dt / h, whose square is `courant2`. So the material is one factor, 1 / permittivity. */
/* clang-format off */
#define FARADAY OVL_RULE(                                                                          \
    hx_next = fma(courant2, ez(0, -1) - ez(0, 0), hx(0, 0));                                       \
    hy_next = fma(courant2, ez(0, 0) - ez(-1, 0), hy(0, 0));)
#define AMPERE(inverse) OVL_RULE(                                                                  \
    ez_next = fma(inverse, (hy(1, 0) - hy(0, 0)) - (hx(0, 1) - hx(0, 0)), ez(0, 0));)

/* The layers are Berenger's: ez_x is the part of Ez that comes from differences along x. Each value
 * is damped after its step, whose change is taken off again to find the old value. */
#define DAMP_H OVL_RULE(                                                                           \
    real qx = face_x[x], qy = face_y[y], slack = 1.0 - loss;                                       \
    real old_x = fma(courant2, ez(0, 0) - ez(0, -1), hx(0, 0));                                    \
    real old_y = fma(courant2, ez(-1, 0) - ez(0, 0), hy(0, 0));                                    \
    hx_next = fma(qy, hx(0, 0), fma(-slack, qy, slack) * old_x);                                   \
    hy_next = fma(qx, hy(0, 0), fma(-slack, qx, slack) * old_y);)
#define DAMP_E(inverse) OVL_RULE(                                                                  \
    real qx = keep_x[x], qy = keep_y[y], slack = 1.0 - loss;                                       \
    real new_x = fma(inverse, hy(1, 0) - hy(0, 0), ez_x(0, 0)), new_y = ez(0, 0) - new_x;          \
    real old_y = fma(inverse, hx(0, 1) - hx(0, 0), new_y);                                         \
    real part = fma(qx, new_x, fma(-slack, qx, slack) * ez_x(0, 0));                               \
    ez_x_next = part;                                                                              \
    ez_next = fma(qy, new_y, fma(fma(-slack, qy, slack), old_y, part));)

/* A volume's other three components lie on the faces across z: Ex above Hy, Ey above Hx, and Hz at
 * the nodes. Each of the six changes by a factor times the sum of two differences. A table lists
 * for each its factor, and then both differences, each after the profile of its axis. */
#define CURL_E(F)                                                                                  \
    F(hx, courant2, face_y[y], ez(0, -1, 0) - ez(0, 0, 0), keep_z[z], ey(0, 0, 1) - ey(0, 0, 0))   \
    F(hy, courant2, keep_z[z], ex(0, 0, 0) - ex(0, 0, 1), face_x[x], ez(0, 0, 0) - ez(-1, 0, 0))   \
    F(hz, courant2, face_x[x], ey(-1, 0, 0) - ey(0, 0, 0), face_y[y], ex(0, 0, 0) - ex(0, -1, 0))
#define CURL_H(F, at_x, at_y, at_z)                                                                \
    F(ex, at_x, keep_y[y], hz(0, 1, 0) - hz(0, 0, 0), face_z[z], hy(0, 0, -1) - hy(0, 0, 0))       \
    F(ey, at_y, face_z[z], hx(0, 0, 0) - hx(0, 0, -1), keep_x[x], hz(0, 0, 0) - hz(1, 0, 0))       \
    F(ez, at_z, keep_x[x], hy(1, 0, 0) - hy(0, 0, 0), keep_y[y], hx(0, 0, 0) - hx(0, 1, 0))
#define IN_VACUUM(F) CURL_H(F, 1.0, 1.0, 1.0)
#define IN_MATTER(F) CURL_H(F, AMONG(-1, 0), AMONG(0, -1), inverse_permittivity(0, 0, 0))

/* Ex and Ey lie among four cells. Along the component those are in series, and across it, on either
 * side of the face, in parallel. */
#define SERIES(dx, dy, dz) (inverse_permittivity(0, 0, dz) + inverse_permittivity(dx, dy, dz))
#define AMONG(dx, dy) (SERIES(dx, dy, 0) > 0                                                       \
    ? SERIES(dx, dy, 0) * (SERIES(dx, dy, -1) / (SERIES(dx, dy, 0) + SERIES(dx, dy, -1))) : 0.0)

#define ADVANCE(f, factor, keep_1, first, keep_2, second) OVL_RULE(                                \
    f##_next = fma(factor, (first) + (second), f(0, 0, 0));)

/* As DAMP_E, with the part that comes from the first difference. */
#define DAMP(f, factor, keep_1, first, keep_2, second) OVL_RULE({                                  \
    real scale = (factor), q1 = (keep_1), q2 = (keep_2), slack = 1.0 - loss;                       \
    real new_1 = fma(scale, first, f##_part(0, 0, 0)), new_2 = f(0, 0, 0) - new_1;                 \
    real old_2 = fma(-scale, second, new_2);                                                       \
    real part = fma(q1, new_1, fma(-slack, q1, slack) * f##_part(0, 0, 0));                        \
    f##_part_next = part;                                                                          \
    f##_next = fma(q2, new_2, fma(fma(-slack, q2, slack), old_2, part));})
/* clang-format on */

static app_shot shot = {.spacing = 1e-3, .sources.amplitude = 1};

static struct {
    double speed;
    const char *permittivity;
    int axes; /* of --absorb-axes */
} fdtd = {.speed = 299792458, .axes = UNSET};

static double reciprocal(double value, void *unused) {
    return 1 / value;
}

static void invert(app *a, ovl_field *permittivity) {
    double least = app_reduce(a, OVL_MIN, permittivity, NULL);
    if (!(least > 0 && isfinite(least)))
        APP_REFUSE(a,
                   "the least permittivity in '%s' is %g; all must be above 0, with inf for a "
                   "conductor, and not all inf",
                   fdtd.permittivity, least);
    app_check_range(a, "inverse_permittivity", 1 / least);
    app_map(a, permittivity, NULL, reciprocal, NULL);
}

/* Returns 1 / permittivity, or null in vacuum. */
static ovl_field *add_medium(app *a, const ovl_field_config *cells) {
    if (!fdtd.permittivity)
        return NULL;
    ovl_field *inverse = app_load(a, cells, "inverse_permittivity", fdtd.permittivity, invert);
    app_require(a, ovl_stencil_input(a->stencil, "inverse_permittivity", inverse));
    return inverse;
}

/* Ez is odd about a conducting side. */
static void add_stages(app *a, const ovl_field_config *cells) {
    double courant = fdtd.speed * shot.dt / shot.spacing;
    app_stage(a, FARADAY, NULL, 0);
    layers_stage(a, DAMP_H, true);
    app_stage(a, fdtd.permittivity ? AMPERE(inverse_permittivity(0, 0)) : AMPERE(1.0), NULL, 0);
    layers_stage(a, fdtd.permittivity ? DAMP_E(inverse_permittivity(0, 0)) : DAMP_E(1.0), false);
    app_parameter(a, "courant2", courant * courant);
    app_require(a, ovl_field_set_walls(a->state, OVL_EVERY_SIDE, OVL_WALL_MIRROR, &(double){-1}));
    app_evolve(a, "hx", OVL_FIELD(.type = a->options.type, .centring = OVL_Y_FACE));
    app_evolve(a, "hy", OVL_FIELD(.type = a->options.type, .centring = OVL_X_FACE));
    if (shot.absorb)
        app_evolve(a, "ez_x", cells);
}

/* The tangential E is odd about a conducting side, and the tangential H even. */
static void add_stages_3d(app *a, const ovl_field_config *cells, ovl_field *inverse) {
    static const struct {
        const char *name, *part;
        int centring;
        double sign;
    } components[] = {
        {"ez", "ez_part", OVL_CELL, -1},
        {"ex", "ex_part", OVL_X_FACE | OVL_Z_FACE, -1},
        {"ey", "ey_part", OVL_Y_FACE | OVL_Z_FACE, -1},
        {"hx", "hx_part", OVL_Y_FACE, 1},
        {"hy", "hy_part", OVL_X_FACE, 1},
        {"hz", "hz_part", OVL_NODE, 1},
    };
    double courant = fdtd.speed * shot.dt / shot.spacing;
    app_stage(a, CURL_E(ADVANCE), NULL, 0);
    layers_stage(a, CURL_E(DAMP), true);
    app_stage(a, inverse ? IN_MATTER(ADVANCE) : IN_VACUUM(ADVANCE), NULL, 0);
    layers_stage(a, inverse ? IN_MATTER(DAMP) : IN_VACUUM(DAMP), true);
    app_parameter(a, "courant2", courant * courant);
    for (int i = 0; i < COUNT(components); i++) {
        const ovl_field_config *config =
            OVL_FIELD(.type = cells->type, .centring = components[i].centring);
        ovl_field *field = i ? app_evolve(a, components[i].name, config) : a->state;
        app_require(
            a, ovl_field_set_walls(field, OVL_EVERY_SIDE, OVL_WALL_MIRROR, &components[i].sign));
        if (shot.absorb)
            app_evolve(a, components[i].part, config);
    }
    if (inverse)
        app_require(a, ovl_field_set_walls(inverse, OVL_EVERY_SIDE, OVL_WALL_COPY, NULL));
}

/* A current along z, through one cell. */
static double source_gain(double inverse, int64_t depth) {
    return -fdtd.speed * shot.dt * inverse / (shot.spacing * shot.spacing);
}

enum { PLANES_AXES, VOLUMES_AXES };

static const char *axes_name(int axes) {
    return (const char *[]){"xy", "xyz", "x", "y", "z", "xz", "yz", NULL}[axes];
}

static ovl_sides choose_layers(app *a) {
    int all = a->options.axes == 3 ? VOLUMES_AXES : PLANES_AXES;
    fdtd.axes = fdtd.axes == UNSET ? all : fdtd.axes;
    const char *names = axes_name(fdtd.axes);
    if (a->options.axes == 2 && strchr(names, 'z'))
        APP_REFUSE(a, "--absorb-axes %s is for a volume; give xy, x or y", names);
    if (fdtd.axes != all && !shot.absorb)
        APP_REFUSE(a, "--absorb-axes needs the layers' width: --absorb CELLS");
    ovl_sides widths = {0};
    for (; *names; names++)
        widths.lo[*names - 'x'] = widths.hi[*names - 'x'] = (int)shot.absorb;
    return widths;
}

static const char *problem_name(int index) {
    return index ? NULL : "tm";
}

/* clang-format off */
static const option own[] = {
    {"--speed", "C", "of light in vacuum, in m/s (299792458)", MAGNITUDE, &fdtd.speed, "speed"},
    {"--permittivity", "FILE", "a relative one for each cell, which sets the size (1)", ARRAY, &fdtd.permittivity, "permittivity"},
    SHOT_OPTIONS(shot, "0.001", "1e10"),
    {"--absorb-axes", NULL, "those that end in layers; the other sides conduct (all)", CHOICE, &fdtd.axes, "absorb_axes", axes_name},
    {NULL},
};
/* clang-format on */

static const app_note notes[] = {
    {"--size", "cells along each axis of the model, without layers"},
    {"--input", "start from this Ez, which sets the size"},
    {"--output", "write the last step's Ez"},
    SHOT_NOTES,
    {NULL},
};

static const app_spec spec = {
    .name = "overlap-fdtd",
    .summary = "Electromagnetic waves on Yee's grid, on GPUs or CPUs.",
    .problem_name = problem_name,
    .size = {1001, 1001},
    .steps = 1000,
    .cost = 2,
    .state_name = "ez",
    .notes = notes,
    .own = own,
    .volumes = true,
};

int main(int argc, char **argv) {
    app *a = app_open(&spec, argc, argv);
    const ovl_sides widths = choose_layers(a);
    const ovl_field_config *cells = OVL_FIELD(.type = a->options.type);
    const bool volume = a->options.axes == 3;
    const app_scheme yee = {"Yee's scheme", sqrt(1.0 / a->options.axes), 16};
    int fields = volume ? (shot.absorb ? 12 : 6) : (shot.absorb ? 4 : 3);
    int values = 2 * fields + (fdtd.permittivity != NULL);
    app_grid(a, (bool[]){false, false, false}, 0, values);
    layers_surround(a, widths, values);
    app_rule(a, cells, NULL, 1);
    ovl_field *inverse = add_medium(a, cells);
    double fastest = fdtd.speed * (inverse ? sqrt(app_reduce(a, OVL_MAX, inverse, NULL)) : 1);
    double slowest = fdtd.speed * (inverse ? sqrt(app_least_positive(a, inverse)) : 1);
    shot_settle(a, &shot, &yee, fastest, 1e10);
    if (volume)
        add_stages_3d(a, cells, inverse);
    else
        add_stages(a, cells);
    shot_open(a, &shot,
              &(app_coupling){source_gain, inverse, "in a conductor", .start = 0.5,
                              .stage = shot.absorb ? 3 : 2});
    shot_check_wavelength(a, &shot, &yee, slowest);

    app_start(a, app_zero, app_random);
    shot_tune_layers(a, &shot, &(app_medium){inverse, false, slowest}, NULL);
    app_plan(a);
    shot_run(a, &shot);
    a->outcome.figures[0] = (app_figure){"dt", shot.dt};
    return app_finish(a);
}
