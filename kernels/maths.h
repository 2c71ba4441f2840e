/* The functions that a rule may call. C and CUDA pick types for mixed arguments differently, so
 * each is pinned to the rule's own type. Comes after the sweeps, which keep the plain names. */

#ifdef __CUDACC__
#define OVL_NAN ((real)__int_as_float(0x7fc00000))
#define OVL_FUNCTION(name) OVL_TYPED(name)
#else
#define OVL_NAN ((real)__builtin_nanf(""))
#define OVL_FUNCTION(name) OVL_TYPED(__builtin_##name)
#endif

/* Correctly rounded, so the same on both devices. */
#define sqrt(x) OVL_FUNCTION(sqrt)((real)(x))
#define fma(x, y, z) OVL_FUNCTION(fma)((real)(x), (real)(y), (real)(z))
#define fabs(x) OVL_FUNCTION(fabs)((real)(x))
#define abs(x) fabs(x)
#define floor(x) OVL_FUNCTION(floor)((real)(x))
#define ceil(x) OVL_FUNCTION(ceil)((real)(x))

/* The libraries' fmin and fmax differ on zeros of opposite sign; these return x then. */
OVL_INLINE real ovl_fmin(real x, real y) {
    return y < x || x != x ? y : x;
}
OVL_INLINE real ovl_fmax(real x, real y) {
    return y > x || x != x ? y : x;
}
#define fmin(x, y) ovl_fmin(x, y)
#define fmax(x, y) ovl_fmax(x, y)

/* The last bit of these may differ between the devices. */
#define exp(x) OVL_FUNCTION(exp)((real)(x))
#define log(x) OVL_FUNCTION(log)((real)(x))
#define sin(x) OVL_FUNCTION(sin)((real)(x))
#define cos(x) OVL_FUNCTION(cos)((real)(x))
#define tanh(x) OVL_FUNCTION(tanh)((real)(x))
#define pow(x, y) OVL_FUNCTION(pow)((real)(x), (real)(y))
