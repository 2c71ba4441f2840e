#include "field/grid.h"

#include "core/settings.h"
#include "core/sized.h"
#include "field/budget.h"

#include <inttypes.h>
#include <stdlib.h>

/* Bytes a second. NVLinks are well above this and PCIe is well below, so noise changes no layout.
 */
#define FAST_LINK 80e9

/* A GPU's edges along x cost no more than others. But only slabs need no packing, and on a fast
 * link a packed halo adds twice as much to a step. */
static const ovl_halo_weights slow_weights = {1, 1}, fast_weights = {1, 2.1};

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

static bool is_fast(const ovl_context *context) {
    double simulated = context->simulation.bandwidth;
    return context->link.bytes_a_second >= FAST_LINK && (simulated == 0 || simulated >= FAST_LINK);
}

/* Collective. The link is measured only if it matters, as it does to a simulation's reductions. */
static ovl_status choose(ovl_grid *grid, const ovl_grid_config *config, ovl_split *job) {
    ovl_context *context = grid->context;
    ovl_grid slabs = *grid;
    ovl_split slab_job = {0};
    bool host = context->device.ops->is_host;
    OVL_TRY(ovl_group_agree(&context->world,
                            plan(grid, config, host ? OVL_USUAL_WEIGHTS : slow_weights, job)));
    if (context->simulation.ranks > 1)
        OVL_TRY(ovl_context_measure_link(context));
    if (host || !ovl_context_sends_rows(context))
        return OVL_OK;
    int differs =
        !plan(&slabs, config, fast_weights, &slab_job) && slab_job.layout[0] != job->layout[0];
    OVL_TRY(ovl_group_reduce(&context->world, &differs, 1, MPI_INT, MPI_MIN));
    if (differs)
        OVL_TRY(ovl_context_measure_link(context));
    if (differs && is_fast(context))
        *grid = slabs, *job = slab_job;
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
    OVL_TRY(choose(&planned, config, &job));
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
