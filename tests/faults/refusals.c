/* Bad arguments come back as errors that name the cause, on all ranks, and leave objects usable. */
#include "../support/harness.h"

#include <math.h>
#include <stdlib.h>

static ovl_grid *make_grid(void) {
    return new_grid(context, OVL_GRID(.cells = {12, 12}));
}

static ovl_field *make_field(ovl_grid *grid, ovl_type type, int ghosts) {
    return new_field(grid, OVL_FIELD(.type = type, .ghosts = OVL_ALL_SIDES(ghosts)));
}

static ovl_status plan_rule(const char *rule, ovl_sides reach) {
    ovl_grid *grid = make_grid();
    ovl_field *field = make_field(grid, OVL_F32, 1);
    ovl_stencil *stencil =
        new_stencil(grid, OVL_STENCIL(.rule = rule, .real = OVL_F32, .reach = reach, .fuse = 1));
    OK(ovl_stencil_evolve(stencil, "u", field));
    ovl_status status = ovl_stencil_plan(stencil);
    ovl_grid_destroy(grid); /* any order will do */
    ovl_field_destroy(field);
    ovl_stencil_destroy(stencil);
    return status;
}

TEST(bad_contexts) {
    ovl_context *made;
    BAD(ovl_context_create(OVL_CONTEXT(), NULL), "`context`");
    BAD(ovl_context_create(&(ovl_context_config){0}, &made), "`size`");
    BAD(ovl_context_create(OVL_CONTEXT(.comm = MPI_COMM_NULL), &made), "`comm`");
    BAD(ovl_context_create(OVL_CONTEXT(.device = 9), &made), "`device`");
    BAD(ovl_context_create(OVL_CONTEXT(.threads = -1), &made), "`threads`");
    REFUSED(ovl_context_create(
                OVL_CONTEXT(.device = OVL_DEVICE_CPU, .transport = OVL_TRANSPORT_NCCL), &made),
            OVL_ERR_UNAVAILABLE, "needs the gpu");
    ck_assert_ptr_null(made);
}

TEST(bad_grids_and_fields) {
    ovl_grid *grid;
    BAD(ovl_grid_create(context, OVL_GRID(.cells = {0, 8}), &grid), "`cells[0]`");
    BAD(ovl_grid_create(context, OVL_GRID(.cells = {8, 0, 8}), &grid), "`cells[1]`");
    BAD(ovl_grid_create(context, OVL_GRID(.cells = {INT64_MAX, INT64_MAX}), &grid), "too large");
    BAD(ovl_grid_create(context, OVL_GRID(.layout = {7, 1}, .cells = {8, 8}), &grid),
        "needs 7 ranks");
    grid = make_grid();
    ovl_field *field;
    BAD(ovl_field_create(grid, OVL_FIELD(.type = 9), &field), "`type`");
    BAD(ovl_field_create(grid, OVL_FIELD(.ghosts = OVL_ALL_SIDES(-1)), &field), "`ghosts`");
    field = make_field(grid, OVL_F64, 1);
    double value;
    BAD(ovl_field_read(field, &(ovl_box){{-2, 0, 0}, {-1, 1, 1}}, &value), "`box`");
    BAD(ovl_field_fill(field, NULL, NULL), "`value`");
    ovl_field_destroy(field);
    ovl_grid_destroy(grid);
}

TEST(a_field_that_cannot_fit_says_its_bytes) {
    ovl_field *field;
    ovl_grid *grid =
        new_grid(context, OVL_GRID(.layout = {1}, .cells = {1 << 23, (int64_t)world.ranks << 22}));
    REFUSED(ovl_field_create(grid, OVL_FIELD(), &field), OVL_ERR_MEMORY, "281474976710656 bytes");
    ovl_grid_destroy(grid);
}

