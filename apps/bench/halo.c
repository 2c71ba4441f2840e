/* The time of an exchange of a program's own arrays, by plain calls and replayed from a graph. */
#include "ghosts.h"
#include "report.h"
#include "sections.h"

enum { CALLS = 200 };

/* One set of arrays is compared with the baseline, and two sets with each other. */
static const array_config cases[][2] = {
    {{{16384, 2048}, OVL_F32, {false, true}, .x_ghosts = 0, .count = 1}},
    {{{16384, 2048}, OVL_F32, {false, true}, 1, 1}},
    {{{1024, 1024}, OVL_F32, {false, true}, 1, 1}},
    {{{1024, 1024}, OVL_F32, {true, true}, 1, 1}},
    {{{1024, 1024}, OVL_F32, {true, true}, 1, 16, .corners = true}},
    {{{1024, 1024}, OVL_F32, {true, true}, 1, 1, .corners = true},
     {{1024, 1024}, OVL_F32, {true, true}, 1, 16, .corners = true}},
    {{{1024, 1024}, OVL_F64, {true, true}, 1, 1, .corners = true},
     {{1024, 1024}, OVL_F64, {true, true}, 1, 16, .corners = true}},
    {{{4096, 4096}, OVL_F64, {false, true}, 1, 1}, {{4096, 4096}, OVL_F64, {true, false}, 1, 1}},
};

static ovl_status by_hand(void *user) {
    const arrays *a = user;
    return arrays_exchange_by_hand(a, 0, a->config.count, a->bench->device.stream);
}

static ovl_status by_hand_aside(void *user) {
    const arrays *a = user;
    const bench *b = a->bench;
    TRY(bench_order(b, b->device.stream, b->urgent));
    TRY(arrays_exchange_by_hand(a, 0, a->config.count, b->urgent));
    return bench_order(b, b->urgent, b->device.stream);
}

static ovl_status begin_and_end(void *user) {
    const arrays *a = user;
    TRY(ovl_halo_begin(a->halo, a->bench->device.stream));
    return ovl_halo_end(a->halo, a->bench->device.stream);
}

static ovl_status measure(bench *b, const array_config configs[2], arrays sets[2], contender *all,
                          int count) {
    TRY(bench_renew(b));
    for (int i = 0; i < 2 && configs[i].count; i++) {
        TRY(arrays_open(&sets[i], b, configs[i]));
        TRY(arrays_plan_halo(&sets[i], configs[i].count));
    }
    if (!configs[1].count)
        TRY(arrays_plan_by_hand(sets));
    for (int c = 0; c < count; c++)
        TRY(ghosts_verify(all[c].task));
    return time_in_turns(b, all, count, CALLS, can_capture(b));
}

static void case_rows(bench *b, const array_config configs[2]) {
    arrays sets[2] = {0};
    contender one[] = {{"by hand", {sets, by_hand}},
                       {"exchange", {sets, arrays_exchange}},
                       {"by hand, in a second stream", {sets, by_hand_aside}},
                       {"begin and end", {sets, begin_and_end}}};
    contender two[] = {{"exchange", {&sets[0], arrays_exchange}},
                       {"exchange", {&sets[1], arrays_exchange}}};
    contender *all = configs[1].count ? two : one;
    int count = configs[1].count ? COUNT(two) : COUNT(one);
    ovl_status status = measure(b, configs, sets, all, count);
    for (int c = 0; c < (status ? 1 : count); c++) {
        const arrays *a = all[c].task.user;
        report_arrays(a);
        report_count("fields", "fields", a->config.count);
        report_flag("rows_aligned", "rows aligned", !a->config.x_ghosts);
        report_flag("corners", "corners", a->config.corners);
        report_flag("verified", NULL, !status);
        report_contender(all, c, status);
    }
    arrays_close(&sets[0]);
    arrays_close(&sets[1]);
}

void section_halo(bench *b) {
    for (int i = 0; i < COUNT(cases); i++)
        case_rows(b, cases[i]);
}
