/* Turns operands into results that are the same to the bit on any layout and device. */
#ifndef OVL_REDUCE_REDUCER_H
#define OVL_REDUCE_REDUCER_H

#include "field/field.h"

typedef struct {
    ovl_context *context;
    ovl_operands operands;
    int count;
    ovl_memory accumulator, results; /* on the device, and on the host */
    ovl_mailbox mailbox;
    bool unfinished; /* a failure has left terms in the accumulator */
} ovl_reducer;

/* Collective. Allocates and connects for the operands' operations. Close follows a failure too. */
ovl_status ovl_reducer_open(ovl_reducer *reducer);
void ovl_reducer_close(ovl_reducer *reducer);

/* Collective. As ovl_reduction_queue and ovl_reduction_run. */
ovl_status ovl_reducer_queue(ovl_reducer *reducer, double *results, void *stream);
ovl_status ovl_reducer_run(ovl_reducer *reducer, double *results, void *stream);

/* Before other kernels fill the accumulator: empties it, if a failure has left terms there. */
ovl_status ovl_reducer_start(ovl_reducer *reducer, void *stream);

/* Collective. For an accumulator that other kernels have filled: writes the results over all ranks
 * to device memory, and empties it. */
ovl_status ovl_reducer_finish(ovl_reducer *reducer, double *results, void *stream);

/* Points an operand at a box of `components` components of some arrays, whose views show the first
 * of those. */
void ovl_operand_aim(ovl_operand *operand, const ovl_view *views, const int64_t *component_strides,
                     int components, const ovl_box *box);

#endif
