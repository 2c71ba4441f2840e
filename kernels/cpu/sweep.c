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
 * The library defines OVL_DEPTH; OVL_GATHERS, if a field has interleaved components;
 * OVL_STORED_AT_ONCE, the planes whose last rows are made in the buffer; OVL_BATCH_ROWS, the rows
 * that a step makes at a time; OVL_RING_ROWS; OVL_RINGS, the bytes of a cell in the rings before
 * each version's; OVL_SCRATCH_PITCH, the cells of a kept row; and OVL_SCRATCH_LEAD, those before
 * the patch's first column. */

typedef struct {
    const ovl_pass *pass;
    ovl_patch patch;
    ovl_uniforms uniforms;
    char *scratch;
    ovl_loop *const *loops;
    ovl_place (*places)[OVL_VERSION_COUNT]; /* in the first step, the last, and those between */
} ovl_march;

static const int ovl_rings[] = OVL_RINGS;

OVL_INLINE long long ovl_in_buffer(const ovl_march *march, int f, int y) {
    const long long *stride = march->pass->field[f].stride;
    return y * stride[1] + march->patch.lo[0] * stride[0];
}

/* Rows in a buffer have the tile's numbers. Those in a ring have the numbers of their step. */
enum { OVL_OF_TILE, OVL_OF_THIS_STEP, OVL_OF_STEP_BEFORE, OVL_OF_NO_STEP };

OVL_INLINE int ovl_is_gathered(int f) {
    return ovl_fields[f].interleave > 1 && ovl_fields[f].role != OVL_IS_TEMPORARY;
}

/* A version in step t, from the patch's first column. What a step finds is what the one before
 * left. A plane that never changes and is gathered has a ring to itself, in which rows stay put. */
OVL_INLINE ovl_place ovl_place_of(const ovl_march *march, int v, int t) {
    const int f = ovl_versions[v].field, is_constant = ovl_fields[f].last == f;
    const ovl_buffers *buffers = &march->pass->field[f];
    t -= v == f;
    if (!ovl_is_gathered(f) && (t == 0 || is_constant))
        return (ovl_place){(char *)buffers->from + ovl_in_buffer(march, f, 0), buffers->stride[1],
                           OVL_OF_TILE};
    if (OVL_STORED_AT_ONCE >> f & 1 && v == ovl_fields[f].last && t == march->pass->steps &&
        buffers->to)
        return (ovl_place){buffers->to + ovl_in_buffer(march, f, 0), buffers->stride[1],
                           OVL_OF_TILE};
    const long bytes = ovl_fields[f].bytes, before = ovl_rings[v];
    return (ovl_place){march->scratch + before * OVL_RING_ROWS * OVL_SCRATCH_PITCH +
                           OVL_SCRATCH_LEAD * bytes,
                       OVL_SCRATCH_PITCH * bytes,
                       is_constant ? OVL_OF_NO_STEP
                       : v == f    ? OVL_OF_STEP_BEFORE
                                   : OVL_OF_THIS_STEP};
}

OVL_INLINE long ovl_number(const ovl_march *march, long numbering, int t, int y) {
    if (numbering == OVL_OF_TILE)
        return y;
    const int first = march->patch.lo[1] - OVL_DEPTH * OVL_NORTH; /* no step reads above it */
    t = numbering == OVL_OF_NO_STEP ? 0 : t - (numbering == OVL_OF_STEP_BEFORE);
    return (unsigned)(y - first + (OVL_DEPTH - t) * OVL_RING_SHIFT) % OVL_RING_ROWS;
}

