/* Between the sweeps and the user's text: checked reads and checked outputs. Where the offsets are
 * known and every path assigns, the compiler drops the checks. */

typedef struct {
    const ovl_uniforms *ovl_pass;
    const ovl_row_pointers *pointers;
    ovl_index column;
    long long ovl_x, ovl_y, ovl_step;
    int fault;
#define OVL_OUTPUT(f, T)                                                                           \
    T next_##f;                                                                                    \
    int assigned_##f;
    OVL_EVOLVING(OVL_OUTPUT)
} ovl_cell;

OVL_INLINE int ovl_is_within(int f, long long dx, long long dy) {
    const ovl_field_traits *field = &ovl_fields[f];
    if (dy < -field->reads[1][0] || dy > field->reads[1][1])
        return 0;
    const signed char *farthest = field->rows[OVL_MOST_REACH + dy];
    return dx >= -farthest[0] && dx <= farthest[1];
}

#define OVL_READER(f, T)                                                                           \
    OVL_INLINE T ovl_read_##f(ovl_cell *cell, long long dx, long long dy) {                        \
        if (ovl_is_within(f, dx, dy))                                                              \
            return OVL_AT(T, cell->pointers, f, cell->column + (ovl_index)dx, (ovl_index)dy);      \
        cell->fault = ovl_most(cell->fault, OVL_PAST_REACH + (f));                                 \
        return 0;                                                                                  \
    }
OVL_FIELDS(OVL_READER)

/* The `|` refuses an offset that is no integer. */
#define OVL_READ(f, dx, dy) ovl_read_##f(ovl_here, (dx) | 0, (dy) | 0)

/* For arithmetic on OVL_INTEGERs. The remainder has the sign of the divisor. */
typedef long long ovl_wide;
#define OVL_MODULO(a, b) (((ovl_wide)((a) % (b)) + (b)) % (b))

OVL_INLINE void ovl_expect(ovl_cell *cell, int holds, int fault) {
    if (cell && !holds)
        cell->fault = ovl_most(cell->fault, fault);
}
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

/* NAME_next is the first of these before a plain `=`, and the second anywhere else. */
#define OVL_ACCESSORS(f, T)                                                                        \
    OVL_INLINE T *ovl_assign_##f(ovl_cell *cell) {                                                 \
        cell->assigned_##f = 1;                                                                    \
        return &cell->next_##f;                                                                    \
    }                                                                                              \
    OVL_INLINE T *ovl_use_##f(ovl_cell *cell) {                                                    \
        if (!cell->assigned_##f)                                                                   \
            cell->fault = ovl_most(cell->fault, OVL_USED_EARLY + (f));                             \
        return &cell->next_##f;                                                                    \
    }
OVL_EVOLVING(OVL_ACCESSORS)

#define OVL_PLACE(cell)                                                                            \
    const long long x = (cell)->ovl_x, y = (cell)->ovl_y, step = (cell)->ovl_step,                 \
                    nx = (cell)->ovl_pass->ovl_cells[0], ny = (cell)->ovl_pass->ovl_cells[1];

/* On the GPU the user's names must not meet those of CUDA or of the sweeps. */
#ifdef __CUDACC__
namespace ovl_user {
OVL_INLINE void ovl_text(ovl_cell *ovl_here);
}
using ovl_user::ovl_text;
#define OVL_USER_BEGIN namespace ovl_user {
#define OVL_USER_END }
/* Without this, one constant of the prelude could not be made from another. */
#define const_ovl_value constexpr
#else
OVL_INLINE void ovl_text(ovl_cell *ovl_here);
#define OVL_USER_BEGIN
#define OVL_USER_END
#define const_ovl_value const
#endif

OVL_INLINE int ovl_rule(const ovl_uniforms *uniforms, const ovl_row_pointers *pointers,
                        ovl_index column, long long x, long long y, long long step) {
    ovl_cell cell = {uniforms, pointers, column, x, y, step};
    ovl_text(&cell);
#define OVL_REMEMBER(f, T)                                                                         \
    if (ovl_fields[f].role == OVL_REMEMBERS)                                                       \
        ((T *)pointers->next[f])[column] = OVL_AT(T, pointers, ovl_fields[f].source, column, 0);
    OVL_CHANGING(OVL_REMEMBER)
#define OVL_DELIVER(f, T)                                                                          \
    ((T *)pointers->next[f])[column] = cell.next_##f;                                              \
    cell.fault = ovl_most(cell.fault, cell.assigned_##f ? 0 : OVL_UNASSIGNED + (f));
    OVL_EVOLVING(OVL_DELIVER)
    return cell.fault;
}
