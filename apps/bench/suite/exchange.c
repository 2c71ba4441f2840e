/* The time of an exchange between row slabs that wrap, beside one that is written by hand. */
#include "report.h"
#include "sections.h"
#include "slabs.h"

#include <stdlib.h>

enum { TILE_ROWS = 2 };

typedef struct {
    bench *bench;
    int64_t columns;
    int count;
    ovl_grid *grid;
    ovl_field *fields[MOST_FIELDS];
    ovl_halo *halo;
    slabs slabs;
    line_swap rows[MOST_FIELDS];
    timing library, by_hand;
} race;

static ovl_status open_race(race *r) {
    TRY(ovl_grid_create(r->bench->context,
                        OVL_GRID(.periodic = {false, true}, .layout = {1},
                                 .cells = {r->columns, (int64_t)TILE_ROWS * r->bench->info.ranks}),
                        &r->grid));
    for (int f = 0; f < r->count; f++) {
        TRY(ovl_field_create(r->grid, OVL_FIELD(.type = OVL_F32, .ghosts = {{0, 1}, {0, 1}}),
                             &r->fields[f]));
        r->rows[f] = rows_of(r->fields[f]);
    }
    return ovl_halo_create(OVL_HALO(.fields = r->fields, .count = r->count), &r->halo);
}

static void close_race(race *r) {
    slabs_close(&r->slabs);
    ovl_halo_destroy(r->halo);
    for (int f = 0; f < r->count; f++)
        ovl_field_destroy(r->fields[f]);
    ovl_grid_destroy(r->grid);
}

static noise noise_of_field(int field, uint64_t seed) {
    return (noise){seed * MOST_FIELDS + field, -1, 1};
}

static ovl_status fill(void *user, uint64_t seed) {
    const race *r = user;
    for (int f = 0; f < r->count; f++)
        TRY(bench_fill(r->bench, r->fields[f], noise_of_field(f, seed)));
    return OVL_OK;
}

static ovl_status by_library(void *user, int64_t *count) {
    const race *r = user;
    for (int64_t i = 0; i < *count; i++)
        TRY(ovl_halo_exchange(r->halo, r->bench->device.app.stream));
    return OVL_OK;
}

static ovl_status by_hand(void *user, int64_t *count) {
    const race *r = user;
    for (int64_t i = 0; i < *count; i++)
        TRY(slabs_exchange(&r->slabs, r->rows, r->count, r->bench->device.app.stream));
    return OVL_OK;
}

/* Ghosts stand for the rows that their indices wrap to. A fill has given the right values to those
 * that do not wrap, so they are spoilt first. */
static ovl_status visit_ghosts(const race *r, int f, int side, bool spoiling, float *line) {
    ovl_box box = describe(r->fields[f]).stored;
    int64_t height = (int64_t)TILE_ROWS * r->bench->info.ranks;
    int64_t y = side ? box.hi[1] - 1 : box.lo[1];
    box.lo[1] = y;
    box.hi[1] = y + 1;
    if (spoiling)
        return ovl_field_write(r->fields[f], &box, line);
    TRY(ovl_field_read(r->fields[f], &box, line));
    for (int64_t x = 0; x < r->columns; x++)
        if (line[x] != (float)noise_at(noise_of_field(f, 0), x, (y + height) % height))
            return ovl_error_set(WRONG_RESULT, "a ghost of field %d is wrong after an exchange", f);
    return OVL_OK;
}

static ovl_status visit_all_ghosts(const race *r, bool spoiling) {
    float *line = calloc(r->columns, sizeof *line);
    ovl_status status = line ? OVL_OK : ovl_error_set(OVL_ERR_MEMORY, "out of host memory");
    for (int i = 0; line && i < 2 * r->count && !status; i++)
        status = visit_ghosts(r, i / 2, i % 2, spoiling, line);
    free(line);
    return ovl_context_agree(r->bench->context, status);
}

static ovl_status verify_and_time(race *r, ovl_status (*exchange)(void *, int64_t *), timing *t) {
    TRY(bench_check(r->bench, fill(r, 0)));
    TRY(visit_all_ghosts(r, true));
    TRY(run_to_verify(r->bench, (task){NULL, exchange, r}, 1));
    TRY(visit_all_ghosts(r, false));
    return time_task(r->bench, (task){fill, exchange, r}, 1, false, t);
}

static ovl_status measure(race *r) {
    TRY(open_race(r));
    TRY(verify_and_time(r, by_library, &r->library));
    if (r->bench->options.no_baseline)
        return OVL_OK;
    TRY(slabs_open(&r->slabs, r->bench, r->grid, r->fields[0], r->count));
    return verify_and_time(r, by_hand, &r->by_hand);
}

/* A rank sends two rows of each field, and a copy of them would read and write as much. */
static void exchange_row(bench *b, int64_t bytes, int fields) {
    race r = {b, bytes / (int64_t)sizeof(float), fields};
    ovl_status status = measure(&r);
    close_race(&r);
    double sent = 2.0 * (double)bytes * fields, rate = sent / r.library.median;
    report_count("bytes", "bytes a row", bytes);
    report_count("fields", "fields", fields);
    report_count("exchanges", NULL, r.library.count);
    report_timing("us_per_exchange", "us", &r.library);
    report_figure("gbytes_per_s", "GB/s", rate / 1e9);
    report_figure("x_copy_bound", "x copy bound", 2 * rate * b->info.ranks / b->copy_rate);
    report_timing("baseline_us_per_exchange", "by hand, us", &r.by_hand);
    report_figure("baseline_gbytes_per_s", "by hand, GB/s", sent / r.by_hand.median / 1e9);
    report_figure("x_baseline", "x by hand", r.by_hand.median / r.library.median);
    report_flag("verified", NULL, !status);
    report_row(status, false);
}

void section_exchange(bench *b) {
    static const list usual_bytes = {4, {{256}, {4096}, {65536}, {1048576}}};
    static const list usual_fields = {3, {{1}, {4}, {16}}};
    const list *bytes = list_or(&b->options.bytes, &usual_bytes);
    const list *fields = list_or(&b->options.fields, &usual_fields);
    for (int f = 0; f < fields->count; f++)
        for (int i = 0; i < bytes->count; i++)
            exchange_row(b, bytes->items[i][0], (int)fields->items[f][0]);
}
