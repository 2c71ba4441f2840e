// A pass of one step, which only memory limits. A thread loads a few rows of its chunk at once and
// leaves the cells beside them to the cache. The library defines OVL_SINGLE_THREADS and
// OVL_SINGLE_ROWS, the shape of a patch.

constexpr int SINGLE_BLOCKS = 6; // on a multiprocessor: enough loads in flight to fill the bus

// Any cell that a step may read, wall ghosts included.
OVL_INLINE real read_cell(const ovl_pass &pass, long long step, int x, int y) {
#pragma unroll
    for (int side = 0; side < 2; side++) {
        if (pass.frame[1][side] && y == (side ? pass.size[1] : -1))
            return ovl_frame(&pass, 1, side, step)[x];
        if (pass.frame[0][side] && x == (side ? pass.size[0] : -1))
            return ovl_frame(&pass, 0, side, step)[y];
    }
    return ((const real *)pass.from)[y * pass.pitch + x];
}

// Cell by cell, for chunks at a wall or at the ragged end of a patch. Returns the squared change.
OVL_INLINE real step_with_care(const ovl_pass &pass, const Patch &cells) {
    const long long step = pass.control->step + pass.offset;
    real sum = 0;
#pragma unroll 1
    for (int y = cells.y0; y < cells.y1; y++) {
        Chunk rows[3];
#pragma unroll
        for (int r = 0; r < 3; r++)
#pragma unroll
            for (int i = 0; i < CELLS; i++)
                rows[r].v[i] = read_cell(pass, step, min(cells.x0 + i, cells.x1), y + r - 1);
        const Chunk next = update(rows[0], rows[1], rows[2], [&](int dx, int dy) {
            return read_cell(pass, step, dx < 0 ? cells.x0 - 1 : cells.x1, y + dy);
        });
        store((real *)pass.to + y * pass.pitch + cells.x0, next, cells.x1 - cells.x0);
        add_change(sum, rows[1], next, cells.x1 - cells.x0);
    }
    return sum;
}

OVL_INLINE real step_plainly(const ovl_pass &pass, const Patch &cells) {
    const long long pitch = pass.pitch, first = cells.y0 * pitch + cells.x0;
    const real *__restrict__ from = (const real *)pass.from + first;
    real *__restrict__ to = (real *)pass.to + first;
    Chunk rows[OVL_SINGLE_ROWS + 2], next[OVL_SINGLE_ROWS];
#pragma unroll
    for (int r = 0; r < OVL_SINGLE_ROWS + 2; r++)
        rows[r] = *(const Chunk *)(from + (r - 1) * pitch);
#pragma unroll
    for (int r = 0; r < OVL_SINGLE_ROWS; r++)
        next[r] = update(rows[r], rows[r + 1], rows[r + 2], [&](int dx, int dy) {
            return from[(r + dy) * pitch + (dx < 0 ? -1 : CELLS)];
        });
    real sum = 0;
#pragma unroll
    for (int r = 0; r < OVL_SINGLE_ROWS; r++) {
        store(to + r * pitch, next[r], CELLS);
        add_change(sum, rows[r + 1], next[r], CELLS);
    }
    return sum;
}

template <bool TESTED> OVL_INLINE void single(const ovl_pass &pass, const ovl_bands &bands) {
    if (pass.control->hit)
        return;
    Patch cells = find_patch(bands, OVL_SINGLE_THREADS * CELLS);
    cells.x0 += threadIdx.x * CELLS;
    cells.x1 = min(cells.x0 + CELLS, cells.x1);
    real sum = 0;
    if (cells.x0 < cells.x1) {
        const bool care = cells.y1 - cells.y0 < OVL_SINGLE_ROWS || needs_care(pass, cells, 1);
        sum = care ? step_with_care(pass, cells) : step_plainly(pass, cells);
    }
    if (!TESTED)
        return;

    __shared__ double of_warp[OVL_SINGLE_THREADS / 32];
    double total = warp_sum(sum);
    if (threadIdx.x % 32 == 0)
        of_warp[threadIdx.x / 32] = total;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int w = 1; w < OVL_SINGLE_THREADS / 32; w++)
            total += of_warp[w];
        atomicAdd(&pass.control->sums[0], total);
    }
}

extern "C" __global__ void __launch_bounds__(OVL_SINGLE_THREADS, SINGLE_BLOCKS)
    ovl_single(const __grid_constant__ ovl_pass pass, const __grid_constant__ ovl_bands bands) {
    single<false>(pass, bands);
}

#if OVL_TESTED
extern "C" __global__ void __launch_bounds__(OVL_SINGLE_THREADS, SINGLE_BLOCKS)
    ovl_single_tested(const __grid_constant__ ovl_pass pass,
                      const __grid_constant__ ovl_bands bands) {
    single<true>(pass, bands);
}
#endif
