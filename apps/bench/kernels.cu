#include "kernels.h"

#include "draw.h"

constexpr int THREADS = 256;

static unsigned blocks_for(int64_t items, int each) {
    return (unsigned)((items + each - 1) / each);
}

static __global__ void fill(void *data, ovl_type type, int64_t nx, int64_t ny, spread how,
                            unsigned long long seed) {
    const int64_t i = (int64_t)blockIdx.x * THREADS + threadIdx.x;
    if (i >= nx * ny)
        return;
    const double x = (double)(i % nx) / nx - 0.5, y = (double)(i / nx) / ny - 0.5;
    const double power = how == BUMP      ? (type == OVL_F32 ? -74 : -600) * (x * x + y * y)
                         : how == WIDE    ? 20 * draw(seed + 2 * i)
                         : how == EXTREME ? 150 * draw(seed + 2 * i)
                                          : 0;
    const double value = draw(seed + 2 * i + 1) * exp10(power);
    if (type == OVL_F32)
        ((float *)data)[i] = (float)value;
    else
        ((double *)data)[i] = value;
}

cudaError_t launch_fill(void *data, ovl_type type, int64_t nx, int64_t ny, spread how,
                        cudaStream_t stream) {
    static unsigned long long fills;
    fill<<<blocks_for(nx * ny, THREADS), THREADS, 0, stream>>>(data, type, nx, ny, how,
                                                               ++fills << 40);
    return cudaGetLastError();
}

constexpr int READS = 8;
__device__ int sink; // keeps the loads from being dropped

static __global__ void read_all(const int4 *words, size_t count) {
    int mixed = 0;
#pragma unroll
    for (int r = 0; r < READS; r++) {
        const int4 word =
            words[min(((size_t)blockIdx.x * READS + r) * THREADS + threadIdx.x, count - 1)];
        mixed ^= word.x ^ word.y ^ word.z ^ word.w;
    }
    if (mixed == 1)
        sink = 1;
}

cudaError_t launch_read(const void *data, size_t bytes, cudaStream_t stream) {
    const size_t count = bytes / sizeof(int4);
    read_all<<<blocks_for(count, THREADS * READS), THREADS, 0, stream>>>((const int4 *)data, count);
    return cudaGetLastError();
}

template <int ROWS>
static __global__ void step(const float *__restrict__ from, float *__restrict__ to, int64_t pitch,
                            ovl_box box) {
    const int64_t x = box.lo[0] + blockIdx.x * THREADS + threadIdx.x;
    const int64_t y = box.lo[1] + blockIdx.y * ROWS;
    if (x >= box.hi[0])
        return;
    float next[ROWS];
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        const float *u = from + (min(y + r, box.hi[1] - 1) + 1) * pitch + x + 1;
        next[r] = 0.25f * (u[1] + u[-1] + u[pitch] + u[-pitch]);
    }
#pragma unroll
    for (int r = 0; r < ROWS; r++)
        if (y + r < box.hi[1])
            to[(y + r + 1) * pitch + x + 1] = next[r];
}

cudaError_t launch_step(const float *from, float *to, int64_t pitch, const ovl_box *box, bool tall,
                        cudaStream_t stream) {
    const dim3 blocks(blocks_for(box->hi[0] - box->lo[0], THREADS),
                      blocks_for(box->hi[1] - box->lo[1], tall ? 8 : 1));
    (tall ? step<8> : step<1>)<<<blocks, THREADS, 0, stream>>>(from, to, pitch, *box);
    return cudaGetLastError();
}

static __global__ void columns(float *data, int nx, int ny, float *lines, bool packing) {
    const int y = blockIdx.x * THREADS + threadIdx.x, east = blockIdx.y;
    if (y >= ny)
        return;
    float *row = data + (size_t)(y + 1) * (nx + 2);
    if (packing)
        lines[east * ny + y] = row[east ? nx : 1];
    else
        row[east ? nx + 1 : 0] = lines[east * ny + y];
}

cudaError_t launch_columns(float *data, int nx, int ny, float *lines, bool packing,
                           cudaStream_t stream) {
    columns<<<dim3(blocks_for(ny, THREADS), 2), THREADS, 0, stream>>>(data, nx, ny, lines, packing);
    return cudaGetLastError();
}
