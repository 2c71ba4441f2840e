/* Which cells a rule is found to read, and what a cell is found to cost. */
#include "described.h"

#include <stdio.h>

typedef struct {
    const char *rule;
    const char *rows; /* how far west and east, for each dy from the least that is read */
    const char *prelude;
    int reach;
} sample;

static const ovl_rule *describe_sample(const sample *s) {
    ovl_rule_spec spec = spec_of(
        OVL_STENCIL(.rule = s->rule, .prelude = s->prelude, .reach = OVL_ALL_SIDES(s->reach)),
        OVL_F64);
    add_number(&spec, "n", OVL_I32, 1, false);
    add_number(&spec, "R", OVL_I32, 2, true);
    if (strchr(s->rule, 'P'))
        add_number(&spec, "P", OVL_INTEGER, 3, true);
    return describe(spec);
}

/* As "-1: 0 0, 1 1, 0 0", with a dash for a row that is not read. */
static void check_samples(const sample *samples, int count, bool fills_reach) {
    for (const sample *s = samples; s < samples + count; s++) {
        const ovl_rule *rule = describe_sample(s);
        const ovl_footprint *reads = &rule->stages->usage.reads[0];
        char rows[512];
        int used = sprintf(rows, "%d:", -reads->reach.lo[1]);
        for (int dy = -reads->reach.lo[1]; dy <= reads->reach.hi[1]; dy++) {
            int west = ovl_footprint_beside(reads, dy, dy, 0);
            used += sprintf(rows + used, west < 0 ? " -," : " %d %d,", west,
                            ovl_footprint_beside(reads, dy, dy, 1));
        }
        rows[used - 1] = 0;
        ck_assert_msg(strcmp(rows, s->rows) == 0 && rule->usage.fills_reach == fills_reach,
                      "'%s' reads '%s', and fills its reach: %d", s->rule, rows,
                      rule->usage.fills_reach);
        ck_assert_int_eq(reads->reach.lo[2] + reads->reach.hi[2], 0);
        ovl_rule_destroy(rule);
    }
}

#define STAR "-2: 0 0, 0 0, 2 2, 0 0, 0 0"
#define BOX "-1: 1 1, 1 1, 1 1"
#define SUM(loops) "real s = 0; " loops " u_next = s;"

TEST(loops_macros_tables_and_functions_read_just_their_cells) {
    static const sample samples[] = {
        {"u_next = 0;", "0: -"},
        {"u_next = u(-3, 1) + u(2, -2);", "-2: 0 2, -, -, 3 0"},
        {SUM("for (int k = -R; k <= R; k++) s += u(k, 0) + u(0, k);"), STAR},
        {SUM("for (int k = -R; k <= R; k++) s += u(k, 0) + u(0, k);"), STAR, .reach = 4},
        {SUM("for (int j = -2; j < 3; j++) for (int i = -2; i < 3; i++)"
             " if (abs(i) + abs(j) <= 2) s += u(i, j);"),
         "-2: 0 0, 1 1, 2 2, 1 1, 0 0"},
        {SUM("for (int q = 0; q < 9; q++) s += u(q % 3 - 1, q / 3 - 1);"), BOX},
        {SUM("int k = 3; while (k--) s += u(k, 0);"), "0: 0 2"},
        {SUM("int k = 0; do s += u(-k, 0); while (++k < 4);"), "0: 3 0"},
        {SUM("for (int k = 0; k < 3 && u(k, 0) > 0; k++) s++;"), "0: 0 2"},
        {SUM("for (int k = 0;; k++) { if (k > 2) break; if (k == 1) continue; s += u(0, k); }"),
         "0: 0 0, -, 0 0"},
        {SUM("for (int k = 1; k < 9; k *= 2) s += u(k, 0);"), "0: 0 8"},
        {SUM("for (int k = 0; k < 3; k++) switch (k) { case 0: s += u(k - 1, 0); break;"
             " default: s += u(0, k); }"),
         "0: 1 0, 0 0, 0 0"},
        {"u_next = CROSS(u, 2) + CROSS(u, 1);", STAR,
         "#define CROSS(f, k) (f(k, 0) + f(-(k), 0) + f(0, k) + f(0, -(k)))"},
        {"#if R > 2\nu_next = u(9, 9);\n#else\nu_next = u(1, 0);\n#endif", "0: 0 1"},
        {"u_next = R > 2 ? u(9, 9) : u(1, 0);", "0: 0 1"},
        {SUM("for (int q = 0; q < 4; q++) s += u(-cx[q], -cy[q]);"), "-1: 0 0, 1 2, 0 0",
         "static const int cx[] = {1, -2, 0, 0}; const int8_t cy[4] = {0, 0, 1, -1};"},
        {SUM("int c[][2] = {{1, -1}, {-2}}; for (int q = 0; q < 2; q++) s += u(c[q][0], c[q][1]);"),
         "-1: 0 1, 2 0"},
        {SUM("for (int q = 0; q < 9; q++) s += u(part(q, 1), part(part(q, 3) + 1, 1));"), BOX,
         "static int part(int q, int unit) { if (unit > 1) q /= unit; return q % 3 - 1; }"},
        {SUM("for (int k = -1; k < 1; k++) s += u(k % P, 0);"), "0: 0 2"},
        {SUM("for (int k = -1; k < 1; k++) s += u(k % 3, 0);"), "0: 1 0"},
    };
    check_samples(samples, COUNT(samples), false);
}

