/* Cuts boxes into strips for the fused sweep, and deals those out to blocks that end together. */
#include "codegen/cuda/blocks.h"
#include "codegen/cuda/model.h"

#include <math.h>
#include <string.h>

enum {
    BISECTIONS = 30,
    FEW_STRIPS = 8,    /* side by side */
    STRETCH_ROWS = 48, /* of a march in one of several waves, at least */
    STRETCH_GAPS = 30, /* likewise */
    FEW_BLOCKS = 8,  /* tiled blocks get slots of their own while they need at most one in these */
    EARLY_GROUPS = 7 /* the most that setting some aside adds, with the lining up of both parts */
};

_Static_assert(3 * OVL_FLAT_BOXES + 2 <= OVL_MOST_STRIP_GROUPS, "see add_groups and line_up");

/* The time that rows of ghosts add to a strip at that end, in rows. */
static int wall_rows(const ovl_resources *kernel, const ovl_pass *pass, ovl_patch area, int side) {
    bool meets = pass->wall[1][side] && (side ? area.hi[1] >= pass->size[1] : area.lo[1] == 0);
    return meets ? kernel->layout.gap : 0;
}

/* A careful strip is narrower, as its lanes may have to move. */
static int strip_width(const ovl_resources *kernel, bool careful) {
    return kernel->layout.strip - careful * kernel->config->lane_cells;
}

static void add_group(ovl_blocks *work, const ovl_resources *kernel, const ovl_pass *pass,
                      ovl_box box, int64_t west, int64_t east, bool careful) {
    int gap = kernel->layout.gap + wall_rows(kernel, pass, ovl_patch_of(&box), 0) +
              wall_rows(kernel, pass, ovl_patch_of(&box), 1);
    int width = strip_width(kernel, careful);
    box.lo[0] = ovl_max(box.lo[0], west);
    box.hi[0] = ovl_min(box.hi[0], east);
    if (box.lo[0] < box.hi[0])
        work->group[work->group_count++] =
            (ovl_strip_group){ovl_patch_of(&box), (int)ovl_divide_up(box.hi[0] - west, width), gap,
                              .width = (short)width, .careful = careful};
}

/* Strips start on a chunk. The cones of the plain ones meet no wall along x, and if the pass sums,
 * they lie wholly within the box and the tile. They start on a sector, unless they are so few that
 * one more would show. Careful ones take the rest on either side. */
static void add_groups(ovl_blocks *work, const ovl_resources *kernel, const ovl_pass *pass,
                       const ovl_box *box) {
    int chunk = ovl_cuda_chunk(kernel->rule), plain = strip_width(kernel, false);
    int64_t origin = ovl_round_down(box->lo[0], chunk);
    int64_t lo = pass->wall[0][0] ? kernel->config->depth * kernel->rule->reach.lo[0] : 0;
    int64_t hi =
        pass->size[0] - (pass->wall[0][1] ? kernel->config->depth * kernel->rule->reach.hi[0] : 0);
    bool sums = ovl_fused_sums(kernel->rule, pass->tested);
    bool care_west = sums || (pass->wall[0][0] && origin < lo);
    bool care_east = sums || (pass->wall[0][1] && box->hi[0] > hi);
    lo = care_west ? ovl_max(box->lo[0], lo) : origin;
    int unit = ovl_box_length(box, 0) > (int64_t)FEW_STRIPS * plain ? ovl_fused_sector(kernel->rule)
                                                                    : chunk;
    int64_t west =
        origin + ovl_round_up(-ovl_round_down(-lo, unit) - origin, strip_width(kernel, care_west));
    west = ovl_round_down(west, unit);
    /* Between two walls, the fast region has left a cut that meets neither. */
    if (pass->wall[0][0] && pass->wall[0][1])
        west = ovl_max(ovl_min(west, ovl_round_down(hi, chunk)), origin);
    int64_t east =
        care_east ? west + ovl_max(ovl_min(hi, box->hi[0]) - west, 0) / plain * plain : box->hi[0];
    add_group(work, kernel, pass, *box, origin, west, care_west || (care_east && west > hi));
    add_group(work, kernel, pass, *box, west, east, false);
    add_group(work, kernel, pass, *box, east, box->hi[0], true);
}

