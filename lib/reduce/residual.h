/* The residual of a step, the same to the bit on any layout and device. */
#ifndef OVL_REDUCE_RESIDUAL_H
#define OVL_REDUCE_RESIDUAL_H

#include "domain/field.h"
#include "exact_sum.h"

/* The double nearest to an exact sum that is not negative. Reorders the bins' content. */
double ovl_bins_round(long long bins[OVL_BINS]);

/* Collective. The root of the squared differences between the field's two buffers, after the work
 * in the stream. `bins` is device memory for OVL_BINS of them. */
ovl_status ovl_residual_measure(ovl_field *field, long long *bins, void *stream, double *residual);

#endif
