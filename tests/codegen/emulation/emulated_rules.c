/* The GPU's kernels, run on the host, against the oracle, bit for bit. TEST_SEEDS and TEST_AXES are
 * as for drawn_rules. */
#include "../../stencil/invention.h"
#include "../../stencil/scene.h"
#include "launch.h"

#include <stdlib.h>
#include <string.h>

#define u(...) CELL(0, __VA_ARGS__)
#define u_next NEXT(0)

/* clang-format off */
TWIN_RULE(corners, u_next = 0.11 * u(-1, -1) + 0.19 * u(1, -1) + 0.3 * u(0, 0) + 0.17 * u(-1, 1) +
                            0.22 * u(1, 1);)
TWIN_RULE(tilted, u_next = 0.11 * u(-1, 0, 0) + 0.19 * u(1, 0, 0) + 0.13 * u(0, -1, 0) +
                           0.17 * u(0, 1, 0) + 0.22 * u(0, 0, -1) + 0.16 * u(0, 0, 1);)
/* clang-format on */

/* With these numbers the warps work outside the phases of their barrier too. */
static const recipe three_warps = {
    {.rule = corners_text, .reach = OVL_ALL_SIDES(1), .fuse = 6, .lane_cells = 6, .warp_steps = 2},
    corners,
    .members = {{"u"}}};

static bool has_faulty_volumes(void) {
    const char *kernel = getenv("TEST_FAULTY_KERNEL");
    return kernel && strcmp(kernel, "sliced") == 0;
}

static const recipe three_steps = {{.rule = tilted_text, .reach = OVL_ALL_SIDES(1), .fuse = 3},
                                   tilted,
                                   .axes = 3,
                                   .members = {{"u"}}};

/* emulated_faults.py runs this case alone, or the next two. */
TEST_IF(has_faulty_volumes(), three_steps_meet_the_drawn_walls_of_a_volume) {
    for (int seed = 0; seed < 2; seed++) {
        choose_gpu(seed);
        draw_seed(seed);
        forget_notes();
        ck_assert_int_eq(play(&three_steps, WALLED), three_steps.config.fuse);
    }
}

TEST_IF(world.ranks == 1 && !has_faulty_volumes(), a_block_refills_its_table_of_ghosts) {
    choose_gpu(0);
    draw_seed(1);
    domain d = open_domain(2, (bool[]){false, false}, (int[]){50, 1200}, (int[]){60, 1300});
    twin_field field = open_field(&d, "u", (field_design){OVL_F64, .ghosts = OVL_ALL_SIDES(1)});
    twin t = twin_open(&d, &three_warps, (twin_field *[]){&field});
    ck_assert_int_eq(twin_plan(&t), three_warps.config.fuse);
    alternate_frame(&field, t.stencil);
    twin_run(&t, 25, false);
    twin_run(&t, 5, false);
    ck_assert(parts_run & RAN_SHORT);
    twin_close(&t);
    close_field(&field);
    ovl_grid_destroy(d.grid);
}

/* With TEST_QUICK, the other seeds are left to emulated_faults.py's change that is no fault. */
TEST_IF(world.ranks == 1 && !has_faulty_volumes(), three_warps_meet_drawn_walls) {
    int seeds = is_quick() && !getenv("TEST_FAULTY_KERNEL") ? 1 : 8;
    for (int seed = 0; seed < seeds; seed++) {
        choose_gpu(seed);
        draw_seed(seed);
        for (extent size = SMALL; size <= WALLED; size++) {
            forget_notes();
            ck_assert_int_eq(play(&three_warps, size), three_warps.config.fuse);
        }
    }
}

