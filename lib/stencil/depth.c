/* How many steps a pass and a round can have, for their halos to fit. */
#include "stencil/stencil.h"

enum { MOST_FUSED_REACH = 4 };

#define LEAST_TRIED                                                                                \
    (1 << 22) /* cells of a tile; on fewer, trials would seldom win back their time */

#define HOPELESS 1.15   /* times the best step so far, for one without its exchange */
#define LEAST_GAIN 0.02 /* for which a config replaces the model's own, or a deeper one */

/* What deep halos may add to the buffers when the depth or the interval is automatic. */
#define SPARE_SHARE 0.08
#define VOLUME_SPARE_SHARE 0.12 /* for its depth alone */
#define SPARE_BYTES 64e6

double ovl_depth_ghosts(const ovl_stencil *stencil, int steps) {
    const ovl_split *split = &stencil->grid->split;
    ovl_box largest = ovl_split_largest(split);
    double grown = 1;
    for (int a = 0; a < OVL_AXES; a++) {
        int spread = ovl_rule_spread(stencil->rule, a, steps);
        grown *=
            (double)(ovl_box_length(&largest, a) + (ovl_split_has_seams(split, a) ? spread : 0));
    }
    return grown - (double)ovl_box_cells(&largest);
}

/* Ghosts in all buffers, and as much again in messages. The same on all ranks. */
static bool halo_is_modest(const ovl_stencil *stencil, int steps, double share) {
    ovl_box largest = ovl_split_largest(&stencil->grid->split);
    double cell_bytes = ovl_rule_buffer_bytes(stencil->rule);
    return 2 * cell_bytes * ovl_depth_ghosts(stencil, steps) <=
           cell_bytes * (double)ovl_box_cells(&largest) * share + SPARE_BYTES;
}

/* The steps, up to `steps`, whose halo fits the tiles and the arrays that may not move. */
static int deepest(const ovl_stencil *stencil, int64_t steps) {
    for (int side = 0; side < OVL_SIDES; side++) {
        int a = side / 2, reach = ovl_on_side(&stencil->rule->reach, side);
        if (!reach || !ovl_split_has_seams(&stencil->grid->split, a))
            continue;
        int faces = side % 2 * ovl_on_faces(stencil->rule->centring, a);
        steps = ovl_min(steps, (ovl_split_thinnest(&stencil->grid->split, a) - faces) / reach);
        for (int f = 0; f < stencil->spec.stored; f++) {
            const ovl_field *field = stencil->fields[f];
            const ovl_sides *room = stencil->in_place[f] ? &field->ghosts : &field->asked_margin;
            int spare = ovl_on_side(room, side) - (faces && !ovl_on_faces(field->centring, a));
            steps = stencil->in_place[f] || field->captured ? ovl_min(steps, spare / reach) : steps;
        }
    }
    return (int)ovl_max(steps, 1);
}

int ovl_depth_most_interval(const ovl_stencil *stencil, int depth) {
    if (ovl_depth_ghosts(stencil, 1) == 0)
        return 1;
    int most = deepest(stencil, (int64_t)OVL_MOST_INTERVAL * depth) / depth;
    while (!stencil->asked.exchange.interval && most > 1 &&
           !halo_is_modest(stencil, most * depth, SPARE_SHARE))
        most--;
    return most;
}

/* The best at just that depth, or else the deepest below it. */
static ovl_sweep_config best_of(const ovl_stencil *stencil, int part,
                                const ovl_sweep_config *limit) {
    ovl_sweep_config configs[OVL_MOST_CONFIGS];
    ovl_box tile = ovl_split_largest(&stencil->grid->split);
    int last = stencil->grid->split.axes - 1;
    if (part == OVL_WHOLE && ovl_main_part(stencil) != part)
        tile.hi[last] =
            tile.lo[last] + 1 +
            (int64_t)(ovl_boxes_share(stencil, limit->depth) * (double)ovl_box_length(&tile, last));
    stencil->codegen->configs(&stencil->grid->context->device, ovl_rule_of(stencil, part), limit,
                              &tile, true, configs);
    return *configs;
}

/* A shape that was asked for is the main part's. */
static ovl_sweep_config limit_beside(const ovl_sweep_config *main, int part) {
    return (ovl_sweep_config){part == OVL_TOTALS ? 1 : main->depth,
                              .tested = part != OVL_TOTALS && main->tested, main->only_tiled};
}

ovl_status ovl_depth_config_of(const ovl_stencil *stencil, int part, const ovl_sweep_config *main,
                               ovl_sweep_config *config) {
    ovl_sweep_config limit = limit_beside(main, part);
    *config = best_of(stencil, part, &limit);
    return ovl_group_broadcast(&stencil->grid->context->world, config, sizeof *config, 0);
}

/* A deeper pass gives the whole rule more cells, so each depth is judged by both parts. */
static void add_boxes(const ovl_stencil *stencil, const ovl_sweep_config *limit,
                      ovl_configs *configs) {
    int deepest_listed = 1;
    for (int c = 0; c < configs->count; c++)
        deepest_listed = (int)ovl_max(deepest_listed, configs->of[c].depth);
    ovl_sweep_config each = *limit;
    configs->count = 0;
    for (each.depth = deepest_listed; each.depth; each.depth--) {
        ovl_sweep_config config = best_of(stencil, OVL_OUTSIDE, &each);
        ovl_sweep_config beside = limit_beside(&config, OVL_WHOLE);
        beside = best_of(stencil, OVL_WHOLE, &beside);
        config.seconds += beside.seconds;
        if (config.depth == each.depth && beside.depth == each.depth)
            ovl_configs_rank(configs->of, &configs->count, config);
    }
}