static int64_t height_of(const ovl_strip_group *c) {
    return c->area.hi[1] - c->area.lo[1];
}

/* Of all its strips, with their gaps. */
static int64_t length_of(const ovl_strip_group *c) {
    return c->strips * (c->gap + height_of(c));
}

/* The same group, with stretches that hold whole strips or equal parts of one. No block then starts
 * a march for just a part of its stretch, but some may have time left. */
static ovl_strip_group in_equal_parts(ovl_strip_group c) {
    int64_t height = height_of(&c), parts = ovl_divide_up(height, c.rows);
    c.rows =
        parts > 1 ? ovl_divide_up(height, parts) : (c.rows + c.gap) / (height + c.gap) * height;
    c.gap = parts > 1 ? (int)(parts * c.rows - height) : 0;
    return c;
}

/* Gives each block as much as it can do in the time of `rows` plain ones. Returns their number. */
static int64_t deal(ovl_blocks *work, const ovl_resources *kernel, double rows) {
    int gap = kernel->layout.gap;
    double dealt = 0; /* blocks */
    for (ovl_strip_group *c = work->group; c < work->group + work->group_count; c++) {
        c->rows = ovl_max((int64_t)(rows / (c->careful ? kernel->care : 1)) - gap, gap / 8 + 1);
        ovl_strip_group equal = in_equal_parts(*c);
        double end = ceil(dealt) + (double)ovl_divide_up(length_of(&equal), equal.rows);
        if (c->gap == gap && end < dealt + (double)length_of(c) / (double)c->rows) {
            *c = equal;
            c->first = (int)ceil(dealt);
            dealt = end;
            continue;
        }
        c->first = (int)dealt;
        c->used = (long long)((dealt - floor(dealt)) * (double)c->rows);
        dealt = floor(dealt) + (double)(c->used + length_of(c)) / (double)c->rows;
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
static void line_up(ovl_blocks *work, const ovl_resources *kernel, const ovl_pass *pass,
                    int64_t stretch) {
    ovl_strip_group *rest = widest_group(work);
    ovl_strip_group first = *rest, last = *rest;
    first.gap = wall_rows(kernel, pass, rest->area, 0);
    last.gap = wall_rows(kernel, pass, rest->area, 1);
    int64_t room = first.gap + height_of(rest) - (stretch / 2 + 1);
    bool ends = last.gap && last.gap < stretch && room + last.gap >= 2 * stretch &&
                has_dear_walls(kernel->rule);
    int64_t stretches = (room - ends * (stretch - last.gap)) / ovl_max(stretch, 1);
    int64_t rows = stretches * stretch - first.gap;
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
        rows += (double)length_of(c);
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
           ovl_cuda_slots(&kernel->layout, rows, ovl_blocks_slots(kernel, sweep),
                          multiprocessors_for(kernel, sweep));
}

/* The least time, in plain rows, in which that many blocks can do the groups. */
static double shortest(const ovl_blocks *work, const ovl_resources *kernel, int64_t slots) {
    double enough = 1;
    for (const ovl_strip_group *c = work->group; c < work->group + work->group_count; c++)
        enough += kernel->care * (c->strips + 1.0) * (c->gap + 1.0 + (double)height_of(c));
    double too_few = enough / (double)slots / kernel->care / 4;
    for (int i = 0; i < BISECTIONS && enough - too_few > 0.5; i++) {
        double rows = sqrt(too_few * enough);
        ovl_blocks tried = *work;
        *(deal(&tried, kernel, rows) <= slots ? &enough : &too_few) = rows;
    }
    return enough;
}

/* Deals groups out to at most so many blocks, and returns how many it takes. */
static int64_t add_dealt(ovl_blocks *work, int64_t first_block, const ovl_resources *kernel,
                         const ovl_pass *pass, const ovl_blocks *groups, int64_t slots) {
    double rows = shortest(groups, kernel, slots);
    ovl_blocks dealt = *groups, lined_up = *groups;
    int64_t blocks = deal(&dealt, kernel, rows);
    if (widest_group(&dealt)->gap == widest_group(&lined_up)->gap) {
        line_up(&lined_up, kernel, pass, widest_group(&dealt)->rows);
        if (deal(&lined_up, kernel, rows) == blocks)
            dealt = lined_up;
    }
    for (int g = 0; g < dealt.group_count; g++) {
        dealt.group[g].first += (int)first_block;
        work->group[work->group_count++] = dealt.group[g];
    }
    return blocks;
}

/* Gives so many of a group's last strips to a new one, in another list or the same. */
static ovl_strip_group *cut_off(ovl_strip_group *rest, int strips, int chunk, ovl_blocks *to) {
    ovl_strip_group *cut = &to->group[to->group_count++];
    *cut = *rest;
    cut->strips = strips;
    rest->strips -= strips;
    cut->area.lo[0] = rest->area.hi[0] =
        (int)ovl_round_down(rest->area.lo[0], chunk) + rest->strips * rest->width;
    return cut;
}

/* The blocks that leave an interior early get the end of its widest group. Returns their number. */
static int64_t set_aside(ovl_blocks *groups, const ovl_resources *kernel, const ovl_shares *shares,
                         int64_t slots, ovl_blocks *early) {
    int64_t blocks = slots * shares->early / shares->interior;
    int gap = kernel->layout.gap, chunk = ovl_cuda_chunk(kernel->rule);
    if (!blocks || groups->group_count + EARLY_GROUPS > OVL_MOST_STRIP_GROUPS)
        return 0;
    double time = (rows_in(groups) + (double)(slots * gap)) /
                  ((double)slots - (double)blocks * (1 - shares->early_share));
    int64_t rows = blocks * (int64_t)(time * shares->early_share - gap);
    ovl_strip_group *rest = widest_group(groups);
    int64_t length = rest->gap + height_of(rest),
            strips = ovl_min(ovl_max(rows, 0) / length, rest->strips - 1);
    int64_t left = rows - strips * length - rest->gap;
    if (strips)
        cut_off(rest, (int)strips, chunk, early);
    if (left > 0 && left < height_of(rest)) {
        ovl_strip_group *upper = rest->strips > 1 ? cut_off(rest, 1, chunk, groups) : rest;
        ovl_strip_group *lower = &early->group[early->group_count++];
        *lower = *upper;
        lower->area.lo[1] = upper->area.hi[1] -= (int)left;
    }
    return blocks;
}

int64_t ovl_marches_plan(ovl_blocks *work, int64_t first_block, const ovl_resources *kernel,
                         const ovl_sweep *sweep, const ovl_box *boxes, int count) {
    ovl_blocks groups = {0}, early = {0};
    for (int b = 0; b < count; b++)
        add_groups(&groups, kernel, &sweep->pass, &boxes[b]);
    int64_t slots = slots_for(kernel, sweep, rows_in(&groups)), leaving = 0;
    if (first_block * FEW_BLOCKS <= slots)
        slots -= first_block;
    if (is_half(sweep) && !sweep->of_edges)
        leaving = set_aside(&groups, kernel, &sweep->halves->shares, slots, &early);
    int64_t blocks = add_dealt(work, first_block, kernel, &sweep->pass, &groups, slots - leaving);
    if (early.group_count)
        blocks += add_dealt(work, first_block + blocks, kernel, &sweep->pass, &early, leaving);
    return blocks;
}
