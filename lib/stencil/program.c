/* The first rank of each node gets the rule's code, from the cache or the compiler, and shares it.
 * A rank with another kind of device gets its own. */
#include "stencil/shelf.h"
#include "stencil/stencil.h"
#include "watch/requests.h"

#include <string.h>

typedef struct {
    const ovl_sweep_spec *spec;
    ovl_blob source, code;
    ovl_key key;
    bool compiled; /* by this rank, and not yet in the cache */
} build;

static ovl_status obtain(ovl_context *context, build *b) {
    const ovl_device *device = &context->device;
    b->compiled = !ovl_shelf_load(context, b->key, &b->code);
    if (!b->compiled)
        return OVL_OK;
    cpu_set_t pinned = ovl_binding_unpin();
    ovl_status status = device->ops->sweeps->compile(device, b->spec, &b->source, &b->code);
    ovl_binding_pin(&pinned);
    return status;
}

static ovl_status write_source(ovl_stencil *stencil, build *b) {
    ovl_device *device = &stencil->grid->context->device;
    OVL_TRY(ovl_rule_source(&stencil->rule, device->ops->sweeps, &b->source));
    OVL_TRY(device->ops->sweeps->prepare(device));
    b->key = ovl_cache_key(device->target, &b->source);
    return OVL_OK;
}

static ovl_status share(ovl_context *context, build *b) {
    const ovl_group *node = &context->node;
    ovl_status status = node->rank == 0 ? obtain(context, b) : OVL_OK;
    OVL_TRY(ovl_requests_rest(&context->watch, node, "its node's first rank to compile a rule"));
    struct {
        ovl_key key;
        size_t bytes;
    } offer = {b->key, status ? 0 : b->code.bytes};
    OVL_TRY(ovl_group_broadcast(node, &offer, sizeof offer, 0));
    if (node->rank)
        status = ovl_blob_allocate(&b->code, offer.bytes);
    OVL_TRY(ovl_group_agree(&context->world, status));
    OVL_TRY(ovl_group_broadcast(node, b->code.data, offer.bytes, 0));
    if (memcmp(&offer.key, &b->key, sizeof b->key) == 0)
        return OVL_OK;
    ovl_blob_free(&b->code);
    return obtain(context, b);
}

static ovl_status try_build(ovl_stencil *stencil, ovl_fit *fit) {
    ovl_context *context = stencil->grid->context;
    ovl_device *device = &context->device;
    build b = {&stencil->rule.spec};
    ovl_status status = ovl_group_agree(&context->world, write_source(stencil, &b));
    if (!status)
        status = share(context, &b);
    if (!status)
        status = device->ops->sweeps->load(device, b.spec, &b.code, &stencil->program, fit);
    if (!status && b.compiled) /* code that cannot be loaded would spoil every later run */
        ovl_shelf_store(context, b.key, &b.code);
    ovl_blob_free(&b.source);
    ovl_blob_free(&b.code);
    return ovl_group_agree(&context->world, status);
}

/* An automatic depth was chosen for the fast sweeps, and is too great for the staged one. */
static int staged_depth(const ovl_stencil *stencil, int depth) {
    const ovl_device *device = &stencil->grid->context->device;
    ovl_sweep_spec spec = stencil->rule.spec;
    spec.depth = depth;
    spec.staged = true;
    ovl_box tile = ovl_split_largest(&stencil->grid->split);
    ovl_form forms[OVL_MOST_FORMS];
    device->ops->sweeps->forms(device, &spec, &tile, stencil->asked.form.depth, forms);
    return forms->depth;
}

/* The device's estimate of what fits cannot see all of a rule. Every attempt is cached.
 *
 * An offset that depends on the data puts a sweep's window in memory, and NVRTC 13.0 can crash on
 * such a fused sweep. The single one shows the same without harm, so it is tried first. */
ovl_status ovl_program_build(ovl_stencil *stencil) {
    ovl_context *context = stencil->grid->context;
    ovl_sweep_spec *spec = &stencil->rule.spec;
    spec->scouting = stencil->rule.computes_offsets && spec->cells && !spec->staged;
    for (;; spec->scouting = false) {
        const ovl_fit built = {spec->depth, spec->cells, spec->levels, !spec->staged};
        ovl_fit fit = built;
        OVL_TRY(try_build(stencil, &fit));
        if (built.fast && !fit.fast)
            fit.depth = staged_depth(stencil, fit.depth);
        OVL_TRY(ovl_group_reduce(&context->world, &fit, 4, MPI_INT, MPI_MIN));
        if (!spec->scouting && memcmp(&fit, &built, sizeof fit) == 0)
            return OVL_OK;
        context->device.ops->sweeps->unload(&context->device, stencil->program);
        stencil->program = NULL;
        spec->depth = fit.depth;
        spec->cells = fit.cells;
        spec->levels = fit.levels;
        spec->staged = !fit.fast;
    }
}
