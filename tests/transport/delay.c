/* The simulated delay. Times have only lower bounds, which no load on the machine can break. */
#include "../support/exchange_model.h"

#include <math.h>

static ovl_context *open_delayed(double delay) {
    ovl_context *slow = new_context(OVL_CONTEXT(.delay = delay));
    ovl_context_info info = context_info(slow);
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
        BAD(ovl_context_create(OVL_CONTEXT(.delay = world.rank ? 0 : bad[i]), &made), "`delay`");
    if (world.ranks > 1)
        BAD(ovl_context_create(OVL_CONTEXT(.delay = 1e-6 * world.rank), &made),
            "disagree on the delay");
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

/* Over NCCL most of these passes replay from a graph. */
static uint64_t run_passes(ovl_context *in, double delay) {
    enum { STEPS = 200 };
    uint64_t checksum;
    ovl_grid *grid = new_grid(in, OVL_GRID(.periodic = {false, true}, .cells = {24, 36}));
    ovl_field *field = new_field(grid, OVL_FIELD(.ghosts = OVL_ALL_SIDES(1)));
    OK(ovl_field_fill(field, sloping, NULL));
    ovl_stencil *stencil =
        plan_for_u(grid,
                   OVL_STENCIL(.rule = "u_next = 0.5 * (u(0, 1) + u(0, -1)) + u(1, 0);",
                               .reach = OVL_ALL_SIDES(1), .fuse = 1, .interval = 1),
                   field);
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
