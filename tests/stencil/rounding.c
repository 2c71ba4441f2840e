/* The GPU's roots, reciprocals and quotients are our own. They must round as the host's do. */
#include "also_emulated.h"
#include "twin_field.h"

#include <math.h>

enum { WIDE = 4096, SIGNIFICANDS = 1 << 23, EXPONENTS = 512 /* with the sign */ };

/* Returns the results, on one rank. */
static void *apply(const char *rule, ovl_type type, const void *given, uint32_t count) {
    void *found = malloc(count * (type == OVL_F32 ? sizeof(float) : sizeof(double)));
    ovl_grid *grid = new_grid(context, OVL_GRID(.cells = {WIDE, count / WIDE}));
    ovl_field *u = new_field(grid, OVL_FIELD(.type = type));
    ovl_stencil *stencil = new_stencil(grid, OVL_STENCIL(.rule = rule, .real = type, .fuse = 1));
    OK(ovl_field_scatter(u, NULL, 0, given));
    OK(ovl_stencil_evolve(stencil, "u", u));
    OK(ovl_stencil_plan(stencil));
    OK(ovl_stencil_run(stencil, OVL_RUN(.steps = 1), NULL));
    OK(ovl_field_gather(u, NULL, 0, found));
    ovl_stencil_destroy(stencil);
    ovl_field_destroy(u);
    ovl_grid_destroy(grid);
    return found;
}

static float float_of(uint32_t bits) {
    const union {
        uint32_t bits;
        float value;
    } as = {bits};
    return as.value;
}

/* The first rows have every significand of these exponents, or without a GPU some, from the
 * greatest down. The others sample all exponents, of either sign. */
static void check_floats(const char *rule, float (*right)(float), const uint32_t *exponents,
                         uint32_t whole) {
    uint32_t gap = world.device == OVL_DEVICE_GPU ? 1 : 512, each = SIGNIFICANDS / gap;
    uint32_t sampled = EXPONENTS * 128, count = whole * each + sampled;
    float *given = malloc(count * sizeof *given);
    for (uint32_t i = 0; i < whole * each; i++)
        given[i] = float_of((exponents[i / each] + 1) * SIGNIFICANDS - 1 - i % each * gap);
    for (uint32_t i = 0; i < sampled; i++) /* among them 0, the powers of 2 and infinity */
        given[whole * each + i] =
            float_of(i % EXPONENTS * SIGNIFICANDS + i / EXPONENTS * 5184443U % SIGNIFICANDS);
    float *found = apply(rule, OVL_F32, given, count);
    for (uint32_t i = 0; i < count; i++)
        if (!same_bits(found[i], right(given[i])))
            ck_abort_msg("%s gives %a for %a", rule, found[i], given[i]);
    free(given);
    free(found);
}

CASE(roots_in_f32_are_correctly_rounded) {
    check_floats("u_next = sqrt(u(0, 0));", sqrtf, (uint32_t[]){0, 126, 127}, 3);
}

static float reciprocal(float x) {
    return 1 / x;
}

/* Those of the last two exponents are subnormal. */
CASE(reciprocals_in_f32_are_correctly_rounded) {
    check_floats("u_next = 1 / u(0, 0);", reciprocal, (uint32_t[]){0, 127, 253, 254}, 4);
}

/* Factors of 2^106, 2^105 and 2^104, give or take 1 or 2. No reciprocals lie nearer to a
 * midpoint, among the normal numbers and among the subnormal ones. */
static const double hardest[] = {
    0x1.fffffffffffffp0, 0x1.ffffff8000001p0, 0x1.024a3bd98da02p0, 0x1.ef7930608393ep0,
    0x1.014ca35e947b6p0, 0x1.f739bd459bea2p0, 0x1.01b8def9e5187p0, 0x1.fc94266515bc9p0,
    0x1.013b18adb4cc9p0, 0x1.fd8cd299e8d79p0, 0x1.030e891c85736p0, 0x1.ffffffffffffep0,
    0x1.0000000000001p0, 0x1.1634c8fa72cdbp0, 0x1.f9f565678bd6dp0, 1};

/* A row has every exponent, of either sign, with zero and infinity at the ends. */
CASE(reciprocals_in_f64_are_correctly_rounded) {
    enum { LEAST = -1076, COLUMNS = 2104, HARD = sizeof hardest / sizeof *hardest };
    uint32_t count = WIDE * (world.device == OVL_DEVICE_GPU ? 4096 : 32);
    double *given = malloc(count * sizeof *given);
    draw_seed(1);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = i / (2 * COLUMNS);
        double significand = row < HARD ? hardest[row] : 1 + draw_real();
        given[i] = ldexp(i % 2 ? -significand : significand, LEAST + (int)(i / 2 % COLUMNS));
    }
    given[0] = NAN;
    double *found = apply("u_next = 1.0 / u(0, 0);", OVL_F64, given, count);
    for (uint32_t i = 0; i < count; i++)
        if (!same_bits(found[i], 1 / given[i]))
            ck_abort_msg("the reciprocal of %a is not %a", given[i], found[i]);
    free(given);
    free(found);
}

CASE(a_one_before_a_division_keeps_its_meaning) {
    static float given[WIDE];
    for (int i = 0; i < WIDE; i++)
        given[i] = (float)i + 1;
    float *found =
        apply("static const real half = (2.0 > 1 ? 4.0 : 5.0) / 8;"
              "real v = u(0, 0) * half * 2; int k = v;"
              "u_next = v * 1 / 3 + 7 * 1 / v - 1 / v / v + (1 / k == 1) + 1 / (double)v +"
              "         -1 / v + (real)1 / k;",
              OVL_F32, given, WIDE);
    for (int i = 0; i < WIDE; i++) {
        float v = given[i], narrow = v / 3 + 7 / v - 1 / v / v + (float)(i == 0);
        ck_assert_float_eq(found[i], (float)(narrow + 1 / (double)v + -1 / v + 1 / v));
    }
    free(found);
}

