#include "common/shot.h"

#include <math.h>

void shot_settle(app *a, app_shot *shot, const app_scheme *scheme, double speed, double frequency) {
    app_wavelet *wavelet = &shot->sources.wavelet;
    if (wavelet->path && wavelet->frequency)
        APP_REFUSE(a, "--frequency and --wavelet both set the wavelet; give one");
    if (!wavelet->path && !wavelet->frequency)
        wavelet->frequency = frequency;
    double limit = shot->spacing / speed * scheme->courant;
    double scale = pow(10, 1 - floor(log10(0.99 * limit)));
    double safe = floor(0.99 * limit * scale) / scale;
    a->dt = shot->dt = shot->dt ? shot->dt : safe;
    shot->fastest = speed;
    if (!(shot->dt <= limit))
        APP_REFUSE(a,
                   "--dt %g is unstable: with %s, spacing %g and speeds up to %g, the limit is %g; "
                   "the default is %g",
                   shot->dt, scheme->name, shot->spacing, speed, limit, safe);
}

/* A restart goes on with what was accepted at the start. */
void shot_check_wavelength(app *a, const app_shot *shot, const app_scheme *scheme, double speed) {
    const app_sources *sources = &shot->sources;
    if (shot->allow_dispersion || sources->wavelet.path || sources->amplitude == 0 ||
        (a->restart && !a->options.accept_changes))
        return;
    double cells = speed / sources->wavelet.frequency / shot->spacing;
    if (cells < scheme->cells * (1 - 1e-6)) /* the speed may have been rounded to f32 */
        APP_REFUSE(a,
                   "the grid cannot carry this wavelet: at %g m/s its peak wavelength is %.3g "
                   "cells, and %s needs %g. Lower --frequency to %.3g, use a finer --spacing, or "
                   "insist with --allow-dispersion",
                   speed, cells, scheme->name, scheme->cells,
                   0.995 * speed / shot->spacing / scheme->cells);
}

void shot_open(app *a, app_shot *shot, const app_coupling *coupling) {
    sources_open(a, &shot->sources, shot->spacing, coupling);
    traces_open(a, &shot->traces, shot->spacing);
}

/* clang-format off */
#define BEND(factor) OVL_RULE(                                                                     \
    u_next = (factor) * ((u(1, 0) + u(-1, 0)) + (u(0, 1) + u(0, -1)) - 4.0 * u(0, 0));)
#define BEND_3D(factor) OVL_RULE(                                                                  \
    u_next = (factor) * ((u(1, 0, 0) + u(-1, 0, 0)) + (u(0, 1, 0) + u(0, -1, 0)) +                 \
                         (u(0, 0, 1) + u(0, 0, -1)) - 6.0 * u(0, 0, 0));)
/* clang-format on */

/* The norm of a level's Laplacian, times the square of each cell's speed over the fastest. The
 * outermost cells are left out, so the kind of wall does not matter. */
static double measure_bend(app *a, ovl_field *level, const app_medium *medium) {
    static const char *const rules[][3] = {
        {BEND(1.0), BEND(m(0, 0)), BEND(m(0, 0) * m(0, 0))},
        {BEND_3D(1.0), BEND_3D(m(0, 0, 0)), BEND_3D(m(0, 0, 0) * m(0, 0, 0))}};
    const char *rule = rules[a->options.axes - 2][medium->values ? 1 + medium->are_speeds : 0];
    ovl_field *copy;
    ovl_stencil *stencil;
    app_check(a, ovl_field_create(a->grid, OVL_FIELD(.type = a->options.type), &copy));
    app_check(a, ovl_field_set_walls(copy, OVL_EVERY_SIDE, OVL_WALL_COPY, NULL));
    app_crop(a, level);
    app_embed(a, copy);
    app_check(a, ovl_stencil_create(a->grid, OVL_STENCIL(.rule = rule, .fuse = 1), &stencil));
    app_check(a, ovl_stencil_evolve(stencil, "u", copy));
    if (medium->values)
        app_check(a, ovl_stencil_input(stencil, "m", medium->values));
    app_plan_other(a, stencil);
    app_check(a, ovl_stencil_run(stencil, OVL_RUN(.steps = 1), NULL));
    ovl_box inside = app_describe(a, copy).cells;
    for (int axis = 0; axis < a->options.axes; axis++)
        inside.hi[axis] -= inside.lo[axis] = inside.hi[axis] > 2;
    double norm = app_reduce(a, OVL_L2_NORM, copy, &inside);
    ovl_stencil_destroy(stencil);
    ovl_field_destroy(copy);
    double most = medium->values ? app_reduce(a, OVL_MAX, medium->values, NULL) : 1;
    return norm / most / (medium->are_speeds ? most : 1);
}

/* The factor gives a bump, or a packet of waves, the layers that suit it best in trials. */
static double estimate_start(app *a, const app_shot *shot, const app_medium *medium,
                             ovl_field *previous) {
    double height = app_reduce(a, OVL_L2_NORM, a->state, NULL);
    double bend = measure_bend(a, a->state, medium);
    if (previous) {
        height += app_reduce(a, OVL_L2_NORM, previous, NULL);
        bend += measure_bend(a, previous, medium);
    }
    double courant = shot->fastest * shot->dt / shot->spacing;
    return height == 0 ? 0 : fmin(0.65 * courant * sqrt(bend / height), M_PI);
}

void shot_tune_layers(app *a, app_shot *shot, const app_medium *medium, ovl_field *previous) {
    if (!shot->absorb)
        return;
    if (a->options.input && !a->restart)
        shot->start_phase = estimate_start(a, shot, medium, previous);
    if (a->options.input)
        app_keep(a, (app_numbers){"input_phase", &shot->start_phase, 1});
    double phase = fmax(a->options.random.is_set ? INFINITY : shot->start_phase,
                        shot->sources.amplitude != 0 ? shot->sources.wavelet.phase : 0);
    double cells = shot->dt / shot->spacing;
    layers_profile(a, shot->fastest * cells, medium->slowest * cells, phase);
}

static bool advance(app *a, int64_t steps, bool measure, void *user) {
    app_shot *shot = user;
    sources_feed(a, &shot->sources, steps);
    return app_advance_rule(a, steps, measure, NULL);
}

static void collect(app *a, void *user) {
    app_shot *shot = user;
    traces_gather(a, &shot->traces);
}

void shot_run(app *a, app_shot *shot) {
    int64_t fed = shot->sources.portion, recorded = shot->traces.portion;
    app_resume(a);
    app_run(a, &(app_stepper){.advance = advance,
                              .collect = collect,
                              .user = shot,
                              .most = fed && (!recorded || fed < recorded) ? fed : recorded,
                              .cost = a->spec->cost});
}
