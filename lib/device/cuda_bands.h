/* Cuts a launch's boxes into patches. Any cut gives the same values; a good one keeps every
 * multiprocessor busy to the end. */
#ifndef OVL_DEVICE_CUDA_BANDS_H
#define OVL_DEVICE_CUDA_BANDS_H

#include "device/cuda_shape.h"

/* What a kernel has to work with. */
typedef struct {
    bool fast;        /* it has a fast sweep */
    int shared_bytes; /* of a block */
    int slots;        /* blocks that the GPU runs at once */
    int multiprocessors;
    double row_seconds; /* in the fused sweep */
} ovl_kernel_room;

/* Whether the fast sweep can get any of the tile. If so, all launches of a pass use its kernel: one
 * that divides shared memory and cache otherwise could not run beside it. */
bool ovl_bands_can_be_fast(const ovl_sweep_spec *spec, const ovl_sweep *sweep);

/* Returns the number of blocks. */
int64_t ovl_bands_plan(const ovl_sweep_spec *spec, const ovl_kernel_room *room,
                       const ovl_sweep *sweep, ovl_bands *bands);

#endif
