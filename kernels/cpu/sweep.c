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
 * OVL_SCRATCH_PITCH, the cells of a kept row; and OVL_SCRATCH_LEAD, those before the patch's first
 * column. */

typedef struct {
    const ovl_pass *pass;
    ovl_patch patch;
    ovl_uniforms uniforms;
    char *scratch;
    ovl_loop *const *loops;
} ovl_march;

static const int ovl_rings[] = OVL_RINGS;

OVL_INLINE long long ovl_in_buffer(const ovl_march *march, int f, int y) {
    const long long *stride = march->pass->field[f].stride;
    return y * stride[1] + march->patch.lo[0] * stride[0];
}

/* A version's rows in step t, from row y and the patch's first column on. What a step finds is what
 * the one before left. A step of one stage makes no more than the patch, so its last rows are
 * stored as they are made. */
OVL_INLINE void ovl_find_rows(const ovl_march *march, int v, int t, int y, int count,
                              const void **rows) {
    const int f = ovl_versions[v].field;
    const ovl_buffers *buffers = &march->pass->field[f];
    t -= v == f;
    const int is_input = t == 0 || ovl_fields[f].last == f;
    if (is_input || (!OVL_STAGED && t == march->pass->steps && buffers->to)) {
        const char *buffer = is_input ? buffers->from : buffers->to;
        OVL_UNROLLED
        for (int row = 0; row < count; row++)
            rows[row] = buffer + ovl_in_buffer(march, f, y + row);
        return;
    }
    const char *ring = march->scratch + (long)ovl_rings[v] * OVL_RING_ROWS * OVL_SCRATCH_PITCH;
    const int first = march->patch.lo[1] - OVL_DEPTH * OVL_NORTH; /* no step reads above it */
    OVL_UNROLLED
    for (int row = 0; row < count; row++) {
        const long kept =
            (unsigned)(y + row - first + (OVL_DEPTH - t) * OVL_RING_SHIFT) % OVL_RING_ROWS;
        rows[row] = ring + (kept * OVL_SCRATCH_PITCH + OVL_SCRATCH_LEAD) * ovl_fields[f].bytes;
    }
}

OVL_INLINE char *ovl_row(const ovl_march *march, int v, int t, int y) {
    const void *row;
    ovl_find_rows(march, v, t, y, 1, &row);
    return (char *)row;
}

OVL_OUTLINED double ovl_row_change(const ovl_march *march, int t, int y) {
    const ovl_patch own = ovl_within_tile(march->pass, march->patch, 0);
    if (y < own.lo[1] || y >= own.hi[1])
        return 0;
    const long from = own.lo[0] - march->patch.lo[0], to = own.hi[0] - march->patch.lo[0];
    double total = 0;
    OVL_BY_FIELD
    for (int f = 0; f < OVL_FIELD_COUNT; f++)
        total += ovl_change(f, ovl_row(march, f, t, y), ovl_row(march, ovl_fields[f].last, t, y),
                            from, to);
    return total;
}

OVL_OUTLINED void ovl_visit_points(const ovl_march *march, int v, int kind, int t, int y,
                                   ovl_patch area) {
    const int f = ovl_versions[v].field;
    ovl_visit_row(march->pass, f, kind, march->uniforms.ovl_step + t,
                  ovl_row(march, v, t, y) - (long)march->patch.lo[0] * ovl_fields[f].bytes,
                  area.lo[0], area.hi[0], 1, y);
}

OVL_INLINE void ovl_add_row(const ovl_march *march, int s, int y, const double *terms,
                            ovl_totals *totals) {
    const ovl_patch own = ovl_within_tile(march->pass, march->patch, 0);
    if (y >= own.lo[1] && y < own.hi[1])
        ovl_add_terms(totals, s, terms + (own.lo[0] - march->patch.lo[0]), own.hi[0] - own.lo[0]);
}

/* No patch of this sweep depends on the end of a periodic axis, if positions matter. */
OVL_INLINE int ovl_update(const ovl_march *march, const ovl_row_pointers *pointers, int s, int t,
                          int y, long from, long to) {
    const ovl_uniforms *uniforms = &march->uniforms;
    const int x = march->patch.lo[0];
    const long long *first = uniforms->ovl_first, step = uniforms->ovl_step + t;
    if (!OVL_APART)
        return ovl_update_row(s, uniforms, pointers, from, to, first[0] + x, first[1] + y, step);
    if (!ovl_stages[s].boxed)
        return march->loops[s](uniforms, pointers, from, to, first[0] + x, first[1] + y, step);
    return ovl_take_row(march->pass, march->loops[s], s, uniforms, pointers, from, to, x, y, step);
}

OVL_OUTLINED void ovl_make_row(const ovl_march *march, int s, int t, int y, ovl_totals *totals,
                               ovl_control *findings) {
    const ovl_stage_traits *stage = &ovl_stages[s];
    const ovl_patch patch = march->patch;
    const ovl_patch made = ovl_grow(ovl_cone(patch, march->pass->steps - t), stage->later);
    if (y < made.lo[1] || y >= made.hi[1])
        return;
    ovl_row_pointers pointers;
    OVL_BY_FIELD
    for (int f = 0; f < OVL_FIELD_COUNT; f++) {
        if (stage->of[f].in >= 0)
            ovl_find_rows(march, stage->of[f].in, t, y - OVL_READ_NORTH, OVL_READ_ROWS,
                          pointers.rows[f]);
        if (ovl_fields[f].role == OVL_REMEMBERS)
            pointers.remembered[f] = ovl_row(march, ovl_fields[f].source, t, y);
        if (stage->of[f].out >= 0)
            pointers.next[f] = ovl_row(march, stage->of[f].out, t, y);
    }
    ovl_note_fault(
        findings, &march->uniforms,
        ovl_update(march, &pointers, s, t, y, made.lo[0] - patch.lo[0], made.hi[0] - patch.lo[0]));
    if (!stage->sourced && stage->total < 0)
        return;
    OVL_BY_FIELD
    for (int f = 0; f < OVL_FIELD_COUNT; f++) {
        if (OVL_SOURCED && stage->sourced >> f & 1)
            ovl_visit_points(march, stage->of[f].out, OVL_SOURCES_OF, t, y, made);
        if (stage->total >= 0 && stage->of[f].out >= 0)
            ovl_add_row(march, s, y, (const double *)pointers.next[f], totals);
    }
}

/* All stages of step t have made the row. */
OVL_OUTLINED void ovl_finish_row(const ovl_march *march, int t, int y, ovl_control *findings) {
    const ovl_patch patch = march->patch;
    if (y < patch.lo[1])
        return;
    if (march->pass->tested)
        ovl_note_change(findings, t, ovl_row_change(march, t, y));
    OVL_BY_FIELD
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
    OVL_BY_FIELD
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

OVL_ENTRY void ovl_fast(const ovl_pass *pass, ovl_patch patch, char *scratch, ovl_control *findings,
                        ovl_loop *const *loops) {
    const ovl_march march = {pass, patch, ovl_uniforms_of(pass), scratch, loops};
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
                OVL_BY_FIELD
                for (int s = 0; s < OVL_STAGE_COUNT; s++)
                    ovl_make_row(&march, s, t, row + ovl_stages[s].row, &totals, findings);
                ovl_finish_row(&march, t, row, findings);
            }
    }
    ovl_end_totals(&totals, pass);
}
