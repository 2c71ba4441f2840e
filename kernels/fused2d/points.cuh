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
        const int west = (area.lo[0] - points.area.lo[0]) / 32;
        const int east = (area.hi[0] - 1 - points.area.lo[0]) / 32;
#pragma unroll 1
        for (int top = area.lo[1]; area.lo[0] < area.hi[0] && top < min(area.hi[1], to);
             top += 32) {
            const int y = top + threadIdx.x % 32;
            const ovl_point_group *row =
                points.groups + (long long)(y - points.area.lo[1]) * points.pitch;
            unsigned cells = 0;
#pragma unroll 1
            for (int group = west; y < area.hi[1] && group <= east; group++)
                cells |= row[group].cells;
            if (const unsigned rows = __ballot_sync(~0u, cells))
                to = min(to, top + __ffs(rows) - 1);
        }
    }
    return to;
}
