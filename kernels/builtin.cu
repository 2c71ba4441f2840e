// The GPU's kernels that need no rule. The build embeds them in the library as a fat binary.
#include "builtin.h"
#include "exact_sum.h"

template <class Word, class Index> static __device__ void copy_words(const ovl_copy &copy) {
    const Index words = copy.size[0] / sizeof(Word), rows = copy.size[1];
    const Index total = words * rows * (Index)copy.size[2];
    for (Index i = (Index)blockIdx.x * blockDim.x + threadIdx.x; i < total;
         i += (Index)gridDim.x * blockDim.x) {
        const Index x = i % words, y = i / words % rows, z = i / words / rows;
        ((Word *)(copy.to + y * copy.to_stride[0] + z * copy.to_stride[1]))[x] =
            ((const Word *)(copy.from + y * copy.from_stride[0] + z * copy.from_stride[1]))[x];
    }
}

template <class Word> static __device__ void copy_box(const ovl_copy &copy) {
    if (copy.size[0] * copy.size[1] * copy.size[2] >> 31)
        copy_words<Word, unsigned long long>(copy);
    else
        copy_words<Word, unsigned>(copy); // divides several times faster
}

extern "C" __global__ void ovl_copy_boxes(const __grid_constant__ ovl_copies copies) {
    const ovl_copy &copy = copies.copy[blockIdx.y];
    const long long bits = (long long)copy.to | (long long)copy.from | copy.size[0] |
                           copy.to_stride[0] | copy.to_stride[1] | copy.from_stride[0] |
                           copy.from_stride[1];
    if (bits % 16 == 0)
        copy_box<int4>(copy);
    else
        copy_box<int>(copy);
}

template <class Real> static __device__ void sum_change(const ovl_change &change, long long *bins) {
    constexpr int CELLS = 16 / sizeof(Real);
    struct alignas(16) Chunk {
        Real v[CELLS];
    };
    double partials[OVL_PARTIALS] = {};
    for (long long y = blockIdx.x; y < change.size[1]; y += gridDim.x) {
#pragma unroll 2
        for (long long x = threadIdx.x * CELLS; x < change.size[0]; x += blockDim.x * CELLS) {
            const Chunk before =
                *(const Chunk *)((const Real *)change.before + y * change.pitch + x);
            const Chunk after = *(const Chunk *)((const Real *)change.after + y * change.pitch + x);
#pragma unroll
            for (int i = 0; i < CELLS; i++) {
                const double moved = x + i < change.size[0] ? after.v[i] - before.v[i] : 0;
                ovl_exact_add(partials, bins, moved * moved);
            }
        }
    }
    ovl_exact_flush(partials, bins);
}

extern "C" __global__ void ovl_sum_change(const ovl_change change) {
    __shared__ long long bins[OVL_BINS];
    if (threadIdx.x < OVL_BINS)
        bins[threadIdx.x] = 0;
    __syncthreads();
    if (change.cell_bytes == sizeof(float))
        sum_change<float>(change, bins);
    else
        sum_change<double>(change, bins);
    __syncthreads();
    if (threadIdx.x < OVL_BINS)
        ovl_bins_merge(change.bins, threadIdx.x, bins[threadIdx.x]);
}

extern "C" __global__ void ovl_judge(ovl_control *control, int offset, int steps) {
    ovl_judge_pass(control, offset, steps);
}
