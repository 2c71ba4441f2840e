/* The CPU's fast sweep, over a patch whose values depend on no wall.
 *
 * It goes down the patch once. The rows that it reads let step 1 make as many further up, which let
 * step 2 make some above those, and so on. A step keeps only the rows that the next one still
 * needs, so all but the first read and the last write stay in cache. Earlier steps cover a wider
 * area: one reach more on each side for each step still to come.
 *
 * All steps keep a field's rows in one ring. A new row replaces the row of the step before that
 * has just passed out of its reach, which is likely to be in the first-level cache still.
 *
 * In a step of several stages, each stage is such a link. They run rows apart, so their rows must
 * lie further apart in the ring: OVL_RING_SHIFT, from one step to the next.
 *
 * The library defines OVL_DEPTH; OVL_BATCH_ROWS, the rows that a step makes at a time;
 * OVL_RING_ROWS; OVL_RINGS, the bytes of a cell in the rings before each version's;
 * OVL_SCRATCH_PITCH, the cells of a kept row; OVL_SCRATCH_LEAD, those before the
 * patch's first column; OVL_BLOCK, the least width of a patch; and a cache line's size in bytes and
 * in cells, OVL_LINE and OVL_LINE_CELLS. */

typedef struct {
    const ovl_pass *pass;
    ovl_patch patch;
    ovl_uniforms uniforms;
    char *scratch;
} ovl_march;

static const int ovl_rings[] = OVL_RINGS;

OVL_INLINE long long ovl_in_buffer(const ovl_march *march, int f, int y) {
    const long long *stride = march->pass->field[f].stride;
    return y * stride[1] + march->patch.lo[0] * stride[0];
}

/* A version's row y in step t, from the patch's first column. What a step finds is what the one
 * before left. A step of one stage makes no more than the patch, so its last rows are stored as
 * they are made. */
OVL_INLINE char *ovl_row(const ovl_march *march, int v, int t, int y) {
    const int f = ovl_versions[v].field;
    const ovl_buffers *buffers = &march->pass->field[f];
    t -= v == f;
    if (t == 0 || ovl_fields[f].last == f)
        return (char *)buffers->from + ovl_in_buffer(march, f, y);
    if (!OVL_STAGED && t == march->pass->steps && buffers->to)
        return buffers->to + ovl_in_buffer(march, f, y);
    const long before = (long)ovl_rings[v] * OVL_RING_ROWS * OVL_SCRATCH_PITCH;
    const int first = march->patch.lo[1] - OVL_DEPTH * OVL_NORTH; /* no step reads above it */
    const long kept = (unsigned)(y - first + (OVL_DEPTH - t) * OVL_RING_SHIFT) % OVL_RING_ROWS;
    return march->scratch + before +
           (kept * OVL_SCRATCH_PITCH + OVL_SCRATCH_LEAD) * ovl_fields[f].bytes;
}

OVL_INLINE double ovl_row_change(const ovl_march *march, int t, int y) {
    const ovl_patch own = ovl_within_tile(march->pass, march->patch, 0);
    if (y < own.lo[1] || y >= own.hi[1])
        return 0;
    const long from = own.lo[0] - march->patch.lo[0], to = own.hi[0] - march->patch.lo[0];
    double total = 0;
#define OVL_ADD_ROW(f, T)                                                                          \
    {                                                                                              \
        const T *before = (const T *)ovl_row(march, f, t, y);                                      \
        const T *after = (const T *)ovl_row(march, ovl_fields[f].last, t, y);                      \
        ovl_sum sum = 0;                                                                           \
        _Pragma("omp simd reduction(+ : sum)") for (long x = from; x < to; x++) {                  \
            const ovl_sum change = (ovl_sum)after[x] - (ovl_sum)before[x];                         \
            sum += change * change;                                                                \
        }                                                                                          \
        total += sum;                                                                              \
    }
    OVL_EVOLVING(OVL_ADD_ROW)
    return total;
}

OVL_INLINE int ovl_update_block(const ovl_march *march, const ovl_row_pointers *pointers, int s,
                                int t, int y, long from) {
    const ovl_uniforms *uniforms = &march->uniforms;
    const long long x0 = uniforms->ovl_first[0] + march->patch.lo[0],
                    y0 = uniforms->ovl_first[1] + y;
    const int x = march->patch.lo[0] + (int)from;
    int fault = 0;
    OVL_INDEPENDENT
    for (long i = 0; i < OVL_BLOCK; i++)
        fault = ovl_most(fault, ovl_rule(s, uniforms, pointers, from + i, x0 + from + i, y0,
                                         uniforms->ovl_step + t,
                                         ovl_is_in_boxes(march->pass, s, x + (int)i, y)));
    return fault;
}

/* Blocks of a fixed length need no loop for a remainder. The first and the last overlap their
 * neighbours, so that the others store whole cache lines. */
OVL_INLINE int ovl_update_row(const ovl_march *march, const ovl_row_pointers *pointers, int s,
                              int t, int y, long from, long to) {
    int fault = 0;
    for (long x = from;;) {
        fault = ovl_most(fault, ovl_update_block(march, pointers, s, t, y, x));
        if (x + OVL_BLOCK == to)
            return fault;
        x = (x + OVL_BLOCK) & -OVL_LINE_CELLS;
        x = x < to - OVL_BLOCK ? x : to - OVL_BLOCK;
    }
}

OVL_INLINE void ovl_visit_points(const ovl_march *march, int v, int kind, int t, int y,
                                 ovl_patch area) {
    const int f = ovl_versions[v].field;
    ovl_visit_row(march->pass, f, kind, march->uniforms.ovl_step + t,
                  ovl_row(march, v, t, y) - (long)march->patch.lo[0] * ovl_fields[f].bytes,
                  area.lo[0], area.hi[0], 1, y);
}

