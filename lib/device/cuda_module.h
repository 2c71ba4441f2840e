/* Kernels that were compiled at run time, on a CUDA device. */
#ifndef OVL_DEVICE_CUDA_MODULE_H
#define OVL_DEVICE_CUDA_MODULE_H

#include "device/device.h"

enum { OVL_WARP = 32 };

/* As the driver reports it. */
typedef struct {
    int multiprocessors;
    int shared_bytes; /* the most that a block can have */
    int kilohertz, memory_kilohertz, bus_bits;
    int cache_bytes;
    int f64_cost;        /* the time of an operation, in those of f32 */
    int arch;            /* 90 for sm_90 */
    bool launches_early; /* a kernel can start while the one before it runs */
} ovl_gpu_model;

const ovl_gpu_model *ovl_cuda_gpu(const ovl_device *device);

/* From a cubin or PTX. Unload accepts null. */
ovl_status ovl_cuda_module_load(ovl_device *device, const void *code, void **module);
void ovl_cuda_module_unload(ovl_device *device, void *module);

typedef struct {
    void *function;
    int registers, stack_bytes; /* of a thread */
} ovl_cuda_kernel;

/* The kernel may then be given all of a block's shared memory. */
ovl_status ovl_cuda_kernel_find(ovl_device *device, void *module, const char *name,
                                ovl_cuda_kernel *kernel);

/* How many of its blocks a multiprocessor runs at once. */
ovl_status ovl_cuda_kernel_resident(const ovl_cuda_kernel *kernel, int threads, int shared_bytes,
                                    int *blocks);

ovl_status ovl_cuda_kernel_launch(ovl_device *device, const ovl_cuda_kernel *kernel, int64_t blocks,
                                  int threads, int shared_bytes, void **arguments, void *stream);

/* The same for one wave of blocks, on a GPU that launches early. They would spread over all
 * multiprocessors, so a pause holds so many while they take their places. */
ovl_status ovl_cuda_kernel_launch_sparing(ovl_device *device, const ovl_cuda_kernel *kernel,
                                          int spared, int64_t blocks, int threads, int shared_bytes,
                                          void **arguments, void *stream);

/* Writes the 128 bytes, aligned to 64, through which a kernel copies slices of so many columns and
 * rows from a box of an array. Its elements have 4 or 8 bytes, and its rows start on multiples
 * of 16. */
ovl_status ovl_cuda_array_map(const ovl_view *array, const ovl_box *box, const int slice[2],
                              void *map);

#endif
