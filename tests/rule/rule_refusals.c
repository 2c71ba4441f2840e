/* Bad arguments to a stencil are refused on all ranks, with their cause, and leave it usable. */
#include "../support/arrays.h"

#include <math.h>
#include <stdio.h>

#define CREATE(...) ovl_stencil_create(grid, OVL_STENCIL(__VA_ARGS__), &stencil)
#define PROBE(name, ...) ovl_stencil_probe(stencil, name, OVL_PROBES(__VA_ARGS__))

static const char copying[] = "u_next = u(0, 0);";
static ovl_grid *grid;
static ovl_stencil *stencil;
static array arrays[40];
static int array_count;

/* Row slabs: x ends in walls, and y is periodic. */
static void begin(int tile_rows) {
    grid = new_grid(context, OVL_GRID(.periodic = {false, true}, .layout = {1},
                                      .cells = {12, (int64_t)tile_rows * world.ranks}));
}

static ovl_field *make(const ovl_field_config *config, memory how) {
    arrays[array_count] = open_array(grid, *config, how);
    return arrays[array_count++].field;
}

static ovl_field *plain(void) {
    return make(OVL_FIELD(.ghosts = OVL_ALL_SIDES(1)), LIBRARYS);
}

static void end(void) {
    ovl_stencil_destroy(stencil);
    stencil = NULL;
    while (array_count)
        close_array(&arrays[--array_count]);
    ovl_grid_destroy(grid);
}

static void run_and_end(void) {
    OK(ovl_stencil_plan(stencil));
    OK(ovl_stencil_run(stencil, OVL_RUN(.steps = 2), NULL));
    end();
}

TEST(bad_configs) {
    begin(12);
    BAD(CREATE(.rule = copying, .weights = (double[]){1}), "`weights`");
    BAD(CREATE(.rule = copying, .real = OVL_I32), "`real`");
    BAD(CREATE(.rule = copying, .reach = {.hi = {0, 17}}), "`reach`");
    BAD(CREATE(.rule = copying, .reach = {.lo = {-1}}), "`reach`");
    BAD(CREATE(.weights = (double[]){NAN}), "`weights");
    BAD(CREATE(.real = OVL_F32, .weights = (double[]){1e60}), "`weights");
    OK(CREATE(.fuse = 1, .weights = (double[]){0.5}));
    OK(ovl_stencil_evolve(stencil, "u", plain()));
    ovl_status status = ovl_stencil_evolve(stencil, "v", plain());
    BAD(status ? status : ovl_stencil_plan(stencil), "`weights`");
    end();
}

TEST(bad_names) {
    static const char *const bad[] = {"",       "2u",   "a b",    "u;",     "x",   "y",
                                      "nx",     "step", "real",   "ovl_u",  "u",   "u_next",
                                      "u_prev", "rate", "double", "return", "sqrt"};
    begin(12);
    OK(CREATE(.rule = copying, .fuse = 1));
    OK(ovl_stencil_evolve(stencil, "u", plain()));
    OK(ovl_stencil_remember(stencil, "u", plain()));
    OK(ovl_stencil_parameter(stencil, "rate", OVL_F64, 1));
    ovl_field *field = plain();
    for (int i = 0; i < COUNT(bad); i++) {
        note("the name '%s'\n", bad[i]);
        BAD(ovl_stencil_evolve(stencil, bad[i], field), "name");
        BAD(ovl_stencil_input(stencil, bad[i], field), "name");
        BAD(ovl_stencil_constant(stencil, bad[i], OVL_F64, 1), "name");
        BAD(ovl_stencil_parameter(stencil, bad[i], OVL_F64, 1), "name");
    }
    char endless[300] = {0};
    BAD(ovl_stencil_input(stencil, memset(endless, 'a', sizeof endless - 1), field), "name");
    BAD(ovl_stencil_input(stencil, NULL, field), "`name`");
    OK(ovl_stencil_input(stencil, "v_next", field));
    BAD(ovl_stencil_evolve(stencil, "v", plain()), "v_next");
    run_and_end();
}

TEST(bad_fields) {
    begin(12);
    ovl_field *u = plain();
    ovl_grid *other_grid = new_grid(context, OVL_GRID(.cells = {12, 12}));
    ovl_field *foreign = new_field(other_grid, OVL_FIELD());
    OK(CREATE(.rule = copying, .fuse = 1));
    OK(ovl_stencil_input(stencil, "k", plain()));
    BAD(ovl_stencil_plan(stencil), "ovl_stencil_evolve");
    BAD(ovl_stencil_evolve(stencil, "u", NULL), "`field`");
    BAD(ovl_stencil_evolve(stencil, "u", foreign), "another grid");
    BAD(ovl_stencil_input(stencil, "b",
                          make(OVL_FIELD(.type = OVL_BYTES, .element_bytes = 8), LIBRARYS)),
        "no numbers");
    BAD(ovl_stencil_remember(stencil, "u", plain()), "evolving");
    BAD(ovl_stencil_remember(stencil, "k", plain()), "evolving");
    OK(ovl_stencil_evolve(stencil, "u", u));
    BAD(ovl_stencil_input(stencil, "again", u), "already");
    BAD(ovl_stencil_remember(stencil, "u", u), "already");
    BAD(ovl_stencil_remember(stencil, "u", make(OVL_FIELD(.type = OVL_F32), LIBRARYS)), "f32");
    OK(ovl_stencil_remember(stencil, "u", plain()));
    BAD(ovl_stencil_remember(stencil, "u", plain()), "u_prev");
    ovl_field_destroy(foreign);
    ovl_grid_destroy(other_grid);
    run_and_end();
}