OVL_INLINE char *ovl_row(const ovl_march *march, int v, int t, int y) {
    const ovl_place place = ovl_place_of(march, v, t);
    return place.first + ovl_number(march, place.numbering, t, y) * place.pitch;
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

OVL_OUTLINED void ovl_visit_row_points(const ovl_march *march, int v, int kind, int t, int y,
                                       ovl_patch area) {
    const int f = ovl_versions[v].field;
    ovl_visit_row(march->pass, f, kind, march->uniforms.ovl_step + t,
                  ovl_row(march, v, t, y) - (long)march->patch.lo[0] * ovl_fields[f].bytes,
                  area.lo[0], area.hi[0], 1, y, 0);
}

OVL_INLINE void ovl_add_row(const ovl_march *march, int s, int y, const double *terms,
                            ovl_totals *totals) {
    const ovl_patch own = ovl_within_tile(march->pass, march->patch, 0);
    if (y >= own.lo[1] && y < own.hi[1])
        ovl_add_terms(totals, s, terms + (own.lo[0] - march->patch.lo[0]), own.hi[0] - own.lo[0]);
}

/* No patch of this sweep depends on the end of a periodic axis, if positions matter. */
OVL_INLINE int ovl_update(const ovl_march *march, int s, int t, int y, long from, long to) {
    const ovl_uniforms *uniforms = &march->uniforms;
    const int x = march->patch.lo[0];
    const long long *first = uniforms->ovl_first, step = uniforms->ovl_step + t;
#if OVL_APART
    ovl_layout layout;
    layout.places = march->places[t == 1 ? 0 : t == march->pass->steps ? 1 : 2];
    OVL_UNROLLED
    for (int numbering = 0; numbering < OVL_NUMBERINGS; numbering++) {
        OVL_UNROLLED
        for (int row = 0; row < OVL_READ_ROWS; row++)
            layout.numbers[numbering][row] =
                ovl_number(march, numbering, t, y + row - OVL_READ_NORTH);
    }
    if (!ovl_stages[s].boxed)
        return march->loops[s](uniforms, &layout, from, to, first[0] + x, first[1] + y, 0, step);
    return ovl_take_row(march->pass, march->loops[s], s, uniforms, &layout, from, to, x, y, 0,
                        step);
#else
#define OVL_ROW_AT(march, v, dy) ovl_row(march, v, t, y + (dy))
    ovl_row_pointers pointers;
    OVL_POINT(pointers, s, OVL_ROW_AT, march)
    return ovl_update_row(s, uniforms, &pointers, from, to, first[0] + x, first[1] + y, 0, step);
#endif
}

OVL_OUTLINED void ovl_make_row(const ovl_march *march, int s, int t, int y, ovl_totals *totals,
                               ovl_control *findings) {
    const ovl_stage_traits *stage = &ovl_stages[s];
    const ovl_patch patch = march->patch;
    const ovl_patch made = ovl_grow(ovl_cone(patch, march->pass->steps - t), stage->later);
    if (y < made.lo[1] || y >= made.hi[1])
        return;
    ovl_note_fault(findings, &march->uniforms,
                   ovl_update(march, s, t, y, made.lo[0] - patch.lo[0], made.hi[0] - patch.lo[0]));
    if (!stage->sourced && stage->total < 0)
        return;
    OVL_BY_FIELD
    for (int f = 0; f < OVL_FIELD_COUNT; f++) {
        if (OVL_SOURCED && stage->sourced >> f & 1)
            ovl_visit_row_points(march, stage->of[f].out, OVL_SOURCES_OF, t, y, made);
        if (stage->total >= 0 && stage->of[f].out >= 0)
            ovl_add_row(march, s, y, (const double *)ovl_row(march, stage->of[f].out, t, y),
                        totals);
    }
}

/* Interleaved components come into the rings as if a step 0 had made them. */
OVL_OUTLINED void ovl_gather_row(const ovl_march *march, int y) {
    const int steps = march->pass->steps;
    OVL_BY_FIELD
    for (int f = 0; f < OVL_FIELD_COUNT; f++) {
        const ovl_field_traits *field = &ovl_fields[f];
        const ovl_patch needed = ovl_grow(ovl_cone(march->patch, steps - 1),
                                          OVL_STAGED || steps > 1 ? field->needs : field->reads);
        if (!ovl_is_gathered(f) || y < needed.lo[1] || y >= needed.hi[1])
            continue;
        const ovl_buffers *buffers = &march->pass->field[f];
        const long x = needed.lo[0] - march->patch.lo[0];
        ovl_copy_row(ovl_row(march, f, 1, y) + x * field->bytes, field->bytes,
                     buffers->from + ovl_in_buffer(march, f, y) + x * buffers->stride[0],
                     buffers->stride[0], field->bytes, needed.hi[0] - needed.lo[0]);
    }
}

/* All stages of step t have made the row. */
OVL_OUTLINED void ovl_finish_row(const ovl_march *march, int t, int y, ovl_control *findings) {
    const ovl_patch patch = march->patch;
    if (y < patch.lo[1])
        return;
    if (march->pass->tested)
        ovl_note_change(findings, t, ovl_row_change(march, t, y));
    if (!OVL_PROBED && t < march->pass->steps)
        return;
    OVL_BY_FIELD
    for (int f = 0; f < OVL_FIELD_COUNT; f++) {
        const int last = ovl_fields[f].last;
        char *to = march->pass->field[f].to;
        if (OVL_PROBED >> f & 1)
            ovl_visit_row_points(march, last, OVL_PROBES_OF, t, y, patch);
        if (ovl_fields[f].role <= OVL_REMEMBERS && !(OVL_STORED_AT_ONCE >> f & 1) &&
            t == march->pass->steps && to)
            ovl_copy_row(to + ovl_in_buffer(march, f, y), march->pass->field[f].stride[0],
                         ovl_row(march, last, t, y), ovl_fields[f].bytes, ovl_fields[f].bytes,
                         patch.hi[0] - patch.lo[0]);
    }
}

/* The rows that the patch reads and writes in the next batch come from memory while the steps
 * compute: each step asks for its share. */
OVL_INLINE void ovl_prefetch(const ovl_march *march, int t, int y) {
    const int steps = march->pass->steps;
    const ovl_patch cone = ovl_cone(march->patch, steps);
    OVL_BY_FIELD
    for (int f = 0; f < OVL_FIELD_COUNT; f++) {
        if (ovl_fields[f].role == OVL_IS_TEMPORARY ||
            (ovl_is_gathered(f) && ovl_fields[f].first != f))
            continue;
        const ovl_buffers *buffers = &march->pass->field[f];
        const long bytes = (long)ovl_fields[f].bytes * ovl_fields[f].interleave,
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
    ovl_place places[3][OVL_VERSION_COUNT];
    const ovl_march march = {pass, patch, ovl_uniforms_of(pass), scratch, loops, places};
    OVL_ROLLED
    for (int i = 0; OVL_APART && i < 3 * OVL_VERSION_COUNT; i++) {
        const int which = i / OVL_VERSION_COUNT, v = i % OVL_VERSION_COUNT;
        places[which][v] = ovl_place_of(&march, v, which == 1 ? pass->steps : 1 + which / 2);
    }
    const ovl_patch cone = ovl_cone(patch, pass->steps);
    ovl_bins bins;
    ovl_totals totals;
    ovl_start_totals(&totals, bins);
    for (int top = cone.lo[1], rows; top < cone.hi[1]; top += rows) {
        rows = ovl_least(OVL_BATCH_ROWS, cone.hi[1] - top);
        for (int y = top; OVL_GATHERS && y < top + rows; y++)
            ovl_gather_row(&march, y);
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
