#include "codegen/cuda/layout.h"

enum {
    MOST_WARPS = 8, /* of a block, that can have all the registers that they can address */
    FUSED_REGISTERS = 250,
    BASE_REGISTERS = 44,  /* for places and counts */
    FIELD_REGISTERS = 10, /* for those of each further field */
    STAGE_REGISTERS = 14,
    UNROLLED_STAGE_REGISTERS = 40,
    DEAR_BYTE_REGISTERS = 3, /* for each byte of a lane's cells */
    TABLE_REGISTERS = 6,     /* in boxes */
    SKEW_REGISTERS = 12,     /* and 3 for each step */
    SINGLE_REGISTERS =
        512, /* for the window of a thread's one row, which is not all live at once */
    USUAL_SINGLE_REGISTERS = 72,
    MEASURED_PLANES = 4, /* more are slow to compile */
    MEASURE_REGISTERS = 64,
    FEW_SPILL_BYTES = 48,
    FEWER_SPILL_BYTES = 32, /* in a short loop, where each counts for more */
    MOST_SPILL_BYTES = 640,
    LEAST_RELIEF = 16,    /* registers to give up after a spill */
    MOST_UNROLLED = 3000, /* operations in a march; more are slow to compile and to fetch */
    MOST_SAVED = 2,       /* times; compiling takes as long as what it saves */
    MOST_LEAN_STEPS = 6,  /* of a warp; more are slower, and outgrow the estimate of registers */
    SHALLOW_DEPTH = 8,
    SHALLOW_CHUNKS = 3,
    CACHED_OPERATIONS = 1700, /* that fit the cache of instructions, with the code around them */
    FEW_VERSIONS = 8,
    USUAL_UNROLLED = 1500,
    SEGMENT_ROWS = 256, /* between two fillings of the table of ghosts */
    LINE_BYTES = 128,
    SECTOR_BYTES = 32
};

#define BUSY_SHARE 0.7 /* of the rows that start and end a march, in which some warps idle */

/* A lane moves 16 bytes of the widest field at once, and at least 4 of any. Only the single sweep
 * can do with one cell, and then takes rows that start anywhere. */
int ovl_cuda_chunk(const ovl_rule *rule) {
    if (rule->domain.narrow && !rule->staged)
        return 1;
    int64_t cells = ovl_min(OVL_CHUNK_BYTES / ovl_rule_widest_bytes(rule), 8);
    for (int f = 0; f < rule->field_count; f++)
        if (ovl_rule_stores(rule, f))
            cells = ovl_max(cells, 4 / rule->fields[f].bytes);
    return (int)cells;
}

/* Rules on bytes are limited by their instructions, and would lose too many columns. */
int ovl_fused_sector(const ovl_rule *rule) {
    int bytes = ovl_rule_widest_bytes(rule);
    return (int)ovl_max(bytes > 1 ? SECTOR_BYTES / bytes : 1, ovl_cuda_chunk(rule));
}

/* How many cells beside a chunk the rule reads in any of the rows from `first` to `last`. */
static int beside(const ovl_rule *rule, int f, int first, int last, int side) {
    return (int)ovl_max(ovl_footprint_beside(&rule->usage.reads[f], first, last, side), 0);
}

static int single_registers(const ovl_rule *rule, int cells, int rows) {
    int total = 0;
    for (int f = 0; f < rule->field_count; f++) {
        const ovl_sides *reads = ovl_rule_reads(rule, f);
        for (int row = -reads->lo[1]; ovl_rule_stores(rule, f) && row < rows + reads->hi[1]; row++)
            if ((row >= 0 && row < rows && !ovl_fused_is_lean(rule)) ||
                ovl_footprint_beside(&rule->usage.reads[f], row - rows + 1, row, 0) >= 0)
                total += ovl_words_of(rule, f) * (cells + beside(rule, f, row - rows + 1, row, 0) +
                                                  beside(rule, f, row - rows + 1, row, 1));
    }
    return total;
}

