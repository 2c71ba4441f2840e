/* What kernels know of a rule, on either device. Before this file the library defines:
 * - `real`, and `ovl_sum`, the type in which changes are added up;
 * - the lists OVL_FIELDS, OVL_CHANGING, OVL_EVOLVING and OVL_PARAMETERS, of (index, type);
 * - OVL_TRAITS, OVL_FIELD_COUNT, and the reach: OVL_WEST, OVL_EAST, OVL_NORTH and OVL_SOUTH;
 * - OVL_MOST_REFLECTIONS, how many walls of one axis a read may meet;
 * - the values of ovl_type and ovl_wall.
 * The user's text comes last, so all names here that it can see start with ovl_. */

typedef struct {
    int role, type, bytes;
    int source;      /* the field that this one remembers */
    int before;      /* bytes of a cell in the buffers of the fields before it */
    int reads[2][2]; /* how far the rule reads it */
    int needs[2][2]; /* the same, or more where a mirror turns a read round */
    /* For each dy from the least possible: how far west and east, or -1 if not at all. */
    signed char rows[2 * OVL_MOST_REACH + 1][2];
} ovl_field_traits;

#ifdef __CUDACC__
#define OVL_INLINE static __device__ __forceinline__
#define OVL_ENTRY extern "C" __global__
#define OVL_UNROLLED _Pragma("unroll")
static constexpr ovl_field_traits ovl_fields[] = OVL_TRAITS;
#else
#define OVL_INLINE static inline __attribute__((always_inline))
/* The loops are vectorised only if the user's helpers are inlined into them. */
#define OVL_ENTRY __attribute__((flatten, visibility("default")))
#define OVL_UNROLLED _Pragma("GCC unroll 64")
#ifdef __clang__
#define OVL_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define OVL_INDEPENDENT _Pragma("GCC ivdep")
#endif
static const ovl_field_traits ovl_fields[] = OVL_TRAITS;
#endif

enum { OVL_ROWS = OVL_NORTH + 1 + OVL_SOUTH };

OVL_INLINE int ovl_least(int a, int b) {
    return a < b ? a : b;
}

OVL_INLINE int ovl_most(int a, int b) {
    return a > b ? a : b;
}

/* What stays the same during a pass. As a local copy it lives in registers. */
typedef struct {
    long long ovl_step, ovl_first[2], ovl_cells[2];
#define OVL_DECLARE(n, T) T ovl_number_##n;
    OVL_PARAMETERS(OVL_DECLARE)
} ovl_uniforms;

OVL_INLINE ovl_uniforms ovl_uniforms_of(const ovl_pass *pass) {
#define OVL_FETCH(n, T) (T) pass->control->numbers[n],
    const ovl_uniforms uniforms = {pass->control->step + pass->offset,
                                   {pass->first[0], pass->first[1]},
                                   {pass->cells[0], pass->cells[1]},
                                   OVL_PARAMETERS(OVL_FETCH)};
    return uniforms;
}

/* Where each field's values lie, for a row of cells to update, from its column 0. */
typedef struct {
#ifdef __CUDACC__
    const void *row[OVL_FIELD_COUNT];
    int pitch;
#else
    const void *rows[OVL_FIELD_COUNT][OVL_ROWS];
#endif
    void *next[OVL_FIELD_COUNT];
} ovl_row_pointers;

#ifdef __CUDACC__
typedef int ovl_index;
#define OVL_AT(T, pointers, f, column, dy)                                                         \
    ((const T *)(pointers)->row[f])[(dy) * (pointers)->pitch + (column)]
#else
typedef long ovl_index;
#define OVL_AT(T, pointers, f, column, dy)                                                         \
    ((const T *)(pointers)->rows[f][OVL_NORTH + (dy)])[column]
#endif

/* The update of one cell: its column in the row, its global place, and its step's number. Returns
 * a fault, or 0. */
OVL_INLINE int ovl_rule(const ovl_uniforms *uniforms, const ovl_row_pointers *pointers,
                        ovl_index column, long long x, long long y, long long step);

/* The patch with the cells around it on which `steps` steps depend. */
OVL_INLINE ovl_patch ovl_cone(ovl_patch patch, int steps) {
    const ovl_patch cone = {{patch.lo[0] - steps * OVL_WEST, patch.lo[1] - steps * OVL_NORTH},
                            {patch.hi[0] + steps * OVL_EAST, patch.hi[1] + steps * OVL_SOUTH}};
    return cone;
}

/* Cuts off what lies more than `ghosts` behind a wall; or all of that, if it is null. */
OVL_INLINE ovl_patch ovl_within_walls(const ovl_pass *pass, ovl_patch area,
                                      const int ghosts[2][2]) {
    OVL_UNROLLED
    for (int a = 0; a < 2; a++) {
        if (pass->wall[a][0])
            area.lo[a] = ovl_most(area.lo[a], ghosts ? -ghosts[a][0] : 0);
        if (pass->wall[a][1])
            area.hi[a] = ovl_least(area.hi[a], pass->size[a] + (ghosts ? ghosts[a][1] : 0));
    }
    return area;
}

/* The part of a patch whose change counts: a neighbour counts that of the ghosts. */
OVL_INLINE ovl_patch ovl_within_tile(const ovl_pass *pass, ovl_patch area) {
    OVL_UNROLLED
    for (int a = 0; a < 2; a++) {
        area.lo[a] = ovl_most(area.lo[a], 0);
        area.hi[a] = ovl_least(area.hi[a], pass->size[a]);
    }
    return area;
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
        atomicMax(&control->alarms.fault, OVL_DATED(fault, uniforms->ovl_step));
}
#else
OVL_INLINE void ovl_note_change(ovl_control *control, int t, double sum) {
    control->sums[t - 1] += sum;
}
OVL_INLINE void ovl_note_fault(ovl_control *control, const ovl_uniforms *uniforms, int fault) {
    if (fault && OVL_DATED(fault, uniforms->ovl_step) > control->alarms.fault)
        control->alarms.fault = OVL_DATED(fault, uniforms->ovl_step);
}
#endif
