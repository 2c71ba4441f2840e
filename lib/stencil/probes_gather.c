/* Hands the records of probes to one rank. */
#include "stencil/stencil.h"

#include <stdlib.h>

typedef struct {
    ovl_context *context;
    const ovl_stencil *stencil;
    int field;
    int root;
    double *values;
    int64_t records, *numbers;
    ovl_status device; /* its first failure, after which a rank still passes all its pieces */
} gathering;

/* Values `at` and on of a rank's new records, which pass through both ranks' staging memory. */
static ovl_status pass_piece(gathering *g, int rank, int64_t own, int64_t at, int64_t *count) {
    ovl_context *context = g->context;
    const ovl_probes_config *config = &g->stencil->probes[g->field];
    double *staged = context->staging.data;
    int64_t ring = config->records * own;
    int64_t place = ((g->stencil->run.gathered[g->field] + 1) % config->records * own + at) % ring;
    *count = ovl_min(ovl_min(g->records * own - at, ring - place),
                     (int64_t)(context->staging.bytes / sizeof *staged));
    size_t bytes = *count * sizeof *staged;
    bool root = context->world.rank == g->root, holder = context->world.rank == rank;
    if (holder && !g->device) {
        ovl_copy copy = ovl_copy_bytes(
            staged, (double *)g->stencil->plan.records[g->field].data + place, bytes);
        g->device = ovl_context_copy_now(context, &copy, 1);
    }
    if (root != holder)
        OVL_TRY(ovl_group_pass(&context->world, staged, bytes, root ? rank : g->root, holder));
    for (int64_t i = 0; root && i < *count; i++)
        g->values[(at + i) / own * config->count + g->numbers[(at + i) % own]] = staged[i];
    return OVL_OK;
}

static ovl_status gather(const ovl_stencil *stencil, gathering *g) {
    const ovl_group *world = &g->context->world;
    for (int rank = 0; rank < world->size; rank++) {
        if (world->rank != rank && world->rank != g->root)
            continue;
        int64_t own = ovl_probes_list(stencil, g->field, rank, g->numbers);
        for (int64_t at = 0, count; at < g->records * own; at += count)
            OVL_TRY(pass_piece(g, rank, own, at, &count));
    }
    return ovl_group_agree(world, g->device);
}

static ovl_status prepare(const ovl_stencil *stencil, const char *name, const int64_t *records,
                          gathering *g) {
    const ovl_group *world = &g->context->world;
    OVL_TRY(ovl_spec_find_evolving(&stencil->spec, name, &g->field));
    const ovl_probes_config *probes = &stencil->probes[g->field];
    OVL_REQUIRE(probes->count, "%s has no probes; see ovl_stencil_probe", name);
    OVL_REQUIRE(g->root >= 0 && g->root < world->size, "`root` is %d, which is no rank", g->root);
    OVL_REQUIRE(g->values || world->rank != g->root, "`values` is null on the root");
    OVL_NOT_NULL(records);
    g->records = stencil->run.step / probes->every - g->stencil->run.gathered[g->field];
    g->numbers = calloc(probes->count, sizeof *g->numbers);
    return OVL_ALLOCATED(g->numbers);
}

ovl_status ovl_stencil_gather_probes(ovl_stencil *stencil, const char *name, int root,
                                     double *values, int64_t *records) {
    OVL_NOT_NULL(stencil);
    OVL_TRY(ovl_stencil_expect(stencil, true));
    gathering g = {stencil->grid->context, stencil, .root = root, .values = values};
    const ovl_group *world = &g.context->world;
    ovl_status status = ovl_group_agree(world, prepare(stencil, name, records, &g));
    if (!status)
        status = ovl_group_match(
            world, (ovl_fact[]){ovl_fact_word("`name`", g.field, name), {"`root`", root}}, 2);
    if (!status)
        status = gather(stencil, &g);
    free(g.numbers);
    OVL_TRY(status);
    stencil->run.gathered[g.field] += *records = g.records;
    return OVL_OK;
}
