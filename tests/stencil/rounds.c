/* Several passes for each exchange, against the serial model; and the automatic interval. */
#include "stencil/stencil.h"
#include "trial.h"

static const kernel fused = {FIVE_POINTS, OVL_F64, 3, true},
                    single = {FIVE_POINTS, OVL_F32, 1, true};

static int exchanges;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names for wrapped functions */
ovl_status __real_ovl_halo_pack(ovl_halo *halo, void *stream);
ovl_status __wrap_ovl_halo_pack(ovl_halo *halo, void *stream);
ovl_status __wrap_ovl_halo_pack(ovl_halo *halo, void *stream) {
    exchanges++;
    return __real_ovl_halo_pack(halo, stream);
}
ovl_status __real_ovl_halo_fill_seams(ovl_halo *halo, void *stream);
ovl_status __wrap_ovl_halo_fill_seams(ovl_halo *halo, void *stream);
ovl_status __wrap_ovl_halo_fill_seams(ovl_halo *halo, void *stream) {
    exchanges++;
    return __real_ovl_halo_fill_seams(halo, stream);
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* Tiles that have room for the interval, and a seam on any number of ranks. */
static trial draw_round(kernel k, int interval, ovl_schedule schedule) {
    int halo = k.fuse * interval, width = draw(0, 1) ? halo : 2 * halo + 150;
    trial t = trial_draw(k, (int[]){width, halo}, (int[]){width + 20, 3 * halo + 8});
    t.model.periodic[draw(0, 1)] = true;
    t.interval = interval;
    t.schedule = schedule;
    return t;
}

/* Runs of odd lengths leave the arrays out of turn with the rounds of a graph. */
TEST(runs_of_any_length_match_at_any_interval) {
    draw_seed(1);
    for (int round = 0; round < 18; round++) {
        kernel k = round % 2 ? single : fused;
        trial t = draw_round(k, draw(2, 7), OVL_SCHEDULE_EDGES_FIRST + round % 3);
        trial_open(&t);
        ck_assert_int_eq(trial_describe(&t).interval, t.interval);
        for (int run = 0; run < 3; run++)
            trial_run(&t, OVL_RUN(.steps = draw(1, 12 * k.fuse) + (run == 1 ? 30 * k.fuse : 0),
                                  .check_every = draw(0, 1) ? 0 : draw(1, 40)));
        trial_close(&t);
    }
}

/* A ghost that counted in the sums would hide a hit that is only just one. */
TEST(a_run_converges_in_any_pass_of_a_round) {
    draw_seed(2);
    for (int round = 0; round < 24; round++) {
        kernel k = round % 2 ? single : fused;
        trial t = draw_round(k, draw(2, 5), OVL_SCHEDULE_EDGES_FIRST + round % 3);
        t.alternate = false;
        trial_open(&t);
        int target = draw(1, 14 * k.fuse), missed = round / 6 % 2;
        double tolerance = trial_foresee(&t, target) * (missed ? 1 - 1e-10 : 1 + 1e-10);
        ck_assert_int_eq(trial_run(&t, OVL_RUN(.steps = 200, .tolerance = tolerance)).steps,
                         target + missed);
        trial_run(&t, OVL_RUN(.steps = 4L * k.fuse));
        trial_close(&t);
    }
}

TEST(thin_tiles_and_a_lack_of_seams_cap_the_interval) {
    draw_seed(3);
    for (int round = 0; round < 8; round++) {
        trial t = trial_draw(fused, (int[]){3, 3}, (int[]){20, 20});
        t.interval = 1000;
        trial_open(&t);
        int most = 0;
        for (int a = 0; a < 2; a++) {
            int fits = t.model.cells[a] / t.layout[a] / fused.fuse;
            if ((t.layout[a] > 1 || t.model.periodic[a]) && (!most || fits < most))
                most = fits;
        }
        ck_assert_int_eq(trial_describe(&t).interval, most ? most : 1);
        trial_run(&t, OVL_RUN(.steps = 50));
        trial_close(&t);
    }
}

/* A run starts with an exchange. Edges-first ends each round with one; the others start it so. */
TEST(a_round_has_one_exchange_unless_that_is_omitted) {
    draw_seed(4);
    for (int round = 0; round < 9; round++) {
        trial t = draw_round(fused, 4, OVL_SCHEDULE_EDGES_FIRST + round % 3);
        t.omit = round / 3;
        t.graph = OVL_SWITCH_OFF;
        trial_open(&t);
        ck_assert(!trial_describe(&t).graph);
        exchanges = 0;
        OK(ovl_stencil_run(t.stencil, OVL_RUN(.steps = (5L * 4 + 2) * fused.fuse), NULL));
        ck_assert_int_eq(exchanges, t.omit == OVL_OMIT_EXCHANGES ? 1 : 6);
        if (t.omit == OVL_OMIT_SWEEPS) /* an even number of passes, so back in the first array */
            trial_compare(&t);
        trial_close(&t);
    }
}

/* Laplace's rule in f32, 16 steps deep, on a GPU that is its own neighbour through NCCL. */
static ovl_exchange_schedule modelled_on(int nodes, bool cut_x, int64_t columns, int64_t rows,
                                         double pass_seconds, double delay) {
    ovl_context gpu = {.simulation.delay = delay,
                       .place.nodes = nodes,
                       .device.ops = &(ovl_device_ops){.kind = OVL_DEVICE_GPU},
                       .transport.ops = &(ovl_transport_ops){.kind = OVL_TRANSPORT_NCCL}};
    ovl_grid grid = {
        .context = &gpu, .split = {2, {columns, rows, 1}, {cut_x, true}, {1, 1, 1}}, .remote = 3};
    static const ovl_rule rule = {.field_count = 1, {{.bytes = 4}}, .reach = {{1, 1}, {1, 1}}};
    ovl_stencil stencil = {&grid, .spec.field_count = 1, .spec.changing = 1, .rule = &rule,
                           .build.config = {16, 20}};
    return ovl_schedule_complete(&stencil, pass_seconds, (ovl_exchange_schedule){0});
}

static ovl_exchange_schedule modelled(int64_t columns, int64_t rows, double pass_seconds,
                                      double delay) {
    return modelled_on(1, false, columns, rows, pass_seconds, delay);
}

TEST(the_model_exchanges_small_tiles_seldom_and_overlaps_where_that_pays) {
    ovl_exchange_schedule tiny = modelled(256, 256, 7e-6, 0),
                          small = modelled(2048, 2048, 28e-6, 0);
    ovl_exchange_schedule far = modelled(16384, 2048, 120e-6, 30e-6),
                          huge = modelled(16384, 16384, 1e-3, 0);
    ck_assert_int_ge(tiny.interval, 8);
    ck_assert_int_eq(tiny.schedule, OVL_SCHEDULE_SERIAL);
    ck_assert(small.interval < tiny.interval && small.interval >= 4);
    ck_assert(far.interval <= small.interval && far.interval >= 2);
    ck_assert_int_eq(far.schedule, OVL_SCHEDULE_EXCHANGE_FIRST);
    ck_assert_int_eq(huge.schedule, OVL_SCHEDULE_SERIAL);
    /* A network is worth hiding, but not where the edges along x are much of a tile's strips. */
    ck_assert_int_eq(modelled_on(1, false, 16384, 4096, 220e-6, 0).schedule, OVL_SCHEDULE_SERIAL);
    ck_assert_int_ne(modelled_on(2, false, 16384, 4096, 220e-6, 0).schedule, OVL_SCHEDULE_SERIAL);
    ck_assert_int_eq(modelled_on(2, true, 4096, 2048, 50e-6, 0).schedule, OVL_SCHEDULE_SERIAL);
    /* However slow the link, ghosts and messages take at most 64 MB and 8% of the buffers. */
    ck_assert_int_eq(modelled(16384, 2048, 120e-6, 1).interval, 8);
}
