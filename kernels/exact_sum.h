/* A sum of doubles with no rounding, and so the same in any order.
 *
 * The sum is a fixed-point number that spans all doubles: bin b counts units of 2^(32b - 1074), and
 * has 31 spare bits for carries. Bins are slow, so each thread adds into a few doubles, each
 * holding the rounding error of the one before. When those cannot hold a term they go to the bins
 * and start afresh, which is rare if a thread's successive terms lie within about 2^150 of each
 * other.
 */
#ifndef OVL_KERNELS_EXACT_SUM_H
#define OVL_KERNELS_EXACT_SUM_H

#include "builtin.h"

#include <math.h>
#include <string.h>

enum { OVL_DIGIT_BINS = 68, OVL_PLUS_BIN = OVL_DIGIT_BINS, OVL_MINUS_BIN, OVL_BINS };
enum { OVL_PARTIALS = 4 };

/* Partials cannot overflow from terms below this. */
#define OVL_SAFE_TERM 1e280

typedef struct {
    double sum[OVL_PARTIALS];
} ovl_partials;

OVL_SHARED void ovl_bin_add(long long *bin, long long amount) {
#ifdef __CUDA_ARCH__
    if (amount)
        atomicAdd((unsigned long long *)bin, (unsigned long long)amount);
#else
    *bin += amount;
#endif
}

/* An infinity counts in the bin of its sign, and a NaN in both. */
OVL_SHARED_RARE void ovl_bins_add(long long *bins, double value) {
    unsigned long long bits;
    memcpy(&bits, &value, sizeof bits);
    int exponent = (int)(bits >> 52 & 0x7ff);
    unsigned long long digits = bits & ((1ULL << 52) - 1);
    if (exponent == 0x7ff) {
        ovl_bin_add(&bins[OVL_PLUS_BIN], !(value < 0));
        ovl_bin_add(&bins[OVL_MINUS_BIN], !(value > 0));
        return;
    }
    if (exponent) {
        digits |= 1ULL << 52;
        exponent--;
    }
    long long sign = bits >> 63 ? -1 : 1, *bin = &bins[exponent / 32];
    unsigned long long upper = digits >> (32 - exponent % 32);
    ovl_bin_add(bin, sign * (long long)(digits << exponent % 32 & 0xffffffff));
    ovl_bin_add(bin + 1, sign * (long long)(upper & 0xffffffff));
    ovl_bin_add(bin + 2, sign * (long long)(upper >> 32));
}

/* Adds value to *sum, and returns what the rounding lost. */
OVL_SHARED double ovl_two_sum(double *sum, double value) {
    double before = *sum, after = before + value, taken = after - before;
    *sum = after;
    return (before - (after - taken)) + (value - taken);
}

OVL_SHARED void ovl_exact_flush(ovl_partials *partials, long long *bins) {
    for (int i = 0; i < OVL_PARTIALS; i++) {
        if (partials->sum[i] != 0)
            ovl_bins_add(bins, partials->sum[i]);
        partials->sum[i] = 0;
    }
}

/* The partials go by value so that they can stay in a GPU's registers. */
OVL_SHARED_RARE ovl_partials ovl_exact_spill(ovl_partials partials, long long *bins, double rest) {
    if (!(fabs(rest) < OVL_SAFE_TERM)) {
        ovl_bins_add(bins, rest);
        return partials;
    }
    rest = ovl_two_sum(&partials.sum[3], ovl_two_sum(&partials.sum[2], rest));
    if (rest != 0) {
        ovl_exact_flush(&partials, bins);
        partials.sum[0] = rest;
    }
    return partials;
}

OVL_SHARED void ovl_exact_add(ovl_partials *partials, long long *bins, double value) {
    if (fabs(value) < OVL_SAFE_TERM)
        value = ovl_two_sum(&partials->sum[1], ovl_two_sum(&partials->sum[0], value));
    if (value != 0)
        *partials = ovl_exact_spill(*partials, bins, value);
}

/* Adds bin b of another sum, whose content is `amount`, carrying its upper half into the next. */
OVL_SHARED void ovl_bins_merge(long long *bins, int b, long long amount) {
    if (b < OVL_DIGIT_BINS - 1) {
        ovl_bin_add(&bins[b + 1], amount >> 32);
        amount &= 0xffffffff;
    }
    ovl_bin_add(&bins[b], amount);
}

/* Multiplies the sum by 1 or -1, and leaves one 32-bit digit in each bin but the last. */
OVL_SHARED void ovl_bins_carry(long long *bins, int sign) {
    long long carried = 0;
    for (int b = 0; b < OVL_DIGIT_BINS - 1; b++) {
        carried += sign * bins[b];
        bins[b] = carried & 0xffffffff;
        carried >>= 32;
    }
    bins[OVL_DIGIT_BINS - 1] = carried + sign * bins[OVL_DIGIT_BINS - 1];
}

/* The double nearest to the sum. Changes the bins. */
OVL_SHARED double ovl_bins_round(long long *bins) {
    if (bins[OVL_PLUS_BIN] || bins[OVL_MINUS_BIN])
        return !bins[OVL_MINUS_BIN] ? INFINITY : !bins[OVL_PLUS_BIN] ? -INFINITY : NAN;
    int top = OVL_DIGIT_BINS - 1;
    ovl_bins_carry(bins, 1);
    bool negative = bins[top] < 0;
    if (negative)
        ovl_bins_carry(bins, -1);
    while (top > 2 && !bins[top])
        top--;
    /* The leading 64 bits, with the last one set if any below them is, round like the whole. */
    int shift = 0;
    while (shift < 32 && !(bins[top] >> (31 - shift)))
        shift++;
    unsigned long long leading = (unsigned long long)bins[top] << 32 | bins[top - 1];
    unsigned long long next = (unsigned long long)bins[top - 2] << shift;
    leading = leading << shift | next >> 32 | ((next & 0xffffffff) != 0);
    for (int b = 0; b < top - 2; b++)
        leading |= bins[b] != 0;
    double size = ldexp((double)leading, 32 * (top - 1) - shift - 1074);
    return negative ? -size : size;
}

#endif
