// One step of a warp in the fused sweep. It keeps a window of its last rows in registers, and lanes
// get their side neighbours by shuffle.

using Level = Window<CELLS, OVL_ROWS>;

// How many cells beside a lane's own the rule reads, on one side, in any row from dy southward.
constexpr int read_beside(int m, int side, int dy) {
    int most = 0;
    for (; dy <= OVL_SOUTH; dy++)
        if (ovl_members[m].rows[OVL_MOST_REACH + dy][side] > most)
            most = ovl_members[m].rows[OVL_MOST_REACH + dy][side];
    return most;
}

// Moves a member's window one row south, from ROW down to where the new row enters. A cell beside
// the lane's own is fetched as late as possible, and then stays. With the march unrolled by the
// window's height, no register moves.
template <class M, int ROW = -ovl_members[M::index].reads[1][0]>
OVL_INLINE void advance(Level &at, M m, Row &arriving) {
    constexpr int west = read_beside(M::index, 0, ROW), east = read_beside(M::index, 1, ROW);
    constexpr int kept_west = read_beside(M::index, 0, ROW + 1);
    constexpr int kept_east = read_beside(M::index, 1, ROW + 1);
#pragma unroll
    for (int i = -kept_west; i < CELLS + kept_east; i++)
        at(m, i, ROW) = ROW < OVL_SOUTH ? at(m, i, ROW + 1) : arriving[m][i];
#pragma unroll
    for (int i = kept_west; i < west; i++)
        at(m, -1 - i, ROW) = __shfl_up_sync(~0u, +at(m, CELLS - 1 - i % CELLS, ROW), 1 + i / CELLS);
#pragma unroll
    for (int i = kept_east; i < east; i++)
        at(m, CELLS + i, ROW) = __shfl_down_sync(~0u, +at(m, i % CELLS, ROW), 1 + i / CELLS);
    if constexpr (ROW < OVL_SOUTH)
        advance<M, ROW + 1>(at, m, arriving);
}
