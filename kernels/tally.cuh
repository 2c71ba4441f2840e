// Reductions on the GPU. A warp takes a stretch of a row at a time, and goes on to the row below:
// a thread's terms are then neighbours, which keeps them within the range of its partials.
#include "tally.h"

constexpr int LANES = 32;
constexpr unsigned ALL_LANES = ~0U;

// This warp's run of stretches. Index 0 counts stretches along a row; it changes slowest.
struct Walk {
    long long left, at[4];

    __device__ Walk(const long long (&size)[4], int stretch) {
        const long long all = (size[0] + stretch - 1) / stretch * size[1] * size[2] * size[3];
        const long long warps = gridDim.x * blockDim.x / LANES, each = (all + warps - 1) / warps;
        long long first = (blockIdx.x * blockDim.x + threadIdx.x) / LANES * each;
        left = min(each, all - first);
        for (int d = 1; d < 4 && left > 0; d++) {
            at[d] = first % size[d];
            first /= size[d];
        }
        at[0] = first;
    }

    __device__ void advance(const long long (&size)[4]) {
        left--;
        for (int d = 1; d < 4; d++) {
            if (++at[d] < size[d])
                return;
            at[d] = 0;
        }
        at[0]++;
    }
};

// Calls take with each of this thread's terms. All of a stretch's loads are issued before the
// first is used.
template <class Number, int OPERATION, int ARRAYS, class Take>
static __device__ void each_term(const ovl_operand &operand, Take take) {
    constexpr int LOADS = ARRAYS == 3 ? 4 : sizeof(Number) == 4 ? 16 / ARRAYS : 8 / ARRAYS;
    for (Walk walk(operand.size, LOADS * LANES); walk.left > 0; walk.advance(operand.size)) {
        const long long x = walk.at[0] * LOADS * LANES + threadIdx.x % LANES;
        const int ahead = (int)min(operand.size[0] - x, (long long)LOADS * LANES);
        Number loaded[3][LOADS] = {};
#pragma unroll
        for (int a = 0; a < ARRAYS; a++) {
            const long long *stride = operand.stride[a];
            const char *first = operand.data[a] + x * stride[0] + walk.at[1] * stride[1] +
                                walk.at[2] * stride[2] + walk.at[3] * stride[3];
#pragma unroll
            for (int i = 0; i < LOADS; i++)
                if (i * LANES < ahead)
                    loaded[a][i] = __ldg((const Number *)(first + i * LANES * stride[0]));
        }
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            if (i * LANES < ahead)
                take(ovl_term(OPERATION, &operand, loaded[0][i], loaded[1][i], loaded[2][i]));
    }
}

// Lanes join their partials first, as bins take one addition at a time.
static __device__ void flush_warp(ovl_partials partials, long long *bins) {
#pragma unroll 1
    for (int half = LANES / 2; half; half /= 2) {
        const ovl_partials before = partials;
        for (int i = 0; i < OVL_PARTIALS; i++) {
            const double other = __shfl_down_sync(ALL_LANES, before.sum[i], half);
            if (threadIdx.x % LANES < half && other != 0)
                ovl_exact_add(&partials, bins, other);
        }
    }
    if (threadIdx.x % LANES == 0)
        ovl_exact_flush(&partials, bins);
}

template <class Number>
static __device__ void sum(const ovl_operand &operand, ovl_partials &partials, long long *bins) {
    const auto add = [&](double term) { ovl_exact_add(&partials, bins, term); };
    if (operand.operation == OVL_SUM)
        each_term<Number, OVL_SUM, 1>(operand, add);
    else if (operand.operation == OVL_L2_NORM)
        each_term<Number, OVL_L2_NORM, 1>(operand, add);
    else if (operand.operation == OVL_DOT)
        each_term<Number, OVL_DOT, 2>(operand, add);
    else if (operand.operation == OVL_CHANGE_NORM)
        each_term<Number, OVL_CHANGE_NORM, 2>(operand, add);
    else
        each_term<Number, OVL_ERROR_NORM, 3>(operand, add);
}

template <class Number>
static __device__ void maximise(const ovl_operand &operand, long long &key) {
    const auto offer = [&](double term) { key = ovl_key_max(key, term); };
    if (operand.operation == OVL_MIN)
        each_term<Number, OVL_MIN, 1>(operand, offer);
    else if (operand.operation == OVL_MAX)
        each_term<Number, OVL_MAX, 1>(operand, offer);
    else
        each_term<Number, OVL_MAX_NORM, 1>(operand, offer);
}

template <class Use> static __device__ void with_type(ovl_type type, Use use) {
    if (type == OVL_F64)
        use(0.0);
    else if (type == OVL_F32)
        use(0.0f);
    else if (type == OVL_I32)
        use(0);
    else
        use((unsigned char)0);
}

// A row of blocks for each quantity.
extern "C" __global__ void __launch_bounds__(OVL_BUILTIN_THREADS, 3)
    ovl_tally_add(const __grid_constant__ ovl_operands operands, ovl_tally *tally) {
    const ovl_operand &operand = operands.of[blockIdx.y];
    if (!ovl_operation_sums(operand.operation)) {
        long long key = OVL_NO_KEY;
        with_type(operand.type, [&](auto number) { maximise<decltype(number)>(operand, key); });
        for (int half = LANES / 2; half; half /= 2)
            key = max(key, __shfl_down_sync(ALL_LANES, key, half));
        if (threadIdx.x % LANES == 0 && key != OVL_NO_KEY)
            atomicMax(&tally->keys[blockIdx.y], key);
        return;
    }
    __shared__ long long bins[OVL_BINS];
    if (threadIdx.x < OVL_BINS)
        bins[threadIdx.x] = 0;
    __syncthreads();
    ovl_partials partials = {};
    with_type(operand.type, [&](auto number) { sum<decltype(number)>(operand, partials, bins); });
    flush_warp(partials, bins);
    __syncthreads();
    if (threadIdx.x < OVL_BINS)
        ovl_bins_merge(tally->bins[blockIdx.y], threadIdx.x, bins[threadIdx.x]);
}

// A block for each quantity.
extern "C" __global__ void ovl_tally_finish(const __grid_constant__ ovl_operands operands,
                                            ovl_tally *tally, double *results) {
    __shared__ long long bins[OVL_BINS];
    if (threadIdx.x < OVL_BINS) {
        bins[threadIdx.x] = tally->bins[blockIdx.x][threadIdx.x];
        tally->bins[blockIdx.x][threadIdx.x] = 0;
    }
    __syncthreads();
    if (threadIdx.x)
        return;
    results[blockIdx.x] = ovl_result(&operands.of[blockIdx.x], tally->keys[blockIdx.x], bins);
    tally->keys[blockIdx.x] = OVL_NO_KEY;
}
