/* What sources and probes share: from points to the cells around them. Kernels know only cells.
 * The host spreads samples over those, and interpolates between their records. */
#include "core/arithmetic.h"
#include "stencil/stencil.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_POINTS = 1 << 20 };

static const char *const kinds[] = {[OVL_SOURCES_OF] = "source", [OVL_PROBES_OF] = "probe"};

static int compare_cells(const void *first, const void *second) {
    const int64_t *a = first, *b = second;
    int axis = a[2] != b[2] ? 2 : a[1] != b[1];
    return (a[axis] > b[axis]) - (a[axis] < b[axis]);
}

static ovl_status refuse(const ovl_point_set *set, int64_t p, const double *at, bool whole) {
    char place[OVL_AXES * sizeof ", -1.23456789012345e+123"];
    for (int a = 0, length = 0; a < set->field->grid->split.axes; a++)
        length += snprintf(place + length, sizeof place - length, "%s%.15g", a ? ", " : "", at[a]);
    return OVL_FAIL(OVL_ERR_ARGUMENT, "%s %" PRId64 " of `%s` is at (%s), outside the grid",
                    kinds[set->kind], p, whole ? "cells" : "points", place);
}

/* A value with no weight takes no part, so a point on the last one needs none beyond. */
static ovl_status add_terms(ovl_point_set *set, int64_t p, const double *at, bool whole) {
    const ovl_split *split = &set->field->grid->split;
    ovl_box all = ovl_field_cells(set->field);
    for (int a = 0; a < split->axes; a++)
        if (!(at[a] >= 0 && at[a] <= (double)(all.hi[a] - (whole || !split->periodic[a]))))
            return refuse(set, p, at, whole);
    for (int corner = 0; corner < 1 << split->axes; corner++) {
        int64_t *cell = set->cells[set->term_count];
        double weight = 1;
        for (int a = 0; a < split->axes; a++) {
            double past = at[a] - floor(at[a]);
            cell[a] = ((int64_t)at[a] + (corner >> a & 1)) % all.hi[a];
            weight *= corner >> a & 1 ? past : 1 - past;
        }
        if (weight != 0)
            set->terms[set->term_count++] = (ovl_point_term){p, 0, weight};
    }
    return OVL_OK;
}

/* So far each term has a cell of its own. */
static ovl_status merge_cells(ovl_point_set *set) {
    int64_t(*own)[OVL_AXES] = malloc(set->term_count * sizeof *own);
    OVL_TRY(OVL_ALLOCATED(own));
    memcpy(own, set->cells, set->term_count * sizeof *own);
    qsort(set->cells, set->term_count, sizeof *own, compare_cells);
    for (int64_t i = 0; i < set->term_count; i++)
        if (!i || compare_cells(set->cells[i], set->cells[set->cell_count - 1]))
            memmove(set->cells[set->cell_count++], set->cells[i], sizeof *own);
    for (int64_t i = 0; i < set->term_count; i++) {
        int64_t(*found)[OVL_AXES] =
            bsearch(own[i], set->cells, set->cell_count, sizeof *own, compare_cells);
        set->terms[i].cell = found - set->cells;
    }
    free(own);
    return OVL_OK;
}

static ovl_status locate(ovl_point_set *set, const double *points, const int64_t *cells) {
    int axes = set->field->grid->split.axes;
    set->terms = calloc(set->count << axes, sizeof *set->terms);
    set->cells = calloc(set->count << axes, sizeof *set->cells);
    OVL_TRY(OVL_ALLOCATED(set->terms && set->cells));
    for (int64_t p = 0; p < set->count; p++) {
        double at[OVL_AXES] = {0};
        for (int a = 0; a < axes; a++)
            at[a] = points ? points[axes * p + a] : (double)cells[axes * p + a];
        OVL_TRY(add_terms(set, p, at, !points));
    }
    return merge_cells(set);
}

static int index_of(const ovl_stencil *stencil, const ovl_field *field, int component, int kind) {
    for (int s = 0; s < stencil->set_count; s++) {
        const ovl_point_set *set = &stencil->sets[s];
        if (set->field == field && set->component == component && set->kind == kind)
            return s;
    }
    return -1;
}

