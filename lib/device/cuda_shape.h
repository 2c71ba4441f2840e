/* How the GPU's fast sweeps are shaped for a rule, and what they need. Arithmetic only. */
#ifndef OVL_DEVICE_CUDA_SHAPE_H
#define OVL_DEVICE_CUDA_SHAPE_H

#include "device/sweep.h"

enum {
    OVL_WARP = 32,
    OVL_SINGLE_THREADS = 128,
    OVL_STAGED_THREADS = 256,
    OVL_RESERVED_BYTES = 1024, /* of shared memory, by the driver for each block */
    OVL_LEAST_STAGED = 4 /* cells along each side of a patch that a block must have room to stage */
};

/* The cells that a thread moves at once. */
int ovl_cuda_chunk(const ovl_sweep_spec *spec);

/* The sweep of one step. */
typedef struct {
    int rows;   /* of a thread; none if even one would not fit the registers */
    int across; /* threads side by side */
} ovl_single_shape;

ovl_single_shape ovl_single_shape_of(const ovl_sweep_spec *spec);

/* The fused sweep, for the spec's depth, cells and levels. kernels/relay.cuh has the terms. */
typedef struct {
    int warps;
    int rim, strip; /* columns of a block: west of those that it stores, and those */
    int skew;
    int group, ring;
    int ghost_rows;
    int gap;          /* the time that it takes to start and end a march, in rows */
    int shared_bytes; /* of a block */
    int64_t unrolled; /* operations in its loop */
    int registers;    /* of a thread, roughly */
} ovl_march_shape;

ovl_march_shape ovl_march_shape_of(const ovl_sweep_spec *spec);

/* Whether it can be built. */
bool ovl_march_fits(const ovl_sweep_spec *spec);

/* Lowers *fit to a form that takes fewer registers than the spec's. */
void ovl_march_lighten(const ovl_sweep_spec *spec, int spilled_bytes, ovl_fit *fit);

/* The words that a lane fetches from others for one step of a row. */
int ovl_march_shuffles(const ovl_sweep_spec *spec);

ovl_grain ovl_cuda_grain(const ovl_sweep_spec *spec, int steps);

#endif
