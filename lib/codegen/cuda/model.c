/* A pass takes as long as its instructions or its bytes, and a little longer where the two are
 * close. The constants were fitted on an H100. */
#include "codegen/cuda/model.h"

#include "codegen/cuda/slices.h"

#include <math.h>

enum {
    MOST_DEPTH = 32,
    LATER_REGISTERS = 240,
    MOST_CELLS = 24,
    MOST_WARP_STEPS = 16,
    SURE_OPERATIONS = 16,
    MOST_SLOW = 8, /* instructions of a cell that are under way at once */
    FAST_F64_COST = 2,
    SHORT_RULE = 12, /* operations */
    FEW_RIVALS = 3
};

/* Cycles of a scheduler, for a row of a warp. */
#define HAND_OVER 5.0 /* for 16 bytes of each lane, from one warp to the next */
#define COPY 8.0      /* for a chunk of each thread, from memory and back */
#define FIELD 45.0    /* for each beyond the first */
#define SHUFFLE 1.5
#define PHASE 110.0
#define CARE 26.0    /* to set a step's ghosts */
#define LATENCY 80.0 /* that other warps hide */

/* The same for a cell. Arithmetic takes one for each instruction, or more in f64. */
#define OTHER 0.39
#define SPECIAL 2.5
#define BRANCH 4.1
#define CALL 37.0
#define WIDE_CALL 63.0
#define BRANCH_LATENCY 12.0
#define CALL_LATENCY 120.0
#define SINGLE_SPECIAL 6.4 /* more in a single step, where divisions branch */
#define SINGLE_BRANCH 3.0
#define BYTE_CELL 9.0   /* beside the rule's own, in a single step that unpacks and packs bytes */
#define TILED_CELL 60.0 /* beside the rule's own */

/* Factors on those. */
#define BESIDE_F64 0.6 /* the share that f64 arithmetic does not hide */
#define PADDED 2.5     /* on handing over, where the rows of a buffer are padded */
#define INTEGER_COST 2 /* of an operation, in those of f32 */
#define LONE_WARP 1.5  /* for a warp that has a scheduler to itself */
#define LONE_STEP 1.08 /* for a warp of one step, which gains nothing from a skew */
#define GENERAL_SHARE 0.6
#define GENERAL_ROWS 2.0 /* for a warp that takes fewer steps than it could */

#define CODE_CACHE 1600.0 /* the instructions of a loop that fit it */
#define SECOND_LOOP 0.51  /* the share of those that a block beside a wall adds */
#define MISS_POWER 0.35   /* of the number of blocks, by which misses grow */

/* That the compiler takes beyond the layout's estimate, and for each slow instruction of a lane. */
#define MORE_REGISTERS 8.0
#define SLOW_REGISTERS 0.5

/* The model errs by about this much for a long rule, and fusing must never lose. */
#define DOUBT 1.1

/* Each rival lengthens planning. These say how many times slower than its best the model may expect
 * one to be: of a new shape, of a shape that is taken, and unfused. */
#define OUTSIDER 1.5
#define DEEPER_OUTSIDER 1.2
#define UNFUSED_OUTSIDER 2.5
#define LIKENESS 1.06 /* see handicap */

#define RIM_MISSES 0.3 /* the share of the rims that is not in the cache */
#define BUS_SHARE 0.72 /* of the bus's rate, that a fused pass gets */
#define CACHE_GAIN 1.7 /* where the buffers fit the cache */
#define MANY_CELLS 1e9 /* more than fit */
#define LAUNCH_SECONDS 6e-6

/* Factors on the time that memory takes in a march of one step, if a lane has several chunks. */
#define WIDE_COPIES 0.93
#define PADDED_COPIES 1.2

/* These were fitted twice, as the operations in a text do not cost what instructions do. */
typedef struct {
    double lean_copy;      /* cycles for a chunk of a warp, one way */
    double move;           /* cycles for a word of a window, in a loop that is not unrolled */
    double lean_hand_over; /* a factor, where many planes keep shared memory busy */
    double lean_shuffle;   /* a factor, as the next stage waits for it */
    double lone_block;     /* a factor for a lean one, whose warps all wait at the same time */
    double one_warp;       /* a factor for a lean block of one, which shares no fetch of code */
    double short_ring;     /* the share more, where just one row is on its way from memory */
    double code_miss;      /* the instructions beyond the cache that double a loop's time */
    double evicting;       /* the same from the first on, where several blocks share the cache */
    double single_step;    /* a factor for the addresses and loads of a single step */
    double single_bus;     /* how many times more of the bus's rate that gets */
} weights;