/* A trial takes the fields as they are, and they may not have been filled yet. */
static bool takes_any_values(const ovl_rule *rule) {
    bool takes = true;
    for (const ovl_stage *s = rule->stages; s < rule->stages + rule->stage_count; s++)
        takes &= s->number == OVL_NONE ||
                 (s->usage.followed && !s->usage.computes_addresses && !s->usage.may_not_end);
    return takes;
}

/* Puts them before the other configs. */
static void add_rivals(const ovl_stencil *stencil, const ovl_sweep_config *limit,
                       const ovl_box *tile, ovl_configs *configs) {
    const ovl_sweep_config *asked = &stencil->asked.config;
    bool tries = ovl_box_cells(tile) >= LEAST_TRIED && takes_any_values(stencil->rule);
    if (!stencil->codegen->rivals || asked->depth || asked->lane_cells || asked->warp_steps ||
        !(tries || stencil->tune > 0))
        return;
    ovl_configs all = {0};
    int rivals = all.count = stencil->codegen->rivals(&stencil->grid->context->device,
                                                      stencil->rule, limit, tile, all.of);
    for (int c = 0; c < configs->count && all.count < OVL_MOST_CONFIGS; c++)
        if (!ovl_configs_have(&all, &configs->of[c]))
            all.of[all.count++] = configs->of[c];
    all.rivals = tries && rivals > 1 ? rivals : 0;
    *configs = all;
}

/* The device's model knows nothing of exchanges, which may favour another depth, or narrower strips
 * and so thinner edges. Puts that config first. */
static void add_exchanges(const ovl_stencil *stencil, const ovl_sweep_config *limit,
                          ovl_configs *configs) {
    ovl_exchange_schedule exchange = stencil->asked.exchange;
    ovl_sweep_config best = *configs->of, each = *limit;
    double least = ovl_schedule_complete(stencil, &best, &exchange) * (1 - LEAST_GAIN);
    for (; each.depth > 1 && best.depth > 1; each.depth--) {
        each.lane_cells = limit->lane_cells;
        for (int narrowest = INT32_MAX;;) {
            ovl_sweep_config config = best_of(stencil, OVL_WHOLE, &each);
            if (config.depth != each.depth || !config.lane_cells ||
                config.lane_cells >= narrowest || ovl_step_seconds(&config) > HOPELESS * least)
                break;
            exchange = stencil->asked.exchange;
            double seconds = ovl_schedule_complete(stencil, &config, &exchange);
            if (seconds < least)
                least = seconds * (1 - LEAST_GAIN), best = config;
            narrowest = config.lane_cells;
            each.lane_cells = limit->lane_cells ? limit->lane_cells : narrowest - 1;
        }
    }
    int place = 0;
    while (place + 1 < configs->count && !ovl_same_config(&configs->of[place], &best))
        place++;
    memmove(configs->of + 1, configs->of, place * sizeof best);
    configs->of[0] = best;
}

static bool can_fuse(const ovl_rule *rule) {
    bool near = true;
    for (int side = 0; side < OVL_SIDES; side++)
        near &= ovl_on_side(&rule->stage_reach, side) <= MOST_FUSED_REACH;
    return near && ovl_rule_farthest(rule) <= OVL_MOST_REACH;
}

/* Ranks may have different GPUs. All take the first one's configs, as deep as all can go. */
ovl_status ovl_depth_list_configs(const ovl_stencil *stencil, bool only_tiled,
                                  ovl_configs *configs) {
    const ovl_context *context = stencil->grid->context;
    int main = ovl_main_part(stencil);
    ovl_sweep_config limit = stencil->asked.config;
    int asked = limit.depth;
    int64_t most = ovl_min(asked ? asked : OVL_MOST_STEPS, ovl_totals_depth(stencil));
    limit.only_tiled = only_tiled;
    limit.depth = can_fuse(stencil->rule) ? deepest(stencil, most) : 1;
    double share = ovl_is_volume(stencil->rule) ? VOLUME_SPARE_SHARE : SPARE_SHARE;
    while (!asked && limit.depth > 1 && !halo_is_modest(stencil, limit.depth, share))
        limit.depth--;
    if (!only_tiled && (limit.depth > 1 || stencil->rule->staged) && !stencil->divided)
        OVL_TRY(ovl_sample_take(stencil, &limit.instructions));
    if (main != OVL_WHOLE) {
        ovl_sweep_config whole = limit_beside(&limit, OVL_WHOLE);
        limit.depth = best_of(stencil, OVL_WHOLE, &whole).depth;
    }
    int depth = best_of(stencil, main, &limit).depth, possible[] = {depth, -depth};
    OVL_TRY(ovl_group_reduce(&context->world, possible, 2, MPI_INT, MPI_MIN));
    if (possible[0] != -possible[1])
        limit.depth = possible[0];
    ovl_box tile = ovl_split_largest(&stencil->grid->split);
    configs->count = stencil->codegen->configs(&context->device, ovl_rule_of(stencil, main), &limit,
                                               &tile, asked, configs->of);
    if (main != OVL_WHOLE && !asked && !context->device.ops->is_host)
        add_boxes(stencil, &limit, configs);
    if (main == OVL_WHOLE)
        add_rivals(stencil, &limit, &tile, configs);
    if (main == OVL_WHOLE && !asked && !configs->rivals && stencil->codegen->marching &&
        ovl_schedule_sends(stencil))
        add_exchanges(stencil, &limit, configs);
    return ovl_group_broadcast(&context->world, configs, sizeof *configs, 0);
}
