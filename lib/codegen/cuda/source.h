/* The programs of a rule on the GPU, each of one kernel, and their part of the source. */
#ifndef OVL_CODEGEN_CUDA_SOURCE_H
#define OVL_CODEGEN_CUDA_SOURCE_H

#include "codegen/cuda/layout.h"

/* The fast sweep that a kernel has. A shallow one is the fused sweep with a config of its own. A
 * partial one takes the passes in which a warp stops short of its last step. */
typedef enum {
    OVL_NO_FAST_SWEEP,
    OVL_SINGLE_SWEEP,
    OVL_SHALLOW_SWEEP,
    OVL_PARTIAL_SWEEP,
    OVL_FUSED_SWEEP
} ovl_fast_sweep;

typedef struct {
    ovl_fast_sweep sweep;
    bool tested;
    const char *name;
    int threads;
    bool has_tiled;
    ovl_sweep_config config;
} ovl_cuda_program;

ovl_cuda_program ovl_cuda_program_of(const ovl_rule *rule, const ovl_sweep_config *config,
                                     int program);

/* The bytes of global memory in which a block of the tiled kernel works, or 0 if it can use shared
 * memory. */
int64_t ovl_cuda_global_scratch(const ovl_rule *rule, const ovl_sweep_config *config);

/* As in ovl_codegen. */
int ovl_cuda_programs(const ovl_rule *rule, const ovl_sweep_config *config);
ovl_status ovl_cuda_write(const ovl_rule *rule, const ovl_sweep_config *config, int program,
                          ovl_blob *source);

#endif
