/* What can be shown of the GPU's sweeps with no GPU: they compile, and launches cover the tile. */
#include "device/cuda_bands.h"
#include "device/cuda_compiler.h"
#include "harness.h"
#include "stencil/rule.h"

#include <stdlib.h>

enum { SHARED_BYTES = 64 << 10 };

typedef struct {
    const char *text, *prelude;
    bool remembers, has_input;
} sample;

static const sample samples[] = {
    {OVL_RULE(u_next = 0.2 * (u(0, 0) + u(-1, 0) + u(1, 0) + u(0, 1) + u(0, -1));)},
    {OVL_RULE(u_next = 0.1 * u(-1, -1) + 0.3 * u(0, -1) + 0.1 * u(1, -1) + 0.3 * u(-1, 0) -
                       0.6 * u(0, 0) + 0.3 * u(1, 0) + 0.1 * u(-1, 1) + 0.3 * u(0, 1) +
                       0.1 * u(1, 1) + f(0, 0);),
     .has_input = true},
    {OVL_RULE(real sum = w[0] * u(0, 0); for (int k = 1; k <= 4; k++) sum =
                  fma(w[k], (u(k, 0) + u(-k, 0)) + (u(0, k) + u(0, -k)), sum);
              u_next = fma(f(0, 0), sum, twice(u(0, 0)) - u_prev(0, 0)) + (x == 9 && y == 9);),
     OVL_RULE(static const real w[] = {-5.7, 1.6, -0.2, 0.025, -0.002};
              static real twice(real a) { return a + a; }),
     true, true},
};

static ovl_rule scan(const sample *s, ovl_type real) {
    ovl_rule rule = {0};
    OK(ovl_rule_configure(&rule, OVL_STENCIL(.rule = s->text, .prelude = s->prelude, .real = real,
                                             .reach = OVL_ALL_SIDES(4))));
    ovl_rule_add_member(&rule, "u", OVL_EVOLVES, real);
    if (s->remembers)
        ovl_rule_add_member(&rule, "u", OVL_REMEMBERS, real);
    if (s->has_input)
        ovl_rule_add_member(&rule, "f", OVL_IS_INPUT, real);
    OK(ovl_rule_scan(&rule, (bool[OVL_MOST_MEMBERS][2]){0}));
    return rule;
}

/* Frees the rule. */
static ovl_status compile(int arch, ovl_rule *rule, ovl_blob *code, ovl_blob *log) {
    ovl_blob source = {0};
    OK(ovl_rule_source(rule, &ovl_cuda_sweeps, &source));
    ovl_status status = ovl_nvrtc_compile(arch, &source, code, log);
    ovl_blob_free(&source);
    ovl_rule_free(rule);
    return status;
}

static int occurrences(const char *text, const char *words) {
    int count = 0;
    for (; (text = strstr(text, words)); text++)
        count++;
    return count;
}

static bool spills(const sample *s, ovl_type real, bool tested, int arch, int thirds) {
    ovl_rule rule = scan(s, real);
    ovl_sweep_spec *spec = &rule.spec;
    spec->tested = tested;
    spec->depth = ovl_cuda_usual_depth(spec, INT64_MAX);
    spec->depth = ovl_cuda_possible_depth(spec, SHARED_BYTES);
    ck_assert_int_gt(spec->depth, 1);
    spec->depth = (int)ovl_max(spec->depth * thirds / 3, 2);
    ovl_blob code = {0}, log = {0};
    OK(compile(arch, &rule, &code, &log));
    int clean = occurrences(log.data, " 0 bytes stack frame, 0 bytes spill");
    ovl_blob_free(&code);
    ovl_blob_free(&log);
    return clean != (tested ? 5 : 3);
}

START_TEST(the_usual_depths_compile_without_spills) {
    const int archs[] = {75, 80, 90};
    for (int i = 0; i < 4 * COUNT(archs); i++)
        ck_assert_msg(!spills(samples, i % 2, i / 2 % 2, archs[i / 4], 3), "case %d", i);
}
END_TEST

/* Planning finds a spill and compiles again, but should not have far to go. */
START_TEST(two_thirds_of_the_estimated_depth_fit_for_several_fields) {
    for (int i = 0; i < 4 * (COUNT(samples) - 1); i++) {
        const sample *s = &samples[1 + i / 4];
        ck_assert_msg(!spills(s, i % 2, i / 2 % 2, 90, 2), "case %d", i);
    }
}
END_TEST

/* A GPU newer than the compiler gets PTX, which is text and so shows the arithmetic. */
START_TEST(an_f32_rule_is_neither_contracted_nor_widened) {
    ovl_rule rule = scan(
        &(sample) { OVL_RULE(u_next = 0.1 * u(1, 1) + 0.7 * sqrt(u(0, -1));) }, OVL_F32);
    rule.spec.depth = 2;
    ovl_blob code = {0};
    OK(compile(990, &rule, &code, NULL));
    ck_assert_int_gt(occurrences(code.data, "mul.rn.f32"), 0);
    ck_assert_int_gt(occurrences(code.data, "sqrt.rn.f32"), 0);
    ck_assert_int_eq(occurrences(code.data, "fma.rn"), 0);
    ck_assert_int_eq(occurrences(code.data, "sqrt.rn.f64"), 0);
    ovl_blob_free(&code);
}
END_TEST

