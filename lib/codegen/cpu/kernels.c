/* Sizes and loads a rule's kernels for the CPU, and hands patches to the threads. */
#include "codegen/cpu/compiler.h"
#include "codegen/cpu/rings.h"
#include "codegen/cpu/sleef.h"
#include "core/arithmetic.h"
#include "kernels/embedded.h"

#include <dlfcn.h>
#include <errno.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LINE = OVL_CPU_LINE,
    MOST_RING_BYTES = 64 << 20, /* of a thread, however many steps were asked for */
    TILED_BYTES = 128 << 10,    /* for a small rule; others have too many bytes in a cell */
    PATCHES_A_THREAD = 4,
    PLENTY_A_THREAD = 16,
    WORTH_THREADS_UPDATES = 1 << 16
};

typedef void (*sweep_fn)(const ovl_pass *pass, ovl_patch patch, char *scratch,
                         ovl_control *findings, const void *loops);

enum { TILED, FAST, PROGRAMS };

typedef struct {
    const ovl_rule *rule;
    ovl_sweep_config config;
    int fds[PROGRAMS]; /* these stay open, as the loader knows each object by its number */
    void *libraries[PROGRAMS];
    sweep_fn fast, tiled;
    const void *loops; /* of the stages, if they are apart */
    void (*test_residual)(ovl_control *control, int offset, int steps);
    void (*deliver_totals)(ovl_control *control, int steps, int which);
    int64_t tiled_bytes;
    ovl_memory scratch;
} cpu_kernels;

/* A box in equal patches. Columns that are too few for another one join the last. */
typedef struct {
    ovl_box box;
    sweep_fn sweep;
    int size[OVL_AXES];
    int least;
} band;

static bool is_fast_on(const ovl_view *array, int axes, bool interleaved) {
    return interleaved || array->stride[0] == array->cell_bytes;
}

/* On a small tile, a deep pass would leave too many cells to the tiled kernel, or repeat too many
 * in the halo. Several stages have longer rings, and so smaller patches. */
static int usual_depth(const ovl_rule *rule, const ovl_box *tile) {
    static const struct depths {
        int large_side, on_large, on_small, staged;
    } plane = {750, 16, 8, 8}, volume = {128, 6, 4, 4};
    const struct depths *depths = ovl_is_volume(rule) ? &volume : &plane;
    bool large = true;
    for (int a = 0; a <= ovl_march_axis(rule); a++)
        large &= ovl_box_length(tile, a) >= depths->large_side;
    int depth =
        (large ? depths->on_large : depths->on_small) / (int)ovl_max(ovl_rule_farthest(rule), 1);
    if (rule->staged)
        depth = (int)ovl_min(depth, depths->staged);
    while (ovl_is_volume(rule) && depth > 1 &&
           ovl_rings_of(rule, depth).largest[1] < 2 * ovl_rule_spread(rule, 1, depth))
        depth--;
    return depth;
}

/* The depths beside the usual one are for tuning. */
static int list_configs(const ovl_device *device, const ovl_rule *rule,
                        const ovl_sweep_config *config, const ovl_box *tile, bool insist,
                        ovl_sweep_config configs[OVL_MOST_CONFIGS]) {
    static const int quarters[] = {4, 2, 8, 3, 6, 1}; /* of the usual depth */
    int64_t cells = ovl_box_cells(tile), usual = usual_depth(rule, tile);
    int deepest = config->depth;
    while (ovl_is_volume(rule) && deepest > 1 &&
           ovl_rings_of(rule, deepest).bytes > MOST_RING_BYTES)
        deepest--;
    int count = 0;
    for (int i = 0; i < OVL_COUNT(quarters); i++) {
        int depth = insist ? deepest : (int)ovl_min(ovl_max(usual * quarters[i] / 4, 1), deepest);
        bool listed = false;
        for (int f = 0; f < count; f++)
            listed |= configs[f].depth == depth;
        if (listed)
            continue;
        configs[count++] =
            (ovl_sweep_config){depth, .tested = config->tested, .only_tiled = config->only_tiled,
                               .seconds = 1e-9 * (double)cells * depth / device->threads};
    }
    return count;
}

