/* Sources and probes, for all sweeps. Only those that meet the points' area look for them. */

/* Those of a row of that area. */
OVL_INLINE const ovl_point_group *ovl_point_groups(const ovl_points *points, int y, int z) {
    const ovl_patch *area = &points->area;
    const long long before =
        OVL_HAS_Z ? (long long)(z - area->lo[2]) * (area->hi[1] - area->lo[1]) : 0;
    return points->groups + (before + y - area->lo[1]) * points->pitch;
}

/* The number of the point at a cell of that area, or -1. */
OVL_INLINE int ovl_point_at(const ovl_points *points, int x, int y, int z) {
    const unsigned column = x - points->area.lo[0], bit = 1U << column % 32;
    const ovl_point_group group = ovl_point_groups(points, y, z)[column / 32];
#ifdef __CUDACC__
    return group.cells & bit ? group.first + __popc(group.cells & (bit - 1)) : -1;
#else
    return group.cells & bit ? group.first + __builtin_popcount(group.cells & (bit - 1)) : -1;
#endif
}

/* What the sources add in a step, or where the probes' record of it goes. Null for neither. */
OVL_INLINE double *ovl_point_values(const ovl_points *points, int kind, long long step) {
    long long row = step - points->first;
    if (kind == OVL_PROBES_OF)
        row = step % points->every ? -1 : step / points->every % points->rows;
    return row >= 0 && row < points->rows ? points->values + row * points->count : 0;
}

/* Adds a source to a value, or records it. */
#define OVL_VISIT_POINT(T, kind, value, slot)                                                      \
    ((kind) == OVL_PROBES_OF ? (void)((slot) = (value)) : (void)((value) = (value) + (T)(slot)))

/* For the cells of a row from `from` up to `to`, in steps of `stride`. `values` is that row of the
 * plane, from column 0. */
OVL_INLINE void ovl_visit_row(const ovl_pass *pass, int f, int kind, long long step, char *values,
                              int from, int to, int stride, int y, int z) {
    const ovl_points *points = &pass->points[f][kind];
    if (y < points->area.lo[1] || y >= points->area.hi[1] ||
        (OVL_HAS_Z && (z < points->area.lo[2] || z >= points->area.hi[2])))
        return;
    double *slots = ovl_point_values(points, kind, step);
    for (int x = from; slots && x < ovl_least(to, points->area.hi[0]); x += stride) {
        const int point = x >= points->area.lo[0] ? ovl_point_at(points, x, y, z) : -1;
#define OVL_VISIT_AS(g, T)                                                                         \
    if (point >= 0 && f == (g))                                                                    \
        OVL_VISIT_POINT(T, kind, ((T *)values)[x], slots[point]);
        OVL_EVOLVING(OVL_VISIT_AS)
    }
}