TEST(bad_numbers) {
    begin(12);
    OK(CREATE(.rule = copying, .fuse = 1));
    OK(ovl_stencil_evolve(stencil, "u", plain()));
    BAD(ovl_stencil_parameter(stencil, "n", OVL_BYTES, 1), "`type`");
    BAD(ovl_stencil_parameter(stencil, "n", OVL_I32, 0.5), "`value`");
    BAD(ovl_stencil_constant(stencil, "n", OVL_I32, 3e9), "`value`");
    BAD(ovl_stencil_constant(stencil, "n", OVL_U8, NAN), "`value`");
    OK(ovl_stencil_parameter(stencil, "n", OVL_U8, 255));
    OK(ovl_stencil_constant(stencil, "c", OVL_F64, 1));
    BAD(ovl_stencil_set_parameter(stencil, "n", -1), "`value`");
    BAD(ovl_stencil_set_parameter(stencil, "c", 2), "constant");
    BAD(ovl_stencil_set_parameter(stencil, "u", 2), "parameter");
    BAD(ovl_stencil_set_parameter(stencil, NULL, 2), "`name`");
    run_and_end();
}

TEST(too_many_fields_or_numbers) {
    begin(12);
    OK(CREATE(.rule = copying));
    char name[16];
    for (int i = 0; i < 64; i++) {
        snprintf(name, sizeof name, "n%d", i);
        OK((i % 2 ? ovl_stencil_constant : ovl_stencil_parameter)(stencil, name, OVL_F32, i));
        name[0] = 'f';
        if (i < 32)
            OK(ovl_stencil_input(stencil, name, plain()));
    }
    BAD(ovl_stencil_evolve(stencil, "u", plain()), "32");
    BAD(ovl_stencil_constant(stencil, "c", OVL_F32, 1), "64");
    end();
}

TEST(bad_probes) {
    const int64_t cell[] = {11, 0};
    int64_t records;
    double values[4];
    begin(12);
    OK(CREATE(.rule = copying, .fuse = 1));
    OK(ovl_stencil_evolve(stencil, "u", plain()));
    OK(ovl_stencil_input(stencil, "k", plain()));
    BAD(PROBE("k", cell, 1, 1, 4), "evolving");
    BAD(PROBE("u", NULL, 1, 1, 4), "`cells`");
    BAD(PROBE("u", (int64_t[]){12, 0}, 1, 1, 4), "grid");
    BAD(PROBE("u", (int64_t[]){0, -1}, 1, 1, 4), "grid");
    BAD(PROBE("u", cell, -1, 1, 4), "`count`");
    BAD(PROBE("u", cell, 1, -1, 4), "`every`");
    BAD(PROBE("u", cell, 1, 1, -1), "`records`");
    BAD(PROBE("u", cell, 1, 1, INT64_MAX), "`records`");
    OK(PROBE("u", cell, 1, 1, 4));
    BAD(PROBE("u", cell, 1, 1, 4), "already");
    BAD(ovl_stencil_gather_probes(stencil, "u", 0, values, &records), "not planned");
    OK(ovl_stencil_plan(stencil));
    OK(ovl_stencil_run(stencil, OVL_RUN(.steps = 3), NULL));
    BAD(ovl_stencil_gather_probes(stencil, "k", 0, values, &records), "evolving");
    BAD(ovl_stencil_gather_probes(stencil, "u", world.ranks, values, &records), "`root`");
    BAD(ovl_stencil_gather_probes(stencil, "u", world.rank, values, &records), "root");
    BAD(ovl_stencil_gather_probes(stencil, "u", 0, NULL, &records), "`values`");
    BAD(ovl_stencil_gather_probes(stencil, "u", 0, values, world.rank ? NULL : &records),
        "`records`");
    OK(ovl_stencil_gather_probes(stencil, "u", 0, values, &records));
    ck_assert_int_eq(records, 3);
    end();
}

static double one(const int64_t cell[OVL_AXES], int component, void *user) {
    return 1;
}

