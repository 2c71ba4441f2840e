/* What the scan makes of stages, components and tables: their code, and what they use. */
#include "../support/harness.h"
#include "rule/scan.h"

#include <stdio.h>
#include <stdlib.h>

/* Planes, and numbers. */
enum { U = 1, F0 = 2, F1 = 4, F2 = 8, F = 14, K = 16, TOTAL = 32 };
enum { N = 1, DT = 2, CFL = 4 };

static ovl_rule *rule;

/* The texts are the second stage, and maybe a third and a total. The first sets all fields. */
static ovl_status scan(const char *prelude, const char *second, const char *third,
                       const char *total) {
    ovl_rule_spec spec = {
        .axes = 2,
        .prelude = (char *)(prelude ? prelude : ""),
        .reach = {{2, 2}, {2, 2}},
        .stage_count = third ? 3 : 2,
        .field_count = 4,
        .plane_count = 6,
        .fields = {{"u", OVL_EVOLVES, .components = 1},
                   {"f", OVL_EVOLVES, .components = 3, .plane = 1},
                   {"k", OVL_IS_INPUT, .components = 1, .plane = 4},
                   {"ovl_total_0", OVL_IS_TEMPORARY, .components = 1, .plane = 5}},
        .number_count = 3 + (strstr(second, "HOP") != NULL),
        .numbers = {{"N", OVL_I32, true, .value = 3},
                    {"dt"},
                    {"cfl", .total = true},
                    {"HOP", OVL_INTEGER, true, .value = 2}},
        .table_count = 1,
        .tables = {{"t"}},
        .total_count = total != NULL,
        .totals = {{.number = 2, .output = "ovl_total_0"}}};
    const char *texts[] = {"u_next = f_next[0] = 0;", second, third ? third : total, total};
    ovl_rule_destroy(rule);
    rule = calloc(1, sizeof *rule);
    ck_assert(rule);
    rule->stage_count = spec.stage_count + spec.total_count;
    ovl_status status = ovl_scan(&spec, texts, rule);
    for (; rule->text_count < rule->stage_count; rule->text_count++) /* for ovl_rule_destroy */
        rule->texts[rule->text_count].code = rule->stages[rule->text_count].code;
    return status;
}

static const ovl_usage *usage_of(const char *prelude, const char *text) {
    ck_assert_msg(!scan(prelude, text, NULL, NULL), "'%s' gave %s", text, ovl_error_message());
    return &rule->stages[1].usage;
}

static unsigned planes_read(const ovl_usage *usage) {
    unsigned planes = 0;
    for (int p = 0; p < OVL_MOST_FIELDS; p++)
        planes |= (unsigned)(ovl_footprint_beside(&usage->reads[p], -2, 2, 0) >= 0) << p;
    return planes;
}

static bool code_has(int stage, const char *part) {
    char packed[1024], *end = packed;
    for (const char *at = rule->stages[stage].code.data; *at; at++)
        if (*at != ' ')
            *end++ = *at;
    *end = 0;
    return strstr(packed, part);
}

/* The parser does not know it, and so leaves the text to the translation alone. */
#define STRING "(void)\"\";"

