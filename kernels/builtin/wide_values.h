/* Reductions of values that one double cannot hold: i64, and complex numbers. Both devices take
 * these one at a time, in one loop for all operations. */
#ifndef OVL_KERNELS_WIDE_VALUES_H
#define OVL_KERNELS_WIDE_VALUES_H

#include "accumulator.h"

/* What one value adds to a sum, and offers as the maximum. */
typedef struct {
    double terms[2];
    long long key;
} ovl_contribution;

OVL_SHARED bool ovl_has_wide_values(const ovl_operand *operand) {
    return operand->type == OVL_I64 || operand->in_pairs;
}

OVL_SHARED ovl_contribution ovl_integer_contribution(const ovl_operand *operand, long long x,
                                                     long long y, long long z) {
    const int operation = operand->operation;
    ovl_contribution made = {{0, 0}, ovl_integer_key(operation, x)};
    if (operation == OVL_SUM) {
        made.terms[0] = (double)(x & ~0xffffffffLL);
        made.terms[1] = (double)(x & 0xffffffffLL);
    } else if (operation == OVL_CHANGE_NORM) {
        const double change =
            (double)(x > y ? (unsigned long long)x - y : (unsigned long long)y - x);
        made.terms[0] = change * change;
    } else if (!ovl_has_integer_keys(operand)) {
        made.terms[0] = ovl_term(operation, operand, (double)x, (double)y, (double)z);
        made.key = ovl_key_max(OVL_NO_KEY, made.terms[0]);
    }
    return made;
}

OVL_SHARED double ovl_part(ovl_type type, const char *number, int part) {
    return type == OVL_F32 ? ((const float *)number)[part] : ((const double *)number)[part];
}

/* Not hypot, whose last bit differs among devices. The scale keeps the squares within range. */
OVL_SHARED double ovl_modulus(ovl_type type, const char *number) {
    double real = ovl_part(type, number, 0), imaginary = ovl_part(type, number, 1);
    const double size = fabs(real) + fabs(imaginary);
    const bool large = size > 0x1p400, small = size < 0x1p-400;
    real *= large ? 0x1p-600 : small ? 0x1p600 : 1;
    imaginary *= large ? 0x1p-600 : small ? 0x1p600 : 1;
    return sqrt(real * real + imaginary * imaginary) * (large ? 0x1p600 : small ? 0x1p-600 : 1);
}

OVL_SHARED ovl_contribution ovl_complex_contribution(const ovl_operand *operand, const char *x,
                                                     const char *y, const char *z) {
    const ovl_type type = operand->type;
    ovl_contribution made = {{0, 0}, OVL_NO_KEY};
    if (operand->operation == OVL_DOT) {
        made.terms[0] = ovl_part(type, x, 0) * ovl_part(type, y, 1);
        made.terms[1] = -(ovl_part(type, x, 1) * ovl_part(type, y, 0));
    } else if (operand->operation == OVL_MAX_NORM) {
        made.key = ovl_key_max(OVL_NO_KEY, ovl_modulus(type, x));
    } else {
        made.terms[0] = ovl_term(OVL_ERROR_NORM, operand, ovl_modulus(type, x),
                                 ovl_modulus(type, y), ovl_modulus(type, z));
    }
    return made;
}

/* Of the value at this place in the operand's four dimensions. */
OVL_SHARED ovl_contribution ovl_wide_contribution(const ovl_operand *operand,
                                                  const long long at[4]) {
    const char *of[3];
    for (int a = 0; a < 3; a++) {
        const long long *stride = operand->stride[a];
        of[a] = a && a >= ovl_operation_arrays(operand->operation)
                    ? of[0]
                    : operand->data[a] + at[0] * stride[0] + at[1] * stride[1] + at[2] * stride[2] +
                          at[3] * stride[3];
    }
    return operand->in_pairs
               ? ovl_complex_contribution(operand, of[0], of[1], of[2])
               : ovl_integer_contribution(operand, *(const long long *)of[0],
                                          *(const long long *)of[1], *(const long long *)of[2]);
}

#endif
