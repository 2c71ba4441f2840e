/* The functions that SLEEF gives to rules: each with its arguments, and its error in tenths of an
 * ulp. Like pass.h, this is compiled into the library and into kernels. */
#ifndef OVL_KERNELS_SLEEF_NAMES_H
#define OVL_KERNELS_SLEEF_NAMES_H

/* clang-format off */
#define OVL_SLEEF_FUNCTIONS(X)                                                                     \
    X(exp, 1, 10) X(exp2, 1, 10) X(expm1, 1, 10) X(log, 1, 10) X(log2, 1, 10) X(log10, 1, 10)      \
    X(log1p, 1, 10) X(cbrt, 1, 10) X(sin, 1, 10) X(cos, 1, 10) X(tan, 1, 10) X(asin, 1, 10)        \
    X(acos, 1, 10) X(atan, 1, 10) X(sinh, 1, 10) X(cosh, 1, 10) X(tanh, 1, 10) X(erf, 1, 10)       \
    X(erfc, 1, 15) X(pow, 2, 10) X(hypot, 2, 05) X(atan2, 2, 10)
/* clang-format on */

/* One function, in f64 and in f32, for a value alone and for vectors of 16, 32 and 64 bytes. */
typedef struct {
    void (*of[2][4])(void);
} ovl_sleef_versions;

#endif