TEST(bad_stencils_and_runs) {
    const char *rule = "u_next = u(0, 0);";
    ovl_grid *grid = make_grid();
    ovl_field *field = make_field(grid, OVL_F64, 1);
    ovl_stencil *stencil;
    BAD(ovl_stencil_create(grid, OVL_STENCIL(.rule = rule, .fuse = -1), &stencil), "`fuse`");
    BAD(ovl_stencil_create(grid, OVL_STENCIL(.rule = rule, .tune = -1), &stencil), "`tune`");
    BAD(ovl_stencil_create(grid, OVL_STENCIL(.rule = rule, .tune = world.rank), &stencil),
        "tuning");
    BAD(ovl_stencil_create(grid, OVL_STENCIL(.rule = rule, .interval = -1), &stencil),
        "`interval`");
    BAD(ovl_stencil_create(grid, OVL_STENCIL(.rule = rule, .lane_cells = -1), &stencil),
        "`lane_cells`");
    BAD(ovl_stencil_create(grid, OVL_STENCIL(.rule = rule, .warp_steps = -1), &stencil),
        "`warp_steps`");
    BAD(ovl_stencil_create(grid, OVL_STENCIL(.rule = rule, .graph = 3), &stencil), "`graph`");
    BAD(ovl_stencil_create(grid, OVL_STENCIL(.rule = rule, .omit = 3), &stencil), "`omit`");
    BAD(ovl_stencil_create(grid, OVL_STENCIL(.rule = rule, .omit = world.rank), &stencil),
        "`omit`");
    BAD(ovl_stencil_create(grid, OVL_STENCIL(.rule = rule, .reach = OVL_ALL_SIDES(17)), &stencil),
        "`reach`");
    stencil = new_stencil(grid, OVL_STENCIL(.rule = rule, .fuse = 1));
    BAD(ovl_stencil_plan(stencil), "no field");
    BAD(ovl_stencil_evolve(stencil, "u;", field), "identifier");
    OK(ovl_stencil_evolve(stencil, "u", field));
    BAD(ovl_stencil_run(stencil, OVL_RUN(.steps = 1), NULL), "not planned");
    OK(ovl_stencil_plan(stencil));
    BAD(ovl_stencil_plan(stencil), "planned already");
    BAD(ovl_stencil_run(stencil, OVL_RUN(.steps = -1), NULL), "`steps`");
    BAD(ovl_stencil_run(stencil, OVL_RUN(.tolerance = NAN), NULL), "`tolerance`");
    BAD(ovl_stencil_run(stencil, OVL_RUN(.tolerance = 1), NULL), "`residual`");
    if (world.ranks > 1)
        BAD(ovl_stencil_run(stencil, OVL_RUN(.steps = world.rank), NULL), "number of steps");
    OK(ovl_stencil_run(stencil, OVL_RUN(.steps = 1), NULL));
    ovl_stencil_destroy(stencil);
    ovl_field_destroy(field);
    ovl_grid_destroy(grid);
}

TEST(bad_rules) {
    const ovl_sides all = OVL_ALL_SIDES(1), west = {.lo = {1}};
    REFUSED(plan_rule("u_next = u(2, 0);", all), OVL_ERR_COMPILE, "u(2, 0), which is past");
    REFUSED(plan_rule("u_next = u(1, 0);", west), OVL_ERR_COMPILE, "u(1, 0), which is past");
    REFUSED(plan_rule("real a = u(0, 0);", all), OVL_ERR_COMPILE, "never sets u_next");
    REFUSED(plan_rule("u_next = u(0, 0) + missing;", all), OVL_ERR_COMPILE, "missing");
    REFUSED(plan_rule("u(0, 0) = 1; u_next = 2;", all), OVL_ERR_COMPILE, "write `u_next = ...;`");
    OK(plan_rule("u_next = u(-1, 0) * 0x1p-1 + 0x1e + 1.f;", west));
}

TEST(ranks_that_disagree_all_fail_and_name_the_difference) {
    bool odd = world.rank % 2;
    ovl_grid *grid;
    ovl_field *field;
    ovl_stencil *stencil;
    BAD(ovl_grid_create(context, OVL_GRID(.cells = {8, 8 + odd}), &grid), "the grid's cells");
    BAD(ovl_grid_create(context, OVL_GRID(.periodic = {odd}, .cells = {8, 8}), &grid), "periodic");
    BAD(ovl_grid_create(context, OVL_GRID(.cells = {8, odd ? -1 : 8}), &grid),
        "rank 1: `cells[1]`");
    grid = make_grid();
    BAD(ovl_field_create(grid, OVL_FIELD(.type = odd), &field), "type");
    BAD(ovl_field_create(grid, OVL_FIELD(.ghosts = OVL_ALL_SIDES(odd)), &field), "ghosts");
    BAD(ovl_stencil_create(grid, OVL_STENCIL(.rule = odd ? "u_next = 1;" : "u_next = 2;"),
                           &stencil),
        "the rule");
    ovl_grid_destroy(grid);
}

