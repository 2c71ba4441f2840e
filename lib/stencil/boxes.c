/* The boxes to which stages are limited, and their surroundings. */
#include "stencil/stencil.h"

#include <math.h>

enum {
    CUT_COLUMNS = 32,   /* every fast kernel can start and end at a multiple of these */
    STRIP_COLUMNS = 128 /* that a narrower box takes as long as, at least */
};

/* A stage's box, within the grid and its faces. */
static ovl_box box_in_grid(const ovl_stencil *stencil, int b) {
    const ovl_split *split = &stencil->grid->split;
    ovl_box box = stencil->spec.boxes[b];
    for (int a = 0; a < OVL_AXES; a++) {
        int64_t end = split->cells[a] + !split->periodic[a];
        box.lo[a] = a < split->axes ? ovl_min(ovl_max(box.lo[a], 0), end) : 0;
        box.hi[a] = a < split->axes ? ovl_min(ovl_max(box.hi[a], 0), end) : 1;
    }
    return box;
}

void ovl_boxes_place(ovl_stencil *stencil) {
    ovl_pass *pass = &stencil->plan.pass;
    for (int b = 0; b < stencil->spec.box_count; b++) {
        ovl_box box = box_in_grid(stencil, b);
        for (int a = 0; a < OVL_AXES; a++) {
            int *ends[] = {&pass->boxes[b].lo[a], &pass->boxes[b].hi[a]};
            for (int side = 0; side < 2; side++) {
                int64_t end = (side ? box.hi : box.lo)[a] - pass->first[a];
                *ends[side] = (int)ovl_min(ovl_max(end, INT32_MIN), INT32_MAX);
            }
        }
    }
}

/* The cells whose values depend on a box after so many steps. In the first, that is only through
 * the stages after its own. */
static ovl_box surroundings(const ovl_stencil *stencil, ovl_box box, int steps) {
    const ovl_rule *rule = stencil->rule;
    ovl_sides later = {0};
    for (const ovl_stage *stage = rule->stages; stage < rule->stages + rule->stage_count; stage++)
        later = stage->boxed ? ovl_sides_max(later, &stage->later) : later;
    for (int a = 0; a < OVL_AXES && steps && ovl_box_cells(&box); a++) {
        box.lo[a] -= (steps - 1L) * rule->reach.hi[a] + later.hi[a];
        box.hi[a] += (steps - 1L) * rule->reach.lo[a] + later.lo[a];
    }
    return box;
}

/* Regions start and end at multiples of these. A volume's rows are too short to waste many. */
static int cut_columns(const ovl_stencil *stencil) {
    return stencil->grid->split.axes < OVL_AXES ? CUT_COLUMNS
                                                : stencil->codegen->grain(stencil->rule, 1).start;
}

double ovl_boxes_share(const ovl_stencil *stencil, int depth) {
    ovl_box whole = ovl_split_whole(&stencil->grid->split);
    double cells = 0;
    for (int b = 0; b < stencil->spec.box_count; b++) {
        ovl_box box = box_in_grid(stencil, b);
        bool repeated = false;
        for (int earlier = 0; earlier < b; earlier++) {
            ovl_box other = box_in_grid(stencil, earlier);
            repeated |= ovl_box_contains(&other, &box);
        }
        box = ovl_box_clip(surroundings(stencil, box, depth), &whole);
        if (!repeated && ovl_box_cells(&box))
            cells += (double)ovl_round_up(ovl_box_length(&box, 0), !depth ? 1
                                                                   : stencil->grid->split.axes == 2
                                                                       ? STRIP_COLUMNS
                                                                       : cut_columns(stencil)) *
                     (double)(ovl_box_length(&box, 1) * ovl_box_length(&box, 2));
    }
    return fmin(cells / (double)ovl_box_cells(&whole), 1);
}

enum { IMAGES = 27 }; /* of a box: itself, and those across the ends of periodic axes */

/* In the tile's coordinates; empty if there is no such image. */
static ovl_box region_of(const ovl_stencil *stencil, int index) {
    const ovl_split *split = &stencil->grid->split;
    int shifts[] = {index % 3 - 1, index / 3 % 3 - 1, index / 9 % 3 - 1};
    for (int a = 0; a < OVL_AXES; a++)
        if (shifts[a] && !split->periodic[a])
            return (ovl_box){0};
    ovl_box box = box_in_grid(stencil, index / IMAGES);
    if (!ovl_box_cells(&box))
        return (ovl_box){0};
    box = surroundings(stencil, box, stencil->build.config.depth);
    for (int a = 0; a < OVL_AXES; a++) {
        box.lo[a] += shifts[a] * split->cells[a] - stencil->grid->tile.lo[a];
        box.hi[a] += shifts[a] * split->cells[a] - stencil->grid->tile.lo[a];
    }
    int unit = cut_columns(stencil);
    box.lo[0] = ovl_round_down(box.lo[0], unit);
    box.hi[0] = ovl_round_down(box.hi[0] + unit - 1, unit);
    return box;
}

/* A sliver beside a region joins it, or it would be too narrow for the fast kernels. */
/* NOLINTNEXTLINE(misc-no-recursion): once for each region */
static ovl_status cut(const ovl_stencil *stencil, ovl_box box, int region, ovl_piece_fn visit,
                      void *user) {
    ovl_box inner = {0}, layers[OVL_SIDES];
    for (; region < IMAGES * stencil->spec.box_count && !ovl_box_cells(&inner); region++)
        inner = ovl_box_clip(region_of(stencil, region), &box);
    if (!ovl_box_cells(&inner))
        return visit(&box, OVL_OUTSIDE, user);
    ovl_sides widths = {0};
    for (int a = 0; a < OVL_AXES; a++) {
        widths.lo[a] = (int)(inner.lo[a] - box.lo[a]);
        widths.hi[a] = (int)(box.hi[a] - inner.hi[a]);
    }
    widths.lo[0] *= widths.lo[0] >= cut_columns(stencil);
    widths.hi[0] *= widths.hi[0] >= cut_columns(stencil);
    int count = ovl_box_peel(&box, &widths, layers);
    for (int i = 0; i < count; i++)
        OVL_TRY(cut(stencil, layers[i], region, visit, user));
    return visit(&box, OVL_WHOLE, user);
}

ovl_status ovl_boxes_cut(const ovl_stencil *stencil, const ovl_box *box, ovl_piece_fn visit,
                         void *user) {
    return stencil->divided ? cut(stencil, *box, 0, visit, user) : visit(box, OVL_WHOLE, user);
}
