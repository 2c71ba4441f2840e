// One step of a warp in the fused sweep. It keeps a window of its last rows in registers, and lanes
// get their side neighbours by shuffle.

using StepWindow = Window<CELLS, OVL_ROWS>;

// How many cells beside a lane's own the rule reads, on one side, in any row from dy southward.
constexpr int read_beside(int f, int side, int dy) {
    int most = 0;
    for (; dy <= OVL_SOUTH; dy++)
        if (ovl_fields[f].rows[OVL_MOST_REACH + dy][side] > most)
            most = ovl_fields[f].rows[OVL_MOST_REACH + dy][side];
    return most;
}

// Moves a field's window one row south, from ROW down to where the new row enters. A cell beside
// the lane's own is fetched as late as possible, and then stays. With the march unrolled by the
// window's height, no register moves.
template <class F, int ROW = -ovl_fields[F::index].reads[1][0]>
OVL_INLINE void advance(StepWindow &at, F f, Row &arriving) {
    constexpr int west = read_beside(F::index, 0, ROW), east = read_beside(F::index, 1, ROW);
    constexpr int kept_west = read_beside(F::index, 0, ROW + 1);
    constexpr int kept_east = read_beside(F::index, 1, ROW + 1);
#pragma unroll
    for (int i = -kept_west; i < CELLS + kept_east; i++)
        at(f, i, ROW) = ROW < OVL_SOUTH ? at(f, i, ROW + 1) : arriving[f][i];
#pragma unroll
    for (int i = kept_west; i < west; i++)
        at(f, -1 - i, ROW) = __shfl_up_sync(~0u, +at(f, CELLS - 1 - i % CELLS, ROW), 1 + i / CELLS);
#pragma unroll
    for (int i = kept_east; i < east; i++)
        at(f, CELLS + i, ROW) = __shfl_down_sync(~0u, +at(f, i % CELLS, ROW), 1 + i / CELLS);
    if constexpr (ROW < OVL_SOUTH)
        advance<F, ROW + 1>(at, f, arriving);
}
