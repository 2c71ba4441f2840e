/* How both of the CPU's sweeps take a stage along a row.
 *
 * A small rule of one stage is inlined into each. For any other the library sets OVL_APART: each
 * stage's loop is then a function of its own, which only the tiled program has, and the code around
 * them is written once for all stages and planes. That takes a fraction of the time to compile.
 *
 * The library also defines OVL_BLOCK, a number of cells that fill whole vectors; and a cache line's
 * size in bytes and in cells, OVL_LINE and OVL_LINE_CELLS. */

#if OVL_APART
#define OVL_OUTLINED static __attribute__((noinline, unused))
#define OVL_BY_FIELD OVL_ROLLED
#else
#define OVL_OUTLINED OVL_INLINE
#define OVL_BY_FIELD OVL_UNROLLED
#endif

enum { OVL_VERSION_COUNT = sizeof ovl_versions / sizeof *ovl_versions, OVL_NUMBERINGS = 4 };

/* Where a version's rows lie, from column 0, and which of a layout's numberings they have. */
typedef struct {
    char *first;
    long pitch, numbering; /* along the axis of the march */
    long row_pitch;        /* within a slice */
} ovl_place;

/* The rows around one that is to be made. A stage's loop works out just the addresses it needs. */
typedef struct {
    const ovl_place *places;
    long numbers[OVL_NUMBERINGS][OVL_READ_ROWS];
    long row; /* within a slice, from the places' first */
} ovl_layout;

/* Columns from `from` up to `to`, all in the stage's boxes. Column 0 is at (x, y, z) in the grid.
 */
typedef int ovl_loop(const ovl_uniforms *uniforms, const ovl_layout *layout, long from, long to,
                     long long x, long long y, long long z, long long step);

OVL_INLINE char *ovl_address(const ovl_layout *layout, int v, int ahead) {
    const ovl_place *place = &layout->places[v];
    return place->first +
           layout->numbers[place->numbering][OVL_READ_BEFORE + ahead] * place->pitch +
           (OVL_HAS_Z ? layout->row * place->row_pitch : 0);
}

/* Fills in the pointers of stage s. AT(rows_of, v, ahead) gives a version's row, so far along the
 * axis of the march. */
#define OVL_POINT(pointers, s, AT, rows_of)                                                        \
    OVL_UNROLLED                                                                                   \
    for (int f = 0; f < OVL_FIELD_COUNT; f++) {                                                    \
        const ovl_use_traits *use = &ovl_stages[s].of[f];                                          \
        OVL_UNROLLED                                                                               \
        for (int row = 0; row < OVL_READ_ROWS; row++)                                              \
            (pointers).rows[f][row] =                                                              \
                use->in < 0 ? 0 : AT(rows_of, use->in, row - OVL_READ_BEFORE);                     \
        if (ovl_fields[f].role == OVL_REMEMBERS)                                                   \
            (pointers).remembered[f] = AT(rows_of, ovl_fields[f].source, 0);                       \
        if (use->out >= 0)                                                                         \
            (pointers).next[f] = AT(rows_of, use->out, 0);                                         \
    }

OVL_INLINE int ovl_update_cells(int s, const ovl_uniforms *uniforms,
                                const ovl_row_pointers *pointers, long from, long count,
                                long long x, long long y, long long z, long long step) {
    int fault = 0;
    OVL_INDEPENDENT
    for (long i = 0; i < count; i++)
        fault =
            ovl_most(fault, ovl_rule(s, uniforms, pointers, from + i, x + from + i, y, z, step, 1));
    return fault;
}

/* Whole blocks leave no remainder. The first and the last overlap their neighbours, so that the
 * others store whole cache lines. */
OVL_INLINE int ovl_update_row(int s, const ovl_uniforms *uniforms, const ovl_row_pointers *pointers,
                              long from, long to, long long x, long long y, long long z,
                              long long step) {
    int fault = 0;
    for (;;) {
        const long count = !OVL_APART && !OVL_HAS_Z     ? OVL_BLOCK
                           : to - from < OVL_BLOCK      ? to - from
                           : from % OVL_LINE_CELLS != 0 ? OVL_BLOCK
                                                        : (to - from) & -OVL_BLOCK;
        fault =
            ovl_most(fault, ovl_update_cells(s, uniforms, pointers, from, count, x, y, z, step));
        if (from + count == to)
            return fault;
        from = (from + count) & -OVL_LINE_CELLS;
        from = from < to - OVL_BLOCK ? from : to - OVL_BLOCK;
    }
}

