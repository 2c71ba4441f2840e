/* The GPU's fused sweep along frames and constants, in shapes that its model would seldom pick. */
#include "scene.h"

#define u(dx, dy) CELL(0, dx, dy)
#define u_prev(dx, dy) CELL(1, dx, dy)
#define k(dx, dy) CELL(2, dx, dy)
#define u_next NEXT(0)

/* clang-format off */
TWIN_RULE(box, u_next = 0.07 * u(-1, -1) + 0.09 * u(0, -1) + 0.11 * u(1, -1) + 0.13 * u(-1, 0) +
                        0.2 * u(0, 0) + 0.1 * u(1, 0) + 0.06 * u(-1, 1) + 0.15 * u(0, 1) +
                        0.08 * u(1, 1);)
TWIN_RULE(wave, u_next = 0.3 * u(-2, 1) + 0.2 * u(2, -1) + 0.3 * u(1, 0) * k(-1, 1) -
                         0.2 * u_prev(1, 0);)
TWIN_RULE(far, u_next = 0.3 * u(-4, 0) + 0.2 * u(4, 1) + 0.25 * u(-1, -4) + 0.24 * u(3, 4);)
TWIN_RULE(southwest, u_next = 0.5 * u(-3, 2) + 0.3 * u(0, 1) + 0.19 * u(-1, 0);)
TWIN_RULE(northeast, u_next = 0.5 * u(2, -3) + 0.3 * u(0, -1) + 0.19 * u(1, 0);)
/* clang-format on */

#define UNMIRRORED .mirrors = {NEVER_MIRRORED, NEVER_MIRRORED}
#define FORM(depth, cells, levels) .fuse = (depth), .lane_cells = (cells), .warp_steps = (levels)

/* Eight warps with many registers, so that a GPU holds few blocks, each with many rows. */
static const recipe heavy = {
    {.rule = wave_text, .reach = {{2, 1}, {2, 1}}, FORM(8, 8, 1)},
    wave,
    .members = {{"u", UNMIRRORED}, {"u_prev", REMEMBERED, UNMIRRORED}, {"k", INPUT, UNMIRRORED}}};

static void play_walled(const recipe *r) {
    for (int round = 0; round < (world.gpus ? 24 / world.ranks : 3); round++) {
        forget_notes();
        ck_assert_int_eq(play(r, WALLED), r->config.fuse);
    }
}

/* Warps start on steps of either parity, and the last one has fewer than the others. */
TEST(a_box_reads_the_corners_where_frames_and_constants_meet) {
    draw_seed(1);
    recipe r = {{.rule = box_text, .reach = OVL_ALL_SIDES(1), .residual = true, FORM(7, 6, 3)},
                box,
                .members = {{"u", .probed = true, UNMIRRORED}}};
    play_walled(&r);
}

TEST(a_reach_may_span_several_lanes) {
    draw_seed(2);
    recipe r = {{.rule = far_text, .reach = OVL_ALL_SIDES(4), FORM(3, 2, 2)},
                far,
                .members = {{"u", UNMIRRORED}}};
    play_walled(&r);
}

TEST(a_reach_may_be_to_one_side) {
    draw_seed(3);
    recipe r = {{.rule = southwest_text, .reach = {{3, 0}, {0, 2}}, FORM(5, 4, 2)},
                southwest,
                .members = {{"u", UNMIRRORED}}};
    play_walled(&r);
    r.config =
        (ovl_stencil_config){.rule = northeast_text, .reach = {{0, 3}, {2, 0}}, FORM(4, 2, 3)};
    r.update = northeast;
    play_walled(&r);
}

TEST(each_field_has_its_own_ghosts_down_a_long_wall) {
    draw_seed(4);
    play_walled(&heavy);
    for (int round = 0; world.ranks == 1 && round < 2; round++) {
        forget_notes();
        ck_assert_int_eq(play(&heavy, TALL), heavy.config.fuse);
    }
}
