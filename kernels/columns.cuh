// An exact sum on the GPU, at a speed that does not depend on the values. Each thread has a
// fixed-point number that spans all doubles, as a column of digits in shared memory. A digit has 52
// bits, so a term touches two, and no thread needs an atomic until its block is done.
#include "exact_sum.h"

constexpr int LANES = 32;
constexpr unsigned ALL_LANES = ~0U;
constexpr int DIGIT_BITS = 52, DIGITS = 41, TERMS_A_CARRY = 1024;
constexpr long long DIGIT_MASK = (1LL << DIGIT_BITS) - 1;

using Columns = long long[DIGITS][OVL_TALLY_THREADS];

struct Column {
    Columns &digits;
    double special = 0; // the sum of the infinities and NaNs
    int uncarried = 0;

    __device__ explicit Column(Columns &shared) : digits(shared) {
        for (int d = 0; d < DIGITS; d++)
            digits[d][threadIdx.x] = 0;
    }

    __device__ void add(double term) {
        const int upper = __double2hiint(term);
        const unsigned biased = upper >> 20 & 0x7ff, exponent = max(biased, 1U) - 1;
        const unsigned d = exponent * 20165 >> 20; // over 52
        const unsigned shift = exponent - d * DIGIT_BITS;
        // Taking the exponent away leaves the leading 1 of a normal number.
        const long long size = (long long)((upper & 0x7fffffff) - (exponent << 20)) << 32 |
                               (unsigned)__double2loint(term);
        const long long value = upper < 0 ? -size : size;
        digits[d][threadIdx.x] += (long long)((unsigned long long)value << shift) & DIGIT_MASK;
        digits[d + 1][threadIdx.x] += value >> (DIGIT_BITS - shift);
        if (biased == 0x7ff)
            special += term;
    }

    __device__ void make_room(int terms) {
        if ((uncarried += terms) <= TERMS_A_CARRY)
            return;
        uncarried = terms;
#pragma unroll 1
        for (int d = 0; d < DIGITS - 1; d++) {
            digits[d + 1][threadIdx.x] += digits[d][threadIdx.x] >> DIGIT_BITS;
            digits[d][threadIdx.x] &= DIGIT_MASK;
        }
    }

    // For the whole block. A warp sums a digit over all threads, in halves that cannot overflow.
    __device__ void flush(long long *bins) {
        if (special != 0)
            ovl_bins_add(bins, special);
        __syncthreads();
        for (int d = threadIdx.x / LANES; d < DIGITS; d += OVL_TALLY_THREADS / LANES) {
            long long low = 0, high = 0;
            for (int t = threadIdx.x % LANES; t < OVL_TALLY_THREADS; t += LANES) {
                low += digits[d][t] & 0xffffffff;
                high += digits[d][t] >> 32;
            }
            if (!__any_sync(ALL_LANES, low || high))
                continue;
            for (int half = LANES / 2; half; half /= 2) {
                low += __shfl_xor_sync(ALL_LANES, low, half);
                high += __shfl_xor_sync(ALL_LANES, high, half);
            }
            const int part = threadIdx.x % LANES, bit = d * DIGIT_BITS + part * 32;
            const long long amount = part == 0   ? low & 0xffffffff
                                     : part == 1 ? (high + (low >> 32)) & 0xffffffff
                                                 : (high + (low >> 32)) >> 32;
            if (part < 3)
                ovl_bins_merge(bins, bit / 32, amount * (1LL << bit % 32));
        }
    }
};