ovl_single_layout ovl_single_layout_of(const ovl_rule *rule) {
    int chunk = ovl_cuda_chunk(rule);
    /* Warps that lie one above the other share rows in the cache. */
    ovl_single_layout layout = {chunk > 1 ? 4 : 8,
                                ovl_rule_spread(rule, 1, 1) > 2 ? OVL_WARP : OVL_SINGLE_THREADS};
    while (layout.rows > 1 && single_registers(rule, chunk, layout.rows) > USUAL_SINGLE_REGISTERS)
        layout.rows--;
    if (single_registers(rule, chunk, 1) > SINGLE_REGISTERS)
        layout.rows = 0;
    return layout;
}

/* A thread keeps all its changes in registers. Those of integers are doubles. */
bool ovl_single_can_measure(const ovl_rule *rule) {
    int cells = ovl_single_layout_of(rule).rows * ovl_cuda_chunk(rule), words = 0;
    for (int f = 0; f < rule->field_count; f++)
        if (rule->fields[f].role == OVL_EVOLVES)
            words += cells * (rule->fields[f].type == OVL_F32 ? 1 : 2);
    return rule->domain.axes == 2 && !rule->staged && words && words <= MEASURE_REGISTERS &&
           ovl_rule_planes(rule, OVL_EVOLVES) <= MEASURED_PLANES;
}

/* How many cells beside a lane's own are read of a version, in the rows from `first` to `last`. */
static int read_beside(const ovl_plane_version *version, int first, int last, int side) {
    int64_t most = 1;
    for (int64_t row = first; row <= ovl_min(last, OVL_MOST_REACH); row++)
        most = ovl_max(most, version->beside[OVL_MOST_REACH + row][side]);
    return (int)most - 1;
}

/* The words beside a lane's cells that a step keeps from one row to the next. */
static int kept_beside(const ovl_rule *rule) {
    int total = 0;
    for (const ovl_plane_version *v = rule->versions; v < rule->versions + rule->version_count; v++)
        for (int row = v->top + 1; row <= v->row; row++)
            for (int side = 0; side < 2; side++)
                total += ovl_words_of(rule, v->plane) *
                         (int)ovl_min(read_beside(v, row, v->row, side),
                                      read_beside(v, v->top, row - 1, side));
    return total;
}

/* What a warp's step t holds. A row that arrives has registers of its own from the start, or it
 * would have to be moved. A remembered row is its source's, a step later. Stages pass a new row on
 * among themselves, in the registers of one that has left. */
static int step_registers(const ovl_rule *rule, const ovl_sweep_config *config, int t) {
    int total = kept_beside(rule);
    bool lean = ovl_fused_is_lean(rule);
    for (int v = 0; v < rule->version_count; v++) {
        const ovl_plane_version *version = &rule->versions[v];
        const ovl_rule_field *field = &rule->fields[version->plane];
        bool first = v < rule->field_count, evolves = first && field->role == OVL_EVOLVES;
        if (!version->kept)
            continue;
        bool to_the_end = first && (!lean || (evolves && config->tested));
        int rows = version->row - (int)(to_the_end ? ovl_min(version->top, 0) : version->top) +
                   (first && (t == 0 || (evolves && !lean)));
        if (first && field->role == OVL_REMEMBERS && t)
            rows = (int)ovl_max(rows - ovl_rule_reads(rule, field->source)->lo[1], 0);
        total += ovl_words_of(rule, version->plane) * rows * config->lane_cells;
    }
    return total + (config->tested ? ovl_type_bytes(ovl_rule_sum_type(rule)) / 4 : 0);
}

int ovl_fused_shuffles(const ovl_rule *rule) {
    int total = 0;
    for (const ovl_plane_version *v = rule->versions; v < rule->versions + rule->version_count; v++)
        total += ovl_words_of(rule, v->plane) *
                 (read_beside(v, v->top, v->row, 0) + read_beside(v, v->top, v->row, 1));
    return total;
}

int ovl_fused_moves(const ovl_rule *rule) {
    int total = 0;
    for (const ovl_plane_version *v = rule->versions; v < rule->versions + rule->version_count; v++)
        total += v->kept * ovl_words_of(rule, v->plane) * (v->row - v->top);
    return total;
}

