#include "common/traces.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { DEVICE_VALUES = 1 << 22 };

void app_locate(app *a, const char *what, app_point point, double spacing, int64_t cell[2]) {
    const int64_t *size = a->options.size;
    for (int axis = 0; axis < 2; axis++) {
        double index = round(point.at[axis] / spacing);
        if (index >= (double)size[axis])
            APP_REFUSE(a, "%s at %.10g,%.10g is off the grid, which ends at %.10g,%.10g", what,
                       point.at[0], point.at[1], (double)(size[0] - 1) * spacing,
                       (double)(size[1] - 1) * spacing);
        cell[axis] = (int64_t)index;
    }
}

/* Collective. */
static void *allocate(app *a, int64_t rows, int64_t row_bytes) {
    void *memory = calloc(rows ? rows : 1, row_bytes);
    ovl_status status = memory ? OVL_OK
                               : ovl_error_set(OVL_ERR_MEMORY,
                                               "the traces need %.3g bytes of host memory; raise "
                                               "--record-every, or take fewer steps or receivers",
                                               (double)rows * (double)row_bytes);
    app_require(a, ovl_context_agree(a->context, status));
    return memory;
}

static void set_probes(app *a, ovl_stencil *stencil, const app_traces *t, double spacing,
                       int64_t records) {
    int64_t count = t->receivers.count, *cells = allocate(a, count, sizeof(int64_t[2]));
    for (int64_t i = 0; i < count; i++)
        app_locate(a, "the receiver", t->receivers.list[i], spacing, &cells[2 * i]);
    ovl_status status = ovl_stencil_probe(
        stencil, "u",
        OVL_PROBES(.cells = cells, .count = count, .every = t->every, .records = records));
    free(cells);
    app_require(a, status);
}

app_traces *traces_open(app *a, ovl_stencil *stencil, app_traces *t, double spacing) {
    if (!t->path && (t->receivers.count || t->list || t->every))
        APP_REFUSE(a, "what receivers record needs a file: --traces T.npy");
    if (!t->path)
        return NULL;
    if (t->list)
        app_require(a, ovl_context_agree(a->context, points_read(&t->receivers, t->list)));
    if (!t->receivers.count)
        APP_REFUSE(a, "--traces needs --receiver X,Y or --receivers FILE");
    t->every = t->every ? t->every : 1;
    int64_t count = t->receivers.count, rows = a->options.steps / t->every;
    int64_t records = DEVICE_VALUES / count + 1;
    if (rows < records)
        records = rows ? rows : 1;
    t->portion = rows > records ? records * t->every : INT64_MAX;
    set_probes(a, stencil, t, spacing, records);
    t->table = allocate(a, a->rank ? 0 : rows, count * (int64_t)sizeof(double));
    app_add_output(a, (app_output){t->path, .table = t->table, .rows = rows, .columns = count});
    return t;
}

void traces_gather(app *a, ovl_stencil *stencil, app_traces *t) {
    double *values = a->rank ? NULL : t->table + t->rows * t->receivers.count;
    int64_t records;
    app_check(a, ovl_stencil_gather(stencil, "u", 0, values, &records));
    t->rows += records;
}
