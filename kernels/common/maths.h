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

/* The libraries' fmin and fmax differ on zeros of opposite sign; these return x then. */
#define OVL_EXTREME(name, T, beats)                                                                \
    OVL_INLINE T name(T x, T y) {                                                                  \
        return y beats x || x != x ? y : x;                                                        \
    }
OVL_EXTREME(ovl_fmin, double, <)
OVL_EXTREME(ovl_fminf, float, <)
OVL_EXTREME(ovl_fmax, double, >)
OVL_EXTREME(ovl_fmaxf, float, >)

/* clang-format off */
#define OVL_ARGUMENTS_1(T) ((T)ovl_a)
#define OVL_ARGUMENTS_2(T) ((T)ovl_a, (T)ovl_b)
#define OVL_ARGUMENTS_3(T) ((T)ovl_a, (T)ovl_b, (T)ovl_c)

#ifdef __CUDACC__
#define restrict __restrict__
#if __CUDACC_VER_MAJOR__ >= 13 /* this form can initialise a constant */
#define OVL_FLOAT_OF(bits) __builtin_bit_cast(float, bits)
#else
#define OVL_FLOAT_OF(bits) __int_as_float(bits)
#endif
#define INFINITY ((real)OVL_FLOAT_OF(0x7f800000))
#define NAN ((real)OVL_FLOAT_OF(0x7fc00000))
template <class T> constexpr int ovl_floating_bytes = 0;
template <> constexpr int ovl_floating_bytes<float> = 4;
template <> constexpr int ovl_floating_bytes<double> = 8;
template <class T>
constexpr bool ovl_is_narrow = (ovl_floating_bytes<T> ? ovl_floating_bytes<T> : sizeof(real)) == 4;
#define OVL_OFFER(name, count) OVL_OFFER_AS(OVL_INLINE, name, count)
/* These have long paths for large arguments, and the fused sweep has a hundred copies of a rule. */
#ifdef OVL_FUSED
#define OVL_OFFER_LONG(name, count) OVL_OFFER_AS(static __device__ __noinline__, name, count)
#else
#define OVL_OFFER_LONG OVL_OFFER
#endif
#define OVL_OFFER_AS(kind, name, count) OVL_OFFER_PAIR(kind, name, name##f, count)
#define OVL_OFFER_ROOT OVL_OFFER_PAIR(OVL_INLINE, sqrt, square_root, 1)
#define OVL_OFFER_PAIR(kind, name, narrow, count)                                                  \
    template <class A, class B, class C> kind auto ovl_of_##name(A ovl_a, B ovl_b, C ovl_c) {      \
        if constexpr (ovl_is_narrow<decltype(ovl_a + ovl_b + ovl_c)>)                              \
            return narrow OVL_ARGUMENTS_##count(float);                                            \
        else                                                                                       \
            return name OVL_ARGUMENTS_##count(double);                                             \
    }
OVL_OFFER(ovl_fmin, 2) OVL_OFFER(ovl_fmax, 2)
#define OVL_CALL(name, count, x, y, z) ovl_of_##name(x, y, z)
template <class T> OVL_INLINE auto ovl_abs(T x) {
    if constexpr (ovl_floating_bytes<T> != 0)
        return fabs(x);
    else
        return x < 0 ? -x : +x;
}
template <class T> OVL_INLINE bool ovl_isnan(T x) {
    return x != x;
}
#define abs(x) ovl_abs(x)
#define isnan(x) ovl_isnan(x)
#else
#define OVL_DIVIDEND(kind)
#define OVL_DIVISOR(kind)
#define OVL_EITHER(a, b) ? (a) : (b)
#define bool _Bool
#define true 1
#define false 0
#define INFINITY ((real)__builtin_inff())
#define NAN ((real)__builtin_nanf(""))
#define OVL_PARAMETERS_1(T) (T)
#define OVL_PARAMETERS_2(T) (T, T)
#define OVL_PARAMETERS_3(T) (T, T, T)
#define OVL_OFFER(name, count)                                                                     \
    __attribute__((const)) double name OVL_PARAMETERS_##count(double);                             \
    __attribute__((const)) float name##f OVL_PARAMETERS_##count(float);
#define OVL_OFFER_LONG OVL_OFFER
#define OVL_OFFER_ROOT OVL_OFFER(sqrt, 1)
#define OVL_CALL(name, count, x, y, z) ({                                                          \
    __auto_type ovl_a = (x); __auto_type ovl_b = (y); __auto_type ovl_c = (z);                     \
    __builtin_choose_expr(                                                                         \
        _Generic(ovl_a + ovl_b + ovl_c, float: 1, double: 0, default: sizeof(real) == 4),          \
        name##f OVL_ARGUMENTS_##count(float), name OVL_ARGUMENTS_##count(double)); })
#define abs(x) ({                                                                                  \
    __auto_type ovl_a = (x);                                                                       \
    _Generic(ovl_a, float: __builtin_fabsf(ovl_a), double: __builtin_fabs(ovl_a),                  \
             default: ovl_a < 0 ? -ovl_a : +ovl_a); })
