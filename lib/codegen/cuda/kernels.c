/* Loads and launches a rule's kernels. */
#include "codegen/cuda/blocks.h"
#include "codegen/cuda/compiler.h"
#include "codegen/cuda/model.h"
#include "codegen/cuda/sample.h"
#include "codegen/cuda/source.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    NEARLY_ALL_REGISTERS = 248,
    SPARE_STACK_BYTES = 64,
    LEAN_BYTES =
        4 << 10, /* single steps need the rest as a cache; it holds the bins of a measure */
    TALLEST_SPAN = 512,
    AMPLE_BYTES = 64 << 10,
    USUAL_TILED = 8 /* cells along each side of a patch that a block should be able to take */
};

typedef struct {
    ovl_cuda_kernel code;
    int threads;
    bool has_tiled;
    ovl_sweep_config config;
    ovl_resources has;
} kernel;

typedef struct {
    const ovl_rule *rule;
    ovl_sweep_config config;
    void *modules[OVL_MOST_PROGRAMS];
    kernel of[OVL_FUSED_SWEEP + 1][2]; /* by their fast sweep, and whether they are tested */
    ovl_cuda_kernel test_residual, deliver_totals;
} cuda_kernels;

/* A volume's kernel counts the bytes across its span in int. */
static bool is_fast_on(const ovl_view *array, int axes, bool interleaved) {
    return array->stride[0] == array->cell_bytes && array->stride[1] % OVL_CHUNK_BYTES == 0 &&
           array->stride[1] <= (axes < OVL_AXES ? INT32_MAX : INT32_MAX / TALLEST_SPAN) &&
           (axes < OVL_AXES || array->stride[2] % OVL_CHUNK_BYTES == 0) &&
           ((uintptr_t)array->data + array->offset) % OVL_CHUNK_BYTES == 0;
}

static int list_configs(const ovl_device *device, const ovl_rule *rule,
                        const ovl_sweep_config *limit, const ovl_box *tile, bool insist,
                        ovl_sweep_config configs[OVL_MOST_CONFIGS]) {
    return ovl_cuda_configs(ovl_cuda_gpu(device), rule, limit, tile, insist, configs);
}

static int list_rivals(const ovl_device *device, const ovl_rule *rule,
                       const ovl_sweep_config *limit, const ovl_box *tile,
                       ovl_sweep_config configs[OVL_MOST_CONFIGS]) {
    return ovl_cuda_rivals(ovl_cuda_gpu(device), rule, limit, tile, configs);
}

static ovl_marching marching(const ovl_device *device, const ovl_rule *rule,
                             const ovl_sweep_config *config) {
    return ovl_cuda_marching(ovl_cuda_gpu(device), rule, config);
}

static ovl_status name_target(const ovl_device *device, char target[OVL_TARGET_BYTES]) {
    return ovl_nvrtc_target(ovl_cuda_gpu(device)->arch, target, OVL_TARGET_BYTES);
}

static ovl_status compile(const ovl_device *device, const ovl_rule *rule, double timeout,
                          ovl_program *program) {
    int arch = ovl_cuda_gpu(device)->arch;
    return program->is_sample ? ovl_nvrtc_ptx(arch, &program->source, &program->code)
                              : ovl_nvrtc_compile(arch, &program->source, &program->code, NULL);
}

/* A block gets at least `least` bytes, and up to `wanted` if that costs no resident block. */
static ovl_status give_shared(const ovl_gpu_model *gpu, int64_t least, int64_t wanted, kernel *k) {
    int resident;
    least = ovl_min(least, gpu->shared_bytes);
    OVL_TRY(ovl_cuda_kernel_resident(&k->code, k->threads, (int)least, &resident));
    int64_t free =
        (gpu->shared_bytes / ovl_max(resident, 1) - OVL_RESERVED_BYTES) & -OVL_RESERVED_BYTES;
    k->has.shared_bytes = (int)ovl_max(least, ovl_min(wanted, free));
    k->has.slots = resident * gpu->multiprocessors;
    return OVL_OK;
}

