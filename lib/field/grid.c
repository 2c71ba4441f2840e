#include "field/grid.h"

#include "core/settings.h"
#include "core/sized.h"
#include "field/budget.h"

#include <inttypes.h>
#include <stdlib.h>

/* What a cell of a halo adds to a step of a light rule in f32 on an H100, as simulated: in seconds,
 * and as a share of its time on the link. */
#define SLAB_SECONDS 13e-12
#define PACKED_SECONDS 30e-12
#define EXPOSED_SHARE 0.25

/* Collective. A GPU's edges along x cost no more than others. But only slabs need no packing, which
 * outweighs their larger halo on a fast link. */
static ovl_status weigh_halos(ovl_context *context, ovl_halo_weights *weights) {
    *weights = context->device.ops->is_host ? OVL_USUAL_WEIGHTS : (ovl_halo_weights){1, 1};
    bool several = context->world.size > 1 || context->simulation.ranks > 1;
    if (context->device.ops->is_host || !several || !ovl_context_sends_rows(context))
        return OVL_OK;
    OVL_TRY(ovl_context_measure_link(context));
    double link = sizeof(float) / context->link.bytes_a_second +
                  ovl_simulation_exchange(&context->simulation, sizeof(float)) -
                  context->simulation.delay;
    weights->packed =
        (PACKED_SECONDS + EXPOSED_SHARE * link) / (SLAB_SECONDS + EXPOSED_SHARE * link);
    return OVL_OK;
}

/* The job's split differs from the grid's in a simulation. */
static ovl_status plan(ovl_grid *grid, const ovl_grid_config *given, ovl_halo_weights weights,
                       ovl_split *job) {
    const ovl_group *world = &grid->context->world;
    int simulated = grid->context->simulation.ranks;
    ovl_grid_config config;
    OVL_TRY(ovl_sized_import(&config, sizeof config, given));
    bool open = true;
    for (int a = 0; a < OVL_AXES; a++)
        open &= !config.layout[a] && !config.cuts[a];
    if (open)
        OVL_TRY(ovl_setting_layout("OVERLAP_LAYOUT", config.layout));
    ovl_status status = ovl_split_plan(&config, simulated ? simulated : world->size, weights, job);
    if (status && open && config.layout[0])
        return OVL_FAIL(status, "%s (OVERLAP_LAYOUT is %s)", ovl_error_message(),
                        ovl_setting_text("OVERLAP_LAYOUT"));
    OVL_TRY(status);
    grid->split = simulated ? ovl_simulation_tile(job) : *job;
    for (int a = 0; a < OVL_AXES; a++) {
        grid->cut |= (job->layout[a] > 1) << a;
        grid->remote |= (grid->context->loopback || (simulated && job->layout[a] > 1)) << a;
    }
    grid->tile = ovl_split_tile(&grid->split, world->rank);
    return OVL_OK;
}

static size_t cuts_bytes(const ovl_split *split, int axis) {
    return split->cuts[axis] ? (split->layout[axis] + 1) * sizeof(int64_t) : 0;
}

static ovl_grid *keep(const ovl_grid *planned) {
    const ovl_split *split = &planned->split;
    ovl_grid *grid =
        malloc(sizeof *grid + cuts_bytes(split, 0) + cuts_bytes(split, 1) + cuts_bytes(split, 2));
    if (!grid)
        return NULL;
    *grid = *planned;
    int64_t *next = grid->cuts;
    for (int a = 0; a < OVL_AXES; a++) {
        if (split->cuts[a]) {
            grid->split.cuts[a] = memcpy(next, split->cuts[a], cuts_bytes(split, a));
            next += split->layout[a] + 1;
        }
    }
    return grid;
}

ovl_status ovl_grid_create(ovl_context *context, const ovl_grid_config *config, ovl_grid **grid) {
    if (grid)
        *grid = NULL;
    OVL_NOT_NULL(context);
    OVL_TRY(ovl_context_idle(context));
    OVL_TRY(ovl_group_agree(&context->world, OVL_GIVEN(grid)));
    ovl_grid planned = {.references = 1, .context = context};
    ovl_split job = {0};
    ovl_halo_weights weights;
    if (context->simulation.ranks > 1) /* its reductions take the latency */
        OVL_TRY(ovl_context_measure_link(context));
    OVL_TRY(weigh_halos(context, &weights));
    OVL_TRY(ovl_group_agree(&context->world, plan(&planned, config, weights, &job)));
    OVL_TRY(ovl_grid_match(&planned));
    ovl_grid *made = keep(&planned);
    ovl_status status = ovl_group_agree(&context->world, OVL_ALLOCATED(made));
    if (status) {
        free(made);
        return status;
    }
    context->references++;
    ovl_report_note_grid(&context->report, &made->split, &job);
    *grid = made;
    return OVL_OK;
}