OVL_INLINE void ovl_add_row(const ovl_march *march, int s, int y, const double *terms,
                            ovl_totals *totals) {
    const ovl_patch own = ovl_within_tile(march->pass, march->patch, 0);
    for (int x = own.lo[0]; y >= own.lo[1] && y < own.hi[1] && x < own.hi[0]; x++)
        ovl_add_to_total(totals, s, terms[x - march->patch.lo[0]], 1);
}

OVL_INLINE void ovl_make_row(const ovl_march *march, int s, int t, int y, ovl_totals *totals,
                             ovl_control *findings) {
    const ovl_stage_traits *stage = &ovl_stages[s];
    const ovl_patch patch = march->patch;
    const ovl_patch made = ovl_grow(ovl_cone(patch, march->pass->steps - t), stage->later);
    if (y < made.lo[1] || y >= made.hi[1])
        return;
    ovl_row_pointers pointers;
    OVL_UNROLLED
    for (int f = 0; f < OVL_FIELD_COUNT; f++) {
        OVL_UNROLLED
        for (int row = 0; row < OVL_READ_ROWS && stage->of[f].in >= 0; row++)
            pointers.rows[f][row] = ovl_row(march, stage->of[f].in, t, y + row - OVL_READ_NORTH);
        if (ovl_fields[f].role == OVL_REMEMBERS)
            pointers.remembered[f] = ovl_row(march, ovl_fields[f].source, t, y);
        if (stage->of[f].out >= 0)
            pointers.next[f] = ovl_row(march, stage->of[f].out, t, y);
    }
    ovl_note_fault(findings, &march->uniforms,
                   ovl_update_row(march, &pointers, s, t, y, made.lo[0] - patch.lo[0],
                                  made.hi[0] - patch.lo[0]));
    OVL_UNROLLED
    for (int f = 0; f < OVL_FIELD_COUNT; f++) {
        if (stage->sourced >> f & 1)
            ovl_visit_points(march, stage->of[f].out, OVL_SOURCES_OF, t, y, made);
        if (stage->total >= 0 && stage->of[f].out >= 0)
            ovl_add_row(march, s, y, (const double *)pointers.next[f], totals);
    }
}

/* All stages of step t have made the row. */
OVL_INLINE void ovl_finish_row(const ovl_march *march, int t, int y, ovl_control *findings) {
    const ovl_patch patch = march->patch;
    if (y < patch.lo[1])
        return;
    if (march->pass->tested)
        ovl_note_change(findings, t, ovl_row_change(march, t, y));
    OVL_UNROLLED
    for (int f = 0; f < OVL_FIELD_COUNT; f++) {
        const int last = ovl_fields[f].last;
        char *to = march->pass->field[f].to;
        if (OVL_PROBED >> f & 1)
            ovl_visit_points(march, last, OVL_PROBES_OF, t, y, patch);
        if (ovl_fields[f].role <= OVL_REMEMBERS && (OVL_STAGED || last == f) &&
            t == march->pass->steps && to)
            __builtin_memcpy(to + ovl_in_buffer(march, f, y), ovl_row(march, last, t, y),
                             (long)(patch.hi[0] - patch.lo[0]) * ovl_fields[f].bytes);
    }
}

/* The rows that the patch reads and writes in the next batch come from memory while the steps
 * compute: each step asks for its share. */
OVL_INLINE void ovl_prefetch(const ovl_march *march, int t, int y) {
    const int steps = march->pass->steps;
    const ovl_patch cone = ovl_cone(march->patch, steps);
    OVL_UNROLLED
    for (int f = 0; f < OVL_FIELD_COUNT; f++) {
        if (ovl_fields[f].role == OVL_IS_TEMPORARY)
            continue;
        const ovl_buffers *buffers = &march->pass->field[f];
        const long bytes = ovl_fields[f].bytes,
                   lines = (cone.hi[0] - cone.lo[0]) * bytes / OVL_LINE + 2;
        const long share = (lines + steps - 1) / steps, first = (t - 1) * share * OVL_LINE;
        const char *in = buffers->from + ovl_in_buffer(march, f, y) +
                         (cone.lo[0] - march->patch.lo[0]) * bytes + first;
        for (long line = 0; line < share; line++) {
            __builtin_prefetch(in + line * OVL_LINE, 0, 2);
            if (ovl_fields[f].role != OVL_IS_INPUT && buffers->to)
                __builtin_prefetch(buffers->to + ovl_in_buffer(march, f, y - steps * OVL_SOUTH) +
                                       first + line * OVL_LINE,
                                   1, 2);
        }
    }
}

OVL_ENTRY void ovl_fast(const ovl_pass *pass, ovl_patch patch, char *scratch,
                        ovl_control *findings) {
    const ovl_march march = {pass, patch, ovl_uniforms_of(pass), scratch};
    const ovl_patch cone = ovl_cone(patch, pass->steps);
    ovl_bins bins;
    ovl_totals totals;
    ovl_start_totals(&totals, bins);
    for (int top = cone.lo[1], rows; top < cone.hi[1]; top += rows) {
        rows = ovl_least(OVL_BATCH_ROWS, cone.hi[1] - top);
        for (int t = 1; t <= pass->steps; t++)
            for (int y = top; y < top + rows; y++) {
                const int row = y - t * OVL_SOUTH;
                ovl_prefetch(&march, t, y + rows);
#define OVL_MAKE(s) ovl_make_row(&march, s, t, row + ovl_stages[s].row, &totals, findings);
                OVL_STAGES(OVL_MAKE)
                ovl_finish_row(&march, t, row, findings);
            }
    }
    ovl_end_totals(&totals, pass);
}