/* Some maths functions and a rule's own arrays need a stack in any kernel. Much more than that,
 * with registers to spare, is a window that an offset from the data indexes: no depth cures that.
 */
static void find_spills(const cuda_kernels *all, const ovl_cuda_kernel *k, bool fused,
                        ovl_fit *fit) {
    int extra = k->stack_bytes - all->of[OVL_NO_FAST_SWEEP]->code.stack_bytes;
    bool spills = extra > 0 && k->registers >= NEARLY_ALL_REGISTERS;
    if (ovl_is_volume(all->rule)) {
        ovl_sliced_lighten(all->rule, &all->config, extra, fit);
        return;
    }
    if (spills && extra <= ovl_bearable_spills(all->rule, &all->config, fused))
        return;
    if (spills && fused)
        ovl_fused_lighten(all->rule, &all->config, extra, fit);
    else if (spills)
        *fit = (ovl_fit){.depth = 1};
    else if (extra > SPARE_STACK_BYTES)
        *fit = (ovl_fit){.depth = fit->depth};
}

static ovl_status load_program(ovl_device *device, cuda_kernels *all, int program,
                               const ovl_blob *code, ovl_fit *fit) {
    const ovl_gpu_model *gpu = ovl_cuda_gpu(device);
    const ovl_rule *rule = all->rule;
    ovl_cuda_program it = ovl_cuda_program_of(rule, &all->config, program);
    kernel *k = &all->of[it.sweep][it.tested];
    const ovl_sweep_config *config = &k->config;
    *k = (kernel){.threads = it.threads,
                  it.has_tiled,
                  it.config,
                  {rule, config, it.sweep, .multiprocessors = gpu->multiprocessors}};
    int64_t least = ovl_tiled_bytes(rule, config->depth, OVL_WARP, OVL_WARP / 2);
    if (it.sweep == OVL_SINGLE_SWEEP)
        least = ovl_max(ovl_tiled_bytes(rule, 1, USUAL_TILED, USUAL_TILED), LEAN_BYTES);
    if (it.sweep >= OVL_SHALLOW_SWEEP) {
        ovl_resources_fuse(&k->has, gpu);
        least = k->has.layout.shared_bytes;
        if (least > gpu->shared_bytes) { /* the config is another rank's */
            if (ovl_is_volume(rule))
                ovl_sliced_reject(rule, &all->config, fit);
            else
                ovl_fused_lighten(rule, &all->config, 0, fit);
            return OVL_OK;
        }
    }
    OVL_TRY(ovl_cuda_module_load(device, code->data, &all->modules[program]));
    OVL_TRY(ovl_cuda_kernel_find(device, all->modules[program], it.name, &k->code));
    if ((it.sweep == OVL_SINGLE_SWEEP && it.tested <= config->tested) ||
        it.sweep == OVL_FUSED_SWEEP)
        find_spills(all, &k->code, it.sweep == OVL_FUSED_SWEEP, fit);
    k->has.global_scratch = it.sweep ? 0 : ovl_cuda_global_scratch(rule, config);
    if (k->has.global_scratch)
        return give_shared(gpu, sizeof(int), 0, k);
    return give_shared(
        gpu, least,
        it.sweep == OVL_SINGLE_SWEEP || (it.sweep && ovl_is_volume(rule)) ? 0 : AMPLE_BYTES, k);
}

