/* Fused passes against the serial model, bit for bit. */
#include "trial.h"

#include <fenv.h>
#include <math.h>

enum { DEEPEST = 18, DEEPEST_AUTOMATIC = 12, LONG_RUN = 19 /* passes: two graphs and then some */ };

static const kernel plain_kernels[] = {
    {FOUR_POINTS, OVL_F32, 0}, {FOUR_POINTS, OVL_F64, 0},       {FIVE_POINTS, OVL_F32, 1},
    {FIVE_POINTS, OVL_F64, 2}, {FIVE_POINTS, OVL_F32, 5},       {SKEWED_BOX, OVL_F64, 1},
    {SKEWED_BOX, OVL_F32, 4},  {SKEWED_BOX, OVL_F64, 3},        {BRANCHES, OVL_F32, 3},
    {BRANCHES, OVL_F64, 2},    {FIVE_POINTS, OVL_F64, DEEPEST},
};

static const kernel tested_kernels[] = {
    {FOUR_POINTS, OVL_F32, 0, true},
    {FOUR_POINTS, OVL_F64, 0, true},
    {FIVE_POINTS, OVL_F32, 1, true},
    {FIVE_POINTS, OVL_F64, 3, true},
};

/* The forms of large grids on an H100. The model gives narrower ones to tiles of a test's size. */
static const kernel wide_kernels[] = {
    {FIVE_POINTS, OVL_F64, 24, false, 10, 3},
    {FOUR_POINTS, OVL_F32, 24, true, 20, 3},
};

static int depth_of(kernel k) {
    return k.fuse ? k.fuse : DEEPEST_AUTOMATIC;
}

/* Each rank repeats the serial model. So with TEST_QUICK, 5 and 6 ranks take turns at the kernels.
 */
static bool is_left_to_others(int k) {
    return is_quick() && world.ranks > 4 && (k + world.ranks) % 2;
}

/* Tiles barely thicker than a pass is deep. */
static trial draw_small(kernel k) {
    int depth = depth_of(k);
    return trial_draw(k, (int[]){depth, depth}, (int[]){depth + 20, depth + 12});
}

/* Tiles with several patches side by side, so that some touch neither wall nor seam. */
static trial draw_large(kernel k) {
    int depth = depth_of(k), width = k.fuse == 1 ? 1100 : 400;
    return trial_draw(k, (int[]){width, 3 * depth + 12}, (int[]){width + 130, 4 * depth + 20});
}

TEST(long_runs_match_in_every_schedule) {
    draw_seed(1);
    for (int k = 0; k < COUNT(plain_kernels); k++) {
        if (is_left_to_others(k))
            continue;
        for (int s = OVL_SCHEDULE_EDGES_FIRST; s <= OVL_SCHEDULE_SERIAL; s++) {
            trial t = draw_small(plain_kernels[k]);
            t.schedule = s;
            trial_open(&t);
            ovl_stencil_info info = trial_describe(&t);
            ck_assert_int_eq(info.schedule, s);
            ck_assert(t.kernel.fuse ? info.fuse == t.kernel.fuse : info.fuse > 1);
            trial_run(&t, OVL_RUN(.steps = LONG_RUN * info.fuse - draw(0, info.fuse)));
            trial_close(&t);
        }
    }
}

TEST(tiles_with_an_interior_match_in_every_schedule) {
    draw_seed(2);
    for (int k = 0; k < COUNT(plain_kernels); k++) {
        if (is_left_to_others(k))
            continue;
        for (int s = OVL_SCHEDULE_EDGES_FIRST; s <= OVL_SCHEDULE_SERIAL; s++) {
            trial t = draw_large(plain_kernels[k]);
            t.schedule = s;
            trial_open(&t);
            int depth = trial_describe(&t).fuse;
            trial_run(&t, OVL_RUN(.steps = 2 * depth + draw(1, depth)));
            trial_close(&t);
        }
    }
}

/* With an NVRTC before 13 the widest shapes may spill, and a plan then takes a lighter one. */
static bool may_spill(void) {
    ovl_software_info software = OVL_INIT(ovl_software_info);
    OK(ovl_software_describe(&software));
    return world.gpus && strncmp(software.nvrtc, "12.", 3) == 0;
}

/* Takes a full pass and a short one. With the residual, the run has to stop just there. */
static void run_wide(trial *t) {
    kernel k = t->kernel;
    t->alternate &= !k.residual;
    trial_open(t);
    ovl_stencil_info info = trial_describe(t);
    bool has_shape = info.lane_cells == k.lane_cells && info.warp_steps == k.warp_steps;
    ck_assert((info.fuse == k.fuse && (!world.gpus || has_shape)) || may_spill());
    int steps = k.fuse + draw(2, k.fuse - 1);
    double tolerance = k.residual ? trial_foresee(t, steps) * (1 + 1e-10) : 0;
    int64_t most = k.residual ? 3L * k.fuse : steps;
    ck_assert_int_eq(trial_run(t, OVL_RUN(.steps = most, .tolerance = tolerance)).steps, steps);
    trial_close(t);
}

