/* An exact sum on the CPU. Bins are slow, so a thread adds into a few doubles, each holding the
 * rounding error of the one before. When those cannot hold a term, they go to the bins and start
 * afresh. */
#ifndef OVL_KERNELS_PARTIALS_H
#define OVL_KERNELS_PARTIALS_H

#include "exact_sum.h"

enum { OVL_PARTIALS = 4 };

/* Partials cannot overflow from terms below this. */
#define OVL_SAFE_TERM 1e280

typedef struct {
    double sum[OVL_PARTIALS];
} ovl_partials;

/* Adds value to *sum, and returns what the rounding lost. */
static inline double ovl_two_sum(double *sum, double value) {
    double before = *sum, after = before + value, taken = after - before;
    *sum = after;
    return (before - (after - taken)) + (value - taken);
}

static inline void ovl_exact_flush(ovl_partials *partials, long long *bins) {
    for (int i = 0; i < OVL_PARTIALS; i++)
        ovl_bins_add(bins, partials->sum[i]);
    *partials = (ovl_partials){0};
}

static inline void ovl_exact_add(ovl_partials *partials, long long *bins, double value) {
    if (!(fabs(value) < OVL_SAFE_TERM)) {
        ovl_bins_add(bins, value);
        return;
    }
    value = ovl_two_sum(&partials->sum[1], ovl_two_sum(&partials->sum[0], value));
    if (value != 0)
        value = ovl_two_sum(&partials->sum[3], ovl_two_sum(&partials->sum[2], value));
    if (value != 0) {
        ovl_exact_flush(partials, bins);
        partials->sum[0] = value;
    }
}

#endif
