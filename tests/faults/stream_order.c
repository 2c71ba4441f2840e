/* Each wait between streams, with each stream the slowest in turn; and what a graph must not keep
 * from its capture. */
#include "field/field.h"

#include "../stencil/trial.h"
#include "../support/arrays.h"
#include "lag.h"

#include <math.h>

enum { COLUMNS = 24, ROWS = 12 /* of a tile */, STEPS = 6 };

/* In each step every cell takes the value of its diagonal neighbour, from the other array. */
typedef struct {
    ovl_context *context;
    ovl_grid *grid;
    array arrays[2];
    ovl_halo *halos[2];
    void *streams[2];
    int now, steps;
    double risen; /* added to all values */
} torus;

static double value_at(const int64_t cell[OVL_AXES], int component, void *user) {
    const torus *t = user;
    int64_t x = (cell[0] + t->steps) % COLUMNS, y = (cell[1] + t->steps) % t->grid->split.cells[1];
    return (double)(1 + x + COLUMNS * y) + t->risen;
}

static ovl_field *present(const torus *t) {
    return t->arrays[t->now].field;
}

/* Joins the ends of the rows, those of ghosts too. */
static int wrap_rows(const ovl_sides *walls, void *stream, void *user) {
    const array *a = user;
    ovl_view to = ovl_field_view(a->field), from = to;
    from.data -= COLUMNS * from.stride[0];
    ovl_box ghosts = a->info.stored;
    ghosts.lo[0] = COLUMNS;
    ovl_copy copy = ovl_copy_box(&to, &from, &ghosts);
    return (int)ovl_context_copy(a->info.context, &copy, 1, stream);
}

/* A walled one is closed along x by its plans' `fill_walls`. */
static void open_torus(torus *t, ovl_context *in, bool walled) {
    *t = (torus){in};
    OK(ovl_grid_create(in,
                       OVL_GRID(.periodic = {!walled, true}, .layout = {1, world.ranks},
                                .cells = {COLUMNS, (int64_t)ROWS * world.ranks}),
                       &t->grid));
    for (int i = 0; i < 2; i++) {
        t->arrays[i] = open_array(t->grid, *OVL_FIELD(.ghosts = OVL_ALL_SIDES(1)), DENSE);
        OK(ovl_halo_create(OVL_HALO(.fields = &t->arrays[i].field, .count = 1, .corners = true,
                                    .fill_walls = walled ? wrap_rows : NULL, .user = &t->arrays[i]),
                           &t->halos[i]));
        OK(in->device.ops->stream_create(&in->device, false, &t->streams[i]));
    }
    OK(ovl_field_fill(present(t), value_at, t));
}

static void close_torus(torus *t) {
    ovl_device *device = &t->context->device;
    OK(ovl_context_settle(t->context));
    lag_behind(NULL);
    for (int i = 0; i < 2; i++) {
        device->ops->stream_destroy(device, t->streams[i]);
        ovl_halo_destroy(t->halos[i]);
        close_array(&t->arrays[i]);
    }
    ovl_grid_destroy(t->grid);
}

static void expect_values(torus *t, const ovl_box *box, const double *values) {
    for (place p = first_place(box, 1); !p.done; next_place(&p))
        if (values[p.index] != value_at(p.cell, 0, t))
            ck_abort_msg("after %d steps, cell (%d, %d) is %g, not %g", t->steps, (int)p.cell[0],
                         (int)p.cell[1], values[p.index], value_at(p.cell, 0, t));
}

static void expect_tile(torus *t) {
    double values[COLUMNS * ROWS];
    OK(ovl_field_read(present(t), &t->grid->tile, values));
    expect_values(t, &t->grid->tile, values);
}

static int shift(const ovl_box *box, void *stream, void *user) {
    const torus *t = user;
    ovl_view from = ovl_field_view(present(t)), to = ovl_field_view(t->arrays[!t->now].field);
    from.data += from.stride[0] + from.stride[1];
    ovl_copy copy = ovl_copy_box(&to, &from, box);
    return (int)ovl_context_copy(t->context, &copy, 1, stream);
}

static void turn(torus *t) {
    t->now = !t->now;
    t->steps++;
}

/* Once the ghosts are filled. */
static void shift_tile(torus *t, void *stream) {
    ck_assert_int_eq(shift(&t->grid->tile, stream, t), 0);
    turn(t);
}

/* The kernel is queued last, so it has not run when this returns to a slow stream's caller. */
static void step(torus *t, void *stream) {
    OK(ovl_halo_exchange(t->halos[t->now], stream));
    shift_tile(t, stream);
}

static void overlap(torus *t, ovl_role role, ovl_sides reach) {
    ovl_schedule schedule =
        role == OVL_INPUTS ? OVL_SCHEDULE_EXCHANGE_FIRST : OVL_SCHEDULE_EDGES_FIRST;
    OK(ovl_halo_overlap(
        t->halos[t->now ^ (role == OVL_OUTPUTS)],
        OVL_KERNEL(.launch = shift, .user = t, .reach = reach, .role = role, .schedule = schedule),
        t->streams[0]));
    turn(t);
}

