// The one kernel of a program. Each block takes a patch for the tiled sweep, or its share
// of the fast sweep, so that one launch does all of a pass. The library defines OVL_THREADS and
// OVL_TESTED, and which sweeps the program has: OVL_TILED, and OVL_SINGLE or OVL_FUSED.

OVL_INLINE const ovl_band &find_band(const ovl_blocks &blocks) {
    int b = blocks.band_count - 1;
    while ((int)blockIdx.x < blocks.band[b].first)
        b--;
    return blocks.band[b];
}

OVL_INLINE ovl_patch find_patch(const ovl_band &band) {
    const unsigned index = blockIdx.x - band.first, row = index / band.across;
    const unsigned down = (band.area.hi[1] - band.area.lo[1] + band.patch[1] - 1) / band.patch[1];
    const unsigned layer = OVL_HAS_Z ? row / down : 0;
    const unsigned place[] = {index - row * band.across, row - layer * down, layer};
    ovl_patch patch = {{}, {0, 0, 1}};
    OVL_EACH_AXIS (a) {
        patch.lo[a] = band.area.lo[a] + place[a] * band.patch[a];
        patch.hi[a] = min(patch.lo[a] + band.patch[a], band.area.hi[a]);
    }
    return patch;
}

// Without the second bound the compiler caps the registers and spills.
extern "C" __global__ void __launch_bounds__(OVL_THREADS, 1)
    OVL_KERNEL(const __grid_constant__ ovl_pass pass, const __grid_constant__ ovl_blocks blocks) {
    if (pass.control->alarms.hit)
        return;
#ifdef OVL_FUSED
    if (blocks.group_count && (int)blockIdx.x >= blocks.group[0].first)
        return sweep_fused(pass, blocks, shared_memory);
#endif
#if OVL_TILED
    const ovl_band &band = find_band(blocks);
#ifdef OVL_SINGLE
    if (!band.tiled)
        return sweep_single(pass, find_patch(band), shared_memory);
#endif
    ovl_sweep_tiled(&pass, find_patch(band), Scratch().memory, pass.control);
#if OVL_MEASURES
    if (pass.changes)
        measure_stored(pass, find_patch(band), shared_memory);
#endif
#endif
}
