/* Predicts the time of a pass on a GPU, and so chooses a rule's depth and shape. */
#ifndef OVL_CODEGEN_CUDA_MODEL_H
#define OVL_CODEGEN_CUDA_MODEL_H

#include "codegen/cuda/layout.h"

/* As the `configs` of ovl_codegen. */
int ovl_cuda_configs(const ovl_gpu_model *gpu, const ovl_rule *rule, const ovl_sweep_config *limit,
                     const ovl_box *tile, bool insist, ovl_sweep_config configs[OVL_MOST_CONFIGS]);

/* As its `rivals`. */
int ovl_cuda_rivals(const ovl_gpu_model *gpu, const ovl_rule *rule, const ovl_sweep_config *limit,
                    const ovl_box *tile, ovl_sweep_config configs[OVL_MOST_CONFIGS]);

/* As its `marching`. */
ovl_marching ovl_cuda_marching(const ovl_gpu_model *gpu, const ovl_rule *rule,
                               const ovl_sweep_config *config);

/* The time of a row in the fused kernel's careful loop, in those of the plain one. */
double ovl_cuda_cost_of_care(const ovl_rule *rule, const ovl_sweep_config *config);

/* How many of the slots to fill with blocks, for this many rows of strips. */
int ovl_cuda_slots(const ovl_fused_layout *layout, double rows, int slots, int multiprocessors);

/* Whether memory takes longer over a row of a large tile than the instructions do. */
bool ovl_cuda_waits_for_memory(const ovl_gpu_model *gpu, const ovl_rule *rule,
                               const ovl_sweep_config *config);

#endif
