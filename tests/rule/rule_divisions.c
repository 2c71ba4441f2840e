/* Which stages the library divides among their outputs, and what each part then reads. */
#include "described.h"

#include <string.h>

static const char prelude[] = "static const real w[] = {1, 2, 3};\n"
                              "static real sign(real v) { if (v < 0) return -1; return 1; }\n"
                              "static void twice(real *v) { *v *= 2; }\n";

/* u and v evolve in cells, and a and b on faces. The inputs are p, q and the integer m. */
static const ovl_rule *rule_of(const char *text, const char *next_text) {
    ovl_rule_spec spec = spec_of(OVL_STENCIL(.rule = text, .prelude = prelude), OVL_F64);
    OK(ovl_spec_add_stage(&spec, OVL_STAGE(next_text)));
    OK(ovl_spec_add_stage(
        &spec, OVL_STAGE("u_next = v_next = a_next = b_next = 0;", &(ovl_box){{0}, {1, 1, 1}}, 1)));
    ovl_spec_add_field(&spec, "v", (ovl_rule_field){.role = OVL_EVOLVES});
    ovl_spec_add_field(&spec, "a", (ovl_rule_field){.role = OVL_EVOLVES, .centring = OVL_X_FACE});
    ovl_spec_add_field(&spec, "b", (ovl_rule_field){.role = OVL_EVOLVES, .centring = OVL_Y_FACE});
    ovl_spec_add_field(&spec, "p", (ovl_rule_field){.role = OVL_IS_INPUT});
    ovl_spec_add_field(&spec, "q", (ovl_rule_field){.role = OVL_IS_INPUT});
    ovl_spec_add_field(&spec, "m", (ovl_rule_field){.role = OVL_IS_INPUT, .type = OVL_I32});
    spec.tables[spec.table_count++] = (ovl_rule_table){"s"};
    spec.tables[spec.table_count++] = (ovl_rule_table){"t"};
    return describe(spec);
}

/* The parts of the first stage, in order, each as its outputs, `=`, and the fields that it reads.
 */
static void expect_before(const char *text, const char *next_text, const char *wanted) {
    const ovl_rule *rule = rule_of(text, next_text);
    char found[100] = "", *end = found;
    for (const ovl_stage *stage = rule->stages; !stage->number; stage++) {
        if (stage > rule->stages)
            *end++ = ' ';
        for (int f = 0; f < rule->field_count; f++)
            if (stage->usage.writes >> f & 1)
                *end++ = *rule->fields[f].name;
        *end++ = '=';
        for (int f = 0; f < rule->field_count; f++)
            if (!ovl_footprint_is_empty(&stage->usage.reads[f]))
                *end++ = *rule->fields[f].name;
    }
    ck_assert_msg(strcmp(found, wanted) == 0, "%s\ngives %s, not %s", text, found, wanted);
    ovl_rule_destroy(rule);
}

static void expect(const char *text, const char *wanted) {
    expect_before(text, "u_next = 0;", wanted);
}

TEST(an_output_reads_what_its_value_comes_from) {
    expect("a_next = p(0, 0); b_next = q(0, 0);", "a=p b=q");
    expect("real d = p(0, 0); a_next = d; d = q(0, 0); b_next = d;", "a=p b=q");
    expect("real d = p(0, 0); a_next = d; d += q(0, 0); b_next = d;", "a=p b=pq");
    expect("a_next = p(0, 0); b_next = a_next + q(0, 0);", "a=p b=pq");
    expect("a_next = sign(p(0, 0)); b_next = sign(q(0, 0));", "a=p b=q");
    expect("a_next = p(m(0, 0) & 1, 0); b_next = q(0, 0);", "a=pm b=q");
    expect("real d[2]; for (int i = 0; i < 2; i++) d[i] = i ? q(0, 0) : p(0, 0);"
           "a_next = d[0]; b_next = d[1];",
           "a=p b=q");
}

