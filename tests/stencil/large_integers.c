/* Values of i64 that a double would round, in the cells and behind the walls of every sweep. */
#include "also_emulated.h"

#include <string.h>

enum { NX = 150, NY = 40, MOST_NZ = 12, STEPS = 5 };
#define CONSTANT (-0x1p62)

static uint64_t before[MOST_NZ * NY * NX], wanted[MOST_NZ * NY * NX];

/* A constant at the low end of y, a copy at its high end, and elsewhere mirrors that negate. */
static uint64_t at(int nz, int x, int y, int z) {
    int in_x = x < 0 ? 0 : x < NX ? x : NX - 1, in_z = z < 0 ? 0 : z < nz ? z : nz - 1;
    if (y < 0)
        return z == in_z ? (uint64_t)(int64_t)CONSTANT : -(uint64_t)(int64_t)CONSTANT;
    uint64_t value = before[(in_z * NY + (y < NY ? y : NY - 1)) * NX + in_x];
    return (x != in_x) != (z != in_z) ? -value : value;
}

static void take_step(int nz) {
    memcpy(before, wanted, sizeof before);
    for (int i = 0, dz = nz > 1; i < NX * NY * nz; i++) {
        int x = i % NX, y = i / NX % NY, z = i / NX / NY;
        wanted[i] = at(nz, x - 1, y + 1, z - dz) ^ at(nz, x + 1, y - 1, z + dz);
    }
}

static void expect_steps(int nz) {
    ovl_grid *grid = new_grid(context, OVL_GRID(.cells = {NX, NY, nz > 1 ? nz : 0}));
    ovl_field *u = new_field(grid, OVL_FIELD(.type = OVL_I64));
    OK(ovl_field_set_walls(u, OVL_X_SIDES | OVL_Z_SIDES, OVL_WALL_MIRROR, (double[]){-1}));
    OK(ovl_field_set_walls(u, OVL_Y_LO, OVL_WALL_CONSTANT, (double[]){CONSTANT}));
    OK(ovl_field_set_walls(u, OVL_Y_HI, OVL_WALL_COPY, NULL));
    for (int i = 0; i < NX * NY * nz; i++)
        wanted[i] = (uint64_t)i * 0x9e3779b97f4a7c15U ^ (uint64_t)1 << 63;
    OK(ovl_field_scatter(u, NULL, 0, wanted));
    const char *rule =
        nz > 1 ? "u_next = u(-1, 1, -1) ^ u(1, -1, 1);" : "u_next = u(-1, 1) ^ u(1, -1);";
    ovl_stencil *stencil = new_stencil(grid, OVL_STENCIL(.rule = rule, .fuse = 2));
    OK(ovl_stencil_evolve(stencil, "u", u));
    OK(ovl_stencil_plan(stencil));
    OK(ovl_stencil_run(stencil, OVL_RUN(.steps = STEPS), NULL));
    ovl_stencil_destroy(stencil);
    for (int step = 0; step < STEPS; step++)
        take_step(nz);
    OK(ovl_field_gather(u, NULL, 0, before));
    for (int i = 0; !world.rank && i < NX * NY * nz; i++)
        ck_assert_msg(before[i] == wanted[i], "cell %d is wrong", i);
    ovl_field_destroy(u);
    ovl_grid_destroy(grid);
}

CASE(large_integers_stay_exact_in_a_plane) {
    expect_steps(1);
}

CASE(large_integers_stay_exact_in_a_volume) {
    expect_steps(MOST_NZ);
}