static const weights *weights_of(const ovl_sweep_config *config) {
    static const weights of_text = {12, 0, 2.5, 2, 1.15, 1.3, 0, INFINITY, 9000, 1, 1};
    static const weights of_sample = {9.5,  0.77,  1.6,   0.56, 1.05, 1.14,
                                      0.18, 15000, 21000, 1.12, 1.11};
    return ovl_is_sampled(config) ? &of_sample : &of_text;
}

static double compiled_cycles(const ovl_instructions *cell, int f64_cost) {
    double others = cell->narrow + OTHER * cell->other + SPECIAL * cell->special +
                    BRANCH * cell->branches + CALL * cell->calls;
    return (cell->wide + (cell->wide > cell->narrow) * WIDE_CALL * cell->calls) * f64_cost +
           others * (cell->wide > cell->narrow ? BESIDE_F64 : 1);
}

/* Where only the text is known, a long one often has work that cells share. To overrate it would
 * make passes too shallow, which costs more than too wide a rim. */
static double rule_cycles(const ovl_rule *rule, const ovl_sweep_config *config, int f64_cost) {
    int narrow_cost = rule->fields->type == OVL_F32 ? 1 : INTEGER_COST;
    int cost = ovl_rule_widest_bytes(rule) == 8 ? f64_cost : narrow_cost;
    if (ovl_is_sampled(config))
        return compiled_cycles(&config->instructions, f64_cost) + 2 * config->tested * cost;
    int doubtful =
        ovl_fused_is_lean(rule) ? 0 : (int)ovl_max(rule->usage.cost.plain - SURE_OPERATIONS, 0);
    int operations =
        rule->usage.cost.plain - doubtful * 2 / 3 + rule->usage.cost.dear + 2 * config->tested;
    return (double)ovl_max(operations, 1) * cost;
}

/* Of a row of a warp, from one row of its windows to the next. */
static double moves_in(const ovl_rule *rule, const ovl_sweep_config *config,
                       const ovl_fused_layout *layout) {
    return layout->unroll > 1 ? 0 : ovl_fused_moves(rule) * config->lane_cells * config->warp_steps;
}

static double row_cycles(const ovl_rule *rule, const ovl_sweep_config *config, int f64_cost) {
    ovl_fused_layout layout = ovl_fused_layout_of(rule, config);
    int chunks = config->lane_cells / ovl_cuda_chunk(rule);
    int planes = ovl_rule_planes(rule, OVL_IS_INPUT);
    bool lean = ovl_fused_is_lean(rule);
    const weights *w = weights_of(config);
    double hand_over =
        HAND_OVER * config->lane_cells * ovl_rule_cell_bytes(rule, OVL_IS_INPUT) / 16;
    double copies =
        lean ? w->lean_copy * 2 * planes * chunks / layout.warps
             : COPY * planes * (double)ovl_divide_up(chunks, layout.warps) + FIELD * (planes - 1);
    double others =
        SHUFFLE * (lean ? w->lean_shuffle : 1) * config->warp_steps * ovl_fused_shuffles(rule) +
        hand_over * (lean         ? w->lean_hand_over
                     : chunks % 2 ? 1
                                  : PADDED) +
        copies + PHASE / layout.buffer_rows + w->move * moves_in(rule, config, &layout);
    return config->warp_steps * config->lane_cells * rule_cycles(rule, config, f64_cost) +
           others * (ovl_rule_widest_bytes(rule) == 8 && !lean ? BESIDE_F64 : 1);
}

