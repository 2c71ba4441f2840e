/* The first rank of each node gets the rule's code, from the cache or the compiler, and shares it.
 * A rank with another kind of device gets its own. */
#include "comm/requests.h"
#include "stencil/stencil.h"
#include "stencil/timed_cache.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PROGRAMS = OVL_MOST_RIVALS * OVL_MOST_PARTS * OVL_MOST_PROGRAMS };

/* Below this, the launch that it saves is not worth another kernel's compiling. */
#define LEAST_MEASURED (1 << 20) /* cells of a tile */

/* Of all parts of some builds, one after another. */
typedef struct {
    int count, first[OVL_MOST_RIVALS][OVL_MOST_PARTS];
    ovl_program of[MOST_PROGRAMS];
    ovl_key keys[MOST_PROGRAMS];
    bool compiled[MOST_PROGRAMS]; /* by this rank, and not yet in the cache */
} programs;

typedef ovl_fit part_fits[OVL_MOST_PARTS];

static ovl_status write_sources(const ovl_stencil *stencil, const ovl_build *builds, int count,
                                programs *all) {
    char target[OVL_TARGET_BYTES];
    OVL_TRY(stencil->codegen->target(&stencil->grid->context->device, target));
    for (int i = 0; i < count * OVL_MOST_PARTS; i++) {
        int b = i / OVL_MOST_PARTS, part = i % OVL_MOST_PARTS;
        const ovl_rule *rule = ovl_rule_of(stencil, part);
        const ovl_sweep_config *config = &builds[b].kernels->configs[part];
        all->first[b][part] = all->count;
        for (int p = 0; rule && p < stencil->codegen->programs(rule, config); p++) {
            ovl_program *program = &all->of[all->count++];
            program->rule = rule;
            program->is_slowest = p == stencil->codegen->programs(rule, config) - 1;
            OVL_TRY(ovl_source_write(stencil->codegen, rule, config, p, &program->source));
            all->keys[all->count - 1] = ovl_cache_key(target, &program->source);
        }
    }
    return OVL_OK;
}

static ovl_status obtain(const ovl_stencil *stencil, programs *all) {
    ovl_context *context = stencil->grid->context;
    for (int p = 0; p < all->count; p++) {
        ovl_blob_free(&all->of[p].code);
        all->compiled[p] = !ovl_timed_cache_load(context, all->keys[p], &all->of[p].code);
    }
    return ovl_programs_compile(&context->device, context->watch.timeout, all->of, all->count);
}

static ovl_status share(const ovl_stencil *stencil, programs *all) {
    ovl_context *context = stencil->grid->context;
    const ovl_group *node = &context->node;
    ovl_status status = node->rank == 0 ? obtain(stencil, all) : OVL_OK;
    OVL_TRY(ovl_requests_rest(&context->watch, node, "its node's first rank to compile a rule"));
    struct {
        ovl_key keys[MOST_PROGRAMS];
        size_t bytes[MOST_PROGRAMS];
    } offer = {0};
    memcpy(offer.keys, all->keys, sizeof offer.keys);
    for (int p = 0; p < all->count; p++)
        offer.bytes[p] = status ? 0 : all->of[p].code.bytes;
    OVL_TRY(ovl_group_broadcast(node, &offer, sizeof offer, 0));
    for (int p = 0; p < all->count && node->rank && !status; p++)
        status = ovl_blob_allocate(&all->of[p].code, offer.bytes[p]);
    OVL_TRY(ovl_group_agree(&context->world, status));
    for (int p = 0; p < all->count; p++)
        OVL_TRY(ovl_group_broadcast(node, all->of[p].code.data, offer.bytes[p], 0));
    return memcmp(offer.keys, all->keys, sizeof offer.keys) ? obtain(stencil, all) : OVL_OK;
}

