/* A volume in which one cell's neighbours outgrow a GPU's shared memory. */
#include "also_emulated.h"

#include <string.h>

enum { FIELDS = 3, REACH = 8, MOST_NX = 40, NY = 19, NZ = 37, STEPS = 2 };

static double before[FIELDS][NZ * NY * MOST_NX], wanted[FIELDS][NZ * NY * MOST_NX];

static double at(int f, int nx, int x, int y, int z) {
    bool inside = x >= 0 && x < nx && y >= 0 && y < NY && z >= 0 && z < NZ;
    return inside ? before[f][(z * NY + y) * nx + x] : 0;
}

static void take_step(int nx) {
    memcpy(before, wanted, sizeof before);
    for (int i = 0; i < nx * NY * NZ; i++) {
        int x = i % nx, y = i / nx % NY, z = i / nx / NY;
        wanted[0][i] = at(1, nx, x - REACH, y, z) + at(2, nx, x + REACH, y, z);
        wanted[1][i] = at(2, nx, x, y - REACH, z) - at(0, nx, x, y + REACH, z);
        wanted[2][i] = at(0, nx, x, y, z - REACH) * at(1, nx, x, y, z + REACH);
    }
}

static void expect_steps(int nx) {
    ovl_grid *grid = new_grid(context, OVL_GRID(.cells = {nx, NY, NZ}, .layout = {1, 1}));
    ovl_stencil *stencil =
        new_stencil(grid, OVL_STENCIL(.rule = "a_next = b(-8, 0, 0) + c(8, 0, 0);"
                                              "b_next = c(0, -8, 0) - a(0, 8, 0);"
                                              "c_next = a(0, 0, -8) * b(0, 0, 8);"));
    ovl_field *fields[FIELDS];
    for (int f = 0; f < FIELDS; f++) {
        for (int i = 0; i < nx * NY * NZ; i++)
            wanted[f][i] = (i * (7 + 4 * f) + f) % 1009 / 7.0;
        fields[f] = new_field(grid, OVL_FIELD());
        OK(ovl_field_set_walls(fields[f], OVL_EVERY_SIDE, OVL_WALL_CONSTANT, NULL));
        OK(ovl_field_scatter(fields[f], NULL, 0, wanted[f]));
        OK(ovl_stencil_evolve(stencil, (char[]){(char)('a' + f), 0}, fields[f]));
    }
    OK(ovl_stencil_plan(stencil));
    OK(ovl_stencil_run(stencil, OVL_RUN(.steps = STEPS), NULL));
    ovl_stencil_destroy(stencil);
    for (int step = 0; step < STEPS; step++)
        take_step(nx);
    for (int f = 0; f < FIELDS; f++) {
        OK(ovl_field_gather(fields[f], NULL, 0, before[f]));
        for (int i = 0; !world.rank && i < nx * NY * NZ; i++)
            ck_assert_msg(before[f][i] == wanted[f][i], "cell %d of field %d is wrong", i, f);
        ovl_field_destroy(fields[f]);
    }
    ovl_grid_destroy(grid);
}

CASE(the_fast_kernel_needs_no_room_for_the_tiled_one) {
    expect_steps(MOST_NX);
}

/* The fast kernel leaves so narrow a volume alone. */
CASE(the_tiled_kernel_works_in_global_memory) {
    expect_steps(11);
}
