/* The first rank of each node gets the rule's code, from the cache or the compiler, and shares it.
 * A rank with another kind of device gets its own. */
#include "comm/requests.h"
#include "stencil/stencil.h"
#include "stencil/timed_cache.h"

#include <string.h>

typedef struct {
    int count;
    ovl_program of[OVL_MOST_PROGRAMS];
    ovl_key keys[OVL_MOST_PROGRAMS];
    bool compiled[OVL_MOST_PROGRAMS]; /* by this rank, and not yet in the cache */
} programs;

static ovl_status write_sources(const ovl_stencil *stencil, programs *all) {
    char target[OVL_TARGET_BYTES];
    OVL_TRY(stencil->codegen->target(&stencil->grid->context->device, target));
    for (int p = 0; p < all->count; p++) {
        ovl_blob *source = &all->of[p].source;
        OVL_TRY(
            ovl_source_write(stencil->codegen, stencil->rule, &stencil->build.config, p, source));
        all->keys[p] = ovl_cache_key(target, source);
    }
    return OVL_OK;
}

static ovl_status obtain(const ovl_stencil *stencil, programs *all) {
    ovl_context *context = stencil->grid->context;
    for (int p = 0; p < all->count; p++) {
        ovl_blob_free(&all->of[p].code);
        all->compiled[p] = !ovl_timed_cache_load(context, all->keys[p], &all->of[p].code);
    }
    return ovl_programs_compile(&context->device, stencil->rule, context->watch.timeout, all->of,
                                all->count);
}

static ovl_status share(const ovl_stencil *stencil, programs *all) {
    ovl_context *context = stencil->grid->context;
    const ovl_group *node = &context->node;
    ovl_status status = node->rank == 0 ? obtain(stencil, all) : OVL_OK;
    OVL_TRY(ovl_requests_rest(&context->watch, node, "its node's first rank to compile a rule"));
    struct {
        ovl_key keys[OVL_MOST_PROGRAMS];
        size_t bytes[OVL_MOST_PROGRAMS];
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

static ovl_status try_build(ovl_stencil *stencil, ovl_fit *fit) {
    ovl_context *context = stencil->grid->context;
    ovl_build *build = &stencil->build;
    programs all = {stencil->codegen->programs(stencil->rule, &build->config)};
    ovl_status status = ovl_group_agree(&context->world, write_sources(stencil, &all));
    if (!status)
        status = share(stencil, &all);
    if (!status)
        status = stencil->codegen->load(&context->device, stencil->rule, &build->config, all.of,
                                        &build->kernels, fit);
    for (int p = 0; p < all.count; p++) {
        if (!status && all.compiled[p]) /* code that cannot be loaded would spoil every later run */
            ovl_timed_cache_store(context, all.keys[p], &all.of[p].code);
        ovl_blob_free(&all.of[p].source);
        ovl_blob_free(&all.of[p].code);
    }
    return ovl_group_agree(&context->world, status);
}

/* An automatic depth was chosen for the fast kernels, and is too great for the tiled one. */
static int tiled_depth(const ovl_stencil *stencil, int depth) {
    ovl_sweep_config limit = {depth, .only_tiled = true}, configs[OVL_MOST_CONFIGS];
    ovl_box tile = ovl_split_largest(&stencil->grid->split);
    stencil->codegen->configs(&stencil->grid->context->device, stencil->rule, &limit, &tile,
                              stencil->asked.config.depth, configs);
    return configs->depth;
}

/* The device's estimate of what fits cannot see all of a rule. Every attempt is cached.
 *
 * An offset that the compiler cannot work out puts a kernel's window in memory, and NVRTC 13.0 can
 * crash on such a fused kernel. The single one shows the same without harm, so it is tried first.
 */
static ovl_status load_kernels(ovl_stencil *stencil) {
    ovl_context *context = stencil->grid->context;
    ovl_sweep_config *config = &stencil->build.config;
    config->no_fused = stencil->rule->usage.computes_offsets && config->lane_cells;
    for (;; config->no_fused = false) {
        const ovl_fit built = {config->depth, config->lane_cells, config->warp_steps,
                               !config->only_tiled};
        ovl_fit fit = built;
        OVL_TRY(try_build(stencil, &fit));
        if (built.fast && !fit.fast)
            fit.depth = tiled_depth(stencil, fit.depth);
        OVL_TRY(ovl_group_reduce(&context->world, &fit, 4, MPI_INT, MPI_MIN));
        if (!config->no_fused && memcmp(&fit, &built, sizeof fit) == 0)
            return OVL_OK;
        stencil->codegen->unload(&context->device, stencil->build.kernels);
        stencil->build.kernels = NULL;
        config->depth = fit.depth;
        config->lane_cells = fit.lane_cells;
        config->warp_steps = fit.warp_steps;
        config->only_tiled = !fit.fast;
    }
}

/* The causes for which ovl_fast_region or ovl_boxes_divide leave layers to the tiled sweep, but for
 * a tile that is only a few cells wide. It is the same on all ranks, and decides only the speed. */
static bool has_tiled_patches(const ovl_stencil *stencil) {
    const ovl_rule *rule = stencil->rule;
    const bool *periodic = rule->domain.periodic;
    bool has =
        rule->reflects || (rule->uses_position && (periodic[0] || periodic[1])) ||
        (ovl_split_has_seams(&stencil->grid->split, 0) && ovl_grid_sends_along(stencil->grid, 0));
    for (int f = 0; f < rule->field_count; f++)
        has |= stencil->in_place[f] || stencil->probes[f].count;
    return has;
}

ovl_status ovl_build_make(ovl_stencil *stencil, const ovl_settings *settings) {
    ovl_build *build = &stencil->build;
    *build = (ovl_build){settings->config};
    build->config.mixed = has_tiled_patches(stencil);
    OVL_TRY(load_kernels(stencil));
    build->config.seconds = settings->config.seconds * build->config.depth / settings->config.depth;
    build->exchange = ovl_schedule_complete(stencil, build->config.seconds, settings->exchange);
    return ovl_group_broadcast(&stencil->grid->context->world, &build->exchange,
                               sizeof build->exchange, 0);
}
