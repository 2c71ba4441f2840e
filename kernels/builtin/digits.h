/* A thread's part of an exact sum: the same fixed-point number as the bins, in digits of 52 bits.
 * A term then touches two digits, at a cost that does not depend on its value. */
#ifndef OVL_KERNELS_DIGITS_H
#define OVL_KERNELS_DIGITS_H

#include "exact_sum.h"

enum { OVL_DIGIT_BITS = 52, OVL_DIGITS = 41, OVL_TERMS_A_CARRY = 1024 };
#define OVL_DIGIT_MASK ((1LL << OVL_DIGIT_BITS) - 1)

/* Starts with all zeroed but `digits` and `stride`. */
typedef struct {
    long long *digits;
    int stride; /* from a digit to the next */
    int uncarried;
    double special; /* the sum of the infinities and NaNs */
} ovl_digits;

/* Comes before that many terms, up to OVL_TERMS_A_CARRY. */
OVL_SHARED void ovl_digits_make_room(ovl_digits *sum, int terms) {
    sum->uncarried += terms;
    if (sum->uncarried <= OVL_TERMS_A_CARRY)
        return;
    sum->uncarried = terms;
    long long *digit = sum->digits;
    OVL_ROLLED
    for (int d = 0; d < OVL_DIGITS - 1; d++, digit += sum->stride) {
        digit[sum->stride] += *digit >> OVL_DIGIT_BITS;
        *digit &= OVL_DIGIT_MASK;
    }
}

OVL_SHARED void ovl_digits_add(ovl_digits *sum, double term) {
    long long bits;
    memcpy(&bits, &term, sizeof bits);
    unsigned upper = (unsigned)(bits >> 32), biased = upper >> 20 & 0x7ff;
    unsigned exponent = (biased > 1 ? biased : 1) - 1;
    unsigned d = exponent * 20165 >> 20; /* divided by 52 */
    unsigned shift = exponent - d * OVL_DIGIT_BITS, index = d * sum->stride;
    /* Taking the exponent away leaves the leading 1 of a normal number. */
    long long size = (long long)((upper & 0x7fffffff) - (exponent << 20)) << 32 | (unsigned)bits;
    long long value = (int)upper < 0 ? -size : size, *digit = sum->digits + index;
    digit[0] += (long long)((unsigned long long)value << shift) & OVL_DIGIT_MASK;
    digit[sum->stride] += value >> (OVL_DIGIT_BITS - shift);
    if (biased == 0x7ff)
        sum->special += term;
}

/* Adds digit d to the bins, given as low + 2^32 high. */
OVL_SHARED void ovl_bins_add_digit(long long *bins, int d, long long low, long long high) {
    high += low >> 32;
    const long long parts[] = {low & 0xffffffff, high & 0xffffffff, high >> 32};
    int bit = d * OVL_DIGIT_BITS;
    for (int i = 0; i < 3; i++)
        ovl_bins_merge(bins, bit / 32 + i, parts[i] * (1LL << bit % 32));
}

/* An infinity counts in the bin of its sign, and a NaN in both. */
OVL_SHARED void ovl_bins_add_special(long long *bins, double special) {
    ovl_bin_add(&bins[OVL_PLUS_BIN], !(special <= 0));
    ovl_bin_add(&bins[OVL_MINUS_BIN], !(special >= 0));
}

#endif