/* Its kernel is slow to compile, so it gets as few copies of a row's code as it can. */
static bool is_bulky(const ovl_rule *rule) {
    int kept = 0;
    for (int v = 0; v < rule->version_count; v++)
        kept += rule->versions[v].kept;
    return kept > FEW_VERSIONS || rule->outside;
}

int ovl_fused_profiles(const ovl_rule *rule, ovl_profile profiles[OVL_MOST_PROFILES]) {
    int count = 0;
    for (int t = 0; t < rule->table_count; t++)
        for (int shift = -OVL_MOST_SHIFT; shift <= OVL_MOST_SHIFT; shift++)
            if (ovl_has_shift(rule->usage.profiles[t][0], shift) && count < OVL_MOST_PROFILES)
                profiles[count++] = (ovl_profile){t, shift};
    return count;
}

static int profile_registers(const ovl_rule *rule, int cells) {
    ovl_profile profiles[OVL_MOST_PROFILES];
    int count = ovl_fused_profiles(rule, profiles), words = 0;
    for (int p = 0; p < count; p++)
        words += ovl_type_bytes(rule->tables[profiles[p].table].type) == 8 ? 2 : 1;
    return words * cells;
}

/* Those that the dearest stage needs for its own values. Between stages the compiler moves work
 * far ahead, and most in an unrolled loop or round a division. */
static int working_registers(const ovl_rule *rule, int cells) {
    int64_t most = 0;
    int dear = 0, boxes = 0;
    for (const ovl_stage *stage = rule->stages; stage < rule->stages + rule->stage_count; stage++) {
        most = ovl_max(most, stage->usage.cost.plain / 4);
        dear += stage->usage.cost.dear > 0;
        boxes = (int)ovl_max(boxes, stage->box_count ? stage->first_box + stage->box_count : 0);
    }
    if (rule->staged)
        most += is_bulky(rule) ? STAGE_REGISTERS : UNROLLED_STAGE_REGISTERS;
    if (dear > 1)
        most += (int64_t)DEAR_BYTE_REGISTERS * cells * ovl_type_bytes(rule->real);
    return (int)most + profile_registers(rule, cells) +
           (boxes ? boxes + TABLE_REGISTERS * rule->table_count : 0);
}

static int fused_registers(const ovl_rule *rule, const ovl_sweep_config *config, bool skew) {
    int cells = config->lane_cells, planes = ovl_rule_planes(rule, OVL_IS_INPUT);
    int each = ovl_fused_is_lean(rule) ? 0 : (int)ovl_max(FIELD_REGISTERS, cells * 5 / 6);
    int registers = BASE_REGISTERS + each * (planes - 1) + working_registers(rule, cells) +
                    (skew ? SKEW_REGISTERS + 3 * config->warp_steps : 0);
    if (ovl_rule_widest_bytes(rule) == 1) /* bytes are packed and unpacked in further registers */
        registers += cells * cells / 3;
    for (int t = 0; t < config->warp_steps; t++)
        registers += step_registers(rule, config, t);
    return registers;
}

ovl_wall_kinds ovl_wall_kinds_of(const ovl_rule *rule, int f, int axis) {
    ovl_wall_kinds kinds = {0};
    const ovl_sides *ghosts = &rule->ghosts[f];
    if (rule->domain.periodic[axis] || !(ghosts->lo[axis] + ghosts->hi[axis]))
        return kinds;
    for (int side = 2 * axis; side < 2 * axis + 2; side++) {
        ovl_wall wall = rule->domain.walls[f][side];
        kinds.framed |= wall == OVL_WALL_UNTOUCHED;
        kinds.constant |= wall == OVL_WALL_CONSTANT;
        kinds.reflects |= ovl_wall_reflects(wall);
    }
    return kinds;
}

/* At a high wall they count from the first index past the cells. */
static int ghost_columns(const ovl_rule *rule) {
    int64_t most = 0;
    for (int f = 0; f < rule->field_count; f++) {
        int east = rule->ghosts[f].hi[0];
        most = ovl_max(ovl_max(most, rule->ghosts[f].lo[0]),
                       east ? east + ovl_on_faces(rule->fields[f].centring, 0) : 0);
    }
    return (int)most;
}