static ovl_status try_builds(const ovl_stencil *stencil, const ovl_build *builds, int count,
                             part_fits *fits) {
    ovl_context *context = stencil->grid->context;
    programs all = {0};
    ovl_status status =
        ovl_group_agree(&context->world, write_sources(stencil, builds, count, &all));
    if (!status)
        status = share(stencil, &all);
    for (int i = 0; i < count * OVL_MOST_PARTS && !status; i++) {
        int b = i / OVL_MOST_PARTS, part = i % OVL_MOST_PARTS;
        ovl_kernels *kernels = builds[b].kernels;
        if (ovl_rule_of(stencil, part))
            status = stencil->codegen->load(&context->device, ovl_rule_of(stencil, part),
                                            &kernels->configs[part], all.of + all.first[b][part],
                                            &kernels->of[part], &fits[b][part]);
    }
    for (int p = 0; p < all.count; p++) {
        if (!status && all.compiled[p]) /* code that cannot be loaded would spoil every later run */
            ovl_timed_cache_store(context, all.keys[p], &all.of[p].code);
        ovl_blob_free(&all.of[p].source);
        ovl_blob_free(&all.of[p].code);
    }
    return ovl_group_agree(&context->world, status);
}

/* An automatic depth was chosen for the fast kernels, and is too great for the tiled one. */
static int tiled_depth(const ovl_stencil *stencil, const ovl_rule *rule, int depth) {
    ovl_sweep_config limit = {depth, .only_tiled = true}, configs[OVL_MOST_CONFIGS];
    ovl_box tile = ovl_split_largest(&stencil->grid->split);
    stencil->codegen->configs(&stencil->grid->context->device, rule, &limit, &tile,
                              stencil->asked.config.depth, configs);
    return configs->depth;
}

static void unload_parts(const ovl_stencil *stencil, ovl_kernels *kernels) {
    for (int part = 0; part < OVL_MOST_PARTS; part++) {
        if (kernels->of[part])
            stencil->codegen->unload(&stencil->grid->context->device, kernels->of[part]);
        kernels->of[part] = NULL;
    }
}

void ovl_kernels_unload(const ovl_stencil *stencil, ovl_kernels *kernels) {
    if (kernels)
        unload_parts(stencil, kernels);
    free(kernels);
}

static ovl_fit fit_of(const ovl_sweep_config *config) {
    return (ovl_fit){config->depth, config->lane_cells, config->warp_steps, !config->only_tiled};
}

/* Lowers the configs to what fits, and says whether they are final. The step's parts keep one
 * depth.
 */
static bool settle(const ovl_stencil *stencil, ovl_kernels *kernels, const ovl_fit *fits) {
    int depth = (int)ovl_min(fits[OVL_WHOLE].depth, fits[ovl_main_part(stencil)].depth);
    bool final = true;
    for (int part = 0; part < OVL_MOST_PARTS; part++) {
        ovl_sweep_config *config = &kernels->configs[part];
        ovl_fit built = fit_of(config), fit = fits[part];
        if (!ovl_rule_of(stencil, part))
            continue;
        fit.depth = (int)ovl_min(fit.depth, depth);
        fit.warp_steps = (int)ovl_min(fit.warp_steps, fit.depth);
        final &= !config->no_fused && memcmp(&fit, &built, sizeof fit) == 0;
        config->depth = fit.depth;
        config->lane_cells = fit.lane_cells;
        config->warp_steps = fit.warp_steps;
        config->only_tiled = !fit.fast;
        config->no_fused = false;
    }
    return final;
}

/* Sets what fits on all ranks. */
static ovl_status find_fits(const ovl_stencil *stencil, const ovl_build *builds, int count,
                            part_fits *fits) {
    for (int b = 0; b < count; b++)
        for (int part = 0; part < OVL_MOST_PARTS; part++)
            fits[b][part] = fit_of(&builds[b].kernels->configs[part]);
    OVL_TRY(try_builds(stencil, builds, count, fits));
    for (int part = 0; part < OVL_MOST_PARTS; part++) {
        ovl_fit *fit = &fits[0][part];
        if (fit_of(&builds->kernels->configs[part]).fast && !fit->fast)
            fit->depth = tiled_depth(stencil, ovl_rule_of(stencil, part), fit->depth);
    }
    return ovl_group_reduce(&stencil->grid->context->world, fits,
                            count * OVL_MOST_PARTS * (int)(sizeof(ovl_fit) / (sizeof(int))),
                            MPI_INT, MPI_MIN);
}