static ovl_status configure(const ovl_stencil *stencil, const char *name, ovl_point_set *set,
                            const double *points, const int64_t *cells) {
    int f;
    OVL_TRY(ovl_spec_find_plane(&stencil->spec, name, &f, &set->component));
    set->field = stencil->fields[f];
    OVL_REQUIRE(index_of(stencil, set->field, set->component, set->kind) < 0,
                "%s has its %ss already", name, kinds[set->kind]);
    OVL_REQUIRE(set->kind == OVL_PROBES_OF || set->field->type <= OVL_F32,
                "%s is %s, and sources need f32 or f64", name, ovl_type_name(set->field->type));
    OVL_REQUIRE(set->count > 0 && set->count <= MOST_POINTS, "`count` must be between 1 and %d",
                MOST_POINTS);
    fenv_t callers = ovl_arithmetic_enter();
    ovl_status status = locate(set, points, cells);
    ovl_arithmetic_leave(&callers);
    return status;
}

ovl_status ovl_points_add(ovl_stencil *stencil, const char *name, ovl_point_set set,
                          const double *points, const int64_t *cells, ovl_status status) {
    const ovl_group *world = &stencil->grid->context->world;
    status =
        ovl_group_agree(world, status ? status : configure(stencil, name, &set, points, cells));
    if (!status) {
        int64_t coordinates = stencil->grid->split.axes * set.count;
        ovl_fact facts[] = {ovl_fact_word("`name`", ovl_points_plane(stencil, &set), name),
                            {"`count`", set.count},
                            {"`every`", set.every},
                            {"`records`", set.records},
                            {"`stage`", set.stage},
                            {"`steps`", set.steps},
                            points ? ovl_fact_reals("`points`", points, coordinates)
                                   : ovl_fact_numbers("`cells`", cells, coordinates),
                            ovl_fact_reals("`samples`", set.samples, set.steps * set.count)};
        status = ovl_group_match(world, facts, OVL_COUNT(facts));
    }
    if (status)
        ovl_points_free(&set);
    else
        stencil->sets[stencil->set_count++] = set;
    return status;
}

ovl_status ovl_points_find(const ovl_stencil *stencil, const char *name, int kind, int *set) {
    int f, component;
    OVL_TRY(ovl_spec_find_plane(&stencil->spec, name, &f, &component));
    *set = index_of(stencil, stencil->fields[f], component, kind);
    OVL_REQUIRE(*set >= 0, "%s has no %ss; see ovl_stencil_%s", name, kinds[kind], kinds[kind]);
    return OVL_OK;
}

int ovl_points_plane(const ovl_stencil *stencil, const ovl_point_set *set) {
    int f = 0;
    while (stencil->fields[f] != set->field)
        f++;
    return stencil->spec.fields[f].plane + set->component;
}

void ovl_points_free(ovl_point_set *set) {
    free(set->terms);
    free(set->cells);
    free(set->samples);
}

int64_t ovl_points_place(const ovl_stencil *stencil, const ovl_point_set *set, int rank,
                         ovl_placed_cell *cells) {
    const ovl_split *split = &stencil->grid->split;
    ovl_box box = ovl_field_owned(set->field, rank);
    ovl_sides laps = {0};
    for (int a = 0; a < split->axes && set->kind == OVL_SOURCES_OF; a++) {
        int64_t steps = ovl_round_steps(stencil);
        box.lo[a] -= steps * stencil->rule->reach.lo[a];
        box.hi[a] += steps * stencil->rule->reach.hi[a] + 1;
        laps.lo[a] = laps.hi[a] = split->periodic[a] * stencil->rule->laps;
    }
    ovl_box images = ovl_offsets_within(&laps);
    int64_t count = 0;
    for (ovl_box image = {0}; ovl_box_next_piece(&images, 1, &image);)
        for (int64_t c = 0; c < set->cell_count; c++) {
            ovl_placed_cell placed = {.cell = c};
            bool inside = true;
            for (int a = 0; a < OVL_AXES; a++) {
                placed.at[a] = set->cells[c][a] + image.lo[a] * split->cells[a];
                inside &= placed.at[a] >= box.lo[a] && placed.at[a] < box.hi[a];
            }
            if (inside && cells)
                cells[count] = placed;
            count += inside;
        }
    if (cells)
        qsort(cells, count, sizeof *cells, compare_cells);
    return count;
}
