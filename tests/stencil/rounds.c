/* Several passes for each exchange, against the serial model. */
#include "stencil/stencil.h"
#include "trial.h"

static const kernel fused = {FIVE_POINTS, OVL_F64, 3, true},
                    single = {FIVE_POINTS, OVL_F32, 1, true};

static int exchanges;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names for wrapped functions */
ovl_status __real_ovl_halo_send_beside(ovl_halo *halo, void *stream);
ovl_status __wrap_ovl_halo_send_beside(ovl_halo *halo, void *stream);
ovl_status __wrap_ovl_halo_send_beside(ovl_halo *halo, void *stream) {
    exchanges++;
    return __real_ovl_halo_send_beside(halo, stream);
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

/* Behind a slow link the interiors of several passes go ahead, and their edges catch up. */
TEST(several_passes_overlap_one_exchange) {
    ovl_link link = context->link;
    int most = 0;
    draw_seed(7);
    context->link = (ovl_link){1, 1e9};
    for (int round = 0; round < 12; round++) {
        kernel k = round % 2 ? single : fused;
        int interval = draw(2, 5), halo = k.fuse * interval, width = 4 * halo + draw(0, 1) * 300;
        trial t = trial_draw(k, (int[]){width, 4 * halo}, (int[]){width + 200, 6 * halo});
        t.model.periodic[draw(0, 1)] = true;
        t.interval = interval;
        t.schedule = OVL_SCHEDULE_EXCHANGE_FIRST;
        trial_open(&t);
        most = (int)ovl_max(most, t.stencil->plan.split);
        for (int run = 0; run < 3; run++)
            trial_run(&t, OVL_RUN(.steps = draw(halo, 12 * halo),
                                  .check_every = run == 2 ? draw(1, 4 * halo) : 0));
        trial_close(&t);
    }
    context->link = link;
    ck_assert(most > 2 || (world.ranks == 1 && !world.loopback));
}

/* Each rank decides how many passes overlap. After a hit that is none, batches start within a
 * round.
 */
TEST(ranks_that_overlap_different_numbers_of_passes_converge_together) {
    ovl_link link = context->link;
    draw_seed(8);
    context->link = (ovl_link){world.rank % 2 ? 1 : 1e-9, 1e15};
    for (int round = 0; round < 12; round++) {
        int interval = draw(3, 5), halo = single.fuse * interval, every = draw(interval, 9);
        trial t = trial_draw(single, (int[]){60, 8 * halo}, (int[]){90, 10 * halo});
        t.interval = interval;
        t.schedule = OVL_SCHEDULE_EXCHANGE_FIRST;
        t.alternate = false;
        trial_open(&t);
        int missed = every * draw(1, 4);
        double tolerance = trial_foresee(&t, missed) * (1 - 1e-10);
        ovl_run_report report =
            trial_run(&t, OVL_RUN(.steps = 200, .tolerance = tolerance, .check_every = every));
        ck_assert_int_eq(report.steps, missed + every);
        trial_close(&t);
    }
    context->link = link;
}