static int count_programs(const ovl_rule *rule, const ovl_sweep_config *config) {
    return config->only_tiled ? FAST : PROGRAMS;
}

/* kernels/cpu/rows.c has the terms. */
static bool is_apart(const ovl_rule *rule) {
    return rule->staged || rule->field_count > 4 || rule->stages->boxed || rule->table_count ||
           rule->total_count || ovl_rings_interleaved(rule);
}

static int line_cells(const ovl_rule *rule) {
    return LINE / ovl_rule_widest_bytes(rule);
}

/* gcc vectorises a block only if it fills a vector of the narrowest type, such as a mask's. */
static int block_of(const ovl_rule *rule, int lines) {
    int64_t block = ovl_min((int64_t)lines * line_cells(rule), OVL_LONGEST_BLOCK);
    for (int f = 0; f < rule->field_count; f++)
        block = ovl_max(block, LINE / rule->fields[f].bytes);
    return (int)block;
}

static ovl_grain grain(const ovl_rule *rule, int steps) {
    return (ovl_grain){.chunk = 1,
                       .rows = 1,
                       .start = line_cells(rule),
                       .least = block_of(rule, ovl_is_volume(rule) ? 1 : 4),
                       .to_the_walls = ovl_rings_take_walls(rule)};
}

/* A loop that is apart also takes the tiled sweep's short rows, so its blocks are short. */
static ovl_status write_program(const ovl_rule *rule, const ovl_sweep_config *config, int program,
                                ovl_blob *source) {
    OVL_TRY(ovl_blob_append(source,
                            "#define OVL_APART %d\n#define OVL_BLOCK %d\n#define OVL_LINE %d\n"
                            "#define OVL_LINE_CELLS %d\n%s%s",
                            is_apart(rule),
                            is_apart(rule) ? block_of(rule, 1) : grain(rule, 1).least, LINE,
                            line_cells(rule), ovl_sleef_text(), ovl_embedded_cpu_rows));
    if (program == TILED)
        return ovl_blob_append(source, "%s%s%s", ovl_embedded_tiled, ovl_embedded_cpu_tiled,
                               ovl_embedded_residual);
    OVL_TRY(ovl_rings_write(rule, config->depth, source));
    return ovl_blob_append(source, "%s", ovl_embedded_cpu_fast);
}

static void unload(ovl_device *device, void *kernels) {
    cpu_kernels *k = kernels;
    ovl_memory_release(device, &k->scratch);
    for (int p = 0; p < PROGRAMS; p++) {
        if (k->libraries[p])
            dlclose(k->libraries[p]);
        if (k->fds[p] >= 0)
            close(k->fds[p]);
    }
    free(k);
}

/* From a file in memory, which works with no cache and where folders are mounted noexec. */
static ovl_status open_program(cpu_kernels *k, int p, const ovl_blob *code) {
    k->fds[p] = memfd_create("overlap-rule", MFD_CLOEXEC);
    if (k->fds[p] < 0 || !ovl_blob_write(code, k->fds[p]))
        return OVL_FAIL(OVL_ERR_DEVICE, "cannot load the compiled rule: %s", strerror(errno));
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", k->fds[p]);
    k->libraries[p] = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!k->libraries[p])
        return OVL_FAIL(OVL_ERR_COMPILE, "cannot load the compiled rule: %s", dlerror());
    ovl_sleef_give(k->libraries[p]);
    return OVL_OK;
}

static ovl_status find(void *library, const char *name, void *function) {
    void *entry = dlsym(library, name);
    if (!entry)
        return OVL_FAIL(OVL_ERR_COMPILE, "cannot load the compiled rule: %s", dlerror());
    memcpy(function, &entry, sizeof entry);
    return OVL_OK;
}

