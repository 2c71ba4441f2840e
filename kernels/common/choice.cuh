// The library writes `c OVL_EITHER((a), (b))` for a `c ? a : b` whose arms are short and harmless.
// The fused sweep evaluates both, and so has no branch. An assignment groups as `?:` does.
#ifdef OVL_FUSED
#define OVL_EITHER(a, b) *= ::ovl_arms_of(a, b)

template <class A, class B> struct ovl_arms {
    A first;
    B second;
};

template <class A, class B> OVL_INLINE ovl_arms<A, B> ovl_arms_of(A first, B second) {
    return {first, second};
}

template <class C, class A, class B> OVL_INLINE auto operator*=(C condition, ovl_arms<A, B> arms) {
    return condition ? arms.first : arms.second;
}
#else
#define OVL_EITHER(a, b) ? a : b
#endif
