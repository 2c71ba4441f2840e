/* Runs the manual's fragments of C, each among the names that it takes for granted. They leave out
 * the checks of their statuses, so a failure shows as a message. */
#include "../support/harness.h"
#include "../support/scratch.h"

#include <math.h>
#include <overlap_io.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/manual/handler.inc"

static ovl_grid *grid;
static ovl_field *u, *next;
static ovl_stencil *stencil;

static double parabola(const int64_t cell[OVL_AXES], int component, void *user) {
    return (double)(cell[0] * cell[0] + cell[1]);
}

static void open_fields(void) {
    grid = new_grid(context, OVL_GRID(.cells = {320, 24}));
    u = new_field(grid, OVL_FIELD(.ghosts = OVL_ALL_SIDES(2)));
    next = new_field(grid, OVL_FIELD(.ghosts = OVL_ALL_SIDES(2)));
    OK(ovl_field_fill(u, parabola, NULL));
    stencil = NULL;
    ovl_error_set(OVL_OK, "none");
}

static void close_fields(void) {
    ck_assert_str_eq(ovl_error_message(), "none");
    ovl_stencil_destroy(stencil);
    ovl_field_destroy(u);
    ovl_field_destroy(next);
    ovl_grid_destroy(grid);
}

static double value_at(ovl_field *field, int64_t x, int64_t y) {
    double value;
    OK(ovl_field_read(field, &(ovl_box){{x, y, 0}, {x + 1, y + 1, 1}}, &value));
    return value;
}

static void create_counter(void) {
    stencil = new_stencil(grid, OVL_STENCIL(.rule = "u_next = u(0, 0) + 1;", .fuse = 1));
    OK(ovl_stencil_evolve(stencil, "u", u));
}

TEST(the_step_averages_and_swaps) {
    open_fields();
    ovl_halo *halo = new_halo(OVL_HALO(.fields = &u, .count = 1));
#include "tests/manual/step.inc"
    ovl_halo_destroy(halo);
    ck_assert_double_eq(value_at(u, 5, 3), 29);
    ck_assert_double_eq(value_at(next, 5, 3), 28);
    close_fields();
}

TEST(the_weights_are_a_laplacian) {
    open_fields();
#include "tests/manual/weights.inc"
    OK(ovl_stencil_evolve(stencil, "u", u));
    OK(ovl_stencil_plan(stencil));
    OK(ovl_stencil_run(stencil, OVL_RUN(.steps = 1), NULL));
    ck_assert_double_eq(value_at(u, 5, 3), 2);
    close_fields();
}

TEST(the_probes_record_every_fifth_step) {
    open_fields();
    create_counter();
#include "tests/manual/probes.inc"
    ck_assert_int_eq(records, 200);
    ck_assert_double_eq(traces[0][0], 10 * 10 + 20 + 5);
    ck_assert_double_eq(traces[199][1], 300 * 300 + 7 + 1000);
    close_fields();
}

TEST(the_queued_steps_are_taken) {
    open_fields();
    create_counter();
    OK(ovl_stencil_plan(stencil));
    void *stream = NULL;
#include "tests/manual/queue.inc"
    ck_assert_double_eq(value_at(u, 5, 3), 28 + 2);
    close_fields();
}

TEST(the_rule_masks_limits_and_has_a_source) {
    open_fields();
    ovl_field *solid = next;
    OK(ovl_field_write(solid, &(ovl_box){{7, 7, 0}, {8, 8, 1}}, &(double){1}));
#include "tests/manual/rule.inc"
    OK(ovl_stencil_run(stencil, OVL_RUN(.steps = 1), NULL));
    ck_assert_double_eq(value_at(u, 7, 7), 0);
    ck_assert_double_eq(value_at(u, 5, 3), 1);
    ck_assert_double_eq_tol(value_at(u, 0, 0), 0.2, 1e-14);
    ck_assert_double_eq_tol(value_at(u, 160, 0), 1 + sin(0.1), 1e-14);
    close_fields();
}

/* Its texts only mark the cells that each stage reaches. manual_steps.py tests the scheme. */
TEST(the_guides_step_has_its_stages_wall_boxes_and_points) {
    enum { NX = 320, NY = 24 };
    const char *magnetic = "hx_next = ez(0, -1); hy_next = dt;";
    const char *electric = "ez_next = ez(0, 0) + ce(0, 0) + hy(1, 0);";
    const char *damp = "ez_next = keep[x] * ez(0, 0);";
    const double keep[NX] = {[5] = 3}, pulse[400] = {8};
    ovl_field *hx, *hy;
    open_fields();
    ovl_field *ez = u, *ce = next;
#include "tests/manual/maxwell.inc"
    double traces[400][2];
    int64_t records;
    OK(ovl_stencil_run(stencil, OVL_RUN(.steps = 1), NULL));
    OK(ovl_stencil_gather_probes(stencil, "ez", 0, traces[0], &records));
    ck_assert_double_eq(value_at(hx, 5, 0), -25);
    ck_assert_double_eq(value_at(ez, 5, 3), 3 * 28.5);
    ck_assert_double_eq(value_at(ez, NX - 30, 3), 0);
    ck_assert_double_eq(value_at(ez, 60, 20), 60 * 60 + 20.5 + 4);
    ck_assert_double_eq(traces[0][1], 250 * 250 + 20);
    ovl_field_destroy(hx);
    ovl_field_destroy(hy);
    close_fields();
}

TEST(the_files_are_written_and_read) {
    open_fields();
    enter_scratch();
#include "tests/manual/files.inc"
    ck_assert_double_eq(value_at(next, 5, 3), 28);
    ck_assert_int_eq(access("u.png", R_OK), 0);
    leave_scratch();
    close_fields();
}

TEST(the_checkpoint_restores_the_field_and_dt) {
    open_fields();
    create_counter();
    OK(ovl_stencil_plan(stencil));
    enter_scratch();
    double dt = 0.25;
#include "tests/manual/save.inc"
    OK(ovl_stencil_run(stencil, OVL_RUN(.steps = 3), NULL));
    dt = -dt;
#include "tests/manual/load.inc"
    ck_assert_double_eq(dt, 0.25);
    ck_assert_double_eq(value_at(u, 5, 3), 28);
    leave_scratch();
    close_fields();
}

TEST(the_context_gets_its_timeout) {
    ovl_context *usual = context;
#include "tests/manual/watched.inc"
    ovl_context_info info = context_info(context);
    ovl_context_destroy(context);
    context = usual;
    ck_assert_double_eq(info.timeout, 120);
}