TEST(an_output_reads_what_decides_its_path) {
    expect("a_next = 0; if (m(0, 0)) a_next = 1; b_next = q(0, 0);", "a=m b=q");
    expect("int k = 0; if (m(0, 0) && (k = 1)) {} a_next = k; b_next = 0;", "a=m b=");
    expect("a_next = b_next = 0; if (m(0, 0)) return; b_next = 1;", "a= b=m");
    expect(
        "a_next = 0; for (int i = 0; i < 2; i++) { if (m(i, 0)) break; a_next = 1; } b_next = 0;",
        "a=m b=");
    expect("a_next = 0; switch (m(0, 0)) { case 1: break; default: a_next = 1; } b_next = 0;",
           "a=m b=");
    expect("a_next = 0; b_next = 0; for (int i = 0; i < 1; i++) {"
           "switch (m(0, 0)) { case 1: continue; } a_next = 1; }",
           "a=m b=");
}

TEST(every_part_computes_what_could_fault_in_it) {
    expect("a_next = s[m(0, 0)]; b_next = t[y];", "a=m b=");
    expect("a_next = t[m(0, 0)]; b_next = t[y];", "a=m b=m");
    expect("a_next = w[m(0, 0)]; b_next = 0;", "a=m b=m");
    expect("a_next = p(0, 0) > 0 ? 7 / m(0, 0) : 0; b_next = 0;", "a=pm b=pm");
    expect("real unused = t[x]; a_next = 0; b_next = 0;", "ab=");
    expect("a_next = p(m(0, 0), 0); b_next = 0;", "ab=pm");
}

TEST(no_part_reads_what_an_earlier_one_assigns) {
    expect("a_next = b(0, 0); b_next = 0;", "a=b b=");
    expect("a_next = 0; b_next = a(0, 0);", "b=a a=");
    expect("a_next = b(0, 0); b_next = a(0, 0);", "ab=ab");
    expect("a_next = b(0, 0); b_next = v(0, 0); v_next = a(0, 0);", "vab=vab");
    expect("a_next = b(0, 0); b_next = a(0, 0); v_next = a(0, 0);", "v=a ab=ab");
}

TEST(shared_work_or_doubt_keeps_a_stage_whole) {
    expect("real d = exp(p(0, 0)); a_next = d; b_next = d;", "ab=p");
    expect("real d = p(0, 0); twice(&d); a_next = d; b_next = 0;", "ab=p");
    expect("real d = p(0, 0); while (d > 1) d -= 1; a_next = d; b_next = 0;", "ab=p");
    expect("const real *r = m(0, 0) ? w : w + 1; a_next = r[0]; b_next = 0;", "ab=m");
}

TEST(outputs_of_one_centring_part_only_for_a_smaller_reach) {
    const char *text = "u_next = p(1, 0); v_next = q(0, 0);";
    expect_before(text, "a_next = u(1, 0);", "uv=pq");
    expect_before(text, "a_next = v(1, 0);", "u=p v=q");
}

TEST(a_step_of_one_stage_and_one_centring_stays_whole) {
    ovl_rule_spec spec = spec_of(
        OVL_STENCIL(.rule = "real unused = u(3, 0); u_next = u(1, 0); v_next = v(0, 1);"), OVL_F64);
    ovl_spec_add_field(&spec, "v", (ovl_rule_field){.role = OVL_EVOLVES});
    const ovl_rule *rule = describe(spec);
    ck_assert(rule->stage_count == 1 && !rule->staged && !rule->stages->dropped);
    ovl_rule_destroy(rule);
}

TEST(stages_stay_whole_once_there_is_no_room_for_more) {
    ovl_rule_spec spec = spec_of(OVL_STENCIL(.rule = "u_next = 0;"), OVL_F64);
    for (int s = 1; s < OVL_MOST_STAGES; s++)
        OK(ovl_spec_add_stage(&spec, OVL_STAGE("u_next = 0; a_next = 1; b_next = 2; c_next = 3;")));
    for (int centring = 1; centring <= (OVL_X_FACE | OVL_Y_FACE); centring++)
        ovl_spec_add_field(&spec, (char[]){(char)('a' + centring - 1), 0},
                           (ovl_rule_field){.role = OVL_EVOLVES, .centring = centring});
    const ovl_rule *rule = describe(spec);
    ck_assert_int_le(rule->stage_count, OVL_MOST_DIVIDED_STAGES);
    ck_assert(rule->stages[1].dropped && !rule->stages[rule->stage_count - 1].dropped);
    ovl_rule_destroy(rule);
}
