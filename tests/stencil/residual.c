/* A run's residual has the bits of a reduction over its last step's changes, whether the sweeps sum
 * it or not. */
#include "stencil/stencil.h"

#include "also_emulated.h"
#include "twin_field.h"

#include <math.h>
#include <stdlib.h>

/* The values have exponents from `least` to `most`, and the one at (9, 7) may be special. */
typedef struct {
    int least, most;
    double special;
} spread;

typedef struct {
    ovl_field *field;
    ovl_field_config config;
    int64_t count;
    void *before;
} member;

static double value_in(const int64_t cell[OVL_AXES], int component, void *user) {
    const spread *s = user;
    uint64_t hash = ovl_hash_mix(cell[0] * 77777 + cell[1] * 3 + component);
    if (s->special && cell[0] == 9 && cell[1] == 7)
        return s->special;
    return ldexp(1 + (double)(hash >> 12) * 0x1p-52,
                 s->least + (int)(hash % 4096 % (s->most - s->least + 1)));
}

static member join(ovl_stencil *stencil, const char *name, const ovl_field_config *config) {
    member m = {new_field(stencil->grid, config), *config};
    ovl_field_info info = field_info(m.field);
    m.count = ovl_box_cells(&info.cells) * info.components;
    OK(ovl_field_set_walls(m.field, OVL_X_SIDES, OVL_WALL_COPY, NULL));
    OK(ovl_stencil_evolve(stencil, name, m.field));
    return m;
}

/* It frees `before`. */
static double change_of(ovl_grid *grid, member *m) {
    ovl_type type = m->config.type;
    double *changes = calloc(m->count + 1, sizeof *changes);
    void *after = calloc(m->count + 1, sizeof(double));
    OK(ovl_field_gather(m->field, NULL, 0, after));
    for (int64_t i = 0; i < m->count; i++) {
        double change = get_element(after, i, type) - get_element(m->before, i, type);
        changes[i] = type == OVL_F32 ? (float)change : change;
    }
    ovl_field_config wide = m->config;
    wide.type = OVL_F64;
    ovl_field *field = new_field(grid, &wide);
    OK(ovl_field_scatter(field, NULL, 0, changes));
    double norm = reduce_one((ovl_quantity){OVL_L2_NORM, {field}});
    ovl_field_destroy(field);
    free(changes);
    free(after);
    free(m->before);
    return norm;
}

static void check_step(ovl_stencil *stencil, member *members, int count, spread values) {
    for (member *m = members; m < members + count; m++) {
        m->before = calloc(m->count + 1, sizeof(double));
        OK(ovl_field_fill(m->field, value_in, &values));
        OK(ovl_field_gather(m->field, NULL, 0, m->before));
    }
    ovl_run_report report = OVL_INIT(ovl_run_report);
    ovl_status status = ovl_stencil_run(stencil, OVL_RUN(.steps = 1), &report);
    double right = change_of(stencil->grid, members);
    if (count > 1) {
        double second = change_of(stencil->grid, &members[1]);
        right = sqrt(right * right + second * second);
    }
    ck_assert_int_eq(status, isfinite(right) ? OVL_OK : OVL_ERR_DIVERGED);
    ck_assert_msg(same_bits(report.residual, right) || (isnan(right) && isnan(report.residual)),
                  "from 2^%d to 2^%d, with %g, the residual is %a, not %a", values.least,
                  values.most, values.special, report.residual, right);
}

/* With `second`, there is also a field of two components, and both lie on nodes. */
static void check(ovl_type type, bool second, int columns, bool tested, const spread *spreads,
                  int spread_count) {
    const char *rule = !second ? "u_next = u(1, 0) / 2 + u(0, -1) / 4;"
                               : "u_next = u(1, 0) / 2 + u(0, -1) / 4;"
                                 "v_next[0] = v[1](-1, 0); v_next[1] = v[0](0, 1) / 2;";
    int64_t rows = (int64_t)(columns / 8 + 3) * world.ranks;
    ovl_grid *grid = new_grid(context, OVL_GRID(.cells = {columns, rows}, .periodic = {false, true},
                                                .layout = {1, world.ranks}));
    ovl_stencil *stencil =
        new_stencil(grid, OVL_STENCIL(.rule = rule, .fuse = 1, .residual = tested));
    member members[2] = {
        join(stencil, "u", OVL_FIELD(.type = type, .centring = second * OVL_NODE))};
    if (second)
        members[1] =
            join(stencil, "v", OVL_FIELD(.type = type, .components = 2, .centring = OVL_NODE));
    OK(ovl_stencil_total(
        stencil, "peak", /* its pass follows every second step */
        OVL_TOTAL(.operation = OVL_MAX, .expression = "u(0, 0)", .every = 2, .records = 10)));
    OK(ovl_stencil_plan(stencil));
    ck_assert_int_eq(stencil->build.config.measures,
                     stencil->codegen->can_measure && (tested || columns > 2900));
    for (int s = 0; s < spread_count; s++)
        check_step(stencil, members, 1 + second, spreads[s]);
    ovl_stencil_destroy(stencil);
    for (int m = 0; m <= second; m++)
        ovl_field_destroy(members[m].field);
    ovl_grid_destroy(grid);
}

static const spread usual = {0, 6};

/* Squares of changes from subnormal ones to the largest, and past that. */
CASE(the_residual_of_doubles_is_exact) {
    static const spread spreads[] = {{0, 0},       {-30, 30},     {-540, 0},       {-545, -532},
                                     {-530, -500}, {-1070, -900}, {0, 0, 0x1p510}, {0, 0, 0x1p1000},
                                     {490, 503},   {0, 0, NAN},   {3, 9}};
    check(OVL_F64, false, 150, true, spreads, COUNT(spreads));
}

CASE(the_residual_of_floats_is_exact) {
    static const spread spreads[] = {{0, 0}, {-140, 120}, {-149, -128}, {0, 0, INFINITY}, {3, 9}};
    check(OVL_F32, false, 301, true, spreads, COUNT(spreads));
}

CASE(so_is_that_of_integers) {
    check(OVL_I32, false, 200, true, &(spread){0, 29}, 1);
    check(OVL_U8, false, 333, true, &usual, 1);
}

CASE(each_field_has_a_sum_of_its_own) {
    check(OVL_F32, true, 203, true, &usual, 1);
}

#ifndef TEST_EMULATED
TEST(only_a_large_tile_gets_that_kernel_without_asking) {
    check(OVL_F32, false, 500, false, &usual, 1);
    check(OVL_F32, false, 2999, false, &usual, 1);
}
#endif