TEST(a_kernels_edges_and_interior_wait_for_each_other) {
    for (int round = 0; round < 8; round++) {
        ovl_role role = round / 2 % 2 ? OVL_OUTPUTS : OVL_INPUTS;
        torus t;
        open_torus(&t, context, round / 4);
        lag_behind(round % 2 ? context->edge : t.streams[0]);
        OK(ovl_halo_exchange(t.halos[0], t.streams[0]));
        for (int i = 0; i < STEPS; i++)
            overlap(&t, role, (ovl_sides)OVL_ALL_SIDES(1));
        step(&t, t.streams[0]);
        expect_tile(&t);
        close_torus(&t);
    }
}

/* The reach is declared on the wrong side, so the interior's last cell reads a ghost. */
TEST(in_the_checking_mode_the_interior_runs_while_the_poison_is_there) {
    ovl_context *checking;
    OK(ovl_context_create(OVL_CONTEXT(.check = true), &checking));
    for (int slow = 0; slow < 2; slow++) {
        torus t;
        open_torus(&t, checking, false);
        OK(ovl_halo_exchange(t.halos[0], t.streams[0]));
        OK(ovl_context_wait(checking, t.streams[0]));
        lag_behind(slow ? checking->edge : t.streams[0]);
        overlap(&t, OVL_INPUTS, (ovl_sides){.lo = {1, 1}});
        double values[COLUMNS * ROWS];
        OK(ovl_field_read(present(&t), &t.grid->tile, values));
        ck_assert_msg(isnan(values[COUNT(values) - 1]), "the interior met no poison");
        close_torus(&t);
    }
    ovl_context_destroy(checking);
}

TEST(an_exchange_follows_the_stream_of_its_begin_and_precedes_that_of_its_end) {
    for (int round = 0; round < 4; round++) {
        torus t;
        open_torus(&t, context, round / 2);
        lag_behind(round % 2 ? context->edge : t.streams[0]);
        for (int i = 0; i < STEPS; i++) {
            OK(ovl_halo_begin(t.halos[t.now], t.streams[i % 2]));
            OK(ovl_halo_end(t.halos[t.now], t.streams[1 - i % 2]));
            shift_tile(&t, t.streams[1 - i % 2]);
        }
        expect_tile(&t);
        close_torus(&t);
    }
}

/* Over MPI both pass through one buffer on the host. They write to the other array. */
TEST(reductions_in_two_streams_keep_their_own_results) {
    torus t;
    open_torus(&t, context, false);
    ovl_reduction *reductions[2];
    for (int i = 0; i < 2; i++) {
        ovl_quantity extreme = {i ? OVL_MAX : OVL_MIN, {present(&t)}};
        OK(ovl_reduction_create(OVL_REDUCTION(.quantities = &extreme, .count = 1), &reductions[i]));
    }
    lag_behind(t.streams[0]);
    double *results = (double *)ovl_field_view(t.arrays[1].field).data, values[COLUMNS * ROWS];
    for (int i = 0; i < 2; i++)
        OK(ovl_reduction_queue(reductions[i], results + i, t.streams[i]));
    OK(ovl_field_read(t.arrays[1].field, &t.grid->tile, values));
    ck_assert_double_eq(values[0], 1);
    ck_assert_double_eq(values[1], COLUMNS * ROWS * world.ranks);
    for (int i = 0; i < 2; i++)
        ovl_reduction_destroy(reductions[i]);
    close_torus(&t);
}

static void fill_row(const int64_t first[OVL_AXES], int64_t count, double *values, void *user) {
    for (int64_t i = 0; i < count; i++)
        values[i] = value_at((int64_t[]){first[0] + i, first[1], 0}, 0, user);
}

TEST(reading_gathering_filling_and_reducing_wait_for_the_users_streams) {
    torus t;
    open_torus(&t, context, false);
    lag_behind(t.streams[0]);
    step(&t, t.streams[0]);
    expect_tile(&t);

    step(&t, t.streams[0]);
    double values[COLUMNS * ROWS * MOST_RANKS];
    OK(ovl_field_gather(present(&t), NULL, 0, values));
    if (world.rank == 0)
        expect_values(&t, &t.arrays[0].info.cells, values);

    step(&t, t.streams[0]);
    t.risen = 0.5;
    OK(ovl_field_fill_rows(present(&t), fill_row, &t));
    expect_tile(&t);

    step(&t, t.streams[0]);
    double least;
    OK(ovl_field_reduce(present(&t), OVL_MIN, &least));
    ck_assert_double_eq(least, 1 + t.risen);
    close_torus(&t);
}

static ovl_stencil *plan_shifts(const torus *t, int which) {
    ovl_stencil *stencil;
    OK(ovl_stencil_create(
        t->grid,
        OVL_STENCIL(.rule = "u_next = u(1, 1) + rise;", .reach = OVL_ALL_SIDES(1), .fuse = 1),
        &stencil));
    OK(ovl_stencil_evolve(stencil, "u", t->arrays[which].field));
    OK(ovl_stencil_parameter(stencil, "rise", OVL_F64, 0));
    OK(ovl_stencil_plan(stencil));
    return stencil;
}

