#include "common/traces.h"

#include "common/places.h"

#include <stdlib.h>

enum { DEVICE_VALUES = 1 << 22 };

static void set_probes(app *a, const app_traces *t, double spacing, int64_t records) {
    int64_t count = t->receivers.count;
    double *points = app_allocate(a, count * a->options.axes, sizeof *points, "the receivers");
    for (int64_t i = 0; i < count; i++)
        places_locate(a, "receiver", t->receivers.list[i], spacing, &points[a->options.axes * i]);
    ovl_status status = ovl_stencil_probe(
        a->stencil, app_state_name(a),
        OVL_PROBES(.points = points, .count = count, .every = t->every, .records = records));
    free(points);
    app_require(a, status);
}

static void recall_receivers(app *a, app_traces *t) {
    const char *typed = t->list ? "--receivers" : "--receiver";
    const ovl_attribute *saved = ovl_checkpoint_attribute(a->restart, "receivers");
    if (!saved && (t->path || t->receivers.count))
        APP_REFUSE(a, "%s contradicts '%s', whose run has no receivers; leave it out",
                   t->path ? "--traces" : typed, a->options.restart);
    if (saved && !saved->text)
        places_recall(a, &t->receivers, saved, typed);
}

static void list_receivers(app *a, app_traces *t) {
    if (!a->restart && !t->path && (t->receivers.count || t->list || t->every))
        APP_REFUSE(a, "what receivers record needs a file: --traces T.npy");
    if (t->list)
        app_require(
            a, ovl_context_agree(a->context, points_read(&t->receivers, t->list, a->options.axes)));
    if (a->restart)
        recall_receivers(a, t);
    if (t->path && !t->receivers.count)
        APP_REFUSE(a, "--traces needs --receiver X,Y%s or --receivers FILE",
                   a->options.axes == 3 ? ",Z" : "");
}

void traces_open(app *a, app_traces *t, double spacing) {
    list_receivers(a, t);
    int64_t count = t->receivers.count;
    if (!count)
        return;
    t->every = t->every ? t->every : 1;
    int64_t rows = a->options.steps / t->every, records = DEVICE_VALUES / count + 1;
    if (rows < records)
        records = rows ? rows : 1;
    t->portion = rows > records ? records * t->every : 0;
    set_probes(a, t, spacing, records);
    t->table = app_allocate(a, a->rank ? 0 : rows, count * (int64_t)sizeof(double),
                            "the traces; raise --record-every, or take fewer steps or receivers");
    t->filled = a->outcome.step / t->every * count;
    app_add_table(a, (app_table){t->path, t->table, rows, count});
    app_keep(a, places_list(a, "receivers", &t->receivers));
    app_keep(a, (app_numbers){"traces", a->rank ? NULL : t->table, rows * count, &t->filled});
}

void traces_gather(app *a, app_traces *t) {
    if (!t->receivers.count)
        return;
    int64_t records;
    app_check(a, ovl_stencil_gather_probes(a->stencil, app_state_name(a), 0,
                                           a->rank ? NULL : t->table + t->filled, &records));
    t->filled += records * t->receivers.count;
}
