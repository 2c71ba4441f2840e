/* What sweeps know of a rule, on either device. Before this file the library defines:
 * - `real`, and `ovl_sum`, the type in which changes are added up;
 * - the lists OVL_MEMBERS, OVL_CHANGING, OVL_EVOLVING and OVL_PARAMETERS, of (index, type);
 * - OVL_TRAITS, OVL_MEMBER_COUNT, OVL_DEPTH, and the reach: OVL_WEST, _EAST, _NORTH and _SOUTH;
 * - OVL_MOST_TURNS, how many walls of one axis a read may meet;
 * - the values of ovl_type and ovl_wall.
 * The user's text comes last, so all names here that it can see start with ovl_. */

#ifdef __CUDACC__
#define OVL_INLINE static __device__ __forceinline__
#define OVL_UNROLLED _Pragma("unroll")
static constexpr ovl_traits ovl_members[] = OVL_TRAITS;
#else
#define OVL_INLINE static inline __attribute__((always_inline))
#define OVL_UNROLLED _Pragma("GCC unroll 64")
#ifdef __clang__
#define OVL_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define OVL_INDEPENDENT _Pragma("GCC ivdep")
#endif
static const ovl_traits ovl_members[] = OVL_TRAITS;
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
} ovl_scene;

OVL_INLINE ovl_scene ovl_scene_of(const ovl_pass *pass) {
#define OVL_FETCH(n, T) (T) pass->control->numbers[n],
    const ovl_scene scene = {pass->control->step + pass->offset,
                             {pass->first[0], pass->first[1]},
                             {pass->cells[0], pass->cells[1]},
                             OVL_PARAMETERS(OVL_FETCH)};
    return scene;
}

/* A row of cells to update, from its column 0. */
typedef struct {
#ifdef __CUDACC__
    const void *row[OVL_MEMBER_COUNT];
    int pitch;
#else
    const void *rows[OVL_MEMBER_COUNT][OVL_ROWS];
#endif
    void *next[OVL_MEMBER_COUNT];
} ovl_site;

#ifdef __CUDACC__
typedef int ovl_index;
#define OVL_AT(T, site, m, column, dy) ((const T *)(site)->row[m])[(dy) * (site)->pitch + (column)]
#else
typedef long ovl_index;
#define OVL_AT(T, site, m, column, dy) ((const T *)(site)->rows[m][OVL_NORTH + (dy)])[column]
#endif

/* The update of one cell: its column in the site, its global place, and its step's number. Returns
 * a fault, or 0. */
OVL_INLINE int ovl_rule(const ovl_scene *scene, const ovl_site *site, ovl_index column, long long x,
                        long long y, long long step);

/* The patch with the cells around it on which `steps` steps depend. */
OVL_INLINE ovl_patch ovl_cone(ovl_patch patch, int steps) {
    const ovl_patch cone = {{patch.lo[0] - steps * OVL_WEST, patch.lo[1] - steps * OVL_NORTH},
                            {patch.hi[0] + steps * OVL_EAST, patch.hi[1] + steps * OVL_SOUTH}};
    return cone;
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
OVL_INLINE void ovl_note_fault(ovl_control *control, const ovl_scene *scene, int fault) {
    if (fault)
        atomicMax(&control->verdict.fault, OVL_DATED(fault, scene->ovl_step));
}
#else
OVL_INLINE void ovl_note_change(ovl_control *control, int t, double sum) {
    control->sums[t - 1] += sum;
}
OVL_INLINE void ovl_note_fault(ovl_control *control, const ovl_scene *scene, int fault) {
    if (fault && OVL_DATED(fault, scene->ovl_step) > control->verdict.fault)
        control->verdict.fault = OVL_DATED(fault, scene->ovl_step);
}
#endif
