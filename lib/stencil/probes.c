/* Probes. Each has its own cell computed by the tiled kernel in every pass, so the fast kernels
 * know nothing of them. Record r, counted from 1, follows step r * every and lies in place r %
 * records. */
#include "core/sized.h"
#include "stencil/stencil.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PROBES = 1 << 20 };
#define MOST_VALUES 0x1p40

static ovl_status configure(const ovl_stencil *stencil, const char *name,
                            const ovl_probes_config *given, int *f, ovl_probes_config *config) {
    OVL_TRY(ovl_spec_find_evolving(&stencil->spec, name, f));
    OVL_REQUIRE(!stencil->probes[*f].count, "%s has its probes already", name);
    OVL_TRY(ovl_sized_import(config, sizeof *config, given));
    OVL_REQUIRE(config->cells, "`cells` is null");
    OVL_REQUIRE(config->count > 0 && config->count <= MOST_PROBES,
                "`count` must be between 1 and %d", MOST_PROBES);
    OVL_REQUIRE(config->every >= 0, "`every` is negative");
    OVL_REQUIRE(config->records > 0 &&
                    (double)config->records * (double)config->count <= MOST_VALUES,
                "`records` must be at least 1, and times `count` at most 2^40");
    config->every = ovl_max(config->every, 1);
    const int64_t *grid = stencil->grid->split.cells, *cell = config->cells;
    for (int64_t p = 0; p < config->count; p++, cell += 2)
        OVL_REQUIRE(cell[0] >= 0 && cell[0] < grid[0] && cell[1] >= 0 && cell[1] < grid[1],
                    "probe %" PRId64 " of `cells` is at (%" PRId64 ", %" PRId64
                    "), outside the grid",
                    p, cell[0], cell[1]);
    return OVL_OK;
}

ovl_status ovl_stencil_probe(ovl_stencil *stencil, const char *name,
                             const ovl_probes_config *given) {
    OVL_TRY(ovl_stencil_admit(stencil));
    const ovl_group *world = &stencil->grid->context->world;
    int f = 0;
    ovl_probes_config config;
    OVL_TRY(ovl_group_agree(world, configure(stencil, name, given, &f, &config)));
    size_t bytes = 2 * config.count * sizeof *config.cells;
    ovl_fact facts[] = {ovl_fact_word("`name`", f, name),
                        {"`count`", config.count},
                        {"`every`", config.every},
                        {"`records`", config.records},
                        ovl_fact_numbers("`cells`", config.cells, 2 * config.count)};
    OVL_TRY(ovl_group_match(world, facts, OVL_COUNT(facts)));
    int64_t *cells = malloc(bytes);
    ovl_status status = ovl_group_agree(world, OVL_ALLOCATED(cells));
    if (status) {
        free(cells);
        return status;
    }
    config.cells = memcpy(cells, config.cells, bytes);
    stencil->probes[f] = config;
    return OVL_OK;
}

int64_t ovl_probes_list(const ovl_stencil *stencil, int field, int rank, int64_t *numbers) {
    const ovl_probes_config *probes = &stencil->probes[field];
    ovl_box tile = ovl_split_tile(&stencil->grid->split, rank);
    int64_t count = 0;
    for (int64_t p = 0; p < probes->count; p++) {
        const int64_t *cell = probes->cells + 2 * p;
        if (!ovl_box_contains(&tile, &(ovl_box){{cell[0], cell[1]}, {cell[0] + 1, cell[1] + 1, 1}}))
            continue;
        if (numbers)
            numbers[count] = p;
        count++;
    }
    return count;
}

int64_t ovl_probes_bytes(const ovl_stencil *stencil, int field) {
    const ovl_probes_config *probes = &stencil->probes[field];
    return ovl_probes_list(stencil, field, stencil->grid->context->world.rank, NULL) *
           probes->records * (int64_t)sizeof(double);
}

static ovl_status fill_table(ovl_stencil *stencil, int64_t *numbers, ovl_probe *table) {
    ovl_context *context = stencil->grid->context;
    const int64_t *first = stencil->grid->tile.lo;
    for (int f = 0; f < stencil->spec.changing; f++) {
        const ovl_probes_config *config = &stencil->probes[f];
        int64_t own = ovl_probes_list(stencil, f, context->world.rank, numbers);
        OVL_TRY(ovl_memory_allocate(&context->device, OVL_ON_DEVICE, ovl_probes_bytes(stencil, f),
                                    &stencil->plan.records[f]));
        for (int64_t p = 0; p < own; p++) {
            const int64_t *cell = config->cells + 2 * numbers[p];
            table[stencil->plan.probe_count++] =
                (ovl_probe){{(int)(cell[0] - first[0]), (int)(cell[1] - first[1])},
                            f,
                            config->every,
                            (double *)stencil->plan.records[f].data + p,
                            config->records,
                            own};
        }
    }
    size_t bytes = stencil->plan.probe_count * sizeof *table;
    OVL_TRY(ovl_memory_allocate(&context->device, OVL_ON_DEVICE, bytes, &stencil->plan.probes));
    stencil->plan.pass.probes = stencil->plan.probes.data;
    return ovl_context_upload(context, stencil->plan.probes.data, table, bytes);
}

ovl_status ovl_probes_plan(ovl_stencil *stencil) {
    size_t count = 1;
    for (int f = 0; f < stencil->spec.changing; f++)
        count += stencil->probes[f].count;
    int64_t *numbers = calloc(count, sizeof *numbers);
    ovl_probe *table = calloc(count, sizeof *table);
    ovl_status status = OVL_ALLOCATED(numbers && table);
    if (!status)
        status = fill_table(stencil, numbers, table);
    free(numbers);
    free(table);
    return status;
}

ovl_status ovl_probes_admit(const ovl_stencil *stencil, int64_t steps) {
    for (int f = 0; f < stencil->spec.changing; f++) {
        const ovl_probes_config *probes = &stencil->probes[f];
        if (!probes->count)
            continue;
        int64_t needed = (stencil->run.step + steps) / probes->every - stencil->run.gathered[f];
        OVL_REQUIRE(needed <= probes->records,
                    "the probes of %s would hold %" PRId64 " records, but `records` is %" PRId64
                    "; call ovl_stencil_gather_probes between shorter runs",
                    stencil->spec.fields[f].name, needed, probes->records);
    }
    return OVL_OK;
}
