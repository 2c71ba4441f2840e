/* What kernels know of a rule, on either device. lib/rule/rule.h explains the terms. Before this
 * file the library defines:
 * - `real`, and `ovl_sum`, the type in which changes are added up;
 * - lists of (index, type): OVL_FIELDS, the planes in memory; OVL_EVOLVING; OVL_VERSIONS, of those
 *   that are kept; OVL_PARAMETERS; and OVL_TABLES;
 * - OVL_ARRAYS, of (first plane, type, components), and OVL_STAGES, of indices;
 * - the tables below, with their lengths;
 * - OVL_GRID_AXES, and OVL_SWEPT_AXES, which is 2 for a line too;
 * - a step's reach, OVL_WEST, OVL_EAST, OVL_NORTH, OVL_SOUTH, OVL_BELOW and OVL_ABOVE, and the
 *   greatest of a stage, OVL_READ_WEST and so on;
 * - OVL_CENTRING, OVL_STAGED, OVL_PROBED, OVL_SOURCED, OVL_BOOLS, OVL_FLUSHES, OVL_SELECTS and
 *   OVL_TOTAL_COUNT;
 * - OVL_WRAPS, a bit for each periodic axis, if positions matter; and OVL_LAPS;
 * - OVL_MOST_REFLECTIONS, how many walls of one axis a read may meet;
 * - the values of ovl_type and ovl_wall.
 * The user's text comes last, so all names here that it can see start with ovl_. */

#define OVL_HAS_Z (OVL_SWEPT_AXES > 2)
/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared */
#define OVL_EACH_AXIS(a)                                                                           \
    OVL_UNROLLED                                                                                   \
    for (int a = 0; (a) < OVL_SWEPT_AXES; (a)++)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef int ovl_widths[OVL_SWEPT_AXES][2];

typedef struct {
    int role, type, bytes;
    int source; /* the plane that this one remembers */
    int centring;
    int first;      /* plane of its field */
    int interleave; /* planes that share its cells in memory */
    int last;       /* version */
    int steady;     /* an input of the whole step, so not even its frame alternates */
    ovl_widths reads, ghosts, needs;
} ovl_field_traits;

/* For each dy from the least possible: how far west and east, or -1 if not at all. */
typedef signed char ovl_rows[2 * OVL_MOST_REACH + 1][2];

typedef struct {
    int field, top, row, kept;
    int before[2];
    ovl_widths ghosts;
    ovl_rows rows;
} ovl_version_traits;

/* What a stage does with a plane. */
typedef struct {
    int in, out;
    ovl_widths ghosts, needs;
    /* As ovl_rows, for each dz and dy from the least that a stage reads. */
    signed char rows[OVL_READ_BELOW + 1 + OVL_READ_ABOVE][OVL_READ_NORTH + 1 + OVL_READ_SOUTH][2];
} ovl_use_traits;

typedef struct {
    int harmless; /* at any position, outside its boxes too */
    int row, centring;
    int boxed, first_box, box_count;
    int total, operation; /* the first is -1 for a stage of the step itself */
    unsigned sourced;
    ovl_widths later;
    ovl_use_traits of[OVL_FIELD_COUNT];
} ovl_stage_traits;

#ifdef __CUDACC__
#define OVL_INLINE static __device__ __forceinline__
#define OVL_ENTRY extern "C" __global__
#define OVL_UNROLLED _Pragma("unroll")
#define OVL_ROLLED _Pragma("unroll 1")
#define OVL_TABLE static constexpr
#else
#define OVL_INLINE static inline __attribute__((always_inline))
/* The loops are vectorised only if the user's helpers are inlined into them. */
#define OVL_ENTRY __attribute__((flatten, visibility("default")))
#define OVL_UNROLLED _Pragma("GCC unroll 64")
#define OVL_ROLLED _Pragma("GCC unroll 1")
#ifdef __clang__
#define OVL_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define OVL_INDEPENDENT _Pragma("GCC ivdep")
#endif
#define OVL_TABLE static const
#endif

