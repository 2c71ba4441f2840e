/* The CPU's fast sweep. It marches once through a patch, along the last axis. The slices that it
 * reads let step 1 make as many further back, which let step 2 make some behind those, and so on. A
 * step keeps only the slices that the next one still needs, so all but the first read and the last
 * write stay in cache. Earlier steps cover a wider area: one reach more on each side for each step
 * still to come. In a step of several stages, each stage is such a link.
 *
 * The library defines OVL_BATCH, the slices that a step makes at a time; and OVL_TAKES_WALLS,
 * without which no patch's values depend on a wall. */

/* An area's cells in slice n, of those that a centring has. */
OVL_INLINE ovl_patch ovl_slice(const ovl_march *march, ovl_patch area, int centring, int n) {
    area = ovl_layer(area, OVL_MARCH_AXIS, n);
    return OVL_TAKES_WALLS ? ovl_within_walls(march->pass, area, centring, 0) : area;
}

OVL_OUTLINED double ovl_slice_change(const ovl_march *march, int t, int n) {
    double total = 0;
    OVL_BY_FIELD
    for (int f = 0; f < OVL_FIELD_COUNT; f++) {
        const ovl_patch own = ovl_within_tile(
            march->pass, ovl_layer(march->patch, OVL_MARCH_AXIS, n), ovl_fields[f].centring);
        OVL_EACH_ROW (y, z, own)
            total += ovl_change(f, ovl_row(march, f, t, y, z),
                                ovl_row(march, ovl_fields[f].last, t, y, z),
                                own.lo[0] - march->patch.lo[0], own.hi[0] - march->patch.lo[0]);
    }
    return total;
}

OVL_OUTLINED void ovl_visit_slice(const ovl_march *march, int v, int kind, int t, ovl_patch area) {
    const int f = ovl_versions[v].field;
    area = ovl_clip(area, march->pass->points[f][kind].area);
    OVL_EACH_ROW (y, z, area)
        ovl_visit_row(march->pass, f, kind, march->uniforms.ovl_step + t,
                      ovl_row(march, v, t, y, z) - (long)march->patch.lo[0] * ovl_fields[f].bytes,
                      area.lo[0], area.hi[0], 1, (int)y, (int)z);
}

/* What the patch reads and writes in the next batch comes from memory while the steps compute. With
 * each row, a step asks for one part of a row. Over all steps the parts come in the order of their
 * addresses. It asks for every `stride`th field, from field f on. */
OVL_INLINE void ovl_prefetch(const ovl_march *march, int f, int stride, int t, long y, long z) {
    const int steps = march->pass->steps, lag = steps * OVL_AHEAD;
    const ovl_patch patch = march->patch, cone = ovl_cone(patch, steps);
    const int parts = OVL_HAS_Z ? OVL_DEPTH : steps; /* short rows cannot afford to divide */
    unsigned part = t - 1;
    if (OVL_HAS_Z) {
        part = part * (cone.hi[1] - cone.lo[1]) + ((int)y - cone.lo[1]);
        y = cone.lo[1] + (int)(part / parts);
        part %= parts;
    }
    const int stores = !OVL_HAS_Z || (y >= patch.lo[1] && y < patch.hi[1]);
    OVL_BY_FIELD
    for (; f < OVL_FIELD_COUNT; f += stride) {
        if (ovl_fields[f].role == OVL_IS_TEMPORARY ||
            (ovl_fields[f].interleave > 1 && ovl_fields[f].first != f))
            continue;
        const ovl_buffers *buffers = &march->pass->field[f];
        const long bytes = (long)ovl_fields[f].bytes * ovl_fields[f].interleave,
                   lines = (cone.hi[0] - cone.lo[0]) * bytes / OVL_LINE + 2;
        const long share = (lines + parts - 1) / parts;
        const long long first = ovl_in_buffer(march, f, y, z) + part * share * OVL_LINE;
        const char *in = buffers->from + first + (cone.lo[0] - patch.lo[0]) * bytes;
        for (long line = 0; line < share; line++) {
            __builtin_prefetch(in + line * OVL_LINE, 0, 2);
            if (ovl_fields[f].role != OVL_IS_INPUT && buffers->to && stores)
                __builtin_prefetch(buffers->to + first - lag * buffers->stride[OVL_MARCH_AXIS] +
                                       line * OVL_LINE,
                                   1, 2);
        }
    }
}

/* A stage's rows, as it goes through a slice. No patch of this sweep depends on the end of a
 * periodic axis, if positions matter. */
#if OVL_APART
typedef ovl_layout ovl_cursor;