TEST(subscripts_become_arguments) {
    static const struct {
        const char *text, *code, *prelude;
    } samples[] = {
        {"f_next[1] = f[2](1, -1) * t[x];", "f_next(1)=f(2,1,-1)*t_ovl_x(x);"},
        {"f_next[0] = 1;\nf_next[1] = f_next[0];\n\nf_next[1] += 1;",
         "f_next(0)=1;\nf_next(1)=f_next_ovl_use(0);\n\nf_next_ovl_use(1)+=1;"},
        {"f_next[0] = 1; f_next[0] = f_next[0] * 2;", "f_next_ovl_use(0)=f_next_ovl_use(0)*2"},
        {"u_next = f[(int)t[(int)t[0]]](0, 0);", "f((int)t((int)t(0)),0,0)"},
        {"u_next = PAIR(f[1]);", "f(1,1,0)+f(1,-1,0)", "#define PAIR(g) g(1, 0) + g(-1, 0)"},
        {"SET(f, 2);", "f_next(2)=f(2,0,0)", "#define SET(g, c) g##_next[c] = g[c](0, 0)"},
        {"real f[3]; f[0] = f[1](0, 0); u_next = f[0];", "realf[3];f[0]=f(1,0,0);u_next=f[0];"},
        {"real a = t[0], t[1] = {a}; u_next = t[0];", "a=t(0),(t)[1]={a};u_next=(t)[0];"},
        {"real t = t[1]; u_next = t;", "realt=t(1);"},
        {"box b = {{1}}, *p = &b; int i = 1; u_next = b.t[0] + p->t[0] + (i-->t[0]);",
         "b.t[0]+p->t[0]+(i-->t(0))", "typedef struct { real t[1]; } box;"},
        {"u_next = f[-1 % HOP](0, 0) + t[x % HOP];", "t(OVL_MODULO(x,HOP))"},
        {STRING "f_next[1] = f[2](1, -1) * t[x]; f_next[1]++;",
         "f_next(1)=f(2,1,-1)*t_ovl_x(x);f_next_ovl_use(1)++;"},
    };
    for (int i = 0; i < COUNT(samples); i++) {
        usage_of(samples[i].prelude, samples[i].text);
        ck_assert_msg(code_has(1, samples[i].code), "'%s' became '%s'", samples[i].text,
                      rule->stages[1].code.data);
    }
    usage_of("#define SET(g) g##_next[1] = g##_next[0] + f[1](0, 0) + t[1]", STRING "SET(f);");
    ck_assert(strstr(rule->prelude.data, "g##_next(1) = g##_next_ovl_use(0) + f(1, 0, 0) + t(1)"));
}

TEST(a_stage_reads_and_writes_just_its_planes) {
    static const struct {
        const char *text;
        unsigned reads, writes;
        bool computes, varies;
    } samples[] = {
        {"u_next = k(0, 0) + f[N - 1](1, 0);", K | F2, U},
        {"f_next[1] = 0; if (N > 3) u_next = f[N](0, 0);", 0, F1},
        {"for (int c = 1; c < N; c++) f_next[c] = f[c - 1](c, 0);", F0 | F1, F1 | F2, true},
        {"for (int i = 0; i < 2; i++) u_next = u(i, 0);", U, U, true},
        {"u_next = f[x & 1](0, 0);", F0 | F1, U, true, true},
        {"f_next[x & 1] = 0;", 0, F, true, true},
        {"u_next = u(x & 1, 0);", U, U, true, true},
        {"for (int c = 2; c < dt; c++) f_next[c] = 0;", 0, F, true, true},
        {"for (int c = 0; c < 9; c++) { if (c >= dt) break; u_next = f[c](0, 0); }", F, U, true},
        {"u_next = f[-1 % HOP](0, 0);", F1, U, true},
        {STRING "f_next[2] = f[0](0, 0);", F0, F2, false, true},
        {STRING "f_next[N - 1] = f[N - 1](0, 0);", F, F, true, true},
    };
    for (int i = 0; i < COUNT(samples); i++) {
        const ovl_usage *usage = usage_of(NULL, samples[i].text);
        ck_assert_msg(
            planes_read(usage) == samples[i].reads && usage->writes == samples[i].writes &&
                usage->computes_offsets == samples[i].computes &&
                usage->varies_offsets == samples[i].varies && !usage->fills_reach &&
                usage->followed == !strchr(samples[i].text, '"'),
            "'%s' reads %u and writes %u", samples[i].text, planes_read(usage), usage->writes);
    }
    const ovl_usage *usage = usage_of(NULL, "for (int c = 0; c < 3; c++) u_next = f[c](c, 0);");
    for (int c = 0; c < 3; c++)
        ck_assert_int_eq(usage->reads[1 + c].reach.hi[0], c);
}

