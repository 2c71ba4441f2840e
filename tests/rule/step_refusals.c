/* Bad arguments to the parts of a step are refused with their cause, and leave the stencil usable.
 */
#include "step.h"

#include <math.h>

#define TABLE(...) ovl_stencil_table(stencil, __VA_ARGS__)
#define WALLS(...) ovl_stencil_set_walls(stencil, __VA_ARGS__)
#define SOURCE(name, ...) ovl_stencil_source(stencil, name, OVL_SOURCES(__VA_ARGS__))
#define PROBE(name, ...) ovl_stencil_probe(stencil, name, OVL_PROBES(__VA_ARGS__))

static const char copying[] = "u_next = u(0, 0);";
static const double ones[] = {1, 1, 1, 1};
static const ovl_box corner = {{0}, {2, 2, 1}};

/* Most cases end with this step, so that it is compiled once. */
static void open_step(void) {
    begin(OVL_STENCIL(.rule = "mu_next = u(0, 0) * t[0];", .fuse = 1), true);
    OK(STAGE("u_next = mu(-1, 0); v_next[0] = v_next[1] = k(0, 0);"));
    evolve("u", 1);
    evolve("v", 2);
    OK(ovl_stencil_input(stencil, "k", make(OVL_FIELD())));
    OK(TEMPORARY("mu"));
    OK(WALLS("mu", OVL_X_SIDES, OVL_WALL_LINEAR, ones));
    OK(TABLE("t", OVL_U8, ones, 1));
    OK(TOTAL("most", OVL_MAX, "u(0, 0)", .records = 2));
}

static void run_and_end(void) {
    OK(ovl_stencil_plan(stencil));
    OK(RUN(2));
    end();
}

TEST(a_step_needs_a_stage) {
    begin(OVL_STENCIL(), true);
    evolve("u", 1);
    BAD(ovl_stencil_plan(stencil), "no stage");
    end();
}

TEST(bad_stages) {
    open_step();
    BAD(ovl_stencil_stage(NULL, OVL_STAGE(copying)), "`stencil`");
    BAD(ovl_stencil_stage(stencil, NULL), "null");
    BAD(ovl_stencil_stage(stencil, &(ovl_stage_config){0, copying}), "size");
    BAD(STAGE(NULL), "`rule`");
    BAD(STAGE(copying, NULL, 1), "`boxes`");
    BAD(STAGE(copying, &corner, 0), "`count`");
    BAD(STAGE(copying, &corner, -1), "`count`");
    BAD(STAGE(copying, &(ovl_box){{3, 0}, {2, 2, 1}}, 1), "`boxes[0]`");
    run_and_end();
}

TEST(bad_names) {
    static const char *const bad[] = {NULL, "",   "v[0]",    "step", "ovl_t",
                                      "u",  "mu", "mu_next", "t",    "most"};
    open_step();
    ovl_field *spare = make(OVL_FIELD());
    for (int i = 0; i < COUNT(bad); i++) {
        note("name %d\n", i);
        BAD(TEMPORARY(bad[i]), "name");
        BAD(TABLE(bad[i], OVL_F64, ones, 1), "name");
        BAD(TOTAL(bad[i], OVL_SUM, "1"), "name");
        BAD(ovl_stencil_input(stencil, bad[i], spare), "name");
        BAD(ovl_stencil_parameter(stencil, bad[i], OVL_F64, 1), "name");
    }
    BAD(TEMPORARY("flux x"), "'flux x'");
    BAD(ovl_stencil_set_parameter(stencil, "most", 1), "not a parameter");
    BAD(ovl_stencil_remember(stencil, "mu", spare), "evolving");
    BAD(ovl_stencil_remember(stencil, "v", spare), "components");
    BAD(ovl_stencil_remember(stencil, "u", make(OVL_FIELD(.centring = OVL_X_FACE))), "centring");
    run_and_end();
}

TEST(bad_temporaries_and_their_walls) {
    open_step();
    BAD(ovl_stencil_temporary(NULL, "nu", OVL_FIELD()), "`stencil`");
    BAD(TEMPORARY("nu", .type = OVL_BYTES, .element_bytes = 8), "numbers");
    BAD(TEMPORARY("nu", .type = (ovl_type)99), "`type`");
    BAD(TEMPORARY("nu", .components = -1), "`components`");
    BAD(TEMPORARY("nu", .components = INT32_MAX), "components");
    BAD(TEMPORARY("nu", .centring = 8), "`centring`");
    BAD(ovl_stencil_set_walls(NULL, "mu", OVL_X_LO, OVL_WALL_COPY, NULL), "`stencil`");
    BAD(WALLS(NULL, OVL_X_LO, OVL_WALL_COPY, NULL), "`name`");
    BAD(WALLS("u", OVL_X_LO, OVL_WALL_COPY, NULL), "not a temporary");
    BAD(WALLS("mu", 64, OVL_WALL_COPY, NULL), "`sides`");
    BAD(WALLS("mu", OVL_X_LO, (ovl_wall)99, NULL), "`wall`");
    BAD(WALLS("mu", OVL_X_LO, OVL_WALL_MIRROR, (double[]){2}), "sign");
    run_and_end();
}

