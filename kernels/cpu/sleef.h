/* The inexact maths functions, by SLEEF. Its versions for all widths of vector give the same bits,
 * so it does not matter which of a row's cells the compiler takes together. They need AVX2 and FMA.
 *
 * The compiler calls them by the names of the x86-64 vector ABI. Each of those is a jump through a
 * table, which the library fills when it loads the program. */
#if defined __x86_64__ && defined __AVX2__ && defined __FMA__

#define OVL_COUNT_ONE(name, count, error) +1
static ovl_sleef_versions ovl_sleef[0 OVL_SLEEF_FUNCTIONS(OVL_COUNT_ONE)] __attribute__((used));

OVL_ENTRY void ovl_take_sleef(const ovl_sleef_versions *table) {
    __builtin_memcpy(ovl_sleef, table, sizeof ovl_sleef);
}

/* clang-format off */
#define OVL_VECTORS_1 "v"
#define OVL_VECTORS_2 "vv"
#define OVL_JUMP "jmp *ovl_sleef + .Lovl_next(%rip)\n.set .Lovl_next, .Lovl_next + 8\n"
#define OVL_JUMPS(name, vectors, in_16, in_32, in_64)                                              \
    name ":\n" OVL_JUMP                                                                            \
    "_ZGVbN" #in_16 vectors "_" name ":\n" OVL_JUMP                                                \
    "_ZGVcN" #in_32 vectors "_" name ":\n_ZGVdN" #in_32 vectors "_" name ":\n" OVL_JUMP            \
    "_ZGVeN" #in_64 vectors "_" name ":\n" OVL_JUMP
#define OVL_ALL_JUMPS(name, count, error)                                                          \
    OVL_JUMPS("ovl_sleef_" #name, OVL_VECTORS_##count, 2, 4, 8)                                    \
    OVL_JUMPS("ovl_sleef_" #name "f", OVL_VECTORS_##count, 4, 8, 16)
__asm__(".pushsection .text\n.set .Lovl_next, 0\n" OVL_SLEEF_FUNCTIONS(OVL_ALL_JUMPS) ".popsection");

#define OVL_OF_1(T) (T x)
#define OVL_OF_2(T) (T x, T y)
#define OVL_WITH_1 (x)
#define OVL_WITH_2 (x, y)
#define OVL_SLEEF_IN(T, name, count)                                                               \
    _Pragma("omp declare simd notinbranch")                                                        \
    __attribute__((const, nothrow)) T ovl_sleef_##name OVL_OF_##count(T);
#define OVL_SLEEF_BOTH(name, count, error)                                                         \
    OVL_SLEEF_IN(double, name, count) OVL_SLEEF_IN(float, name##f, count)
OVL_SLEEF_FUNCTIONS(OVL_SLEEF_BOTH)

/* As maths.h declares them. */
#define OVL_PURE OVL_INLINE __attribute__((const))
#define OVL_AS_IT_IS(name, count)                                                                  \
    OVL_PURE double name OVL_OF_##count(double) { return ovl_sleef_##name OVL_WITH_##count; }      \
    OVL_PURE float name##f OVL_OF_##count(float) { return ovl_sleef_##name##f OVL_WITH_##count; }
OVL_AS_IT_IS(exp, 1) OVL_AS_IT_IS(exp2, 1) OVL_AS_IT_IS(expm1, 1) OVL_AS_IT_IS(log, 1)
OVL_AS_IT_IS(log2, 1) OVL_AS_IT_IS(log10, 1) OVL_AS_IT_IS(cbrt, 1) OVL_AS_IT_IS(sin, 1)
OVL_AS_IT_IS(cos, 1) OVL_AS_IT_IS(tan, 1) OVL_AS_IT_IS(asin, 1) OVL_AS_IT_IS(acos, 1)
OVL_AS_IT_IS(atan, 1) OVL_AS_IT_IS(tanh, 1) OVL_AS_IT_IS(erf, 1) OVL_AS_IT_IS(erfc, 1)
OVL_AS_IT_IS(pow, 2) OVL_AS_IT_IS(hypot, 2) OVL_AS_IT_IS(atan2, 2)

/* SLEEF's would overflow too early. Above these bounds they work on a smaller argument. */
#define OVL_TO_THE_END(T, f, hyperbolic_bound)                                                     \
    OVL_PURE T sinh##f(T x) {                                                                      \
        const int large = __builtin_fabs##f(x) > hyperbolic_bound;                                 \
        const T part = ovl_sleef_sinh##f(x * (large ? (T)0.5 : 1));                                \
        return part * (large ? 2 * __builtin_fabs##f(part) : 1);                                   \
    }                                                                                              \
    OVL_PURE T cosh##f(T x) {                                                                      \
        const int large = __builtin_fabs##f(x) > hyperbolic_bound;                                 \
        const T part = ovl_sleef_cosh##f(x * (large ? (T)0.5 : 1));                                \
        return part * (large ? 2 * part : 1);                                                      \
    }                                                                                              \
    OVL_PURE T log1p##f(T x) {                                                                     \
        const int large = x > (T)0x1p120;                                                          \
        return ovl_sleef_log1p##f(x * (large ? (T)0x1p-16 : 1)) +                                  \
               (large ? (T)(16 * 0.693147180559945309) : (T)-0.0);                                 \
    }
OVL_TO_THE_END(double, , 709) OVL_TO_THE_END(float, f, 88)
/* clang-format on */

#endif