/* The edges along x are too narrow for the fused kernel, which here has no tiled sweep. */
TEST_IF(world.ranks == 1 && !getenv("TEST_FAULTY_KERNEL"), edges_take_a_launch_for_each_kernel) {
    choose_gpu(1);
    draw_seed(1);
    recipe overlapped = three_warps;
    overlapped.config.schedule = OVL_SCHEDULE_EDGES_FIRST;
    overlapped.config.interval = 1;
    domain d = open_domain(2, (bool[]){true, true}, (int[]){300, 60}, (int[]){400, 90});
    twin_field field = open_field(&d, "u", (field_design){OVL_F64});
    twin t = twin_open(&d, &overlapped, (twin_field *[]){&field});
    ck_assert_int_eq(twin_plan(&t), overlapped.config.fuse);
    parts_run = 0;
    twin_run(&t, 12, false);
    ck_assert(parts_run & RAN_TILED && parts_run & RAN_FUSED);
    twin_close(&t);
    close_field(&field);
    ovl_grid_destroy(d.grid);
}

static void expect_parts(int wanted) {
    MPI_Allreduce(MPI_IN_PLACE, &parts_run, 1, MPI_INT, MPI_BOR, MPI_COMM_WORLD);
    ck_assert_msg(!(wanted & ~parts_run), "no case has run the parts %#x of block.h",
                  wanted & ~parts_run);
}

static bool draws(int axes) {
    return !getenv("TEST_FAULTY_KERNEL") && (!chosen_axes() || chosen_axes() == axes);
}

static void play_rule(long seed, int axes) {
    const recipe *r = invent(seed, axes);
    draw_seed(2 * seed + world.loopback);
    choose_gpu(seed);
    for (extent size = seed % 3 ? SMALL : TINY; size <= WALLED; size++) {
        if (axes == 3 && size == (seed % 2 ? LARGE : WALLED)) /* one of these is slow enough */
            continue;
        forget_notes();
        note("\nTEST_SEEDS=%ld TEST_AXES=%d on %d ranks, scene %d\n", seed, axes, world.ranks,
             size);
        play(r, size);
    }
}

static void play_step(long seed, int axes) {
    const recipe *r = invent_step(seed, axes);
    draw_seed(2 * seed + world.loopback);
    choose_gpu(seed);
    forget_notes();
    note("\nTEST_SEEDS=%ld TEST_AXES=%d on %d ranks\n", seed, axes, world.ranks);
    play(r, (extent[]){WALLED, WALLED, SMALL, WALLED, LARGE, WALLED, THIN}[seed % 7]);
}

/* Unless TEST_SEEDS gives others, the seeds must run the wanted parts of the kernels. */
static void play_seeds(void (*play_one)(long, int), int axes, long first, long last, int wanted) {
    bool seeds = choose_seeds(&first, &last);
    parts_run = 0;
    for (long seed = first; seed <= last; seed++) {
        play_one(seed, axes);
        note("the parts %#x have run\n", parts_run);
    }
    expect_parts(seeds ? 0 : wanted);
}

TEST_IF(draws(2), every_drawn_rule_equals_the_serial_loop) {
    long last = world.ranks > 1 ? (is_quick() ? 4 : 8) : is_quick() ? 5 : 24;
    play_seeds(play_rule, 2, 1, last, RAN_BY_RULES);
}

TEST_IF(draws(2), every_drawn_step_equals_the_serial_loop) {
    play_seeds(play_step, 2, 85, 85 + (is_quick() ? 1 : 9) / world.ranks,
               world.ranks == 1 ? RAN_BY_STEPS : RAN_GENERAL);
}

TEST_IF(draws(3), so_does_every_rule_in_a_volume) {
    play_seeds(play_rule, 3, 1, (is_quick() ? 4 : 12) / world.ranks,
               world.ranks == 1 ? RAN_BY_VOLUMES | RAN_TILED : RAN_SLICED_GENERAL);
}

TEST_IF(draws(3), so_does_every_step_in_a_volume) {
    play_seeds(play_step, 3, 1, (is_quick() ? 1 : 8) / world.ranks, 0);
}

TEST_IF(draws(1), so_do_rules_and_steps_on_a_line) {
    play_seeds(play_rule, 1, 1, is_quick() ? 1 : 4, RAN_TILED);
    play_seeds(play_step, 1, 1, is_quick() ? 1 : 4, RAN_TILED);
}
