/* What the host tells a sweep. Compiled into the library and, as text, into every rule's kernels,
 * so it includes nothing. Coordinates count from the tile's first cell. */
#ifndef OVL_KERNELS_PASS_H
#define OVL_KERNELS_PASS_H

enum {
    OVL_MOST_STEPS = 64, /* in a pass */
    OVL_FRAME_PAD = 256, /* readable cells before and after a wall's values */
    OVL_MOST_BANDS = 32,
    OVL_MOST_TERMS = 2048 /* squares that a sweep may add in the field's type before it widens */
};

/* The state of a run, in device memory so that a replayed graph sees it change. */
typedef struct {
    long long step; /* steps taken before this batch of passes */
    long long hit;  /* the first step that may have converged, or 0; once set, sweeps do nothing */
    long long check_every;
    double threshold;            /* a step whose sum is above this has not converged */
    double sums[OVL_MOST_STEPS]; /* the squared change of each step of the pass, roughly */
} ovl_control;

typedef struct {
    const void *from;
    void *to;
    long long pitch; /* cells from a row to the next */
    int size[2];
    /* A sweep takes wall ghosts from here, never from the buffers: frame[axis][side] runs along
     * that wall, and is null at a seam. Odd steps' values lie frame_pitch[axis] cells further. */
    const void *frame[2][2];
    long long frame_pitch[2];
    ovl_control *control;
    int offset; /* steps of the batch before this pass */
    int steps;
} ovl_pass;

/* On the GPU a launch covers several bands, each cut into patches of one size: a patch a block. */
typedef struct {
    int lo[2], hi[2];
    int rows;   /* of a patch */
    int across; /* patches side by side */
    int first;  /* block */
} ovl_band;

typedef struct {
    int count;
    ovl_band band[OVL_MOST_BANDS];
} ovl_bands;

#endif
