/* How the GPU's fast sweeps are shaped for a rule, and how deep they can go. Arithmetic only. */
#ifndef OVL_DEVICE_CUDA_SHAPE_H
#define OVL_DEVICE_CUDA_SHAPE_H

#include "device/sweep.h"

enum { OVL_WARP = 32, OVL_SWEEP_THREADS = 128, OVL_STAGED_THREADS = 256 };

typedef struct {
    int cells;                      /* of a chunk */
    int single_rows, single_across; /* no rows if even one would not fit the registers */
    int rim, strip;                 /* columns of a warp: west of those that it stores, and those */
    int ring, ring_bytes;           /* rows on their way from memory, and a block's room for them */
} ovl_cuda_shape;

ovl_cuda_shape ovl_cuda_shape_of(const ovl_sweep_spec *spec);

int ovl_cuda_usual_depth(const ovl_sweep_spec *spec, int64_t tile_cells);

/* The spec's depth or the next that fits, given a block's shared memory. */
int ovl_cuda_possible_depth(const ovl_sweep_spec *spec, int shared_bytes);

ovl_grain ovl_cuda_grain(const ovl_sweep_spec *spec, int steps);

#endif
