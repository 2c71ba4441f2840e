/* Where the sweep for volumes keeps a rule's values, for one shape of block. */
#include "codegen/cuda/slices.h"

enum {
    BLOCK_REGISTERS = 1 << 16,
    BASE_REGISTERS = 45, /* for places and counts */
    FIELD_REGISTERS = 4,
    MOST_RULE_REGISTERS = 30,
    TEST_REGISTERS = 16,
    FEW_STAGES = 3,
    MOST_OWN = 32, /* cells of a thread, which have a bit each */
    MOST_UNROLL = 3,
    MOST_UNROLLED = 4500,     /* operations in the plain loop */
    FEW_SPILL_BYTES = 160,    /* the general loop has these alone */
    LONGEST_RINGED = 1 << 17, /* axis, as a route has the pitch of a frame in an int */
    SLOT_ALIGNMENT = 128,
    TALLEST_MAPPED = 256,
    BARRIERS_BYTES = 32,
    SINGLE_THREADS = 128,
    SINGLE_REGISTERS = 96
};

static int take(ovl_sliced_layout *layout, int64_t bytes) {
    int first = layout->shared_bytes;
    layout->shared_bytes += (int)ovl_round_up(bytes, OVL_CHUNK_BYTES);
    return first;
}

/* The first step has an apron, so only what its later stages read of earlier ones counts. Along y,
 * the spans of a short rule may start at any row: one that meets the high wall then moves to it. */
static void shape_span(const ovl_rule *rule, const ovl_sweep_config *config,
                       ovl_sliced_layout *layout) {
    const ovl_domain *domain = &rule->domain;
    int chunk = ovl_cuda_chunk(rule), rows = layout->rows = config->lane_cells / chunk;
    layout->span[0] = config->block.across * chunk;
    layout->span[1] = config->block.threads / config->block.across * rows;
    bool free = ovl_max(rule->stage_reach.lo[1], rule->stage_reach.hi[1]) <= 1 &&
                !ovl_on_faces(rule->centring, 1) &&
                (domain->last_tile[1] < domain->cells[1] || domain->cells[1] >= layout->span[1]);
    int own[] = {chunk, free ? 1 : rows};
    for (int side = 0; side < 4; side++) {
        int a = side / 2;
        int64_t later = 0;
        for (int s = 0; s < rule->stage_count; s++)
            later = ovl_max(later, ovl_on_side(&rule->stages[s].later, side));
        layout->rim[a][side % 2] = (int)ovl_round_up(
            later + (int64_t)(config->depth - 1) * ovl_on_side(&rule->reach, side), own[a]);
        layout->wall_phase[a] = domain->periodic[a] ? 0 : (int)(domain->last_tile[a] % own[a]);
    }
    layout->unit[0] = ovl_fused_sector(rule);
    layout->unit[1] = own[1];
}

int ovl_sliced_patch(const ovl_sliced_layout *layout, int axis) {
    return (int)ovl_round_down(layout->span[axis] - layout->rim[axis][0] - layout->rim[axis][1],
                               layout->unit[axis]);
}

static void hold_version(const ovl_rule *rule, const ovl_sweep_config *config, int v,
                         ovl_sliced_layout *layout) {
    const ovl_version_reads *reads = &layout->order.versions[v];
    bool first = v < rule->field_count;
    ovl_holding *it = &layout->holdings[v];
    int newest = reads->read.any ? (int)ovl_max(reads->made, reads->read.newest) : reads->made;
    *it = (ovl_holding){reads->read.any ? reads->read.oldest : newest, newest, .slots = 1};
    int steps = ovl_is_unchanged(rule, v) ? 0 : config->depth - first;
    if (!steps || !reads->other_rows.any)
        return;
    it->shared = reads->other_rows.newest + 1;
    it->slots = it->shared - reads->other_rows.oldest + 1;
    it->north = reads->reach[1][0];
    it->south = reads->reach[1][1];
    it->at = take(layout, ovl_min(it->north + it->south, layout->rows) * config->block.threads *
                              it->slots * steps * ovl_cuda_chunk(rule) *
                              rule->fields[rule->versions[v].plane].bytes);
    layout->shares = true;
}

