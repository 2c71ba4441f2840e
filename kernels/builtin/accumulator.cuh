// Reductions on the GPU. A warp takes a run of stretches of rows.
#include "totals.cuh"

// Index 0 counts stretches along a row.
struct Walk {
    long long left, at[4], across;

    __device__ Walk(const long long (&size)[4], int stretch) {
        across = (size[0] + stretch - 1) / stretch;
        const long long all = across * size[1] * size[2] * size[3];
        const long long warps = gridDim.x * blockDim.x / LANES, each = (all + warps - 1) / warps;
        long long first = (blockIdx.x * blockDim.x + threadIdx.x) / LANES * each;
        left = min(each, all - first);
        for (int d = 0; d < 4 && left > 0; d++) {
            at[d] = first % (d ? size[d] : across);
            first /= d ? size[d] : across;
        }
    }

    __device__ void advance(const long long (&size)[4]) {
        left--;
        for (int d = 0; d < 4; d++) {
            if (++at[d] < (d ? size[d] : across))
                return;
            at[d] = 0;
        }
    }
};

// Adds a lane's values from number `from` on, of which `ahead` lie in the row. All the loads are
// issued before the first is used. A plain stretch is whole and dense, so it needs neither tests
// nor address arithmetic.
template <class Number, int OPERATION, int ARRAYS, int LOADS, bool PLAIN, class Total>
static __device__ void add_values(const ovl_operand &operand, const char *(&first)[ARRAYS],
                                  int from, int ahead, Total &total) {
    Number loaded[3][LOADS] = {};
#pragma unroll
    for (int a = 0; a < ARRAYS; a++) {
        const long long step = LANES * (PLAIN ? sizeof(Number) : operand.stride[a][0]);
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            if (PLAIN || from + i < ahead)
                loaded[a][i] = __ldg((const Number *)(first[a] + (from + i) * step));
    }
    if constexpr (OPERATION == OVL_SUM && Number(0.5) == 0) { // so few fit a double exactly
        long long sum = 0;
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            sum += loaded[0][i];
        total.add(sum);
    } else {
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            if (PLAIN || from + i < ahead)
                total.add(ovl_term(OPERATION, &operand, loaded[0][i], loaded[1][i], loaded[2][i]));
    }
}

template <class Number, int OPERATION, int ARRAYS, class Total>
static __device__ void add_terms(const ovl_operand &operand, Total &total) {
    constexpr int LOADS = (sizeof(Number) == 4 ? 32 : 16) / (ARRAYS == 3 ? 4 : ARRAYS);
    constexpr int FEWER = LOADS < 8 ? LOADS : 8;
    for (Walk walk(operand.size, LOADS * LANES); walk.left > 0; walk.advance(operand.size)) {
        const long long x = walk.at[0] * LOADS * LANES + threadIdx.x % LANES;
        const int ahead = (int)min((operand.size[0] - x + LANES - 1) / LANES, (long long)LOADS);
        const char *first[ARRAYS];
        bool plain = ahead == LOADS;
        for (int a = 0; a < ARRAYS; a++) {
            const long long *stride = operand.stride[a];
            first[a] = operand.data[a] + x * stride[0] + walk.at[1] * stride[1] +
                       walk.at[2] * stride[2] + walk.at[3] * stride[3];
            plain &= stride[0] == sizeof(Number);
        }
        total.make_room(LOADS);
        if (__all_sync(ALL_LANES, plain)) {
            add_values<Number, OPERATION, ARRAYS, LOADS, true>(operand, first, 0, ahead, total);
            continue;
        }
#pragma unroll 1
        for (int from = 0; from < ahead; from += FEWER)
            add_values<Number, OPERATION, ARRAYS, FEWER, false>(operand, first, from, ahead, total);
    }
}

template <class Total>
static __device__ void add_wide_values(const ovl_operand &operand, Total &total) {
    constexpr int VALUES = 16, STRETCH = VALUES * LANES;
    for (Walk walk(operand.size, STRETCH); walk.left > 0; walk.advance(operand.size)) {
        const long long first = walk.at[0] * STRETCH, end = min(first + STRETCH, operand.size[0]);
        long long at[] = {first + threadIdx.x % LANES, walk.at[1], walk.at[2], walk.at[3]};
        total.make_room(2 * VALUES);
#pragma unroll 1
        for (; at[0] < end; at[0] += LANES)
            total.add(ovl_wide_contribution(&operand, at));
    }
}

