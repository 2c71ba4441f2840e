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
    
    LEAST_TILED = 16     /* cells along each side, to which patches shrink to fill the GPU */
};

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

/* The times that blocks have, and what a row takes. */
typedef struct {
    int gap;
    double care;
    double last_share; /* of the time, that the blocks of the last group have */
} pace;

/* Gives each block as much as it can do in the time of `rows` plain ones. Returns their number. */
static int64_t deal(ovl_blocks *work, pace p, double rows, int64_t first_block) {
    double dealt = 0; /* blocks */
    for (ovl_strip_group *c = work->group; c < work->group + work->group_count; c++) {
        double time = c + 1 < work->group + work->group_count ? rows : rows * p.last_share;
        c->rows = ovl_max((int64_t)(time / (c->careful ? p.care : 1)) - p.gap, p.gap / 8 + 1);
        c->first = (int)(first_block + (int64_t)dealt);
        c->used = (long long)((dealt - floor(dealt)) * (double)c->rows);
        int64_t end = c->used + (int64_t)c->strips * (c->gap + c->area.hi[1] - c->area.lo[1]);
        dealt = floor(dealt) + (double)end / (double)c->rows;
    }
    return (int64_t)ceil(dealt);
}

static ovl_strip_group *widest_group(ovl_blocks *work) {
    ovl_strip_group *widest = work->group;
    for (ovl_strip_group *c = work->group; c < work->group + work->group_count; c++)
        widest = c->strips > widest->strips ? c : widest;
    return widest;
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
    ovl_strip_group *rest = widest_group(work);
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

/* Of all strips. */
static double rows_in(const ovl_blocks *work) {
    double rows = 0;
    for (const ovl_strip_group *c = work->group; c < work->group + work->group_count; c++)
        rows += (double)c->strips * (c->gap + c->area.hi[1] - c->area.lo[1]);
    return rows;
}

/* Starting a march is dear, so all run in one wave of blocks that end together. But memory serves
 * some blocks sooner than others. Where it sets the pace, long marches drift apart, and miss each
 * other's rims in the cache. */
static int waves_for(const ovl_resources *kernel, double rows) {
    double stretch = fmax(STRETCH_GAPS * kernel->layout.gap, STRETCH_ROWS);
    return kernel->waits_for_memory ? (int)fmax(rows / kernel->slots / stretch, 1) : 1;
}

static bool is_half(const ovl_sweep *sweep) {
    return sweep->halves && sweep->halves->edge_count && ovl_box_cells(&sweep->halves->interior);
}

static int multiprocessors_for(const ovl_resources *kernel, const ovl_sweep *sweep) {
    if (!is_half(sweep))
        return kernel->multiprocessors;
    return sweep->of_edges ? sweep->halves->shares.edges : sweep->halves->shares.interior;
}

int ovl_blocks_slots(const ovl_resources *kernel, const ovl_sweep *sweep) {
    return kernel->slots / kernel->multiprocessors * multiprocessors_for(kernel, sweep);
}

static int slots_for(const ovl_resources *kernel, const ovl_sweep *sweep, double rows) {
    return (is_half(sweep) ? 1 : waves_for(kernel, rows)) *
           ovl_cuda_slots(&kernel->layout, rows, ovl_blocks_slots(kernel, sweep), multiprocessors_for(kernel, sweep));
}

/* The blocks that leave an interior early get the widest group's last strips, as a group at the end.
 * Returns their share of the time. */
static double add_early_group(ovl_blocks *work, const ovl_resources *kernel, const ovl_sweep *sweep, int64_t slots) {
    if (!is_half(sweep) || sweep->of_edges || work->group_count + 3 > OVL_MOST_STRIP_GROUPS)
        return 1;
    const ovl_shares *shares = &sweep->halves->shares;
    ovl_strip_group *rest = widest_group(work), early = *rest;
    double blocks = (double)slots * shares->early / shares->interior, gap = kernel->layout.gap;
    double time = (rows_in(work) + (double)slots * gap) / ((double)slots - blocks * (1 - shares->early_share));
    double rows = blocks * (time * shares->early_share - gap);
    early.strips = (int)fmin(round(rows / (rest->gap + rest->area.hi[1] - rest->area.lo[1])), rest->strips - 1);
    if (early.strips <= 0)
        return 1;
    rest->strips -= early.strips;
    early.area.lo[0] = rest->area.hi[0] = (int)ovl_round_down(rest->area.lo[0], ovl_cuda_chunk(kernel->rule)) + rest->strips * rest->width;
    work->group[work->group_count++] = early;
    return shares->early_share;
}

/* The least time, in plain rows, in which that many blocks can do the groups. */
static double shortest(ovl_blocks *work, pace p, int64_t slots) {
    double enough = 1;
    for (const ovl_strip_group *c = work->group; c < work->group + work->group_count; c++)
        enough += p.care * (c->strips + 1.0) * (c->gap + 1.0 + c->area.hi[1] - c->area.lo[1]);
    double too_few = enough / (double)slots / p.care / 4;
    enough /= p.last_share;
    for (int i = 0; i < BISECTIONS && enough - too_few > 0.5; i++) {
        double rows = sqrt(too_few * enough);
        *(deal(work, p, rows, 0) <= slots ? &enough : &too_few) = rows;
    }
    return enough;
}

static void add_marches(cutter *c, const ovl_resources *kernel, const ovl_sweep *sweep,
                        const ovl_box *boxes, int count) {
    for (int b = 0; b < count; b++)
        add_groups(c->work, kernel, &sweep->pass, &boxes[b]);
    int64_t slots = slots_for(kernel, sweep, rows_in(c->work));
    if (c->blocks * FEW_BLOCKS <= slots)
        slots -= c->blocks;
    pace p = {kernel->layout.gap, kernel->care, add_early_group(c->work, kernel, sweep, slots)};
    double rows = shortest(c->work, p, slots);
    int64_t blocks = deal(c->work, p, rows, c->blocks);
    ovl_blocks lined_up = *c->work;
    line_up(&lined_up, kernel, &sweep->pass);
    if (deal(&lined_up, p, rows, c->blocks) == blocks)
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
