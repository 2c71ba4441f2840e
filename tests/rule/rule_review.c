/* The slips that planning refuses in a rule's text, and the texts like them that it must take. */
#include "described.h"
#include "rule/review.h"

typedef struct {
    const char *rule, *words, *prelude; /* no words: it is taken */
} sample;

static ovl_rule_spec spec_with_numbers(const char *text, const char *prelude) {
    ovl_rule_spec spec =
        spec_of(OVL_STENCIL(.rule = text, .prelude = prelude, .real = OVL_F32), OVL_F32);
    add_number(&spec, "n", OVL_I32, 0, false);
    add_number(&spec, "N", OVL_I32, 3, true);
    add_number(&spec, "h", OVL_INTEGER, 0, false);
    return spec;
}

static ovl_status review_text(const ovl_rule_spec *spec, const char *text, bool *lost) {
    static const ovl_rule rule = {.stage_count = 1};
    static ovl_review review; /* its usage is not looked at, and is too large to clear each time */
    review.stuck_on = NULL;
    ovl_status status = ovl_review_texts(spec, &text, &rule, &review);
    *lost = review.stuck_on;
    ovl_review_free(&review);
    return status;
}

/* The review says when it cannot follow a text, as there is an OVL_INTEGER. */
static void check_samples(const sample *samples, int count) {
    for (const sample *s = samples; s < samples + count; s++) {
        ovl_rule_spec spec = spec_with_numbers(s->rule, s->prelude);
        bool lost;
        const char *said = review_text(&spec, s->rule, &lost) ? ovl_error_message()
                           : lost                             ? "lost"
                                                              : "";
        ck_assert_msg(s->words ? strstr(said, s->words) != NULL : !*said, "'%s' gave '%s'", s->rule,
                      said);
        ovl_spec_free(&spec);
    }
}