/* A mirror goes through shared memory. A lean kernel also moves its windows in those loops. */
double ovl_cuda_cost_of_care(const ovl_rule *rule, const ovl_sweep_config *config) {
    ovl_fused_layout layout = ovl_fused_layout_of(rule, config);
    double cycles =
        CARE * (double)ovl_max(layout.ghost_columns, 1) + 1.5 * config->lane_cells * config->tested;
    for (const ovl_plane_version *v = rule->versions; v < rule->versions + rule->version_count;
         v++) {
        const ovl_rule_field *field = &rule->fields[v->plane];
        bool beside = v->ghosts.lo[0] || v->ghosts.hi[0];
        if (beside && ovl_wall_kinds_of(rule, v->plane, 0).reflects)
            cycles += CARE + config->lane_cells * field->bytes / 2.0;
        if (ovl_fused_is_lean(rule))
            cycles += beside * CARE / 2 + (layout.unroll > 1) * (v->row - v->top) *
                                              config->lane_cells * field->bytes / 4.0;
        if (layout.careful_loop == OVL_GENERAL_LOOP && (v->ghosts.lo[1] || v->ghosts.hi[1]))
            cycles += CARE;
    }
    if (layout.careful_loop == OVL_GENERAL_LOOP) /* its branches also split the rule's code */
        cycles += GENERAL_SHARE * config->lane_cells * rule_cycles(rule, config, FAST_F64_COST);
    return layout.careful_loop == OVL_PLAIN_LOOP || rule->outside
               ? 1
               : 1 + config->warp_steps * cycles / row_cycles(rule, config, FAST_F64_COST);
}

/* With few rows for each, more blocks would only start more marches. */
int ovl_cuda_slots(const ovl_fused_layout *layout, double rows, int slots, int multiprocessors) {
    return 2 * rows < (double)slots * layout->gap ? multiprocessors : slots;
}

static double memory_seconds(const ovl_gpu_model *gpu, const ovl_rule *rule, double read,
                             double written) {
    /* 250: two transfers a cycle, a thousand cycles and eight bits. */
    double rate = BUS_SHARE * 250.0 * gpu->memory_kilohertz * gpu->bus_bits;
    if (written * ovl_rule_buffer_bytes(rule) < gpu->cache_bytes * 0.75)
        rate *= CACHE_GAIN;
    return (read * ovl_rule_cell_bytes(rule, OVL_IS_INPUT) +
            written * ovl_rule_cell_bytes(rule, OVL_REMEMBERS)) /
           fmax(rate, 1e10);
}

static double seconds_of(const ovl_gpu_model *gpu, double cycles) {
    return cycles / (1e3 * fmax(gpu->kilohertz, 1e5));
}

/* Of cells that the tiled kernel takes, each as often as the rim makes it. */
static double tiled_seconds(const ovl_gpu_model *gpu, const ovl_rule *rule,
                            const ovl_sweep_config *config, double cells) {
    double cycles = TILED_CELL + rule_cycles(rule, config, gpu->f64_cost);
    return seconds_of(gpu, cells * config->depth * cycles /
                               (OVL_WARP * OVL_SCHEDULERS * gpu->multiprocessors));
}

static double either(double instructions, double bytes) {
    return pow(pow(instructions, 6) + pow(bytes, 6), 1.0 / 6);
}

static int resident_blocks(const ovl_gpu_model *gpu, const ovl_sweep_config *config,
                           const ovl_fused_layout *layout) {
    const ovl_instructions *cell = &config->instructions;
    double slow = fmin(cell->special + cell->branches, MOST_SLOW) * config->lane_cells;
    ovl_fused_layout likely = *layout;
    if (ovl_is_sampled(config))
        likely.registers += (int)(MORE_REGISTERS + SLOW_REGISTERS * slow);
    int64_t warps = ovl_resident_warps(&likely);
    int shared =
        (gpu->shared_bytes + OVL_RESERVED_BYTES) / (layout->shared_bytes + OVL_RESERVED_BYTES);
    return (int)ovl_max(ovl_min(warps / layout->warps, shared), 1);
}

/* A block's warps keep in step, and share the code that they fetch. Several blocks do not, and
 * beside a wall one of them runs a second loop. */
static double cost_of_code(const ovl_rule *rule, const ovl_sweep_config *config,
                           const ovl_fused_layout *layout, int blocks) {
    const weights *w = weights_of(config);
    double loop =
        (double)layout->unrolled + ovl_is_sampled(config) * moves_in(rule, config, layout);
    bool second = blocks > 1 && layout->ghost_columns && !rule->domain.periodic[0];
    double missed = fmax(loop * (1 + SECOND_LOOP * second) - CODE_CACHE, 0);
    return 1 + missed * pow(blocks, MISS_POWER) / w->code_miss + (blocks > 1) * loop / w->evicting;
}