TEST(the_widest_shapes_match_at_widths_of_every_residue) {
    draw_seed(13);
    for (int round = 0; round < (world.gpus && world.ranks <= 2 ? 8 : 1); round++) {
        kernel k = wide_kernels[round % 2];
        int width = 4 * (draw(24, 32) * k.lane_cells) + round / 2;
        trial t =
            trial_draw(k, (int[]){width, k.fuse}, (int[]){width, (world.gpus ? 5 : 1) * k.fuse});
        run_wide(&t);
    }
}

/* Each block of a GPU then fills its table of ghosts, and widens its sums, several times. */
TEST(the_widest_shapes_match_on_tall_tiles) {
    draw_seed(14);
    bool alone = world.gpus && world.ranks == 1 && !world.loopback;
    for (int k = 0; k < (alone ? COUNT(wide_kernels) : 1); k++) {
        int rows = alone ? 40000 : 100;
        trial t = trial_draw(wide_kernels[k], (int[]){57, rows}, (int[]){63, rows + 99});
        t.model.periodic[0] = false;
        t.alternate = true;
        run_wide(&t);
    }
}

TEST(tiny_tiles_cap_the_depth_and_match) {
    draw_seed(3);
    for (int round = 0; round < 24; round++) {
        kernel k = {SKEWED_BOX, round % 2 ? OVL_F32 : OVL_F64, round % 2 ? 4 : 3};
        trial t = trial_draw(k, (int[]){1, 1}, (int[]){4, 4});
        trial_open(&t);
        int depth = k.fuse;
        for (int a = 0; a < 2; a++)
            if ((t.layout[a] > 1 || t.model.periodic[a]) && t.model.cells[a] / t.layout[a] < depth)
                depth = t.model.cells[a] / t.layout[a];
        ck_assert_int_eq(trial_describe(&t).fuse, depth);
        trial_run(&t, OVL_RUN(.steps = draw(1, 12)));
        trial_close(&t);
    }
}

/* Runs of every length meet both buffers and both frames, and may be written to in between. */
TEST(runs_continue_one_another) {
    draw_seed(4);
    for (int alternate = 0; alternate < 2; alternate++) {
        trial t = draw_small((kernel){SKEWED_BOX, OVL_F32, 4});
        t.alternate = alternate;
        t.model.periodic[0] = false;
        trial_open(&t);
        for (int steps = 0; steps < 8; steps++) {
            trial_run(&t, OVL_RUN(.steps = steps));
            if (steps % 3 == 2)
                trial_scramble(&t);
            OK(ovl_stencil_run(t.stencil, OVL_RUN(.steps = 33 + steps), NULL));
            for (int i = 0; i < 33 + steps; i++)
                model_step(&t.model);
            trial_compare(&t);
            ck_assert_int_eq(trial_describe(&t).step, t.model.step);
        }
        trial_close(&t);
    }
}

/* A tolerance just under a step's residual looks like a hit to the rough sums, but is none. */
TEST(a_run_stops_at_the_first_tested_step_within_the_tolerance) {
    draw_seed(5);
    for (int k = 0; k < COUNT(tested_kernels); k++) {
        if (is_left_to_others(k))
            continue;
        for (int round = 0; round < 6; round++) {
            trial t = round < 3 ? draw_small(tested_kernels[k]) : draw_large(tested_kernels[k]);
            t.schedule = OVL_SCHEDULE_EDGES_FIRST + round % 3;
            t.alternate = false;
            trial_open(&t);
            int depth = trial_describe(&t).fuse, target = draw(1, (round < 3 ? 12 : 2) * depth);
            double tolerance = trial_foresee(&t, target) * (round % 2 ? 1 - 1e-10 : 1 + 1e-10);
            int64_t every = (int[]){0, 1, 5, 2 * depth + 1}[(round + k) % 4];
            ovl_run_report report =
                trial_run(&t, OVL_RUN(.steps = 1000, .tolerance = tolerance, .check_every = every));
            ck_assert(report.converged);
            trial_run(&t, OVL_RUN(.steps = depth + 2, .tolerance = 1e-30));
            trial_close(&t);
        }
    }
}

TEST(a_run_that_never_converges_takes_all_its_steps) {
    draw_seed(6);
    for (int k = 0; k < COUNT(tested_kernels); k++) {
        trial t = draw_small(tested_kernels[k]);
        t.alternate = true;
        trial_open(&t);
        int steps = LONG_RUN * trial_describe(&t).fuse;
        ck_assert(!trial_run(&t, OVL_RUN(.steps = steps, .tolerance = 1e-20)).converged);
        trial_close(&t);
    }
}

