/* Compiles the header that APP_CELLS names, once for each type: in a C file as OpenMP loops, and in
 * a CUDA file as kernels. That header has no include guard, and is written in these terms:
 *
 *     real, TYPED(name)           the cells' type, and a name for each type
 *     KERNEL(name, type) {...}    gets `a`, its arguments of that type, and a box
 *     EACH_CELL(x, y) {...}       runs for the cells of the box, in any order or all at once
 *     AT(array, x, y)             a cell of an app_array
 *     STREAM_IN(cell)             its value, which the cache then drops before others
 *     STREAM_OUT(cell, value)     assigns it likewise
 *     KERNELS(ENTRY(name), ...);  lists the kernels, which are launched by their place in it
 */
#include "kernel/kernel.h"

#include <math.h>

#define ELEMENT(array, k, x, y) ((array).origin + (k) * (array).plane + (y) * (array).pitch + (x))
#define AT(array, x, y) ((real *)(array).data)[ELEMENT(array, 0, x, y)]

/* NOLINTBEGIN(bugprone-macro-parentheses): these parameters are declared, not evaluated */
#ifdef __CUDACC__
#define CELL_FUNCTION static __device__ __forceinline__
#define KERNEL(name, type) static __global__ void TYPED(name)(const type a, const ovl_box box)
#define EACH_CELL(x, y)                                                                            \
    if (int64_t x = box.lo[0] + (int64_t)blockIdx.x * blockDim.x + threadIdx.x; x < box.hi[0])     \
        for (int64_t y = box.lo[1] + blockIdx.y * blockDim.y + threadIdx.y; y < box.hi[1];         \
             y += gridDim.y * blockDim.y)
#define STREAM_IN(cell) __ldcs(&(cell))
#define STREAM_OUT(cell, value) __stcs(&(cell), value)
#define ENTRY(name) (app_gpu_kernel) TYPED(name)
#define KERNELS(...) const app_gpu_kernel TYPED(app_gpu_kernels)[] = {__VA_ARGS__, NULL}
#else
#define CELL_FUNCTION static inline __attribute__((always_inline))
#define KERNEL(name, type)                                                                         \
    static void TYPED(name##_loop)(type a, ovl_box box, int threads);                              \
    static void TYPED(name)(const void *a, const ovl_box *box, int threads) {                      \
        TYPED(name##_loop)(*(const type *)a, *box, threads);                                       \
    }                                                                                              \
    static void TYPED(name##_loop)(type a, ovl_box box, int threads)
/* clang-format off */
#define EACH_CELL(x, y)                                                                            \
    _Pragma("omp parallel for num_threads(threads) firstprivate(a, box)")                          \
    for (int64_t y = box.lo[1]; y < box.hi[1]; y++)                                                \
        _Pragma("omp simd")                                                                        \
        for (int64_t x = box.lo[0]; x < box.hi[0]; x++)
/* clang-format on */
#define STREAM_IN(cell) (cell)
#define STREAM_OUT(cell, value) ((cell) = (value))
#define ENTRY(name) TYPED(name)
#define KERNELS(...) const app_cpu_kernel TYPED(app_cpu_kernels)[] = {__VA_ARGS__, NULL}
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

#ifdef __CUDACC__
static __device__ uint64_t nanoseconds() {
    uint64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

static __global__ void spin(uint64_t limit, app_flag *until) {
    for (const uint64_t start = nanoseconds(); nanoseconds() - start < limit;)
        if (until && until->raised)
            return;
    if (until)
        until->timed_out = 1;
}

const app_gpu_kernel app_gpu_spin = (app_gpu_kernel)spin;
#endif

#define real double
#define TYPED(name) name##_f64
#include APP_CELLS
#undef real
#undef TYPED

#define real float
#define TYPED(name) name##_f32
#include APP_CELLS
#undef real
#undef TYPED