OVL_INLINE void ovl_start(const ovl_march *march, int s, int t, ovl_patch made, ovl_cursor *at) {
    at->places = march->places[t == 1 ? 0 : t == march->pass->steps ? 1 : 2];
    at->row = made.lo[1] - march->patch.lo[1];
    OVL_UNROLLED
    for (int numbering = 0; numbering < OVL_NUMBERINGS; numbering++) {
        OVL_UNROLLED
        for (int row = 0; row < OVL_READ_ROWS; row++)
            at->numbers[numbering][row] =
                ovl_number(march, numbering, t, made.lo[OVL_MARCH_AXIS] + row - OVL_READ_BEFORE);
    }
}

OVL_INLINE int ovl_update(const ovl_march *march, int s, int t, ovl_cursor *at, long from, long to,
                          int y, int z) {
    const ovl_uniforms *uniforms = &march->uniforms;
    const int x = march->patch.lo[0];
    const long long *first = uniforms->ovl_first, step = uniforms->ovl_step + t;
    const int fault = ovl_stages[s].boxed ? ovl_take_row(march->pass, march->loops[s], s, uniforms,
                                                         at, from, to, x, y, z, step)
                                          : march->loops[s](uniforms, at, from, to, first[0] + x,
                                                            first[1] + y, first[2] + z, step);
    at->row++;
    return fault;
}
#else
typedef struct {
    ovl_row_pointers pointers;
    long next_pitch[OVL_FIELD_COUNT];
} ovl_cursor;

OVL_INLINE void ovl_start(const ovl_march *march, int s, int t, ovl_patch made, ovl_cursor *at) {
#define OVL_ROW_AT(march, v, ahead)                                                                \
    ovl_row(march, v, t, made.lo[1] + (OVL_HAS_Z ? 0 : (ahead)), made.lo[2] + (ahead))
    *at = (ovl_cursor){0};
    OVL_POINT(at->pointers, s, OVL_ROW_AT, march)
    OVL_UNROLLED
    for (int f = 0; f < OVL_FIELD_COUNT; f++) {
        at->pointers.pitch[f] = ovl_place_of(march, f, t).row_pitch;
        at->next_pitch[f] = ovl_place_of(march, ovl_fields[f].last, t).row_pitch;
    }
}

OVL_INLINE int ovl_update(const ovl_march *march, int s, int t, ovl_cursor *at, long from, long to,
                          int y, int z) {
    const ovl_uniforms *uniforms = &march->uniforms;
    const long long *first = uniforms->ovl_first;
    ovl_row_pointers *p = &at->pointers;
    const int fault = ovl_update_row(s, uniforms, p, from, to, first[0] + march->patch.lo[0],
                                     first[1] + y, first[2] + z, uniforms->ovl_step + t);
    OVL_UNROLLED
    for (int f = 0; OVL_HAS_Z && f < OVL_FIELD_COUNT; f++) {
        OVL_UNROLLED
        for (int row = 0; row < OVL_READ_ROWS; row++)
            p->rows[f][row] = (const char *)p->rows[f][row] + p->pitch[f];
        p->remembered[f] = (const char *)p->remembered[f] + p->pitch[ovl_fields[f].source];
        p->next[f] = (char *)p->next[f] + at->next_pitch[f];
    }
    return fault;
}
#endif

/* Stage s takes its turn in step t, when the first step's slices have come as far as `front`. */
OVL_OUTLINED void ovl_make_slice(const ovl_march *march, int s, int t, int front,
                                 ovl_totals *totals, ovl_control *findings) {
    const ovl_stage_traits *stage = &ovl_stages[s];
    const ovl_pass *pass = march->pass;
    const ovl_patch patch = march->patch;
    const ovl_patch area = stage->total >= 0
                               ? ovl_within_tile(pass, patch, stage->centring)
                               : ovl_grow(ovl_cone(patch, pass->steps - t), stage->later);
    const ovl_patch made =
        ovl_slice(march, area, stage->centring, front - t * OVL_AHEAD + stage->row);
    if (ovl_is_empty(made))
        return;
#if OVL_TAKES_WALLS
    ovl_set_slice_ghosts(march, s, t, made);
#endif
    ovl_cursor cursor;
    ovl_start(march, s, t, made, &cursor);
    /* The stages of a volume share the prefetches, which go a row at a time. */
    const ovl_patch rows = OVL_HAS_Z ? ovl_cone(patch, pass->steps) : made;
    int fault = 0;
    for (int y = rows.lo[1]; y < (OVL_HAS_Z ? rows.hi[1] : rows.lo[1] + 1); y++) {
        if (OVL_HAS_Z)
            ovl_prefetch(march, s, OVL_STAGE_COUNT, t, y, front + OVL_BATCH);
        if (y >= made.lo[1] && y < made.hi[1])
            fault = ovl_most(fault, ovl_update(march, s, t, &cursor, made.lo[0] - patch.lo[0],
                                               made.hi[0] - patch.lo[0], y, made.lo[2]));
    }
    ovl_note_fault(findings, &march->uniforms, fault);
    if (!stage->sourced && stage->total < 0)
        return;
    OVL_BY_FIELD
    for (int f = 0; f < OVL_FIELD_COUNT; f++) {
        const int out = stage->of[f].out;
        if (OVL_SOURCED && stage->sourced >> f & 1)
            ovl_visit_slice(march, out, OVL_SOURCES_OF, t, made);
        if (stage->total >= 0 && out >= 0)
            OVL_EACH_ROW (y, z, made)
                ovl_add_terms(totals, s,
                              (const double *)ovl_row(march, out, t, y, z) + made.lo[0] -
                                  patch.lo[0],
                              made.hi[0] - made.lo[0]);
    }
}