/* Squares of such changes vanish or overflow as floats, though the residual does neither. */
TEST(extreme_values_do_not_fool_the_tolerance) {
    draw_seed(7);
    const double scales[] = {1e-30, 1e-21, 1e30};
    for (int i = 0; i < COUNT(scales); i++) {
        trial t = draw_small(tested_kernels[0]);
        t.scale = scales[i];
        t.alternate = false;
        trial_open(&t);
        double tolerance = trial_foresee(&t, 7) * (1 + 1e-10);
        ck_assert_int_eq(trial_run(&t, OVL_RUN(.steps = 50, .tolerance = tolerance)).steps, 7);
        trial_close(&t);
    }
}

static double chequered(const int64_t cell[OVL_AXES], int component, void *user) {
    return (cell[0] + cell[1]) % 2 ? 0x1.2p-76 : -0x1.2p-76;
}

/* Each step flips all signs. A change's square is 0.63 of the least float, and rounds up to it. */
TEST(squares_that_round_up_to_the_least_float_hide_no_convergence) {
    draw_seed(15);
    trial t = draw_small(tested_kernels[0]);
    t.alternate = false;
    for (int a = 0; a < 2; a++) {
        t.model.periodic[a] = true;
        t.model.cells[a] += t.model.cells[a] % 2;
    }
    trial_open(&t);
    OK(ovl_field_fill(t.field, chequered, NULL));
    for (int64_t y = 0; y < t.model.cells[1]; y++)
        for (int64_t x = 0; x < t.model.cells[0]; x++)
            *model_at(&t.model, 0, x, y) = chequered((int64_t[]){x, y, 0}, 0, NULL);
    double tolerance = trial_foresee(&t, 1) * (1 + 1e-10);
    ck_assert_int_eq(trial_run(&t, OVL_RUN(.steps = 50, .tolerance = tolerance)).steps, 1);
    trial_close(&t);
}

TEST(zero_is_a_tolerance_and_nan_never_converges) {
    draw_seed(8);
    for (int poisoned = 0; poisoned < 2; poisoned++) {
        trial t = draw_small(tested_kernels[1]);
        t.scale = poisoned ? NAN : 0;
        trial_open(&t);
        ovl_run_report report = trial_run(
            &t, OVL_RUN(.steps = 30, .tolerance = poisoned ? INFINITY : 0, .check_every = 3));
        ck_assert_int_eq(report.steps, 3);
        ck_assert_int_eq(report.converged, !poisoned);
        trial_close(&t);
    }
}

static void set_rounding_on_all_threads(int mode) {
#pragma omp parallel
    fesetround(mode);
}

TEST(the_programs_rounding_mode_changes_no_bit) {
    draw_seed(12);
    trial t = draw_large(plain_kernels[4]);
    trial_open(&t);
    set_rounding_on_all_threads(FE_UPWARD);
    OK(ovl_stencil_run(t.stencil, OVL_RUN(.steps = 10), NULL));
    ck_assert_int_eq(fegetround(), FE_UPWARD);
    set_rounding_on_all_threads(FE_TONEAREST);
    for (int i = 0; i < 10; i++)
        model_step(&t.model);
    trial_compare(&t);
    trial_close(&t);
}

static void note_progress(int64_t steps_taken, void *user) {
    int64_t *last = user;
    ck_assert_int_gt(steps_taken, *last);
    *last = steps_taken;
}

TEST(progress_rises_to_the_steps_taken) {
    draw_seed(9);
    trial t = draw_small(plain_kernels[3]);
    trial_open(&t);
    trial_run(&t, OVL_RUN(.steps = 3));
    int64_t last = 0;
    trial_run(&t, OVL_RUN(.steps = 41, .progress = note_progress, .user = &last));
    ck_assert_int_eq(last, 41);
    trial_close(&t);
}

/* The second asks for a deeper halo, so its plan moves a field that the first one holds. */
TEST(two_stencils_take_turns_on_one_field) {
    draw_seed(10);
    trial t = draw_small((kernel){FIVE_POINTS, OVL_F64, 2});
    t.alternate = false;
    trial_open(&t);
    ovl_stencil *other = plan_for_u(
        t.grid,
        OVL_STENCIL(.rule = model_rule_text[BRANCHES], .reach = OVL_ALL_SIDES(1), .fuse = 9),
        t.field);
    for (int turn = 0; turn < 2; turn++) {
        OK(ovl_stencil_run(other, OVL_RUN(.steps = 18), NULL));
        t.model.rule = BRANCHES;
        for (int i = 0; i < 18; i++)
            model_step(&t.model);
        t.model.rule = FIVE_POINTS;
        trial_run(&t, OVL_RUN(.steps = 19));
    }
    trial_close(&t);
    ovl_stencil_destroy(other);
}

TEST(graphs_replay_wherever_the_transport_allows) {
    draw_seed(11);
    trial t = draw_small(plain_kernels[3]);
    trial_open(&t);
    bool silent = world.ranks == 1 && !world.loopback;
    ck_assert_int_eq(trial_describe(&t).graph,
                     world.device == OVL_DEVICE_GPU && (is_on_stream() || silent));
    trial_close(&t);
}
