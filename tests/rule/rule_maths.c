/* The maths functions and the types of a rule. Row y of the grid tries one function or fact. */
#include "../stencil/scene.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COLUMNS = 64, ULPS = 16 };

typedef struct {
    const char *name;
    double (*one)(double), (*two)(double, double);
    bool exact;
} function;

/* clang-format off */
#define EXACT(name) {#name, name, NULL, true}
#define CLOSE(name) {#name, name}
static const function functions[] = {
    EXACT(sqrt), EXACT(fabs), EXACT(floor), EXACT(ceil), EXACT(trunc), EXACT(round), EXACT(rint),
    {"fmin", NULL, fmin, true}, {"fmax", NULL, fmax, true}, {"fmod", NULL, fmod, true},
    {"copysign", NULL, copysign, true},
    {"pow", NULL, pow}, {"hypot", NULL, hypot}, {"atan2", NULL, atan2},
    CLOSE(exp), CLOSE(exp2), CLOSE(expm1), CLOSE(log), CLOSE(log2), CLOSE(log10), CLOSE(log1p),
    CLOSE(cbrt), CLOSE(sin), CLOSE(cos), CLOSE(tan), CLOSE(asin), CLOSE(acos), CLOSE(atan),
    CLOSE(sinh), CLOSE(cosh), CLOSE(tanh), CLOSE(erf), CLOSE(erfc),
};
/* clang-format on */

/* The arguments of a column. They include halves, which round and rint treat differently. */
static double first_of(int x, ovl_type type) {
    return converted(x % 2 ? (x - 30) / 7.3 : (x - 30) / 4.0, type);
}

static double second_of(int x, ovl_type type) {
    return converted((x % 3 ? 1 : -1) * (1.1 + x % 5 * 0.6), type);
}

static double argument(const int64_t cell[OVL_AXES], int component, void *user) {
    return (user ? second_of : first_of)((int)cell[0], OVL_F64);
}

typedef double argument_fn(const int64_t cell[OVL_AXES], int component, void *is_second);

/* Applies the text once, to a(0, 0) and b(0, 0). Returns `out`, on rank 0. */
static double *evaluate_at(argument_fn *value, const char *text, ovl_type real, int rows) {
    ovl_field *fields[3];
    ovl_grid *grid = new_grid(context, OVL_GRID(.cells = {COLUMNS, rows}));
    ovl_stencil *stencil = new_stencil(grid, OVL_STENCIL(.rule = text, .real = real, .fuse = 1));
    for (int f = 0; f < 3; f++) {
        fields[f] = new_field(grid, OVL_FIELD());
        OK(ovl_field_fill(fields[f], value, f ? fields : NULL));
    }
    OK(ovl_stencil_input(stencil, "a", fields[0]));
    OK(ovl_stencil_input(stencil, "b", fields[1]));
    OK(ovl_stencil_evolve(stencil, "out", fields[2]));
    OK(ovl_stencil_plan(stencil));
    OK(ovl_stencil_run(stencil, OVL_RUN(.steps = 1), NULL));
    double *out = calloc((size_t)rows * COLUMNS, sizeof *out);
    OK(ovl_field_gather(fields[2], NULL, 0, out));
    ovl_stencil_destroy(stencil);
    for (int f = 0; f < 3; f++)
        ovl_field_destroy(fields[f]);
    ovl_grid_destroy(grid);
    return out;
}

static double *evaluate(const char *text, ovl_type real, int rows) {
    return evaluate_at(argument, text, real, rows);
}

static void expect_value(const function *f, int x, ovl_type given, ovl_type result, double got) {
    double a = first_of(x, given), b = second_of(x, given);
    double wanted = converted(f->one ? f->one(a) : f->two(a, b), result);
    double slack = f->exact ? 0 : ULPS * (result == OVL_F32 ? FLT_EPSILON : DBL_EPSILON);
    ck_assert_msg(same_bits(got, wanted) || fabs(got - wanted) < slack * fabs(wanted),
                  "%s of %s %g, %g is %.17g, not %.17g", f->name, ovl_type_name(given), a, b, got,
                  wanted);
    ck_assert(same_bits(got, converted(got, result)));
}

