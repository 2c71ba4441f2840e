/* Each limit holds at its edge, and extreme values overflow nothing; UBSan is the judge of that. */
#include "../support/harness.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#define TWO_TO(power) (INT64_C(1) << (power))

static const int ints[] = {INT_MIN, -1, 0, 1, 1024, 4096, 1 << 20, INT_MAX};
static const int64_t longs[] = {INT64_MIN, -1, 0, 1, 8, INT_MAX, TWO_TO(48), TWO_TO(60), INT64_MAX};

static int any_int(void) {
    return ints[draw(0, COUNT(ints) - 1)];
}

static int64_t any_long(void) {
    return longs[draw(0, COUNT(longs) - 1)];
}

static ovl_sides any_sides(int least) {
    ovl_sides sides;
    for (int a = 0; a < OVL_AXES; a++) {
        sides.lo[a] = ints[draw(least, COUNT(ints) - 1)];
        sides.hi[a] = ints[draw(least, COUNT(ints) - 1)];
    }
    return sides;
}

static ovl_box any_box(void) {
    return (ovl_box){{any_long(), any_long(), 0}, {any_long(), any_long(), 1}};
}

static ovl_grid *grid_of(int64_t x, int64_t y, int64_t z) {
    return new_grid(context, OVL_GRID(.periodic = {true}, .cells = {x, y, z}));
}

TEST(grids_and_fields_end_at_their_limits) {
    ovl_grid *grid;
    ovl_field *field;
    BAD(ovl_grid_create(context, OVL_GRID(.cells = {TWO_TO(48) + 1}), &grid), "2^48");
    grid = grid_of(1, TWO_TO(48), 0);
    BAD(ovl_field_create(grid, OVL_FIELD(.type = OVL_U8, .components = 4096, .planar = true),
                         &field),
        "2^60");
    ovl_grid_destroy(grid);
    grid = grid_of(1, 0, 0);
    const ovl_field_config *edges[][2] = {
        {OVL_FIELD(.ghosts = OVL_ALL_SIDES(1024)), OVL_FIELD(.ghosts = OVL_ALL_SIDES(1025))},
        {OVL_FIELD(.components = 4096), OVL_FIELD(.components = 4097)},
        {OVL_FIELD(.type = OVL_BYTES, .element_bytes = 1 << 20),
         OVL_FIELD(.type = OVL_BYTES, .element_bytes = (1 << 20) + 1)}};
    for (int i = 0; i < COUNT(edges); i++) {
        field = new_field(grid, edges[i][0]);
        ovl_field_destroy(field);
        BAD(ovl_field_create(grid, edges[i][1], &field), "must be");
    }
    ovl_grid_destroy(grid);
}

TEST(no_huge_field_is_granted) {
    const int64_t shapes[][3] = {{TWO_TO(48)},
                                 {1, TWO_TO(48)},
                                 {1, 1, TWO_TO(48)},
                                 {3, TWO_TO(46)},
                                 {1, TWO_TO(24), TWO_TO(24)}};
    double small[1];
    draw_seed(1);
    for (int s = 0; s < COUNT(shapes); s++) {
        ovl_grid *grid = grid_of(shapes[s][0], shapes[s][1], shapes[s][2]);
        for (int i = 0; i < 300; i++) {
            ovl_field_config config =
                *OVL_FIELD(.type = draw(0, OVL_BYTES), .ghosts = {{1024 * draw(0, 1), draw(0, 1)}},
                           .components = ints[draw(3, 5)], .planar = draw(0, 1));
            config.element_bytes = config.type == OVL_BYTES ? any_int() : 0;
            ovl_field *field;
            ovl_status status = ovl_field_create(grid, &config, &field);
            ck_assert(status == OVL_ERR_ARGUMENT || status == OVL_ERR_MEMORY);
            config.stride[draw(0, 2)] = any_long();
            config.component_stride = config.planar ? any_long() : 0;
            ck_assert_int_eq(ovl_field_wrap(grid, &config, small, &field), OVL_ERR_ARGUMENT);
        }
        ovl_grid_destroy(grid);
    }
}

static int launch(const ovl_box *box, void *stream, void *user) {
    return box->lo[0] < 0 || box->hi[0] > 8 || box->lo[1] < 0 || box->hi[1] > 8;
}

static void expect_done_or_refused(ovl_status status) {
    ck_assert_msg(!status || status == OVL_ERR_ARGUMENT, "%s", ovl_error_message());
}

