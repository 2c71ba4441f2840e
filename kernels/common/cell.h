/* Between the sweeps and the user's text: checked reads and checked outputs. Where the offsets are
 * known and every path assigns, the compiler drops the checks. */

typedef struct {
    const ovl_uniforms *ovl_pass;
    const ovl_row_pointers *pointers;
    ovl_index column;
    long long ovl_x, ovl_y, ovl_z, ovl_step;
    int fault, past_tables; /* the second: a bit for each */
    int partial;            /* see ovl_drop */
    unsigned unchecked_tables;
#define OVL_OUTPUT(f, T, components)                                                               \
    T next_##f[components];                                                                        \
    int assigned_##f[components];
    OVL_ARRAYS(OVL_OUTPUT)
} ovl_cell;

/* The checks have few branches, with which a loop over components compiles twice as slowly.
 * `holds` is 0 or 1. */
OVL_INLINE int ovl_expect(ovl_cell *cell, int holds, int fault) {
    if (cell)
        cell->fault = ovl_most(cell->fault, fault & (holds - 1));
    return holds;
}

/* For a stage that keeps only some of its text's outputs. What only the others need is not read,
 * and is no fault. */
OVL_INLINE void ovl_drop(ovl_cell *cell, unsigned planes, unsigned checked_tables) {
    cell->partial = 1;
    cell->unchecked_tables = ~checked_tables;
#define OVL_EXCUSE(f, T, components)                                                               \
    OVL_UNROLLED                                                                                   \
    for (int c = 0; c < (components); c++)                                                         \
        cell->assigned_##f[c] = planes >> ((f) + c) & 1;
    OVL_ARRAYS(OVL_EXCUSE)
}

/* Always 0. A compiler that knew it might find the dropped code undefined, as where a reciprocal
 * becomes an int, and take the whole stage to be unreachable. */
OVL_INLINE int ovl_unread(const ovl_cell *cell) {
    return cell->partial & (cell->ovl_pass->ovl_cells[0] < 0);
}

OVL_INLINE int ovl_is_within(int s, int f, long long dx, long long dy, long long dz) {
    const int near = (dy >= -OVL_READ_NORTH) & (dy <= OVL_READ_SOUTH) & (dz >= -OVL_READ_BELOW) &
                     (dz <= OVL_READ_ABOVE);
    const signed char *farthest =
        ovl_stages[s].of[f].rows[OVL_READ_BELOW + dz * near][OVL_READ_NORTH + dy * near];
    return near & (dx >= -farthest[0]) & (dx <= farthest[1]);
}

OVL_INLINE int ovl_component(ovl_cell *cell, int f, int components, long long c) {
    return ovl_expect(cell, (c >= 0) & (c < components), OVL_PAST_COMPONENTS + f) * (int)c;
}

/* Registers have no index, so an offset from the data selects among all that it may be. */
#if OVL_SELECTS && (defined OVL_FUSED || defined OVL_SINGLE)
template <class T>
OVL_INLINE T ovl_select_read(const ovl_cell *cell, int s, int plane, int dx, int dy, int dz) {
    constexpr int TALL = OVL_READ_NORTH + 1 + OVL_READ_SOUTH;
    T value = 0;
#pragma unroll
    for (int row = 0; row < TALL * (OVL_READ_BELOW + 1 + OVL_READ_ABOVE); row++) {
        const int j = row % TALL - OVL_READ_NORTH, k = row / TALL - OVL_READ_BELOW;
#pragma unroll
        for (int i = -OVL_READ_WEST; i <= OVL_READ_EAST; i++) {
            const T one = ovl_is_within(s, plane, i, j, k)
                              ? OVL_AT(T, cell->pointers, plane, cell->column + i, j, k)
                              : value;
            value = (dx == i) & (dy == j) & (dz == k) ? one : value;
        }
    }
    return value;
}
#define OVL_VALUE_AT(T, plane, dx, dy, dz)                                                         \
    ovl_select_read<T>(cell, s, plane, (int)(dx), (int)(dy), (int)(dz))
#else
#define OVL_VALUE_AT(T, plane, dx, dy, dz)                                                         \
    OVL_AT(T, cell->pointers, plane, cell->column + (ovl_index)(dx), (ovl_index)(dy),              \
           (ovl_index)(dz))
#endif

/* NAME_next is ovl_assign before a plain `=`, and ovl_use anywhere else. */
#define OVL_ACCESSORS(f, T, components)                                                            \
    OVL_INLINE T ovl_read_##f(ovl_cell *cell, int s, long long c, long long dx, long long dy,      \
                              long long dz) {                                                      \
        const int plane = (f) + ovl_component(cell, f, components, c);                             \
        const int within = ovl_is_within(s, plane, dx, dy, dz);                                    \
        ovl_expect(cell, within | cell->partial, OVL_PAST_REACH + plane);                          \
        if (within)                                                                                \
            return OVL_VALUE_AT(T, plane, dx, dy, dz);                                             \
        return (T)ovl_unread(cell);                                                                \
    }                                                                                              \
    OVL_INLINE T *ovl_assign_##f(ovl_cell *cell, long long c) {                                    \
        const int component = ovl_component(cell, f, components, c);                               \
        cell->assigned_##f[component] = 1;                                                         \
        return &cell->next_##f[component];                                                         \
    }                                                                                              \
    OVL_INLINE T *ovl_use_##f(ovl_cell *cell, long long c) {                                       \
        const int component = ovl_component(cell, f, components, c);                               \
        ovl_expect(cell, cell->assigned_##f[component], OVL_USED_EARLY + (f) + component);         \
        return &cell->next_##f[component];                                                         \
    }
