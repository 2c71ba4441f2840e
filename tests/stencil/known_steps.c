/* Steps of several stages whose answers are known without the oracle. */
#include "../support/harness.h"

#include <math.h>

enum { NX = 24, NY = 18, STEPS = 301 };

static double rippled(const int64_t cell[OVL_AXES], int component, void *user) {
    return 0.1 + 0.5 * sin(0.7 * (double)cell[0] + 0.02 * (double)(cell[1] * cell[1]));
}

/* With walls that copy, summed in the rule's order. */
static double laplacian(double a[NY][NX], int x, int y) {
    return a[y][x + (x < NX - 1)] + a[y][x - (x > 0)] + a[y + (y < NY - 1)][x] + a[y - (y > 0)][x] -
           4 * a[y][x];
}

static void cahn_hilliard(double p[NY][NX]) {
    double mu[NY][NX];
    for (int y = 0; y < NY; y++)
        for (int x = 0; x < NX; x++)
            mu[y][x] = p[y][x] * p[y][x] * p[y][x] - p[y][x] - 0.5 * laplacian(p, x, y);
    for (int y = 0; y < NY; y++)
        for (int x = 0; x < NX; x++)
            p[y][x] = p[y][x] + 0.01 * laplacian(mu, x, y);
}

/* Inlined, the potential behind a wall would be computed from p's ghosts, and mass would leak. */
TEST(cahn_hilliard_keeps_its_mass_behind_the_walls_of_a_temporary) {
    ovl_grid *grid = new_grid(context, OVL_GRID(.cells = {NX, NY}));
    ovl_field *p = new_field(grid, OVL_FIELD());
    OK(ovl_field_set_walls(p, OVL_EVERY_SIDE, OVL_WALL_COPY, NULL));
    OK(ovl_field_fill(p, rippled, NULL));
    ovl_stencil *stencil = new_stencil(
        grid, OVL_STENCIL(.fuse = 2,
                          .prelude = "#define LAPLACIAN(a) "
                                     "(a(1, 0) + a(-1, 0) + a(0, 1) + a(0, -1) - 4 * a(0, 0))"));
    OK(ovl_stencil_stage(
        stencil,
        OVL_STAGE(.rule =
                      "mu_next = p(0, 0) * p(0, 0) * p(0, 0) - p(0, 0) - 0.5 * LAPLACIAN(p);")));
    OK(ovl_stencil_stage(stencil, OVL_STAGE(.rule = "p_next = p(0, 0) + 0.01 * LAPLACIAN(mu);")));
    OK(ovl_stencil_evolve(stencil, "p", p));
    OK(ovl_stencil_temporary(stencil, "mu", OVL_FIELD()));
    OK(ovl_stencil_set_walls(stencil, "mu", OVL_EVERY_SIDE, OVL_WALL_COPY, NULL));
    OK(ovl_stencil_plan(stencil));

    double wanted[NY][NX], found[NY][NX], before, after;
    OK(ovl_field_gather(p, NULL, 0, wanted));
    OK(ovl_field_reduce(p, OVL_SUM, &before));
    OK(ovl_stencil_run(stencil, OVL_RUN(.steps = STEPS), NULL));
    OK(ovl_field_reduce(p, OVL_SUM, &after));
    OK(ovl_field_gather(p, NULL, 0, found));
    ck_assert_double_eq_tol(after, before, 1e-11);
    for (int step = 0; !world.rank && step < STEPS; step++)
        cahn_hilliard(wanted);
    for (int i = 0; !world.rank && i < NX * NY; i++)
        ck_assert_msg(found[i / NX][i % NX] == wanted[i / NX][i % NX], "cell %d is wrong", i);
    ovl_stencil_destroy(stencil);
    ovl_field_destroy(p);
    ovl_grid_destroy(grid);
}

/* Red cells are at rest, as their neighbours are all 0. The black cell (7, 6) has a load. */
TEST(red_black_relaxation_does_not_converge_when_one_colour_rests) {
    static const char *const colours[] = {"u_next = (x + y) % 2 == 0 ? RELAXED : u(0, 0);",
                                          "u_next = (x + y) % 2 == 1 ? RELAXED : u(0, 0);"};
    for (int first = 0; first < 2; first++) {
        ovl_grid *grid = new_grid(context, OVL_GRID(.cells = {NX, NY}));
        ovl_field *u = new_field(grid, OVL_FIELD());
        OK(ovl_field_set_walls(u, OVL_EVERY_SIDE, OVL_WALL_CONSTANT, NULL));
        ovl_stencil *stencil = new_stencil(
            grid,
            OVL_STENCIL(.rule = colours[first], .residual = true, .fuse = 2,
                        .prelude =
                            "#define RELAXED 0.25 * "
                            "(u(1, 0) + u(-1, 0) + u(0, 1) + u(0, -1) + (x == 7 && y == 6))"));
        OK(ovl_stencil_stage(stencil, OVL_STAGE(.rule = colours[!first])));
        OK(ovl_stencil_evolve(stencil, "u", u));
        OK(ovl_stencil_plan(stencil));
        ovl_run_report report = OVL_INIT(ovl_run_report);
        OK(ovl_stencil_run(stencil, OVL_RUN(.steps = 1, .tolerance = 1e-9), &report));
        ck_assert(!report.converged);
        /* With black first, the four red neighbours get a quarter of its change. */
        ck_assert(report.residual == sqrt(0.25 * 0.25 + first * 4 * 0.0625 * 0.0625));
        OK(ovl_stencil_run(stencil, OVL_RUN(.steps = 5000, .tolerance = 1e-9), &report));
        ck_assert(report.converged && report.steps > 100);
        ovl_stencil_destroy(stencil);
        ovl_field_destroy(u);
        ovl_grid_destroy(grid);
    }
}
