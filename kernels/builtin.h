/* The kernels that need no rule: their arguments, and the logic that both devices share. */
#ifndef OVL_KERNELS_BUILTIN_H
#define OVL_KERNELS_BUILTIN_H

#include "pass.h"

#ifdef __CUDACC__
#define OVL_SHARED static __host__ __device__ inline
#else
#define OVL_SHARED static inline
#endif

enum { OVL_BUILTIN_THREADS = 256, OVL_COPIES_A_LAUNCH = 32 };

/* A box of bytes: size[0] adjacent ones, in size[1] rows, in size[2] planes. Addresses, strides
 * and size[0] are multiples of 4. */
typedef struct {
    char *to;
    const char *from;
    long long to_stride[2], from_stride[2];
    long long size[3];
} ovl_copy;

typedef struct {
    ovl_copy copy[OVL_COPIES_A_LAUNCH];
} ovl_copies;

/* Adds the square of each cell's change to an exact sum. The change is taken in the cells' type and
 * squared as a double. Rows start on a 16-byte chunk, and their last chunk can be read whole. */
typedef struct {
    const void *before, *after;
    long long pitch, size[2];
    long long *bins; /* see exact_sum.h */
    int cell_bytes;
} ovl_change;

/* Looks for a tested step that may have converged in the pass just summed, and clears the sums. */
OVL_SHARED void ovl_judge_pass(ovl_control *control, int offset, int steps) {
    for (int t = 0; t < steps && !control->hit; t++) {
        long long step = control->step + offset + t + 1;
        if (control->sums[t] <= control->threshold && step % control->check_every == 0)
            control->hit = step;
    }
    for (int t = 0; t < OVL_MOST_STEPS; t++)
        control->sums[t] = 0;
}

#endif
