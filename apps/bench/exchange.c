/* The time of an exchange between row slabs that wrap, beside one that is written by hand. */
#include "arrays.h"
#include "report.h"
#include "sections.h"

#include <stdlib.h>

enum { TILE_ROWS = 2 };

static noise noise_of_field(int field, uint64_t seed) {
    return (noise){seed * MOST_FIELDS + field, -1, 1};
}

static ovl_status fill(void *user, uint64_t seed) {
    const arrays *a = user;
    for (int f = 0; f < a->config.count; f++)
        TRY(bench_fill(a->bench, a->fields[f], 0, noise_of_field(f, seed)));
    return OVL_OK;
}

static ovl_status by_hand(void *user) {
    const arrays *a = user;
    return slabs_exchange(&a->slabs, a->rows, a->config.count, a->bench->device.stream);
}

/* Ghosts stand for the rows that their indices wrap to. A fill has given the right values to those
 * that do not wrap, so they are spoilt first. */
static ovl_status visit_ghosts(const arrays *a, int f, int side, bool spoiling, float *line) {
    ovl_box box = describe(a->fields[f]).stored;
    int64_t height = a->config.size[1];
    int64_t y = side ? box.hi[1] - 1 : box.lo[1];
    box.lo[1] = y;
    box.hi[1] = y + 1;
    if (spoiling)
        return ovl_field_write(a->fields[f], &box, line);
    TRY(ovl_field_read(a->fields[f], &box, line));
    for (int64_t x = 0; x < a->config.size[0]; x++)
        if (line[x] != (float)noise_at(noise_of_field(f, 0), x, (y + height) % height, 0))
            return ovl_error_set(WRONG_RESULT, "a ghost of field %d is wrong after an exchange", f);
    return OVL_OK;
}

static ovl_status visit_all_ghosts(const arrays *a, bool spoiling) {
    float *line = calloc(a->config.size[0], sizeof *line);
    ovl_status status = line ? OVL_OK : ovl_error_set(OVL_ERR_MEMORY, "out of host memory");
    for (int i = 0; line && i < 2 * a->config.count && !status; i++)
        status = visit_ghosts(a, i / 2, i % 2, spoiling, line);
    free(line);
    return ovl_context_agree(a->bench->context, status);
}

static ovl_status verify_and_time(arrays *a, ovl_status (*exchange)(void *), timing *t) {
    TRY(bench_check(a->bench, fill(a, 0)));
    TRY(visit_all_ghosts(a, true));
    TRY(run_to_verify(a->bench, (task){a, exchange}, 1));
    TRY(visit_all_ghosts(a, false));
    return time_task(a->bench, (task){a, exchange, .fill = fill}, 1, false, t);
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