/* After one pass, the run's last work is to copy the result back to the wrapped array. */
TEST(a_run_follows_its_stream_and_is_done_when_it_returns) {
    for (int slow = 0; slow < 2; slow++) {
        torus t;
        open_torus(&t, context, false);
        ovl_stencil *stencil = plan_shifts(&t, 1);
        lag_behind(slow ? context->bulk : t.streams[0]);
        step(&t, t.streams[0]);
        OK(ovl_stencil_run(stencil, OVL_RUN(.steps = 1, .stream = t.streams[0]), NULL));
        t.steps++;
        step(&t, t.streams[1]);
        expect_tile(&t);
        ovl_stencil_destroy(stencil);
        close_torus(&t);
    }
}

/* The first swap copies the frame that the exchange sets, and the second brings that copy back. */
TEST(swapping_frames_waits_for_the_users_streams) {
    torus t;
    open_torus(&t, context, true);
    ovl_stencil *stencil = plan_shifts(&t, 1);
    lag_behind(t.streams[0]);
    step(&t, t.streams[0]);
    OK(ovl_halo_exchange(t.halos[1], t.streams[0]));
    OK(ovl_stencil_swap_frames(stencil, "u"));
    OK(ovl_context_wait(context, t.streams[0]));
    OK(ovl_stencil_swap_frames(stencil, "u"));
    ovl_box frame = t.grid->tile;
    frame.lo[0] = frame.hi[0]++;
    double values[ROWS];
    OK(ovl_field_read(present(&t), &frame, values));
    expect_values(&t, &frame, values);
    ovl_stencil_destroy(stencil);
    close_torus(&t);
}

static bool can_replay(void) {
    return is_on_stream() || (world.ranks == 1 && !world.loopback);
}

TEST(a_replayed_graph_sees_each_new_parameter) {
    torus t;
    open_torus(&t, context, false);
    ovl_stencil *stencil = plan_shifts(&t, 0);
    ovl_stencil_info info = OVL_INIT(ovl_stencil_info);
    OK(ovl_stencil_describe(stencil, &info));
    ck_assert_int_eq(info.graph, can_replay());
    for (int rise = 1; rise <= 2; rise++) {
        OK(ovl_stencil_set_parameter(stencil, "rise", rise));
        OK(ovl_stencil_run(stencil, OVL_RUN(.steps = 19), NULL));
        t.steps += 19;
        t.risen += 19 * rise;
        expect_tile(&t);
    }
    ovl_stencil_destroy(stencil);
    close_torus(&t);
}

/* Walls along x, seams along y, and an interior between them. */
static trial open_slabs(ovl_schedule schedule, int interval, bool alternate) {
    trial t = trial_draw((kernel){FIVE_POINTS, OVL_F64, 3, true}, (int[]){1, 1}, (int[]){1, 1});
    t.schedule = schedule;
    t.interval = interval;
    t.alternate = alternate;
    t.layout[0] = 1;
    t.layout[1] = world.ranks;
    t.model = (model){FIVE_POINTS, false, {70, 40 * world.ranks}, {false, true}};
    trial_open(&t);
    ck_assert_int_eq(trial_describe(&t).graph, can_replay());
    return t;
}

/* The runs are too short for a graph. */
TEST(the_halves_of_a_pass_wait_for_each_other) {
    draw_seed(1);
    for (int round = 0; round < 8; round++) {
        trial t = open_slabs(OVL_SCHEDULE_EDGES_FIRST + round % 2, 1 + round / 4, true);
        lag_behind(round / 2 % 2 ? context->edge : context->bulk);
        trial_run(&t, OVL_RUN(.steps = 19, .stream = context->bulk));
        lag_behind(NULL);
        trial_close(&t);
    }
}

/* The long runs start at an odd step, and then with the arrays out of the graph's turn. */
TEST(a_replayed_graph_takes_up_any_step_and_any_pass_of_a_round) {
    draw_seed(2);
    for (int round = 0; round < 6; round++) {
        trial t = open_slabs(OVL_SCHEDULE_EDGES_FIRST + round % 3, 1 + round / 3, true);
        const int lengths[] = {3, 58, 1, 58};
        for (int i = 0; i < COUNT(lengths); i++)
            trial_run(&t, OVL_RUN(.steps = lengths[i], .check_every = round % 2));
        trial_close(&t);
    }
}

/* A test every fifth step falls in some passes only, which no graph holds. */
TEST(a_run_stops_at_its_tolerance_within_a_graph) {
    draw_seed(3);
    for (int every = 1; every <= 5; every += 2) {
        for (int target = 15; target <= 60; target += 15) {
            trial t = open_slabs(OVL_SCHEDULE_SERIAL, 1, false);
            double tolerance = trial_foresee(&t, target) * (1 + 1e-10);
            ovl_run_report report =
                trial_run(&t, OVL_RUN(.steps = 100, .tolerance = tolerance, .check_every = every));
            ck_assert_int_eq(report.steps, target);
            trial_close(&t);
        }
    }
}

int main(void) {
    lag_install();
    return run_mpi_tests();
}