TEST(bad_tables) {
    open_step();
    BAD(ovl_stencil_table(NULL, "s", OVL_F64, ones, 1), "`stencil`");
    BAD(TABLE("s", OVL_BYTES, ones, 1), "`type`");
    BAD(TABLE("s", OVL_INTEGER, ones, 1), "`type`");
    BAD(TABLE("s", OVL_F64, NULL, 1), "`values`");
    BAD(TABLE("s", OVL_F64, ones, -1), "`count`");
    BAD(TABLE("s", OVL_F64, ones, INT64_MAX), "`count`");
    BAD(TABLE("s", OVL_I32, (double[]){1, 0.5}, 2), "0.5");
    BAD(TABLE("s", OVL_F32, (double[]){1e60}, 1), "f32");
    OK(ovl_stencil_plan(stencil));
    BAD(ovl_stencil_set_table(NULL, "t", ones, 1), "`stencil`");
    BAD(ovl_stencil_set_table(stencil, NULL, ones, 1), "`name`");
    BAD(ovl_stencil_set_table(stencil, "s", ones, 1), "not a table");
    BAD(ovl_stencil_set_table(stencil, "t", NULL, 1), "`values`");
    BAD(ovl_stencil_set_table(stencil, "t", ones, -1), "`count`");
    BAD(ovl_stencil_set_table(stencil, "t", (double[]){256}, 1), "256");
    OK(RUN(1));
    end();
}

TEST(bad_sources_and_points) {
    const double *const outside[] = {(double[]){NX - 0.5, 0}, (double[]){-0.5, 0},
                                     (double[]){0, NY + 0.5}, (double[]){0, NAN}};
    open_step();
    BAD(ovl_stencil_source(NULL, "u", OVL_SOURCES(ones, 1, ones, 1)), "`stencil`");
    BAD(SOURCE(NULL, ones, 1, ones, 1), "`name`");
    BAD(SOURCE("k", ones, 1, ones, 1), "evolving");
    BAD(SOURCE("mu", ones, 1, ones, 1), "evolving");
    BAD(SOURCE("v", ones, 1, ones, 1), "v[0] to v[1]");
    BAD(SOURCE("v[2]", ones, 1, ones, 1), "v[0] to v[1]");
    BAD(SOURCE("u[0]", ones, 1, ones, 1), "one component");
    BAD(SOURCE("u", NULL, 1, ones, 1), "`points`");
    BAD(SOURCE("u", ones, -1, ones, 1), "`count`");
    BAD(SOURCE("u", ones, 1, NULL, 1), "`samples`");
    BAD(SOURCE("u", ones, 1, ones, -1), "`steps`");
    BAD(SOURCE("u", ones, 2, ones, INT64_MAX), "`steps`");
    BAD(SOURCE("u", ones, 1, ones, 1, -1), "`stage`");
    for (int i = 0; i < COUNT(outside); i++) {
        BAD(SOURCE("u", outside[i], 1, ones, 1), "0");
        BAD(PROBE("u", .points = outside[i], .count = 1, .records = 2), "0");
    }
    BAD(PROBE("u", (int64_t[]){0, 0}, 1, 1, 2, ones), "`points`");
    BAD(PROBE("v[1", .points = ones, .count = 1, .records = 2), "v[0] to v[1]");
    OK(SOURCE("v[1]", (double[]){NX - 1, NY - 0.5}, 1, ones, 1));
    BAD(SOURCE("v[1]", ones, 1, ones, 1), "already");
    OK(ovl_stencil_plan(stencil));
    BAD(ovl_stencil_set_samples(NULL, "v[1]", 1, ones, 1), "`stencil`");
    BAD(ovl_stencil_set_samples(stencil, "v[0]", 1, ones, 1), "source");
    BAD(ovl_stencil_set_samples(stencil, "v[1]", 0, ones, 1), "`first`");
    BAD(ovl_stencil_set_samples(stencil, "v[1]", 1, NULL, 1), "`samples`");
    BAD(ovl_stencil_set_samples(stencil, "v[1]", 1, ones, -1), "`steps`");
    OK(RUN(2));
    end();
}

