/* The simulated delay. Times have only lower bounds, which no load on the machine can break. */
#include "../support/exchange_model.h"

#include <math.h>

static ovl_context *open_delayed(double delay) {
    ovl_context *slow;
    ovl_context_info info = OVL_INIT(ovl_context_info);
    OK(ovl_context_create(OVL_CONTEXT(.delay = delay), &slow));
    OK(ovl_context_describe(slow, &info));
    ck_assert(info.delay == delay);
    return slow;
}

/* A GPU's clock may run a little faster than the host's. */
static void expect_at_least(ovl_context *slow, double start, double seconds) {
    OK(ovl_context_wait(slow, NULL));
    ck_assert_double_ge(MPI_Wtime() - start, 0.999 * seconds);
}

TEST(a_bad_delay_is_refused) {
    ovl_context *made;
    const double bad[] = {-1e-9, 1.001, NAN, INFINITY};
    for (int i = 0; i < COUNT(bad); i++)
        REFUSED(ovl_context_create(OVL_CONTEXT(.delay = world.rank ? 0 : bad[i]), &made),
                OVL_ERR_ARGUMENT, "`delay`");
    if (world.ranks > 1)
        REFUSED(ovl_context_create(OVL_CONTEXT(.delay = 1e-6 * world.rank), &made),
                OVL_ERR_ARGUMENT, "disagree on the delay");
    ck_assert(world.delay == 0);
}

TEST(an_exchange_takes_the_delay_and_fills_the_same_ghosts) {
    const double delay = 0.05;
    ovl_context *slow = open_delayed(delay);
    for (int round = 0; round < 4; round++) {
        exchange_case c = plain_case(
            OVL_GRID(.periodic = {round / 2, true}, .layout = {1}, .cells = {9, 4L * world.ranks}),
            (ovl_sides)OVL_ALL_SIDES(1), true);
        trial t;
        OK(open_trial(&t, slow, &c, false));
        double start = MPI_Wtime();
        if (round % 2) {
            OK(ovl_halo_begin(t.halo, NULL));
            OK(ovl_halo_end(t.halo, NULL));
        } else {
            OK(ovl_halo_exchange(t.halo, NULL));
        }
        expect_at_least(slow, start, delay);
        expect_state(&t, AFTER);
        close_trial(&t);
    }
    ovl_context_destroy(slow);
}

static double slope(const int64_t cell[OVL_AXES], int component, void *user) {
    return (double)(cell[0] + cell[1] * cell[1]);
}

/* Over NCCL most of these passes replay from a graph. */
static uint64_t run_passes(ovl_context *in, double delay) {
    enum { STEPS = 200 };
    ovl_grid *grid;
    ovl_field *field;
    ovl_stencil *stencil;
    uint64_t checksum;
    OK(ovl_grid_create(in, OVL_GRID(.periodic = {false, true}, .cells = {24, 36}), &grid));
    OK(ovl_field_create(grid, OVL_FIELD(.ghosts = OVL_ALL_SIDES(1)), &field));
    OK(ovl_field_fill(field, slope, NULL));
    OK(ovl_stencil_create(grid,
                          OVL_STENCIL(.rule = "u_next = 0.5 * (u(0, 1) + u(0, -1)) + u(1, 0);",
                                      .reach = OVL_ALL_SIDES(1), .fuse = 1, .interval = 1),
                          &stencil));
    OK(ovl_stencil_evolve(stencil, "u", field));
    OK(ovl_stencil_plan(stencil));
    double start = MPI_Wtime();
    OK(ovl_stencil_run(stencil, OVL_RUN(.steps = STEPS), NULL));
    expect_at_least(in, start, STEPS * delay);
    OK(ovl_field_checksum(field, NULL, &checksum));
    ovl_stencil_destroy(stencil);
    ovl_field_destroy(field);
    ovl_grid_destroy(grid);
    return checksum;
}

TEST(each_pass_of_a_stencil_takes_the_delay_and_gives_the_same_bits) {
    const double delay = 0.002;
    ovl_context *slow = open_delayed(delay);
    uint64_t delayed = run_passes(slow, delay);
    ovl_context_destroy(slow);
    ck_assert_uint_eq(delayed, run_passes(context, 0));
}
