/* The names that a rule may use, alike in C and in CUDA. A function works in the type of the sum of
 * its arguments, or in `real` if they are all integers. Each argument is expanded once, so that
 * nested calls do not multiply the text. Comes after the sweeps, which keep the plain names. */

typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;

/* clang-format off */
#ifdef __CUDACC__
#define restrict __restrict__
template <class T> constexpr int ovl_floating_bytes = 0;
template <> constexpr int ovl_floating_bytes<float> = 4;
template <> constexpr int ovl_floating_bytes<double> = 8;
#define OVL_FLOATING_BYTES(value) ovl_floating_bytes<decltype(value)>
#define OVL_CHOOSE(condition, a, b) [&] { if constexpr (condition) return a; else return b; }()
#define OVL_WITH(x, y, z, result)                                                                  \
    [](auto ovl_a, auto ovl_b, auto ovl_c) { return result; }(x, y, z)
#else
#define bool _Bool
#define true 1
#define false 0
#define OVL_FLOATING_BYTES(value) _Generic((value), float: 4, double: 8, default: 0)
#define OVL_CHOOSE(condition, a, b) __builtin_choose_expr(condition, a, b)
#define OVL_WITH(x, y, z, result)                                                                  \
    ({ __auto_type ovl_a = (x); __auto_type ovl_b = (y); __auto_type ovl_c = (z); result; })
#define OVL_ONE(name) double name(double); float name##f(float);
#define OVL_TWO(name) double name(double, double); float name##f(float, float);
OVL_ONE(sqrt) OVL_ONE(fabs) OVL_ONE(floor) OVL_ONE(ceil) OVL_ONE(trunc) OVL_ONE(round)
OVL_ONE(rint) OVL_ONE(exp) OVL_ONE(exp2) OVL_ONE(expm1) OVL_ONE(log) OVL_ONE(log2)
OVL_ONE(log10) OVL_ONE(log1p) OVL_ONE(cbrt) OVL_ONE(sin) OVL_ONE(cos) OVL_ONE(tan)
OVL_ONE(asin) OVL_ONE(acos) OVL_ONE(atan) OVL_ONE(sinh) OVL_ONE(cosh) OVL_ONE(tanh)
OVL_ONE(erf) OVL_ONE(erfc)
OVL_TWO(fmod) OVL_TWO(copysign) OVL_TWO(pow) OVL_TWO(hypot) OVL_TWO(atan2)
double fma(double, double, double);
float fmaf(float, float, float);
#endif
/* clang-format on */

#define OVL_IS_NARROW(value)                                                                       \
    ((OVL_FLOATING_BYTES(value) ? OVL_FLOATING_BYTES(value) : sizeof(real)) == 4)
#define OVL_CALL(name, x, y, z, narrow, wide)                                                      \
    OVL_WITH(x, y, z, OVL_CHOOSE(OVL_IS_NARROW(ovl_a + ovl_b + ovl_c), name##f narrow, name wide))
#define OVL_UNARY(name, x) OVL_CALL(name, x, 0, 0, ((float)ovl_a), ((double)ovl_a))
#define OVL_BINARY(name, x, y)                                                                     \
    OVL_CALL(name, x, y, 0, ((float)ovl_a, (float)ovl_b), ((double)ovl_a, (double)ovl_b))

/* The libraries' fmin and fmax differ on zeros of opposite sign; these return x then. */
#define OVL_EXTREME(name, T, beats)                                                                \
    OVL_INLINE T name(T x, T y) {                                                                  \
        return y beats x || x != x ? y : x;                                                        \
    }
OVL_EXTREME(ovl_fmin, double, <)
OVL_EXTREME(ovl_fminf, float, <)
OVL_EXTREME(ovl_fmax, double, >)
OVL_EXTREME(ovl_fmaxf, float, >)
OVL_INLINE double ovl_fabs(double x) {
    return fabs(x);
}
#define fminf(x, y) ovl_fminf(x, y)
#define fmaxf(x, y) ovl_fmaxf(x, y)

#ifdef __CUDACC__
#define INFINITY ((real)__int_as_float(0x7f800000))
#define NAN ((real)__int_as_float(0x7fc00000))
#else
#define INFINITY ((real)__builtin_inff())
#define NAN ((real)__builtin_nanf(""))
#endif
#define M_PI ((real)3.14159265358979323846)

/* Exact or correctly rounded, so the same on both devices. */
#define sqrt(x) OVL_UNARY(sqrt, x)
#define fabs(x) OVL_UNARY(fabs, x)
#define floor(x) OVL_UNARY(floor, x)
#define ceil(x) OVL_UNARY(ceil, x)
#define trunc(x) OVL_UNARY(trunc, x)
#define round(x) OVL_UNARY(round, x)
#define rint(x) OVL_UNARY(rint, x)
#define fmod(x, y) OVL_BINARY(fmod, x, y)
#define copysign(x, y) OVL_BINARY(copysign, x, y)
#define fmin(x, y) OVL_BINARY(ovl_fmin, x, y)
#define fmax(x, y) OVL_BINARY(ovl_fmax, x, y)
#define fma(x, y, z)                                                                               \
    OVL_CALL(fma, x, y, z, ((float)ovl_a, (float)ovl_b, (float)ovl_c),                             \
             ((double)ovl_a, (double)ovl_b, (double)ovl_c))
#define OVL_SIZE_OF(a)                                                                             \
    OVL_CHOOSE(OVL_FLOATING_BYTES(+(a)) == 4, fabsf((float)(a)),                                   \
               OVL_CHOOSE(OVL_FLOATING_BYTES(+(a)) == 8, ovl_fabs(a), ((a) < 0 ? -(a) : +(a))))
#define abs(x) OVL_WITH(x, 0, 0, OVL_SIZE_OF(ovl_a))
#define isnan(x) OVL_WITH(x, 0, 0, ovl_a != ovl_a)
#define isinf(x) (fabs(x) == INFINITY)
#define isfinite(x) (fabs(x) < INFINITY)

/* The last bits of these may differ between the devices. */
#define exp(x) OVL_UNARY(exp, x)
#define exp2(x) OVL_UNARY(exp2, x)
#define expm1(x) OVL_UNARY(expm1, x)
#define log(x) OVL_UNARY(log, x)
#define log2(x) OVL_UNARY(log2, x)
#define log10(x) OVL_UNARY(log10, x)
#define log1p(x) OVL_UNARY(log1p, x)
#define cbrt(x) OVL_UNARY(cbrt, x)
#define sin(x) OVL_UNARY(sin, x)
#define cos(x) OVL_UNARY(cos, x)
#define tan(x) OVL_UNARY(tan, x)
#define asin(x) OVL_UNARY(asin, x)
#define acos(x) OVL_UNARY(acos, x)
#define atan(x) OVL_UNARY(atan, x)
#define sinh(x) OVL_UNARY(sinh, x)
#define cosh(x) OVL_UNARY(cosh, x)
#define tanh(x) OVL_UNARY(tanh, x)
#define erf(x) OVL_UNARY(erf, x)
#define erfc(x) OVL_UNARY(erfc, x)
#define pow(x, y) OVL_BINARY(pow, x, y)
#define hypot(x, y) OVL_BINARY(hypot, x, y)
#define atan2(x, y) OVL_BINARY(atan2, x, y)