static int take(int *used, int64_t bytes) {
    int first = *used;
    *used += (int)ovl_round_up(bytes, OVL_CHUNK_BYTES);
    return first;
}

/* For the layout's ring and rows. A table has a row's ghosts for even steps and for odd. */
static void lay_out_shared(const ovl_rule *rule, ovl_fused_layout *layout) {
    int64_t row_cells = (int64_t)layout->row_chunks * ovl_cuda_chunk(rule);
    int64_t table_cells = 2L * layout->ghost_rows * layout->ghost_columns;
    layout->buffer_bytes = layout->wall_row_bytes = 0;
    for (int f = 0; f < rule->field_count; f++)
        layout->in_buffer[f] =
            take(&layout->buffer_bytes, ovl_rule_stores(rule, f) * row_cells * layout->buffer_rows *
                                            rule->fields[f].bytes);
    int *used = &layout->shared_bytes;
    *used = OVL_STRIP_BYTES + (layout->ring + 2 * layout->warps) * layout->buffer_bytes;
    for (int f = 0; f < rule->field_count; f++) {
        ovl_wall_kinds kinds = ovl_wall_kinds_of(rule, f, 0);
        int bytes = rule->fields[f].bytes;
        layout->ghost_tables[f] = take(used, kinds.framed ? table_cells * bytes : 0);
        layout->side_walls[f] = take(used, kinds.constant || kinds.reflects ? OVL_WALL_BYTES : 0);
        if (kinds.reflects)
            layout->wall_row_bytes = (int)ovl_max(layout->wall_row_bytes, row_cells * bytes);
    }
    /* Each of six kinds is filled up to a whole turn. */
    int64_t routes = 2L * ovl_rule_planes(rule, OVL_IS_INPUT) + 6L * (layout->warps - 1);
    layout->routes = take(used, ovl_fused_is_lean(rule) ? routes * OVL_ROUTE_BYTES : 0);
    layout->wall_rows = take(used, (int64_t)layout->warps * layout->wall_row_bytes);
}

/* By the tallest window, so that no register moves; unless those moves are cheaper than the code.
 */
static int unroll_of(const ovl_rule *rule, int64_t row_operations) {
    int64_t tallest = 1;
    if (!ovl_fused_is_lean(rule))
        return ovl_rule_spread(rule, 1, 1) + 1;
    for (const ovl_plane_version *v = rule->versions; v < rule->versions + rule->version_count; v++)
        tallest = ovl_max(tallest, v->row - v->top + 1);
    return !is_bulky(rule) && tallest * row_operations <= USUAL_UNROLLED ? (int)tallest : 1;
}

static ovl_loop careful_loop_of(const ovl_rule *rule, int ghost_columns) {
    if (!ovl_fused_is_lean(rule))
        return OVL_CAREFUL_LOOP;
    if (!rule->outside && (!ghost_columns || rule->domain.periodic[0]))
        return OVL_PLAIN_LOOP;
    return is_bulky(rule) ? OVL_GENERAL_LOOP : OVL_CAREFUL_LOOP;
}

/* It pays where a rule's cells make few and long chains of operations. */
static bool skews(const ovl_rule *rule) {
    int type = rule->fields->type;
    return rule->field_count == 1 && !rule->staged &&
           (type == OVL_F64 || (type == OVL_F32 && !kept_beside(rule)));
}

/* Barriers are rarer with more rows in a buffer, as long as a multiprocessor has the shared memory
 * for all the warps that its registers allow. Buffers of one row get the longest ring that fits. */
static void size_buffers(const ovl_rule *rule, int block_bytes, ovl_fused_layout *layout) {
    int64_t warps = ovl_fused_is_lean(rule) ? ovl_resident_warps(layout) : MOST_WARPS;
    int rows = layout->unroll;
    int64_t most = block_bytes / ovl_max(warps, MOST_WARPS) * layout->warps;
    int fair = block_bytes / MOST_WARPS * layout->warps;
    layout->ring = 4;
    for (layout->buffer_rows = rows; layout->buffer_rows > 1; layout->buffer_rows--) {
        lay_out_shared(rule, layout);
        if (rows % layout->buffer_rows == 0 && layout->shared_bytes <= most)
            return;
    }
    for (layout->ring = 8;; layout->ring /= 2) {
        lay_out_shared(rule, layout);
        if (layout->ring == 2 || layout->shared_bytes <= (layout->ring > 4 ? most : fair))
            return;
    }
}