static ovl_status load(ovl_device *device, const ovl_rule *rule, const ovl_sweep_config *config,
                       const ovl_program *programs, void **kernels, ovl_fit *fit) {
    cpu_kernels *k = *kernels = calloc(1, sizeof *k);
    OVL_TRY(OVL_ALLOCATED(k));
    *k = (cpu_kernels){rule, *config, {-1, -1}};
    for (int p = 0; p < count_programs(rule, config); p++)
        OVL_TRY(open_program(k, p, &programs[p].code));
    OVL_TRY(find(k->libraries[TILED], "ovl_tiled", &k->tiled));
    OVL_TRY(find(k->libraries[TILED], "ovl_test_residual", &k->test_residual));
    if (rule->total_count)
        OVL_TRY(find(k->libraries[TILED], "ovl_deliver_totals", &k->deliver_totals));
    if (is_apart(rule)) {
        const void *(*loops)(void);
        OVL_TRY(find(k->libraries[TILED], "ovl_loops", &loops));
        k->loops = loops();
    }
    if (k->libraries[FAST])
        OVL_TRY(find(k->libraries[FAST], "ovl_fast", &k->fast));
    k->tiled_bytes = ovl_max(
        is_apart(rule) ? OVL_KEPT_BYTES : TILED_BYTES,
        ovl_tiled_bytes(rule, config->depth, LINE, ovl_is_volume(rule) ? LINE / 8 : LINE / 2));
    int64_t bytes = ovl_max(k->tiled_bytes, ovl_rings_of(rule, config->depth).bytes);
    return ovl_memory_allocate(device, OVL_ON_HOST, ovl_round_up(bytes, LINE) * device->threads,
                               &k->scratch);
}

/* Every patch repeats some slices of the one before, so none is made thin. */
static band fast_band(const cpu_kernels *k, int steps, const ovl_box *box, int threads) {
    const ovl_rule *rule = k->rule;
    ovl_rings rings = ovl_rings_of(rule, k->config.depth);
    band b = {*box, k->fast, {1, 1, 1}, grain(rule, steps).least};
    int axis = ovl_march_axis(rule);
    int64_t abreast = 1, length = ovl_box_length(box, axis);
    for (int a = 0; a < axis; a++) {
        b.size[a] = rings.largest[a];
        if (ovl_is_volume(rule)) /* it has few patches along an axis */
            b.size[a] = (int)ovl_round_up(ovl_piece_of(ovl_box_length(box, a), b.size[a]),
                                          a ? 1 : line_cells(rule));
        abreast *= ovl_divide_up(ovl_box_length(box, a), b.size[a]);
    }
    /* All threads get as many, unless each gets plenty. */
    int64_t pieces = ovl_divide_up(PATCHES_A_THREAD, abreast) * threads;
    if (abreast >= (int64_t)PLENTY_A_THREAD * threads)
        pieces = 1;
    pieces = ovl_min(pieces, ovl_divide_up(length, 4 * ovl_rule_spread(rule, axis, steps) + 1));
    b.size[axis] = (int)ovl_divide_up(length, pieces);
    return b;
}

static int list_bands(const cpu_kernels *k, const ovl_sweep *sweep, int threads, band *bands) {
    const ovl_rule *rule = k->rule;
    int count = 0, steps = sweep->pass.steps;
    for (int b = 0; b < sweep->count; b++) {
        ovl_box fast = sweep->boxes[b], layers[OVL_SIDES];
        int tiled = ovl_sweep_divide(&k->config, sweep, grain(rule, steps), &fast, layers);
        if (ovl_box_cells(&fast))
            bands[count++] = fast_band(k, steps, &fast, threads);
        for (int i = 0; i < tiled; i++, count++) {
            bands[count] = (band){layers[i], k->tiled, .least = 1};
            ovl_tiled_size(rule, steps, &layers[i], k->tiled_bytes, bands[count].size);
        }
    }
    return count;
}

