#include "codegen/cuda/blocks.h"

#include "codegen/cuda/model.h"

#include <math.h>
#include <string.h>

enum {
    FLAT_BOXES = 4, /* of a launch with two axes */
    BISECTIONS = 30,
    FEW_STRIPS = 8,    /* side by side */
    STRETCH_ROWS = 48, /* of a march in one of several waves, at least */
    STRETCH_GAPS = 30, /* likewise */
    FEW_BLOCKS = 8, /* tiled blocks get slots of their own while they need at most one in these */
    EXCHANGE_SHARE = 11, /* NCCL is slow on less than one multiprocessor in these */
    LEAST_TILED = 16     /* cells along each side, to which patches shrink to fill the GPU */
};
#define MARGIN 1.5 /* on an exchange's time: beside the interior it is slower */
/* On the rough cost of a lean kernel's careful rows, or all blocks might wait for those few. */
#define LEAN_MARGIN 1.15

_Static_assert(5 * FLAT_BOXES <= OVL_MOST_BANDS, "each box has four layers");
_Static_assert(3 * FLAT_BOXES + 2 <= OVL_MOST_STRIP_GROUPS, "see add_groups and line_up");

typedef struct {
    ovl_blocks *work;
    int64_t blocks;
} cutter;

void ovl_resources_fuse(ovl_resources *kernel, const ovl_gpu_model *gpu) {
    if (ovl_is_volume(kernel->rule)) {
        ovl_sliced_layout layout = ovl_sliced_layout_of(kernel->rule, kernel->config);
        kernel->stack = ovl_stack_shape_of(kernel->rule, kernel->config, &layout);
        kernel->maps = ovl_maps_plan(gpu, kernel->rule, &layout);
        kernel->layout.shared_bytes = layout.shared_bytes;
        return;
    }
    kernel->layout = ovl_fused_layout_of(kernel->rule, kernel->config);
    kernel->row_seconds = ovl_cuda_row_seconds(gpu, kernel->rule, kernel->config);
    kernel->care = ovl_cuda_cost_of_care(kernel->rule, kernel->config);
    if (ovl_fused_is_lean(kernel->rule) && kernel->care > 1)
        kernel->care *= LEAN_MARGIN;
    kernel->waits_for_memory = ovl_cuda_waits_for_memory(gpu, kernel->rule, kernel->config);
}

static void add_band(cutter *c, const ovl_box *box, const int size[OVL_AXES], bool tiled) {
    c->work->band[c->work->band_count++] =
        (ovl_band){ovl_patch_of(box),
                   {size[0], size[1], size[2]},
                   tiled,
                   (int)ovl_divide_up(ovl_box_length(box, 0), size[0]),
                   (int)c->blocks};
    int64_t count = 1;
    for (int a = 0; a < OVL_AXES; a++)
        count *= ovl_divide_up(ovl_box_length(box, a), size[a]);
    c->blocks += count;
}

/* The time that rows of ghosts add to a strip at that end, in rows. */
static int wall_rows(const ovl_resources *kernel, const ovl_pass *pass, ovl_patch area, int side) {
    bool meets = pass->wall[1][side] && (side ? area.hi[1] >= pass->size[1] : area.lo[1] == 0);
    return meets ? kernel->layout.gap : 0;
}

/* A careful strip is narrower, as its lanes may have to move. */
static void add_group(ovl_blocks *work, const ovl_resources *kernel, const ovl_pass *pass,
                      ovl_box box, int64_t west, int64_t east, int width) {
    const ovl_fused_layout *layout = &kernel->layout;
    int gap = layout->gap + wall_rows(kernel, pass, ovl_patch_of(&box), 0) +
              wall_rows(kernel, pass, ovl_patch_of(&box), 1);
    box.lo[0] = ovl_max(box.lo[0], west);
    box.hi[0] = ovl_min(box.hi[0], east);
    if (box.lo[0] < box.hi[0])
        work->group[work->group_count++] =
            (ovl_strip_group){ovl_patch_of(&box), (int)ovl_divide_up(box.hi[0] - west, width), gap,
                              .width = (short)width, .careful = (short)(width < layout->strip)};
}

