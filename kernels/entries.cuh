// A rule's kernels. Each block takes a probe, a patch to stage, or its share of the fast sweep, so
// that one launch does all of a pass. The library defines OVL_STAGED_THREADS, and which kernels to
// make: OVL_FAST, OVL_FUSED and OVL_TESTED.

OVL_INLINE const ovl_band &find_band(const ovl_bands &bands) {
    int b = bands.band_count - 1;
    while ((int)blockIdx.x < bands.band[b].first)
        b--;
    return bands.band[b];
}

OVL_INLINE ovl_patch find_patch(const ovl_band &band) {
    const unsigned index = blockIdx.x - band.first, row = index / band.across;
    const int x = band.area.lo[0] + (index - row * band.across) * band.patch[0];
    const int y = band.area.lo[1] + row * band.patch[1];
    return {{x, y},
            {min(x + band.patch[0], band.area.hi[0]), min(y + band.patch[1], band.area.hi[1])}};
}

template <class Single, class Fused>
OVL_INLINE void sweep(const ovl_pass &pass, const ovl_bands &bands, Single single, Fused fused) {
    extern __shared__ __align__(16) char memory[];
    if (pass.control->verdict.hit)
        return;
    if (bands.course_count && (int)blockIdx.x >= bands.course[0].first)
        return fused(memory);
    const ovl_probe *probe = (int)blockIdx.x < bands.probes ? pass.probes + blockIdx.x : nullptr;
    ovl_patch patch;
    if (probe) {
        patch = {{probe->cell[0], probe->cell[1]}, {probe->cell[0] + 1, probe->cell[1] + 1}};
    } else {
        const ovl_band &band = find_band(bands);
        patch = find_patch(band);
        if (!band.staged)
            return single(patch, memory);
    }
    ovl_sweep_staged(&pass, patch, probe, memory, pass.control);
}

// Without the second bound the compiler caps the registers and spills.
#define KERNEL(name, threads, single, fused)                                                       \
    extern "C" __global__ void __launch_bounds__(threads, 1)                                       \
        name(const __grid_constant__ ovl_pass pass, const __grid_constant__ ovl_bands bands) {     \
        sweep(                                                                                     \
            pass, bands, [&](const ovl_patch &patch, char *memory) { single; },                    \
            [&](char *memory) { fused; });                                                         \
    }

KERNEL(ovl_general, OVL_STAGED_THREADS, , )
#if OVL_FAST
KERNEL(ovl_single, OVL_SINGLE_THREADS, single<false>(pass, patch, memory), )
#if OVL_TESTED
KERNEL(ovl_single_tested, OVL_SINGLE_THREADS, single<true>(pass, patch, memory), )
#endif
#if OVL_FUSED
KERNEL(ovl_fused, THREADS, , fused<false>(pass, bands, memory))
#if OVL_TESTED
KERNEL(ovl_fused_tested, THREADS, , fused<true>(pass, bands, memory))
#endif
#endif
#endif
#undef KERNEL
#undef VISIT
#undef HOLD