OVL_TABLE ovl_field_traits ovl_fields[] = OVL_FIELD_TRAITS;
OVL_TABLE ovl_version_traits ovl_versions[] = OVL_VERSION_TRAITS;
OVL_TABLE ovl_stage_traits ovl_stages[] = OVL_STAGE_TRAITS;

/* Sweeps march along the last axis. A stage reads so many rows or slices there: before its own, and
 * in all. */
enum {
    OVL_MARCH_AXIS = OVL_SWEPT_AXES - 1,
    OVL_READ_BEFORE = OVL_HAS_Z ? +OVL_READ_BELOW : +OVL_READ_NORTH,
    OVL_READ_ROWS = OVL_READ_BEFORE + 1 + (OVL_HAS_Z ? +OVL_READ_ABOVE : +OVL_READ_SOUTH)
};

OVL_INLINE int ovl_least(int a, int b) {
    return a < b ? a : b;
}

OVL_INLINE int ovl_most(int a, int b) {
    return a > b ? a : b;
}

/* What stays the same during a pass. As a local copy it lives in registers. */
typedef struct {
    long long ovl_step, ovl_first[OVL_MOST_AXES], ovl_cells[OVL_MOST_AXES];
#define OVL_DECLARE(n, T) T ovl_number_##n;
    OVL_PARAMETERS(OVL_DECLARE)
#define OVL_DECLARE_TABLE(n, T) ovl_array ovl_table_##n;
    OVL_TABLES(OVL_DECLARE_TABLE)
} ovl_uniforms;

OVL_INLINE ovl_uniforms ovl_uniforms_of(const ovl_pass *pass) {
#define OVL_FETCH(n, T) (T) pass->control->numbers[n],
#define OVL_FETCH_TABLE(n, T) pass->tables[n],
    const ovl_uniforms uniforms = {pass->control->step + pass->offset,
                                   {pass->first[0], pass->first[1], pass->first[2]},
                                   {pass->cells[0], pass->cells[1], pass->cells[2]},
                                   OVL_PARAMETERS(OVL_FETCH) OVL_TABLES(OVL_FETCH_TABLE)};
    return uniforms;
}

/* Where each field's values lie, for a row of cells to update, from its column 0. */
typedef struct {
#ifdef __CUDACC__
    const void *row[OVL_FIELD_COUNT];
    int pitch, slice_pitch;
    const struct ovl_profiles *profiles = nullptr; /* see profiles.cuh */
#else
    const void *rows[OVL_FIELD_COUNT][OVL_READ_ROWS]; /* along the axis of the march */
    long pitch[OVL_FIELD_COUNT];                      /* in bytes, within a slice */
#endif
    const void *remembered[OVL_FIELD_COUNT]; /* the source of such a plane, as the step found it */
    void *next[OVL_FIELD_COUNT];
} ovl_row_pointers;

#ifdef __CUDACC__
typedef int ovl_index;
#define OVL_AT(T, pointers, f, column, dy, dz)                                                     \
    ((const T *)(pointers)->row[f])[(OVL_HAS_Z ? (dz) * (pointers)->slice_pitch : 0) +             \
                                    (dy) * (pointers)->pitch + (column)]
#else
typedef long ovl_index;
#if OVL_HAS_Z
#define OVL_AT(T, pointers, f, column, dy, dz)                                                     \
    ((const T *)((const char *)(pointers)->rows[f][OVL_READ_BELOW + (dz)] +                        \
                 (dy) * (pointers)->pitch[f]))[column]
#else
#define OVL_AT(T, pointers, f, column, dy, dz)                                                     \
    ((const T *)(pointers)->rows[f][OVL_READ_NORTH + (dy)])[column]
#endif
#endif

/* Stage s for one cell: its column in the row, its global place, and its step's number. Outside
 * its boxes a stage keeps the cell's values. Returns a fault, or 0.
 *
 * The fused sweep also runs a stage beside its boxes, and drops the result. With no branch, a
 * thread's cells share what they have in common. */
