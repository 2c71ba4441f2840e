// A pass of up to OVL_DEPTH steps. A block is one warp, which marches down its patch.
//
// Each row that arrives from memory lets step 1 make the row above, which lets step 2 make the row
// above that, and so on; the last step's row is stored. Every step keeps its last rows in
// registers, and lanes get their side neighbours by shuffle. The warp spans more columns than the
// patch and starts above it: what it makes at its rim is wrong, but moves inward only one cell a
// step and never reaches the patch. The library defines OVL_DEPTH and OVL_FUSED_WIDTH.

constexpr int DEPTH = OVL_DEPTH;
constexpr int RIM = (32 * CELLS - OVL_FUSED_WIDTH) / 2;
constexpr int RING = 6; // rows on their way from memory; a multiple of the three rows unrolled
static_assert(RIM >= DEPTH && RIM % CELLS == 0 && DEPTH < 32, "the patch does not fit the warp");

// Brings a lane's chunk of each row through shared memory, RING - 1 rows ahead of its use.
struct Feed {
    Chunk *ring; // this lane's first slot
    const real *from;
    long long pitch;
    int y, y0;     // the next row to ask for, and the first that may be read
    unsigned rows; // how many may; none for a lane outside the storage

    __device__ __forceinline__ void request(int slot) {
        if ((unsigned)(y - y0) < rows) {
#if __CUDA_ARCH__ >= 800
            const unsigned to = (unsigned)__cvta_generic_to_shared(ring + 32 * slot);
            asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from)
                         : "memory");
#else
            ring[32 * slot] = *(const Chunk *)from;
#endif
        }
#if __CUDA_ARCH__ >= 800
        asm volatile("cp.async.commit_group;" ::: "memory");
#endif
        from += pitch;
        y++;
    }

    __device__ __forceinline__ Chunk take(int slot, int freed_slot) {
        request(freed_slot);
#if __CUDA_ARCH__ >= 800
        asm volatile("cp.async.wait_group %0;" ::"n"(RING - 1) : "memory");
#endif
        return ring[32 * slot];
    }
};

// The first or the last row or column, plus one, that a patch reads.
OVL_INLINE int read_start(const ovl_pass &pass, int axis, int lo) {
    return pass.frame[axis][0] ? max(lo - DEPTH, 0) : lo - DEPTH;
}
OVL_INLINE int read_end(const ovl_pass &pass, int axis, int hi) {
    return pass.frame[axis][1] ? min(hi + DEPTH, pass.size[axis]) : hi + DEPTH;
}

OVL_INLINE Feed start_feed(const ovl_pass &pass, const Patch &patch, int x, Chunk *ring) {
    const int y = patch.y0 - DEPTH, y0 = read_start(pass, 1, patch.y0);
    const bool stored =
        x + CELLS > read_start(pass, 0, patch.x0) && x < read_end(pass, 0, patch.x1);
    Feed feed = {ring,       (const real *)pass.from + y * pass.pitch + x,
                 pass.pitch, y,
                 y0,         stored ? (unsigned)(read_end(pass, 1, patch.y1) - y0) : 0u};
#pragma unroll
    for (int slot = 0; slot < RING - 1; slot++)
        feed.request(slot);
    return feed;
}

// A wall ghost repeats every second step. So the frame is read only as a row arrives, for steps 0
// and 1, and each later step copies a ghost from two steps back instead of applying the rule. A
// pass of fewer steps than DEPTH freezes all cells in the same way once its steps are done.
struct Walls {
    const ovl_pass &pass;
    int x, parity;
    // The west wall is the last cell of a chunk and the east wall lies in a later one, so a lane
    // holds at most one of them.
    int cell;          // of the chunk, or -1
    real ghost[2];     // its next values for steps 0 and 1, read a row early to hide the wait
    unsigned rows = 0; // bit t: the row that step t makes now is a wall

    __device__ __forceinline__ Walls(const ovl_pass &pass, int x, int top)
        : pass(pass), x(x), parity((pass.control->step + pass.offset) & 1) {
        cell = (x >= 0 ? pass.size[0] : -1) - x;
        if (!pass.frame[0][x >= 0] || cell >= CELLS)
            cell = -1;
        ghost[0] = read_ghost(top, 0);
        ghost[1] = 0; // above the rim
    }

    __device__ __forceinline__ real read_ghost(int y, int t) const {
        return cell >= 0 ? __ldg(ovl_frame(&pass, 0, x >= 0, parity + t) + y) : real(0);
    }

    // Puts the frame of step t into row y.
    __device__ __forceinline__ void put(Chunk &row, int y, int t) {
#pragma unroll
        for (int i = 0; i < CELLS; i++)
            row.v[i] = i == cell ? ghost[t] : row.v[i];
        ghost[t] = read_ghost(y + 1, t);
        if (rows >> t & 1)
            row = *(const Chunk *)(ovl_frame(&pass, 1, y >= 0, parity + t) + x);
    }

