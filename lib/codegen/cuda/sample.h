/* Counts what the compiler makes of a rule. The text cannot tell: the compiler shares work among
 * cells, moves what is the same for all out of the loop, and expands functions. */
#ifndef OVL_CODEGEN_CUDA_SAMPLE_H
#define OVL_CODEGEN_CUDA_SAMPLE_H

#include "codegen/cuda/layout.h"

/* As in ovl_codegen. */
bool ovl_sample_is_wanted(const ovl_rule *rule, ovl_sweep_config *config);

/* Of the PTX of kernels/fused2d/sample.cuh. */
ovl_instructions ovl_sample_count(const ovl_rule *rule, const char *ptx);

#endif