/* The last column has the size of the result. */
static void try_functions(ovl_type given, ovl_type real, ovl_type result) {
    const char *type = (const char *[]){"double", "float", "int"}[given];
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    fprintf(out, "%s p = (%s)a(0, 0), q = (%s)b(0, 0);\nout_next = 0;\n", type, type, type);
    for (int y = 0; y < COUNT(functions); y++) {
        const char *name = functions[y].name, *arguments = functions[y].one ? "(p)" : "(p, q)";
        fprintf(out, "if (y == %d) out_next = x < nx - 1 ? %s%s : (int)sizeof(%s%s);\n", y, name,
                arguments, name, arguments);
    }
    fclose(out);
    double *values = evaluate(text, real, COUNT(functions)), *row = values;
    for (int y = 0; world.rank == 0 && y < COUNT(functions); y++, row += COLUMNS) {
        for (int x = 0; x < COLUMNS - 1; x++)
            expect_value(&functions[y], x, given, result, row[x]);
        ck_assert_msg(row[COLUMNS - 1] == (result == OVL_F32 ? 4 : 8), "%s has the wrong type",
                      functions[y].name);
    }
    free(values);
    free(text);
}

enum { FAR_ROWS = 40 };

/* Some are at the ends of the functions' ranges, and the others of any size. */
static double far_argument(const int64_t cell[OVL_AXES], int component, void *is_second) {
    static const double ends[] = {0,     INFINITY, NAN,   1,      88.9,    89.4,   103,
                                  709.9, 710.4,    1e-40, 1e-310, FLT_MAX, 1.7e308};
    int i = (int)(cell[1] * COLUMNS + cell[0]), count = COUNT(ends);
    i = is_second ? i / 3 : i;
    double size =
        i / 2 < count ? ends[i / 2] : ldexp(1 + i % 97 / 97.0, i % 3 ? i % 13 - 6 : i % 251 - 125);
    return i % 2 ? -size : size;
}

/* A loop whose length is data keeps a compiler from taking several cells at once. */
static void try_far(const function *f, ovl_type type) {
    double *values[2];
    for (int alone = 0; alone < 2; alone++) {
        char text[200];
        snprintf(text, sizeof text, "real p = a(0, 0), q = b(0, 0); %s out_next = %s%s;",
                 alone ? "out_next = 0; for (int i = 0; i < 1 + (p == q); i++)" : "", f->name,
                 f->one ? "(p)" : "(p, q)");
        values[alone] = evaluate_at(far_argument, text, type, FAR_ROWS);
    }
    double least = type == OVL_F32 ? 0x1p-149 : 0x1p-1074;
    double slack = ULPS * (type == OVL_F32 ? FLT_EPSILON : DBL_EPSILON);
    for (int i = 0; world.rank == 0 && i < FAR_ROWS * COLUMNS; i++) {
        const int64_t cell[OVL_AXES] = {i % COLUMNS, i / COLUMNS};
        double a = converted(far_argument(cell, 0, NULL), type);
        double b = converted(far_argument(cell, 0, values), type), got = values[0][i];
        double wanted = converted(f->one ? f->one(a) : f->two(a, b), type);
        if (!same_bits(got, values[1][i]) ||
            !(same_bits(got, wanted) || fabs(got - wanted) < slack * fabs(wanted) + ULPS * least))
            ck_abort_msg("%s of %s %g, %g is %.17g or %.17g, not %.17g", f->name,
                         ovl_type_name(type), a, b, got, values[1][i], wanted);
    }
    free(values[0]);
    free(values[1]);
}

TEST_IF(world.device == OVL_DEVICE_CPU, inexact_functions_hold_to_the_ends_in_vectors_and_alone) {
    for (const function *f = functions; f < functions + COUNT(functions); f++)
        if (!f->exact && (!is_quick() || strstr("sinh cosh log1p pow", f->name)))
            for (ovl_type type = OVL_F64; type <= OVL_F32; type++)
                try_far(f, type);
}

TEST(functions_of_doubles_give_doubles) {
    try_functions(OVL_F64, OVL_F32, OVL_F64);
}

TEST(functions_of_floats_give_floats) {
    try_functions(OVL_F32, OVL_F64, OVL_F32);
}

TEST(functions_of_integers_give_real) {
    try_functions(OVL_I32, OVL_F32, OVL_F32);
    if (!is_quick())
        try_functions(OVL_I32, OVL_F64, OVL_F64);
}

