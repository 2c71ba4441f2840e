/* Tables that are read as NAME[x + k], NAME[y + k] or NAME[z + k], which the GPU's fused kernel
 * keeps in registers or reads without a check. */
#include "also_emulated.h"

enum { NX = 150, NY = 40, BOX = 9, STEPS = 5, LONG = NX + 3 };

static double element(int table, int i) {
    return (i * (7 + 4 * table) + table) % 23 - 11;
}

static ovl_status set_table(ovl_stencil *stencil, int table, int length, bool is_new) {
    double values[LONG];
    const char *name = (const char *[]){"a", "b", "c"}[table];
    for (int i = 0; i < length; i++)
        values[i] = element(table, i);
    return is_new ? ovl_stencil_table(stencil, name, table ? OVL_F64 : OVL_I32, values, length)
                  : ovl_stencil_set_table(stencil, name, values, length);
}

typedef struct {
    ovl_grid *grid;
    ovl_field *u;
    ovl_stencil *stencil;
} job;

/* The second text runs in the first columns. */
static job open_job(const char *everywhere, const char *in_box, const int lengths[3]) {
    job j = {new_grid(context, OVL_GRID(.cells = {NX, NY}))};
    j.u = new_field(j.grid, OVL_FIELD());
    OK(ovl_field_set_walls(j.u, OVL_EVERY_SIDE, OVL_WALL_COPY, NULL));
    j.stencil = new_stencil(j.grid, OVL_STENCIL(.rule = everywhere, .fuse = 2));
    if (in_box)
        OK(ovl_stencil_stage(j.stencil, OVL_STAGE(.rule = in_box, .count = 1,
                                                  .boxes = &(ovl_box){{1}, {BOX, NY, 1}})));
    OK(ovl_stencil_evolve(j.stencil, "u", j.u));
    for (int t = 0; t < 3; t++)
        OK(set_table(j.stencil, t, lengths[t], true));
    OK(ovl_stencil_plan(j.stencil));
    return j;
}

static void close_job(const job *j) {
    ovl_stencil_destroy(j->stencil);
    ovl_field_destroy(j->u);
    ovl_grid_destroy(j->grid);
}

/* Each step adds that to a cell's western neighbour. */
static void expect_steps(const job *j, double (*added)(int x, int y)) {
    static double wanted[NY][NX], found[NY][NX];
    OK(ovl_field_gather(j->u, NULL, 0, wanted));
    OK(ovl_stencil_run(j->stencil, OVL_RUN(.steps = STEPS), NULL));
    OK(ovl_field_gather(j->u, NULL, 0, found));
    for (int y = 0; !world.rank && y < NY; y++) {
        for (int step = 0; step < STEPS; step++)
            for (int x = NX - 1; x >= 0; x--)
                wanted[y][x] = wanted[y][x - (x > 0)] + added(x, y);
        for (int x = 0; x < NX; x++)
            ck_assert_msg(found[y][x] == wanted[y][x], "cell (%d, %d) is wrong", x, y);
    }
}

static void expect_fault(const job *j, const char *words) {
    REFUSED(ovl_stencil_run(j->stencil, OVL_RUN(.steps = 4), NULL), OVL_ERR_COMPILE, words);
}

static double shifted(int x, int y) {
    double sum = element(0, x) * element(0, x + 3) + element(0, y + 1) * element(1, y) +
                 (x < 4 ? element(1, x + 2) : 0) + element(0, x / 2);
    return x >= 1 && x < BOX ? sum + element(2, x - 1) : sum;
}

CASE(shifts_both_axes_short_tables_and_a_local_x) {
    job j = open_job("u_next = u(-1, 0) + a[x] * a[x + 3] + a[y + 1] * b[y] + (x < 4 ? b[x+2] : 0);"
                     "int half = x / 2; { int x = half; u_next += a[x]; }",
                     "u_next = u(0, 0) + c[x - 1];", (int[]){NX + 3, NY, BOX - 1});
    expect_steps(&j, shifted);
    OK(set_table(j.stencil, 2, BOX - 2, false));
    expect_fault(&j, "the table c");
    close_job(&j);
}

static double guarded(int x, int y) {
    return (x < 20 ? element(0, x) : 0) + element(1, y);
}

CASE(a_table_may_shrink_to_what_is_read) {
    job j = open_job("u_next = u(-1, 0) + (x < 20 ? a[x] : 0) + b[y];", NULL, (int[]){NX, NY, 1});
    expect_steps(&j, guarded);
    OK(set_table(j.stencil, 0, 20, false));
    expect_steps(&j, guarded);
    OK(set_table(j.stencil, 0, NX, false));
    OK(set_table(j.stencil, 1, NY - 1, false));
    expect_fault(&j, "the table b");
    close_job(&j);
}

CASE(an_index_past_either_end_is_a_fault) {
    static const char *const rules[] = {"u_next = u(-1, 0) + a[x + 1];",
                                        "u_next = u(-1, 0) + a[y - 1];"};
    for (int r = 0; r < 2; r++) {
        job j = open_job(rules[r], NULL, (int[]){NX, 1, 1});
        expect_fault(&j, "the table a");
        close_job(&j);
    }
}

CASE(a_table_along_z_must_reach_the_last_plane) {
    enum { NZ = 7 };
    job j = {new_grid(context, OVL_GRID(.cells = {20, 10, NZ}))};
    j.u = new_field(j.grid, OVL_FIELD());
    OK(ovl_field_set_walls(j.u, OVL_EVERY_SIDE, OVL_WALL_COPY, NULL));
    j.stencil =
        new_stencil(j.grid, OVL_STENCIL(.rule = "u_next = u(0, 1, 0) + a[z + 1];", .fuse = 2));
    OK(ovl_stencil_evolve(j.stencil, "u", j.u));
    OK(set_table(j.stencil, 0, NZ + 1, true));
    OK(ovl_stencil_plan(j.stencil));
    OK(ovl_stencil_run(j.stencil, OVL_RUN(.steps = STEPS), NULL));
    double found[NZ][10][20];
    OK(ovl_field_gather(j.u, NULL, 0, found));
    for (int z = 0; !world.rank && z < NZ; z++)
        ck_assert_double_eq(found[z][z][z + 9], STEPS * element(0, z + 1));
    OK(set_table(j.stencil, 0, NZ, false));
    expect_fault(&j, "the table a");
    close_job(&j);
}
