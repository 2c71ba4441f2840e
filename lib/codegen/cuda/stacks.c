/* Divides boxes of a volume among blocks. Any division gives the same values. In a good one blocks
 * that lie side by side march together, and so find each other's rims in the cache, and all
 * multiprocessors are busy to the end. */
#include "codegen/cuda/slices.h"

#include <math.h>
#include <stdlib.h>

enum {
    START_TURNS = 2, /* that a block takes to get ready */
    MOST_PIECES = 64,
    LONGEST = 1 << 20,
    LONGEST_SHALLOW = 128 /* where memory sets the pace, longer marches drift apart */
};

ovl_stack_shape ovl_stack_shape_of(const ovl_rule *rule, const ovl_sweep_config *config,
                                   const ovl_sliced_layout *layout) {
    ovl_stack_shape shape = {.chunk = ovl_cuda_chunk(rule),
                             .gap = layout->lead +
                                    (config->depth - 1) * (layout->order.lag + rule->reach.lo[2]) +
                                    START_TURNS,
                             .longest = layout->flat        ? 1
                                        : config->depth > 2 ? LONGEST
                                                            : LONGEST_SHALLOW};
    for (int a = 0; a < 2; a++) {
        shape.span[a] = layout->span[a];
        shape.faces[a] = ovl_on_faces(rule->centring, a);
        shape.rim[a][0] = layout->rim[a][0];
        shape.rim[a][1] = layout->rim[a][1];
        shape.unit[a] = layout->unit[a];
        shape.patch[a] = ovl_sliced_patch(layout, a);
    }
    return shape;
}

/* A patch needs no rim at a wall. See Stack::place_threads. */
static void cut_axis(const ovl_stack_shape *shape, const ovl_pass *pass, int a,
                     ovl_stacks *stacks) {
    const int *rim = shape->rim[a];
    int lo = stacks->area.lo[a], hi = stacks->area.hi[a], size = shape->patch[a];
    int64_t origin = ovl_round_down(lo, a ? shape->unit[a] : shape->chunk) - rim[0];
    int64_t span_end = (pass->wall[a][0] ? ovl_max(origin, 0) : origin) + shape->span[a];
    int64_t first_end = ovl_round_down(span_end - rim[1], shape->unit[a]);
    int last_rim = pass->wall[a][1] && hi >= pass->size[a] + shape->faces[a] ? 0 : rim[1];
    int64_t between = ovl_max(hi - first_end - (shape->span[a] - rim[0] - last_rim), 0);
    stacks->count[a] = hi + last_rim <= span_end ? 1 : 2 + (int)ovl_divide_up(between, size);
    stacks->start[a] = (int)first_end - size;
    stacks->size[a] = size;
}

static int64_t columns_of(const ovl_stacks *stacks) {
    return (int64_t)stacks->count[0] * stacks->count[1];
}

static int slices_of(const ovl_stacks *stacks) {
    return stacks->area.hi[2] - stacks->area.lo[2];
}

/* Each column is some long stacks and a short one. The slots that the last wave of long ones leaves
 * free take the short ones. */
static double cut_one(const ovl_stack_shape *shape, int slots, ovl_volume_blocks *blocks) {
    ovl_stacks *all = blocks->stacks;
    int64_t columns = columns_of(all), slices = slices_of(all), best = 1;
    int64_t fewest = ovl_divide_up(slices, shape->longest);
    double least = INFINITY;
    for (int64_t pieces = fewest; pieces <= ovl_min(fewest + MOST_PIECES, slices); pieces++) {
        int64_t waves = ovl_divide_up(columns * pieces, slots),
                free = waves * slots - columns * pieces;
        int64_t length = ovl_divide_up(slices, pieces);
        if (free) {
            int64_t turns = ovl_divide_up(columns, free);
            length = ovl_min(length, ovl_divide_up(turns * (slices + shape->gap) - shape->gap,
                                                   1 + turns * pieces));
        }
        double time = (double)(waves * (length + shape->gap));
        if (time < least)
            least = time, best = pieces, all->slices = (int)length;
    }
    if (best * all->slices < slices) {
        all[blocks->count++] = *all;
        all[1].area.lo[2] = all->area.hi[2] = all->area.lo[2] + (int)best * all->slices;
        all[1].slices = slices_of(all + 1);
    }
    return least;
}

static int by_length(const void *a, const void *b) {
    return ((const ovl_stacks *)b)->slices - ((const ovl_stacks *)a)->slices;
}

/* Returns the time if no stack is longer than that, and the longest go first. */
static double cut_all(const ovl_stack_shape *shape, int slots, int64_t most,
                      ovl_volume_blocks *blocks) {
    double work = 0, longest = 0, count = 0;
    for (ovl_stacks *it = blocks->stacks; it < blocks->stacks + blocks->count; it++) {
        int64_t pieces = ovl_divide_up(slices_of(it), most);
        it->slices = (int)ovl_divide_up(slices_of(it), pieces);
        count += (double)(columns_of(it) * pieces);
        work += (double)(columns_of(it) * pieces * (it->slices + shape->gap));
        longest = fmax(longest, it->slices + shape->gap);
    }
    return count <= slots ? longest : work / slots + longest / 2;
}

static double cut_several(const ovl_stack_shape *shape, int slots, ovl_volume_blocks *blocks) {
    int64_t best = 1;
    double least = INFINITY;
    for (int64_t most = 1; most <= shape->longest; most += 1 + most / 4) {
        double time = cut_all(shape, slots, most, blocks);
        if (time <= least)
            least = time, best = most;
    }
    cut_all(shape, slots, best, blocks);
    qsort(blocks->stacks, blocks->count, sizeof *blocks->stacks, by_length);
    return least;
}

int64_t ovl_stacks_plan(const ovl_stack_shape *shape, const ovl_pass *pass, const ovl_box *boxes,
                        int count, int slots, ovl_volume_blocks *blocks, double *turns) {
    blocks->count = count;
    for (int b = 0; b < count; b++) {
        blocks->stacks[b] = (ovl_stacks){ovl_patch_of(&boxes[b]), .slices = 1};
        for (int a = 0; a < 2; a++)
            cut_axis(shape, pass, a, &blocks->stacks[b]);
    }
    *turns = (count == 1 ? cut_one : cut_several)(shape, slots, blocks);
    int64_t first = 0;
    for (ovl_stacks *it = blocks->stacks; it < blocks->stacks + blocks->count; it++) {
        it->first = (int)first;
        first += columns_of(it) * ovl_divide_up(slices_of(it), it->slices);
    }
    return first;
}
