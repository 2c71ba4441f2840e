/* A stage with several outputs needs no more walls or halo than a stage for each would. */
#include "step.h"

#define HX "hx_next = hx(0, 0) - 0.3 * (ez(0, 0) - ez(0, -1));"
#define HY "hy_next = hy(0, 0) + 0.3 * (ez(0, 0) - ez(-1, 0));"
#define EZ "ez_next = ez(0, 0) + 0.3 * (hy(1, 0) - hy(0, 0) - hx(0, 1) + hx(0, 0));"
#define DAMP_HX "hx_next = cell[x] * hx(0, 0);"
#define DAMP_HY "hy_next = face[x] * hy(0, 0);"
#define DAMP_EZ "ez_next = cell[x] * ez(0, 0);"

#define SLOPE(f, dx, dy, at)                                                                       \
    "(0.3 * (" f "((" at ") * " dx ", (" at ") * " dy ") - " f "((" at " - 1) * " dx ", (" at      \
    " - 1) * " dy ")) - 0.01 * (" f "((" at " + 1) * " dx ", (" at " + 1) * " dy ") - " f "((" at  \
    " - 2) * " dx ", (" at " - 2) * " dy ")))"
#define VX "vx_next = vx(0, 0) +" SLOPE("sxx", "1", "0", "0") "+" SLOPE("sxy", "0", "1", "1") ";"
#define VY "vy_next = vy(0, 0) +" SLOPE("sxy", "1", "0", "1") "+" SLOPE("syy", "0", "1", "0") ";"
#define NORMAL                                                                                     \
    "real exx =" SLOPE("vx", "1", "0", "1") ", eyy =" SLOPE(                                       \
        "vy", "0", "1",                                                                            \
        "1") ";"                                                                                   \
             "sxx_next = sxx(0, 0) + exx + 0.5 * eyy; syy_next = syy(0, 0) + eyy + 0.5 * exx;"
#define SHEAR "sxy_next = sxy(0, 0) +" SLOPE("vx", "0", "1", "0") "+" SLOPE("vy", "1", "0", "0") ";"

enum { MOST_FIELDS = 5, MOST_VALUES = (NX + 1) * (NY + 1) };

typedef struct {
    const char *name;
    int centring;
    bool walled;
} unknown;

static const unknown yee[] = {{"ez", 0, true}, {"hx", OVL_Y_FACE}, {"hy", OVL_X_FACE}, {NULL}};
static const unknown elastic[] = {{"vx", OVL_X_FACE, true}, {"vy", OVL_Y_FACE, true},
                                  {"sxx", 0, true},         {"syy", 0, true},
                                  {"sxy", OVL_NODE, true},  {NULL}};

/* The texts from that one on are limited to a box at the high wall. Both lists end in a null. */
static void open_step(const unknown *unknowns, const char *const *texts, int first_boxed) {
    static const ovl_box end = {{NX - 5, 0}, {NX + 1, NY, 1}};
    double profile[NX + 1];
    for (int x = 0; x <= NX; x++)
        profile[x] = 1 - 0.01 * x;
    begin(OVL_STENCIL(.fuse = 2), true);
    for (const unknown *u = unknowns; u->name; u++) {
        ovl_field *field = fields[field_count++] =
            new_field(grid, OVL_FIELD(.centring = u->centring));
        OK(ovl_field_fill(field, starting, NULL));
        if (u->walled)
            OK(ovl_field_set_walls(field, OVL_X_SIDES, OVL_WALL_CONSTANT, NULL));
        OK(ovl_stencil_evolve(stencil, u->name, field));
    }
    for (int s = 0; texts[s]; s++)
        OK(s < first_boxed ? STAGE(texts[s]) : STAGE(texts[s], &end, 1));
    OK(ovl_stencil_table(stencil, "cell", OVL_F64, profile, NX));
    OK(ovl_stencil_table(stencil, "face", OVL_F64, profile, NX + 1));
}