TEST(an_offset_from_the_data_reads_all_that_it_may) {
    static const sample samples[] = {
        {"u_next = u(u(0, 0) > 0 ? -1 : 2, 0);", "0: 1 2"},
        {"int up = u(0, 0) > 0; u_next = u(0, 2 * up - 1);", "-1: 0 0, 0 0, 0 0"},
        {"int k = 1; if (n) k = -3; u_next = u(k, 0);", "0: 3 1"},
        {"u_next = u(x & 1, step % 2);", "-1: 0 1, 0 1, 0 1"},
        {"u_next = u(2u <= -2, 0);", "0: 0 1"},
        {"const int k = 1103515245; u_next = u(k * 2 < 0, 0);", "0: 0 1"},
        {"u_next = nx > 100 ? u(1, 0) : 0;", "0: 0 1", "static const int nx = 64;"},
        {"enum side { W, E } d = W; u_next = u(d - 1 < 0 ? 0 : 1, 0);", "0: 0 1"},
        {"#ifdef sqrt\nu_next = u(1, 0);\n#else\nu_next = 0;\n#endif", "0: 0 1"},
        {"u_next = u(c[n], 0);", "0: 2 3", "const int c[] = {3, -2, 0};"},
        {"u_next = u(sign(u(0, 0)), 0);", "0: 1 1",
         "static int sign(real a) { if (a < 0) return -1; return a > 0; }"},
        {SUM("for (int k = 0; k < 9; k++) s += n ? u(k, 0) : 0;"), "0: 0 3", .reach = 3},
    };
    check_samples(samples, COUNT(samples), false);
}

/* Each of these may read u(3, 0), or could if the text were read wrongly. */
TEST(an_offset_without_bounds_fills_the_reach) {
    static const sample samples[] = {
        {"u_next = u(n, 0);"},
        {SUM("for (int k = 0; k < n; k++) s += u(k, 0);")},
        {SUM("for (int k = 0; u(k, 0) > 0; k++) s++;")},
        {"u_next = u((int)u(0, 0), 0);"},
        {"int k = 0; set(&k); u_next = u(k, 0);", .prelude = "static void set(int *k) { *k = 3; }"},
        {SUM("int k = 0; while (s < n) { s += u(k, 0); int *p = &k; *p = 3; }")},
        {"int c[2] = {0, 0}; c[n] = 3; u_next = u(c[0], 0);"},
        {"int c[1] = {0}, *p = c; *p = 3; u_next = u(c[0], 0);"},
        {"u_next = u(c[1], 0);", .prelude = "const int c[2] = {[1] = 3};"},
        {"u_next = u(c[0], 0);", .prelude = "const uint8_t c[] = {259};"},
        {"u_next = u(1[c], 0);", .prelude = "const int c[] = {0, 3};"},
        {"int (c)[2]; c[0] = 3; c[1] = 0; u_next = u(c[0], 0);"},
        {"int k = 2; real a[k++]; u_next = u(k, 0);"},
        {"int i = 0, j = 0; (n ? i : j) = 3; u_next = u(i, 0);"},
        {"uint8_t k = 255; k += 4; u_next = u(k, 0);"},
        {"int k = 1.5 * 2; u_next = u(k, 0);"},
        {"int k = -1; u_next = u(k / 2u - 2147483644, 0);"},
        {"struct { int k; } at = {3}; u_next = u(at.k, 0);"},
        {"u_next = u(down(3), 0);",
         .prelude = "int down(int k) { return k ? down(k - 1) + 1 : 0; }"},
        {"int k = 0; again: u_next = u(k, 0); if (++k < 4) goto again;"},
        {"int k = 0; switch (n) { case 0: while (k) { case 1: k = 0; u_next = u(k + 3, 0); } }"},
        {"#ifdef __CUDACC__\nint k = 3;\n#else\nint k = 0;\n#endif\nu_next = u(k, 0);"},
    };
    for (int i = 0; i < COUNT(samples); i++) {
        check_samples(&(sample){samples[i].rule, "0: 3 3", samples[i].prelude, 3}, 1, true);
        check_samples(&(sample){samples[i].rule, "0: 16 16", samples[i].prelude}, 1, true);
    }
}

static ovl_cost cost_of(const char *text, const char *prelude) {
    const ovl_rule *rule = describe_sample(&(sample){text, .prelude = prelude});
    ovl_cost cost = rule->usage.cost;
    ovl_rule_destroy(rule);
    return cost;
}

TEST(a_cell_costs_the_same_however_its_text_is_written) {
    ovl_cost written = cost_of(SUM("s += 2 / u(0, 0); s += 2 / u(1, 0); s += 2 / u(2, 0);"), NULL);
    ovl_cost looped = cost_of(SUM("for (int k = 0; k <= R; k++) s += inverse(u(k, 0));"),
                              "static real inverse(real a) { return 2 / a; }");
    ck_assert(written.plain == 3 && written.dear > 3 * 4);
    ck_assert(looped.plain == written.plain && looped.dear == written.dear);
    ck_assert_int_eq(cost_of("u_next = u(0, 0) / 4 + u(1, 0) / 0.5;", NULL).dear, 0);
    ck_assert_int_gt(cost_of("u_next = u(0, 0) / 6;", NULL).dear, 0);
    ck_assert_int_eq(cost_of("u_next = u(0, 0) * (1.0 / 3 + sqrt(2.0));", NULL).plain, 1);
    ck_assert_int_eq(cost_of("u_next = u(0, 0) * sin(step / (real)n);", NULL).dear, 0);
    ck_assert_int_gt(cost_of("u_next = u(0, 0) * sin(x);", NULL).dear, 0);
}

int main(void) {
    return run_unit_tests();
}