START_TEST(a_mistake_is_reported_once_with_its_line) {
    ovl_rule rule = scan(&(sample){"real a = u(1, 0);\nu_next = a + mistake;"}, OVL_F64);
    rule.spec.depth = 4;
    ovl_blob code = {0};
    ck_assert_int_eq(compile(90, &rule, &code, NULL), OVL_ERR_COMPILE);
    ck_assert_msg(occurrences(ovl_error_message(), "error:") == 1 &&
                      strstr(ovl_error_message(), "rule(2): error: identifier \"mistake\""),
                  "%s", ovl_error_message());
}
END_TEST

START_TEST(a_heavier_rule_gets_a_smaller_depth) {
    int lighter = OVL_MOST_STEPS;
    for (int i = 0; i < COUNT(samples); i++) {
        ovl_rule rule = scan(&samples[i], OVL_F64);
        rule.spec.depth = OVL_MOST_STEPS;
        int depth = ovl_cuda_possible_depth(&rule.spec, SHARED_BYTES);
        ck_assert_int_lt(depth, lighter);
        lighter = depth;
        ovl_rule_free(&rule);
    }
}
END_TEST

static void check_patch(const ovl_sweep_spec *spec, const ovl_kernel_room *room,
                        const ovl_sweep *sweep, bool staged, const ovl_box *patch) {
    int64_t width = ovl_box_length(patch, 0), height = ovl_box_length(patch, 1);
    ovl_grain grain = ovl_cuda_grain(spec, sweep->pass.steps);
    ck_assert(width > 0 && height > 0);
    if (staged) {
        ck_assert(ovl_staged_bytes(spec, sweep->pass.steps, width, height) <= room->shared_bytes);
        return;
    }
    ck_assert(ovl_box_contains(&sweep->clear, patch));
    ck_assert(patch->lo[0] % grain.chunk == 0 && width % grain.chunk == 0);
    ck_assert(height % grain.rows == 0 && height * grain.chunk <= OVL_MOST_TERMS);
}

static void count_visits(const ovl_sweep_spec *spec, const ovl_kernel_room *room,
                         const ovl_sweep *sweep, char *visits) {
    ovl_bands bands;
    int64_t blocks = ovl_bands_plan(spec, room, sweep, &bands);
    ck_assert_int_eq(bands.probes, sweep->probes);
    for (int block = bands.probes, b = 0; block < blocks; block++) {
        b += b + 1 < bands.count && block == bands.band[b + 1].first;
        const ovl_band *band = &bands.band[b];
        int place[] = {(block - band->first) % band->across, (block - band->first) / band->across};
        ovl_box patch = {.hi = {0, 0, 1}};
        for (int a = 0; a < 2; a++) {
            patch.lo[a] = band->area.lo[a] + (int64_t)place[a] * band->patch[a];
            patch.hi[a] = ovl_min(patch.lo[a] + band->patch[a], band->area.hi[a]);
        }
        check_patch(spec, room, sweep, band->staged, &patch);
        for (int64_t y = patch.lo[1]; y < patch.hi[1]; y++)
            for (int64_t x = patch.lo[0]; x < patch.hi[0]; x++)
                visits[y * sweep->pass.size[0] + x]++;
    }
}

static ovl_sides draw_sides(int most) {
    return (ovl_sides){{draw(0, most), draw(0, most)}, {draw(0, most), draw(0, most)}};
}

START_TEST(patches_cover_each_cell_once) {
    draw_seed(1);
    for (int round = 0; round < 300; round++) {
        ovl_rule rule = scan(&samples[round % COUNT(samples)], draw(OVL_F64, OVL_F32));
        ovl_sweep_spec *spec = &rule.spec;
        spec->depth = draw(1, 24);
        spec->depth = ovl_cuda_possible_depth(spec, SHARED_BYTES);
        int64_t least = ovl_staged_bytes(spec, spec->depth, 1, 1);
        ovl_kernel_room room = {draw(0, 5), draw((int)least, SHARED_BYTES), draw(1, 40)};
        int width = draw(1, round % 2 ? 1600 : 40), height = draw(1, round % 5 ? 900 : 30);
        ovl_box rest = {.hi = {width, height, 1}}, edges[OVL_SIDES];
        ovl_sweep sweep = {{{width, height}, .steps = draw(1, spec->depth)}, .clear = rest};
        ovl_box_peel(&sweep.clear, (ovl_sides[]){draw_sides(20)}, edges);
        char *visits = calloc(width, height);
        sweep.boxes = edges;
        sweep.probes = draw(0, 3);
        sweep.count = ovl_box_peel(&rest, (ovl_sides[]){draw_sides(50)}, edges);
        count_visits(spec, &room, &sweep, visits);
        sweep.boxes = &rest;
        sweep.count = ovl_box_cells(&rest) > 0;
        count_visits(spec, &room, &sweep, visits);
        for (int i = 0; i < width * height; i++)
            if (visits[i] != 1)
                ck_abort_msg("round %d: cell %d is visited %d times", round, i, visits[i]);
        free(visits);
        ovl_rule_free(&rule);
    }
}
END_TEST

int main(void) {
    const TTest *tests[] = {
        the_usual_depths_compile_without_spills,
        two_thirds_of_the_estimated_depth_fit_for_several_fields,
        an_f32_rule_is_neither_contracted_nor_widened,
        a_mistake_is_reported_once_with_its_line,
        a_heavier_rule_gets_a_smaller_depth,
        patches_cover_each_cell_once,
        NULL,
    };
    setenv("CUDA_CACHE_DISABLE", "1", 1); /* from the driver's cache, NVRTC returns no log */
    return run_alone(tests);
}