static void add_source(const char *name, int stage) {
    OK(ovl_stencil_source(stencil, name,
                          OVL_SOURCES(.points = (double[]){NX - 2, 7}, .count = 1,
                                      .samples = (double[]){3, 5}, .steps = 2, .stage = stage)));
}

static void run_and_end(int stages, int reach, double values[MOST_FIELDS][MOST_VALUES]) {
    OK(ovl_stencil_plan(stencil));
    ovl_stencil_info info = {sizeof info};
    OK(ovl_stencil_describe(stencil, &info));
    ck_assert_int_eq(info.stages, stages);
    for (int a = 0; a < 2; a++)
        ck_assert_msg(info.reach.lo[a] == reach && info.reach.hi[a] == reach,
                      "it reaches %d and %d on axis %d", info.reach.lo[a], info.reach.hi[a], a);
    OK(RUN(5));
    for (int f = 0; f < field_count; f++) {
        ovl_box tile = field_info(fields[f]).tile;
        OK(ovl_field_read(fields[f], &tile, values[f]));
    }
    end();
}

static double joined[MOST_FIELDS][MOST_VALUES], apart[MOST_FIELDS][MOST_VALUES];

static void expect_the_same(void) {
    ck_assert_mem_eq(joined, apart, sizeof joined);
}

TEST(both_magnetic_fields_need_no_walls) {
    open_step(yee, (const char *[]){HX HY, EZ, DAMP_EZ DAMP_HX DAMP_HY, NULL}, 2);
    add_source("hy", 1);
    run_and_end(3, 1, joined);
    open_step(yee, (const char *[]){HX, HY, EZ, DAMP_EZ, DAMP_HX, DAMP_HY, NULL}, 3);
    add_source("hy", 2);
    run_and_end(6, 1, apart);
    expect_the_same();
}

TEST(elastic_waves_in_two_stages_reach_three_cells) {
    open_step(elastic, (const char *[]){VX VY, NORMAL SHEAR, NULL}, 2);
    run_and_end(2, 3, joined);
    open_step(elastic, (const char *[]){VX, VY, NORMAL, SHEAR, NULL}, 4);
    run_and_end(4, 3, apart);
    expect_the_same();
}

static void expect_fault(const char *text, const char *words) {
    open_step(yee, (const char *[]){EZ, text, NULL}, 2);
    OK(ovl_stencil_plan(stencil));
    REFUSED(RUN(1), OVL_ERR_COMPILE, words);
    end();
}

TEST(each_output_keeps_its_faults) {
    expect_fault(HX "hy_next = cell[x];", "table cell");
    expect_fault(HY "if (x) hx_next = 1;",
                 "stage 2 left hx_next unset in a cell; set it on every path, to hx(0, 0) where");
}

static double two(const int64_t cell[OVL_AXES], int component, void *user) {
    return 2;
}

/* Where the other part runs, it sees 0 for what only this one reads. */
TEST(what_a_part_drops_is_no_fault) {
    open_step(yee,
              (const char *[]){"if (hx(0, 0) > 0.5) hx_next = 1; hx_next += 1;"
                               "hx_next *= cell[(int)(1 / hx(0, 0)) + x]; hy_next = 7;",
                               "ez_next = hy(1, 0);", NULL},
              2);
    OK(ovl_field_fill(fields[1], two, NULL));
    OK(ovl_stencil_plan(stencil));
    OK(RUN(3));
    ck_assert(reduce_one((ovl_quantity){OVL_SUM, {fields[0]}}) == 7 * NX * NY);
    end();
}

TEST(a_stage_that_stays_whole_is_told_how_to_do_without_walls) {
    open_step(yee, (const char *[]){EZ, "hx_next = hy(0, 0); hy_next = hx(0, 0);", NULL}, 2);
    BAD(ovl_stencil_plan(stencil), "stage 2 may read hx");
    BAD(ovl_stencil_plan(stencil), "each kind of face in a stage of its own");
    end();
}