OVL_ARRAYS(OVL_ACCESSORS)

#ifdef __CUDACC__
#define OVL_LOAD(values, index, within) load_fixed((values) + ((within) ? (index) : 0))
#else
/* gcc would copy the loop for each branch that is the same along a row, so there is none. But
 * elements that follow the cells are better loaded under a mask than gathered. */
#ifdef __AVX2__
#define OVL_FOLLOWS_CELLS(index) __builtin_constant_p((index)-cell->ovl_x)
#else
#define OVL_FOLLOWS_CELLS(index) 0
#endif
#define OVL_LOAD(values, index, within)                                                            \
    (OVL_FOLLOWS_CELLS(index) ? ((within) ? (values)[index] : 0)                                   \
                              : (values)[(index) & -(long long)(within)])
#endif

#ifdef OVL_PROFILES
#define OVL_TRY_PROFILE(n, T)                                                                      \
    if (T value; axis >= 0 && cell->pointers->profiles &&                                          \
                 cell->pointers->profiles->read(n, *table, index, axis,                            \
                                                index - (axis == 2 ? cell->ovl_z                   \
                                                         : axis    ? cell->ovl_y                   \
                                                                   : cell->ovl_x),                    \
                                                cell->column, cell->past_tables, value))           \
        return value;
#else
#define OVL_TRY_PROFILE(n, T)
#endif

/* `axis` is a profile's, or else negative. */
#define OVL_TABLE_READER(n, T)                                                                     \
    OVL_INLINE T ovl_element_##n(ovl_cell *cell, long long index, int axis) {                      \
        if (cell->unchecked_tables >> (n)&1)                                                       \
            return (T)ovl_unread(cell);                                                            \
        const ovl_array *table = &cell->ovl_pass->ovl_table_##n;                                   \
        OVL_TRY_PROFILE(n, T)                                                                      \
        const int within = (unsigned long long)index < (unsigned long long)table->count;           \
        cell->past_tables |= 1 << (n) & (within - 1);                                              \
        return OVL_LOAD((const T *)table->values, index, within);                                  \
    }
OVL_TABLES(OVL_TABLE_READER)

/* The `|` refuses an index that is no integer. */
#define OVL_READ_AT(f, c, dx, dy, dz)                                                              \
    ovl_read_##f(ovl_here, OVL_STAGE, (c) | 0, (dx) | 0, (dy) | 0, (dz) | 0)
#define OVL_AXIS(cell, name, axis)                                                                 \
    const long long name = (cell)->ovl_##name, n##name = (cell)->ovl_pass->ovl_cells[axis];
#if OVL_GRID_AXES == 1
#define OVL_READ(f, c, dx) OVL_READ_AT(f, c, dx, 0, 0)
#define OVL_POSITION(cell) OVL_AXIS(cell, x, 0)
#elif OVL_GRID_AXES == 2
#define OVL_READ(f, c, dx, dy) OVL_READ_AT(f, c, dx, dy, 0)
#define OVL_POSITION(cell) OVL_AXIS(cell, x, 0) OVL_AXIS(cell, y, 1)
#else
#define OVL_READ(f, c, dx, dy, dz) OVL_READ_AT(f, c, dx, dy, dz)
#define OVL_POSITION(cell) OVL_AXIS(cell, x, 0) OVL_AXIS(cell, y, 1) OVL_AXIS(cell, z, 2)
#endif
#define OVL_PLACE(cell) OVL_POSITION(cell) const long long step = (cell)->ovl_step;

/* For arithmetic on OVL_INTEGERs. The remainder has the sign of the divisor. */
typedef long long ovl_wide;
#define OVL_MODULO(a, b) (((ovl_wide)((a) % (b)) + (b)) % (b))

OVL_INLINE ovl_wide ovl_modulo(ovl_cell *cell, ovl_wide a, ovl_wide b) {
    ovl_expect(cell, b != 0, OVL_UNDEFINED);
    const ovl_wide rest = a % (b ? b : 1);
    return rest && (rest ^ b) < 0 ? rest + b : rest;
}
OVL_INLINE ovl_wide ovl_shift_right(ovl_cell *cell, ovl_wide a, ovl_wide b) {
    ovl_expect(cell, b >= 0, OVL_UNDEFINED);
    return a >> (b < 0 || b > 63 ? 63 : b);
}
OVL_INLINE ovl_wide ovl_shift_left(ovl_cell *cell, ovl_wide a, ovl_wide b) {
    const ovl_wide result = b > 63 ? 0 : (ovl_wide)((unsigned long long)a << (b & 63));
    ovl_expect(cell, ovl_shift_right(cell, result, b) == a, OVL_OVERFLOWS);
    return result;
}
/* The result in f64 tells whether that in 64 bits has wrapped: they then differ by 2^64 or more. */
#define OVL_CHECKED(name, sign)                                                                    \
    OVL_INLINE ovl_wide name(ovl_cell *cell, ovl_wide a, ovl_wide b) {                             \
        const ovl_wide result = (ovl_wide)((unsigned long long)a sign(unsigned long long) b);      \
        const double error = ((double)a sign(double) b) - (double)result;                          \
        ovl_expect(cell, error > -1e18 && error < 1e18, OVL_OVERFLOWS);                            \
        return result;                                                                             \
    }
