// What a GPU thread keeps while it reduces, and how its block adds that to the accumulator.
#include "wide_values.h"

constexpr int LANES = 32;
constexpr unsigned ALL_LANES = ~0U;

// Each thread has a column of digits in shared memory, so it needs no atomic until the end.
using Columns = long long[OVL_DIGITS][OVL_ACCUMULATOR_THREADS];

struct Sum {
    Columns &columns;
    ovl_digits mine;

    __device__ explicit Sum(Columns &shared)
        : columns(shared), mine{&shared[0][threadIdx.x], OVL_ACCUMULATOR_THREADS} {
        for (int d = 0; d < OVL_DIGITS; d++)
            columns[d][threadIdx.x] = 0;
    }

    __device__ void make_room(int terms) {
        ovl_digits_make_room(&mine, terms);
    }

    __device__ void add(double term) {
        ovl_digits_add(&mine, term);
    }

    __device__ void add(const ovl_contribution &made) {
        add(made.terms[0]);
        add(made.terms[1]);
    }

    // A warp sums a digit over all threads, in halves that cannot overflow. All blocks add to the
    // same few words of memory, so each first gathers its own bins.
    __device__ void flush(long long *whole) {
        __shared__ long long bins[OVL_BINS];
        if (threadIdx.x < OVL_BINS)
            bins[threadIdx.x] = 0;
        __syncthreads();
        ovl_bins_add_special(bins, mine.special);
        for (int d = threadIdx.x / LANES; d < OVL_DIGITS; d += OVL_ACCUMULATOR_THREADS / LANES) {
            long long low = 0, high = 0;
            for (int t = threadIdx.x % LANES; t < OVL_ACCUMULATOR_THREADS; t += LANES) {
                low += columns[d][t] & 0xffffffff;
                high += columns[d][t] >> 32;
            }
            if (!__any_sync(ALL_LANES, low || high))
                continue;
            for (int half = LANES / 2; half; half /= 2) {
                low += __shfl_down_sync(ALL_LANES, low, half);
                high += __shfl_down_sync(ALL_LANES, high, half);
            }
            if (threadIdx.x % LANES == 0)
                ovl_bins_add_digit(bins, d, low, high);
        }
        __syncthreads();
        if (threadIdx.x < OVL_BINS)
            ovl_bin_add(&whole[threadIdx.x], bins[threadIdx.x]);
    }
};

struct Maximum {
    long long key = OVL_NO_KEY;

    __device__ void make_room(int) {
    }

    __device__ void add(double term) {
        key = ovl_key_max(key, term);
    }

    __device__ void add(const ovl_contribution &made) {
        key = max(key, made.key);
    }

    __device__ void flush(long long *total) {
        for (int half = LANES / 2; half; half /= 2)
            key = max(key, __shfl_down_sync(ALL_LANES, key, half));
        if (threadIdx.x % LANES == 0 && key != OVL_NO_KEY)
            atomicMax(total, key);
    }
};
