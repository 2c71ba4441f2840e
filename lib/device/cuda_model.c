/* A pass takes as long as its instructions or its bytes, and a little longer where the two are
 * close. The constants were fitted on an H100. */
#include "device/cuda_model.h"

#include <math.h>

enum {
    MOST_DEPTH = 32,
    LATER_REGISTERS = 240,
    MOST_CELLS = 24,
    MOST_LEVELS = 16,
    SCHEDULERS = 4,               /* of a multiprocessor */
    SCHEDULER_REGISTERS = 1 << 9, /* for a lane of each of its warps */
    STAGED_RIM = 4,               /* the fastest, where all cells are staged */
    SURE_OPERATIONS = 16,
    FAST_F64_COST = 2
};

/* Cycles of a scheduler, for a row of a warp. */
#define HAND_OVER 5.0 /* for 16 bytes of each lane, from one warp to the next */
#define ERRAND 8.0    /* for a chunk of each thread, from memory and back */
#define MEMBER 45.0   /* for each beyond the first */
#define SHUFFLE 1.5
#define TURN 110.0
#define CARE 26.0        /* to set a step's ghosts */
#define LATENCY 80.0     /* that other warps hide */
#define STAGED_CELL 60.0 /* beside the rule's own */

/* Factors on those. */
#define BESIDE_F64 0.6 /* the share that f64 arithmetic does not hide */
#define PADDED 2.5     /* on handing over, where the rows on a tray are padded */
#define INTEGER_COST 2 /* of an operation, in those of f32 */
#define LONE_WARP 1.5  /* for a warp that has a scheduler to itself */
#define LONE_STEP 1.08 /* for a warp of one step, which gains nothing from a skew */
#define RARE_ROWS 2.0  /* for a warp that takes fewer steps than it could */
#define EVICTING                                                                                   \
    9000.0 /* operations in a loop that double the time of blocks with one code cache */

#define RIM_MISSES 0.3 /* the share of the rims that is not in the cache */
#define BUS_SHARE 0.72 /* of the bus's rate, that a fused pass gets */
#define CACHE_GAIN 1.7 /* where the buffers fit the cache */
#define LAUNCH_SECONDS 6e-6

/* A long text often has work that is the same for all cells. To overrate it would make passes too
 * shallow, which costs more than too wide a rim. */
static double rule_cycles(const ovl_sweep_spec *spec, int f64_cost) {
    int doubtful = (int)ovl_max(spec->operations - SURE_OPERATIONS, 0);
    int operations = spec->operations - doubtful * 2 / 3 + 2 * spec->tested;
    int cost = spec->members->type == OVL_F32 ? 1 : INTEGER_COST;
    return (double)ovl_max(operations, 1) * (ovl_sweep_widest_bytes(spec) == 8 ? f64_cost : cost);
}

static int cell_bytes(const ovl_sweep_spec *spec, int members) {
    int bytes = 0;
    for (int m = 0; m < members; m++)
        bytes += spec->members[m].bytes;
    return bytes;
}

static double row_cycles(const ovl_sweep_spec *spec, int f64_cost) {
    ovl_march_shape shape = ovl_march_shape_of(spec);
    int chunks = spec->cells / ovl_cuda_chunk(spec);
    double hand_over = HAND_OVER * spec->cells * cell_bytes(spec, spec->count) / 16;
    double others = SHUFFLE * spec->levels * ovl_march_shuffles(spec) +
                    hand_over * (chunks % 2 ? 1 : PADDED) +
                    ERRAND * spec->count * (double)ovl_divide_up(chunks, shape.warps) +
                    MEMBER * (spec->count - 1) + TURN / shape.group;
    return spec->levels * spec->cells * rule_cycles(spec, f64_cost) +
           others * (ovl_sweep_widest_bytes(spec) == 8 ? BESIDE_F64 : 1);
}

double ovl_cuda_cost_of_care(const ovl_sweep_spec *spec) {
    double cycles =
        CARE * (double)ovl_max(ovl_sweep_farthest(spec), 1) + 1.5 * spec->cells * spec->tested;
    return 1 + spec->levels * cycles / row_cycles(spec, FAST_F64_COST);
}

