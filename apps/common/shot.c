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
    shot->courant = speed * shot->dt / shot->spacing;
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
    if (cells < scheme->cells * (1 - 1e-9))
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
    bool starts_at_rest = !a->options.input && !a->options.random.is_set;
    layers_profile(a, shot->courant, starts_at_rest ? shot->sources.wavelet.phase : INFINITY);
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