ovl_status ovl_grid_describe(const ovl_grid *grid, ovl_grid_info *info) {
    OVL_NOT_NULL(grid);
    const ovl_split *split = &grid->split;
    ovl_grid_info ours = {
        .axes = split->axes,
        .layout = {split->layout[0], split->layout[1], split->layout[2]},
        .cells = ovl_split_whole(split),
        .tile = grid->tile,
        .walls = ovl_grid_walls(grid, &(ovl_sides)OVL_ALL_SIDES(1)),
    };
    return ovl_sized_export(info, &ours, sizeof ours);
}

ovl_status ovl_grid_owner(const ovl_grid *grid, const int64_t cell[OVL_AXES], int *rank) {
    OVL_NOT_NULL(grid);
    OVL_NOT_NULL(cell);
    OVL_NOT_NULL(rank);
    *rank = ovl_split_owner(&grid->split, cell);
    OVL_REQUIRE(*rank != OVL_NO_RANK,
                "`cell` (%" PRId64 ", %" PRId64 ", %" PRId64 ") lies behind a wall", cell[0],
                cell[1], cell[2]);
    return OVL_OK;
}

static ovl_status check_cell_bytes(int64_t cell_bytes) {
    OVL_REQUIRE(cell_bytes >= 0, "`cell_bytes` is negative");
    return OVL_OK;
}

ovl_status ovl_grid_check_room(ovl_grid *grid, int64_t cell_bytes) {
    OVL_NOT_NULL(grid);
    OVL_TRY(ovl_context_idle(grid->context));
    OVL_TRY(ovl_group_agree(&grid->context->world, check_cell_bytes(cell_bytes)));
    return ovl_budget_check(grid->context, "the job",
                            (double)ovl_box_cells(&grid->tile) * (double)cell_bytes);
}

void ovl_grid_destroy(ovl_grid *grid) {
    if (!grid || --grid->references)
        return;
    ovl_context_destroy(grid->context);
    free(grid);
}

ovl_sides ovl_grid_walls(const ovl_grid *grid, const ovl_sides *widths) {
    return ovl_split_walls(&grid->split, grid->context->world.rank, widths);
}

ovl_sides ovl_grid_seams(const ovl_grid *grid, const ovl_sides *widths) {
    return ovl_split_seams(&grid->split, grid->context->world.rank, widths);
}

bool ovl_grid_sends_along(const ovl_grid *grid, int axis) {
    return grid->split.layout[axis] > 1 || grid->remote >> axis & 1;
}

int64_t ovl_grid_deepest(const ovl_grid *grid, int axis) {
    return grid->cut >> axis & 1 ? ovl_split_thinnest(&grid->split, axis) : INT64_MAX;
}

ovl_status ovl_grid_read_centring(const ovl_grid *grid, int given, int *centring) {
    *centring = given & ((1 << grid->split.axes) - 1);
    OVL_REQUIRE(given == *centring || given == OVL_NODE,
                "`centring` is %d, which is no centring on a grid of %d axes", given,
                grid->split.axes);
    return OVL_OK;
}

ovl_status ovl_grid_check_clip(const ovl_grid *grid, const ovl_box *clip) {
    for (int a = 0; clip && a < grid->split.axes; a++)
        OVL_REQUIRE(clip->lo[a] <= clip->hi[a], "`clip` ends before it starts on axis %d", a);
    return OVL_OK;
}

ovl_box ovl_grid_clip(const ovl_grid *grid, ovl_box box, const ovl_box *clip) {
    ovl_box clipped = ovl_box_clip(box, clip);
    for (int a = 0; a < grid->split.axes; a++) {
        box.lo[a] = clipped.lo[a];
        box.hi[a] = clipped.hi[a];
    }
    return box;
}