typedef struct {
    ovl_type type;
    int digits, least, most; /* the last two: exponents */
} format;

static double draw_size(const format *f, double significand) {
    return converted(ldexp(draw(0, 1) ? significand : -significand, draw(f->least, f->most)),
                     f->type);
}

/* The quotient is anything; or as near a midpoint as any can be, normal or subnormal; or on a
 * midpoint; or about to overflow; or special. */
static void draw_pair(const format *f, double *a, double *b) {
    uint64_t odd = (uint64_t)ldexp(1 + draw_real(), f->digits - 1) | 1, inverse = odd;
    for (int k = 0; k < 5; k++)
        inverse *= 2 - odd * inverse;
    int lost = draw(0, 1) * draw(1, f->digits - 1), bits = f->digits + 1 - lost;
    uint64_t midpoint = (draw(0, 1) ? inverse : -inverse) & ((UINT64_C(1) << bits) - 1);
    int exponent = draw(f->least / 2, f->most), factor = draw(1, 2000);
    double special[] = {0, INFINITY, NAN, 1, 6, ldexp(1, f->least), ldexp(1.5, f->most)};
    *b = ldexp((double)odd, exponent - f->digits);
    switch (draw(0, 5)) {
    case 0:
        *a = draw_size(f, 1 + draw_real());
        *b = draw_size(f, 1 + draw_real());
        return;
    case 1:
    case 2:
        exponent += lost ? f->least - 1 : draw(f->least, f->most) - bits;
        *a = ldexp((double)midpoint * (double)odd, exponent - f->digits);
        break;
    case 3:
        *a = ldexp(factor * (2 * floor(ldexp(draw_real(), draw(0, f->digits - 12))) + 1), f->least);
        *b = 2 * factor;
        break;
    case 4:
        *a = ldexp((double)odd - draw(0, 2), exponent - f->digits + f->most + 1);
        break;
    default:
        *a = special[draw(0, COUNT(special) - 1)];
        *b = special[draw(0, COUNT(special) - 1)];
    }
    *a = converted(draw(0, 1) ? *a : -*a, f->type);
    *b = converted(draw(0, 1) ? *b : -*b, f->type);
}

/* Two stages, so that the fused kernel takes them. Doubles divide floats without double rounding.
 */
static void check_quotients(const format *f, bool spare_plane) {
    enum { KINDS = 6 };
    uint32_t count = WIDE * (world.device == OVL_DEVICE_GPU ? 1024 : 16);
    double *values[1 + KINDS], *given = malloc(count * sizeof *given);
    ovl_grid *grid = new_grid(context, OVL_GRID(.cells = {WIDE, count / WIDE}));
    ovl_stencil *stencil = new_stencil(grid, OVL_STENCIL(.real = f->type));
    ovl_field *fields[1 + KINDS];
    for (int k = 0; k <= KINDS; k++) {
        values[k] = malloc(count * sizeof *given);
        fields[k] = new_field(grid, OVL_FIELD());
        OK((k ? ovl_stencil_evolve : ovl_stencil_input)(stencil, (char[]){"abcdefg"[k], 0},
                                                        fields[k]));
    }
    if (spare_plane) {
        OK(ovl_stencil_temporary(stencil, "t", OVL_FIELD()));
        OK(ovl_stencil_stage(stencil, OVL_STAGE(.rule = "t_next = 0;")));
    }
    draw_seed(2);
    for (uint32_t i = 0; i < count; i++)
        draw_pair(f, &values[0][i], &given[i]);
    OK(ovl_field_scatter(fields[0], NULL, 0, values[0]));
    OK(ovl_field_scatter(fields[1], NULL, 0, given));
    OK(ovl_stencil_parameter(stencil, "k", f->type, 98));
    OK(ovl_stencil_stage(stencil, OVL_STAGE(.rule = "b_next = (real)a(0, 0) / (real)b(0, 0);")));
    OK(ovl_stencil_stage(stencil,
                         OVL_STAGE(.rule = "real v = a(0, 0); c_next = v / k;"
                                           "real w = v; d_next = w /= -6; e_next = v / 4.0;"
                                           "f_next = v / 0.625; g_next = 3 / k;")));
    OK(ovl_stencil_plan(stencil));
    OK(ovl_stencil_run(stencil, OVL_RUN(.steps = 1), NULL));
    for (int k = 1; k <= KINDS; k++)
        OK(ovl_field_gather(fields[k], NULL, 0, values[k]));
    for (uint32_t i = 0; i < count; i++) {
        const double a = values[0][i];
        const double right[] = {a / given[i], a / 98, a / -6, a / 4, a / 0.625, 3.0 / 98};
        for (int k = 0; k < KINDS; k++)
            if (!same_bits(values[1 + k][i], converted(right[k], f->type)))
                ck_abort_msg("quotient %d of %a and %a is not %a", k, a, given[i],
                             values[1 + k][i]);
    }
    ovl_stencil_destroy(stencil);
    for (int k = 0; k <= KINDS; k++) {
        ovl_field_destroy(fields[k]);
        free(values[k]);
    }
    ovl_grid_destroy(grid);
    free(given);
}

/* The number of planes decides whether the emulated GPU is fast in f64. */
CASE(quotients_are_correctly_rounded) {
    for (int spare_plane = 0; spare_plane < 2; spare_plane++)
        check_quotients(&(format){OVL_F32, 24, -149, 127}, spare_plane);
    check_quotients(&(format){OVL_F64, 53, -1074, 1023}, false);
}
