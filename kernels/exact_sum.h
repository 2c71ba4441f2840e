/* A sum of doubles with no rounding, and so the same in any order.
 *
 * The sum is a fixed-point number that spans all doubles: bin b counts units of 2^(32b - 1074), and
 * has 31 spare bits for carries. Bins are slow, so each thread first adds into a few doubles, each
 * holding the rounding error of the one before, and only what those cannot hold goes to the bins.
 */
#ifndef OVL_KERNELS_EXACT_SUM_H
#define OVL_KERNELS_EXACT_SUM_H

#include "builtin.h"

#include <string.h>

enum { OVL_DIGIT_BINS = 68, OVL_INFINITY_BIN = OVL_DIGIT_BINS, OVL_NAN_BIN, OVL_BINS };
enum { OVL_PARTIALS = 3 };

OVL_SHARED void ovl_bin_add(long long *bin, long long amount) {
#ifdef __CUDA_ARCH__
    if (amount)
        atomicAdd((unsigned long long *)bin, (unsigned long long)amount);
#else
    *bin += amount;
#endif
}

OVL_SHARED void ovl_bins_add(long long *bins, double value) {
    unsigned long long bits;
    memcpy(&bits, &value, sizeof bits);
    int exponent = (int)(bits >> 52 & 0x7ff);
    unsigned long long digits = bits & ((1ULL << 52) - 1);
    if (exponent == 0x7ff) {
        ovl_bin_add(&bins[digits ? OVL_NAN_BIN : OVL_INFINITY_BIN], 1);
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

/* For a value that is not negative. */
OVL_SHARED void ovl_exact_add(double partials[OVL_PARTIALS], long long *bins, double value) {
    if (value < 1e280) { /* the partials cannot overflow */
        for (int i = 0; i < OVL_PARTIALS; i++) {
            double sum = partials[i] + value, taken = sum - partials[i];
            value = (partials[i] - (sum - taken)) + (value - taken);
            partials[i] = sum;
        }
    }
    if (value != 0)
        ovl_bins_add(bins, value);
}

OVL_SHARED void ovl_exact_flush(double partials[OVL_PARTIALS], long long *bins) {
    for (int i = 0; i < OVL_PARTIALS; i++) {
        ovl_bins_add(bins, partials[i]);
        partials[i] = 0;
    }
}

/* Adds bin b of another sum, whose content is `amount`, carrying its upper half into the next. */
OVL_SHARED void ovl_bins_merge(long long *bins, int b, long long amount) {
    if (b < OVL_DIGIT_BINS - 1) {
        ovl_bin_add(&bins[b + 1], amount >> 32);
        amount &= 0xffffffff;
    }
    ovl_bin_add(&bins[b], amount);
}

#endif