static ovl_status load(ovl_device *device, const ovl_rule *rule, const ovl_sweep_config *config,
                       const ovl_program *programs, void **kernels, ovl_fit *fit) {
    int64_t least = ovl_tiled_bytes(rule, config->depth, 1, 1);
    int64_t most =
        ovl_max(ovl_cuda_gpu(device)->shared_bytes, ovl_cuda_global_scratch(rule, config));
    if (least > most)
        return OVL_FAIL(OVL_ERR_UNAVAILABLE,
                        "the rule has too many fields for its reach: one cell's neighbours take "
                        "%" PRId64 " bytes, and a block of this GPU has %" PRId64,
                        least, most);
    cuda_kernels *all = *kernels = calloc(1, sizeof *all);
    OVL_TRY(OVL_ALLOCATED(all));
    all->rule = rule;
    all->config = *config;
    for (int p = 0; p < ovl_cuda_programs(rule, config) && (!p || fit->fast); p++)
        OVL_TRY(load_program(device, all, p, &programs[p].code, fit));
    if (rule->total_count)
        OVL_TRY(ovl_cuda_kernel_find(device, *all->modules, "ovl_deliver_totals",
                                     &all->deliver_totals));
    return ovl_cuda_kernel_find(device, *all->modules, "ovl_test_residual", &all->test_residual);
}

static void unload(ovl_device *device, void *kernels) {
    cuda_kernels *all = kernels;
    for (int p = 0; p < OVL_MOST_PROGRAMS; p++)
        ovl_cuda_module_unload(device, all->modules[p]);
    free(all);
}

static ovl_status launch_blocks(ovl_device *device, const kernel *k, const ovl_sweep *sweep,
                                void *blocks, int64_t count, int shared_bytes, void *stream) {
    return count ? ovl_cuda_kernel_launch(device, &k->code, count, k->threads, shared_bytes,
                                          (void *[]){(void *)&sweep->pass, blocks}, stream)
                 : OVL_OK;
}

/* NCCL needs whole multiprocessors. Fewer blocks alone leave those only if each fills one. */
static ovl_status launch_wave(ovl_device *device, const kernel *k, const ovl_sweep *sweep,
                              void *blocks, int64_t count, void *stream) {
    int spared = ovl_sweep_leaves(sweep);
    if (spared && count > k->has.multiprocessors - spared && count <= k->has.slots &&
        k->has.slots > k->has.multiprocessors && ovl_cuda_gpu(device)->launches_early)
        return ovl_cuda_kernel_launch_sparing(device, &k->code, spared, count, k->threads,
                                              k->has.shared_bytes,
                                              (void *[]){(void *)&sweep->pass, blocks}, stream);
    return launch_blocks(device, k, sweep, blocks, count, k->has.shared_bytes, stream);
}

static ovl_fast_sweep sweep_for(const cuda_kernels *all, const ovl_pass *pass) {
    const kernel *shallow = &all->of[OVL_SHALLOW_SWEEP][pass->tested];
    const kernel *partial = &all->of[OVL_PARTIAL_SWEEP][pass->tested];
    if (!ovl_is_volume(all->rule) && !ovl_cuda_fuses(all->rule, pass->steps))
        return OVL_SINGLE_SWEEP;
    if (shallow->code.function && pass->steps <= shallow->config.depth)
        return OVL_SHALLOW_SWEEP;
    return partial->code.function && pass->steps % partial->config.warp_steps ? OVL_PARTIAL_SWEEP
                                                                              : OVL_FUSED_SWEEP;
}

static ovl_status launch_tiled(ovl_device *device, const cuda_kernels *all, ovl_sweep sweep,
                               const ovl_box *boxes, int count, void *stream) {
    const kernel *k = all->of[OVL_NO_FAST_SWEEP];
    ovl_blocks blocks = {0};
    sweep.boxes = boxes;
    sweep.count = count;
    return launch_blocks(device, k, &sweep, &blocks, ovl_blocks_plan(&k->has, &sweep, &blocks),
                         k->has.shared_bytes, stream);
}

