/* The CPU's entry to the tiled sweep, and the stages' loops that rows.c describes. */

#if OVL_APART
/* Stores cannot change the local copy. */
#define OVL_DEFINE_LOOP(s)                                                                         \
    static __attribute__((flatten)) int ovl_loop_##s(                                              \
        const ovl_uniforms *shared, const ovl_layout *layout, long from, long to, long long x,     \
        long long y, long long z, long long step) {                                                \
        if (ovl_stages[s].boxed && !ovl_stages[s].box_count)                                       \
            return 0;                                                                              \
        const ovl_uniforms uniforms = *shared;                                                     \
        ovl_row_pointers pointers;                                                                 \
        OVL_POINT(pointers, s, ovl_address, layout)                                                \
        OVL_UNROLLED                                                                               \
        for (int f = 0; OVL_HAS_Z && f < OVL_FIELD_COUNT; f++)                                     \
            pointers.pitch[f] = layout->places[ovl_most(ovl_stages[s].of[f].in, 0)].row_pitch;     \
        return ovl_update_row(s, &uniforms, &pointers, from, to, x, y, z, step);                   \
    }
OVL_STAGES(OVL_DEFINE_LOOP)

#define OVL_LIST_LOOP(s) ovl_loop_##s,
static ovl_loop *const ovl_own_loops[] = {OVL_STAGES(OVL_LIST_LOOP)};

OVL_ENTRY ovl_loop *const *ovl_loops(void) {
    return ovl_own_loops;
}

OVL_OUTLINED int ovl_update_area(const ovl_workspace *work, const ovl_uniforms *uniforms, int s,
                                 int t, ovl_patch area) {
    ovl_place places[OVL_VERSION_COUNT];
    OVL_ROLLED
    for (int v = 0; v < OVL_VERSION_COUNT; v++) {
        const long bytes = ovl_fields[ovl_versions[v].field].bytes;
        places[v] = (ovl_place){ovl_local(work, v, t, area.lo[0], work->lo[1], work->lo[2]),
                                (OVL_HAS_Z ? work->slice_pitch : work->pitch) * bytes, 0,
                                work->pitch * bytes};
    }
    ovl_layout layout = {places};
    int fault = 0;
    OVL_EACH_ROW (y, z, area) {
        layout.row = y - work->lo[1];
        for (int row = 0; row < OVL_READ_ROWS; row++)
            layout.numbers[0][row] =
                (OVL_HAS_Z ? z - work->lo[2] : layout.row) + row - OVL_READ_BEFORE;
        fault = ovl_most(fault, ovl_take_row(work->pass, ovl_own_loops[s], s, uniforms, &layout, 0,
                                             area.hi[0] - area.lo[0], area.lo[0], (int)y, (int)z,
                                             uniforms->ovl_step + t));
    }
    return fault;
}
#endif

OVL_ENTRY void ovl_tiled(const ovl_pass *pass, ovl_patch patch, char *scratch,
                         ovl_control *findings, ovl_loop *const *loops) {
    ovl_sweep_tiled(pass, patch, scratch, findings);
}
