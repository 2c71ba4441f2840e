/* One rank that stands for a larger job. */
#include "workload.h"

#include <math.h>
#include <stdlib.h>

TEST(bad_settings_are_refused_by_name) {
    const char *bad[][2] = {{"OVERLAP_SIMULATE", "-1"},   {"OVERLAP_SIMULATE", "2000000"},
                            {"OVERLAP_DELAY", "5us"},     {"OVERLAP_DELAY", "2"},
                            {"OVERLAP_DELAY", "0x1p-9"},  {"OVERLAP_BANDWIDTH", "25"},
                            {"OVERLAP_BANDWIDTH", "inf"}, {"OVERLAP_BANDWIDTH", "1e999"},
                            {"OVERLAP_BANDWIDTH", "-1e9"}};
    ovl_context *made;
    for (int i = 0; i < COUNT(bad); i++) {
        setenv(bad[i][0], bad[i][1], 1);
        BAD(ovl_context_create(OVL_CONTEXT(), &made), bad[i][0]);
        unsetenv(bad[i][0]);
    }
    BAD(ovl_context_create(OVL_CONTEXT(.bandwidth = NAN), &made), "`bandwidth`");
    made = new_context(OVL_CONTEXT(.simulate = 64));
    ovl_grid *grid;
    GIVES(ovl_grid_create(made, OVL_GRID(.cells = {4, 4}), &grid), OVL_ERR_ARGUMENT);
    ovl_context_destroy(made);
}

/* An axis that wraps within one rank of the real job is copied, and takes no message. */
TEST(the_grid_is_the_largest_tile_and_sends_what_that_would) {
    const struct {
        int ranks, layout[2];
        bool wraps;
        int64_t tile[2], walls[2], cells_sent;
    } cases[] = {
        {1, {0}, true, {100, 90}, {0, 1}, 0},       {4, {1, 4}, false, {100, 23}, {1, 0}, 200},
        {4, {1, 4}, true, {100, 23}, {0, 0}, 200},  {3, {3, 1}, false, {34, 90}, {0, 1}, 180},
        {12, {3, 4}, false, {34, 23}, {0, 0}, 114}, {9000, {0}, false, {1, 1}, {0, 0}, 4}};
    for (int c = 0; c < COUNT(cases); c++) {
        note("case %d\n", c);
        workload w = open_workload(OVL_CONTEXT(.simulate = cases[c].ranks),
                                   OVL_GRID(.periodic = {cases[c].wraps}, .cells = {100, 90},
                                            .layout = {cases[c].layout[0], cases[c].layout[1]}));
        ovl_grid_info grid = grid_info(w.grid);
        for (int a = 0; a < 2; a++) {
            ck_assert_int_eq(grid.cells.hi[a], cases[c].tile[a]);
            ck_assert(grid.walls.lo[a] == cases[c].walls[a] &&
                      grid.walls.hi[a] == cases[c].walls[a]);
        }
        int64_t bytes = 8 * cases[c].cells_sent; /* and the padding between parts */
        ck_assert(w.sends.bytes >= bytes && w.sends.bytes <= bytes + (bytes ? 64 : 0));
        OK(ovl_halo_exchange(w.halo, NULL));
        close_workload(&w);
    }
}

TEST(exchanges_and_reductions_take_the_links_time) {
    setenv("OVERLAP_SIMULATE", "1000", 1);
    setenv("OVERLAP_DELAY", "2e-3", 1);
    setenv("OVERLAP_BANDWIDTH", "1e6", 1);
    workload w = open_workload(OVL_CONTEXT(.timers = OVL_SWITCH_ON),
                               OVL_GRID(.cells = {500, 20000}, .layout = {1}));
    ovl_context_info info = context_info(w.context);
    ck_assert(info.simulate == 1000 && info.ranks == 1 && info.delay == 2e-3 &&
              info.bandwidth == 1e6);
    OK(ovl_halo_exchange(w.halo, NULL));
    reduce_one((ovl_quantity){OVL_SUM, {w.field}});
    ovl_timers_report t = read_timers(&w);
    AT_LEAST(t.transfer.min, 2e-3 + 8000 / 1e6);
    AT_LEAST(t.reduce.min, 10 * 2e-3);

    ovl_stencil *stencil = plan_rule(&w, OVL_SCHEDULE_AUTO, 0);
    OK(ovl_timers_reset(w.context));
    OK(ovl_stencil_run(stencil, OVL_RUN(.steps = 4, .tolerance = 1e-30), NULL));
    t = read_timers(&w);
    AT_LEAST(t.transfer.min, 2 * (2e-3 + 16000 / 1e6));
    AT_LEAST(t.reduce.min, 2 * 10 * 2e-3);
    ovl_stencil_destroy(stencil);
    close_workload(&w);
}