static double row_seconds(const ovl_gpu_model *gpu, const ovl_rule *rule,
                          const ovl_sweep_config *config, int blocks) {
    ovl_fused_layout layout = ovl_fused_layout_of(rule, config);
    const ovl_instructions *cell = &config->instructions;
    double warps = (double)ovl_divide_up((int64_t)blocks * layout.warps, OVL_SCHEDULERS);
    const weights *w = weights_of(config);
    double cycles = row_cycles(rule, config, gpu->f64_cost) * fmax(warps, LONE_WARP) *
                    (layout.skew && config->warp_steps == 1 ? LONE_STEP : 1) *
                    (blocks == 1 && ovl_fused_is_lean(rule) ? w->lone_block : 1) *
                    (1 + w->short_ring / ((layout.ring - 1) * layout.buffer_rows)) *
                    (layout.warps == 1 && ovl_fused_is_lean(rule) ? w->one_warp : 1) *
                    cost_of_code(rule, config, &layout, blocks);
    double stalls = LATENCY + (BRANCH_LATENCY * cell->branches + CALL_LATENCY * cell->calls) *
                                  config->lane_cells * config->warp_steps;
    return seconds_of(gpu, cycles + stalls / warps) *
           (config->depth % config->warp_steps ? GENERAL_ROWS : 1);
}

ovl_marching ovl_cuda_marching(const ovl_gpu_model *gpu, const ovl_rule *rule,
                               const ovl_sweep_config *config) {
    if (!config->lane_cells || config->only_tiled)
        return (ovl_marching){gpu->multiprocessors};
    if (ovl_is_volume(rule)) {
        ovl_sliced_layout layout = ovl_sliced_layout_of(rule, config);
        ovl_stack_shape stack = ovl_stack_shape_of(rule, config, &layout);
        const int *patch = stack.patch;
        return (ovl_marching){gpu->multiprocessors,
                              {patch[0], patch[1]},
                              1,
                              stack.gap,
                              layout.flat ? OVL_SHORT_BLOCKS : OVL_WAVES_OF_BLOCKS};
    }
    ovl_fused_layout layout = ovl_fused_layout_of(rule, config);
    return (ovl_marching){
        gpu->multiprocessors,
        {layout.strip - ovl_fused_sums(rule, config->tested) * config->lane_cells},
        resident_blocks(gpu, config, &layout),
        layout.gap,
        OVL_ONE_WAVE};
}

bool ovl_cuda_waits_for_memory(const ovl_gpu_model *gpu, const ovl_rule *rule,
                               const ovl_sweep_config *config) {
    ovl_fused_layout layout = ovl_fused_layout_of(rule, config);
    int blocks = resident_blocks(gpu, config, &layout);
    double cells = (double)blocks * gpu->multiprocessors * layout.strip;
    return cells * memory_seconds(gpu, rule, MANY_CELLS, MANY_CELLS) / MANY_CELLS >
           row_seconds(gpu, rule, config, blocks);
}

static double march_seconds(const ovl_gpu_model *gpu, const ovl_rule *rule,
                            const ovl_sweep_config *config, const ovl_box *tile) {
    ovl_fused_layout layout = ovl_fused_layout_of(rule, config);
    double strips =
        (double)ovl_divide_up(ovl_box_length(tile, 0) + 2L * config->lane_cells, layout.strip);
    double height = (double)ovl_box_length(tile, 1), cells = (double)ovl_box_cells(tile);
    double all_rows = strips * (height + layout.gap);
    int slots = ovl_cuda_slots(&layout, all_rows,
                               resident_blocks(gpu, config, &layout) * gpu->multiprocessors,
                               gpu->multiprocessors);
    double rows = all_rows / slots;
    double care = 1 + (ovl_cuda_cost_of_care(rule, config) - 1) * fmin(2 / strips, 1);
    double instructions =
        (rows + layout.gap) * care * row_seconds(gpu, rule, config, slots / gpu->multiprocessors);
    double read = cells *
                  (1 + RIM_MISSES * (OVL_WARP * config->lane_cells - layout.strip) / layout.strip) *
                  (1 + ovl_rule_spread(rule, 1, config->depth) / rows);
    int chunks = config->lane_cells / ovl_cuda_chunk(rule);
    double bytes = config->depth > 1 || chunks == 1 ? 1 : chunks % 2 ? WIDE_COPIES : PADDED_COPIES;
    return either(instructions, bytes * memory_seconds(gpu, rule, read, cells));
}