/* With `holds`, registers take the old slices that no other thread needs. */
static void load_plane(const ovl_rule *rule, const ovl_sweep_config *config, int f, bool holds,
                       ovl_sliced_layout *layout) {
    const ovl_version_reads *reads = &layout->order.versions[f];
    ovl_ring *it = &layout->rings[f];
    *it = (ovl_ring){.loaded = layout->holdings[f].oldest};
    if (!ovl_rule_stores(rule, f) || !reads->read.any)
        return;
    bool unchanged = ovl_is_unchanged(rule, f);
    int chunk = ovl_cuda_chunk(rule), ahead = config->block.ahead;
    it->newest = reads->read.newest;
    if (holds && !unchanged)
        it->loaded = ahead && reads->beside.any ? reads->beside.oldest : it->newest;
    it->oldest = it->loaded - unchanged * (config->depth - 1) * layout->order.lag;
    if (it->loaded > reads->read.oldest)
        layout->lead = (int)ovl_max(layout->lead, it->loaded + rule->needs[f].lo[2]);
    if (!ahead)
        return;
    for (int side = 0; side < 4; side++)
        it->apron[side / 2][side % 2] =
            (int)ovl_divide_up(reads->reach[side / 2][side % 2], side < 2 ? chunk : 1);
    it->slots = it->newest - it->oldest + 1 + ahead;
    int64_t chunks = (int64_t)(config->block.across + it->apron[0][0] + it->apron[0][1]) *
                     (layout->span[1] + it->apron[1][0] + it->apron[1][1]);
    layout->shared_bytes = (int)ovl_round_up(layout->shared_bytes, SLOT_ALIGNMENT);
    it->at = take(layout,
                  it->slots * ovl_round_up(chunks * chunk * rule->fields[f].bytes, SLOT_ALIGNMENT));
}

/* See Frames::before. */
static void ring_frames(const ovl_rule *rule, const ovl_sweep_config *config,
                        ovl_sliced_layout *layout) {
    const ovl_slice_order *order = &layout->order;
    int slots = (config->depth - 1) * order->lag + order->all.newest - order->all.oldest + 1 +
                config->block.ahead;
    int64_t margin = 0;
    for (int side = 0; side < 4; side++)
        margin = ovl_max(margin, ovl_on_side(&rule->stage_reach, side));
    layout->frame_margin = (int)ovl_round_up(margin, 4);
    for (int f = 0; f < rule->field_count; f++) {
        int64_t cells = 0;
        for (int side = 0; side < 4; side++)
            if (ovl_wall_read(rule, f, side) == OVL_WALL_UNTOUCHED)
                cells += ovl_on_side(&rule->ghosts[f], side) *
                         (ovl_round_up(layout->span[side < 2], 4) + 2L * layout->frame_margin);
        layout->frame_rings[f] = take(layout, 2 * cells * slots * rule->fields[f].bytes);
        layout->frame_routes[f] = take(layout, 2 * cells * OVL_FRAME_ROUTE_BYTES);
        layout->frame_slots = cells ? slots : layout->frame_slots;
    }
}

/* In thin boxes the threads' own copies are faster. */
static bool should_map(const ovl_rule *rule, const ovl_sliced_layout *layout) {
    int maps = 0;
    for (int f = 0; f < rule->field_count; f++) {
        const ovl_ring *it = &layout->rings[f];
        if (it->slots && (rule->fields[f].interleaved ||
                          rule->fields[f].bytes * ovl_cuda_chunk(rule) % OVL_CHUNK_BYTES ||
                          layout->span[1] + it->apron[1][0] + it->apron[1][1] > TALLEST_MAPPED))
            return false;
        maps += it->slots > 0;
    }
    return maps && maps <= OVL_MOST_MAPS && !rule->outside;
}

