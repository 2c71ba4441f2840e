#include "common/sources.h"

#include "common/job.h"
#include "common/places.h"
#include "common/rule.h"

#include <math.h>

enum { DEVICE_VALUES = 1 << 22 };

static void list_points(app *a, app_sources *s, double spacing) {
    app_point only = {.axes = a->options.axes};
    for (int axis = 0; axis < only.axes; axis++)
        only.at[axis] = floor((double)a->options.size[axis] / 2) * spacing;
    const ovl_attribute *saved = ovl_checkpoint_attribute(a->restart, "sources");
    const ovl_attribute *setting = ovl_checkpoint_attribute(a->restart, "source"); /* format 1 */
    if (setting && setting->text && point_parse(setting->text, &only))
        places_recall(a, &s->points, &(ovl_attribute){"sources", NULL, only.at, 2}, "--source");
    else if (saved && !saved->text)
        places_recall(a, &s->points, saved, "--source");
    if (!s->points.count) {
        s->points = (app_points){app_allocate(a, 1, sizeof only, "the source"), 1, 1};
        *s->points.list = only;
    }
    app_store(a, places_list(a, "sources", &s->points));
}

/* Gives each cell its linear weight as its gain, and returns their indices. */
static double *spread(app *a, app_sources *s, double spacing) {
    const int axes = a->options.axes, corners = 1 << axes;
    double *at = app_allocate(a, corners * s->points.count * axes, sizeof *at, "the sources");
    s->cells = app_allocate(a, corners * s->points.count, sizeof *s->cells, "the sources");
    for (int64_t source = 0; source < s->points.count; source++) {
        double index[OVL_AXES];
        places_locate(a, "source", s->points.list[source], spacing, index);
        for (int corner = 0; corner < corners; corner++) {
            double weight = 1, *cell = &at[axes * s->count];
            for (int axis = 0; axis < axes; axis++) {
                cell[axis] = floor(index[axis]) + (corner >> axis & 1);
                weight *= 1 - fabs(index[axis] - cell[axis]);
            }
            if (weight > 0)
                s->cells[s->count++] = (source_cell){source, weight};
        }
    }
    return at;
}

static double note_value(double value, void *found) {
    return *(double *)found = value;
}

static void couple(app *a, app_sources *s, const app_coupling *coupling, const double *at) {
    const int axes = a->options.axes;
    double *media = app_allocate(a, s->count, sizeof *media, "the sources");
    for (int64_t i = 0; coupling->medium && i < s->count; i++) {
        ovl_box cell = {.hi = {1, 1, 1}};
        for (int axis = 0; axis < axes; axis++)
            cell.hi[axis] += cell.lo[axis] = (int64_t)at[axes * i + axis];
        app_map(a, coupling->medium, &cell, note_value, &media[i]);
    }
    app_check(a, job_reduce(a->context, media, (int)s->count, MPI_DOUBLE, MPI_SUM,
                            "the medium at the sources"));
    for (int64_t i = 0; i < s->count; i++)
        s->cells[i].gain *=
            coupling->gain(coupling->medium ? media[i] : 1, (int64_t)at[axes * (i + 1) - 1]);
    free(media);
}

/* A restart goes on with what was accepted at the start. */
static void check_strengths(app *a, const app_sources *s, const char *still) {
    for (int64_t source = 0, i = 0; source < s->points.count; source++) {
        double gain = 0;
        for (; i < s->count && s->cells[i].source == source; i++)
            gain += fabs(s->cells[i].gain);
        if (gain == 0 && (!a->restart || a->options.accept_changes))
            APP_REFUSE(a,
                       "the source at %s lies %s, where nothing moves; give another "
                       "--source, or --amplitude 0",
                       POINT_TEXT(s->points.list[source]), still);
        app_check_range(a, "source", s->amplitude * gain * s->wavelet.greatest);
    }
}

/* Returns the steps that the window holds, of those after `step`. */
static int64_t fill_window(app_sources *s, int64_t step) {
    int64_t left = s->wavelet.length - step, steps = left < s->window ? left : s->window;
    for (int64_t n = 0; n < steps; n++)
        for (int64_t i = 0; i < s->count; i++)
            s->samples[n * s->count + i] =
                s->amplitude * s->cells[i].gain *
                wavelet_sample(&s->wavelet, step + n, s->cells[i].source);
    s->fed = step + steps;
    return steps;
}

void sources_open(app *a, app_sources *s, double spacing, const app_coupling *coupling) {
    list_points(a, s, spacing);
    wavelet_open(a, &s->wavelet, s->points.count, coupling->start);
    double *at = spread(a, s, spacing);
    couple(a, s, coupling, at);
    if (s->amplitude != 0)
        check_strengths(a, s, coupling->still);
    if (s->amplitude != 0 && s->wavelet.length > a->outcome.step) {
        int64_t most = DEVICE_VALUES / (s->count + 1) + 1;
        s->portion = s->wavelet.length > most ? most : 0;
        s->window = s->portion ? most : s->wavelet.length;
        s->samples = app_allocate(a, s->window * s->count, sizeof *s->samples, "the sources");
        int64_t steps = fill_window(s, 0);
        app_require(a, ovl_stencil_source(a->stencil, app_state_name(a),
                                          OVL_SOURCES(.points = at, .count = s->count,
                                                      .samples = s->samples, .steps = steps,
                                                      .stage = coupling->stage)));
    }
    free(at);
}

void sources_feed(app *a, app_sources *s, int64_t steps) {
    int64_t step = a->outcome.step, length = s->wavelet.length;
    if (!s->window || step + steps <= s->fed || s->fed == length || step >= length)
        return;
    int64_t filled = fill_window(s, step);
    app_check(a,
              ovl_stencil_set_samples(a->stencil, app_state_name(a), step + 1, s->samples, filled));
}
