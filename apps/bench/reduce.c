/* The rate at which reductions read, as a share of that of a kernel that only reads. */
#include "arrays.h"
#include "report.h"
#include "sections.h"

enum { CALLS = 2, OPERATIONS = OVL_ERROR_NORM + 1 };

/* In the order of ovl_operation. */
static const char *const names[OPERATIONS] = {"sum",     "dot",      "min",       "max",
                                              "l2_norm", "max_norm", "error_norm"};

/* Values from -1 to 1, times a power of ten. A bump falls to about the least normal number. */
typedef struct {
    ovl_type type;
    const char *name;
    double decades, corner; /* as in spread_arguments */
} distribution;

static const distribution distributions[] = {
    {OVL_F32, "-1 to 1"},
    {OVL_F32, "a bump", 0, -37},
    {OVL_F32, "1e-20 to 1e20", 20},
    {OVL_F64, "-1 to 1"},
    {OVL_F64, "a bump", 0, -300},
    {OVL_F64, "1e-20 to 1e20", 20},
    {OVL_F64, "1e-150 to 1e150", 150},
};

typedef struct {
    ovl_reduction *plan;
    void *result, *stream;
} reducer;

static ovl_status read_only(void *user) {
    const arrays *a = user;
    const app_device *device = &a->bench->device;
    return a->bench->plain->read(a->arrays->data, a->bytes, device->threads, device->stream);
}

static ovl_status reduce(void *user) {
    const reducer *r = user;
    return ovl_reduction_queue(r->plan, r->result, r->stream);
}

static int fields_of(int operation) {
    return operation == OVL_ERROR_NORM ? 3 : operation == OVL_DOT ? 2 : 1;
}

static ovl_status measure(bench *b, const distribution *d, arrays *a, reducer *reducers,
                          contender *all) {
    const int64_t side = b->info.device == OVL_DEVICE_GPU ? GPU_SIZE : CPU_SIZE;
    TRY(arrays_open(a, b, (array_config){{side, side}, d->type, .x_ghosts = 1, .count = 3}));
    for (int f = 0; f < a->config.count; f++)
        TRY(arrays_launch(
            a, SPREAD,
            &(spread_arguments){a->arrays[f], {++b->seed, -d->decades, d->decades}, d->corner}));
    for (int operation = 0; operation < OPERATIONS; operation++) {
        reducer *r = &reducers[operation];
        ovl_quantity quantity = {operation, .atol = 1e-6, .rtol = 1e-3};
        for (int f = 0; f < fields_of(operation); f++)
            quantity.fields[f] = a->fields[f];
        r->stream = b->device.stream;
        TRY(b->device.ops->allocate(sizeof(double), &r->result));
        TRY(ovl_reduction_create(OVL_REDUCTION(.quantities = &quantity, .count = 1), &r->plan));
        all[1 + operation].task = (task){r, reduce};
    }
    return time_in_turns(b, all, 1 + OPERATIONS, CALLS, false);
}

static void distribution_row(bench *b, const distribution *d) {
    arrays a;
    reducer reducers[OPERATIONS] = {0};
    contender all[1 + OPERATIONS] = {{.task = {&a, read_only}}};
    ovl_status status = measure(b, d, &a, reducers, all);
    double bound = all->times[PLAIN].median;
    report_arrays(&a);
    report_text("values", "values", d->name);
    report_figure("read_gbytes_per_s", "plain read, GB/s", (double)a.bytes / bound / 1e9);
    for (int op = 0; op < OPERATIONS; op++)
        report_figure(names[op], names[op],
                      fields_of(op) * bound / all[1 + op].times[PLAIN].median);
    report_row(status, false);
    for (int op = 0; op < OPERATIONS; op++) {
        ovl_reduction_destroy(reducers[op].plan);
        b->device.ops->release(reducers[op].result);
    }
    arrays_close(&a);
}

void section_reduce(bench *b) {
    for (int i = 0; i < COUNT(distributions); i++)
        distribution_row(b, &distributions[i]);
}