/* With few rows for each, more blocks would only start more marches. */
int ovl_cuda_slots(const ovl_march_shape *shape, double rows, int slots, int multiprocessors) {
    return 2 * rows < (double)slots * shape->gap ? multiprocessors : slots;
}

static double memory_seconds(const ovl_gpu_model *gpu, const ovl_sweep_spec *spec, double read,
                             double written) {
    /* 250: two transfers a cycle, a thousand cycles and eight bits. */
    double rate = BUS_SHARE * 250.0 * gpu->memory_kilohertz * gpu->bus_bits;
    if (written * ovl_sweep_cell_bytes(spec, spec->count) < gpu->cache_bytes * 0.75)
        rate *= CACHE_GAIN;
    return (read * cell_bytes(spec, spec->count) + written * cell_bytes(spec, spec->changing)) /
           fmax(rate, 1e10);
}

static double seconds_of(const ovl_gpu_model *gpu, double cycles) {
    return cycles / (1e3 * fmax(gpu->kilohertz, 1e5));
}

/* Of cells whose every step is staged, each as often as the rim makes it. */
static double staged_seconds(const ovl_gpu_model *gpu, const ovl_sweep_spec *spec, double cells) {
    double cycles = STAGED_CELL + rule_cycles(spec, gpu->f64_cost);
    return seconds_of(gpu, cells * spec->depth * cycles /
                               (OVL_WARP * SCHEDULERS * gpu->multiprocessors));
}

static double either(double instructions, double bytes) {
    return pow(pow(instructions, 6) + pow(bytes, 6), 1.0 / 6);
}

static int resident_blocks(const ovl_gpu_model *gpu, const ovl_march_shape *shape) {
    int64_t warps = SCHEDULER_REGISTERS / ovl_round_up(shape->registers, 8) * SCHEDULERS;
    int shared =
        (gpu->shared_bytes + OVL_RESERVED_BYTES) / (shape->shared_bytes + OVL_RESERVED_BYTES);
    return (int)ovl_max(ovl_min(warps / shape->warps, shared), 1);
}

static double row_seconds(const ovl_gpu_model *gpu, const ovl_sweep_spec *spec, int blocks) {
    ovl_march_shape shape = ovl_march_shape_of(spec);
    double warps = (double)ovl_divide_up((int64_t)blocks * shape.warps, SCHEDULERS);
    double cycles = row_cycles(spec, gpu->f64_cost) * fmax(warps, LONE_WARP) *
                    (shape.skew && spec->levels == 1 ? LONE_STEP : 1) *
                    (blocks > 1 ? 1 + (double)shape.unrolled / EVICTING : 1);
    return seconds_of(gpu, cycles + LATENCY / warps) * (spec->depth % spec->levels ? RARE_ROWS : 1);
}

double ovl_cuda_row_seconds(const ovl_gpu_model *gpu, const ovl_sweep_spec *spec) {
    ovl_march_shape shape = ovl_march_shape_of(spec);
    return row_seconds(gpu, spec, resident_blocks(gpu, &shape));
}

static double march_seconds(const ovl_gpu_model *gpu, const ovl_sweep_spec *spec,
                            const ovl_box *tile) {
    ovl_march_shape shape = ovl_march_shape_of(spec);
    double strips = (double)ovl_divide_up(ovl_box_length(tile, 0) + 2L * spec->cells, shape.strip);
    double height = (double)ovl_box_length(tile, 1), cells = (double)ovl_box_cells(tile);
    double all_rows = strips * (height + shape.gap);
    int slots =
        ovl_cuda_slots(&shape, all_rows, resident_blocks(gpu, &shape) * gpu->multiprocessors,
                       gpu->multiprocessors);
    double rows = all_rows / slots;
    double care = 1 + (ovl_cuda_cost_of_care(spec) - 1) * fmin(2 / strips, 1);
    double instructions =
        (rows + shape.gap) * care * row_seconds(gpu, spec, slots / gpu->multiprocessors);
    double read = cells * (1 + RIM_MISSES * (OVL_WARP * spec->cells - shape.strip) / shape.strip) *
                  (1 + ovl_sweep_spread(spec, 1, spec->depth) / rows);
    double rim = (double)(ovl_box_length(tile, 0) * ovl_sweep_spread(spec, 1, spec->depth) +
                          ovl_box_length(tile, 1) * ovl_sweep_spread(spec, 0, spec->depth));
    return either(instructions, memory_seconds(gpu, spec, read, cells)) +
           (spec->reflects ? staged_seconds(gpu, spec, 2 * fmin(rim, cells)) : 0);
}

