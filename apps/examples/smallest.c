/* Heat spreads around a ring of cells. The arrays and the kernel are the program's own. */
#include <overlap.h>
#include <stdio.h>

enum { CELLS = 24, STEPS = 10 };
static double arrays[2][CELLS + 2], *u = arrays[0], *next = arrays[1];
static int64_t first; /* the global index of u[0], which is a ghost */

static int diffuse(const ovl_box *box, void *stream, void *user) {
    for (int64_t i = box->lo[0] - first; i < box->hi[0] - first; i++)
        next[i] = (u[i - 1] + 2 * u[i] + u[i + 1]) / 4;
    return 0;
}

int main(int argc, char **argv) {
    ovl_context *context;
    ovl_grid *grid;
    ovl_field *field;
    ovl_halo *halo;
    ovl_grid_info mine = OVL_INIT(ovl_grid_info);

    MPI_Init(&argc, &argv);
    ovl_must(ovl_context_create(OVL_CONTEXT(.device = OVL_DEVICE_CPU), &context));
    ovl_must(ovl_grid_create(context, OVL_GRID(.periodic = {true}, .cells = {CELLS}), &grid));
    ovl_must(ovl_grid_describe(grid, &mine));
    first = mine.tile.lo[0] - 1;
    for (int64_t x = mine.tile.lo[0]; x < mine.tile.hi[0]; x++)
        u[x - first] = (double)(x * x);
    ovl_must(
        ovl_field_wrap(grid, OVL_FIELD(.type = OVL_F64, .ghosts = OVL_ALL_SIDES(1)), u, &field));
    ovl_must(ovl_halo_create(OVL_HALO(.fields = &field, .count = 1), &halo));

    for (int step = 1; step <= STEPS; step++) {
        ovl_must(ovl_halo_overlap(halo, OVL_KERNEL(.launch = diffuse), NULL));
        next = u;
        u = arrays[step % 2];
        ovl_must(ovl_field_rebind(field, u));
    }

    double all[CELLS];
    ovl_must(ovl_field_gather(field, NULL, 0, all));
    for (int x = 0; x < CELLS && mine.tile.lo[0] == 0; x++)
        printf("%.17g\n", all[x]);

    ovl_halo_destroy(halo);
    ovl_field_destroy(field);
    ovl_grid_destroy(grid);
    ovl_context_destroy(context);
    MPI_Finalize();
}
