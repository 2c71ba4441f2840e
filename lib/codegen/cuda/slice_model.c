/* Predicts the time of a pass through a volume, and so chooses a rule's depth and shape. A turn
 * takes as long as its instructions, its use of shared memory or its bytes, and longer where those
 * are close. The constants were fitted on an H100. */
#include "codegen/cuda/model.h"
#include "codegen/cuda/slices.h"

#include <math.h>

enum { MOST_ROWS = 6, MOST_AHEAD = 3, MOST_RIVALS = 4, MOST_BLOCKS = 16, NARROWEST = 8 };

#define TURN 60.0      /* instructions of a thread, for each */
#define COPY 6.0       /* and for a chunk, one way */
#define SPILL 8.0      /* words, for a register that a thread lacks */
#define RIM_MISSES 0.3 /* the share of the rims that is not in the cache */
#define BUS_SHARE 0.85 /* of the bus's rate */
#define FLAT_BUS_SHARE 0.92
#define CACHE_GAIN 2.0 /* on that, for the slices that a flat block reads again */
#define BUSY_SHARE 0.8 /* of the cycles, in which a scheduler finds work */
#define LATENCY 0.6e-6 /* of memory */
#define LAUNCH_SECONDS 6e-6
#define OUTSIDER 1.25 /* times slower than the best, up to which a config is worth a trial */

typedef struct {
    double instructions, words; /* of a thread; the second pass through shared memory */
} work;

/* Of a stage's window, beyond the thread's own cells. */
static work fetching(const ovl_rule *rule, const ovl_stage *stage, int f, int rows) {
    ovl_extents extents;
    ovl_extents_of(rule, stage, f, false, extents);
    int chunk = ovl_cuda_chunk(rule);
    double words = ovl_words_of(rule, f);
    work sum = {0};
    for (const ovl_extent *it = extents; it < extents + OVL_COUNT(extents); it++) {
        int others = it->beside[1][0] + it->beside[1][1];
        int beside = (it->beside[0][0] + it->beside[0][1]) * (rows + it->corners * others);
        sum.instructions += others + 2 * words * beside;
        sum.words += words * (others * chunk + beside);
    }
    return sum;
}

static work turn_of(const ovl_rule *rule, const ovl_sweep_config *config,
                    const ovl_sliced_layout *layout) {
    int chunk = ovl_cuda_chunk(rule);
    work step = {0};
    for (const ovl_stage *stage = rule->stages; stage < rule->stages + rule->stage_count; stage++)
        for (int f = 0; f < rule->field_count; f++) {
            work more = fetching(rule, stage, f, layout->rows);
            step.instructions += more.instructions;
            step.words += more.words;
        }
    work turn = {TURN + config->depth * step.instructions +
                     (layout->unroll < 2) * layout->held_registers,
                 config->depth * step.words};
    turn.words += SPILL * (double)ovl_max(layout->registers - OVL_MOST_REGISTERS, 0);
    for (int v = 0; v < rule->version_count; v++) {
        const ovl_holding *it = &layout->holdings[v];
        const ovl_rule_field *field = &rule->fields[rule->versions[v].plane];
        double words = chunk * field->bytes / 4.0;
        turn.words += words * (double)ovl_min(it->north + it->south, layout->rows) *
                      (config->depth - (v < rule->field_count));
        if (v >= rule->field_count || !ovl_rule_stores(rule, v))
            continue;
        int loads = (layout->rings[v].newest - layout->rings[v].loaded + 1) *
                    (ovl_is_unchanged(rule, v) ? config->depth : 1);
        turn.instructions += layout->rows * (loads + COPY * (1 + (field->role != OVL_IS_INPUT)));
        turn.words += words * layout->rows * (loads + 1 + (field->role != OVL_IS_INPUT));
    }
    return turn;
}

