/* Runs that do not wait: in a slow stream, and in the user's graph. lag.c gives the CPU both. */
#include "stencil/stencil.h"

#include "../support/harness.h"
#include "lag.h"

enum { COLUMNS = 40, ROWS = 48 /* of a tile */, FUSE = 4, INTERVAL = 4 };

static int collectives;
static int64_t sent;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names for wrapped functions */
__typeof__(MPI_Iallreduce) __real_MPI_Iallreduce, __wrap_MPI_Iallreduce;
int __wrap_MPI_Iallreduce(const void *from, void *to, int count, MPI_Datatype type, MPI_Op op,
                          MPI_Comm comm, MPI_Request *request) {
    collectives++;
    return __real_MPI_Iallreduce(from, to, count, type, op, comm, request);
}
__typeof__(ovl_halo_fill_seams) __real_ovl_halo_fill_seams, __wrap_ovl_halo_fill_seams;
ovl_status __wrap_ovl_halo_fill_seams(ovl_halo *halo, void *stream) {
    for (int e = 0; e < halo->count; e++)
        sent += halo->entries[e].depth.hi[1];
    return __real_ovl_halo_fill_seams(halo, stream);
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* In each step a cell takes the value of the one below it, plus terms that are the same for all
 * cells if the ghosts of the input are right. */
static const char rule[] = "u_next = u(0, 1) + rise * step + k(0, 1) + t[at];";

typedef struct {
    ovl_grid *grid;
    ovl_field *u, *k;
    ovl_stencil *stencil;
    void *stream;
    int64_t steps;
    double rise, input, risen;
} belt;

static double value_at(const int64_t cell[OVL_AXES], int component, void *user) {
    const belt *b = user;
    return (double)(cell[0] + COLUMNS * ((cell[1] + b->steps) % b->grid->split.cells[1])) +
           b->risen;
}

static double input_at(const int64_t cell[OVL_AXES], int component, void *user) {
    return ((const belt *)user)->input;
}

static void open_belt(belt *b, ovl_switch graph, bool probed) {
    *b = (belt){.rise = 1, .input = 2};
    b->grid = new_grid(context, OVL_GRID(.periodic = {false, true}, .layout = {1, world.ranks},
                                         .cells = {COLUMNS, (int64_t)ROWS * world.ranks}));
    b->u = new_field(b->grid, OVL_FIELD(.type = OVL_F64));
    b->k = new_field(b->grid, OVL_FIELD(.type = OVL_F64));
    OK(ovl_field_fill(b->u, value_at, b));
    OK(ovl_field_fill(b->k, input_at, b));
    b->stencil = new_stencil(
        b->grid, OVL_STENCIL(.rule = rule, .fuse = FUSE, .interval = INTERVAL, .graph = graph));
    OK(ovl_stencil_evolve(b->stencil, "u", b->u));
    OK(ovl_stencil_input(b->stencil, "k", b->k));
    OK(ovl_stencil_parameter(b->stencil, "rise", OVL_F64, b->rise));
    OK(ovl_stencil_parameter(b->stencil, "at", OVL_I32, 0));
    OK(ovl_stencil_table(b->stencil, "t", OVL_F64, (double[]){0, 0}, 1));
    if (probed)
        OK(ovl_stencil_probe(b->stencil, "u",
                             OVL_PROBES(.cells = (int64_t[]){0, 0}, .count = 1, .records = 8)));
    OK(ovl_stencil_plan(b->stencil));
    OK(context->device.ops->stream_create(&context->device, false, &b->stream));
}

static void close_belt(belt *b) {
    OK(ovl_context_settle(context));
    lag_behind(NULL);
    context->device.ops->stream_destroy(&context->device, b->stream);
    ovl_stencil_destroy(b->stencil);
    ovl_field_destroy(b->u);
    ovl_field_destroy(b->k);
    ovl_grid_destroy(b->grid);
}

static void foresee(belt *b, int steps, double rise) {
    while (steps--)
        b->risen += rise * (double)++b->steps + b->input;
}

static void queue(belt *b, int steps, bool same_inputs) {
    OK(ovl_stencil_queue(b->stencil,
                         OVL_RUN(.steps = steps, .stream = b->stream, .same_inputs = same_inputs)));
    foresee(b, steps, b->rise);
}

static void expect_values(belt *b) {
    double values[ROWS][COLUMNS];
    ovl_stencil_info info = OVL_INIT(ovl_stencil_info);
    OK(ovl_stencil_describe(b->stencil, &info));
    ck_assert_int_eq(info.step, b->steps);
    OK(ovl_field_read(b->u, &b->grid->tile, values));
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            if (values[y][x] != value_at((int64_t[]){x, b->grid->tile.lo[1] + y, 0}, 0, b))
                ck_abort_msg("after %d steps, cell (%d, %d) is wrong", (int)b->steps, x, y);
}

static bool sends_in_streams(void) {
    return is_on_stream() || (world.ranks == 1 && !world.loopback);
}

TEST(each_queued_run_keeps_its_own_parameters_and_makes_no_collective_call) {
    belt b;
    open_belt(&b, OVL_SWITCH_AUTO, false);
    lag_behind(b.stream);
    collectives = 0;
    for (int round = 0; round < 14; round++) {
        OK(ovl_stencil_set_parameter(b.stencil, "rise", b.rise = round % 3));
        queue(&b, round % 7 ? 1 + round % 2 : 100 + round, false);
    }
    ck_assert_int_eq(collectives, 0);
    ck_assert(!sends_in_streams() || world.gpus || lag_waiting() > 14);
    OK(ovl_stencil_run(b.stencil, OVL_RUN(.steps = 3), NULL));
    foresee(&b, 3, b.rise);
    expect_values(&b);
    close_belt(&b);
}

static int64_t rows_sent(belt *b, int steps, bool same_inputs) {
    sent = 0;
    queue(b, steps, same_inputs);
    return sent;
}

TEST(a_run_sends_only_the_ghosts_that_it_needs) {
    belt b;
    open_belt(&b, OVL_SWITCH_OFF, false);
    ck_assert_int_eq(rows_sent(&b, 1, true), 1 + 1);
    ck_assert_int_eq(rows_sent(&b, 1, true), 1);
    ck_assert_int_eq(rows_sent(&b, 3, true), 4 + 4);
    ck_assert_int_eq(rows_sent(&b, 2, true), 2);
    expect_values(&b);
    b.input = 7;
    OK(ovl_field_fill(b.k, input_at, &b));
    ck_assert_int_eq(rows_sent(&b, 2, false), 2 + 2);
    ck_assert_int_eq(rows_sent(&b, FUSE * INTERVAL + 1, true), 2 * FUSE * INTERVAL + 1);
    expect_values(&b);
    close_belt(&b);
}

TEST(a_run_in_place_leaves_the_values_where_they_were) {
    belt b;
    open_belt(&b, OVL_SWITCH_AUTO, false);
    for (int round = 0; round < 8; round++) {
        void *before = field_info(b.u).data;
        bool in_place = round % 4 < 3;
        OK(ovl_stencil_run(b.stencil, OVL_RUN(.steps = 1, .in_place = in_place), NULL));
        foresee(&b, 1, b.rise);
        ck_assert_int_eq(field_info(b.u).data == before, in_place);
        expect_values(&b);
    }
    close_belt(&b);
}

static ovl_status capture(belt *b, ovl_status (*call)(belt *), void **graph) {
    ovl_device *device = &context->device;
    OK(device->ops->capture_begin(device, b->stream));
    ovl_status status = call(b);
    OK(device->ops->capture_end(device, b->stream, graph));
    if (status)
        device->ops->graph_destroy(device, *graph);
    return status;
}

static ovl_status queue_three(belt *b) {
    return ovl_stencil_queue(b->stencil, OVL_RUN(.steps = 3, .stream = b->stream));
}

static ovl_status run_three(belt *b) {
    return ovl_stencil_run(b->stencil, OVL_RUN(.steps = 3, .stream = b->stream), NULL);
}

TEST_IF(sends_in_streams(), a_users_graph_counts_its_steps_among_other_runs) {
    belt b;
    void *graph;
    open_belt(&b, OVL_SWITCH_AUTO, false);
    BAD(capture(&b, run_three, &graph), "ovl_stencil_queue suits");
    OK(capture(&b, queue_three, &graph));
    expect_values(&b);
    lag_behind(b.stream);
    OK(ovl_stencil_set_parameter(b.stencil, "rise", b.rise = 5));
    for (int round = 0; round < 6; round++) {
        OK(context->device.ops->graph_launch(&context->device, graph, b.stream));
        foresee(&b, 3, 1);
        if (round % 3 == 0)
            queue(&b, 1, true);
        if (round % 3 == 1) {
            OK(ovl_stencil_run(b.stencil, OVL_RUN(.steps = 1 + 40 * (round / 3)), NULL));
            foresee(&b, 1 + 40 * (round / 3), b.rise);
        }
    }
    expect_values(&b);
    OK(ovl_stencil_set_step(b.stencil, b.steps += (int64_t)ROWS * world.ranks));
    OK(context->device.ops->graph_launch(&context->device, graph, b.stream));
    foresee(&b, 3, 1);
    expect_values(&b);
    BAD(ovl_stencil_set_table(b.stencil, "t", (double[]){0, 0}, 2), "keep their length");
    BAD(ovl_stencil_swap_frames(b.stencil, "u"), "second frame");
    context->device.ops->graph_destroy(&context->device, graph);
    close_belt(&b);
}

static ovl_status plan_other(belt *b, const char *text, ovl_stencil **other) {
    *other = new_stencil(b->grid, OVL_STENCIL(.rule = text, .fuse = 32));
    OK(ovl_stencil_evolve(*other, "u", b->u));
    return ovl_stencil_plan(*other);
}

TEST_IF(sends_in_streams(), a_later_plan_leaves_a_captured_field_where_it_is) {
    belt b;
    void *graph;
    ovl_stencil *deeper, *wider;
    open_belt(&b, OVL_SWITCH_AUTO, false);
    OK(capture(&b, queue_three, &graph));
    const char *array = ovl_field_view(b.u).data;
    OK(plan_other(&b, "u_next = u(0, 2);", &deeper));
    BAD(plan_other(&b, "u_next = u(0, -1);", &wider), "a graph holds");
    ck_assert_ptr_eq(ovl_field_view(b.u).data, array);
    OK(context->device.ops->graph_launch(&context->device, graph, b.stream));
    foresee(&b, 3, 1);
    expect_values(&b);
    context->device.ops->graph_destroy(&context->device, graph);
    ovl_stencil_destroy(deeper);
    ovl_stencil_destroy(wider);
    close_belt(&b);
}

TEST(what_a_graph_or_a_queue_cannot_hold_is_refused) {
    belt b;
    void *graph;
    open_belt(&b, OVL_SWITCH_AUTO, sends_in_streams());
    BAD(capture(&b, queue_three, &graph), sends_in_streams() ? "records" : "mpi transport");
    BAD(ovl_stencil_queue(b.stencil, OVL_RUN(.steps = 1, .tolerance = 1)), "tolerance");
    BAD(ovl_stencil_queue(b.stencil, OVL_RUN(.steps = -1)), "negative");
    queue(&b, 2, false);
    expect_values(&b);
    close_belt(&b);
}

TEST(a_fault_of_a_queued_run_is_reported_once_by_a_later_call) {
    belt b;
    open_belt(&b, OVL_SWITCH_AUTO, false);
    lag_behind(b.stream);
    for (int round = 0; round < 2; round++) {
        OK(ovl_stencil_set_parameter(b.stencil, "at", 1));
        ovl_status status = queue_three(&b);
        OK(ovl_stencil_set_parameter(b.stencil, "at", 0));
        status = ovl_context_agree(context, status);
        if (!status)
            status = round ? run_three(&b) : ovl_context_wait(context, b.stream);
        REFUSED(status, OVL_ERR_COMPILE, "in a queued run");
        ovl_context_settle(context); /* a rank may not have been the first to see it */
        OK(run_three(&b));
    }
    close_belt(&b);
}

/* As the device would show it, late. */
static void plant_fault(belt *b) {
    queue(b, 1, false);
    OK(ovl_context_settle(context));
    if (world.rank == 0)
        ((ovl_notices *)b->stencil->plan.notices.data)->queued.alarm = OVL_UNASSIGNED;
}

TEST(a_fault_on_one_rank_breaks_off_no_other_collective_call) {
    belt faulty, sound;
    double sum;
    open_belt(&faulty, OVL_SWITCH_AUTO, false);
    open_belt(&sound, OVL_SWITCH_AUTO, false);
    plant_fault(&faulty);
    OK(ovl_stencil_run(sound.stencil, OVL_RUN(.steps = 90),
                       &(ovl_run_report)OVL_INIT(ovl_run_report)));
    foresee(&sound, 90, 1);
    ovl_quantity total = {OVL_SUM, {sound.u}};
    REFUSED(ovl_context_agree(context, ovl_reduce(&total, &sum, NULL)), OVL_ERR_COMPILE,
            "in a queued run");
    OK(ovl_reduce(&total, &sum, NULL));
    expect_values(&sound);
    close_belt(&sound);
    close_belt(&faulty);
}

int main(void) {
    lag_install();
    return run_mpi_tests();
}
