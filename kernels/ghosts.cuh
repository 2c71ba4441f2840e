// Walls in the fused sweep. It computes ghosts like any other cells, and then overwrites them with
// their frame or their constant. Walls that copy or mirror are left to the staged sweep.
//
// Beside a wall along x every row has ghosts, so the block keeps a table of them in shared memory,
// for the OVL_GHOST_ROWS rows that are next to pass through it. Rows of ghosts are few, and come
// straight from memory.

// A member's columns of ghosts at each wall.
constexpr int ghost_columns(int m) {
    const int west = ovl_members[m].reads[0][0], east = ovl_members[m].reads[0][1];
    return west > east ? west : east;
}

constexpr int table_bytes(int members) {
    const int m = members - 1;
    return members ? table_bytes(m) + OVL_GHOST_ROWS * 4 * ghost_columns(m) * ovl_members[m].bytes
                   : 32 * 4 * OVL_MEMBER_COUNT;
}

struct Ghosts {
    const ovl_pass &pass;
    char *memory;
    const Strip &strip;
    int top = 0; // the table's first row

    __device__ __forceinline__ Ghosts(const ovl_pass &pass, char *memory, const Strip &strip)
        : pass(pass), memory(memory), strip(strip) {
        each_member([&](auto m) {
            constexpr int columns = ghost_columns(m.index);
            const int side = lane_side(), last = first_column(m, side) + columns - 1 - lane_x();
            if (columns && threadIdx.x < 32)
                mark_of(m) = pass.wall[0][side] && (unsigned)last < 32 ? 1u << last : 0;
        });
    }

    // The lane's first column, and the side of the wall that is nearer to it.
    __device__ __forceinline__ int lane_x() const {
        return strip.west + threadIdx.x % 32 * CELLS;
    }
    __device__ __forceinline__ int lane_side() const {
        return pass.wall[0][1] && lane_x() + CELLS > pass.size[0];
    }

    // A bit for the place of the last ghost among the lane's cells. Were it in a register, the
    // compiler would test its bits once, and then run out of predicates to keep the results in.
    template <class M> __device__ __forceinline__ volatile unsigned &mark_of(M) const {
        return ((unsigned *)memory)[32 * M::index + threadIdx.x % 32];
    }

    // The cells and ghosts of a member that the block may read.
    template <class M> __device__ __forceinline__ ovl_patch area_of(M) const {
        constexpr ovl_traits member = ovl_members[M::index];
        return ovl_within_walls(&pass, strip.cone, member.reads);
    }

    template <class M> __device__ __forceinline__ auto *table_of(M) const {
        constexpr int before = table_bytes(M::index), columns = ghost_columns(M::index);
        return (typename M::Type(*)[2][2][columns ? columns : 1])(memory + before); // side, parity
    }

    template <class M> __device__ __forceinline__ int first_column(M, int at_side) const {
        constexpr int columns = ghost_columns(M::index);
        return at_side ? pass.size[0] : -columns;
    }

    template <class M>
    __device__ __forceinline__ auto *in_frame(M, const ovl_behind &wall, int column, int y,
                                              int parity) const {
        const char *row = pass.frames + wall.origin + parity * wall.odd + y * wall.pitch;
        return (const typename M::Type *)row + column;
    }

    // The block fills the table together, between two barriers.
    __device__ __forceinline__ void fill_table(int from_row) {
        top = from_row;
        each_member([&](auto m) {
            using T = typename decltype(m)::Type;
            constexpr int columns = ghost_columns(m.index), type = ovl_members[m.index].type;
            if constexpr (columns > 0) {
                const ovl_patch area = area_of(m);
                const int first = max(area.lo[1] - top, 0);
                const int last = min(area.hi[1] - top, OVL_GHOST_ROWS);
#pragma unroll 1
                for (int i = first * 4 * columns + threadIdx.x; i < last * 4 * columns;
                     i += THREADS) {
                    const int k = i % columns, parity = i / columns % 2;
                    const int at_side = i / columns / 2 % 2, row = i / columns / 4;
                    const int column = first_column(m, at_side) + k;
                    if (!pass.wall[0][at_side] || !is_within(column, area, 0))
                        continue;
                    const ovl_behind &wall = pass.behind[m.index][0][at_side];
                    T *entry = &table_of(m)[row][at_side][parity][k];
                    if (wall.kind == OVL_WALL_CONSTANT)
                        ovl_put(type, entry, wall.value);
                    else if (is_within(top + row, strip.valid, 1))
                        ovl_fetch_cell(type, entry, in_frame(m, wall, column, top + row, parity));
                }
            }
        });
        ovl_await_own_cells();
    }

    __device__ __forceinline__ void set_beside(Row &row, int y, int parity) const {
        each_member([&](auto m) {
            constexpr int columns = ghost_columns(m.index);
            const unsigned at = columns ? mark_of(m) : 0;
#pragma unroll
            for (int k = 0; k < columns; k++) {
                const auto ghost = table_of(m)[y - top][lane_side()][parity][k];
#pragma unroll
                for (int i = 0; i < CELLS; i++)
                    row[m][i] = at >> (i + columns - 1 - k) & 1 ? ghost : row[m][i];
            }
        });
    }

    // Sets all of a row that lies behind a wall along y. In a corner, a constant overrides a frame.
    __device__ __forceinline__ void set_row(Row &row, int y, int parity) const {
        each_member([&](auto m) {
            using T = typename decltype(m)::Type;
            constexpr ovl_traits member = ovl_members[m.index];
            if (member.reads[1][0] + member.reads[1][1] == 0)
                return;
            const ovl_patch area = area_of(m);
            const int x = lane_x();
            const auto &walls = pass.behind[m.index];
            const ovl_behind &wall = walls[1][y >= 0];
            const bool behind = is_within(y, area, 1) & !is_within(y, strip.valid, 1);
            const bool constant = behind & (wall.kind == OVL_WALL_CONSTANT);
            const int lo = walls[0][0].kind == OVL_WALL_CONSTANT ? strip.valid.lo[0] : area.lo[0];
            const int hi = walls[0][1].kind == OVL_WALL_CONSTANT ? strip.valid.hi[0] : area.hi[0];
            const unsigned framed = behind & !constant ? cells_between(lo - x, hi - x, CELLS) : 0;
            const T *frame = in_frame(m, wall, x, y, parity);
            asm("" : "+l"(frame)); // one address for all cells
            T value;
            ovl_put(member.type, &value, wall.value);
#pragma unroll
            for (int i = 0; i < CELLS; i++) {
                if (constant)
                    row[m][i] = value;
                if (framed >> i & 1)
                    row[m][i] = __ldg(frame + i);
            }
        });
    }
};
