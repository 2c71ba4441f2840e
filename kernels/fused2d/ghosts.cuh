// Walls in the fused sweep. It computes ghosts like any other cells, and then overwrites them with
// their frame or their constant. Walls that copy or mirror are left to the tiled sweep.
//
// Beside a wall along x every row has ghosts. A strip meets at most one such wall, and its lanes
// are placed so that the first ghost falls into a lane's first chunk: only those cells need a test.
// The block keeps a table of the values in shared memory, for the next OVL_GHOST_ROWS rows to pass
// through it. Rows of ghosts are few, and come straight from memory.

constexpr bool is_read_along(int f, int axis) {
    return ovl_fields[f].reads[axis][0] + ovl_fields[f].reads[axis][1];
}

constexpr int FIELD_TABLE[] = OVL_GHOST_TABLES; // bytes from the start of shared memory

// Counted from a lane's first cell, in this lane or one to its west. See Strip::place_lanes.
constexpr bool is_in_a_first_chunk(int cell) {
    return (cell + GHOST_COLUMNS * CELLS) % CELLS < CHUNK;
}

struct Ghosts {
    const ovl_pass &pass;
    char *memory;
    const Strip &strip;

    // The cells and ghosts of a field that the block may read.
    template <class F> __device__ __forceinline__ ovl_patch area_of(F) const {
        constexpr ovl_field_traits field = ovl_fields[F::index];
        return ovl_within_walls(&pass, strip.cone, field.reads);
    }

    template <class F> __device__ __forceinline__ auto *in_table(F, int row, int parity) const {
        constexpr int before = FIELD_TABLE[F::index];
        return (typename F::Type *)(memory + before) + (2 * row + parity) * GHOST_COLUMNS;
    }

    template <class F>
    __device__ __forceinline__ auto *in_frame(F, const ovl_boundary &wall, int x, int y,
                                              int parity) const {
        const char *row = pass.frames + wall.origin + parity * wall.odd + y * wall.pitch;
        return (const typename F::Type *)row + x;
    }

    // The block does this together.
    __device__ __forceinline__ void fill_table(int top) const {
        block_barrier();
        each_field([&](auto f) {
            if constexpr (is_read_along(f.index, 0)) {
                constexpr int type = ovl_fields[f.index].type;
                const ovl_boundary wall = pass.boundaries[f.index][0][strip.first_ghost > 0];
                const ovl_patch area = area_of(f);
                constexpr int COLUMNS =
                    GHOST_COLUMNS + !GHOST_COLUMNS; // no warning for dividing by 0
                const int rows = min(area.hi[1] - top, OVL_GHOST_ROWS);
#pragma unroll 1
                for (int i = threadIdx.x; i < rows * 2 * COLUMNS; i += THREADS) {
                    const int x = strip.first_ghost + i % COLUMNS;
                    const int parity = i / COLUMNS % 2, y = top + i / COLUMNS / 2;
                    auto *entry = in_table(f, 0, 0) + i;
                    if (wall.kind == OVL_WALL_CONSTANT)
                        ovl_put(type, entry, wall.value);
                    else if (is_within(x, area, 0) && is_within(y, strip.valid, 1))
                        ovl_fetch_cell(type, entry, in_frame(f, wall, x, y, parity));
                }
            }
        });
        await_copies();
        block_barrier();
    }

    // The first ghost is the lane's cell `first`, which may lie outside the lane.
    __device__ __forceinline__ void set_beside(Row &row, int first, int table_row,
                                               int parity) const {
        each_field([&](auto f) {
#pragma unroll
            for (int k = 0; k < GHOST_COLUMNS * is_read_along(f.index, 0); k++) {
                const auto ghost = in_table(f, table_row, parity)[k];
#pragma unroll
                for (int i = 0; i < CELLS; i++)
                    if (is_in_a_first_chunk(i - k))
                        row[f][i] = first == i - k ? ghost : row[f][i];
            }
        });
    }

    // For a row behind a wall along y. In a corner, a constant overrides a frame.
    __device__ __forceinline__ void set_row(Row &row, int y, int parity) const {
        each_field([&](auto f) {
            using T = typename decltype(f)::Type;
            const ovl_patch area = area_of(f), &valid = strip.valid;
            if (!is_read_along(f.index, 1) || !is_within(y, area, 1))
                return;
            const auto &walls = pass.boundaries[f.index];
            const ovl_boundary wall = walls[1][y >= 0];
            const bool constant = wall.kind == OVL_WALL_CONSTANT;
            const int x = strip.lane_x();
            const int lo = walls[0][0].kind == OVL_WALL_CONSTANT ? valid.lo[0] : area.lo[0];
            const int hi = walls[0][1].kind == OVL_WALL_CONSTANT ? valid.hi[0] : area.hi[0];
            const unsigned framed = constant ? 0 : cells_between(lo - x, hi - x, CELLS);
            const T *frame = opaque(in_frame(f, wall, x, y, parity));
            T value;
            ovl_put(ovl_fields[f.index].type, &value, wall.value);
#pragma unroll
            for (int i = 0; i < CELLS; i++) {
                row[f][i] = constant ? value : row[f][i];
                load_if(framed & 1u << i, row[f][i], frame + i);
            }
        });
    }
};
