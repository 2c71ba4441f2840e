/* Cuts a launch's boxes into patches. Any cut gives the same values; a good one keeps every
 * multiprocessor busy to the end. */
#ifndef OVL_DEVICE_CUDA_BANDS_H
#define OVL_DEVICE_CUDA_BANDS_H

#include "device/device.h"

typedef struct {
    ovl_grain grain;
    int depth;
    int rows;  /* of every patch, or 0 if the kernel marches down any number */
    int slots; /* blocks that the GPU runs at once */
} ovl_patch_shape;

/* Returns the number of blocks. */
int64_t ovl_bands_plan(const ovl_patch_shape *shape, const ovl_sweep *sweep, ovl_bands *bands);

#endif
