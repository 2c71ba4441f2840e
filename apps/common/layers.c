#include "common/layers.h"

#include "common/job.h"
#include "common/rule.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int64_t length_of(const app *a, int axis) {
    return a->layers.lo[axis] + a->options.size[axis] + a->layers.hi[axis];
}

/* Collective. The model's seams, so that the first and last tiles gain the layers. */
static int64_t *list_cuts(app *a, int axis) {
    const ovl_grid_info *model = &a->outcome.grid;
    int tiles = model->layout[axis];
    int place = a->rank;
    for (int before = 0; before < axis; before++)
        place /= model->layout[before];
    place %= tiles;
    int64_t *cuts = app_allocate(a, tiles + 1, sizeof *cuts, "the tiles");
    cuts[place] = place ? model->tile.lo[axis] + a->layers.lo[axis] : 0;
    cuts[tiles] = length_of(a, axis);
    app_check(a, job_reduce(a->context, cuts, tiles, MPI_INT64_T, MPI_MAX, "the list of seams"));
    return cuts;
}

void layers_surround(app *a, ovl_sides widths, int values) {
    for (int axis = 0; axis < a->options.axes; axis++) {
        a->layers.lo[axis] = widths.lo[axis];
        a->layers.hi[axis] = widths.hi[axis];
    }
    if (memcmp(&a->layers, &(ovl_sides){0}, sizeof a->layers) == 0)
        return;
    if (a->outcome.context.simulate)
        APP_REFUSE(a, "--absorb needs the grid's sides, which the tile of OVERLAP_SIMULATE lacks");
    a->model = app_field(a, OVL_FIELD(.type = a->options.type));
    a->model_grid = a->grid;
    a->grid = NULL;
    ovl_grid_config grid = OVL_INIT(ovl_grid_config);
    int64_t *cuts[OVL_AXES] = {0};
    for (int axis = 0; axis < a->options.axes; axis++) {
        grid.cells[axis] = length_of(a, axis);
        grid.layout[axis] = a->outcome.grid.layout[axis];
        grid.cuts[axis] = cuts[axis] = list_cuts(a, axis);
    }
    ovl_status status = ovl_grid_create(a->context, &grid, &a->grid);
    for (int axis = 0; axis < OVL_AXES; axis++)
        free(cuts[axis]);
    app_require(a, status);
    app_require(a, ovl_grid_check_room(a->grid, (int64_t)values * type_bytes(a->options.type)));
}

/* `at` counts cells from the grid's first face. The stretch starts as the square of the depth, and
 * grows without bound. */
static double keep_at(const app *a, int axis, double at, double strength) {
    double end = (double)length_of(a, axis), low = a->layers.lo[axis];
    double depth = fmax(low - at, at - low - (double)a->options.size[axis]);
    double left = at < low ? at : end - at;
    return depth > 0 ? left / (left + strength * depth * depth / (depth + left)) : 1;
}

/* At the peak, the stretch's real part is about half its imaginary one. With more, short waves
 * echo, and those of the slowest material first. It is rounded so that a wavelet and its samples
 * get the same layers. */
static double choose_loss(double slowest, double phase) {
    double wavelength = 2 * M_PI * slowest / phase;
    double halves = floor(fmin(1 / phase, wavelength * wavelength / 3) + 1.5);
    return 2 / fmax(2, fmin(halves, 200));
}

/* Names it NAME_x, NAME_y or NAME_z, and frees the values. */
static void add_table(app *a, const char *name, int axis, double *values, int64_t count) {
    char full[32];
    snprintf(full, sizeof full, "%s_%c", name, "xyz"[axis]);
    ovl_status status = ovl_stencil_table(a->stencil, full, a->options.type, values, count);
    free(values);
    app_require(a, status);
}

void layers_profile(app *a, const layer_waves *waves) {
    double loss = choose_loss(waves->slowest, waves->phase);
    app_parameter(a, "loss", loss);
    enum { KEEP, FACE, STRETCH };
    static const char *const names[] = {"keep", "face", "stretch"};
    for (int axis = 0; axis < a->options.axes; axis++) {
        for (int table = KEEP; table <= STRETCH; table++) {
            int64_t count = length_of(a, axis) + (table == FACE);
            double *values = app_allocate(a, count, sizeof *values, "the layers");
            for (int64_t i = 0; i < count; i++) {
                double keep =
                    keep_at(a, axis, (double)i + (table == FACE ? 0 : 0.5), waves->fastest / loss);
                values[i] = table == STRETCH ? 1 / keep : keep;
            }
            add_table(a, names[table], axis, values, count);
        }
    }
}

/* The share of its layer that lies between the model and `at`, which is as in keep_at. */
static double share_at(const app *a, int axis, double at) {
    double low = a->layers.lo[axis], past = at - low - (double)a->options.size[axis];
    return at < low ? (low - at) / low : past > 0 ? past / a->layers.hi[axis] : 0;
}

/* G - 1 has a part that acts at once, and one that acts through the memory. */
static double softening(double share, bool remembered) {
    double at_once = pow(1 - share * share * share, 2),
           at_length = at_once * pow(1 - share * share, 6);
    return remembered ? at_length - at_once : at_once - 1;
}

void layers_relaxing_profile(app *a, const layer_waves *waves) {
    app_parameter(a, "loss", 1 - exp(-fmax(0.01, fmin(2 * waves->phase, 0.7))));
    static const char *const names[] = {"now2", "now1", "past2", "past1"};
    for (int axis = 0; axis < a->options.axes; axis++) {
        for (int table = 0; table < COUNT(names); table++) {
            int64_t count = length_of(a, axis);
            double *values = app_allocate(a, count, sizeof *values, "the layers");
            for (int64_t i = 0; i < count; i++) {
                double before = softening(share_at(a, axis, (double)i + 0.25), table / 2);
                double after = softening(share_at(a, axis, (double)i + 0.75), table / 2);
                values[i] = (table % 2 ? after - before : after + before) / 2;
            }
            add_table(a, names[table], axis, values, count);
        }
    }
}

void layers_stage(app *a, const char *rule, bool faces) {
    ovl_box boxes[2 * OVL_AXES], rest = {.hi = {1, 1, 1}};
    for (int axis = 0; axis < a->options.axes; axis++)
        rest.hi[axis] = length_of(a, axis) + faces;
    int count = 0;
    for (int axis = a->options.axes - 1; axis >= 0; axis--) {
        if (a->layers.lo[axis]) {
            boxes[count] = rest;
            boxes[count++].hi[axis] = rest.lo[axis] = a->layers.lo[axis];
        }
        if (a->layers.hi[axis]) {
            boxes[count] = rest;
            boxes[count++].lo[axis] = rest.hi[axis] = length_of(a, axis) - a->layers.hi[axis];
        }
    }
    if (count)
        app_stage(a, rule, boxes, count);
}