static void lay_out_shared(const ovl_rule *rule, const ovl_sweep_config *config, bool holds,
                           bool rings_frames, ovl_sliced_layout *layout) {
    layout->shared_bytes = layout->frame_slots = layout->lead = 0;
    layout->shares = config->block.ahead;
    for (int s = 0; s < rule->stage_count; s++)
        layout->lead =
            (int)ovl_max(layout->lead, layout->order.stage_slices[s] + rule->stages[s].later.lo[2]);
    for (int v = 0; v < rule->version_count; v++)
        hold_version(rule, config, v, layout);
    for (int f = 0; f < rule->field_count; f++) {
        bool walled = false;
        for (int side = 0; side < OVL_SIDES; side++)
            walled |= ovl_wall_read(rule, f, side) != OVL_NONE;
        layout->walls[f] =
            walled ? take(layout, layout->flat ? 0 : (int64_t)OVL_SIDES * OVL_VOLUME_WALL_BYTES)
                   : OVL_NONE;
        layout->frame_rings[f] = layout->frame_routes[f] = OVL_NONE;
        load_plane(rule, config, f, holds, layout);
    }
    layout->mapped = config->block.ahead && should_map(rule, layout);
    layout->box_copies = take(layout, layout->mapped ? BARRIERS_BYTES : 0);
    if (rings_frames && ovl_max(rule->domain.cells[0], rule->domain.cells[1]) <= LONGEST_RINGED)
        ring_frames(rule, config, layout);
}

/* The slices of a version that step t holds from one turn to the next. What a step finds is in the
 * same registers as what the step before has left. */
static int held_slices(const ovl_rule *rule, const ovl_sliced_layout *layout, int v, int t) {
    const ovl_holding *it = &layout->holdings[v];
    if (v >= rule->field_count)
        return it->newest - it->oldest;
    if (ovl_is_unchanged(rule, v) || !ovl_rule_stores(rule, v))
        return 0;
    const ovl_holding *left = &layout->holdings[rule->last[v]];
    return t ? (int)ovl_max(it->newest - it->oldest - (left->newest - left->oldest), 0)
             : layout->rings[v].loaded - it->oldest;
}

/* Beside those that it holds. The numbers were fitted to what the compiler takes. */
static int working_registers(const ovl_rule *rule, const ovl_sweep_config *config, int rows) {
    int64_t made = 0, cost = 0;
    int boxes = 0, fields = 0, changing = 0;
    for (const ovl_stage *stage = rule->stages; stage < rule->stages + rule->stage_count; stage++) {
        int words = 0;
        for (int f = 0; f < rule->field_count; f++)
            words += stage->out[f] != OVL_NONE && rule->fields[f].role != OVL_REMEMBERS
                         ? ovl_words_of(rule, f)
                         : 0;
        made = ovl_max(made, ovl_min(words, 2));
        cost = ovl_max(cost, stage->usage.cost.plain);
        boxes = (int)ovl_max(boxes, stage->box_count ? stage->first_box + stage->box_count : 0);
    }
    for (int f = 0; f < rule->field_count; f++) {
        fields += ovl_rule_stores(rule, f) && rule->fields[f].plane == f;
        changing += rule->fields[f].role <= OVL_REMEMBERS ? ovl_words_of(rule, f) : 0;
    }
    return BASE_REGISTERS + FIELD_REGISTERS * fields +
           config->lane_cells * (int)(6 * made + 3L * changing) / 2 +
           (int)ovl_min(cost / 4, MOST_RULE_REGISTERS) + boxes +
           rule->table_count * (ovl_cuda_chunk(rule) + rows) * 2 / 3 +
           config->tested *
               (config->depth * ovl_type_bytes(ovl_rule_sum_type(rule)) / 4 + TEST_REGISTERS);
}

static void count_registers(const ovl_rule *rule, const ovl_sweep_config *config,
                            ovl_sliced_layout *layout) {
    int64_t tallest = 0;
    layout->held_registers = 0;
    for (int v = 0; v < rule->version_count; v++)
        for (int t = 0; t < config->depth; t++) {
            int slices = held_slices(rule, layout, v, t);
            layout->held_registers +=
                slices * config->lane_cells * ovl_words_of(rule, rule->versions[v].plane);
            tallest = ovl_max(tallest, slices + (slices > 0));
        }
    layout->registers = layout->held_registers + working_registers(rule, config, layout->rows);
    int64_t operations = (int64_t)(rule->usage.cost.plain + rule->usage.cost.dear) *
                         config->lane_cells * config->depth;
    bool one_loop = layout->flat || rule->stage_count > FEW_STAGES ||
                    (config->depth == 1 && tallest < 2 && rule->domain.periodic[2]);
    bool unrolls = tallest <= MOST_UNROLL && tallest * operations <= MOST_UNROLLED;
    layout->unroll = one_loop ? 0 : unrolls ? (int)ovl_max(tallest, 1) : 1;
}