static ovl_status launch_sliced(ovl_device *device, const cuda_kernels *all, const kernel *k,
                                const ovl_sweep *sweep, void *stream) {
    ovl_box fast[OVL_LAUNCH_BOXES], layers[OVL_SIDES];
    int count = 0;
    for (int b = 0; b < sweep->count; b++) {
        fast[count] = sweep->boxes[b];
        int tiled = ovl_sweep_divide(
            &k->config, sweep, ovl_cuda_grain(all->rule, sweep->pass.steps), &fast[count], layers);
        count += ovl_box_cells(&fast[count]) > 0;
        if (tiled)
            OVL_TRY(launch_tiled(device, all, *sweep, layers, tiled, stream));
    }
    if (!count)
        return OVL_OK;
    ovl_volume_blocks blocks = {0};
    int slots = ovl_blocks_slots(&k->has, sweep);
    int64_t stacks =
        ovl_stacks_plan(&k->has.stack, &sweep->pass, fast, count, slots, &blocks, &(double){0});
    OVL_TRY(ovl_maps_make(&k->has.maps, all->rule, &sweep->pass, &blocks));
    /* Long stacks that waited for a place would take the exchange's, so they get a later launch. */
    int64_t long_stacks = blocks.count > 1 ? blocks.stacks[1].first : stacks;
    int64_t first = ovl_sweep_leaves(sweep) && k->has.stack.longest > 1 && long_stacks >= slots
                        ? slots
                        : stacks;
    OVL_TRY(launch_wave(device, k, sweep, &blocks, first, stream));
    for (int s = 0; s < blocks.count; s++)
        blocks.stacks[s].first -= (int)first;
    return launch_blocks(device, k, sweep, &blocks, stacks - first, k->has.shared_bytes, stream);
}

/* The blocks that a fused kernel has no sweep for come first, and get a launch of their own. */
static ovl_status launch(ovl_device *device, void *kernels, const ovl_sweep *sweep, void *stream) {
    const cuda_kernels *all = kernels;
    bool measures = sweep->pass.changes;
    const kernel *k = &all->of[sweep_for(all, &sweep->pass)][sweep->pass.tested || measures];
    if (ovl_is_volume(all->rule) && k->code.function)
        return launch_sliced(device, all, k, sweep, stream);
    if (!measures && (!k->code.function || !ovl_blocks_can_be_fast(&k->has, sweep)))
        k = all->of[OVL_NO_FAST_SWEEP];
    ovl_blocks blocks = {0};
    int64_t count = ovl_blocks_plan(&k->has, sweep, &blocks);
    int64_t apart = k->has_tiled ? 0 : blocks.group_count ? blocks.group->first : count;
    OVL_TRY(launch_blocks(device, all->of[OVL_NO_FAST_SWEEP], sweep, &blocks, apart,
                          k->has.shared_bytes, stream));
    for (int g = 0; g < blocks.group_count; g++)
        blocks.group[g].first -= (int)apart;
    return launch_wave(device, k, sweep, &blocks, count - apart, stream);
}

static ovl_status test_residual(ovl_device *device, void *kernels, ovl_control *control, int offset,
                                int steps, void *stream) {
    return ovl_cuda_kernel_launch(device, &((const cuda_kernels *)kernels)->test_residual, 1, 1, 0,
                                  (void *[]){&control, &offset, &steps}, stream);
}

static ovl_status deliver_totals(ovl_device *device, void *kernels, ovl_control *control, int steps,
                                 int which, void *stream) {
    return ovl_cuda_kernel_launch(device, &((const cuda_kernels *)kernels)->deliver_totals, 1, 1, 0,
                                  (void *[]){&control, &steps, &which}, stream);
}

const ovl_codegen ovl_cuda_codegen = {
    .splits_weights = true,
    .is_fast_on = is_fast_on,
    .configs = list_configs,
    .rivals = list_rivals,
    .can_measure = ovl_single_can_measure,
    .grain = ovl_cuda_grain,
    .marching = marching,
    .programs = ovl_cuda_programs,
    .write = ovl_cuda_write,
    .target = name_target,
    .compile = compile,
    .wants_sample = ovl_sample_is_wanted,
    .count_sample = ovl_sample_count,
    .load = load,
    .unload = unload,
    .launch = launch,
    .test_residual = test_residual,
    .deliver_totals = deliver_totals,
};