/* Strips start on a chunk. The plain ones lie wholly within the box and the tile, and their cones
 * meet no wall along x. They start on a sector, unless they are so few that one more would show.
 * Careful ones take the rest on either side. */
static void add_groups(ovl_blocks *work, const ovl_resources *kernel, const ovl_pass *pass,
                       const ovl_box *box) {
    int chunk = ovl_cuda_chunk(kernel->rule), plain = kernel->layout.strip;
    int careful = plain - kernel->config->lane_cells;
    int64_t lo = ovl_max(box->lo[0],
                         pass->wall[0][0] ? kernel->config->depth * kernel->rule->reach.lo[0] : 0);
    int64_t hi =
        pass->size[0] - (pass->wall[0][1] ? kernel->config->depth * kernel->rule->reach.hi[0] : 0);
    int64_t origin = ovl_round_down(box->lo[0], chunk);
    int unit = ovl_box_length(box, 0) > (int64_t)FEW_STRIPS * plain ? ovl_fused_sector(kernel->rule)
                                                                    : chunk;
    int64_t west = origin + ovl_round_up(-ovl_round_down(-lo, unit) - origin, careful);
    west = ovl_round_down(west, unit);
    /* Between two walls, the fast region has left a cut that meets neither. */
    if (pass->wall[0][0] && pass->wall[0][1])
        west = ovl_max(ovl_min(west, ovl_round_down(hi, chunk)), origin);
    int64_t east = west + ovl_max(ovl_min(hi, box->hi[0]) - west, 0) / plain * plain;
    add_group(work, kernel, pass, *box, origin, west, careful);
    add_group(work, kernel, pass, *box, west, east, plain);
    add_group(work, kernel, pass, *box, east, box->hi[0], careful);
}

/* Gives each block as much as it can do in the time of `rows` plain ones. Returns their number. */
static int64_t deal(ovl_blocks *work, int gap, double care, double rows, int64_t first_block) {
    double dealt = 0; /* blocks */
    for (ovl_strip_group *c = work->group; c < work->group + work->group_count; c++) {
        c->rows = ovl_max((int64_t)(rows / (c->careful ? care : 1)) - gap, gap / 8 + 1);
        c->first = (int)(first_block + (int64_t)dealt);
        c->used = (long long)((dealt - floor(dealt)) * (double)c->rows);
        int64_t end = c->used + (int64_t)c->strips * (c->gap + c->area.hi[1] - c->area.lo[1]);
        dealt = floor(dealt) + (double)end / (double)c->rows;
    }
    return (int64_t)ceil(dealt);
}

static bool has_dear_walls(const ovl_rule *rule) {
    bool dear = ovl_fused_is_lean(rule);
    for (int f = 0; f < rule->field_count; f++)
        dear |= ovl_wall_kinds_of(rule, f, 1).reflects;
    return dear;
}

static void prepend(ovl_blocks *work, ovl_strip_group group) {
    memmove(work->group + 1, work->group, work->group_count++ * sizeof group);
    work->group[0] = group;
}

/* Blocks that march side by side find each other's rims in the cache. So the widest group gives
 * its first rows to a new one, in which each strip is a whole number of stretches. At a dear wall
 * it also gives away its last stretch, so that the block that meets the wall is the one that gets
 * the time for it. It keeps half a stretch or more, or one block would start many marches. */