static int flat_bytes(const ovl_rule *rule, const ovl_sliced_layout *layout) {
    int bytes = 0;
    for (int f = 0; f < rule->field_count; f++)
        bytes += (layout->rings[f].newest - layout->rings[f].oldest + 1) * rule->fields[f].bytes;
    return bytes;
}

static int resident_blocks(const ovl_gpu_model *gpu, const ovl_sweep_config *config,
                           const ovl_sliced_layout *layout) {
    int64_t warps = OVL_SCHEDULER_REGISTERS /
                    ovl_round_up(ovl_min(layout->registers, OVL_MOST_REGISTERS), 8) *
                    OVL_SCHEDULERS;
    int shared =
        (gpu->shared_bytes + OVL_RESERVED_BYTES) / (layout->shared_bytes + OVL_RESERVED_BYTES);
    return (int)ovl_max(
        ovl_min(ovl_min(warps * OVL_WARP / config->block.threads, shared), MOST_BLOCKS), 1);
}

static double pass_seconds(const ovl_gpu_model *gpu, const ovl_rule *rule,
                           const ovl_sweep_config *config, const ovl_sliced_layout *layout,
                           const ovl_box *tile) {
    ovl_pass pass = {0};
    ovl_box box = {0};
    for (int a = 0; a < OVL_AXES; a++) {
        box.hi[a] = pass.size[a] = (int)ovl_box_length(tile, a);
        pass.wall[a][0] = pass.wall[a][1] =
            !rule->domain.periodic[a] && box.hi[a] == rule->domain.cells[a];
    }
    box = ovl_box_centre(box, rule->centring);
    ovl_stack_shape shape = ovl_stack_shape_of(rule, config, layout);
    int resident = resident_blocks(gpu, config, layout);
    ovl_volume_blocks blocks;
    double turns;
    double count = (double)ovl_stacks_plan(&shape, &pass, &box, 1, resident * gpu->multiprocessors,
                                           &blocks, &turns);
    double warps =
        fmin(resident, ceil(count / gpu->multiprocessors)) * config->block.threads / OVL_WARP;
    work turn = turn_of(rule, config, layout);
    double operations =
        (double)(rule->usage.cost.plain + rule->usage.cost.dear + 2 * config->tested) *
        config->lane_cells * config->depth;
    double issue = fmax(operations + turn.instructions,
                        operations * (rule->real == OVL_F64 ? gpu->f64_cost : 1));
    double seconds = turns / (1e3 * fmax(gpu->kilohertz, 1e5)) / BUSY_SHARE;
    double cells = (double)ovl_box_cells(tile);
    double covered = (double)blocks.stacks->count[0] * blocks.stacks->count[1] * layout->span[0] *
                     layout->span[1] * (double)box.hi[2];
    double again = !layout->flat * count * layout->span[0] * layout->span[1] * (shape.gap - 2);
    double read =
        (cells + RIM_MISSES * (covered - cells) + again) * ovl_rule_cell_bytes(rule, OVL_IS_INPUT);
    double rate =
        (layout->flat ? FLAT_BUS_SHARE : BUS_SHARE) * 250.0 * gpu->memory_kilohertz * gpu->bus_bits;
    double limits[] = {seconds * issue * fmax(warps / OVL_SCHEDULERS, 1.5),
                       seconds * turn.words * warps,
                       (read + cells * ovl_rule_cell_bytes(rule, config->depth > 1 ? OVL_REMEMBERS
                                                                                   : OVL_EVOLVES)) /
                           rate * (1 + 16.0 / (shape.patch[0] * ovl_rule_widest_bytes(rule))),
                       layout->flat ? cells * flat_bytes(rule, layout) / (CACHE_GAIN * rate)
                                    : turns * LATENCY / fmax(config->block.ahead, 0.7)};
    double sum = 0;
    for (int i = 0; i < OVL_COUNT(limits); i++)
        sum += pow(limits[i], 4);
    return LAUNCH_SECONDS + pow(sum, 0.25);
}