ovl_fused_layout ovl_fused_layout_of(const ovl_rule *rule, const ovl_sweep_config *config) {
    int chunk = ovl_cuda_chunk(rule), spread = ovl_rule_spread(rule, 1, 1);
    int depth = config->depth, chunks = config->lane_cells / chunk;
    ovl_fused_layout layout = {(int)ovl_divide_up(depth, config->warp_steps),
                               (int)ovl_round_up((int64_t)depth * rule->reach.lo[0], chunk),
                               .skew = skews(rule)};
    layout.strip = OVL_WARP * config->lane_cells - layout.rim -
                   (int)ovl_round_up((int64_t)depth * rule->reach.hi[0], chunk);
    layout.strip = (int)ovl_round_down(layout.strip, ovl_fused_sector(rule));
    layout.row_chunks =
        OVL_WARP * chunks + (chunks % 2 ? 0 : 8); /* padded against bank conflicts */
    int most_warp_lag = config->warp_steps * (rule->reach.hi[1] + layout.skew) + spread + 1;
    layout.ghost_rows = (int)ovl_round_up(SEGMENT_ROWS + layout.warps * most_warp_lag, 8);
    layout.ghost_columns = ghost_columns(rule);
    int64_t operations = (int64_t)(rule->usage.cost.plain + rule->usage.cost.dear) *
                         config->lane_cells * config->warp_steps;
    layout.unroll = unroll_of(rule, operations);
    layout.careful_loop = careful_loop_of(rule, layout.ghost_columns);
    layout.registers = fused_registers(rule, config, layout.skew);
    double compiled =
        ovl_instructions_in(&config->instructions) * config->lane_cells * config->warp_steps;
    layout.unrolled =
        (compiled > 0 ? ovl_max((int64_t)compiled, operations / MOST_SAVED) : operations) *
        layout.unroll;
    layout.one_loop = 2 * layout.unrolled > CACHED_OPERATIONS;
    size_buffers(rule, config->shared_bytes, &layout);
    layout.gap = (int)(BUSY_SHARE * (depth * spread + layout.warps * layout.buffer_rows +
                                     layout.skew * (depth - layout.warps)));
    layout.shared_bytes = (int)ovl_max(
        layout.shared_bytes, ovl_tiled_bytes(rule, depth, OVL_LEAST_TILED, OVL_LEAST_TILED));
    return layout;
}

/* Whether only the tiled kernel is left after it, which is many times slower. */
static bool is_last_resort(const ovl_rule *rule, const ovl_sweep_config *config) {
    return rule->staged && config->lane_cells == ovl_cuda_chunk(rule) && config->warp_steps == 1;
}

/* A few words cost less than a lighter config, and a second compilation. */
int ovl_bearable_spills(const ovl_rule *rule, const ovl_sweep_config *config, bool fused) {
    if (!fused) /* a stack may also be a window that the data indexes */
        return ovl_rule_hides_offsets(rule) ? 0 : MOST_SPILL_BYTES;
    return is_last_resort(rule, config)                        ? MOST_SPILL_BYTES
           : ovl_fused_is_lean(rule) || ovl_is_sampled(config) ? FEW_SPILL_BYTES
                                                               : FEWER_SPILL_BYTES;
}

bool ovl_fused_fits(const ovl_rule *rule, const ovl_sweep_config *config) {
    int chunk = ovl_cuda_chunk(rule), chunks = config->lane_cells / chunk;
    /* Even numbers of chunks but 2, 4 and 8 would conflict in the banks of shared memory. */
    if (config->lane_cells % chunk || (chunks % 2 == 0 && 8 % chunks) ||
        (rule->staged ? rule->reach.hi[1] > OVL_MOST_REACH || ovl_rule_hides_offsets(rule)
                      : !ovl_single_layout_of(rule).rows))
        return false;
    if (ovl_fused_is_lean(rule) && config->warp_steps > MOST_LEAN_STEPS)
        return false;
    ovl_fused_layout layout = ovl_fused_layout_of(rule, config);
    bool last = is_last_resort(rule, config);
    return layout.warps <= MOST_WARPS && 4 * layout.strip >= OVL_WARP * config->lane_cells &&
           layout.registers <= FUSED_REGISTERS + last * MOST_SPILL_BYTES / 4 &&
           layout.unrolled <= (last ? 4L : 1L) * MOST_UNROLLED &&
           layout.shared_bytes <= config->shared_bytes;
}

