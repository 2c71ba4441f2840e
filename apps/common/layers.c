#include "common/layers.h"

#include "common/job.h"
#include "common/rule.h"

#include <math.h>
#include <stdlib.h>

static int64_t length_of(const app *a, int axis) {
    return a->layers.lo[axis] + a->options.size[axis] + a->layers.hi[axis];
}

/* Collective. The model's seams, so that the first and last tiles gain the layers. */
static int64_t *list_cuts(app *a, int axis) {
    const ovl_grid_info *model = &a->outcome.grid;
    int tiles = model->layout[axis];
    int place = axis ? a->rank / model->layout[0] : a->rank % model->layout[0];
    int64_t *cuts = app_allocate(a, tiles + 1, sizeof *cuts, "the tiles");
    cuts[place] = place ? model->tile.lo[axis] + a->layers.lo[axis] : 0;
    cuts[tiles] = length_of(a, axis);
    app_check(a, job_reduce(a->context, cuts, tiles, MPI_INT64_T, MPI_MAX, "the list of seams"));
    return cuts;
}

void layers_surround(app *a, ovl_sides widths, int values) {
    if (!(widths.lo[0] || widths.hi[0] || widths.lo[1] || widths.hi[1]))
        return;
    if (a->outcome.context.simulate)
        APP_REFUSE(a, "--absorb needs the grid's sides, which the tile of OVERLAP_SIMULATE lacks");
    a->layers = widths;
    a->model = app_field(a, OVL_FIELD(.type = a->options.type));
    a->model_grid = a->grid;
    a->grid = NULL;
    const int *layout = a->outcome.grid.layout;
    int64_t *across = list_cuts(a, 0), *down = list_cuts(a, 1);
    ovl_status status =
        ovl_grid_create(a->context,
                        OVL_GRID(.cells = {length_of(a, 0), length_of(a, 1)},
                                 .layout = {layout[0], layout[1]}, .cuts = {across, down}),
                        &a->grid);
    free(across);
    free(down);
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

void layers_profile(app *a, double courant, double slowest, double phase) {
    if (!a->model)
        return;
    double loss = choose_loss(slowest, phase);
    app_parameter(a, "loss", loss);
    enum { KEEP, FACE, STRETCH };
    static const char *const names[][2] = {
        {"keep_x", "keep_y"}, {"face_x", "face_y"}, {"stretch_x", "stretch_y"}};
    for (int axis = 0; axis < 2; axis++) {
        for (int table = KEEP; table <= STRETCH; table++) {
            int64_t count = length_of(a, axis) + (table == FACE);
            double *values = app_allocate(a, count, sizeof *values, "the layers");
            for (int64_t i = 0; i < count; i++) {
                double keep =
                    keep_at(a, axis, (double)i + (table == FACE ? 0 : 0.5), courant / loss);
                values[i] = table == STRETCH ? 1 / keep : keep;
            }
            ovl_status status =
                ovl_stencil_table(a->stencil, names[table][axis], a->options.type, values, count);
            free(values);
            app_require(a, status);
        }
    }
}

void layers_stage(app *a, const char *rule, bool faces) {
    ovl_box boxes[4], rest = {.hi = {length_of(a, 0) + faces, length_of(a, 1) + faces, 1}};
    int count = 0;
    for (int axis = 1; axis >= 0; axis--) {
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