TEST(locals_must_be_set_on_every_path) {
    static const sample samples[] = {
        {"real s; u_next = s;", "line 1 of the rule, `s` may be read"},
        {"real s;\nfor (int i = -1; i <= 1; i++)\n if (u(i, 0) > 0.3) s += u(i, 0);", "line 3"},
        {"real s; if (u(0, 0) > 0) s = 1; u_next = s;", "`s`"},
        {"real a = 0, b; u_next = a + b;", "`b`"},
        {"real s = s + 1;", "`s`"},
        {"int k; k++;", "`k`"},
        {"real s; for (int i = 0; i < n; i++) s = i; u_next = s;", "`s`"},
        {"real s; for (int i = 0; i < N; i++) { if (u(i, 0)) break; s = i; } u_next = s;", "`s`"},
        {"real s; for (int i = 0; i < N; i++) { real t; if (!i) t = 1; s = t; }", "`t`"},
        {"real w[3]; w[0] = w[1] = 1; for (int i = 0; i < N; i++) u_next = w[i];", "`w[i]`"},
        {"real w[2][2]; w[0][0] = w[0][1] = w[1][0] = 1; u_next = w[1][1];", "`w[1][1]`"},
        {"real w[N]; u_next = w[n];", "`w[n]`"},
        {"real s; switch (n) { case 0: s = 1; break; case 1: s = 2; } u_next = s;", "`s`"},
        {"real s; if (n || (s = 1)) u_next = s;", "`s`"},
        {"real a[4]; for (int k = 0; k < 4 && k < n; k++) a[k] = 1;"
         "for (int k = 0; k < 4 && k < n; k++) u_next = a[k];"},
        {"real a[3]; int w = n ? 2 : 3; for (int k = 0; k < w; k++) a[k] = 1;"
         "for (int k = 0; k < w; k++) u_next = a[k];"},
        {"real a[2]; if (n) for (int k = 0; k < 2; k++) a[T[k]] = 1; if (n) u_next = a[0];",
         .prelude = "const int T[] = {1, 0};"},
        {"real *p; *p = 1;", "`p`"},
        {"real s; ADD(s, 1);", "`s`", "#define ADD(to, k) to += u(k, 0)"},
        {"u_next = f(1);", "of the prelude, `t`",
         "static real f(real a) { real t; if (a > 0) t = a; return t; }"},
        {"real s;\n#if N > 3\ns = 1;\n#endif\nu_next = s;", "line 5"},
        {"real s; u_next = s + PICK(1, 2);", "`s`", "#define LEAST(a, b) a\n#define PICK LEAST"},
        {"real s;\n#ifndef __CUDACC__\ns = 1;\n#endif\nu_next = s;", "`s`"},
        {"real s;\n#if __CUDA_ARCH__ >= 800\ns = 1;\n#endif\nu_next = s;", "`s`"},
        {"real s; EACH(i) EACH(j) EACH(k) u_next = 1; u_next = s;", "`s`",
         "#define EACH(i) for (int i = 0; i < 256; i++)"},

        {"real s; if (u(0, 0) > 0) s = 1; else s = 2; u_next = s;"},
        {"real s; if (n) { u_next = 0; return; } else s = 1; u_next = s;"},
        {"real s; for (int i = 0; i < N; i++) s = i ? s + u(i, 0) : 0; u_next = s;"},
        {"real s; for (int i = 0; i < n; i++) { if (i == 0) s = 1; else s *= 2; u_next = s; }"},
        {"real s; bool first = true; while (n) { if (first) s = 0; first = false; s++; }"},
        {"real s; do s = 1; while (n); u_next = s;"},
        {"real s; for (;;) { s = 1; if (n) break; } u_next = s;"},
        {"real s; if (n && (s = 1) > 0) u_next = s;"},
        {"real w[N], s = 0; int k = 0; while (k < N) w[k++] = 1; for (k = N; k--;) s += w[k];"},
        {"real w[9]; for (int i = 0; i < n; i++) w[i] = 1; u_next = w[0];"},
        {"real w[2][N]; for (int i = 0; i < 2 * N; i++) w[i / N][i % N] = 1; u_next = w[1][2];"},
        {"real s, w[2]; f(&s, w); u_next = s + w[1];", NULL,
         "static void f(real *s, real w[]) { *s = w[1] = 0; }"},
        {"pair p; p.a = 1; u_next = p.a + sizeof p;", NULL, "typedef struct { real a, b; } pair;"},
        {"real s; switch (n) { case 0: case 1: s = 1; break; default: s = 2; } u_next = s;"},
        {"real s; switch (N) { case 3: s = 1; break; case 4: break; } u_next = s;"},
        {"real s; switch (N) { default: break; case 3: s = 1; } u_next = s;"},
        {"pair v, w; v[0] = 1; f(w); u_next = v[0] + w[1];", NULL, "typedef real pair[2];"},
        {"real s; for (uint8_t k = 0; k < (int)(N / 1); k++) if (k == 2) s = 1; u_next = s;"},
        {"#ifdef __CUDACC__\nu_next = h;\n#else\nu_next = h;\n#endif"},
        {"real s; if (N == 3) s = 1; u_next = s;"},
        {"real s; SET(s); u_next = s;", NULL,
         "#define JOIN(a, b) a##b\n#define SET(v) JOIN(re, al) t = 1; v = t"},
        {"real s;\n#ifdef N\ns = 1;\n#elif 1 / 0\n#else\n#endif\nu_next = s;"},
        {"#ifdef UNKNOWN\nu_next = 1 / 4;\n#elif !defined(N) || defined M\n#error\n#endif"},
        {"real s; goto set; use: u_next = s; return; set: s = 1; goto use;"},
        {"real s = 1; { real s; s = 2; } u_next = s; static real kept; u_next = kept;"},
    };
    check_samples(samples, COUNT(samples));
}