OVL_CHECKED(ovl_add, +)
OVL_CHECKED(ovl_subtract, -)
OVL_CHECKED(ovl_multiply, *)

#define OVL_DECLARE_TEXT(s) OVL_INLINE void ovl_text_##s(ovl_cell *ovl_here);

/* On the GPU the user's names must not meet those of CUDA or of the sweeps. */
#ifdef __CUDACC__
namespace ovl_user {
OVL_STAGES(OVL_DECLARE_TEXT)
}
#define OVL_TEXT(s) ovl_user::ovl_text_##s
#define OVL_USER_BEGIN namespace ovl_user {
#define OVL_USER_END }
/* Without this, one constant of the prelude could not be made from another. */
#define const_ovl_value constexpr
#else
OVL_STAGES(OVL_DECLARE_TEXT)
#define OVL_TEXT(s) ovl_text_##s
#define OVL_USER_BEGIN
#define OVL_USER_END
#define const_ovl_value const
#endif

/* The library defines OVL_OUTPUTS_s, a list of (plane, type, first plane) for each stage. */
#define OVL_KEEP(f, T, first)                                                                      \
    if (!runs)                                                                                     \
        cell.next_##first[(f) - (first)] =                                                         \
            stage->of[f].in < 0 ? 0 : OVL_AT(T, pointers, f, column, 0, 0);
#define OVL_CHECK(f, T, first)                                                                     \
    if (ovl_fields[f].role != OVL_REMEMBERS)                                                       \
        ovl_expect(&cell, cell.assigned_##first[(f) - (first)], OVL_UNASSIGNED + (f));
#if OVL_FLUSHES
#define OVL_FLUSH(f, T, first)                                                                     \
    if (stage->total < 0 && (T)0.5 != 0) {                                                         \
        T *value = &cell.next_##first[(f) - (first)];                                              \
        const T least = (T)(sizeof(T) == 4 ? 0x1p-126 : 0x1p-1022);                                \
        *value = (*value < least) & (*value > -least) ? 0 : *value;                                \
    }
#else
#define OVL_FLUSH(f, T, first)
#endif
#define OVL_TRUTH(f, T, first)                                                                     \
    if (OVL_BOOLS >> (f)&1)                                                                        \
        cell.next_##first[(f) - (first)] = cell.next_##first[(f) - (first)] != 0;
#define OVL_DELIVER(f, T, first)                                                                   \
    ((T *)pointers->next[f])[column] = ovl_fields[f].role == OVL_REMEMBERS                         \
                                           ? ((const T *)pointers->remembered[f])[column]          \
                                           : cell.next_##first[(f) - (first)];
#define OVL_DEFINE_STAGE(s)                                                                        \
    OVL_INLINE int ovl_stage_##s(const ovl_uniforms *uniforms, const ovl_row_pointers *pointers,   \
                                 ovl_index column, long long x, long long y, long long z,          \
                                 long long step, int in_boxes) {                                   \
        const ovl_stage_traits *stage = &ovl_stages[s];                                            \
        ovl_cell cell = {uniforms, pointers, column, x, y, z, step};                               \
        const int runs = !stage->boxed || (stage->box_count && in_boxes & OVL_IN_BOXES);           \
        if (runs || (in_boxes & OVL_BESIDE_BOXES && stage->harmless && stage->box_count)) {        \
            OVL_TEXT(s)(&cell);                                                                    \
            OVL_OUTPUTS_##s(OVL_CHECK) OVL_OUTPUTS_##s(OVL_FLUSH) OVL_OUTPUTS_##s(OVL_TRUTH)       \
        }                                                                                          \
        const int fault = cell.fault | cell.past_tables << OVL_FAULT_BITS;                         \
        OVL_OUTPUTS_##s(OVL_KEEP) OVL_OUTPUTS_##s(OVL_DELIVER) return runs ? fault : 0;            \
    }
OVL_STAGES(OVL_DEFINE_STAGE)

OVL_INLINE int ovl_rule(int s, const ovl_uniforms *uniforms, const ovl_row_pointers *pointers,
                        ovl_index column, long long x, long long y, long long z, long long step,
                        int in_boxes) {
#define OVL_CHOOSE(n)                                                                              \
    if (s == (n))                                                                                  \
        return ovl_stage_##n(uniforms, pointers, column, x, y, z, step, in_boxes);
    OVL_STAGES(OVL_CHOOSE)
    return 0;
}