/* Called by all threads. The caller's own one moves messages on between its patches; a failure of
 * that shows when they are waited for. */
static void sweep_band(const cpu_kernels *k, const ovl_sweep *sweep, const band *b, char *scratch,
                       ovl_control *findings) {
    int64_t across = (ovl_box_length(&b->box, 0) - b->least) / b->size[0] + 1;
    int64_t down = ovl_divide_up(ovl_box_length(&b->box, 1), b->size[1]);
    int64_t deep = ovl_divide_up(ovl_box_length(&b->box, 2), b->size[2]);
#pragma omp for schedule(dynamic) nowait
    for (int64_t index = 0; index < across * down * deep; index++) {
        if (sweep->attend && omp_get_thread_num() == 0)
            sweep->attend(sweep->halo);
        ovl_patch patch;
        int64_t place[] = {index % across, index / across % down, index / across / down};
        for (int a = 0; a < OVL_AXES; a++) {
            patch.lo[a] = (int)(b->box.lo[a] + place[a] * b->size[a]);
            patch.hi[a] = (int)ovl_min((int64_t)patch.lo[a] + b->size[a], b->box.hi[a]);
        }
        if (index % across == across - 1)
            patch.hi[0] = (int)b->box.hi[0];
        b->sweep(&sweep->pass, patch, scratch, findings, k->loops);
    }
}

static void work(const cpu_kernels *k, const ovl_sweep *sweep, const band *bands, int count,
                 char *scratch) {
    const ovl_pass *pass = &sweep->pass;
    ovl_control findings = {0};
    fenv_t before = ovl_arithmetic_enter();
    for (int b = 0; b < count; b++)
        sweep_band(k, sweep, &bands[b], scratch, &findings);
    ovl_arithmetic_leave(&before);
#pragma omp critical(ovl_findings)
    {
        ovl_alarms *alarms = &pass->control->alarms;
        alarms->fault = ovl_max(alarms->fault, findings.alarms.fault);
        for (int t = 0; t < pass->steps; t++)
            pass->control->sums[t] += findings.sums[t];
    }
}

static ovl_status launch(ovl_device *device, void *kernels, const ovl_sweep *sweep, void *stream) {
    const cpu_kernels *k = kernels;
    if (sweep->pass.control->alarms.hit)
        return OVL_OK;
    int64_t cells = 0;
    for (int b = 0; b < sweep->count; b++)
        cells += ovl_box_cells(&sweep->boxes[b]);
    int threads = cells * sweep->pass.steps < WORTH_THREADS_UPDATES ? 1 : device->threads;
    band bands[(OVL_SIDES + 1) * OVL_LAUNCH_BOXES];
    int count = list_bands(k, sweep, threads, bands);
    size_t share = k->scratch.bytes / device->threads;
#pragma omp parallel num_threads(threads)
    work(k, sweep, bands, count, (char *)k->scratch.data + omp_get_thread_num() * share);
    return OVL_OK;
}

static ovl_status test_residual(ovl_device *device, void *kernels, ovl_control *control, int offset,
                                int steps, void *stream) {
    ((const cpu_kernels *)kernels)->test_residual(control, offset, steps);
    return OVL_OK;
}

static ovl_status deliver_totals(ovl_device *device, void *kernels, ovl_control *control, int steps,
                                 int which, void *stream) {
    ((const cpu_kernels *)kernels)->deliver_totals(control, steps, which);
    return OVL_OK;
}

const ovl_codegen ovl_cpu_codegen = {
    .is_fast_on = is_fast_on,
    .configs = list_configs,
    .grain = grain,
    .programs = count_programs,
    .write = write_program,
    .target = ovl_cc_target,
    .compile = ovl_cc_compile,
    .load = load,
    .unload = unload,
    .launch = launch,
    .test_residual = test_residual,
    .deliver_totals = deliver_totals,
};