static double pass_seconds(const ovl_gpu_model *gpu, const ovl_rule *rule,
                           const ovl_sweep_config *config, const ovl_box *tile) {
    double cells = (double)ovl_box_cells(tile);
    if (config->lane_cells)
        return LAUNCH_SECONDS + march_seconds(gpu, rule, config, tile);
    const weights *w = weights_of(config);
    double unpacking = ovl_rule_widest_bytes(rule) == 1 ? BYTE_CELL : 0;
    double cycles = cells *
                    (w->single_step * rule_cycles(rule, config, gpu->f64_cost) +
                     SINGLE_SPECIAL * config->instructions.special +
                     SINGLE_BRANCH * config->instructions.branches + unpacking) /
                    (OVL_WARP * OVL_SCHEDULERS * gpu->multiprocessors);
    return LAUNCH_SECONDS + either(config->only_tiled ? tiled_seconds(gpu, rule, config, cells)
                                                      : seconds_of(gpu, cycles),
                                   memory_seconds(gpu, rule, cells, cells) / w->single_bus);
}

typedef struct {
    const ovl_gpu_model *gpu;
    const ovl_rule *rule;
    const ovl_box *tile;
    ovl_sweep_config *best; /* the fastest first */
    int count;
    const ovl_sweep_config *taken; /* these are left out, and their like is held back */
    int taken_count;
} ranking;

/* The model tends to err alike on configs that have a depth, cells or steps in common. So rivals
 * are picked to differ, but for a sampled rule's second. It is infinite for a config that is no
 * rival. */
static double handicap(const ranking *r, const ovl_sweep_config *config) {
    int alike = 0;
    for (int t = 0; t < r->taken_count; t++) {
        const ovl_sweep_config *c = &r->taken[t];
        int shape = (c->lane_cells == config->lane_cells) + (c->warp_steps == config->warp_steps);
        double most = config->depth == 1 ? UNFUSED_OUTSIDER
                      : shape == 2       ? DEEPER_OUTSIDER
                                         : OUTSIDER;
        if (ovl_same_config(c, config) ||
            ovl_step_seconds(config) > most * ovl_step_seconds(r->taken))
            return INFINITY;
        alike += shape + (c->depth == config->depth);
    }
    return r->taken_count < 2 && ovl_is_sampled(config) ? 1 : pow(LIKENESS, alike);
}

static double doubted_seconds(const ranking *r, const ovl_sweep_config *config) {
    bool doubted = config->depth > 1 && ovl_is_sampled(config);
    return pass_seconds(r->gpu, r->rule, config, r->tile) * (doubted ? DOUBT : 1);
}

static void rank(ranking *r, ovl_sweep_config config) {
    config.seconds = doubted_seconds(r, &config);
    config.seconds *= handicap(r, &config);
    ovl_configs_rank(r->best, &r->count, config);
}

/* The compiler needs a few more registers for sm_100 and later. */
static bool can_build(const ranking *r, const ovl_sweep_config *config) {
    return ovl_fused_fits(r->rule, config) &&
           (r->gpu->arch < 100 ||
            ovl_fused_layout_of(r->rule, config).registers <= LATER_REGISTERS);
}

/* Where cells or steps are given, the first that fit at or below them are taken. */
static void rank_fused(ranking *r, const ovl_sweep_config *limit, int depth) {
    ovl_sweep_config config = {depth, .shared_bytes = r->gpu->shared_bytes, limit->tested,
                               .instructions = limit->instructions};
    int chunk = ovl_cuda_chunk(r->rule), cells = limit->lane_cells, steps = limit->warp_steps;
    int most_steps = (int)ovl_min(steps ? steps : MOST_WARP_STEPS, depth);
    bool found = false;
    for (config.lane_cells = (int)ovl_max(ovl_min(cells ? cells : MOST_CELLS, MOST_CELLS), chunk);
         config.lane_cells >= chunk && !(found && cells); config.lane_cells--)
        for (config.warp_steps = most_steps; config.warp_steps; config.warp_steps--)
            if (can_build(r, &config)) {
                rank(r, config);
                found = true;
                if (steps)
                    break;
            }
}