TEST(a_source_needs_a_floating_field_and_a_stage_that_assigns_it) {
    for (int stage = 1; stage <= 3; stage += 2) {
        open_step();
        ovl_status status = SOURCE("u", ones, 1, ones, 1, stage);
        BAD(status ? status : ovl_stencil_plan(stencil), "stage");
        end();
    }
    open_step();
    OK(ovl_stencil_evolve(stencil, "count", make(OVL_FIELD(.type = OVL_I32))));
    BAD(SOURCE("count", ones, 1, ones, 1), "f32");
    end();
}

TEST(bad_totals) {
    double values[2];
    int64_t records;
    open_step();
    BAD(ovl_stencil_total(NULL, "sum", OVL_TOTAL(OVL_SUM, "1")), "`stencil`");
    BAD(TOTAL("sum", OVL_L2_NORM, "1"), "`operation`");
    BAD(TOTAL("sum", OVL_SUM, NULL), "`expression`");
    BAD(TOTAL("sum", OVL_SUM, "1", .centring = 8), "`centring`");
    BAD(TOTAL("sum", OVL_SUM, "1", .every = -1), "`every`");
    BAD(TOTAL("sum", OVL_SUM, "1", .records = -1), "`records`");
    BAD(TOTAL("sum", OVL_SUM, "1", .records = INT64_MAX), "`records`");
    BAD(ovl_stencil_gather_total(stencil, "most", values, &records), "not planned");
    OK(ovl_stencil_plan(stencil));
    BAD(RUN(3), "records");
    OK(RUN(2));
    BAD(ovl_stencil_gather_total(NULL, "most", values, &records), "`stencil`");
    BAD(ovl_stencil_gather_total(stencil, NULL, values, &records), "`name`");
    BAD(ovl_stencil_gather_total(stencil, "u", values, &records), "not a total");
    BAD(ovl_stencil_gather_total(stencil, "most", NULL, &records), "`values`");
    BAD(ovl_stencil_gather_total(stencil, "most", values, world.rank ? &records : NULL),
        "`records`");
    OK(ovl_stencil_gather_total(stencil, "most", values, &records));
    ck_assert_int_eq(records, 2);
    end();
}

TEST(a_planned_step_takes_only_new_numbers) {
    open_step();
    OK(ovl_stencil_plan(stencil));
    BAD(STAGE(copying), "planned already");
    BAD(TEMPORARY("nu"), "planned already");
    BAD(TABLE("s", OVL_F64, ones, 1), "planned already");
    BAD(SOURCE("u", ones, 1, ones, 1), "planned already");
    BAD(TOTAL("sum", OVL_SUM, "1"), "planned already");
    BAD(WALLS("mu", OVL_X_LO, OVL_WALL_COPY, NULL), "wall");
    OK(WALLS("mu", OVL_X_LO, OVL_WALL_LINEAR, (double[]){-1, 2}));
    OK(RUN(1));
    end();
}

enum { DIFFERENCES = 13 };

/* Each must be refused by the call that differs, or else by planning or the run. */
static ovl_status differ_in(int what) {
    int odd[DIFFERENCES] = {0};
    odd[what] = world.rank % 2;
    ovl_status status =
        STAGE(odd[0] ? "nu_next = 1;" : "nu_next = 2;", &(ovl_box){{odd[1]}, {2, 2, 1}}, 1);
    if (!status)
        status = TEMPORARY("nu", .type = odd[2], .centring = odd[3]);
    if (!status)
        status = WALLS("nu", OVL_X_LO, OVL_WALL_CONSTANT, (double[]){odd[4]});
    if (!status)
        status = TABLE("s", OVL_F64, (double[]){odd[5], 0}, 1 + odd[6]);
    if (!status)
        status = SOURCE("u", (double[]){odd[7], 0}, 1, (double[]){odd[8]}, 1);
    if (!status)
        status = TOTAL("sum", odd[9] ? OVL_MIN : OVL_SUM, odd[10] ? "1" : "2", .every = 1 + odd[11],
                       .records = 1 + odd[12]);
    if (!status)
        status = ovl_stencil_plan(stencil);
    return status ? status : RUN(1);
}

TEST_IF(world.ranks > 1, ranks_that_disagree_all_fail) {
    for (int what = 0; what < DIFFERENCES; what++) {
        open_step();
        note("difference %d\n", what);
        BAD(differ_in(what), "disagree");
        end();
    }
    open_step();
    OK(ovl_stencil_plan(stencil));
    ovl_status status = ovl_stencil_set_table(stencil, "t", (double[]){world.rank % 2}, 1);
    BAD(status ? status : RUN(1), "disagree");
    end();
}
