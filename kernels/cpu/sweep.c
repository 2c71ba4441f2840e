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
 * The library defines OVL_DEPTH; OVL_BATCH_ROWS, the rows that a step makes at a time;
 * OVL_RING_ROWS; OVL_SCRATCH_PITCH, the cells of a kept row; OVL_SCRATCH_LEAD, those before the
 * patch's first column; OVL_BLOCK, the least width of a patch; and a cache line's size in bytes and
 * in cells, OVL_LINE and OVL_LINE_CELLS. */

typedef struct {
    const ovl_pass *pass;
    ovl_patch patch;
    ovl_uniforms uniforms;
    char *scratch;
} ovl_march;

/* A field's row y after t steps, from the patch's first column. */
OVL_INLINE char *ovl_row(const ovl_march *march, int f, int t, int y) {
    const ovl_buffers *buffers = &march->pass->field[f];
    const long long in_buffer = y * buffers->stride[1] + march->patch.lo[0] * buffers->stride[0];
    if (t == 0 || ovl_fields[f].role == OVL_IS_INPUT)
        return (char *)buffers->from + in_buffer;
    if (t == march->pass->steps && buffers->to)
        return buffers->to + in_buffer;
    const long before = (long)ovl_fields[f].before / 2 * OVL_RING_ROWS * OVL_SCRATCH_PITCH;
    const int first = march->patch.lo[1] - OVL_DEPTH * OVL_NORTH; /* no step reads above it */
    const long kept = (unsigned)(y - first + (OVL_DEPTH - t) * (OVL_NORTH + 1)) % OVL_RING_ROWS;
    return march->scratch + before +
           (kept * OVL_SCRATCH_PITCH + OVL_SCRATCH_LEAD) * ovl_fields[f].bytes;
}

OVL_INLINE double ovl_row_change(const ovl_row_pointers *pointers, long from, long to) {
    double total = 0;
#define OVL_ADD_ROW(f, T)                                                                          \
    {                                                                                              \
        const T *before = pointers->rows[f][OVL_NORTH], *after = pointers->next[f];                \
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

OVL_INLINE int ovl_update_block(const ovl_march *march, const ovl_row_pointers *pointers, int t,
                                int y, long from) {
    const ovl_uniforms *uniforms = &march->uniforms;
    const long long x0 = uniforms->ovl_first[0] + march->patch.lo[0],
                    y0 = uniforms->ovl_first[1] + y;
    int fault = 0;
    OVL_INDEPENDENT
    for (long i = 0; i < OVL_BLOCK; i++)
        fault = ovl_most(fault, ovl_rule(uniforms, pointers, from + i, x0 + from + i, y0,
                                         uniforms->ovl_step + t));
    return fault;
}

/* Blocks of a fixed length need no loop for a remainder. The first and the last overlap their
 * neighbours, so that the others store whole cache lines. */
OVL_INLINE int ovl_update_row(const ovl_march *march, const ovl_row_pointers *pointers, int t,
                              int y, long from, long to) {
    int fault = 0;
    for (long x = from;;) {
        fault = ovl_most(fault, ovl_update_block(march, pointers, t, y, x));
        if (x + OVL_BLOCK == to)
            return fault;
        x = (x + OVL_BLOCK) & -OVL_LINE_CELLS;
        x = x < to - OVL_BLOCK ? x : to - OVL_BLOCK;
    }
}

OVL_INLINE void ovl_make_row(const ovl_march *march, int t, int y, ovl_control *findings) {
    const ovl_patch patch = march->patch, made = ovl_cone(patch, march->pass->steps - t);
    if (y < made.lo[1])
        return;
    ovl_row_pointers pointers;
    OVL_UNROLLED
    for (int f = 0; f < OVL_FIELD_COUNT; f++) {
        OVL_UNROLLED
        for (int row = 0; row < OVL_ROWS; row++)
            pointers.rows[f][row] = ovl_row(march, f, t - 1, y + row - OVL_NORTH);
        pointers.next[f] = ovl_row(march, f, t, y);
    }
    const int fault =
        ovl_update_row(march, &pointers, t, y, made.lo[0] - patch.lo[0], made.hi[0] - patch.lo[0]);
    ovl_note_fault(findings, &march->uniforms, fault);
    const ovl_patch own = ovl_within_tile(march->pass, patch);
    if (march->pass->tested && y >= own.lo[1] && y < own.hi[1])
        ovl_note_change(
            findings, t,
            ovl_row_change(&pointers, own.lo[0] - patch.lo[0], own.hi[0] - patch.lo[0]));
}

/* The rows that the patch reads and writes in the next batch come from memory while the steps
 * compute: each step asks for its share. */
OVL_INLINE void ovl_prefetch(const ovl_march *march, int t, int y) {
    const int steps = march->pass->steps;
    const ovl_patch cone = ovl_cone(march->patch, steps);
    OVL_UNROLLED
    for (int f = 0; f < OVL_FIELD_COUNT; f++) {
        const long bytes = ovl_fields[f].bytes,
                   lines = (cone.hi[0] - cone.lo[0]) * bytes / OVL_LINE + 2;
        const long share = (lines + steps - 1) / steps, first = (t - 1) * share * OVL_LINE;
        const char *in =
            ovl_row(march, f, 0, y) + (cone.lo[0] - march->patch.lo[0]) * bytes + first;
        const char *out = ovl_row(march, f, steps, y - steps * OVL_SOUTH) + first;
        for (long line = 0; line < share; line++) {
            __builtin_prefetch(in + line * OVL_LINE, 0, 2);
            if (ovl_fields[f].role != OVL_IS_INPUT)
                __builtin_prefetch(out + line * OVL_LINE, 1, 2);
        }
    }
}

OVL_ENTRY void ovl_fast(const ovl_pass *pass, ovl_patch patch, const ovl_probe *probe,
                        char *scratch, ovl_control *findings) {
    const ovl_march march = {pass, patch, ovl_uniforms_of(pass), scratch};
    const ovl_patch cone = ovl_cone(patch, pass->steps);
    for (int top = cone.lo[1], rows; top < cone.hi[1]; top += rows) {
        rows = ovl_least(OVL_BATCH_ROWS, cone.hi[1] - top);
        for (int t = 1; t <= pass->steps; t++)
            for (int y = top; y < top + rows; y++) {
                ovl_prefetch(&march, t, y + rows);
                ovl_make_row(&march, t, y - t * OVL_SOUTH, findings);
            }
    }
}
