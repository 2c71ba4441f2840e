/* The GPU's kernels compile, and spill no registers. That takes NVRTC, but no GPU. */
#include "../rule/described.h"
#include "codegen/cuda/compiler.h"
#include "codegen/cuda/source.h"
#include "gpus.h"

#include <stdlib.h>

enum { FUTURE_ARCH = 990 };

typedef struct {
    const char *text, *prelude;
    bool remembers, has_input;
    const double *weights;
} sample;

enum { FIVE_POINTS, BOX_WITH_INPUT, WAVE, WEIGHTED_BOX };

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
    {.weights = (const double[]){0.05, 0.15, 0.05, 0.15, 0.2, 0.15, 0.05, 0.15, 0.05}},
};

static const ovl_rule *rule_of(const sample *s, ovl_type real) {
    int reach = s->weights ? 1 : 4;
    ovl_rule_spec spec = spec_of(OVL_STENCIL(.rule = s->text, .prelude = s->prelude, .real = real,
                                             .weights = s->weights, .reach = OVL_ALL_SIDES(reach)),
                                 real);
    if (s->remembers)
        ovl_spec_add_field(&spec, "u", (ovl_rule_field){.role = OVL_REMEMBERS, .type = real});
    if (s->has_input)
        ovl_spec_add_field(&spec, "f", (ovl_rule_field){.role = OVL_IS_INPUT, .type = real});
    return describe(spec);
}

/* Joins the code and the logs of all programs. Frees the rule. */
static ovl_status compile(int arch, const ovl_rule *rule, const ovl_sweep_config *config,
                          ovl_blob *codes, ovl_blob *logs) {
    ovl_status status = OVL_OK;
    for (int p = 0; p < ovl_cuda_programs(rule, config) && !status; p++) {
        ovl_blob source = {0}, code = {0}, log = {0};
        OK(ovl_source_write(&ovl_cuda_codegen, rule, config, p, &source));
        status = ovl_nvrtc_compile(arch, &source, &code, &log);
        if (!status && codes)
            OK(ovl_blob_append(codes, "%s", code.data));
        if (!status && logs)
            OK(ovl_blob_append(logs, "%s", log.data));
        ovl_blob_free(&source);
        ovl_blob_free(&code);
        ovl_blob_free(&log);
    }
    ovl_rule_destroy(rule);
    return status;
}

static int occurrences(const char *text, const char *words) {
    int count = 0;
    for (; (text = strstr(text, words)); text++)
        count++;
    return count;
}

static ovl_sweep_config pick(const ovl_gpu_model *g, const ovl_rule *rule, ovl_sweep_config limit,
                             bool insist) {
    ovl_sweep_config configs[OVL_MOST_CONFIGS];
    ovl_cuda_configs(g, rule, &limit, &(ovl_box){.hi = {16384, 16384, 1}}, insist, configs);
    return *configs;
}

/* The newest architecture that NVRTC knows, up to this one. */
static int known_arch(int arch) {
    char target[128];
    OK(ovl_nvrtc_target(arch, target, sizeof target));
    return (int)strtol(strrchr(target, '_') + 1, NULL, 10);
}

/* Whether any kernel of the model's config, or of the next lighter one, has a stack. */
static bool has_stack(const ovl_gpu_model *g, int which, ovl_type real, bool tested, bool lighter) {
    const ovl_rule *rule = rule_of(&samples[which], real);
    ovl_sweep_config c = pick(g, rule, (ovl_sweep_config){OVL_MOST_STEPS, .tested = tested}, false);
    if (lighter) {
        ovl_fit fit = {c.depth, c.lane_cells, c.warp_steps, true};
        ovl_fused_lighten(rule, &c, 0, &fit);
        c = (ovl_sweep_config){fit.depth, fit.lane_cells, fit.warp_steps, c.shared_bytes, tested};
    }
    c.mixed = real == OVL_F32;
    ck_assert(c.depth > 1 || which == WAVE);
    int programs = ovl_cuda_programs(rule, &c);
    ck_assert_int_ge(programs, 1 + (1 + tested) * (1 + (c.depth > 1)));
    ovl_blob log = {0};
    OK(compile(g->arch, rule, &c, NULL, &log));
    int kernels = 1 + programs; /* one of them tests the residual */
    /* A function that was not inlined has a line too, which must not stand in for its caller's. */
    bool spilled = occurrences(log.data, "bytes stack frame") != kernels ||
                   occurrences(log.data, " 0 bytes stack frame, 0 bytes spill") != kernels;
    note("sm_%d, sample %d, %s, residual %d: depth %d, shape %dx%d\n%s", g->arch, which,
         ovl_type_name(real), tested, c.depth, c.lane_cells, c.warp_steps, spilled ? log.data : "");
    ovl_blob_free(&log);
    return spilled;
}

