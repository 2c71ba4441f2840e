#include "common/places.h"

#include <math.h>

#define ON_CELL 1e-9 /* as 0.3 is with a spacing of 0.1 */

void places_locate(app *a, const char *what, app_point point, double spacing, double index[2]) {
    const int64_t *size = a->options.size;
    for (int axis = 0; axis < 2; axis++) {
        double at = point.at[axis] / spacing, nearest = round(at);
        if (!(nearest >= 0 && nearest < (double)size[axis]))
            APP_REFUSE(a, "%s at %.10g,%.10g is off the grid, which ends at %.10g,%.10g", what,
                       point.at[0], point.at[1], (double)(size[0] - 1) * spacing,
                       (double)(size[1] - 1) * spacing);
        at = a->snaps_points || fabs(at - nearest) < ON_CELL ? nearest : at;
        index[axis] = fmin(at, (double)a->outcome.grid.cells.hi[axis] - 1) + a->layers.lo[axis];
    }
}

static ovl_status recall(const app *a, app_points *points, const ovl_attribute *saved,
                         const char *typed) {
    bool same = saved->count == 2 * points->count;
    for (int64_t i = 0; same && i < saved->count; i++)
        same = points->list[i / 2].at[i % 2] == saved->values[i];
    if (points->count)
        return same ? OVL_OK
                    : REFUSE("%s contradicts '%s', whose run has other %s; leave it out", typed,
                             a->options.restart, saved->name);
    for (int64_t i = 0; i + 1 < saved->count; i += 2)
        if (!points_add(points, (app_point){{saved->values[i], saved->values[i + 1]}}))
            return ovl_error_set(OVL_ERR_MEMORY, "no memory for the %s in '%s'", saved->name,
                                 a->options.restart);
    return OVL_OK;
}

void places_recall(app *a, app_points *points, const ovl_attribute *saved, const char *typed) {
    app_require(a, ovl_context_agree(a->context, recall(a, points, saved, typed)));
}
