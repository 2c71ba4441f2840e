#include "common/places.h"

#include "common/values.h"

#include <math.h>
#include <string.h>

#define ON_CELL 1e-9 /* as 0.3 is with a spacing of 0.1 */

void places_locate(app *a, const char *what, app_point point, double spacing, double index[]) {
    const int64_t *size = a->options.size;
    app_point last = {.axes = a->options.axes};
    if (point.axes != last.axes)
        APP_REFUSE(a, "--%s %s has %d coordinates, but the size is %s; give %s", what,
                   POINT_TEXT(point), point.axes, COUNTS_TEXT(size),
                   last.axes == 3 ? "X,Y,Z" : "X,Y");
    for (int axis = 0; axis < last.axes; axis++)
        last.at[axis] = (double)(size[axis] - 1) * spacing;
    for (int axis = 0; axis < last.axes; axis++) {
        double at = point.at[axis] / spacing, nearest = round(at);
        if (!(nearest >= 0 && nearest < (double)size[axis]))
            APP_REFUSE(a, "the %s at %s is off the grid, which ends at %s", what, POINT_TEXT(point),
                       POINT_TEXT(last));
        at = a->snaps_points || fabs(at - nearest) < ON_CELL ? nearest : at;
        index[axis] = fmin(at, (double)a->outcome.grid.cells.hi[axis] - 1) + a->layers.lo[axis];
    }
}

app_numbers places_list(app *a, const char *name, const app_points *points) {
    int axes = a->options.axes;
    double *values = app_allocate(a, axes * points->count, sizeof *values, "the points");
    for (int64_t i = 0; i < points->count; i++)
        memcpy(&values[axes * i], points->list[i].at, axes * sizeof *values);
    return (app_numbers){name, values, axes * points->count};
}

static ovl_status recall(const app *a, app_points *points, const ovl_attribute *saved,
                         const char *typed) {
    int axes = a->options.axes;
    bool same = saved->count == axes * points->count;
    for (int64_t i = 0; same && i < saved->count; i++)
        same = points->list[i / axes].at[i % axes] == saved->values[i];
    if (points->count)
        return same ? OVL_OK
                    : REFUSE("%s contradicts '%s', whose run has other %s; leave it out", typed,
                             a->options.restart, saved->name);
    for (int64_t i = 0; i + axes <= saved->count; i += axes)
        if (!points_add(points, point_of(&saved->values[i], axes)))
            return ovl_error_set(OVL_ERR_MEMORY, "no memory for the %s in '%s'", saved->name,
                                 a->options.restart);
    return OVL_OK;
}

void places_recall(app *a, app_points *points, const ovl_attribute *saved, const char *typed) {
    app_require(a, ovl_context_agree(a->context, recall(a, points, saved, typed)));
}
