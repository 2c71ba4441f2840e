// Finds the rows in which a strip meets sources or probes. Only those need the general loop.

// The first such row from one up to another, or else that other. A warp does this together.
OVL_INLINE int first_row_with_points(const ovl_pass &pass, const Strip &strip, int from, int to) {
#pragma unroll 1
    for (int set = 0; set < 2 * OVL_FIELD_COUNT; set++) {
        if (!((set % 2 == OVL_PROBES_OF ? OVL_PROBED : OVL_SOURCED) >> set / 2 & 1))
            continue;
        const ovl_points &points = pass.points[set / 2][set % 2];
        ovl_patch area = ovl_clip(points.area, strip.cone);
        area.lo[1] = max(area.lo[1], from);
        if (area.lo[0] >= area.hi[0] || area.lo[1] >= area.hi[1])
            continue;
        const int west = (area.lo[0] - points.area.lo[0]) / 32;
        const int east = (area.hi[0] - 1 - points.area.lo[0]) / 32;
        const ovl_point_group *row = ovl_point_groups(&points, area.lo[1], 0);
        static_assert(CELLS < 32, "a lane takes one group");
        const ovl_point_group group = row[min(west + (int)threadIdx.x % 32, east)];
        int first = group.cells ? area.lo[1] : group.first;
#pragma unroll 1
        for (int half = 16; half; half /= 2)
            first = min(first, __shfl_sync(~0u, first, threadIdx.x % 32 ^ half));
        to = first < area.hi[1] ? min(to, first) : to;
    }
    return __shfl_sync(~0u, to, 0); // shows that the lanes agree
}
