/* A program may round otherwise, or flush subnormals as -ffast-math does. Each thread that computes
 * for the library goes back to IEEE's defaults while it does. */
#ifndef OVL_CORE_ARITHMETIC_H
#define OVL_CORE_ARITHMETIC_H

#include <fenv.h>
#include <math.h>
#include <stdbool.h>

static inline fenv_t ovl_arithmetic_enter(void) {
    fenv_t before;
    fegetenv(&before);
    fesetenv(FE_DFL_ENV);
    return before;
}

static inline void ovl_arithmetic_leave(const fenv_t *before) {
    fesetenv(before);
}

/* Whether rounding to f32 makes it neither infinite nor zero, unless it was. */
static inline bool ovl_f32_holds(double value) {
    return !isfinite(value) || value == 0 ||
           (fabs(value) > 0x1p-150 && fabs(value) < 0x1.ffffffp127);
}

#endif
