/* The points of this rank, as kernels look them up: see ovl_points. */
#include "field/teardown.h"
#include "stencil/stencil.h"

#include <stdlib.h>

static int64_t rows_of(const ovl_point_set *set) {
    return set->kind == OVL_PROBES_OF ? set->records : set->steps;
}

double ovl_points_bytes(const ovl_stencil *stencil) {
    double bytes = 0;
    for (const ovl_point_set *set = stencil->sets; set < stencil->sets + stencil->set_count; set++)
        bytes += (double)ovl_points_place(stencil, set, stencil->grid->context->world.rank, NULL) *
                 (double)rows_of(set) * sizeof(double);
    return bytes;
}

static ovl_points *points_of(ovl_stencil *stencil, int s) {
    const ovl_point_set *set = &stencil->sets[s];
    return &stencil->plan.points[ovl_points_plane(stencil, set)][set->kind];
}

static ovl_status upload(ovl_context *context, const void *from, size_t bytes, ovl_memory *to) {
    OVL_TRY(ovl_memory_allocate(&context->device, OVL_ON_DEVICE, bytes, to));
    return from ? ovl_context_upload(context, to->data, from, bytes) : OVL_OK;
}

static void link_rows(const ovl_points *points, ovl_point_group *groups) {
    const ovl_patch *area = &points->area;
    for (int y = area->hi[1] - 1; y >= area->lo[1]; y--) {
        ovl_point_group *row = groups + (int64_t)(y - area->lo[1]) * points->pitch;
        const ovl_point_group *next = row + points->pitch;
        for (int g = 0; g < points->pitch; g++)
            if (!row[g].cells)
                row[g].first = y + 1 == area->hi[1] || next[g].cells ? y + 1 : next[g].first;
    }
}

static ovl_status plan_groups(ovl_stencil *stencil, int s, const ovl_placed_cell *cells) {
    ovl_points *points = points_of(stencil, s);
    const int64_t *first = stencil->grid->tile.lo;
    for (int i = 0; i < points->count; i++)
        for (int a = 0; a < OVL_AXES; a++) {
            int at = (int)(cells[i].at[a] - first[a]);
            points->area.lo[a] = i ? (int)ovl_min(points->area.lo[a], at) : at;
            points->area.hi[a] = i ? (int)ovl_max(points->area.hi[a], at + 1) : at + 1;
        }
    const ovl_patch *area = &points->area;
    points->pitch = (int)ovl_divide_up(area->hi[0] - area->lo[0], 32);
    size_t slice = (size_t)points->pitch * (area->hi[1] - area->lo[1]);
    size_t count = slice * (area->hi[2] - area->lo[2]);
    ovl_point_group *groups = calloc(count + 1, sizeof *groups);
    OVL_TRY(OVL_ALLOCATED(groups));
    for (int i = points->count - 1; i >= 0; i--) {
        int64_t x = cells[i].at[0] - first[0] - area->lo[0];
        ovl_point_group *group =
            &groups[(cells[i].at[2] - first[2] - area->lo[2]) * slice +
                    (cells[i].at[1] - first[1] - area->lo[1]) * points->pitch + x / 32];
        *group = (ovl_point_group){group->cells | 1U << x % 32, i};
    }
    for (size_t before = 0; before < count; before += slice)
        link_rows(points, groups + before);
    ovl_memory *memory = &stencil->plan.point_groups[s];
    ovl_status status = upload(stencil->grid->context, groups, count * sizeof *groups, memory);
    points->groups = memory->data;
    free(groups);
    return status;
}

static ovl_status plan_values(ovl_stencil *stencil, int s, const ovl_placed_cell *cells) {
    ovl_context *context = stencil->grid->context;
    const ovl_point_set *set = &stencil->sets[s];
    ovl_points *points = points_of(stencil, s);
    size_t bytes = rows_of(set) * points->count * sizeof(double);
    double *values = NULL;
    ovl_status status = OVL_OK;
    if (set->kind == OVL_SOURCES_OF && bytes) {
        values = malloc(bytes);
        status =
            values ? ovl_sources_spread(set, cells, points->count, values) : OVL_ALLOCATED(values);
    }
    ovl_memory memory = {0}, *kept = &stencil->plan.point_values[s];
    if (!status)
        status = upload(context, values, bytes, &memory);
    free(values);
    ovl_teardown_guard(context);
    ovl_memory_release(&context->device, status ? &memory : kept);
    OVL_TRY(status);
    *kept = memory;
    points->values = memory.data;
    points->rows = rows_of(set);
    points->first = set->first;
    points->every = set->every;
    return ovl_context_upload(context, stencil->plan.point_memory.data, stencil->plan.points,
                              sizeof stencil->plan.points);
}

ovl_status ovl_points_plan_values(ovl_stencil *stencil, int s) {
    const ovl_point_set *set = &stencil->sets[s];
    ovl_points *points = points_of(stencil, s);
    int rank = stencil->grid->context->world.rank;
    points->count = (int)ovl_points_place(stencil, set, rank, NULL);
    ovl_placed_cell *cells = calloc(points->count + 1, sizeof *cells);
    OVL_TRY(OVL_ALLOCATED(cells));
    ovl_points_place(stencil, set, rank, cells);
    ovl_status status = points->groups ? OVL_OK : plan_groups(stencil, s, cells);
    if (!status)
        status = plan_values(stencil, s, cells);
    free(cells);
    return status;
}

ovl_status ovl_points_plan(ovl_stencil *stencil) {
    ovl_plan *plan = &stencil->plan;
    if (stencil->set_count)
        OVL_TRY(upload(stencil->grid->context, NULL, sizeof plan->points, &plan->point_memory));
    plan->pass.points = plan->point_memory.data;
    for (int s = 0; s < stencil->set_count; s++)
        OVL_TRY(ovl_points_plan_values(stencil, s));
    return OVL_OK;
}