static void line_up(ovl_blocks *work, const ovl_resources *kernel, const ovl_pass *pass) {
    ovl_strip_group *rest = work->group;
    for (ovl_strip_group *c = work->group; c < work->group + work->group_count; c++)
        rest = c->strips > rest->strips ? c : rest;
    ovl_strip_group first = *rest, last = *rest;
    first.gap = wall_rows(kernel, pass, rest->area, 0);
    last.gap = wall_rows(kernel, pass, rest->area, 1);
    int64_t stretch = rest->rows;
    int64_t room = first.gap + rest->area.hi[1] - rest->area.lo[1] - (stretch / 2 + 1);
    bool ends = last.gap && last.gap < stretch && room + last.gap >= 2 * stretch &&
                has_dear_walls(kernel->rule);
    int64_t rows = (room - ends * (stretch - last.gap)) / stretch * stretch - first.gap;
    if (rows <= 0 || rest->strips < 2)
        return;
    first.area.hi[1] = rest->area.lo[1] += (int)rows;
    last.area.lo[1] = rest->area.hi[1] -= ends * (int)(stretch - last.gap);
    rest->gap -= first.gap + ends * last.gap;
    if (ends)
        prepend(work, last);
    prepend(work, first);
}

/* The rows of all strips of some boxes, roughly. Those of each one's last count `care` times. */
static double rows_in(const ovl_fused_layout *layout, const ovl_box *boxes, int count,
                      double care) {
    double rows = 0;
    for (const ovl_box *box = boxes; box < boxes + count; box++)
        rows += ((double)ovl_divide_up(ovl_box_length(box, 0), layout->strip) - 1 + care) *
                (double)(ovl_box_length(box, 1) + layout->gap);
    return rows;
}

/* Starting a march is dear, so all run in one wave of blocks that end together. But memory serves
 * some blocks sooner than others. Where it sets the pace, long marches drift apart, and miss each
 * other's rims in the cache. */
static int waves_for(const ovl_resources *kernel, double rows) {
    double stretch = fmax(STRETCH_GAPS * kernel->layout.gap, STRETCH_ROWS);
    return kernel->waits_for_memory ? (int)fmax(rows / kernel->slots / stretch, 1) : 1;
}

/* No block makes way for another launch, or for NCCL. So the edges and their exchange get just
 * enough slots to end with the interior, which gets the others. Those idle during the exchange, so
 * beside a long one the interior leaves only room for NCCL, and the edges take all slots in turn.
 */
static int slots_for(const ovl_resources *kernel, const ovl_sweep *sweep) {
    const ovl_fused_layout *layout = &kernel->layout;
    const ovl_halves *halves = sweep->halves;
    if (!halves || !halves->edge_count || !ovl_box_cells(&halves->interior)) {
        double rows = rows_in(layout, sweep->boxes, sweep->count, 1);
        return waves_for(kernel, rows) *
               ovl_cuda_slots(layout, rows, kernel->slots, kernel->multiprocessors);
    }
    double care = kernel->care;
    double edges = rows_in(layout, halves->edges, halves->edge_count, care);
    double interior = rows_in(layout, &halves->interior, 1, care);
    double exchange = MARGIN * halves->exchange_seconds / kernel->row_seconds;
    int slots = 1;
    while (2 * slots < kernel->slots &&
           edges / slots + exchange > interior / (kernel->slots - slots))
        slots++;
    int most = kernel->slots - kernel->slots / EXCHANGE_SHARE;
    double beside =
        fmax(edges / slots + exchange, interior / (double)ovl_max(kernel->slots - slots, 1));
    double in_turn = fmax(interior / most + layout->gap, exchange) + edges / kernel->slots;
    if (in_turn < beside && most < kernel->slots)
        return sweep->of_edges
                   ? ovl_cuda_slots(layout, edges, kernel->slots, kernel->multiprocessors)
                   : most;
    return sweep->of_edges ? slots : (int)ovl_max(kernel->slots - slots, 1);
}