/* Outside its boxes a stage does no more than this. */
OVL_OUTLINED void ovl_keep_cells(int s, const ovl_layout *layout, long from, long to) {
    OVL_ROLLED
    for (int f = 0; f < OVL_FIELD_COUNT; f++) {
        const ovl_use_traits *use = &ovl_stages[s].of[f];
        if (use->out < 0)
            continue;
        const int kept = ovl_fields[f].role == OVL_REMEMBERS ? ovl_fields[f].source : use->in;
        const long first = from * ovl_fields[f].bytes, bytes = (to - from) * ovl_fields[f].bytes;
        char *next = ovl_address(layout, use->out, 0) + first;
        if (kept >= 0)
            __builtin_memcpy(next, ovl_address(layout, kept, 0) + first, bytes);
        else
            __builtin_memset(next, 0, bytes);
    }
}

/* Cuts the columns where they meet the end of a periodic axis or the side of a box, so that the
 * loop tests for neither. Column 0 is at (x, y, z) in the tile. Returns a fault. */
OVL_OUTLINED int ovl_take_row(const ovl_pass *pass, ovl_loop *loop, int s,
                              const ovl_uniforms *uniforms, const ovl_layout *layout, long from,
                              long to, int x, int y, int z, long long step) {
    const ovl_stage_traits *stage = &ovl_stages[s];
    const long long gy = ovl_wrap(uniforms, 1, pass->first[1] + y), row = gy - pass->first[1];
    const long long gz = ovl_wrap(uniforms, 2, pass->first[2] + z), slice = gz - pass->first[2];
    int fault = 0;
    for (long count; from < to; from += count) {
        const long long gx = ovl_wrap(uniforms, 0, pass->first[0] + x + from);
        const long long column = gx - pass->first[0];
        count = to - from;
        if (OVL_WRAPS & 1 && (gx < 0 || gx + count > pass->cells[0]))
            count = gx < 0 || gx >= pass->cells[0] ? 1 : pass->cells[0] - gx;
        int inside = !stage->boxed;
        OVL_ROLLED
        for (int b = 0; b < stage->box_count; b++) {
            const ovl_patch *box = &pass->boxes[stage->first_box + b];
            if (row < box->lo[1] || row >= box->hi[1] || column >= box->hi[0] ||
                (OVL_HAS_Z && (slice < box->lo[2] || slice >= box->hi[2])))
                continue;
            const long long side = column < box->lo[0] ? box->lo[0] : box->hi[0];
            count = side - column < count ? side - column : count;
            inside |= column >= box->lo[0];
        }
        if (inside)
            fault = ovl_most(fault,
                             loop(uniforms, layout, from, from + count, gx - from, gy, gz, step));
        else
            ovl_keep_cells(s, layout, from, from + count);
    }
    return fault;
}

/* The strides are in bytes. */
OVL_OUTLINED void ovl_copy_row(char *to, long to_stride, const char *from, long from_stride,
                               int bytes, long count) {
#define OVL_COPY_EACH(size)                                                                        \
    for (long x = 0; x < count; x++)                                                               \
    __builtin_memcpy(to + x * to_stride, from + x * from_stride, size)
    if (to_stride == bytes && from_stride == bytes)
        __builtin_memcpy(to, from, count > 0 ? count * bytes : 0);
    else if (bytes == 8)
        OVL_COPY_EACH(8);
    else if (bytes == 4)
        OVL_COPY_EACH(4);
    else
        OVL_COPY_EACH(1);
}

OVL_OUTLINED void ovl_add_terms(ovl_totals *totals, int s, const double *terms, long count) {
#define OVL_ADD_TERMS(n)                                                                           \
    if (s == (n) && ovl_stages[n].total >= 0) {                                                    \
        ovl_totals own = *totals;                                                                  \
        for (long x = 0; x < count; x++)                                                           \
            ovl_add_to_total(&own, n, terms[x], 1);                                                \
        *totals = own;                                                                             \
    }
    OVL_STAGES(OVL_ADD_TERMS)
}

/* The squared change of a plane in part of a row, if it evolves. */
OVL_OUTLINED double ovl_change(int f, const char *before, const char *after, long from, long to) {
    if (ovl_fields[f].role != OVL_EVOLVES)
        return 0;
    ovl_sum sum = 0;
#define OVL_HAS_TYPE(g, T) | 1 << ovl_fields[g].type
    const int types = 0 OVL_EVOLVING(OVL_HAS_TYPE);
#define OVL_ADD_SQUARES(code, T)                                                                   \
    if (types >> (code)&1 && ovl_fields[f].type == (code))                                         \
        _Pragma("omp simd reduction(+ : sum)") for (long x = from; x < to; x++) {                  \
            const ovl_sum change =                                                                 \
                (ovl_sum)((const T *)after)[x] - (ovl_sum)((const T *)before)[x];                  \
            sum += change * change;                                                                \
        }
    OVL_ADD_SQUARES(OVL_F64, double)
    OVL_ADD_SQUARES(OVL_F32, float)
    OVL_ADD_SQUARES(OVL_I64, long long)
    OVL_ADD_SQUARES(OVL_I32, int)
    OVL_ADD_SQUARES(OVL_U8, unsigned char)
    return sum;
}
