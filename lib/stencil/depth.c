/* How many steps a pass and a round can have, for their halos to fit. */
#include "stencil/stencil.h"

enum { MOST_FUSED_REACH = 4 };

/* What deep halos may add to the buffers when the depth or the interval is automatic. */
#define SPARE_SHARE 0.08
#define SPARE_BYTES 64e6

double ovl_depth_ghosts(const ovl_stencil *stencil, int steps) {
    const ovl_split *split = &stencil->grid->split;
    ovl_box largest = ovl_split_largest(split);
    double grown = 1;
    for (int a = 0; a < 2; a++) {
        int spread = ovl_rule_spread(stencil->rule, a, steps);
        grown *=
            (double)(ovl_box_length(&largest, a) + (ovl_split_has_seams(split, a) ? spread : 0));
    }
    return grown - (double)ovl_box_cells(&largest);
}

/* Ghosts in all buffers, and as much again in messages. The same on all ranks. */
static bool halo_is_modest(const ovl_stencil *stencil, int steps) {
    ovl_box largest = ovl_split_largest(&stencil->grid->split);
    double cell_bytes = ovl_rule_buffer_bytes(stencil->rule, stencil->spec.field_count);
    return 2 * cell_bytes * ovl_depth_ghosts(stencil, steps) <=
           cell_bytes * (double)ovl_box_cells(&largest) * SPARE_SHARE + SPARE_BYTES;
}

/* The steps, up to `steps`, whose halo fits the tiles and the arrays that may not move. */
static int deepest(const ovl_stencil *stencil, int64_t steps) {
    for (int side = 0; side < 4; side++) {
        int a = side / 2, reach = ovl_on_side(&stencil->rule->reach, side);
        if (!reach || !ovl_split_has_seams(&stencil->grid->split, a))
            continue;
        steps = ovl_min(steps, ovl_split_thinnest(&stencil->grid->split, a) / reach);
        for (int f = 0; f < stencil->spec.field_count; f++)
            if (stencil->in_place[f])
                steps = ovl_min(steps, ovl_on_side(&stencil->fields[f]->ghosts, side) / reach);
    }
    return (int)ovl_max(steps, 1);
}

int ovl_depth_most_interval(const ovl_stencil *stencil) {
    int depth = stencil->build.config.depth;
    if (ovl_depth_ghosts(stencil, 1) == 0)
        return 1;
    int most = deepest(stencil, (int64_t)OVL_MOST_INTERVAL * depth) / depth;
    while (!stencil->asked.exchange.interval && most > 1 && !halo_is_modest(stencil, most * depth))
        most--;
    return most;
}

/* Ranks may have different GPUs. All take the first one's configs, as deep as all can go. */
ovl_status ovl_depth_list_configs(const ovl_stencil *stencil, bool only_tiled,
                                  ovl_configs *configs) {
    const ovl_context *context = stencil->grid->context;
    const ovl_rule *rule = stencil->rule;
    ovl_sweep_config limit = stencil->asked.config;
    int asked = limit.depth;
    bool fuses = ovl_rule_farthest(rule) <= MOST_FUSED_REACH;
    limit.only_tiled = only_tiled;
    limit.depth = fuses ? deepest(stencil, asked ? asked : OVL_MOST_STEPS) : 1;
    while (!asked && limit.depth > 1 && !halo_is_modest(stencil, limit.depth))
        limit.depth--;
    ovl_box tile = ovl_split_largest(&stencil->grid->split);
    stencil->codegen->configs(&context->device, rule, &limit, &tile, true, configs->of);
    int possible[] = {configs->of->depth, -configs->of->depth};
    OVL_TRY(ovl_group_reduce(&context->world, possible, 2, MPI_INT, MPI_MIN));
    if (possible[0] != -possible[1])
        limit.depth = possible[0];
    configs->count =
        stencil->codegen->configs(&context->device, rule, &limit, &tile, asked, configs->of);
    return ovl_group_broadcast(&context->world, configs, sizeof *configs, 0);
}