/* The least time, in plain rows, in which that many blocks can do the groups. */
static double shortest(ovl_blocks *work, int gap, double care, int64_t slots) {
    double enough = 1;
    for (const ovl_strip_group *c = work->group; c < work->group + work->group_count; c++)
        enough += care * (c->strips + 1.0) * (c->gap + 1.0 + c->area.hi[1] - c->area.lo[1]);
    double too_few = enough / (double)slots / care / 4;
    for (int i = 0; i < BISECTIONS && enough - too_few > 0.5; i++) {
        double rows = sqrt(too_few * enough);
        *(deal(work, gap, care, rows, 0) <= slots ? &enough : &too_few) = rows;
    }
    return enough;
}

static void add_marches(cutter *c, const ovl_resources *kernel, const ovl_sweep *sweep,
                        const ovl_box *boxes, int count) {
    for (int b = 0; b < count; b++)
        add_groups(c->work, kernel, &sweep->pass, &boxes[b]);
    int64_t slots = slots_for(kernel, sweep);
    if (c->blocks * FEW_BLOCKS <= slots)
        slots -= c->blocks;
    int gap = kernel->layout.gap;
    double care = kernel->care, rows = shortest(c->work, gap, care, slots);
    int64_t blocks = deal(c->work, gap, care, rows, c->blocks);
    ovl_blocks lined_up = *c->work;
    line_up(&lined_up, kernel, &sweep->pass);
    if (deal(&lined_up, gap, care, rows, c->blocks) == blocks)
        *c->work = lined_up;
    c->blocks += blocks;
}

/* Where the tiled sweep has few cells, smaller patches finish sooner. */
static void add_tiled(cutter *c, const ovl_resources *kernel, int steps, const ovl_box *box) {
    int64_t side = LEAST_TILED;
    while (pow((double)side, kernel->rule->domain.axes) * kernel->slots <
           (double)ovl_box_cells(box))
        side += side / 4;
    int64_t bytes = ovl_min(ovl_tiled_bytes(kernel->rule, steps, side, side),
                            ovl_max(kernel->shared_bytes, kernel->global_scratch));
    int size[OVL_AXES];
    ovl_tiled_size(kernel->rule, steps, box, bytes, size);
    add_band(c, box, size, true);
}

bool ovl_blocks_can_be_fast(const ovl_resources *kernel, const ovl_sweep *sweep) {
    ovl_box fast = sweep->fast_region, layers[OVL_SIDES];
    ovl_sweep_divide(kernel->config, sweep, ovl_cuda_grain(kernel->rule, sweep->pass.steps), &fast,
                     layers);
    return ovl_box_cells(&fast) > 0;
}

/* Tiled patches are slow for their size, so they go first. */
int64_t ovl_blocks_plan(const ovl_resources *kernel, const ovl_sweep *sweep, ovl_blocks *work) {
    work->band_count = work->group_count = 0;
    cutter c = {work};
    int steps = sweep->pass.steps, count = 0;
    ovl_box fast[OVL_LAUNCH_BOXES];
    for (int b = 0; b < sweep->count; b++) {
        ovl_box layers[OVL_SIDES] = {fast[count] = sweep->boxes[b]};
        int tiled = 1;
        if (kernel->fast) {
            tiled = ovl_sweep_divide(kernel->config, sweep, ovl_cuda_grain(kernel->rule, steps),
                                     &fast[count], layers);
            count += ovl_box_cells(&fast[count]) > 0;
        }
        for (int i = 0; i < tiled; i++)
            add_tiled(&c, kernel, steps, &layers[i]);
    }
    bool fused = ovl_cuda_fuses(kernel->rule, steps);
    if (fused && count)
        add_marches(&c, kernel, sweep, fast, count);
    ovl_single_layout layout = ovl_single_layout_of(kernel->rule);
    for (int b = 0; !fused && b < count; b++)
        add_band(&c, &fast[b],
                 (int[]){layout.across * ovl_cuda_chunk(kernel->rule),
                         OVL_SINGLE_THREADS / layout.across * layout.rows, 1},
                 false);
    return c.blocks;
}
