/* Which `?:` may have both its arms evaluated. */
#include "described.h"

#include <stdio.h>
#include <string.h>

#define SHORT "u(1, 0) * u(0, 1) + 2 * u(0, 0)"

static int count_eager(const char *text) {
    static const char prelude[] = "static const real w[3] = {1, 2, 3};\n"
                                  "static real f(real a) { return a > 0 ? a * a * a + a : 0; }";
    ovl_rule_spec spec =
        spec_of(OVL_STENCIL(.rule = text, .prelude = prelude, .reach = OVL_ALL_SIDES(1)), OVL_F64);
    ovl_spec_add_field(&spec, "m", (ovl_rule_field){.role = OVL_IS_INPUT, .type = OVL_I32});
    spec.tables[spec.table_count++] = (ovl_rule_table){"t"};
    const ovl_rule *rule = describe(spec);
    ck_assert_ptr_null(strstr(rule->prelude.data, "OVL_EITHER"));
    int count = 0;
    for (const char *at = rule->texts->code.data; (at = strstr(at, "OVL_EITHER")); at++)
        count++;
    ovl_rule_destroy(rule);
    return count;
}

TEST(short_arms_with_no_effect_are_both_evaluated) {
    ck_assert_int_eq(count_eager("u_next = m(0, 0) ? 0 : " SHORT ";"), 1);
    ck_assert_int_eq(count_eager("u_next = 2 * (x > 5 ? (" SHORT ") : m(0, 0) ? 1 : " SHORT ");"),
                     2);
    ck_assert_int_eq(count_eager("real s = 0; for (int k = 0; k < 3; k++)\n"
                                 "s += m(0, 0) ? w[k] : " SHORT "; u_next = s;"),
                     1);
}

TEST(an_arm_that_its_condition_may_guard_keeps_its_branch) {
    static const char *const arms[] = {"t[m(0, 0)]", "w[m(0, 0)]", "9 / m(0, 0)", "u(m(0, 0), 0)",
                                       "s++",        "u_next",     "exp(u(0, 0))"};
    for (int i = 0; i < COUNT(arms); i++) {
        char text[200];
        snprintf(text, sizeof text, "real s = 1; u_next = 0; u_next = m(0, 0) ? %s : " SHORT ";",
                 arms[i]);
        ck_assert_msg(count_eager(text) == 0, "%s", text);
    }
    ck_assert_int_eq(count_eager("real s = 0; for (int k = 0; k < 4; k++)\n"
                                 "s += k < 3 && m(0, 0) ? w[k] : " SHORT "; u_next = s;"),
                     0);
    ck_assert_int_eq(count_eager("real d = 0; u_next = (d = u(1, 0)) > 0 ? d : " SHORT ";"), 0);
    ck_assert_int_eq(count_eager("real d = u(0, 0); u_next = d++ > 0 ? d : " SHORT ";"), 0);
    ck_assert_int_eq(count_eager("u_next = step % 2 ? 0 : " SHORT ";"), 0);
    ck_assert_int_eq(count_eager("u_next = f(u(0, 0));"), 0);
}

int main(void) {
    return run_unit_tests();
}