static int tiled_depth(const ranking *r, int most, bool insist) {
    static const int tiled_rims[OVL_AXES] = {32, 4, 1}; /* the fastest, by the number of axes */
    int64_t usual =
        ovl_max(tiled_rims[r->rule->domain.axes - 1] / ovl_max(ovl_rule_farthest(r->rule), 1), 1);
    int depth = (int)ovl_min(most, insist ? MOST_DEPTH : usual);
    while (depth > 1 &&
           ovl_tiled_bytes(r->rule, depth, OVL_LEAST_TILED, OVL_LEAST_TILED) > r->gpu->shared_bytes)
        depth--;
    return depth;
}

static void rank_all(ranking *r, const ovl_sweep_config *limit, bool insist) {
    bool only_tiled = limit->only_tiled || r->rule->domain.axes != 2;
    for (int depth = (int)ovl_min(limit->depth, MOST_DEPTH);
         depth && ovl_cuda_fuses(r->rule, depth) && !only_tiled && !(insist && r->count); depth--)
        rank_fused(r, limit, depth);
    bool tiled = only_tiled || r->rule->staged;
    if (!r->count || !(insist || r->rule->staged))
        rank(r, (ovl_sweep_config){tiled ? tiled_depth(r, limit->depth, insist) : 1,
                                   .shared_bytes = r->gpu->shared_bytes, limit->tested, tiled,
                                   .instructions = limit->instructions});
}

int ovl_cuda_configs(const ovl_gpu_model *gpu, const ovl_rule *rule, const ovl_sweep_config *limit,
                     const ovl_box *tile, bool insist, ovl_sweep_config configs[OVL_MOST_CONFIGS]) {
    ranking r = {gpu, rule, tile, configs};
    if (ovl_is_volume(rule))
        r.count = ovl_sliced_configs(gpu, rule, limit, tile, insist, configs);
    if (!r.count)
        rank_all(&r, limit, insist);
    return r.count;
}

/* The last two turns are for the lightest shape, which the model tends to underrate, and for an
 * unfused config; unless there is such a rival already. */
static ovl_sweep_config limit_of_turn(const ranking *r, ovl_sweep_config limit, int turn) {
    int chunk = ovl_cuda_chunk(r->rule);
    bool has_lightest = false, has_unfused = false;
    for (const ovl_sweep_config *c = r->taken; c < r->taken + r->taken_count; c++) {
        has_lightest |= c->depth > 1 && c->lane_cells == chunk && c->warp_steps == 1;
        has_unfused |= c->depth == 1;
    }
    if (turn == OVL_MOST_RIVALS - 2 && !has_lightest) {
        limit.lane_cells = chunk;
        limit.warp_steps = 1;
    }
    if (turn == OVL_MOST_RIVALS - 1 && !has_unfused)
        limit.depth = 1;
    return limit;
}

/* Of the rules that it judges by their text, the model misses only longer ones with inputs. Each of
 * their configs has three kernels to compile. */
static int turns_for(const ovl_rule *rule, const ovl_sweep_config *limit) {
    if (ovl_is_sampled(limit))
        return OVL_MOST_RIVALS;
    bool has_inputs = ovl_rule_planes(rule, OVL_IS_INPUT) > ovl_rule_planes(rule, OVL_REMEMBERS);
    return has_inputs && !rule->staged && rule->usage.cost.plain > SHORT_RULE ? FEW_RIVALS : 1;
}

/* The single sweep divides slowly on zeros, which fields may hold at planning. So where it is the
 * model's best it stays: a trial might pick a config that is slower on real values. */
int ovl_cuda_rivals(const ovl_gpu_model *gpu, const ovl_rule *rule, const ovl_sweep_config *limit,
                    const ovl_box *tile, ovl_sweep_config configs[OVL_MOST_CONFIGS]) {
    if (rule->domain.axes != 2)
        return ovl_is_volume(rule) ? ovl_sliced_rivals(gpu, rule, limit, tile, configs) : 0;
    ovl_sweep_config best[OVL_MOST_CONFIGS];
    int count = 0;
    for (int turn = 0; turn < turns_for(rule, limit) && (!count || configs->lane_cells); turn++) {
        ranking r = {gpu, rule, tile, best, .taken = configs, count};
        ovl_sweep_config within = limit_of_turn(&r, *limit, turn);
        rank_all(&r, &within, false);
        if (isinf(best->seconds))
            continue;
        best->seconds = doubted_seconds(&r, best);
        configs[count++] = *best;
    }
    return count;
}
