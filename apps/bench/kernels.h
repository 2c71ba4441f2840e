/* The benchmarks' own kernels. Arrays are dense, with one ghost on each side. */
#ifndef BENCH_KERNELS_H
#define BENCH_KERNELS_H

#include <cuda_runtime_api.h>
#include <overlap.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Random values: from -1 to 1; times a smooth bump that falls to the least normal number; or times
 * a random power of ten, up to the 20th or the 150th either way. */
typedef enum { UNIFORM, BUMP, WIDE, EXTREME } spread;

cudaError_t launch_fill(void *data, ovl_type type, int64_t nx, int64_t ny, spread how,
                        cudaStream_t stream);

/* Reads every byte once, with 16-byte loads. */
cudaError_t launch_read(const void *data, size_t bytes, cudaStream_t stream);

/* One Jacobi step on a box, with a thread for each cell or for each 8 rows of a column. */
cudaError_t launch_step(const float *from, float *to, int64_t pitch, const ovl_box *box, bool tall,
                        cudaStream_t stream);

/* Copies the first and last columns of cells into two lines, or two lines into the ghosts. */
cudaError_t launch_columns(float *data, int nx, int ny, float *lines, bool packing,
                           cudaStream_t stream);

#ifdef __cplusplus
}
#endif
#endif
