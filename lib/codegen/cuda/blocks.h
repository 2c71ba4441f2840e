/* Divides a launch's boxes among blocks. Any division gives the same values; a good one keeps every
 * multiprocessor busy to the end. */
#ifndef OVL_CODEGEN_CUDA_BLOCKS_H
#define OVL_CODEGEN_CUDA_BLOCKS_H

#include "codegen/cuda/slices.h"

enum { OVL_FLAT_BOXES = 4 }; /* of a launch with two axes */

/* What a loaded kernel has to work with. */
typedef struct {
    const ovl_rule *rule;
    const ovl_sweep_config *config;
    bool fast;        /* it has a fast sweep */
    int shared_bytes; /* of a block */
    int slots;        /* blocks that the GPU runs at once */
    int multiprocessors;
    /* Of the fused sweep, if it has that. */
    ovl_fused_layout layout;
    double care; /* the time of a row in its careful loop, in those of the plain one */
    bool waits_for_memory;
    /* In their place, for a volume. */
    ovl_stack_shape stack;
    ovl_map_plan maps;
    int64_t global_scratch; /* see ovl_cuda_global_scratch */
} ovl_resources;

/* Fills in those of the fused sweep, so that no launch need work them out. */
void ovl_resources_fuse(ovl_resources *kernel, const ovl_gpu_model *gpu);

/* Whether the fast sweep can get any of the tile. If so, all launches of a pass use its kernel: one
 * that divides shared memory and cache otherwise could not run beside it. */
bool ovl_blocks_can_be_fast(const ovl_resources *kernel, const ovl_sweep *sweep);

/* Returns their number. */
int64_t ovl_blocks_plan(const ovl_resources *kernel, const ovl_sweep *sweep, ovl_blocks *blocks);

/* ---- marches.c ---- */

/* Those that a launch may fill: all, unless it is half of a pass. */
int ovl_blocks_slots(const ovl_resources *kernel, const ovl_sweep *sweep);

/* Adds the groups of strips of some boxes, and returns the number of their blocks. */
int64_t ovl_marches_plan(ovl_blocks *work, int64_t first_block, const ovl_resources *kernel,
                         const ovl_sweep *sweep, const ovl_box *boxes, int count);

#endif