/* `zero` is 0 and `one` is 1, but the compiler cannot know. */
static const char *const facts[] = {
    "sizeof(0.1) == sizeof(real) && sizeof(1e3) == sizeof(real) && sizeof(1.) == sizeof(real)",
    "sizeof(0x1p-3) == sizeof(real) && sizeof(0.1f) == 4 && sizeof(0x1e) == sizeof(int)",
    "sizeof(x) + sizeof(y) + sizeof(nx) + sizeof(ny) + sizeof(step) == 40 && x - nx < 0",
    "sizeof(int8_t) + sizeof(int16_t) + sizeof(int32_t) + sizeof(int64_t) == 15",
    "(uint8_t)-one == 255 && (uint16_t)-one == 65535 && (uint32_t)-one == 4294967295u",
    "(uint64_t)-one >> 63 == 1 && (int8_t)(255 * one) == -1",
    "(bool)(2 * one) == true && (bool)zero == false",
    "abs(-7 * one) / 2 == 3 && abs(-16777217 * one) == 16777217",
    "abs(-5000000001 * one) == 5000000001",
    "abs(-2.5 * one) == 2.5 && sizeof(abs(1.0f * one)) == 4",
    "(real)M_PI == 3.14159265358979323846",
    "isnan(NAN) && isnan(zero / zero) && !isnan(INFINITY) && !isnan(zero)",
    "isinf(INFINITY) && isinf(-one / zero) && !isinf(NAN) && !isinf(zero)",
    "isfinite(zero) && !isfinite(one / zero) && !isfinite(zero / zero)",
    "fmin(zero / zero, 2.0) == 2 && fmax(3.0, zero / zero) == 3",
    "fma(0x1.001p0f * one, 0x1.001p0f, -0x1.002p0f) == 0x1p-24f",
    "0x1.001p0f * one * 0x1.001p0f - 0x1.002p0f == 0",
    "sizeof(fma(1.f, 1.f, 1.f)) == 4 && sizeof(fma(1.f, a(0, 0), 1.f)) == 8",
    "sizeof(fmin(1.f, a(0, 0))) == 8 && sizeof(pow(a(0, 0), 2)) == 8",
    "(1e30 * one + 1) - 1e30 == 0",
    "0x1p-126f * one / 4 == 0x1p-128f && 0x1p-126f * one / 4 > 0",
    "copysign(1.0, -zero) == -1 && copysign(1.0, -zero + 0.0) == 1",
};

TEST(types_literals_and_special_values_behave_as_in_c) {
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    fputs("const int one = a(0, 0) < 100; const real zero = 1 - one; out_next = 0;\n", out);
    for (int y = 0; y < COUNT(facts); y++)
        fprintf(out, "if (y == %d) out_next = %s;\n", y, facts[y]);
    fclose(out);
    for (ovl_type real = OVL_F64; real <= OVL_F32; real++) {
        double *values = evaluate(text, real, COUNT(facts));
        for (int i = 0; world.rank == 0 && i < COUNT(facts) * COLUMNS; i++)
            if (values[i] != 1)
                ck_abort_msg("false in %s: %s", ovl_type_name(real), facts[i / COLUMNS]);
        free(values);
    }
    free(text);
}

static void pick_numbers(const oracle *o, int64_t y, double *const next[]) {
    for (int64_t x = 0; x < o->sheets[0]->cells[0]; x++) {
        NEXT(0) = o->numbers[(x + y) % 10];
        NEXT(1) = fmax(CELL(2, 0, 0), CELL(1, 0, 0));
    }
}

/* CUDA, the C library and the sweeps have uses of their own for these names. */
TEST(extreme_numbers_keep_their_bits_and_common_words_are_free_as_names) {
    recipe r = {
        {.rule =
             "const double i[] = {pass, column, fault, -(-gamma), site, j0, time, index, min, y1};"
             "T_next = i[(x + y) % 10]; cell_next = max(m(0, 0), cell(0, 0));",
         .real = OVL_F32,
         .fuse = 2,
         .prelude = "static double max(double a, double b) { return a > b ? a : b; }"},
        pick_numbers,
        .members = {{"T"}, {"cell"}, {"m", INPUT}},
        {{"pass", OVL_I32, INT32_MIN, true},
         {"column", OVL_F64, -0.0, true},
         {"fault", OVL_F64, 0.1, true},
         {"gamma", OVL_F64, -DBL_TRUE_MIN, true},
         {"site", OVL_F32, -INFINITY, true},
         {"j0", OVL_F32, 0.1, true},
         {"time", OVL_F64, DBL_MAX},
         {"index", OVL_I32, INT32_MAX},
         {"min", OVL_F32, NAN},
         {"y1", OVL_U8, 255}}};
    draw_seed(1);
    scene s;
    scene_open(&s, &r, SMALL);
    twin_plan(&s.twin);
    twin_run(&s.twin, 3, false);
    scene_close(&s);
}