template <class Number> static __device__ void sum(const ovl_operand &operand, Sum &total) {
    if (operand.operation == OVL_SUM)
        add_terms<Number, OVL_SUM, 1>(operand, total);
    else if (operand.operation == OVL_L2_NORM)
        add_terms<Number, OVL_L2_NORM, 1>(operand, total);
    else if (operand.operation == OVL_DOT)
        add_terms<Number, OVL_DOT, 2>(operand, total);
    else if (operand.operation == OVL_CHANGE_NORM)
        add_terms<Number, OVL_CHANGE_NORM, 2>(operand, total);
    else
        add_terms<Number, OVL_ERROR_NORM, 3>(operand, total);
}

template <class Number>
static __device__ void maximise(const ovl_operand &operand, Maximum &total) {
    if (operand.operation == OVL_MIN)
        add_terms<Number, OVL_MIN, 1>(operand, total);
    else if (operand.operation == OVL_MAX)
        add_terms<Number, OVL_MAX, 1>(operand, total);
    else
        add_terms<Number, OVL_MAX_NORM, 1>(operand, total);
}

// A block does this together. It leaves the quantity's part of the accumulator empty.
static __device__ void finish(const ovl_operand &operand, ovl_accumulator *accumulator, int q,
                              double *results) {
    __shared__ long long bins[OVL_BINS];
    __shared__ int lowest, highest;
    if (threadIdx.x == 0)
        lowest = OVL_DIGIT_BINS - 1, highest = 0;
    const long long bin = threadIdx.x < OVL_BINS ? __ldcg(&accumulator->bins[q][threadIdx.x]) : 0;
    const long long key = __ldcg(&accumulator->keys[q]);
    __syncthreads();
    if (threadIdx.x < OVL_BINS) {
        bins[threadIdx.x] = bin;
        accumulator->bins[q][threadIdx.x] = 0;
    }
    if (bin && threadIdx.x < OVL_DIGIT_BINS) {
        atomicMin(&lowest, (int)threadIdx.x);
        atomicMax(&highest, (int)threadIdx.x);
    }
    __syncthreads();
    if (threadIdx.x)
        return;
    results[q] = ovl_result(&operand, key, bins, min(lowest, highest), highest);
    accumulator->keys[q] = OVL_NO_KEY;
    accumulator->blocks[q] = 0;
}

// Whether all other blocks of its row have added their part.
static __device__ bool is_last_block(unsigned *blocks) {
    __threadfence();
    __syncthreads();
    const bool last = __syncthreads_or(threadIdx.x == 0 && atomicAdd(blocks, 1) == gridDim.x - 1);
    __threadfence();
    return last;
}

// A row of blocks for each quantity.
extern "C" __global__ void __launch_bounds__(OVL_ACCUMULATOR_THREADS, 5)
    ovl_accumulate(const __grid_constant__ ovl_operands operands, ovl_accumulator *accumulator,
                   double *results) {
    __shared__ Columns columns;
    const ovl_operand &operand = operands.of[blockIdx.y];
    if (ovl_operation_sums(operand.operation)) {
        Sum total(columns);
        if (ovl_has_wide_values(&operand))
            add_wide_values(operand, total);
        else
            ovl_with_type<int>(operand.type,
                               [&](auto number) { sum<decltype(number)>(operand, total); });
        total.flush(accumulator->bins[blockIdx.y]);
    } else {
        Maximum total;
        if (ovl_has_wide_values(&operand))
            add_wide_values(operand, total);
        else
            ovl_with_type<int>(operand.type,
                               [&](auto number) { maximise<decltype(number)>(operand, total); });
        total.flush(&accumulator->keys[blockIdx.y]);
    }
    if (results && is_last_block(&accumulator->blocks[blockIdx.y]))
        finish(operand, accumulator, blockIdx.y, results);
}

// A block for each quantity.
extern "C" __global__ void ovl_accumulator_finish(const __grid_constant__ ovl_operands operands,
                                                  ovl_accumulator *accumulator, double *results) {
    finish(operands.of[blockIdx.x], accumulator, blockIdx.x, results);
}