    // Completes the arriving row y, and returns step 1's ghosts for the row above.
    __device__ __forceinline__ Chunk arrive(Chunk &row, int y) {
        rows =
            rows << 1 | ((y == -1 && pass.frame[1][0]) || (y == pass.size[1] && pass.frame[1][1]));
        Chunk above = {};
        put(row, y, 0);
        put(above, y - 1, 1);
        return above;
    }

    __device__ __forceinline__ void freeze(Chunk &row, const Chunk &earlier, int t) const {
        const unsigned frozen = rows | ~1u << pass.steps;
#pragma unroll
        for (int i = 0; i < CELLS; i++)
            row.v[i] = (i == cell ? ~0u : frozen) >> t & 1 ? earlier.v[i] : row.v[i];
    }
};

// With CARE the march handles walls, a ragged last chunk and passes of fewer steps.
template <bool TESTED, bool CARE>
OVL_INLINE void march(const ovl_pass &pass, const Patch &patch, Chunk *ring) {
    const int x = patch.x0 - RIM + threadIdx.x * CELLS;
    const bool inside = x >= patch.x0 && x < patch.x1;
    const int count = CARE ? patch.x1 - x : CELLS;
    Feed feed = start_feed(pass, patch, x, ring);
    Walls walls(pass, x, patch.y0 - DEPTH);
    real *to = (real *)pass.to + (patch.y0 - 2 * DEPTH) * pass.pitch + x;

    Chunk rows[DEPTH + 1][3] = {}; // [steps taken][row, counted round]
    real sums[DEPTH] = {};
    unsigned owned = 0; // bit t: the row that step t makes now belongs to the patch
    for (int top = patch.y0 - DEPTH, half = 0; top < patch.y1 + DEPTH; top += 3, half = 3 - half) {
#pragma unroll
        for (int south = 0; south < 3; south++) {
            const int y = top + south, north = (south + 1) % 3, middle = (south + 2) % 3;
            owned = owned << 1 | (inside && y >= patch.y0 && y < patch.y1);
            rows[0][south] = feed.take(half + south, south ? half + south - 1 : RING - 1 - half);
            const Chunk ghosts = CARE ? walls.arrive(rows[0][south], y) : Chunk{};
#pragma unroll
            for (int t = 1; t <= DEPTH; t++) {
                const Chunk(&in)[3] = rows[t - 1];
                Chunk next = update(in[north], in[middle], in[south], [&](int dx, int dy) {
                    const Chunk &row = in[(middle + 3 + dy) % 3];
                    return dx < 0 ? __shfl_up_sync(WARP, row.v[CELLS - 1], 1)
                                  : __shfl_down_sync(WARP, row.v[0], 1);
                });
                if (TESTED)
                    add_change(sums[t - 1], in[middle], next, owned >> t & 1 ? count : 0);
                if (CARE)
                    walls.freeze(next, t == 1 ? ghosts : rows[t - 2][north], t);
                rows[t][south] = next;
            }
            Chunk result = rows[DEPTH][south];
            if (CARE && (DEPTH - pass.steps) % 2)
                result = rows[DEPTH - 1][middle];
            if (owned >> DEPTH & 1)
                store(to, result, count);
            to += pass.pitch;
        }
    }
#pragma unroll
    for (int t = 0; TESTED && t < DEPTH; t++) {
        const double total = warp_sum(sums[t]);
        if (threadIdx.x == 0)
            atomicAdd(&pass.control->sums[t], total);
    }
}

template <bool TESTED> OVL_INLINE void fused(const ovl_pass &pass, const ovl_bands &bands) {
    __shared__ Chunk ring[RING * 32];
    if (pass.control->hit)
        return;
    const Patch patch = find_patch(bands, OVL_FUSED_WIDTH);
    if (pass.steps < DEPTH || needs_care(pass, patch, DEPTH))
        march<TESTED, true>(pass, patch, ring + threadIdx.x);
    else
        march<TESTED, false>(pass, patch, ring + threadIdx.x);
}

// Without the second bound the compiler caps the registers and spills.
extern "C" __global__ void __launch_bounds__(32, 1)
    ovl_fused(const __grid_constant__ ovl_pass pass, const __grid_constant__ ovl_bands bands) {
    fused<false>(pass, bands);
}

#if OVL_TESTED
extern "C" __global__ void __launch_bounds__(32, 1)
    ovl_fused_tested(const __grid_constant__ ovl_pass pass,
                     const __grid_constant__ ovl_bands bands) {
    fused<true>(pass, bands);
}
#endif
