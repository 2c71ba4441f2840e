#include "common/layers.h"

#include "common/job.h"
#include "common/rule.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_STIFFNESS 1e-5 /* of a relaxing layer: more than f32 rounds away */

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

/* How far it lies in a layer. `at` counts cells from the grid's first face. */
static double depth_at(const app *a, int axis, double at) {
    double low = a->layers.lo[axis];
    return fmax(low - at, at - low - (double)a->options.size[axis]);
}

/* The stretch starts as the square of the depth, and grows without bound. */
static double keep_at(const app *a, int axis, double at, double strength) {
    double end = (double)length_of(a, axis), low = a->layers.lo[axis];
    double depth = depth_at(a, axis, at);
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

void layers_profile(app *a, double courant, double slowest, double phase) {
    if (!a->model)
        return;
    double loss = choose_loss(slowest, phase);
    app_parameter(a, "loss", loss);
    enum { KEEP, FACE, STRETCH };
    static const char *const names[] = {"keep", "face", "stretch"};
    for (int axis = 0; axis < a->options.axes; axis++) {
        for (int table = KEEP; table <= STRETCH; table++) {
            int64_t count = length_of(a, axis) + (table == FACE);
            double *values = app_allocate(a, count, sizeof *values, "the layers");
            for (int64_t i = 0; i < count; i++) {
                double keep =
                    keep_at(a, axis, (double)i + (table == FACE ? 0 : 0.5), courant / loss);
                values[i] = table == STRETCH ? 1 / keep : keep;
            }
            add_table(a, names[table], axis, values, count);
        }
    }
}

/* Of G - 1, the part that acts at once, or that through the memory. `at` is as in depth_at.
 *
 * The numbers were fitted to the least echo from 20 cells, over the orders, wavelengths and angles.
 * Thinner layers soften no faster from cell to cell, as wide differences would then be unstable. */
static double softening(const app *a, int axis, double at, bool remembered) {
    double depth = depth_at(a, axis, at);
    if (depth <= 0)
        return 0;
    double width = at < a->layers.lo[axis] ? a->layers.lo[axis] : a->layers.hi[axis];
    double share = depth / width, strength = fmin(width / 20, 1);
    double at_once = exp(-8.3 * strength * pow(share, 3.8));
    double relaxed = at_once * exp(-15 * strength * pow(share, 2.5));
    return (1 - LEAST_STIFFNESS) * (remembered ? relaxed - at_once : at_once - 1);
}

/* The best rate of relaxation depends little on the wavelength. Fast materials would like more than
 * slow ones can bear. */
void layers_relaxing_profile(app *a, double courant, double slowest) {
    if (!a->model)
        return;
    double rate = 1.35 * fmin(sqrt(courant * slowest), 2 * slowest);
    app_parameter(a, "loss", 1 - exp(-fmax(rate, 0.01)));
    static const char *const names[] = {"now2", "now1", "past2", "past1"};
    for (int axis = 0; axis < a->options.axes; axis++) {
        for (int table = 0; table < COUNT(names); table++) {
            int64_t count = length_of(a, axis);
            double *values = app_allocate(a, count, sizeof *values, "the layers");
            for (int64_t i = 0; i < count; i++) {
                double before = softening(a, axis, (double)i + 0.25, table / 2);
                double after = softening(a, axis, (double)i + 0.75, table / 2);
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
