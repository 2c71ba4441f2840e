// Correctly rounded division with no branch. The compiler's own branches on its operands' sizes,
// and so a thread's cells wait for each other. That makes a fused sweep up to ten times slower.

// A number's word with its sign and exponent, and the one with its last bit.
// clang-format off
OVL_INLINE int upper(float x) { return __float_as_int(x); }
OVL_INLINE int upper(double x) { return (int)(__double_as_longlong(x) >> 32); }
OVL_INLINE int lower(float x) { return __float_as_int(x); }
OVL_INLINE int lower(double x) { return __double2loint(x); }
OVL_INLINE float with_upper(float, int word) { return __int_as_float(word); }
OVL_INLINE double with_upper(double x, int word) { return __hiloint2double(word, lower(x)); }
OVL_INLINE float fma_up(float x, float y, float z) { return __fmaf_ru(x, y, z); }
OVL_INLINE double fma_up(double x, double y, double z) { return __fma_ru(x, y, z); }
// clang-format on

// With no other bits. Unlike with_upper, the compiler can work this out.
template <class T> OVL_INLINE T of_upper(int word) {
    if constexpr (sizeof(T) == 4)
        return __int_as_float(word);
    else
        return __longlong_as_double((unsigned long long)word << 32);
}

// That word as a float. It orders numbers by size, but is a NaN for the largest doubles.
template <class T> OVL_INLINE float size_of(T x) {
    return fabsf(__int_as_float(upper(x)));
}

// Where an estimate is zero or infinite, and so already right, its error is no number. Any small
// one will do.
template <class T> OVL_INLINE T bounded(T error) {
    return with_upper(error, __float_as_int(fminf(__int_as_float(upper(error)), 1.0f)));
}

// Within an ulp of 1 / x, and in f64 within hardly more than half of one; unless that or x is
// subnormal.
template <class T> OVL_INLINE T near_reciprocal(T x) {
    const T rough = rough_reciprocal(x), error = fma(-x, rough, (T)1);
    return sizeof x == 4 ? rough : fma(rough, bounded(fma(error, error, error)), rough);
}

// The error e = 1 - x * near is exact, and 1 / x = near * (1 + e + e^2 + ...). With e + e^2 rounded
// up, that falls on the same side of every midpoint as the whole series.
template <class T> OVL_INLINE T rounded_reciprocal(T x, T near) {
    const T error = fma(-x, near, (T)1);
    return fma(near, bounded(fma_up(error, error, error)), near);
}

// The first two bits of the exponent give a power of two that brings it into the middle half.
template <class T> OVL_INLINE T reciprocal(T x) {
    const T scale = of_upper<T>((~upper(x) & 0x60000000) | 0x10000000);
    return rounded_reciprocal(x, near_reciprocal(x * scale) * scale);
}

// Exponents. Both operands are scaled by a power of two that follows from the divisor, so that its
// reciprocal is normal, and every remainder exact. A quotient that might overflow is first made
// SHRUNK times smaller.
template <class T> struct Scales {
    static constexpr int SHIFT = 20, BIAS = 1023, LEAST = -1074, LARGE = 500, SMALL = -500;
    static constexpr int OF_LARGE = -256, USUAL = 256, OF_SMALL = 600, SHRUNK = 300;
};
template <> struct Scales<float> {
    static constexpr int SHIFT = 23, BIAS = 127, LEAST = -149, LARGE = 54, SMALL = -73;
    static constexpr int OF_LARGE = -2, USUAL = 50, OF_SMALL = 100, SHRUNK = 50;
};