TEST(a_null_on_one_rank_is_an_error_on_all) {
    bool first = world.rank == 0;
    ovl_grid *grid = make_grid(), *other_grid;
    ovl_field *field = make_field(grid, OVL_F64, 1), *other_field;
    ovl_stencil *stencil;
    ovl_halo *halo;
    uint64_t sum;
    BAD(ovl_grid_create(context, OVL_GRID(.cells = {8}), first ? NULL : &other_grid), "`grid`");
    BAD(ovl_field_create(grid, OVL_FIELD(), first ? NULL : &other_field), "`field`");
    BAD(ovl_stencil_create(grid, OVL_STENCIL(.rule = ""), first ? NULL : &stencil), "`stencil`");
    BAD(ovl_halo_create(OVL_HALO(.fields = &field, .count = 1), first ? NULL : &halo), "`halo`");
    BAD(ovl_halo_create(OVL_HALO(.fields = &field, .count = !first), &halo), "`count`");
    BAD(ovl_field_checksum(field, NULL, first ? NULL : &sum), "`checksum`");
    ovl_field_destroy(field);
    ovl_grid_destroy(grid);
}

static double read_while_filling(const int64_t cell[OVL_AXES], int component, void *field) {
    double value;
    ovl_box box = {{cell[0], cell[1]}, {cell[0] + 1, cell[1] + 1, 1}};
    BAD(ovl_field_read(field, &box, &value), "callback");
    return 1;
}

static void sum_while_running(int64_t steps_taken, void *field) {
    uint64_t sum;
    BAD(ovl_field_checksum(field, NULL, &sum), "callback");
}

TEST(callbacks_cannot_use_fields) {
    ovl_grid *grid = make_grid();
    ovl_field *field = make_field(grid, OVL_F64, 1);
    OK(ovl_field_fill(field, read_while_filling, field));
    ovl_stencil *stencil =
        plan_for_u(grid, OVL_STENCIL(.rule = "u_next = u(0, 0);", .fuse = 1), field);
    OK(ovl_stencil_run(stencil, OVL_RUN(.steps = 3, .progress = sum_while_running, .user = field),
                       NULL));
    ovl_stencil_destroy(stencil);
    ovl_field_destroy(field);
    ovl_grid_destroy(grid);
}

/* As from programs built against an earlier and a later release. */
TEST(structs_may_be_shorter_or_longer_than_ours) {
    struct {
        ovl_grid_config known;
        int64_t later;
    } config = {{.size = sizeof config, .cells = {8, 8}}, 1};
    ovl_grid *grid;
    BAD(ovl_grid_create(context, &config.known, &grid), "upgrade");
    config.later = 0;
    grid = new_grid(context, &config.known);
    ovl_grid_info info = {.size = offsetof(ovl_grid_info, tile), .tile = {.hi = {-5}}};
    OK(ovl_grid_describe(grid, &info));
    ck_assert_int_eq(info.cells.hi[0], 8);
    ck_assert_int_eq(info.tile.hi[0], -5);
    ovl_grid_destroy(grid);
}

TEST(a_context_keeps_to_its_communicator) {
    ovl_context *alone = new_context(OVL_CONTEXT(.comm = MPI_COMM_SELF));
    ovl_context_info info = context_info(alone);
    ck_assert_int_eq(info.ranks, 1);
    if (getenv("MPI_LOCALNRANKS")) /* it still shares the cores with the ranks that it cannot see */
        ck_assert_int_eq(info.threads, world.threads);
    ck_assert_int_eq(info.gpus, world.device == OVL_DEVICE_GPU);
    ovl_context_destroy(alone);
}
