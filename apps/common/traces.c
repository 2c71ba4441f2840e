#include "common/traces.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { DEVICE_VALUES = 1 << 22 };

void app_locate(app *a, const char *what, app_point point, double spacing, int64_t cell[2]) {
    const int64_t *size = a->options.size;
    for (int axis = 0; axis < 2; axis++) {
        double index = round(point.at[axis] / spacing);
        if (!(index >= 0 && index < (double)size[axis]))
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

static void set_probes(app *a, const app_traces *t, double spacing, int64_t records) {
    int64_t count = t->receivers.count, *cells = allocate(a, count, sizeof(int64_t[2]));
    for (int64_t i = 0; i < count; i++)
        app_locate(a, "the receiver", t->receivers.list[i], spacing, &cells[2 * i]);
    ovl_status status = ovl_stencil_probe(
        a->stencil, "u",
        OVL_PROBES(.cells = cells, .count = count, .every = t->every, .records = records));
    free(cells);
    app_require(a, status);
}

static bool are_saved(const app_points *given, const ovl_attribute *saved) {
    bool same = saved->count == 2 * given->count;
    for (int64_t i = 0; same && i < saved->count; i++)
        same = given->list[i / 2].at[i % 2] == saved->values[i];
    return same;
}

static ovl_status recall_receivers(app *a, app_traces *t) {
    const char *path = a->options.restart;
    const ovl_attribute *saved = ovl_checkpoint_attribute(a->restart, "receivers");
    if (!saved && (t->path || t->receivers.count))
        return REFUSE("%s contradicts '%s', whose run has no receivers; leave it out",
                      t->path   ? "--traces"
                      : t->list ? "--receivers"
                                : "--receiver",
                      path);
    if (!saved || saved->text || are_saved(&t->receivers, saved))
        return OVL_OK;
    if (t->receivers.count)
        return REFUSE("%s contradicts '%s', whose run has other receivers; leave it out",
                      t->list ? "--receivers" : "--receiver", path);
    for (int64_t i = 0; i + 1 < saved->count; i += 2)
        if (!points_add(&t->receivers, (app_point){{saved->values[i], saved->values[i + 1]}}))
            return ovl_error_set(OVL_ERR_MEMORY, "no memory for the receivers in '%s'", path);
    return OVL_OK;
}

static void list_receivers(app *a, app_traces *t) {
    if (!a->restart && !t->path && (t->receivers.count || t->list || t->every))
        APP_REFUSE(a, "what receivers record needs a file: --traces T.npy");
    if (t->list)
        app_require(a, ovl_context_agree(a->context, points_read(&t->receivers, t->list)));
    if (a->restart)
        app_require(a, ovl_context_agree(a->context, recall_receivers(a, t)));
    if (t->path && !t->receivers.count)
        APP_REFUSE(a, "--traces needs --receiver X,Y or --receivers FILE");
}

app_traces *traces_open(app *a, app_traces *t, double spacing) {
    list_receivers(a, t);
    int64_t count = t->receivers.count;
    if (!count)
        return NULL;
    t->every = t->every ? t->every : 1;
    int64_t rows = a->options.steps / t->every, records = DEVICE_VALUES / count + 1;
    if (rows < records)
        records = rows ? rows : 1;
    t->portion = rows > records ? records * t->every : 0;
    set_probes(a, t, spacing, records);
    t->table = allocate(a, a->rank ? 0 : rows, count * (int64_t)sizeof(double));
    t->filled = a->outcome.step / t->every * count;
    app_add_table(a, (app_table){t->path, t->table, rows, count});
    app_keep(a, (app_numbers){"receivers", (double *)t->receivers.list, 2 * count});
    app_keep(a, (app_numbers){"traces", a->rank ? NULL : t->table, rows * count, &t->filled});
    return t;
}

void traces_gather(app *a, void *traces) {
    app_traces *t = traces;
    int64_t records;
    app_check(a, ovl_stencil_gather_probes(a->stencil, "u", 0,
                                           a->rank ? NULL : t->table + t->filled, &records));
    t->filled += records * t->receivers.count;
}
