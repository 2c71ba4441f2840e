/* How rules are described on grids of one, two and three axes. */
#include "described.h"

#include <stdio.h>

/* With the fields u and f, which has two components, and the table t. */
static ovl_rule_spec spec_for(int axes, const char *text) {
    ovl_rule_spec spec = spec_on(axes, OVL_STENCIL(.rule = text), OVL_F64);
    ovl_spec_add_field(&spec, "f", (ovl_rule_field){.role = OVL_IS_INPUT, .components = 2});
    spec.tables[spec.table_count++] = (ovl_rule_table){"t"};
    return spec;
}

/* Each row that is read, as "dz dy: west east;". */
static void expect_rows(int axes, const char *text, const char *wanted) {
    const ovl_rule *rule = describe(spec_for(axes, text));
    const ovl_footprint *reads = &rule->stages->usage.reads[0];
    char rows[512] = "";
    for (int k = 0, used = 0; k < OVL_OFFSETS; k++)
        for (int j = 0; j < OVL_OFFSETS; j++)
            if (reads->rows[k][j][0])
                used +=
                    sprintf(rows + used, "%d %d: %d %d;", k - OVL_MOST_REACH, j - OVL_MOST_REACH,
                            reads->rows[k][j][0] - 1, reads->rows[k][j][1] - 1);
    ck_assert_str_eq(rows, wanted);
    ck_assert(ovl_footprint_is_empty(reads) == !*wanted);
    ovl_rule_destroy(rule);
}

TEST(a_footprint_has_just_the_rows_that_are_read) {
    expect_rows(1, "u_next = u(-3) + u(1);", "0 0: 3 1;");
    expect_rows(1, "u_next = u((int)f[0](0));", "0 0: 16 16;");
    expect_rows(3, "u_next = f[1](0, 0, 1);", "");
    expect_rows(3, "u_next = u(0, 0, -16);", "-16 0: 0 0;");
    expect_rows(3, "u_next = u(2, -1, 1) + u(-1, 3, -2);", "-2 3: 1 0;1 -1: 0 2;");
    expect_rows(3, "(void)\"\"; u_next = u(2, -1, 1) + u(-1, 3, -2);", "-2 3: 1 0;1 -1: 0 2;");
    expect_rows(3, "u_next = 0; for (int k = -1; k < 2; k++) u_next += u(k, 0, 0) + u(0, k, k);",
                "-1 -1: 0 0;0 0: 1 1;1 1: 0 0;");
    expect_rows(3, "u_next = u(1, 0, z & 1);", "0 0: 0 1;1 0: 0 1;");
}

TEST(messages_have_an_offset_for_each_axis) {
    static const struct {
        int axes;
        const char *text, *words;
    } samples[] = {
        {1, "u_next = u(1, 0);", "`u(1, 0)` needs one offset for each axis of the grid"},
        {1, "u_next = u();", "must read u(dx) with one integer, not u()"},
        {1, "u_next = u;", "write u(0) for this cell"},
        {1, "u_next = u[1];", "write u(dx), with offsets"},
        {1, "u_next = u(i - 1);", "offsets count from the cell; write u(-1)"},
        {1, "u_next = f[0](x + 2);", "offsets count from the cell; write f[0](2)"},
        {1, "u_next = u(17);", "reads u(17), which is past"},
        {2, "u_next = u(0, 0, 1);", "must read u(dx, dy)"},
        {3, "#define WEST(a) a(-1, 0)\nu_next = WEST(f[1]);", "must read f[c](dx, dy, dz)"},
        {3, "(void)\"\"; u_next = u(1, 0);",
         "must read u(dx, dy, dz) with three integers, not u(1, 0)"},
        {3, "u_next = f[0](0, 0, 0.5);", "must read f[c](dx, dy, dz) with three integers"},
        {3, "u_next = f(0, 0, 0);", "write f[c](dx, dy, dz)"},
        {3, "u_next = u[0](0, 0, 0);", "write u(dx, dy, dz)"},
        {3, "u_next = u;", "write u(0, 0, 0) for this cell"},
        {3, "u_next = u(i, j, k + 1);", "offsets count from the cell; write u(0, 0, 1)"},
        {3, "u_next = u(x, y - 1, z);", "offsets count from the cell; write u(0, -1, 0)"},
        {3, "u_next = u(0, 0, -17);", "reads u(0, 0, -17), which is past"},
    };
    for (int i = 0; i < COUNT(samples); i++) {
        ovl_rule_spec spec = spec_for(samples[i].axes, samples[i].text);
        const ovl_rule *rule;
        REFUSED(ovl_rule_describe(&spec, &(ovl_domain){spec.axes, {99, 99, 99}}, &rule),
                OVL_ERR_COMPILE, samples[i].words);
        ovl_spec_free(&spec);
    }
}