TEST(only_the_loops_that_pick_components_are_unrolled) {
    usage_of(
        "#define EACH(c) for (int c = 0; c < 3; c++)",
        "for (int turn = 0; turn < 50; turn++) EACH(a) f_next[a] = turn;"
        "EACH(b) u_next = f[0](b, 0); EACH(d) u_next = d; EACH(e) EACH(g) u_next = f[e](0, 0);"
        "for (int h = 0; h < dt; h++) f_next[h] = 0;\n#pragma unroll 1\nEACH(i) f_next[i] = 0;");
    for (const char *counter = "tabdeghi"; *counter; counter++) {
        char marked[32];
        snprintf(marked, sizeof marked, "OVL_UNROLLEDfor(int%c", *counter);
        ck_assert_msg(code_has(1, marked) == (strchr("abe", *counter) != NULL), "%s", marked);
    }
    ck_assert(code_has(1, "\n#pragmaunroll1\nfor(inti"));
}

TEST(a_stage_uses_only_the_numbers_and_the_position_that_it_names) {
    const char *prelude = "#define STEP (cfl * x)";
    ck_assert_int_eq(usage_of(prelude, "u_next = STEP;")->numbers, CFL);
    ck_assert(rule->stages[1].usage.uses_position && !rule->stages[0].usage.uses_position);
    ck_assert_int_eq(rule->stages[0].usage.numbers, 0);
    ck_assert_int_eq(usage_of(prelude, "real cfl = dt, y = 1; u_next = cfl * y;")->numbers, DT);
    ck_assert(!rule->stages[1].usage.uses_position);
    ck_assert_int_eq(usage_of(prelude, "u_next = N > 3 ? cfl : dt;")->numbers, N | DT);
    ck_assert_int_eq(usage_of(prelude, STRING "u_next = STEP;")->numbers, CFL);
}

TEST(a_table_varies_as_its_subscript_does) {
    ck_assert_int_eq(usage_of(NULL, "u_next = sin(t[step]);")->cost.dear, 0);
    ck_assert_int_gt(usage_of(NULL, "u_next = sin(t[x]);")->cost.dear, 0);
}

TEST(macros_carry_over_to_later_stages_and_locals_do_not) {
    OK(scan("#define A 1", "#undef A\n#define A 2\nint cfl = 0; u_next = cfl;",
            "u_next = cfl * u(A, 0);", "ovl_total_0_next = (f[A](0, 0));"));
    ck_assert_int_eq(rule->stages[2].usage.reads[0].reach.hi[0], 2);
    ck_assert_int_eq(rule->stages[2].usage.numbers, CFL);
    ck_assert(code_has(2, "u(2,0)") && code_has(3, "ovl_total_0_next=(f(2,0,0));"));
    ck_assert(rule->stages[3].usage.writes == TOTAL && planes_read(&rule->stages[3].usage) == F2);

    OK(scan(NULL, "#define FAR k(2, 0)\n" STRING "u_next = 0;", "u_next = FAR;", NULL));
    ck_assert(!rule->stages[2].usage.followed && code_has(2, "FAR"));
    ck_assert_int_eq(rule->stages[2].usage.reads[4].reach.hi[0], 2);
}

/* Its statement expression loses the parser, but not the expansion of macros. */
TEST(a_stage_that_is_not_followed_leaves_the_others_exact) {
    OK(scan("#define SET(g, a) g##_next = a", "SET(u, ({ 1; }));", "f_next[1] = 0;", NULL));
    ck_assert(!rule->stages[1].usage.followed && rule->stages[1].usage.writes == U);
    ck_assert(rule->stages[2].usage.followed && rule->stages[2].usage.writes == F1);
}

TEST(a_test_of_the_compilers_macros_leaves_the_outputs_exact) {
    const ovl_usage *usage =
        usage_of("#ifdef __CUDACC__\n#define LAST 2\n#else\n#define LAST 1\n#endif\n"
                 "#define SET(g, c) g##_next[c] = 0\n#define UNUSED u_next = 0",
                 "for (int c = 1; c <= LAST; c++) SET(f, c);");
    ck_assert(!usage->followed && usage->writes == (F1 | F2));
    ck_assert_int_eq(rule->stages[0].usage.writes, U | F0);
}

int main(void) {
    int status = run_unit_tests();
    ovl_rule_destroy(rule);
    return status;
}