typedef struct {
    const ovl_gpu_model *gpu;
    const ovl_rule *rule;
    const ovl_box *tile;
    ovl_sliced_layout layout;
    ovl_sweep_config *best;
    int count;
} ranking;

/* With the longest ring that fits, or none. */
static void rank(ranking *r, ovl_sweep_config config, bool direct) {
    ovl_sweep_config best = {.seconds = INFINITY};
    for (config.block.ahead = direct ? 0 : MOST_AHEAD; config.block.ahead >= !direct;
         config.block.ahead--) {
        ovl_sliced_lay_out(r->rule, &config, &r->layout);
        if (!ovl_sliced_fits(r->rule, &config, &r->layout))
            continue;
        config.seconds = pass_seconds(r->gpu, r->rule, &config, &r->layout, r->tile);
        best = config.seconds < best.seconds ? config : best;
    }
    if (best.depth)
        ovl_configs_rank(r->best, &r->count, best);
}

/* Boxes along the sides of x are narrow. */
static void rank_depth(ranking *r, const ovl_sweep_config *limit, int depth) {
    static const int threads[] = {128, 256, 384, 512};
    int chunk = ovl_cuda_chunk(r->rule);
    int64_t rows =
        limit->lane_cells ? ovl_min(ovl_max(limit->lane_cells / chunk, 1), MOST_ROWS) : MOST_ROWS;
    ovl_sweep_config config = {depth, .shared_bytes = r->gpu->shared_bytes, limit->tested};
    ovl_slice_order_of(r->rule, &config, &r->layout.order);
    for (int before = r->count; rows && !(limit->lane_cells && r->count > before); rows--)
        for (int across = r->rule->outside ? NARROWEST : OVL_WARP; across >= NARROWEST; across /= 2)
            for (int t = 0; t < OVL_COUNT(threads); t++) {
                config.lane_cells = (int)rows * chunk;
                config.block = (ovl_block_shape){across, threads[t]};
                rank(r, config, false);
                if (depth == 1)
                    rank(r, config, true);
            }
}

int ovl_sliced_configs(const ovl_gpu_model *gpu, const ovl_rule *rule,
                       const ovl_sweep_config *limit, const ovl_box *tile, bool insist,
                       ovl_sweep_config configs[OVL_MOST_CONFIGS]) {
    if (limit->only_tiled || !ovl_can_slice(rule))
        return 0;
    ranking r = {gpu, rule, tile, .best = configs};
    for (int depth = (int)ovl_min(limit->depth, OVL_MOST_SLICED_DEPTH);
         depth && !(insist && r.count); depth--)
        rank_depth(&r, limit, depth);
    return r.count;
}

static bool is_alike(const ovl_sweep_config *a, const ovl_sweep_config *b) {
    return a->depth == b->depth && !a->block.ahead == !b->block.ahead &&
           a->block.across == b->block.across;
}

/* Of each depth, the best two that differ in kind. */
int ovl_sliced_rivals(const ovl_gpu_model *gpu, const ovl_rule *rule, const ovl_sweep_config *limit,
                      const ovl_box *tile, ovl_sweep_config configs[OVL_MOST_CONFIGS]) {
    if (limit->only_tiled || !ovl_can_slice(rule))
        return 0;
    int count = 0;
    for (int depth = (int)ovl_min(limit->depth, OVL_MOST_SLICED_DEPTH); depth; depth--) {
        ovl_sweep_config best[OVL_MOST_CONFIGS];
        ranking r = {gpu, rule, tile, .best = best};
        rank_depth(&r, limit, depth);
        for (int c = 0, taken = 0; c < r.count && taken < 2; c++)
            if (!c || !is_alike(best, &best[c])) {
                ovl_configs_rank(configs, &count, best[c]);
                taken++;
            }
    }
    count = (int)ovl_min(count, MOST_RIVALS);
    while (count && ovl_step_seconds(&configs[count - 1]) > OUTSIDER * ovl_step_seconds(configs))
        count--;
    return count;
}