/* The rivals of a sampled rule share two small kernels, so that there is less to compile. */
ovl_sweep_config ovl_fused_shallow(const ovl_rule *rule, const ovl_sweep_config *config) {
    int chunk = ovl_cuda_chunk(rule);
    ovl_sweep_config shallow = {(int)ovl_min(config->depth / 3, SHALLOW_DEPTH),
                                (int)ovl_min(config->lane_cells, (int64_t)SHALLOW_CHUNKS * chunk),
                                1, config->shared_bytes, .instructions = config->instructions};
    if (ovl_is_sampled(config)) {
        shallow.depth =
            shallow.depth < SHALLOW_DEPTH / 2 ? (int)ovl_min(shallow.depth, 2) : SHALLOW_DEPTH / 2;
        shallow.lane_cells = chunk;
    }
    bool wanted = config->lane_cells && !config->no_fused && shallow.depth > 1;
    return wanted && ovl_fused_fits(rule, &shallow) ? shallow : (ovl_sweep_config){0};
}

/* Fewer cells cost least, as long as three chunks are left. */
static void step_down(const ovl_rule *rule, ovl_sweep_config *config, int warps) {
    int chunk = ovl_cuda_chunk(rule), chunks = config->lane_cells / chunk;
    if (chunks > 3) {
        config->lane_cells = ((chunks - 2) | 1) * chunk;
    } else if (config->warp_steps > 1) {
        config->warp_steps--;
        config->depth = (int)ovl_min(config->depth, (int64_t)warps * config->warp_steps);
    } else if (chunks > 1) {
        config->lane_cells -= chunk;
    } else {
        config->lane_cells = 0;
    }
}

/* With no fused kernel left, a step of one stage has the single one, and any other the tiled. */
void ovl_fused_lighten(const ovl_rule *rule, const ovl_sweep_config *config, int spilled_bytes,
                       ovl_fit *fit) {
    ovl_fused_layout layout = ovl_fused_layout_of(rule, config);
    int64_t registers = layout.registers - ovl_max(spilled_bytes / 4, LEAST_RELIEF);
    ovl_sweep_config lighter = *config;
    do
        step_down(rule, &lighter, layout.warps);
    while (lighter.lane_cells && fused_registers(rule, &lighter, layout.skew) > registers);
    while (lighter.lane_cells && lighter.depth && !ovl_fused_fits(rule, &lighter))
        lighter.depth--;
    bool fused = lighter.lane_cells && lighter.depth >= (rule->staged ? 1 : 2);
    fit->depth = fused ? (int)ovl_min(fit->depth, lighter.depth) : 1;
    fit->lane_cells = fused ? (int)ovl_min(fit->lane_cells, lighter.lane_cells) : 0;
    fit->warp_steps = fused ? (int)ovl_min(fit->warp_steps, lighter.warp_steps) : 0;
    fit->fast &= fused || !rule->staged;
}

ovl_grain ovl_cuda_grain(const ovl_rule *rule, int steps) {
    int chunk = ovl_cuda_chunk(rule);
    bool volume = ovl_is_volume(rule), fused = volume || ovl_cuda_fuses(rule, steps);
    int64_t start = (fused ? SECTOR_BYTES : LINE_BYTES) / ovl_rule_widest_bytes(rule);
    return (ovl_grain){.chunk = chunk,
                       .rows = fused ? 1 : (int)ovl_max(ovl_single_layout_of(rule).rows, 1),
                       .start = (int)ovl_min(ovl_max(start, chunk), OVL_WARP),
                       .least = volume ? 1 : OVL_WARP,
                       .to_the_walls = fused,
                       .wraps = true};
}