/* The device's estimate of what fits cannot see all of a rule. Every attempt is cached. */
static ovl_status load_kernels(const ovl_stencil *stencil, ovl_build *builds, int count) {
    for (;; count = 1) {
        part_fits fits[OVL_MOST_RIVALS];
        OVL_TRY(find_fits(stencil, builds, count, fits));
        for (int b = 1; b < count; b++)
            if (!settle(stencil, builds[b].kernels, fits[b])) {
                ovl_kernels_unload(stencil, builds[b].kernels);
                builds[b].kernels = NULL;
            }
        if (settle(stencil, builds->kernels, *fits))
            return OVL_OK;
        unload_parts(stencil, builds->kernels);
    }
}

/* The cause for which ovl_fast_region leaves layers to the tiled sweep, but for a tile that is only
 * a few cells wide. It is the same on all ranks, and decides only the speed. */
static bool has_tiled_patches(const ovl_stencil *stencil) {
    bool has = false;
    for (int f = 0; f < stencil->spec.stored; f++)
        has |= stencil->in_place[f];
    return has;
}

/* A tested config has that kernel anyway. */
static bool should_measure(const ovl_stencil *stencil, const ovl_sweep_config *config) {
    ovl_box tile = ovl_split_largest(&stencil->grid->split);
    return stencil->codegen->can_measure && stencil->codegen->can_measure(stencil->rule) &&
           !stencil->divided && (config->tested || ovl_box_cells(&tile) >= LEAST_MEASURED);
}

/* An offset that the compiler cannot work out puts a kernel's window in memory, and NVRTC 13.0 can
 * crash on such a fused kernel. The single one shows the same without harm, so it is tried first.
 */
static ovl_status configure(const ovl_stencil *stencil, const ovl_sweep_config *main,
                            ovl_build *build) {
    build->kernels = calloc(1, sizeof *build->kernels);
    OVL_TRY(ovl_group_agree(&stencil->grid->context->world, OVL_ALLOCATED(build->kernels)));
    for (int part = 0; part < OVL_MOST_PARTS; part++) {
        const ovl_rule *rule = ovl_rule_of(stencil, part);
        ovl_sweep_config *config = &build->kernels->configs[part];
        if (!rule)
            continue;
        *config = *main;
        if (part != ovl_main_part(stencil))
            OVL_TRY(ovl_depth_config_of(stencil, part, main, config));
        config->mixed = has_tiled_patches(stencil);
        config->measures = part == OVL_WHOLE && should_measure(stencil, config);
        config->no_fused = !rule->staged && ovl_rule_hides_offsets(rule) && config->lane_cells;
    }
    return OVL_OK;
}

static ovl_status complete(ovl_stencil *stencil, const ovl_sweep_config *listed,
                           ovl_exchange_schedule exchange, ovl_build *build) {
    build->config = build->kernels->configs[ovl_main_part(stencil)];
    build->config.seconds = listed->seconds * build->config.depth / listed->depth;
    build->exchange = exchange;
    ovl_schedule_complete(stencil, &build->config, &build->exchange);
    return ovl_group_broadcast(&stencil->grid->context->world, &build->exchange,
                               sizeof build->exchange, 0);
}

static ovl_status make(ovl_stencil *stencil, const ovl_sweep_config *configs, int count,
                       ovl_exchange_schedule exchange, ovl_build *builds) {
    for (int b = 0; b < count; b++)
        OVL_TRY(configure(stencil, &configs[b], &builds[b]));
    OVL_TRY(load_kernels(stencil, builds, count));
    for (int b = 0; b < count; b++)
        if (builds[b].kernels)
            OVL_TRY(complete(stencil, &configs[b], exchange, &builds[b]));
    return OVL_OK;
}

ovl_status ovl_builds_make(ovl_stencil *stencil, const ovl_sweep_config *configs, int count,
                           ovl_exchange_schedule exchange, ovl_build *builds) {
    memset(builds, 0, count * sizeof *builds);
    ovl_status status = make(stencil, configs, count, exchange, builds);
    stencil->build = *builds;
    return status;
}

ovl_status ovl_build_make(ovl_stencil *stencil, const ovl_settings *settings) {
    return ovl_builds_make(stencil, &settings->config, 1, settings->exchange, &(ovl_build){0});
}
