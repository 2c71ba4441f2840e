/* Predicts the time of a pass on a GPU, and so chooses a rule's depth and shape. */
#ifndef OVL_DEVICE_CUDA_MODEL_H
#define OVL_DEVICE_CUDA_MODEL_H

#include "device/cuda_shape.h"

/* As the driver reports it. */
typedef struct {
    int multiprocessors;
    int shared_bytes; /* the most that a block can have */
    int kilohertz, memory_kilohertz, bus_bits;
    int cache_bytes;
    int f64_cost; /* the time of an operation, in those of f32 */
    int arch;     /* 90 for sm_90 */
} ovl_gpu_model;

/* As the `forms` of ovl_sweep_ops. */
int ovl_cuda_forms(const ovl_gpu_model *gpu, const ovl_sweep_spec *spec, const ovl_box *tile,
                   bool insist, ovl_form forms[OVL_MOST_FORMS]);

/* The time of a row in the fused sweep's careful loop, in those of the plain one. */
double ovl_cuda_cost_of_care(const ovl_sweep_spec *spec);

/* Of a row of a block in the fused sweep, on a full GPU. */
double ovl_cuda_row_seconds(const ovl_gpu_model *gpu, const ovl_sweep_spec *spec);

/* How many of the slots to fill with blocks, for this many rows of strips. */
int ovl_cuda_slots(const ovl_march_shape *shape, double rows, int slots, int multiprocessors);

#endif
