// 1 / x, correctly rounded for every x. The compiler's division branches on its operands' sizes,
// and so a thread's cells wait for each other. This has no branch.
//
// The estimate is taken of x times a power of two, which keeps both normal. Scaled back, it lies
// within an ulp. Its error e = 1 - x * near is then exact, and 1 / x = near * (1 + e + e^2 + ...).
// With e + e^2 rounded up, that falls on the same side of every midpoint as the whole series.

// From the first two bits of an exponent: a power of two that brings it into the middle half.
OVL_INLINE int opposite_exponent(int bits) {
    return (~bits & 0x60000000) | 0x10000000;
}

// Where the estimate is zero or infinite, and so already right, its error is no number. Any small
// one will do. The upper half of such a double is no number as a float either.
OVL_INLINE float bounded(float error) {
    return fminf(error, 1.0f);
}
OVL_INLINE double bounded(double error) {
    const float upper = bounded(__int_as_float(__double2hiint(error)));
    return __hiloint2double(__float_as_int(upper), __double2loint(error));
}

OVL_INLINE float reciprocal(float x) {
    const float scale = __int_as_float(opposite_exponent(__float_as_int(x)));
    const float near = rough_reciprocal(x * scale) * scale, error = fmaf(-x, near, 1.0f);
    return fmaf(near, bounded(__fmaf_ru(error, error, error)), near);
}

OVL_INLINE double reciprocal(double x) {
    const double scale = __hiloint2double(opposite_exponent(__double2hiint(x)), 0);
    const double scaled = x * scale, rough = rough_reciprocal(scaled);
    const double first = fma(-scaled, rough, 1.0);
    const double near = fma(rough, bounded(fma(first, first, first)), rough) * scale;
    const double error = fma(-x, near, 1.0);
    return fma(near, bounded(__fma_ru(error, error, error)), near);
}

// The library writes `1 OVL_INVERTS / x`.
struct ovl_inverter {};
template <class T> struct ovl_one {};

template <class T> OVL_INLINE ovl_one<T> operator*(T, ovl_inverter) {
    return {};
}
template <class T, class U> OVL_INLINE auto operator/(ovl_one<T>, U x) {
    using Quotient = decltype((T)1 / x);
    if constexpr ((Quotient)0.5 != 0)
        return reciprocal((Quotient)x);
    else
        return (T)1 / x;
}
#define OVL_INVERTS *::ovl_inverter()