TEST(literals_must_mean_what_they_say) {
    static const sample samples[] = {
        {"u_next = 1 / 4 * u(1, 0);", "`1 / 4` divides integers"},
        {"u_next = pow(u(0, 0), (1+2)/-2);", "`(1+2)/-2`"},
        {"u_next = w[0];", "of the prelude, `4/3`", "static const real w[] = {4/3, -1.0/12};"},
        {"u_next = THIRD * u(0, 0);", "divides integers", "#define THIRD (1 / 3)"},
        {"real a = 1 / M;", "divides integers", "#define M 5"},
        {"u_next = 100000 * 100000 * u(0, 0);", "overflows an int"},
        {"u_next = u(0, 0) + 1e-50;", "`1e-50` is 0 in f32"},
        {"u_next = fmin(u(0, 0), 1e39);", "is infinite in f32"},
        {"u_next = 1e999;", "beyond the range of f64"},
        {"u_next = u(h / 2, 0);", "an integer is needed, but `h / 2`"},
        {"u_next = f(1, THIRD);", "divides", "#define THIRD (1 / 3)\nreal f(int k, real w);"},
        {"u_next = (real)THIRD;", "divides", "#define THIRD (1 / 3)"},
        {"", "divides", "#define THIRD (1 / 3)\nstatic real f(void) { return THIRD; }"},
        {"state q = {1}; u_next = HALF(q.rho);", "divides",
         "typedef struct { real rho; } state;\n#define HALF(a) (1 / 2 * (a))"},
        {"int k = -7; k %= h;", "write it out"},
        {"#ifdef __CUDACC__\nu_next = 1 / h;\n#endif", "lost"},
        {"u_next = __builtin_choose_expr(1, h, \"\");", "lost"},

        {"u_next = u(1, 0) * 1 / 4 + 1.0 / 4 + (real)1 / 4 + 8 / 4 + N / 2 + nx / 2;"},
        {"u_next = u(M / 2, 0);", NULL, "#define M 5"},
        {"u_next = 100000LL * 100000 + 0xffffffff * 2 + 1e-40 + 0.0 + 0e9 + 3e38 + 0x1p-3;"},
        {"#if 3 / 2 == 2\nu_next = 1e-50;\n#endif"},
    };
    check_samples(samples, COUNT(samples));
}

/* Whatever the compiler would refuse, the review must get through. */
TEST(any_text_is_survived) {
    static const char *const pieces[] = {"real ",    "int ",       "s",       "w",
                                         "h",        "N",          "u",       "F",
                                         "(",        ")",          "[",       "]",
                                         "{",        "}",          ";",       ",",
                                         "=",        "+=",         "++",      "/",
                                         "%",        "*",          "<<",      "&&",
                                         "?",        ":",          ".",       "&",
                                         "1",        "0",          "2.5",     " ",
                                         "\n",       "if",         "for",     "while",
                                         "do ",      "else ",      "switch",  "case ",
                                         "break",    "return ",    "enum ",   "struct ",
                                         "typedef ", "sizeof",     "##",      "\n#define F",
                                         "\n#if ",   "\n#endif\n", "defined", "real s, w[2];",
                                         "s = 1;",   "w[h]"};
    draw_seed_for_any_ranks(1);
    int taken = 0;
    ovl_rule_spec spec = spec_with_numbers("", "");
    ovl_spec_free(&spec);
    for (int round = 0; round < 100000; round++) {
        char text[512] = "", *end = text;
        for (int i = draw(1, 14); i; i--)
            end = stpcpy(end, pieces[draw(0, COUNT(pieces) - 1)]);
        spec.prelude = round % 2 ? "" : text;
        bool lost;
        ovl_status status = review_text(&spec, text, &lost);
        if (status && status != OVL_ERR_COMPILE)
            ck_abort_msg("'%s' gave %s", text, ovl_error_message());
        taken += !status && !lost;
    }
    ck_assert_int_gt(taken, 100);
}

int main(void) {
    return run_unit_tests();
}
