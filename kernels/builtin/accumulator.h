/* Reductions, as both devices compute them. An accumulator holds integers only, so accumulators of
 * threads and of ranks combine in any order: bins by addition, and keys by their maximum. */
#ifndef OVL_KERNELS_ACCUMULATOR_H
#define OVL_KERNELS_ACCUMULATOR_H

#include "digits.h"

#include <limits.h>

/* The L2 norm of the difference of two fields, taken in their type. */
enum { OVL_CHANGE_NORM = OVL_MAX_REST + 1 };

/* A rank's part of a quantity: up to three arrays over four dimensions, the densest first. */
typedef struct {
    const char *data[3];
    long long stride[3][4];
    long long size[4];
    double atol, rtol;
    double values; /* on all ranks */
    int operation; /* none that ends in _REST */
    ovl_type type;
    bool in_pairs; /* each value is complex, and OVL_DOT gives the imaginary part */
    bool rest;     /* the result is what rounding left out of a whole number */
} ovl_operand;

typedef struct {
    ovl_operand of[OVL_MOST_QUANTITIES];
} ovl_operands;

typedef struct {
    long long keys[OVL_MOST_QUANTITIES];
    long long bins[OVL_MOST_QUANTITIES][OVL_BINS];
    unsigned blocks[OVL_MOST_QUANTITIES]; /* of a GPU's launch, that have added their part */
} ovl_accumulator;

#define OVL_NO_KEY LLONG_MIN

OVL_SHARED int ovl_operation_arrays(int operation) {
    return operation == OVL_ERROR_NORM                            ? 3
           : operation == OVL_DOT || operation == OVL_CHANGE_NORM ? 2
                                                                  : 1;
}

OVL_SHARED bool ovl_operation_sums(int operation) {
    return operation != OVL_MIN && operation != OVL_MAX && operation != OVL_MAX_NORM;
}

OVL_SHARED double ovl_scaled_error(const ovl_operand *operand, double error, double a, double b) {
    double larger = fabs(a) > fabs(b) || a != a ? fabs(a) : fabs(b);
    double scaled = error / (operand->atol + operand->rtol * larger);
    return larger < INFINITY ? scaled : larger + fabs(error); /* a blow-up must not look small */
}

/* What one value adds to the sum, or offers as the maximum. */
OVL_SHARED double ovl_term(int operation, const ovl_operand *operand, double x, double y,
                           double z) {
    switch (operation) {
    case OVL_DOT:
        return x * y;
    case OVL_MIN:
        return -x;
    case OVL_MAX_NORM:
        return fabs(x);
    case OVL_ERROR_NORM:
        x = ovl_scaled_error(operand, x, y, z);
        return x * x;
    case OVL_CHANGE_NORM: /* a double's 53 bits are enough to round a difference of floats twice */
        x = operand->type == OVL_F32 ? (float)(x - y) : x - y;
        return x * x;
    case OVL_L2_NORM:
        return x * x;
    default:
        return x;
    }
}

/* Keys are ordered as their doubles are, with NaN above all. */
OVL_SHARED long long ovl_key_max(long long key, double value) {
    long long bits;
    memcpy(&bits, &value, sizeof bits);
    bits = value != value ? LLONG_MAX : bits < 0 ? bits ^ LLONG_MAX : bits;
    return bits > key ? bits : key;
}

OVL_SHARED double ovl_extreme(int operation, long long key) {
    double value = operation == OVL_MAX_NORM ? 0 : -INFINITY;
    long long bits = key < 0 ? key ^ LLONG_MAX : key;
    if (key != OVL_NO_KEY)
        memcpy(&value, &bits, sizeof value);
    return operation == OVL_MIN ? -value : value;
}

/* The key of an i64 is the number itself, or for the least its complement. */
OVL_SHARED long long ovl_integer_key(int operation, long long value) {
    return operation == OVL_MIN ? ~value : value;
}

OVL_SHARED bool ovl_has_integer_keys(const ovl_operand *operand) {
    return operand->type == OVL_I64 &&
           (operand->operation == OVL_MIN || operand->operation == OVL_MAX);
}

/* A whole number less its nearest double, given its size modulo 2^64. */
OVL_SHARED double ovl_rest(double rounded, unsigned long long low_bits) {
    double size = fabs(rounded), kept = size - floor(size * 0x1p-64) * 0x1p64;
    long long rest = (long long)(low_bits - (unsigned long long)kept);
    return (double)(rounded < 0 ? -rest : rest);
}

OVL_SHARED double ovl_integer_extreme(const ovl_operand *operand, long long key) {
    long long value = ovl_integer_key(operand->operation, key);
    unsigned long long bits = value, size = value < 0 ? -bits : bits;
    return operand->rest ? ovl_rest((double)value, size) : (double)value;
}

OVL_SHARED double ovl_result(const ovl_operand *operand, long long key, long long *bins, int lowest,
                             int highest) {
    int operation = operand->operation;
    if (ovl_has_integer_keys(operand) && operand->values > 0)
        return ovl_integer_extreme(operand, key);
    double result = ovl_operation_sums(operation) ? ovl_bins_round(bins, lowest, highest)
                                                  : ovl_extreme(operation, key);
    if (operand->rest)
        return operation == OVL_SUM ? ovl_rest(result, ovl_bins_low_bits(bins)) : 0;
    if (operation == OVL_ERROR_NORM && operand->values > 0)
        result /= operand->values;
    if (operation == OVL_L2_NORM || operation == OVL_ERROR_NORM || operation == OVL_CHANGE_NORM)
        result = sqrt(result);
    const long long quiet_nan = 0x7ff8000000000000; /* devices differ in the NaNs that they make */
    if (result != result)
        memcpy(&result, &quiet_nan, sizeof result);
    return result;
}

#endif