/* The model counts registers as CUDA 13 does. With an older compiler a plan may compile twice. */
static bool spills(const ovl_gpu_model *g, int which, ovl_type real, bool tested) {
    int version;
    OK(ovl_nvrtc_version(&version));
    return has_stack(g, which, real, tested, false) &&
           (version >= 13000 || has_stack(g, which, real, tested, true));
}

/* A rule with the residual also has the kernels without, and takes twice as long to compile. */
TEST(five_points_do_not_spill_on_any_family) {
    int spilled = 0;
    for (int i = 0; i < GPUS && known_arch(gpus[i].arch) == gpus[i].arch; i++) {
        bool both = !is_quick();
        if (both || i % 2 == 0)
            spilled += spills(&gpus[i], FIVE_POINTS, OVL_F64, both && i == T4);
        if (both || i % 2 == 1)
            spilled += spills(&gpus[i], FIVE_POINTS, OVL_F32, i == H100);
    }
    ovl_gpu_model newest = gpus[GPUS - 1];
    newest.arch = known_arch(FUTURE_ARCH);
    if (newest.arch / 10 > gpus[GPUS - 1].arch / 10 ||
        (newest.arch > gpus[GPUS - 1].arch && !is_quick()))
        spilled += spills(&newest, FIVE_POINTS, OVL_F64, false);
    ck_assert_int_eq(spilled, 0);
}

TEST(boxes_and_several_fields_do_not_spill) {
    int spilled = spills(&gpus[H100], WEIGHTED_BOX, OVL_F64, false);
    if (!is_quick()) {
        spilled += spills(&gpus[H100], BOX_WITH_INPUT, OVL_F64, false);
        spilled += spills(&gpus[H100], WAVE, OVL_F32, false);
    }
    ck_assert_int_eq(spilled, 0);
}

/* Before sm_90 the threads fill the ring themselves. */
TEST(seven_points_compile_for_any_family) {
    for (int i = 0; i < GPUS && known_arch(gpus[i].arch) == gpus[i].arch; i++) {
        if (is_quick() && i != T4 && i != H100)
            continue;
        const ovl_rule *rule = describe(
            spec_on(3,
                    OVL_STENCIL(.rule = "u_next = 0.16 * (u(-1, 0, 0) + u(1, 0, 0) + u(0, -1, 0) + "
                                        "u(0, 1, 0) + u(0, 0, -1) + u(0, 0, 1));"),
                    OVL_F64));
        ovl_sweep_config configs[OVL_MOST_CONFIGS];
        ovl_cuda_configs(&gpus[i], rule, &(ovl_sweep_config){OVL_MOST_STEPS},
                         &(ovl_box){.hi = {512, 512, 512}}, false, configs);
        ck_assert(configs->depth > 1 || gpus[i].f64_cost > 2);
        ovl_blob log = {0};
        OK(compile(gpus[i].arch, rule, configs, NULL, &log));
        ck_assert_int_gt(occurrences(log.data, "ovl_sliced"), 0);
        ovl_blob_free(&log);
    }
}

TEST(a_rule_of_i64_compiles_in_a_plane_and_in_a_volume) {
    for (int axes = 2; axes <= 3; axes++) {
        const char *text = axes == 2 ? "u_next = abs(u(-1, 1)) / 3 ^ u(1, -1);"
                                     : "u_next = u(-1, 0, 1) + u(0, 1, -1);";
        const ovl_rule *rule = describe(spec_on(axes, OVL_STENCIL(.rule = text), OVL_I64));
        ovl_sweep_config configs[OVL_MOST_CONFIGS];
        ovl_cuda_configs(&gpus[H100], rule, &(ovl_sweep_config){2, .tested = !is_quick()},
                         &(ovl_box){.hi = {2048, 2048, axes == 2 ? 1 : 64}}, true, configs);
        ovl_blob log = {0};
        OK(compile(90, rule, configs, NULL, &log));
        ck_assert_int_gt(occurrences(log.data, axes == 2 ? "ovl_fused" : "ovl_sliced"), 0);
        ovl_blob_free(&log);
    }
}