TEST(extreme_boxes_and_widths_are_clipped_or_refused) {
    ovl_grid *grid = grid_of(8, 8, 0);
    ovl_halo *other;
    ovl_field *u = new_field(grid, OVL_FIELD(.ghosts = OVL_ALL_SIDES(1)));
    ovl_halo *halo = new_halo(OVL_HALO(.fields = &u, .count = 1));
    draw_seed(2);
    for (int i = 0, rank; i < 500; i++) {
        double values[100];
        ovl_box box = any_box();
        ovl_reduction *sum;
        expect_done_or_refused(ovl_grid_owner(grid, box.lo, &rank));
        expect_done_or_refused(ovl_field_read(u, &box, values));
        expect_done_or_refused(ovl_field_gather(u, &box, 0, values));
        expect_done_or_refused(ovl_halo_overlap(halo,
                                                OVL_KERNEL(.launch = launch, .reach = any_sides(2),
                                                           .schedule = OVL_SCHEDULE_EXCHANGE_FIRST,
                                                           .clip = i % 2 ? &box : NULL),
                                                NULL));
        expect_done_or_refused(ovl_halo_create(
            OVL_HALO(.entries = &(ovl_halo_entry){u, any_sides(0)}, .count = 1), &other));
        ovl_halo_destroy(other);
        ovl_quantity quantity = {OVL_SUM, {u}, .components = i % 2 ? any_int() : 0, .clip = &box};
        expect_done_or_refused(
            ovl_reduction_create(OVL_REDUCTION(.quantities = &quantity, .count = 1), &sum));
        expect_done_or_refused(ovl_reduction_run(sum, values, NULL));
        ovl_reduction_destroy(sum);
    }
    BAD(ovl_halo_create(OVL_HALO(.fields = &u, .count = 129), &other), "128");
    ovl_halo_destroy(halo);
    ovl_field_destroy(u);
    ovl_grid_destroy(grid);
}

static ovl_status try_text(ovl_grid *grid, const char *unit, size_t bytes) {
    char *text = calloc(bytes + 1, 1);
    ck_assert_ptr_nonnull(text);
    for (size_t i = 0; i < bytes; i++)
        text[i] = unit[i % strlen(unit)];
    ovl_stencil *stencil;
    ovl_status status = ovl_stencil_create(grid, OVL_STENCIL(.rule = text), &stencil);
    ovl_stencil_destroy(stencil);
    free(text);
    return status;
}

TEST(rules_end_at_their_limits) {
    ovl_grid *grid = grid_of(8, 8, 0);
    OK(try_text(grid, "/* ", 1 << 20));
    BAD(try_text(grid, " ", (1 << 20) + 1), "longer than 1048576 bytes");
    OK(try_text(grid, "u(", 2048));
    BAD(try_text(grid, "u(", 2050), "more than 1024 deep");
    ovl_grid_destroy(grid);
    grid = grid_of(TWO_TO(30) + 1, 1, 0);
    BAD(try_text(grid, " ", 1), "2^30");
    ovl_grid_destroy(grid);
}

TEST(extreme_settings_of_a_stencil_are_capped_or_refused) {
    ovl_grid *grid = grid_of(2, 2, 0);
    const int64_t cell[] = {1, 1};
    ovl_field *u = new_field(grid, OVL_FIELD());
    ovl_stencil *stencil =
        new_stencil(grid, OVL_STENCIL(.rule = "u_next = u(1, 0) + 1;", .reach = OVL_ALL_SIDES(16),
                                      .residual = true, .fuse = INT64_MAX, .interval = INT64_MAX,
                                      .lane_cells = INT_MAX, .warp_steps = INT_MAX));
    OK(ovl_stencil_evolve(stencil, "u", u));
    BAD(ovl_stencil_probe(stencil, "u", OVL_PROBES(.cells = cell, .count = INT64_MAX)), "`count`");
    BAD(ovl_stencil_probe(stencil, "u",
                          OVL_PROBES(.cells = cell, .count = 1, .records = INT64_MAX)),
        "2^40");
    OK(ovl_stencil_probe(stencil, "u",
                         OVL_PROBES(.cells = cell, .count = 1, .every = INT64_MAX, .records = 1)));
    OK(ovl_stencil_plan(stencil));
    BAD(ovl_stencil_run(stencil, OVL_RUN(.steps = INT64_MAX), NULL), "too large");
    OK(ovl_stencil_set_step(stencil, TWO_TO(53) - 5));
    BAD(ovl_stencil_run(stencil, OVL_RUN(.steps = 6), NULL), "too large");
    OK(ovl_stencil_run(stencil,
                       OVL_RUN(.steps = 5, .tolerance = INFINITY, .check_every = INT64_MAX), NULL));
    double value;
    OK(ovl_field_read(u, &(ovl_box){.hi = {1, 1, 1}}, &value));
    ck_assert_double_eq(value, 5);
    ovl_stencil_destroy(stencil);
    ovl_field_destroy(u);
    ovl_grid_destroy(grid);
}