enum { OVL_OUT_OF_BOXES, OVL_IN_BOXES, OVL_BESIDE_BOXES };
OVL_INLINE int ovl_rule(int s, const ovl_uniforms *uniforms, const ovl_row_pointers *pointers,
                        ovl_index column, long long x, long long y, long long z, long long step,
                        int in_boxes);

/* For a cell of the grid, in the tile's coordinates. */
OVL_INLINE int ovl_is_in_boxes(const ovl_pass *pass, int s, int x, int y, int z) {
    int inside = !ovl_stages[s].boxed;
    OVL_UNROLLED
    for (int b = 0; b < ovl_stages[s].box_count; b++) {
        const ovl_patch *box = &pass->boxes[ovl_stages[s].first_box + b];
        inside |= (x >= box->lo[0]) & (x < box->hi[0]) & (y >= box->lo[1]) & (y < box->hi[1]) &
                  (!OVL_HAS_Z | ((z >= box->lo[2]) & (z < box->hi[2])));
    }
    return inside;
}

/* A halo may lie across the end of a periodic axis. */
OVL_INLINE long long ovl_wrap(const ovl_uniforms *uniforms, int axis, long long global) {
    const long long cells = uniforms->ovl_cells[axis];
    OVL_UNROLLED
    for (int lap = 0; lap < OVL_LAPS * (OVL_WRAPS >> axis & 1); lap++)
        global = global < 0 ? global + cells : global >= cells ? global - cells : global;
    return global;
}

OVL_INLINE ovl_patch ovl_grow(ovl_patch area, const ovl_widths widths) {
    OVL_EACH_AXIS (a) {
        area.lo[a] -= widths[a][0];
        area.hi[a] += widths[a][1];
    }
    return area;
}

OVL_INLINE ovl_patch ovl_clip(ovl_patch area, ovl_patch other) {
    OVL_EACH_AXIS (a) {
        area.lo[a] = ovl_most(area.lo[a], other.lo[a]);
        area.hi[a] = ovl_least(area.hi[a], other.hi[a]);
    }
    return area;
}

