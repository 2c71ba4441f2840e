#include "codegen/cuda/blocks.h"

#include "codegen/cuda/model.h"

#include <math.h>

enum { LEAST_TILED = 16 }; /* cells along each side, to which patches shrink to fill the GPU */

/* On the rough cost of a lean kernel's careful rows, or all blocks might wait for those few. */
#define LEAN_MARGIN 1.15

_Static_assert(5 * OVL_FLAT_BOXES <= OVL_MOST_BANDS, "each box has four layers");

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
        c.blocks += ovl_marches_plan(work, c.blocks, kernel, sweep, fast, count);
    ovl_single_layout layout = ovl_single_layout_of(kernel->rule);
    for (int b = 0; !fused && b < count; b++)
        add_band(&c, &fast[b],
                 (int[]){layout.across * ovl_cuda_chunk(kernel->rule),
                         OVL_SINGLE_THREADS / layout.across * layout.rows, 1},
                 false);
    return c.blocks;
}
