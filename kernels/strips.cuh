// Which cells a block of the fused sweep marches down. The library defines OVL_STRIP, the columns
// that a block stores, and OVL_RIM, those that it spans to their west.

constexpr int CELLS = OVL_CELLS, LEVELS = OVL_LEVELS, GROUP = OVL_GROUP;
static_assert(OVL_RIM >= OVL_DEPTH * OVL_WEST &&
                  OVL_RIM + OVL_STRIP + OVL_DEPTH * OVL_EAST <= 32 * CELLS,
              "the strip does not fit the warp");

constexpr int GHOST_COLUMNS = OVL_WEST > OVL_EAST ? OVL_WEST : OVL_EAST;

// With a skew, a row waits for the next one to arrive before its next step takes it. That costs
// registers, but a warp's steps then do not wait for each other.
constexpr int SKEW = OVL_SKEW, STEP_LAG = OVL_SOUTH + SKEW;

// How many rows after its arrival a row has been through some of a warp's steps, or some warps.
constexpr int warp_lag(int steps) {
    return steps * STEP_LAG - SKEW;
}
constexpr int block_lag(int warps) {
    return warps * (warp_lag(LEVELS) + GROUP);
}

// A warp's part in a strip. Rows count by their arrival in that warp.
struct Stint {
    int steps;       // none or fewer, if the pass ends before the warp
    int parity;      // of the step that arrives
    int first, last; // the rows that it needs, and those that drive them through its steps
    int end;         // when the block has stored its last row
    int behind;      // no step of the block lags by more rows
};

// This lies in shared memory, as the march needs all the registers.
struct alignas(16) Strip {
    ovl_patch patch;
    ovl_patch cone, valid; // the cells on which it depends, and those of them within the walls
    int top, bottom;       // of the rows that matter: those, and the ghosts behind them
    int west;              // the first lane's first column
    int lag;               // from a row's arrival in the block to its storing
    int careful;           // as its course
    int walled;            // the cone meets a wall along x
    int first_ghost;       // the column, if so
    int course;
    long long index; // in the course
    Gate gate;
    Stint stints[WARPS];

    __device__ __forceinline__ int lane_x() const {
        return west + threadIdx.x % 32 * CELLS;
    }

    // Moves on to the block's next patch, if it has one. Its stretch may run from one strip or
    // course into the next.
    __device__ __forceinline__ bool find_patch(const ovl_bands &bands) {
        long long next = index + 1;
        for (int c = course; c < bands.course_count; c++, next = 0) {
            const ovl_course &it = bands.course[c];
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
                course = c, index = next, careful = it.careful;
                return true;
            }
        }
        course = bands.course_count;
        return false;
    }

    // Beside a wall the lanes move west, until the first ghost is in a lane's first chunk.
    __device__ __forceinline__ void survey(const ovl_pass &pass) {
        const ovl_patch all = ovl_cone(patch, pass.steps), cells = ovl_within_walls(&pass, all, 0);
        const bool east = all.hi[0] > cells.hi[0], beside = east || all.lo[0] < cells.lo[0];
        const int ghost = east ? pass.size[0] : -GHOST_COLUMNS;
        const int usual = (patch.lo[0] & -CHUNK) - OVL_RIM;
        const int last_warp = (pass.steps - 1) / LEVELS;
        cone = all, valid = cells;
        top = max(all.lo[1], cells.lo[1] - OVL_NORTH);
        bottom = min(all.hi[1], cells.hi[1] + OVL_SOUTH);
        west = usual - (beside ? ((usual - (ghost & -CHUNK)) % CELLS + CELLS) % CELLS : 0);
        lag = block_lag(last_warp) + warp_lag(pass.steps - last_warp * LEVELS) + GROUP;
        walled = beside, first_ghost = ghost;
    }

    // The lanes of that warp call this together.
    __device__ __forceinline__ const Stint &plan_stint(const ovl_pass &pass, int warp) {
        const int before = warp * LEVELS, left = pass.steps - before;
        Stint stint;
        stint.steps = min(left, LEVELS);
        stint.parity = ((int)pass.control->step + pass.offset + before) & 1;
        stint.first = max(cone.lo[1] + before * OVL_NORTH, top);
        stint.last = patch.hi[1] + left * OVL_SOUTH + (LEVELS - 1) * SKEW;
        stint.end = patch.hi[1] + lag - block_lag(warp);
        stint.behind = block_lag(WARPS - warp);
        if (threadIdx.x % 32 == 0)
            stints[warp] = stint;
        __syncwarp();
        return stints[warp];
    }
};