TEST(only_the_grids_axes_have_names) {
    static const char *const names[] = {"x", "nx", "y", "ny", "z", "nz"};
    for (int axes = 1; axes <= OVL_AXES; axes++) {
        ovl_rule_spec spec = spec_for(axes, "u_next = t[z + 1] + nz;");
        for (int i = 0; i < COUNT(names); i++)
            if (i < 2 * axes)
                BAD(ovl_spec_check_table(&spec, names[i], OVL_F64), "has a meaning in every rule");
            else
                add_number(&spec, names[i], OVL_I32, 1, false);
        const ovl_rule *rule = describe(spec);
        ck_assert(rule->uses_position == (axes == 3));
        ck_assert(ovl_has_shift(rule->usage.profiles[0][2], 1) == (axes == 3));
        ck_assert(!strstr(rule->texts->code.data, "t_ovl_z") == (axes < 3));
        ovl_rule_destroy(rule);
    }
}

TEST(weights_are_listed_x_fastest_and_other_axes_are_ignored) {
    static const double weights[12] = {[1] = 1, [2] = 1, [11] = 1};
    static const char *const reads[][2] = {
        {"u(0)", "u(1)"}, {"u(0, 0)", "u(1, 0)"}, {"u(1, 0, -1)", "u(1, 1, 0)"}};
    for (int axes = 1; axes <= OVL_AXES; axes++) {
        ovl_rule_spec spec = spec_on(
            axes, OVL_STENCIL(.weights = weights, .reach = {{1, 0, 1}, {1, 1, 0}}), OVL_F64);
        ck_assert_int_eq(ovl_spec_weight_count(&spec), 3 << (axes - 1));
        ovl_blob text = {0};
        OK(ovl_spec_write_weights(&spec, &text));
        ck_assert(strstr(text.data, reads[axes - 1][0]) && strstr(text.data, reads[axes - 1][1]));
        ovl_blob_free(&text);
        ovl_spec_free(&spec);
    }
}

/* Of a weight at that dz, and a stage in a box that ends at that z. */
static uint64_t fingerprint(int axes, int dz, int end) {
    double weights[2] = {0};
    weights[axes == 3 ? dz : 0] = 1;
    ovl_rule_spec spec =
        spec_on(axes, OVL_STENCIL(.weights = weights, .reach = {.hi = {0, 0, 1}}), OVL_F64);
    const ovl_box box = {.hi = {4, 5, end}};
    OK(ovl_spec_add_stage(&spec, OVL_STAGE(.rule = "u_next = 0;", .boxes = &box, .count = 1)));
    ck_assert_int_eq(spec.boxes->hi[2], axes == 3 ? end : 1);
    ovl_spec_free(&spec);
    return spec.fingerprint;
}

TEST(z_counts_in_the_fingerprint_of_a_volume_only) {
    ck_assert(fingerprint(2, 0, 1) == fingerprint(2, 1, -7));
    ck_assert(fingerprint(3, 0, 1) != fingerprint(3, 1, 1));
    ck_assert(fingerprint(3, 0, 1) != fingerprint(3, 0, 2));
}

TEST(stages_in_a_volume_follow_each_other_along_z) {
    ovl_rule_spec spec =
        spec_on(3, OVL_STENCIL(.rule = "a_next = u(0, 4, 2); b_next = u(0, 0, -3);"), OVL_F64);
    ovl_spec_add_field(&spec, "a", (ovl_rule_field){.role = OVL_IS_TEMPORARY});
    ovl_spec_add_field(&spec, "b", (ovl_rule_field){.role = OVL_IS_TEMPORARY});
    OK(ovl_spec_add_stage(&spec, OVL_STAGE(.rule = "u_next = a(0, 0, -1) + b(1, 0, 1);")));
    const ovl_rule *rule = describe(spec);
    ck_assert_int_eq(ovl_march_axis(rule), 2);
    ck_assert_int_eq(rule->stage_count, 3); /* whole, the first would reach 4 back and 3 on */
    ck_assert(!memcmp(&rule->reach, &(ovl_sides){{0, 0, 3}, {1, 4, 2}}, sizeof(ovl_sides)));
    for (int s = 0; s < rule->stage_count; s++)
        ck_assert_int_eq(rule->stages[s].row, rule->stages[s].usage.writes == 1U << 2 ? 2 : 0);
    ck_assert_int_eq(rule->versions[0].top, -1);
    ovl_rule_destroy(rule);
}

int main(void) {
    return run_unit_tests();
}
