/* Probes. The rank that owns a cell keeps its records, and the root interpolates between them.
 * Record r, counted from 1, follows step r * every and lies in place r % records. */
#include "core/arithmetic.h"
#include "core/sized.h"
#include "stencil/stencil.h"

#include <inttypes.h>
#include <stdlib.h>

static ovl_status configure(const ovl_probes_config *given, ovl_probes_config *config) {
    OVL_TRY(ovl_sized_import(config, sizeof *config, given));
    OVL_REQUIRE(config->cells || config->points, "`cells` is null, and so is `points`");
    OVL_REQUIRE(!config->cells || !config->points, "give `cells` or `points`, not both");
    OVL_REQUIRE(config->every >= 0, "`every` is negative");
    OVL_REQUIRE(config->records > 0 &&
                    (double)config->records * (double)config->count <= OVL_MOST_RECORDED,
                "`records` must be at least 1, and times `count` at most 2^40");
    return OVL_OK;
}

ovl_status ovl_stencil_probe(ovl_stencil *stencil, const char *name,
                             const ovl_probes_config *given) {
    OVL_TRY(ovl_stencil_admit(stencil));
    ovl_probes_config config = {0};
    ovl_status status = configure(given, &config);
    ovl_point_set set = {OVL_PROBES_OF, .count = config.count, .every = ovl_max(config.every, 1),
                         .records = config.records};
    return ovl_points_add(stencil, name, set, config.points, config.cells, status);
}

ovl_status ovl_probes_admit(const ovl_stencil *stencil, int64_t steps) {
    for (int s = 0; s < stencil->set_count; s++) {
        const ovl_point_set *set = &stencil->sets[s];
        if (set->kind != OVL_PROBES_OF)
            continue;
        int64_t needed = (stencil->run.step + steps) / set->every - stencil->run.gathered[s];
        OVL_REQUIRE(needed <= set->records,
                    "the probes of %s would hold %" PRId64 " records, but `records` is %" PRId64
                    "; call ovl_stencil_gather_probes between shorter runs",
                    stencil->rule->fields[ovl_points_plane(stencil, set)].name, needed,
                    set->records);
    }
    return OVL_OK;
}

typedef struct {
    ovl_context *context;
    const ovl_stencil *stencil;
    int set, root;
    int64_t records;
    ovl_placed_cell *cells; /* of one rank */
    double *of_cells;       /* the root's: the records of all */
    ovl_status device;      /* its first failure, after which a rank still passes all its pieces */
} gathering;

/* Values `at` and on of a rank's new records, which pass through both ranks' staging memory. */
static ovl_status pass_piece(gathering *g, int rank, int64_t own, int64_t at, int64_t *count) {
    ovl_context *context = g->context;
    const ovl_point_set *set = &g->stencil->sets[g->set];
    double *staged = context->staging.data;
    int64_t ring = set->records * own;
    int64_t place = ((g->stencil->run.gathered[g->set] + 1) % set->records * own + at) % ring;
    *count = ovl_min(ovl_min(g->records * own - at, ring - place),
                     (int64_t)(context->staging.bytes / sizeof *staged));
    size_t bytes = *count * sizeof *staged;
    bool root = context->world.rank == g->root, holder = context->world.rank == rank;
    if (holder && !g->device) {
        ovl_copy copy = ovl_copy_bytes(
            staged, (double *)g->stencil->plan.point_values[g->set].data + place, bytes);
        g->device = ovl_context_copy_now(context, &copy, 1);
    }
    if (root != holder)
        OVL_TRY(ovl_group_pass(&context->world, staged, bytes, root ? rank : g->root, holder));
    double *record = root ? g->of_cells + at / own * set->cell_count : NULL;
    for (int64_t i = 0, cell = at % own; root && i < *count; i++) {
        record[g->cells[cell].cell] = staged[i];
        if (++cell == own)
            cell = 0, record += set->cell_count;
    }
    return OVL_OK;
}

static ovl_status gather(const ovl_stencil *stencil, gathering *g) {
    const ovl_group *world = &g->context->world;
    for (int rank = 0; rank < world->size; rank++) {
        if (world->rank != rank && world->rank != g->root)
            continue;
        int64_t own = ovl_points_place(stencil, &stencil->sets[g->set], rank, g->cells);
        for (int64_t at = 0, count; at < g->records * own; at += count)
            OVL_TRY(pass_piece(g, rank, own, at, &count));
    }
    return ovl_group_agree(world, g->device);
}

static void interpolate(const gathering *g, double *values) {
    const ovl_point_set *set = &g->stencil->sets[g->set];
    fenv_t callers = ovl_arithmetic_enter();
    for (int64_t r = 0; r < g->records; r++, values += set->count)
        for (const ovl_point_term *t = set->terms; t < set->terms + set->term_count; t++) {
            double term = t->weight * g->of_cells[r * set->cell_count + t->cell];
            bool first = t == set->terms || t[-1].point != t->point;
            values[t->point] = first ? term : values[t->point] + term;
        }
    ovl_arithmetic_leave(&callers);
}

static ovl_status prepare(const char *name, const double *values, const int64_t *records,
                          gathering *g) {
    const ovl_group *world = &g->context->world;
    OVL_TRY(ovl_points_find(g->stencil, name, OVL_PROBES_OF, &g->set));
    const ovl_point_set *set = &g->stencil->sets[g->set];
    OVL_REQUIRE(g->root >= 0 && g->root < world->size, "`root` is %d, which is no rank", g->root);
    OVL_REQUIRE(values || world->rank != g->root, "`values` is null on the root");
    OVL_NOT_NULL(records);
    g->records = g->stencil->run.step / set->every - g->stencil->run.gathered[g->set];
    g->cells = calloc(set->cell_count, sizeof *g->cells);
    g->of_cells =
        calloc((world->rank == g->root) * g->records * set->cell_count + 1, sizeof *values);
    return OVL_ALLOCATED(g->cells && g->of_cells);
}

ovl_status ovl_stencil_gather_probes(ovl_stencil *stencil, const char *name, int root,
                                     double *values, int64_t *records) {
    OVL_NOT_NULL(stencil);
    OVL_TRY(ovl_stencil_expect(stencil, true));
    gathering g = {stencil->grid->context, stencil, .root = root};
    const ovl_group *world = &g.context->world;
    ovl_status status = ovl_group_agree(world, prepare(name, values, records, &g));
    if (!status)
        status = ovl_group_match(
            world, (ovl_fact[]){ovl_fact_word("`name`", g.set, name), {"`root`", root}}, 2);
    if (!status)
        status = gather(stencil, &g);
    if (!status && values && world->rank == root)
        interpolate(&g, values);
    free(g.cells);
    free(g.of_cells);
    OVL_TRY(status);
    stencil->run.gathered[g.set] += *records = g.records;
    return OVL_OK;
}