// The product with the rounded reciprocal, corrected by its remainder, has the quotient's bits
// (Brisebarre, Muller and Raina). Between subnormals the quotient may lie on a midpoint, if the
// divisor is an even integer. The remainder is then nudged to the even side.
template <bool CONSTANT, class T> OVL_INLINE T quotient(T a, T b) {
    using S = Scales<T>;
    const auto word = [](int exponent) { return (S::BIAS + exponent) << S::SHIFT; };
    const auto below = [&](T x, int limit) { return size_of(x) < __int_as_float(word(limit)); };
    const bool small = below(b, S::SMALL), shrunk = small | !below(a, S::LARGE);
    const int scale = word(small ? S::OF_SMALL : below(b, S::LARGE) ? S::USUAL : S::OF_LARGE);
    const T dividend = a * of_upper<T>(shrunk ? scale - (S::SHRUNK << S::SHIFT) : scale);
    const T divisor = b * of_upper<T>(scale);
    const T inverse =
        CONSTANT ? 1 / divisor : rounded_reciprocal(divisor, near_reciprocal(divisor));
    const T near = dividend * inverse, rest = fma(-divisor, near, dividend);

    const T half_step =
        with_upper(divisor, upper(divisor) - ((unsigned)(1 - S::LEAST) << S::SHIFT));
    const bool may_tie = !CONSTANT || !below(b, 30) || (T)((int)b & -2) == b;
    const bool ties = may_tie && fabs(rest) == fabs(half_step);
    const T nudged = with_upper(rest, upper(rest) + (ties ? (lower(near) & 1) * 16 - 8 : 0));
    const bool corrects =
        (size_of(rest) > 0) & (sizeof a == 8 || size_of(rest) < __int_as_float(0x7f800000));
    const T result = corrects ? fma(nudged, inverse, near) : near;
    return shrunk ? result * of_upper<T>(word(S::SHRUNK)) : result;
}

// In f64 this product is at most 2 ulps from the quotient. That is 8 or more from any midpoint of
// floats, or else on one, between subnormals. Rounding to 4 ulps puts it back there.
template <bool CONSTANT> OVL_INLINE float quotient_in_f64(float a, double b) {
    const double near = a * (CONSTANT ? 1 / b : near_reciprocal(b));
    return (float)__longlong_as_double((__double_as_longlong(near) + 2) & -4LL);
}

// The other sweeps have enough warps to take turns.
#ifdef OVL_FUSED
constexpr bool AVOIDS_BRANCHES = true;
#else
constexpr bool AVOIDS_BRANCHES = false;
#endif

// The library writes `a OVL_DIVIDEND(kind) / b` and `a /= OVL_DIVISOR(kind) b`, which group as they
// would without.
#define OVL_DIVIDEND(kind) *::ovl_hint<kind>()
#define OVL_DIVISOR(kind) ::ovl_hint<kind>() =

template <int KIND, class T> struct ovl_operand { T value; };
template <int KIND> struct ovl_hint {
    template <class T> __device__ __forceinline__ ovl_operand<KIND, T> operator=(T b) const {
        return {b};
    }
};

template <int KIND, class T> OVL_INLINE ovl_operand<KIND, T> operator*(T a, ovl_hint<KIND>) {
    return {a};
}

template <int KIND, class A, class B> OVL_INLINE auto operator/(ovl_operand<KIND, A> of, B by) {
    using T = decltype(of.value / by);
    const T a = of.value, b = by;
    constexpr bool CONSTANT = KIND == OVL_BY_CONSTANT;
    if constexpr ((T)0.5 == 0 || sizeof(T) > 8)
        return a / b;
    else if constexpr (KIND == OVL_OF_ONE)
        return reciprocal(b);
    else if (!AVOIDS_BRANCHES ||
             (CONSTANT && b == of_upper<T>(upper(b) & -(1 << Scales<T>::SHIFT))))
        return a / b; // by a power of two, the compiler multiplies
    else if constexpr (sizeof(T) == 4 && OVL_HAS_FAST_F64)
        return quotient_in_f64<CONSTANT>(a, b);
    else
        return quotient<CONSTANT>(a, b);
}

template <int KIND, class A, class B> OVL_INLINE A &operator/=(A &a, ovl_operand<KIND, B> by) {
    a = a * ovl_hint<KIND>() / by.value;
    return a;
}
