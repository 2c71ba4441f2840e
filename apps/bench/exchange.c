/* The time of an exchange between row slabs that wrap, beside one that is written by hand. */
#include "ghosts.h"
#include "report.h"
#include "sections.h"

enum { TILE_ROWS = 2 };

static ovl_status by_hand(void *user) {
    const arrays *a = user;
    return slabs_exchange(&a->slabs, a->rows, a->config.count, a->bench->device.stream);
}

static ovl_status verify_and_time(arrays *a, ovl_status (*exchange)(void *), timing *t) {
    TRY(ghosts_verify((task){a, exchange}));
    return time_task(a->bench, (task){a, exchange, .fill = ghosts_fill}, 1, false, t);
}

static ovl_status measure(bench *b, arrays *a, int64_t bytes, int fields, timing *library,
                          timing *baseline) {
    int64_t columns = bytes / (int64_t)sizeof(float), rows = (int64_t)TILE_ROWS * b->info.ranks;
    TRY(arrays_open(a, b,
                    (array_config){{columns, rows},
                                   OVL_F32,
                                   {false, true},
                                   0,
                                   fields,
                                   .corners = true,
                                   .in_library = true}));
    TRY(arrays_plan_halo(a, fields));
    TRY(verify_and_time(a, arrays_exchange, library));
    if (b->options.no_baseline)
        return OVL_OK;
    TRY(slabs_open(&a->slabs, b, a->grid, bytes * fields));
    return verify_and_time(a, by_hand, baseline);
}

/* A rank sends two rows of each field, and a copy of them would read and write as much. */
static void exchange_row(bench *b, int64_t bytes, int fields) {
    arrays a;
    timing library = {0}, baseline = {0};
    ovl_status status = measure(b, &a, bytes, fields, &library, &baseline);
    arrays_close(&a);
    double sent = 2.0 * (double)bytes * fields, rate = sent / library.median;
    report_count("bytes", "bytes a row", bytes);
    report_count("fields", "fields", fields);
    report_count("exchanges", NULL, library.count);
    report_timing("us_per_exchange", "us", &library);
    report_figure("gbytes_per_s", "GB/s", rate / 1e9);
    report_figure("x_copy_bound", "x copy bound", 2 * rate * b->info.ranks / b->copy_rate);
    report_timing("baseline_us_per_exchange", "by hand, us", &baseline);
    report_figure("baseline_gbytes_per_s", "by hand, GB/s", sent / baseline.median / 1e9);
    report_figure("x_baseline", "x by hand", baseline.median / library.median);
    report_flag("verified", NULL, !status);
    report_row(status, false);
}

void section_exchange(bench *b) {
    static const option_list usual_bytes = {4, {{256}, {4096}, {65536}, {1048576}}};
    static const option_list usual_fields = {3, {{1}, {4}, {16}}};
    const option_list *bytes = list_or(&b->options.bytes, &usual_bytes);
    const option_list *fields = list_or(&b->options.fields, &usual_fields);
    for (int f = 0; f < fields->count; f++)
        for (int i = 0; i < bytes->count; i++)
            exchange_row(b, bytes->items[i][0], (int)fields->items[f][0]);
}
