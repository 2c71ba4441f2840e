/* A sum of doubles with no rounding, and so the same in any order.
 *
 * The sum is a fixed-point number that spans all doubles: bin b counts units of 2^(32b - 1074), and
 * has 31 spare bits for carries. digits.h has the form in which threads add their terms.
 */
#ifndef OVL_KERNELS_EXACT_SUM_H
#define OVL_KERNELS_EXACT_SUM_H

#include "builtin.h"

#include <math.h>
#include <string.h>

enum { OVL_DIGIT_BINS = 68, OVL_PLUS_BIN = OVL_DIGIT_BINS, OVL_MINUS_BIN, OVL_BINS };

OVL_SHARED void ovl_bin_add(long long *bin, long long amount) {
#ifdef __CUDA_ARCH__
    if (amount)
        atomicAdd((unsigned long long *)bin, (unsigned long long)amount);
#else
    *bin += amount;
#endif
}

/* Adds bin b of another sum, whose content is `amount`, carrying its upper half into the next. */
OVL_SHARED void ovl_bins_merge(long long *bins, int b, long long amount) {
    if (b < OVL_DIGIT_BINS - 1) {
        ovl_bin_add(&bins[b + 1], amount >> 32);
        amount &= 0xffffffff;
    }
    ovl_bin_add(&bins[b], amount);
}

/* Multiplies the sum by 1 or -1, and leaves one 32-bit digit in each bin below the top one. */
OVL_SHARED void ovl_bins_carry(long long *bins, int lowest, int top, int sign) {
    long long carried = 0;
    for (int b = lowest; b < top; b++) {
        carried += sign * bins[b];
        bins[b] = carried & 0xffffffff;
        carried >>= 32;
    }
    bins[top] = carried + sign * bins[top];
}

/* The double nearest to the sum, whose digits are 0 but for those from `lowest` to `highest`. A GPU
 * thread would take microseconds over them all. Changes the bins. */
OVL_SHARED double ovl_bins_round(long long *bins, int lowest, int highest) {
    if (bins[OVL_PLUS_BIN] || bins[OVL_MINUS_BIN])
        return !bins[OVL_MINUS_BIN] ? INFINITY : !bins[OVL_PLUS_BIN] ? -INFINITY : NAN;
    int top = highest + 2 < OVL_DIGIT_BINS ? highest + 2 : OVL_DIGIT_BINS - 1;
    ovl_bins_carry(bins, lowest, top, 1);
    bool negative = bins[top] < 0;
    if (negative)
        ovl_bins_carry(bins, lowest, top, -1);
    while (top > 2 && !bins[top])
        top--;
    /* The leading 64 bits, with the last one set if any below them is, round like the whole. */
    int shift = 0;
    for (int half = 16; half; half /= 2)
        shift += bins[top] >> (32 - shift - half) ? 0 : half;
    shift += !bins[top];
    unsigned long long leading = (unsigned long long)bins[top] << 32 | bins[top - 1];
    unsigned long long next = (unsigned long long)bins[top - 2] << shift;
    leading = leading << shift | next >> 32 | ((next & 0xffffffff) != 0);
    for (int b = lowest; b < top - 2; b++)
        leading |= bins[b] != 0;
    double size = ldexp((double)leading, 32 * (top - 1) - shift - 1074);
    return negative ? -size : size;
}

/* The size of a whole sum, modulo 2^64, from the bins that ovl_bins_round has left. */
OVL_SHARED unsigned long long ovl_bins_low_bits(const long long *bins) {
    enum { BIN = 1074 / 32, BIT = 1074 % 32 };
    return (unsigned long long)bins[BIN] >> BIT | (unsigned long long)bins[BIN + 1] << (32 - BIT) |
           (unsigned long long)bins[BIN + 2] << (64 - BIT);
}

#endif
