/* The CPU's entry to the tiled sweep, and the stages' loops that rows.c describes. */

#if OVL_APART
/* Stores cannot change the local copies. */
#define OVL_DEFINE_LOOP(s)                                                                         \
    static __attribute__((flatten)) int ovl_loop_##s(                                              \
        const ovl_uniforms *shared, const ovl_row_pointers *given, long from, long to,             \
        long long x, long long y, long long step) {                                                \
        if (ovl_stages[s].boxed && !ovl_stages[s].box_count)                                       \
            return 0;                                                                              \
        const ovl_uniforms uniforms = *shared;                                                     \
        const ovl_row_pointers pointers = *given;                                                  \
        return ovl_update_row(s, &uniforms, &pointers, from, to, x, y, step);                      \
    }
OVL_STAGES(OVL_DEFINE_LOOP)

#define OVL_LIST_LOOP(s) ovl_loop_##s,
static ovl_loop *const ovl_own_loops[] = {OVL_STAGES(OVL_LIST_LOOP)};

OVL_ENTRY ovl_loop *const *ovl_loops(void) {
    return ovl_own_loops;
}

OVL_OUTLINED int ovl_update_area(const ovl_workspace *work, const ovl_uniforms *uniforms, int s,
                                 int t, ovl_patch area) {
    ovl_row_pointers pointers;
    int fault = 0;
    for (int y = area.lo[1]; y < area.hi[1]; y++) {
        OVL_EACH_FIELD(f) {
            const ovl_use_traits *use = &ovl_stages[s].of[f];
            const long pitch = (long)work->pitch * ovl_fields[f].bytes;
            if (use->in >= 0) {
                const char *top = ovl_local(work, use->in, t, area.lo[0], y - OVL_READ_NORTH);
                for (int row = 0; row < OVL_READ_ROWS; row++)
                    pointers.rows[f][row] = top + row * pitch;
            }
            if (use->out >= 0) {
                pointers.remembered[f] = ovl_local(work, ovl_fields[f].source, t, area.lo[0], y);
                pointers.next[f] = ovl_local(work, use->out, t, area.lo[0], y);
            }
        }
        fault = ovl_most(fault, ovl_take_row(work->pass, ovl_own_loops[s], s, uniforms, &pointers,
                                             0, area.hi[0] - area.lo[0], area.lo[0], y,
                                             uniforms->ovl_step + t));
    }
    return fault;
}
#endif

OVL_ENTRY void ovl_tiled(const ovl_pass *pass, ovl_patch patch, char *scratch,
                         ovl_control *findings, ovl_loop *const *loops) {
    ovl_sweep_tiled(pass, patch, scratch, findings);
}