static double pass_seconds(const ovl_gpu_model *gpu, const ovl_sweep_spec *spec,
                           const ovl_box *tile) {
    double cells = (double)ovl_box_cells(tile);
    if (spec->cells)
        return LAUNCH_SECONDS + march_seconds(gpu, spec, tile);
    double cycles =
        cells * rule_cycles(spec, gpu->f64_cost) / (OVL_WARP * SCHEDULERS * gpu->multiprocessors);
    return LAUNCH_SECONDS +
           either(spec->staged ? staged_seconds(gpu, spec, cells) : seconds_of(gpu, cycles),
                  memory_seconds(gpu, spec, cells, cells));
}

typedef struct {
    const ovl_gpu_model *gpu;
    const ovl_box *tile;
    ovl_form *forms;
    int count;
} ranking;

static void rank(ranking *r, const ovl_sweep_spec *spec) {
    ovl_form form = {spec->depth, spec->cells, spec->levels, spec->room,
                     pass_seconds(r->gpu, spec, r->tile)};
    int place = r->count;
    r->count += r->count < OVL_MOST_FORMS;
    for (; place &&
           form.seconds / form.depth < r->forms[place - 1].seconds / r->forms[place - 1].depth;
         place--)
        if (place < OVL_MOST_FORMS)
            r->forms[place] = r->forms[place - 1];
    if (place < OVL_MOST_FORMS)
        r->forms[place] = form;
}

/* The compiler needs a few more registers for sm_100 and later. */
static bool can_build(const ovl_gpu_model *gpu, const ovl_sweep_spec *spec) {
    return ovl_march_fits(spec) &&
           (gpu->arch < 100 || ovl_march_shape_of(spec).registers <= LATER_REGISTERS);
}

/* Where cells or levels are given, the first that fit at or below them are taken. */
static void rank_marches(ranking *r, const ovl_sweep_spec *given, int depth) {
    ovl_sweep_spec spec = *given;
    spec.depth = depth;
    spec.room = r->gpu->shared_bytes;
    int chunk = ovl_cuda_chunk(given);
    int most_cells =
        (int)ovl_max(ovl_min(given->cells ? given->cells : MOST_CELLS, MOST_CELLS), chunk);
    int most_levels = (int)ovl_min(given->levels ? given->levels : MOST_LEVELS, depth);
    bool found = false;
    for (spec.cells = most_cells; spec.cells >= chunk && !(found && given->cells); spec.cells--)
        for (spec.levels = most_levels; spec.levels; spec.levels--)
            if (can_build(r->gpu, &spec)) {
                rank(r, &spec);
                found = true;
                if (given->levels)
                    break;
            }
}

static int staged_depth(const ovl_gpu_model *gpu, const ovl_sweep_spec *spec, bool insist) {
    int64_t usual = ovl_max(STAGED_RIM / ovl_max(ovl_sweep_farthest(spec), 1), 1);
    int depth = (int)ovl_min(spec->depth, insist ? MOST_DEPTH : usual);
    while (depth > 1 &&
           ovl_staged_bytes(spec, depth, OVL_LEAST_STAGED, OVL_LEAST_STAGED) > gpu->shared_bytes)
        depth--;
    return depth;
}

int ovl_cuda_forms(const ovl_gpu_model *gpu, const ovl_sweep_spec *spec, const ovl_box *tile,
                   bool insist, ovl_form forms[OVL_MOST_FORMS]) {
    ranking r = {gpu, tile, forms};
    for (int depth = (int)ovl_min(spec->depth, MOST_DEPTH);
         depth > 1 && !spec->staged && !(insist && r.count); depth--)
        rank_marches(&r, spec, depth);
    ovl_sweep_spec other = *spec;
    other.depth = spec->staged ? staged_depth(gpu, spec, insist) : 1;
    other.cells = other.levels = 0;
    if (!r.count || !insist)
        rank(&r, &other);
    return r.count;
}