/* A GPU newer than the compiler gets PTX, which is text and so shows the arithmetic. */
TEST(an_f32_rule_is_neither_contracted_nor_widened) {
    const ovl_rule *rule = rule_of(
        &(sample) { OVL_RULE(u_next = 0.1 * u(1, 1) + 0.7 * floor(u(0, -1));) }, OVL_F32);
    ovl_sweep_config config = pick(&gpus[H100], rule, (ovl_sweep_config){2, 4}, true);
    ck_assert_int_eq(config.depth, 2);
    ovl_blob code = {0};
    OK(compile(FUTURE_ARCH, rule, &config, &code, NULL));
    ck_assert_int_gt(occurrences(code.data, "mul.rn.f32"), 0);
    ck_assert_int_gt(occurrences(code.data, "cvt.rmi.f32.f32"), 0);
    ck_assert_int_eq(occurrences(code.data, "fma.rn"), 0);
    ck_assert_int_eq(occurrences(code.data, "cvt.rmi.f64.f64"), 0);
    ovl_blob_free(&code);
}

/* Planning relies on this to keep such a rule's fused kernel from the compiler. */
TEST(the_single_sweep_alone_shows_an_offset_that_depends_on_the_data) {
    const ovl_rule *rule =
        rule_of(&(sample){"u_next = u(0, u(1, 0) > 0 ? -3 : 3) + u(-3, 0);"}, OVL_F64);
    ck_assert(ovl_rule_hides_offsets(rule));
    ovl_sweep_config config = pick(&gpus[H100], rule, (ovl_sweep_config){3}, true);
    ck_assert_int_gt(config.lane_cells, 0);
    config.no_fused = true;
    ovl_blob log = {0};
    OK(compile(90, rule, &config, NULL, &log));
    ck_assert_int_eq(occurrences(log.data, "ovl_fused"), 0);
    ck_assert_int_eq(occurrences(log.data, "bytes stack frame"), 3);
    ck_assert_int_eq(occurrences(log.data, " 0 bytes stack frame"), 2);
    ovl_blob_free(&log);

    rule = rule_of(&samples[FIVE_POINTS], OVL_F64);
    ck_assert(!rule->usage.computes_offsets);
    ovl_rule_destroy(rule);
}

TEST(a_near_offset_that_depends_on_the_data_stays_in_registers) {
    const ovl_rule *rule =
        rule_of(&(sample){"int d = u(0, 0) > 0 ? -1 : 1; u_next = u(d, 0) + u(0, -d);"}, OVL_F32);
    ck_assert(ovl_rule_selects_reads(rule));
    ovl_sweep_config config = pick(&gpus[H100], rule, (ovl_sweep_config){2, 4, 1}, true);
    ovl_blob log = {0};
    OK(compile(90, rule, &config, NULL, &log));
    ck_assert_int_gt(occurrences(log.data, "ovl_fused"), 0);
    ck_assert_int_eq(occurrences(log.data, " 0 bytes stack frame"),
                     occurrences(log.data, "bytes stack frame"));
    ovl_blob_free(&log);
}

TEST(a_mistake_is_reported_once_with_its_line) {
    const ovl_rule *rule = rule_of(&(sample){"real a = u(1, 0);\nu_next = a + mistake;"}, OVL_F64);
    ovl_sweep_config config = pick(&gpus[H100], rule, (ovl_sweep_config){4}, true);
    ck_assert_int_eq(config.depth, 4);
    ck_assert_int_eq(compile(90, rule, &config, NULL, NULL), OVL_ERR_COMPILE);
    ck_assert_msg(occurrences(ovl_error_message(), "error:") == 1 &&
                      strstr(ovl_error_message(), "rule(2): error: identifier \"mistake\""),
                  "%s", ovl_error_message());
}

int main(void) {
    setenv("CUDA_CACHE_DISABLE", "1", 1); /* from the driver's cache, NVRTC returns no log */
    return run_unit_tests();
}
