/* Divides a launch's boxes among blocks. Any division gives the same values; a good one keeps every
 * multiprocessor busy to the end. */
#ifndef OVL_CODEGEN_CUDA_BLOCKS_H
#define OVL_CODEGEN_CUDA_BLOCKS_H

#include "codegen/cuda/layout.h"

/* What a loaded kernel has to work with. */
typedef struct {
    const ovl_rule *rule;
    const ovl_sweep_config *config;
    bool fast;        /* it has a fast sweep */
    int shared_bytes; /* of a block */
    int slots;        /* blocks that the GPU runs at once */
    int multiprocessors;
    double row_seconds; /* in the fused sweep */
} ovl_resources;

/* Whether the fast sweep can get any of the tile. If so, all launches of a pass use its kernel: one
 * that divides shared memory and cache otherwise could not run beside it. */
bool ovl_blocks_can_be_fast(const ovl_resources *kernel, const ovl_sweep *sweep);

/* Returns their number. */
int64_t ovl_blocks_plan(const ovl_resources *kernel, const ovl_sweep *sweep, ovl_blocks *blocks);

#endif
