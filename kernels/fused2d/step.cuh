// One step of a warp in the fused sweep. It keeps a window of its last rows in registers, and lanes
// get their side neighbours by shuffle.

using StepWindow = Window<CELLS, 1>;

// How many cells beside a lane's own the stages read, on one side, in any row from dy southward.
constexpr int read_beside(int v, int side, int dy) {
    int most = 0;
    for (; dy <= ovl_versions[v].row; dy++)
        if (ovl_versions[v].rows[OVL_MOST_REACH + dy][side] > most)
            most = ovl_versions[v].rows[OVL_MOST_REACH + dy][side];
    return most;
}

// Of the cells beside a lane's own, all that are read from ROW on but the nearest few.
template <int ROW, int HAS_WEST, int HAS_EAST, class V>
OVL_INLINE void fetch_beside(StepWindow &at, V v) {
    constexpr int west = read_beside(V::index, 0, ROW), east = read_beside(V::index, 1, ROW);
#pragma unroll
    for (int i = HAS_WEST; i < west; i++)
        at(v, -1 - i, ROW) = __shfl_up_sync(~0u, +at(v, CELLS - 1 - i % CELLS, ROW), 1 + i / CELLS);
#pragma unroll
    for (int i = HAS_EAST; i < east; i++)
        at(v, CELLS + i, ROW) = __shfl_down_sync(~0u, +at(v, i % CELLS, ROW), 1 + i / CELLS);
}

// Moves a version's rows one to the south, from ROW down to where the new row enters. A cell beside
// the lane's own is fetched as late as possible, and then stays. With the march unrolled by the
// window's height, no register moves.
template <class V, int ROW = V::top>
OVL_INLINE void advance(StepWindow &at, V v, const typename V::Type *arriving) {
    constexpr int kept_west = read_beside(V::index, 0, ROW + 1);
    constexpr int kept_east = read_beside(V::index, 1, ROW + 1);
#pragma unroll
    for (int i = -kept_west; i < CELLS + kept_east; i++)
        at(v, i, ROW) = ROW < V::row ? at(v, i, ROW + 1) : arriving[i];
    fetch_beside<ROW, kept_west, kept_east>(at, v);
    if constexpr (ROW < V::row)
        advance<V, ROW + 1>(at, v, arriving);
}
