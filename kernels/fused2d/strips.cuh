// Which cells a block of the fused sweep marches down. A block spans 32 lanes of OVL_LANE_CELLS
// columns, and stores OVL_STRIP of them. Those start OVL_RIM columns from its west side.

constexpr int CELLS = OVL_LANE_CELLS, WARP_STEPS = OVL_WARP_STEPS, BUFFER_ROWS = OVL_BUFFER_ROWS;
constexpr int THREADS = OVL_THREADS, WARPS = THREADS / 32;
static_assert(OVL_RIM >= OVL_DEPTH * OVL_WEST &&
                  OVL_RIM + OVL_STRIP + OVL_DEPTH * OVL_EAST <= 32 * CELLS,
              "the strip does not fit the warp");

constexpr int GHOST_COLUMNS = OVL_GHOST_COLUMNS;
constexpr int UNROLL = OVL_UNROLL; // rows in a turn of the march's loop

// With a skew, a row waits for the next one to arrive before its next step takes it. That costs
// registers, but a warp's steps then do not wait for each other.
constexpr int SKEW = OVL_SKEW, STEP_LAG = OVL_SOUTH + SKEW;

// How many rows after its arrival a row has been through some of a warp's steps, or some warps.
constexpr int warp_lag(int steps) {
    return steps * STEP_LAG - SKEW;
}
constexpr int block_lag(int warps) {
    return warps * (warp_lag(WARP_STEPS) + BUFFER_ROWS);
}

// The steps and rows that a warp takes in a strip. Rows are numbered as they arrive in that warp.
struct WarpRange {
    int steps;       // none or fewer, if the pass ends before the warp
    int parity;      // of the step that arrives
    int first, last; // the rows that it needs, and those that drive them through its steps
    int end;         // when the block has stored its last row
    int most_lag;    // no step of the block lags by more rows
};

// This lies in shared memory, as the march needs all the registers.
struct alignas(16) Strip {
    ovl_patch patch;
    ovl_patch cone, valid; // the cells on which it depends, and those of them within the walls
    int top, bottom;       // of the rows that matter: those, and the ghosts behind them
    int south;             // the first row that may be a ghost of some plane
    int west;              // the first lane's first column
    int lag;               // from a row's arrival in the block to its storing
    int careful;           // as its group
    int walled;            // the cone meets a wall along x
    int first_ghost;       // the first column that may be one, if so
    int group;
    long long index; // in the group
    SplitBarrier<THREADS> barrier;
    WarpRange ranges[WARPS];

    __device__ __forceinline__ int lane_x() const {
        return west + threadIdx.x % 32 * CELLS;
    }

    // The cells of a plane that the block reads, and those that it stores.
    __device__ __forceinline__ ovl_patch read(const ovl_pass &pass, int centring) const {
        return centring == OVL_CENTRING ? valid : ovl_within_walls(&pass, cone, centring, 0);
    }
    __device__ __forceinline__ ovl_patch made(const ovl_pass &pass, int centring) const {
        return centring == OVL_CENTRING ? patch : ovl_within_walls(&pass, patch, centring, 0);
    }

    // Moves on to the block's next patch, if it has one. Its stretch may run from one strip or
    // group into the next.
    __device__ __forceinline__ bool find_patch(const ovl_blocks &blocks) {
        long long next = index + 1;
        for (int c = group; c < blocks.group_count; c++, next = 0) {
            const ovl_strip_group &it = blocks.group[c];
            const int length = it.gap + it.area.hi[1] - it.area.lo[1];
            const long long start = ((int)blockIdx.x - it.first) * it.rows - it.used;
            if (start >= (long long)it.strips * length)
                continue;
            next = max(next, max(start, 0LL) / length);
            for (; next < it.strips && next * length < start + it.rows; next++) {
                const long long from = start - next * length - it.gap + it.area.lo[1];
                const int x = (it.area.lo[0] & -CHUNK) + (int)next * it.width;
                const int lo = (int)max(from, (long long)it.area.lo[1]);
                const int hi = (int)min(from + it.rows, (long long)it.area.hi[1]);
                if (lo >= hi)
                    continue;
                patch = {{max(x, it.area.lo[0]), lo}, {min(x + it.width, it.area.hi[0]), hi}};
                group = c, index = next, careful = it.careful;
                return true;
            }
        }
        group = blocks.group_count;
        return false;
    }

    // Beside a wall the lanes move west, until the first ghost is in a lane's first chunk.
    __device__ __forceinline__ void place_lanes(const ovl_pass &pass) {
        const ovl_patch all = ovl_cone(patch, pass.steps),
                        cells = ovl_within_walls(&pass, all, 0, 0);
        const bool east = all.hi[0] > cells.hi[0], beside = east || all.lo[0] < cells.lo[0];
        const int ghost = east ? pass.size[0] : -GHOST_COLUMNS;
        const int usual = (patch.lo[0] & -CHUNK) - OVL_RIM;
        const int last_warp = (pass.steps - 1) / WARP_STEPS;
        cone = all, valid = ovl_within_walls(&pass, all, OVL_CENTRING, 0), south = cells.hi[1];
        top = max(all.lo[1], cells.lo[1] - OVL_NORTH);
        bottom = min(all.hi[1], valid.hi[1] + OVL_SOUTH);
        west = usual - (beside ? ((usual - (ghost & -CHUNK)) % CELLS + CELLS) % CELLS : 0);
        const int last_steps = pass.steps - last_warp * WARP_STEPS;
        lag = block_lag(last_warp) + warp_lag(last_steps) + SKEW * (last_steps < WARP_STEPS) +
              BUFFER_ROWS;
        walled = beside, first_ghost = ghost;
    }

    // The lanes of that warp call this together.
    __device__ __forceinline__ const WarpRange &plan_range(const ovl_pass &pass, int warp) {
        const int before = warp * WARP_STEPS, left = pass.steps - before;
        WarpRange range;
        range.steps = min(left, WARP_STEPS);
        const int after = ovl_stages->total >= 0; // totals alone are taken of a step's result
        range.parity = ((int)pass.control->step + pass.offset + before + after) & 1;
        range.first = max(cone.lo[1] + before * OVL_NORTH, top);
        range.last = patch.hi[1] + left * OVL_SOUTH + (WARP_STEPS - 1) * SKEW;
        range.end = patch.hi[1] + lag - block_lag(warp);
        range.most_lag = block_lag(WARPS - warp);
        if (threadIdx.x % 32 == 0)
            ranges[warp] = range;
        __syncwarp();
        return ranges[warp];
    }
};