TEST(a_planned_stencil_takes_nothing_more) {
    begin(12);
    ovl_field *k = plain();
    OK(CREATE(.rule = copying, .fuse = 1));
    OK(ovl_stencil_evolve(stencil, "u", plain()));
    OK(ovl_stencil_input(stencil, "k", k));
    BAD(ovl_stencil_alternate_frame(stencil, "u", one, NULL), "not planned");
    OK(ovl_stencil_plan(stencil));
    BAD(ovl_stencil_evolve(stencil, "v", plain()), "planned already");
    BAD(ovl_stencil_remember(stencil, "u", plain()), "planned already");
    BAD(ovl_stencil_input(stencil, "v", plain()), "planned already");
    BAD(ovl_stencil_constant(stencil, "c", OVL_F64, 1), "planned already");
    BAD(ovl_stencil_parameter(stencil, "c", OVL_F64, 1), "planned already");
    BAD(PROBE("u", (int64_t[]){0, 0}, 1, 1, 4), "planned already");
    BAD(ovl_stencil_alternate_frame(stencil, "k", one, NULL), "evolving");
    BAD(ovl_field_set_walls(k, OVL_X_LO, OVL_WALL_COPY, NULL), "set its walls first");
    OK(ovl_stencil_run(stencil, OVL_RUN(.steps = 1), NULL));
    end();
}

static ovl_status plan_input(int tile_rows, ovl_sides ghosts, memory how, ovl_wall wall) {
    begin(tile_rows);
    ovl_field *far = make(OVL_FIELD(.ghosts = ghosts), how);
    OK(ovl_field_set_walls(far, OVL_X_SIDES, wall, NULL));
    OK(CREATE(.rule = "u_next = far(-2, 0) + far(1, 3);", .reach = OVL_ALL_SIDES(4), .fuse = 1));
    OK(ovl_stencil_evolve(stencil, "u", make(OVL_FIELD(), how)));
    OK(ovl_stencil_input(stencil, "far", far));
    ovl_status status = ovl_stencil_plan(stencil);
    end();
    return status;
}

TEST(a_field_needs_ghosts_only_as_far_as_it_is_read) {
    OK(plan_input(12, (ovl_sides){{2, 0}, {1, 0}}, LIBRARYS, OVL_WALL_UNTOUCHED));
    BAD(plan_input(12, (ovl_sides){{1, 4}, {4, 4}}, LIBRARYS, OVL_WALL_UNTOUCHED), "far");
    BAD(plan_input(12, (ovl_sides){{4, 4}, {0, 4}}, LIBRARYS, OVL_WALL_UNTOUCHED), "far");
    OK(plan_input(12, (ovl_sides){{0, 0}, {0, 3}}, DENSE, OVL_WALL_MIRROR));
    BAD(plan_input(12, (ovl_sides){{4, 4}, {4, 2}}, DENSE, OVL_WALL_MIRROR), "far");
}

TEST(a_tile_must_be_as_thick_as_a_read_is_far) {
    OK(plan_input(3, (ovl_sides){0}, LIBRARYS, OVL_WALL_COPY));
    BAD(plan_input(2, (ovl_sides){0}, LIBRARYS, OVL_WALL_COPY), "tile");
}

/* Each must be refused by the call that differs, or else by planning. */
static ovl_status differ_in(int what) {
    int odd[8] = {0};
    odd[what] = world.rank % 2;
    ovl_field *fields[] = {plain(), plain(), plain()};
    OK(CREATE(.rule = copying, .fuse = 1));
    OK(ovl_stencil_evolve(stencil, "u", fields[2]));
    ovl_status status = ovl_stencil_input(stencil, odd[0] ? "a" : "b", fields[odd[1]]);
    if (!status)
        status = ovl_stencil_constant(stencil, odd[2] ? "c" : "d", odd[3], odd[4]);
    if (!status)
        status = PROBE("u", (int64_t[]){odd[5], 0}, 1, 1 + odd[6], 4 + odd[7]);
    return status ? status : ovl_stencil_plan(stencil);
}

TEST(ranks_that_disagree_all_fail) {
    int odd = world.rank % 2;
    for (int what = 0; what < 8; what++) {
        begin(12);
        note("difference %d\n", what);
        BAD(differ_in(what), "disagree");
        end();
    }
    begin(12);
    BAD(CREATE(.rule = copying, .prelude = odd ? "#define A" : NULL), "disagree");
    BAD(CREATE(.rule = copying, .reach = OVL_ALL_SIDES(odd)), "disagree");
    BAD(CREATE(.weights = (double[]){1 + odd}), "disagree");
    OK(CREATE(.rule = copying, .fuse = 1));
    OK(ovl_stencil_evolve(stencil, "u", plain()));
    OK(ovl_stencil_parameter(stencil, "rate", OVL_F64, 1));
    OK(ovl_stencil_plan(stencil));
    OK(ovl_stencil_set_parameter(stencil, "rate", odd));
    BAD(ovl_stencil_run(stencil, OVL_RUN(.steps = 1), NULL), "parameter");
    OK(ovl_stencil_set_parameter(stencil, "rate", 2));
    OK(ovl_stencil_run(stencil, OVL_RUN(.steps = 1), NULL));
    end();
}
