/* Sources, and their samples. */
#include "core/arithmetic.h"
#include "core/sized.h"
#include "stencil/stencil.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static ovl_status copy_samples(ovl_point_set *set, const double *samples) {
    OVL_REQUIRE(set->steps >= 0 && (double)set->steps * (double)set->count <= OVL_MOST_RECORDED,
                "`steps` must be at least 0, and times `count` at most 2^40");
    OVL_REQUIRE(samples || !set->steps, "`samples` is null");
    int64_t count = set->steps * ovl_max(set->count, 0);
    for (int64_t i = 0; i < count; i++)
        OVL_REQUIRE(isfinite(samples[i]), "`samples[%" PRId64 "]` is %g", i, samples[i]);
    set->samples = calloc(count + 1, sizeof *samples);
    OVL_TRY(OVL_ALLOCATED(set->samples));
    if (count)
        memcpy(set->samples, samples, count * sizeof *samples);
    return OVL_OK;
}

static ovl_status configure(const ovl_sources_config *given, ovl_sources_config *config,
                            ovl_point_set *set) {
    OVL_TRY(ovl_sized_import(config, sizeof *config, given));
    OVL_REQUIRE(config->points, "`points` is null");
    OVL_REQUIRE(config->stage >= 0 && config->stage <= OVL_MOST_STAGES,
                "`stage` must be between 0 and %d", OVL_MOST_STAGES);
    *set = (ovl_point_set){OVL_SOURCES_OF, .count = config->count, .stage = config->stage,
                           .first = 1, .steps = config->steps};
    return copy_samples(set, config->samples);
}

ovl_status ovl_stencil_source(ovl_stencil *stencil, const char *name,
                              const ovl_sources_config *given) {
    OVL_TRY(ovl_stencil_admit(stencil));
    ovl_sources_config config = {0};
    ovl_point_set set = {0};
    ovl_status status = configure(given, &config, &set);
    return ovl_points_add(stencil, name, set, config.points, NULL, status);
}

static ovl_status prepare(const ovl_stencil *stencil, const char *name, const double *samples,
                          int *s, ovl_point_set *fresh) {
    OVL_TRY(ovl_points_find(stencil, name, OVL_SOURCES_OF, s));
    OVL_REQUIRE(fresh->first >= 1 && fresh->first <= OVL_LAST_STEP,
                "`first` must be between 1 and 2^53");
    fresh->count = stencil->sets[*s].count;
    return copy_samples(fresh, samples);
}

static void swap_samples(ovl_point_set *set, ovl_point_set *other) {
    ovl_point_set old = *set;
    set->first = other->first;
    set->steps = other->steps;
    set->samples = other->samples;
    *other = old;
}

/* If a rank has no room for the new samples, all go back to the old ones. */
static ovl_status replace(ovl_stencil *stencil, int s, ovl_point_set *fresh) {
    const ovl_group *world = &stencil->grid->context->world;
    swap_samples(&stencil->sets[s], fresh);
    if (!stencil->planned)
        return OVL_OK;
    ovl_status own = ovl_points_plan_values(stencil, s), status = ovl_group_agree(world, own);
    if (!status)
        return OVL_OK;
    swap_samples(&stencil->sets[s], fresh);
    stencil->lost = ovl_group_agree(world, own ? OVL_OK : ovl_points_plan_values(stencil, s));
    return status;
}

ovl_status ovl_stencil_set_samples(ovl_stencil *stencil, const char *name, int64_t first,
                                   const double *samples, int64_t steps) {
    OVL_NOT_NULL(stencil);
    OVL_TRY(stencil->planned ? ovl_stencil_expect(stencil, true) : ovl_stencil_admit(stencil));
    const ovl_group *world = &stencil->grid->context->world;
    ovl_point_set fresh = {.first = first, .steps = steps};
    int s = 0;
    ovl_status status = ovl_group_agree(world, prepare(stencil, name, samples, &s, &fresh));
    if (!status) {
        ovl_fact facts[] = {ovl_fact_word("`name`", s, name),
                            {"`first`", first},
                            {"`steps`", steps},
                            ovl_fact_reals("`samples`", fresh.samples, steps * fresh.count)};
        status = ovl_group_match(world, facts, OVL_COUNT(facts));
    }
    if (!status)
        status = replace(stencil, s, &fresh);
    free(fresh.samples);
    return status;
}

/* A sum that starts from -0 is that of its terms alone. */
ovl_status ovl_sources_spread(const ovl_point_set *set, const ovl_placed_cell *cells, int64_t count,
                              double *values) {
    double *sums = malloc(set->cell_count * sizeof *sums);
    OVL_TRY(OVL_ALLOCATED(sums));
    fenv_t callers = ovl_arithmetic_enter();
    for (int64_t step = 0; step < set->steps; step++) {
        for (int64_t c = 0; c < set->cell_count; c++)
            sums[c] = -0.0;
        for (const ovl_point_term *t = set->terms; t < set->terms + set->term_count; t++)
            sums[t->cell] += t->weight * set->samples[step * set->count + t->point];
        for (int64_t i = 0; i < count; i++)
            *values++ = sums[cells[i].cell];
    }
    ovl_arithmetic_leave(&callers);
    free(sums);
    return OVL_OK;
}
