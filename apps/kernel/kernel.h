/* What a program's own kernels share with its host code. This is both C and CUDA. */
#ifndef APP_KERNEL_H
#define APP_KERNEL_H

#include <overlap.h>

#ifdef __CUDACC__
#define APP_INLINE static inline __host__ __device__
extern "C" {
#else
#define APP_INLINE static inline
#endif

/* A field, addressed by global cell. All counts are of elements. */
typedef struct {
    void *data;
    int64_t origin; /* from data to where cell (0, 0) would be */
    int64_t pitch, plane;
} app_array;

/* For the host to end a wait on the GPU. It lies in host memory that the GPU has mapped. */
typedef struct {
    volatile int raised, timed_out;
} app_flag;

/* The tables that kernel/compile.h makes of the program's kernels, each ended by null. */
typedef void (*app_cpu_kernel)(const void *arguments, const ovl_box *box, int threads);
extern const app_cpu_kernel app_cpu_kernels_f64[], app_cpu_kernels_f32[];
typedef const void *app_gpu_kernel;
extern const app_gpu_kernel app_gpu_kernels_f64[], app_gpu_kernels_f32[];
extern const app_gpu_kernel app_gpu_spin; /* takes nanoseconds, and an app_flag or null */

#ifdef __CUDACC__
}
#endif
#endif
