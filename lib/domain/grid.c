#include "domain/grid.h"

#include "core/settings.h"
#include "core/sized.h"

#include <stdlib.h>

static ovl_status plan(ovl_grid *grid, const ovl_grid_config *given) {
    const ovl_group *world = &grid->context->world;
    ovl_grid_config config;
    OVL_TRY(ovl_sized_import(&config, sizeof config, given));
    if (!config.layout[0] && !config.layout[1] && !config.layout[2])
        OVL_TRY(ovl_setting_layout("OVERLAP_LAYOUT", config.layout));
    OVL_TRY(ovl_split_plan(&config, world->size, &grid->split));
    grid->tile = ovl_split_tile(&grid->split, world->rank);
    return OVL_OK;
}

static ovl_status match(const ovl_grid *grid) {
    for (int a = 0; a < OVL_AXES; a++) {
        ovl_fact facts[] = {{"the grid's cells", grid->split.cells[a]},
                            {"which axes are periodic", grid->split.periodic[a]},
                            {"the layout", grid->split.layout[a]}};
        OVL_TRY(ovl_group_match(&grid->context->world, facts, OVL_COUNT(facts)));
    }
    return OVL_OK;
}

ovl_status ovl_grid_create(ovl_context *context, const ovl_grid_config *config, ovl_grid **grid) {
    OVL_NOT_NULL(context);
    OVL_TRY(ovl_group_agree(&context->world, OVL_GIVEN(grid)));
    *grid = NULL;
    ovl_grid planned = {.references = 1, .context = context};
    OVL_TRY(ovl_group_agree(&context->world, plan(&planned, config)));
    OVL_TRY(match(&planned));
    ovl_grid *made = malloc(sizeof *made);
    ovl_status status = ovl_group_agree(&context->world, OVL_ALLOCATED(made));
    if (status) {
        free(made);
        return status;
    }
    *made = planned;
    context->references++;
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
    };
    return ovl_sized_export(info, &ours, sizeof ours);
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

ovl_status ovl_grid_match_sides(const ovl_grid *grid, const char *name, const ovl_sides *widths) {
    for (int a = 0; a < grid->split.axes; a++) {
        ovl_fact facts[] = {{name, widths->lo[a]}, {name, widths->hi[a]}};
        OVL_TRY(ovl_group_match(&grid->context->world, facts, OVL_COUNT(facts)));
    }
    return OVL_OK;
}