/* Shared memory is given up where that costs least, until the rest fits. */
void ovl_sliced_lay_out(const ovl_rule *rule, const ovl_sweep_config *config,
                        ovl_sliced_layout *layout) {
    bool direct = !config->block.ahead;
    shape_span(rule, config, layout);
    layout->flat = direct && !rule->staged;
    for (int saving = direct ? 3 - layout->flat : 0; saving < 4; saving++) {
        lay_out_shared(rule, config, saving % 2, saving < 2, layout);
        if (layout->shared_bytes <= config->shared_bytes)
            break;
    }
    count_registers(rule, config, layout);
}

ovl_sliced_layout ovl_sliced_layout_of(const ovl_rule *rule, const ovl_sweep_config *config) {
    ovl_sliced_layout layout;
    ovl_slice_order_of(rule, config, &layout.order);
    ovl_sliced_lay_out(rule, config, &layout);
    return layout;
}

/* Only the tiled kernel is left after it, which is far slower than any spills. */
static bool is_last_resort(const ovl_rule *rule, const ovl_sweep_config *config) {
    return config->depth == 1 && config->lane_cells == ovl_cuda_chunk(rule) &&
           BLOCK_REGISTERS / config->block.threads >= OVL_MOST_REGISTERS;
}

static bool can_build(const ovl_sweep_config *config, const ovl_sliced_layout *layout) {
    return config->lane_cells <= MOST_OWN && layout->shared_bytes <= config->shared_bytes &&
           4 * ovl_sliced_patch(layout, 0) >= layout->span[0] &&
           4 * ovl_sliced_patch(layout, 1) >= layout->span[1];
}

bool ovl_sliced_fits(const ovl_rule *rule, const ovl_sweep_config *config,
                     const ovl_sliced_layout *layout) {
    int64_t registers = ovl_min(BLOCK_REGISTERS / config->block.threads & -8, OVL_MOST_REGISTERS);
    return can_build(config, layout) &&
           (layout->registers <= registers || is_last_resort(rule, config));
}

/* A step of several stages has rims even then, and so needs as large a block. */
ovl_sweep_config ovl_sliced_single(const ovl_rule *rule, const ovl_sweep_config *config) {
    ovl_sweep_config single = *config;
    single.depth = 1;
    if (config->depth == 1)
        return (ovl_sweep_config){0};
    if (rule->staged)
        return single;
    int chunk = ovl_cuda_chunk(rule);
    single.block = (ovl_block_shape){config->block.across, SINGLE_THREADS};
    single.lane_cells = 2 * chunk;
    if (ovl_sliced_layout_of(rule, &single).registers > SINGLE_REGISTERS)
        single.lane_cells = chunk;
    return single;
}

static bool can_take(const ovl_rule *rule, const ovl_sweep_config *config) {
    ovl_sliced_layout layout = ovl_sliced_layout_of(rule, config);
    return can_build(config, &layout);
}

/* Returns whether there is a lighter config. Fewer steps cost least, unless they were few already.
 */
static bool lighten(const ovl_rule *rule, const ovl_sweep_config *config, ovl_fit *fit) {
    ovl_sweep_config fewer = *config;
    fewer.lane_cells -= ovl_cuda_chunk(rule);
    if (config->depth <= 2 && fewer.lane_cells && can_take(rule, &fewer))
        fit->lane_cells = (int)ovl_min(fit->lane_cells, fewer.lane_cells);
    else if (config->depth > 1)
        fit->depth = (int)ovl_min(fit->depth, config->depth - 1);
    else
        return false;
    return true;
}

void ovl_sliced_lighten(const ovl_rule *rule, const ovl_sweep_config *config, int spilled_bytes,
                        ovl_fit *fit) {
    if (spilled_bytes > FEW_SPILL_BYTES)
        lighten(rule, config, fit);
}

void ovl_sliced_reject(const ovl_rule *rule, const ovl_sweep_config *config, ovl_fit *fit) {
    if (!lighten(rule, config, fit))
        *fit = (ovl_fit){.depth = 1};
}