OVL_INLINE int ovl_is_empty(ovl_patch area) {
    return area.lo[0] >= area.hi[0] || area.lo[1] >= area.hi[1] ||
           (OVL_HAS_Z && area.lo[2] >= area.hi[2]);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declared */
#define OVL_FIRST_Z(area) (OVL_HAS_Z ? (area).lo[2] : 0)
#define OVL_END_Z(area) (OVL_HAS_Z ? (area).hi[2] : 1)
#define OVL_EACH_ROW(y, z, area)                                                                   \
    for (ovl_index z = OVL_FIRST_Z(area); (z) < OVL_END_Z(area); (z)++)                            \
        for (ovl_index y = (area).lo[1]; (y) < (area).hi[1]; (y)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The patch with the cells around it on which `steps` steps depend. */
OVL_INLINE ovl_patch ovl_cone(ovl_patch patch, int steps) {
    const ovl_patch cone = {{patch.lo[0] - steps * OVL_WEST, patch.lo[1] - steps * OVL_NORTH,
                             patch.lo[2] - steps * OVL_BELOW},
                            {patch.hi[0] + steps * OVL_EAST, patch.hi[1] + steps * OVL_SOUTH,
                             patch.hi[2] + steps * OVL_ABOVE}};
    return cone;
}

/* The index past the last value of that centring, if the tile ends at a wall. */
OVL_INLINE int ovl_end(const ovl_pass *pass, int centring, int axis) {
    return pass->size[axis] + (centring >> axis & 1);
}

/* Cuts off what lies more than `ghosts` behind a wall; or all of that, if it is null. */
OVL_INLINE ovl_patch ovl_within_walls(const ovl_pass *pass, ovl_patch area, int centring,
                                      const ovl_widths ghosts) {
    OVL_EACH_AXIS (a) {
        if (pass->wall[a][0])
            area.lo[a] = ovl_most(area.lo[a], ghosts ? -ghosts[a][0] : 0);
        if (pass->wall[a][1])
            area.hi[a] =
                ovl_least(area.hi[a], ovl_end(pass, centring, a) + (ghosts ? ghosts[a][1] : 0));
    }
    return area;
}

/* The least i64, negated, wraps. */
OVL_INLINE long long ovl_with_sign(int negated, long long value) {
    return negated ? (long long)-(unsigned long long)value : value;
}

/* Not for an i64, which it would round. */
OVL_INLINE double ovl_get(int type, const void *cell) {
    return type == OVL_F64   ? *(const double *)cell
           : type == OVL_F32 ? (double)*(const float *)cell
           : type == OVL_I32 ? (double)*(const int *)cell
                             : (double)*(const unsigned char *)cell;
}

/* The least i32, negated, wraps. */
OVL_INLINE void ovl_put(int type, void *cell, double value) {
    if (type == OVL_F64)
        *(double *)cell = value;
    else if (type == OVL_F32)
        *(float *)cell = (float)value;
    else if (type == OVL_I64)
        *(long long *)cell = (long long)value;
    else if (type == OVL_I32)
        *(int *)cell = (int)(long long)value;
    else
        *(unsigned char *)cell = (unsigned char)value;
}

/* Rounded as the type's own arithmetic would. */
OVL_INLINE double ovl_scale(int type, double factor, double value, double addend) {
    return type == OVL_F32 ? (double)((float)factor * (float)value + (float)addend)
                           : factor * value + addend;
}

/* Where column 0 of a row of a wall's frame would lie. */
OVL_INLINE const char *ovl_in_frame(const ovl_pass *pass, const ovl_boundary *wall,
                                    long long parity, int y, int z) {
    return pass->frames + wall->origin + parity * wall->odd + y * wall->pitch +
           (OVL_HAS_Z ? z * wall->slice_pitch : 0);
}

/* The part of a patch that counts in sums. Ghosts and the values on a high seam are another's. */
OVL_INLINE ovl_patch ovl_within_tile(const ovl_pass *pass, ovl_patch area, int centring) {
    OVL_EACH_AXIS (a) {
        area.lo[a] = ovl_most(area.lo[a], 0);
        area.hi[a] = ovl_least(area.hi[a], ovl_end(pass, pass->wall[a][1] ? centring : 0, a));
    }
    return area;
}

/* Within a sweep, a fault has a bit for each table that was overrun above its own bits. Those are
 * cheaper to gather than the greatest of their numbers. */
enum { OVL_FAULT_BITS = 8 };

OVL_INLINE long long ovl_dated(const ovl_uniforms *uniforms, int fault) {
    int table = -1;
    for (int tables = fault >> OVL_FAULT_BITS; tables; tables /= 2)
        table++;
    return OVL_DATED(table < 0 ? fault : OVL_PAST_TABLE + table, uniforms->ovl_step);
}

/* Adds one thread's findings to a control. On the GPU a warp's lanes call the first together. */
#ifdef __CUDACC__
OVL_INLINE double ovl_warp_sum(double value) { /* in lane 0 */
    OVL_UNROLLED
    for (int distance = 16; distance; distance /= 2)
        value += __shfl_down_sync(~0u, value, distance);
    return value;
}
OVL_INLINE void ovl_note_change(ovl_control *control, int t, double sum) {
    sum = ovl_warp_sum(sum);
    if (threadIdx.x % 32 == 0)
        atomicAdd(&control->sums[t - 1], sum);
}
OVL_INLINE void ovl_note_fault(ovl_control *control, const ovl_uniforms *uniforms, int fault) {
    if (fault)
        atomicMax(&control->alarms.fault, ovl_dated(uniforms, fault));
}
#else
OVL_INLINE void ovl_note_change(ovl_control *control, int t, double sum) {
    control->sums[t - 1] += sum;
}
OVL_INLINE void ovl_note_fault(ovl_control *control, const ovl_uniforms *uniforms, int fault) {
    if (fault && ovl_dated(uniforms, fault) > control->alarms.fault)
        control->alarms.fault = ovl_dated(uniforms, fault);
}
#endif