/* These planes come into the rings as if a step 0 had made them. */
OVL_OUTLINED void ovl_gather_slice(const ovl_march *march, int n) {
    const int steps = march->pass->steps;
    OVL_BY_FIELD
    for (int f = 0; f < OVL_FIELD_COUNT; f++) {
        if (!ovl_is_gathered(f))
            continue;
        const ovl_field_traits *field = &ovl_fields[f];
        const ovl_buffers *buffers = &march->pass->field[f];
        const ovl_patch area =
            ovl_grow(ovl_cone(march->patch, steps - 1),
                     OVL_STAGED || OVL_TAKES_WALLS || steps > 1 ? field->needs : field->reads);
        const ovl_patch needed = ovl_slice(march, area, field->centring, n);
        const long x = needed.lo[0] - march->patch.lo[0];
        OVL_EACH_ROW (y, z, needed)
            ovl_copy_row(ovl_row(march, f, 1, y, z) + x * field->bytes, field->bytes,
                         buffers->from + ovl_in_buffer(march, f, y, z) + x * buffers->stride[0],
                         buffers->stride[0], field->bytes, needed.hi[0] - needed.lo[0]);
    }
}

/* All stages of step t have made slice n. */
OVL_OUTLINED void ovl_finish_slice(const ovl_march *march, int t, int n, ovl_control *findings) {
    const ovl_pass *pass = march->pass;
    if (n < march->patch.lo[OVL_MARCH_AXIS])
        return;
    if (pass->tested)
        ovl_note_change(findings, t, ovl_slice_change(march, t, n));
    if (!OVL_PROBED && t < pass->steps)
        return;
    OVL_BY_FIELD
    for (int f = 0; f < OVL_FIELD_COUNT; f++) {
        const ovl_field_traits *field = &ovl_fields[f];
        const ovl_patch own = ovl_slice(march, march->patch, field->centring, n);
        char *to = pass->field[f].to;
        if (OVL_PROBED >> f & 1)
            ovl_visit_slice(march, field->last, OVL_PROBES_OF, t, own);
        if (field->role <= OVL_REMEMBERS && !(OVL_STORED_AT_ONCE >> f & 1) && t == pass->steps &&
            to)
            OVL_EACH_ROW (y, z, own)
                ovl_copy_row(to + ovl_in_buffer(march, f, y, z), pass->field[f].stride[0],
                             ovl_row(march, field->last, t, y, z), field->bytes, field->bytes,
                             own.hi[0] - own.lo[0]);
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
    for (int first = cone.lo[OVL_MARCH_AXIS]; first < cone.hi[OVL_MARCH_AXIS]; first += OVL_BATCH) {
        const int end = ovl_least(first + OVL_BATCH, cone.hi[OVL_MARCH_AXIS]);
        for (int n = first; OVL_GATHERED && n < end; n++)
            ovl_gather_slice(&march, n);
        for (int t = 1; t <= pass->steps; t++)
            for (int n = first; n < end; n++) {
                if (!OVL_HAS_Z)
                    ovl_prefetch(&march, 0, 1, t, n + OVL_BATCH, 0);
                OVL_BY_FIELD
                for (int s = 0; s < OVL_STAGE_COUNT; s++)
                    ovl_make_slice(&march, s, t, n, &totals, findings);
                ovl_finish_slice(&march, t, n - t * OVL_AHEAD, findings);
            }
    }
    ovl_end_totals(&totals, pass);
}
