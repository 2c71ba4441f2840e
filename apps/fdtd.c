/* overlap-fdtd: Maxwell's equations on Yee's grid, with the electric field across the plane. */
#include "common/shot.h"

#include <math.h>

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
/* clang-format on */

static const app_scheme yee = {"Yee's scheme", M_SQRT1_2, 16};
static app_shot shot = {.spacing = 1e-3, .sources.amplitude = 1};

static struct {
    double speed;
    const char *permittivity;
    int axes;
} fdtd = {.speed = 299792458};

enum { BOTH_AXES, ONLY_X, ONLY_Y };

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

/* A current along z, through one cell. */
static double source_gain(double inverse, int64_t row) {
    return -fdtd.speed * shot.dt * inverse / (shot.spacing * shot.spacing);
}

static const char *axes_name(int axes) {
    return axes <= ONLY_Y ? (const char *[]){"xy", "x", "y"}[axes] : NULL;
}

static const char *problem_name(int index) {
    return index ? NULL : "tm";
}

/* clang-format off */
static const option own[] = {
    {"--speed", "C", "of light in vacuum, in m/s (299792458)", MAGNITUDE, &fdtd.speed, "speed"},
    {"--permittivity", "FILE", "a relative one for each cell, which sets the size (1)", ARRAY, &fdtd.permittivity, "permittivity"},
    SHOT_OPTIONS(shot, "0.001", "1e10"),
    {"--absorb-axes", NULL, "those that end in layers; the other sides conduct (xy)", CHOICE, &fdtd.axes, "absorb_axes", axes_name},
    {NULL},
};
/* clang-format on */

static const app_note notes[] = {
    {"--size", "columns and rows of the model, without layers"},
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
};

int main(int argc, char **argv) {
    app *a = app_open(&spec, argc, argv);
    if (fdtd.axes != BOTH_AXES && !shot.absorb)
        APP_REFUSE(a, "--absorb-axes needs the layers' width: --absorb CELLS");
    const ovl_field_config *cells = OVL_FIELD(.type = a->options.type);
    int across = fdtd.axes == ONLY_Y ? 0 : (int)shot.absorb;
    int down = fdtd.axes == ONLY_X ? 0 : (int)shot.absorb;
    int values = (shot.absorb ? 8 : 6) + (fdtd.permittivity != NULL);
    app_grid(a, (bool[]){false, false}, 0, values);
    layers_surround(a, (ovl_sides){{across, down}, {across, down}}, values);
    app_rule(a, cells, NULL, 1);
    ovl_field *inverse = add_medium(a, cells);
    double fastest = fdtd.speed * (inverse ? sqrt(app_reduce(a, OVL_MAX, inverse, NULL)) : 1);
    double slowest = fdtd.speed * (inverse ? sqrt(app_least_positive(a, inverse)) : 1);
    shot_settle(a, &shot, &yee, fastest, 1e10);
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
