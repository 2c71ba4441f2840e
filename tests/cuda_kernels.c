/* What can be shown of the GPU's sweeps with no GPU: they compile, and launches cover the tile. */
#include "device/cuda_bands.h"
#include "device/cuda_compiler.h"
#include "harness.h"
#include "model.h"
#include "stencil/rule.h"

#include <stdlib.h>

static void compile(int arch, model_rule which, ovl_sweep_spec spec, ovl_blob *code,
                    ovl_blob *log) {
    ovl_rule rule = {(char *)model_rule_text[which], "u", OVL_ALL_SIDES(1)};
    ovl_blob source = {0};
    OK(ovl_rule_source(&rule, &ovl_cuda_sweeps, &spec, &source));
    OK(ovl_nvrtc_compile(arch, &source, code, log));
    ovl_blob_free(&source);
}

static int occurrences(const char *text, const char *words) {
    int count = 0;
    for (; (text = strstr(text, words)); text++)
        count++;
    return count;
}

START_TEST(the_usual_depths_compile_without_spills) {
    const int archs[] = {75, 80, 90};
    for (int i = 0; i < 4 * COUNT(archs); i++) {
        ovl_sweep_spec spec = {.real = i % 2 ? OVL_F32 : OVL_F64, .tested = i / 2 % 2};
        spec.depth = ovl_cuda_sweeps.usual_depth(spec.real, spec.tested, INT64_MAX);
        ovl_blob code = {0}, log = {0};
        compile(archs[i / 4], FIVE_POINTS, spec, &code, &log);
        ck_assert_msg(occurrences(log.data, " 0 bytes spill stores") == (spec.tested ? 4 : 2),
                      "%.1500s", log.data);
        ovl_blob_free(&code);
        ovl_blob_free(&log);
    }
}
END_TEST

/* A GPU newer than the compiler gets PTX, which is text and so shows the arithmetic. */
START_TEST(an_f32_rule_is_neither_contracted_nor_widened) {
    ovl_blob code = {0};
    compile(990, SKEWED_BOX, (ovl_sweep_spec){OVL_F32, 2, false}, &code, NULL);
    ck_assert_int_gt(occurrences(code.data, "mul.rn.f32"), 0);
    ck_assert_int_eq(occurrences(code.data, "fma.rn"), 0);
    ck_assert_int_eq(occurrences(code.data, ".f64"), 0);
    ovl_blob_free(&code);
}
END_TEST

static void count_visits(const ovl_patch_shape *shape, const ovl_sweep *sweep, char *visits) {
    ovl_bands bands;
    int64_t blocks = ovl_bands_plan(shape, sweep, &bands);
    for (int block = 0, b = 0; block < blocks; block++) {
        b += b + 1 < bands.count && block == bands.band[b + 1].first;
        const ovl_band *band = &bands.band[b];
        int x0 = band->lo[0] + (block - band->first) % band->across * shape->grain.width;
        int y0 = band->lo[1] + (block - band->first) / band->across * band->rows;
        ck_assert(x0 % shape->grain.align == 0 && x0 < band->hi[0] && y0 < band->hi[1]);
        ck_assert(band->rows * shape->grain.align <= OVL_MOST_TERMS);
        for (int y = y0; y < y0 + band->rows && y < band->hi[1]; y++)
            for (int x = x0; x < x0 + shape->grain.width && x < band->hi[0]; x++)
                visits[y * sweep->pass.size[0] + x]++;
    }
}

START_TEST(patches_cover_each_cell_once) {
    draw_seed(1);
    for (int round = 0; round < 300; round++) {
        ovl_sweep_spec spec = {draw(OVL_F64, OVL_F32), draw(1, ovl_cuda_sweeps.most_depth)};
        ovl_patch_shape shape = {ovl_cuda_sweeps.grain(&spec), spec.depth, spec.depth == 1 ? 4 : 0,
                                 draw(1, 40)};
        int width = draw(1, round % 2 ? 600 : 40), height = draw(1, round % 3 ? 2500 : 30);
        ovl_box box = {.hi = {width, height, 1}};
        ovl_sweep sweep = {.pass = {.size = {width, height}}, .boxes = &box, .count = 1};
        for (int side = 0; side < 4; side++)
            sweep.pass.frame[side / 2][side % 2] = draw(0, 1) ? &box : NULL;
        char *visits = calloc(width, height);
        count_visits(&shape, &sweep, visits);
        for (int i = 0; i < width * height; i++)
            if (visits[i] != 1)
                ck_abort_msg("round %d: cell %d has %d visits", round, i, visits[i]);
        free(visits);
    }
}
END_TEST

int main(void) {
    const TTest *tests[] = {
        the_usual_depths_compile_without_spills,
        an_f32_rule_is_neither_contracted_nor_widened,
        patches_cover_each_cell_once,
        NULL,
    };
    setenv("CUDA_CACHE_DISABLE", "1", 1); /* from the driver's cache, NVRTC returns no log */
    return run_alone(tests);
}