#define isnan(x) ({ __auto_type ovl_a = (x); ovl_a != ovl_a; })
#endif

OVL_OFFER_ROOT OVL_OFFER(fabs, 1) OVL_OFFER(floor, 1) OVL_OFFER(ceil, 1)
OVL_OFFER(trunc, 1) OVL_OFFER(round, 1) OVL_OFFER(rint, 1) OVL_OFFER(exp, 1)
OVL_OFFER(exp2, 1) OVL_OFFER(expm1, 1) OVL_OFFER(log, 1) OVL_OFFER(log2, 1)
OVL_OFFER(log10, 1) OVL_OFFER(log1p, 1) OVL_OFFER(cbrt, 1) OVL_OFFER_LONG(sin, 1)
OVL_OFFER_LONG(cos, 1) OVL_OFFER_LONG(tan, 1) OVL_OFFER(asin, 1) OVL_OFFER(acos, 1)
OVL_OFFER(atan, 1) OVL_OFFER(sinh, 1) OVL_OFFER(cosh, 1) OVL_OFFER(tanh, 1)
OVL_OFFER(erf, 1) OVL_OFFER(erfc, 1) OVL_OFFER(fmod, 2) OVL_OFFER(copysign, 2)
OVL_OFFER(pow, 2) OVL_OFFER(hypot, 2) OVL_OFFER(atan2, 2) OVL_OFFER(fma, 3)
/* clang-format on */

#define M_PI ((real)3.14159265358979323846)

/* Exact or correctly rounded, so the same on both devices. */
#define sqrt(x) OVL_CALL(sqrt, 1, x, 0, 0)
#define fabs(x) OVL_CALL(fabs, 1, x, 0, 0)
#define floor(x) OVL_CALL(floor, 1, x, 0, 0)
#define ceil(x) OVL_CALL(ceil, 1, x, 0, 0)
#define trunc(x) OVL_CALL(trunc, 1, x, 0, 0)
#define round(x) OVL_CALL(round, 1, x, 0, 0)
#define rint(x) OVL_CALL(rint, 1, x, 0, 0)
#define fmod(x, y) OVL_CALL(fmod, 2, x, y, 0)
#define copysign(x, y) OVL_CALL(copysign, 2, x, y, 0)
#define fma(x, y, z) OVL_CALL(fma, 3, x, y, z)
#define fmin(x, y) OVL_CALL(ovl_fmin, 2, x, y, 0)
#define fmax(x, y) OVL_CALL(ovl_fmax, 2, x, y, 0)
#define fminf(x, y) ovl_fminf(x, y)
#define fmaxf(x, y) ovl_fmaxf(x, y)
#define isinf(x) (fabs(x) == INFINITY)
#define isfinite(x) (fabs(x) < INFINITY)

/* The last bits of these may differ between the devices. */
#define exp(x) OVL_CALL(exp, 1, x, 0, 0)
#define exp2(x) OVL_CALL(exp2, 1, x, 0, 0)
#define expm1(x) OVL_CALL(expm1, 1, x, 0, 0)
#define log(x) OVL_CALL(log, 1, x, 0, 0)
#define log2(x) OVL_CALL(log2, 1, x, 0, 0)
#define log10(x) OVL_CALL(log10, 1, x, 0, 0)
#define log1p(x) OVL_CALL(log1p, 1, x, 0, 0)
#define cbrt(x) OVL_CALL(cbrt, 1, x, 0, 0)
#define sin(x) OVL_CALL(sin, 1, x, 0, 0)
#define cos(x) OVL_CALL(cos, 1, x, 0, 0)
#define tan(x) OVL_CALL(tan, 1, x, 0, 0)
#define asin(x) OVL_CALL(asin, 1, x, 0, 0)
#define acos(x) OVL_CALL(acos, 1, x, 0, 0)
#define atan(x) OVL_CALL(atan, 1, x, 0, 0)
#define sinh(x) OVL_CALL(sinh, 1, x, 0, 0)
#define cosh(x) OVL_CALL(cosh, 1, x, 0, 0)
#define tanh(x) OVL_CALL(tanh, 1, x, 0, 0)
#define erf(x) OVL_CALL(erf, 1, x, 0, 0)
#define erfc(x) OVL_CALL(erfc, 1, x, 0, 0)
#define pow(x, y) OVL_CALL(pow, 2, x, y, 0)
#define hypot(x, y) OVL_CALL(hypot, 2, x, y, 0)
#define atan2(x, y) OVL_CALL(atan2, 2, x, y, 0)
