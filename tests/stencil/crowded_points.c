/* Rows that are full of sources and probes, so that a GPU's thread meets several, in either of two
 * words of their bitmap. */
#include "also_emulated.h"

enum { NX = 700, NY = 24, FIRST_ROW = 9, ROWS = 3, POINTS = 500, STEPS = 6 };

/* The rows get ever sparser, and leave whole words empty. */
static void draw_points(double points[POINTS][2]) {
    for (int p = 0; p < POINTS; p++) {
        int row = p < 400 ? 0 : p < 485 ? 1 : 2;
        points[p][0] = draw(5, NX - 1);
        points[p][1] = FIRST_ROW + row;
    }
}

CASE(each_of_many_points_in_a_row_has_its_own_series) {
    static double sources[POINTS][2], probes[POINTS][2], samples[STEPS][POINTS];
    static double records[STEPS][POINTS], cells[NY][NX];
    draw_seed_for_any_ranks(1);
    draw_points(sources);
    draw_points(probes);
    for (int i = 0; i < STEPS * POINTS; i++)
        samples[i / POINTS][i % POINTS] = draw(1, 1000);
    ovl_grid *grid = new_grid(context, OVL_GRID(.cells = {NX, NY}));
    ovl_field *u = new_field(grid, OVL_FIELD(.type = OVL_F32));
    OK(ovl_field_set_walls(u, OVL_EVERY_SIDE, OVL_WALL_CONSTANT, NULL));
    ovl_stencil *stencil =
        new_stencil(grid, OVL_STENCIL(.rule = "u_next = u(-1, 0);", .fuse = 4, .lane_cells = 12));
    OK(ovl_stencil_evolve(stencil, "u", u));
    OK(ovl_stencil_source(
        stencil, "u",
        OVL_SOURCES(.points = *sources, .count = POINTS, .samples = *samples, .steps = STEPS)));
    OK(ovl_stencil_probe(stencil, "u",
                         OVL_PROBES(.points = *probes, .count = POINTS, .records = STEPS)));
    OK(ovl_stencil_plan(stencil));
    OK(ovl_stencil_run(stencil, OVL_RUN(.steps = STEPS), NULL));
    int64_t made;
    OK(ovl_stencil_gather_probes(stencil, "u", 0, *records, &made));
    ck_assert_int_eq(made, STEPS);
    for (int step = 0; !world.rank && step < STEPS; step++) {
        for (int y = FIRST_ROW; y < FIRST_ROW + ROWS; y++)
            for (int x = NX - 1; x > 0; x--)
                cells[y][x] = cells[y][x - 1];
        for (int p = 0; p < POINTS; p++)
            cells[(int)sources[p][1]][(int)sources[p][0]] += samples[step][p];
        for (int p = 0; p < POINTS; p++)
            ck_assert_double_eq(records[step][p], cells[(int)probes[p][1]][(int)probes[p][0]]);
    }
    ovl_stencil_destroy(stencil);
    ovl_field_destroy(u);
    ovl_grid_destroy(grid);
}
