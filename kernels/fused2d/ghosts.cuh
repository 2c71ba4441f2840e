// Walls in the fused sweep. It computes ghosts like any other cells, and then overwrites them as a
// row enters a window.
//
// Beside a wall along x every row has ghosts. A strip meets at most one such wall, and its lanes
// are placed so that the first ghost falls into a lane's first chunk: only those cells need a test.
// The block keeps a table of a frame's values in shared memory, for the next OVL_GHOST_ROWS rows to
// pass through it. For a mirror, the warp lays its row out there, and the ghosts read from that.
// Rows of ghosts are few. They come straight from memory, or from other rows of the window.

// What a plane has among its two walls of each axis, as far as it is read behind them; and its
// bytes from the start of shared memory. The library lays out OVL_WALL_ROWS there too, one of
// OVL_WALL_ROW_BYTES for each warp.
constexpr struct {
    bool framed[2], constant[2], reflects[2];
    int table, wall;
} WALLS[] = OVL_WALLS;

// An ovl_boundary as a strip needs it. Ghost k shows the warp's cell `source - slope * k`.
template <class T> struct alignas(16) SideWall {
    T value, addend;
    int kind;
    short source, slope;

    __device__ __forceinline__ SideWall(const ovl_boundary &wall, int ghost, int west)
        : kind(wall.kind), source(wall.pivot - wall.slope * ghost - west), slope(wall.slope) {
        value = (T)wall.value, addend = (T)wall.addend;
    }
};
static_assert(sizeof(SideWall<double>) <= OVL_WALL_BYTES, "OVL_WALL_BYTES is too small");

OVL_INLINE bool reflects(int kind) {
    return kind != OVL_WALL_UNTOUCHED && kind != OVL_WALL_CONSTANT;
}

// Counted from a lane's first cell, in this lane or one to its west. See Strip::place_lanes.
constexpr bool is_in_a_first_chunk(int cell) {
    return (cell + GHOST_COLUMNS * CELLS) % CELLS < CHUNK;
}

constexpr bool has_ghosts(int v, int axis) {
    return ovl_versions[v].ghosts[axis][0] + ovl_versions[v].ghosts[axis][1];
}

constexpr bool any_reflects_rows() {
    for (int f = 0; f < OVL_FIELD_COUNT; f++)
        if (WALLS[f].reflects[1])
            return true;
    return false;
}

struct Ghosts {
    const ovl_pass &pass;
    char *memory;
    const Strip &strip;

    // The cells of a plane that the block may read; and those with their ghosts.
    template <class F> __device__ __forceinline__ ovl_patch cells_of(F) const {
        return strip.read(pass, F::centring);
    }
    template <class F> __device__ __forceinline__ ovl_patch area_of(F) const {
        constexpr ovl_field_traits field = ovl_fields[F::index];
        return ovl_within_walls(&pass, strip.cone, F::centring, field.ghosts);
    }

    template <class F> __device__ __forceinline__ auto *in_table(F, int row, int parity) const {
        constexpr int before = WALLS[F::index].table;
        return (typename F::Type *)(memory + before) + (2 * row + parity) * GHOST_COLUMNS;
    }

    template <class F> __device__ __forceinline__ auto *side_wall(F) const {
        constexpr int before = WALLS[F::index].wall;
        return (SideWall<typename F::Type> *)(memory + before);
    }

    template <class F>
    __device__ __forceinline__ auto *in_frame(F, const ovl_boundary &wall, int x, int y,
                                              int parity) const {
        return (const typename F::Type *)ovl_in_frame(&pass, &wall, parity, y, 0) + x;
    }

    template <class F> __device__ __forceinline__ void fill_table(F f, int top) const {
        using T = typename F::Type;
        const ovl_boundary wall = pass.boundaries[F::index][0][strip.first_ghost > 0];
        if constexpr (WALLS[F::index].constant[0] || WALLS[F::index].reflects[0]) {
            if (threadIdx.x == 0)
                *side_wall(f) = SideWall<T>(wall, strip.first_ghost, strip.west);
            if (!WALLS[F::index].framed[0] || wall.kind != OVL_WALL_UNTOUCHED)
                return;
        }
        const ovl_patch area = area_of(f), cells = cells_of(f);
        constexpr int COLUMNS = GHOST_COLUMNS + !GHOST_COLUMNS; // no warning for dividing by 0
        const int rows = min(area.hi[1] - top, OVL_GHOST_ROWS);
#pragma unroll 1
        for (int i = threadIdx.x; i < rows * 2 * COLUMNS; i += THREADS) {
            const int x = strip.first_ghost + i % COLUMNS;
            const int parity = i / COLUMNS % 2, y = top + i / COLUMNS / 2;
            if (is_within(x, area, 0) && !is_within(x, cells, 0) && is_within(y, cells, 1))
                copy_async(in_table(f, 0, 0) + i, in_frame(f, wall, x, y, parity));
        }
    }

    // The block does this together. OVL_WALLED lists the planes with ghosts along x.
    __device__ __forceinline__ void fill_tables(int top) const {
        block_barrier();
#define FILL(f, T) fill_table(Field<f, T>{}, top);
        OVL_WALLED(FILL)
#undef FILL
        await_copies();
        block_barrier();
    }

    // The first ghost is the lane's cell `first`, which may lie outside the lane. On faces, the
    // first column at a high wall is still a value.
    template <class F, class T>
    __device__ __forceinline__ void put(F, T *cells, int first, int k, T ghost) const {
        if (k == 0 && F::centring & 1)
            first = strip.first_ghost > 0 ? CELLS : first;
#pragma unroll
        for (int i = 0; i < CELLS; i++)
            if (is_in_a_first_chunk(i - k))
                cells[i] = first == i - k ? ghost : cells[i];
    }

    template <class F, class T>
    __device__ __forceinline__ void set_frame_beside(F f, T *cells, int first, int table_row,
                                                     int parity) const {
#pragma unroll
        for (int k = 0; k < GHOST_COLUMNS; k++)
            put(f, cells, first, k, in_table(f, table_row, parity)[k]);
    }

    // Where the strip meets no wall, this reads garbage and sets nothing.
    template <class F, class T>
    __device__ __forceinline__ void set_wall_beside(F f, T *cells, int first) const {
        constexpr auto has = WALLS[F::index];
        const SideWall<T> wall = *side_wall(f);
        T *row = (T *)(memory + OVL_WALL_ROWS + threadIdx.x / 32 * OVL_WALL_ROW_BYTES);
        if constexpr (has.framed[0])
            first = wall.kind == OVL_WALL_UNTOUCHED ? CELLS : first;
        if constexpr (has.reflects[0]) {
            __syncwarp();
#pragma unroll
            for (int i = 0; i < CELLS; i += CHUNK)
                store(row + threadIdx.x % 32 * CELLS + i, cells + i);
            __syncwarp();
        }
#pragma unroll
        for (int k = 0; k < GHOST_COLUMNS; k++) {
            T ghost = wall.value;
            if constexpr (has.reflects[0]) {
                const T shown = row[min((unsigned)(wall.source - wall.slope * k), 32u * CELLS - 1)];
                const bool constant = has.constant[0] && wall.kind == OVL_WALL_CONSTANT;
                ghost = constant ? ghost : scaled(wall.value, shown, wall.addend);
            }
            put(f, cells, first, k, ghost);
        }
    }

    // For a row behind a frame or a constant along y. Returns whether it is a constant, which
    // also holds in the corners.
    template <class F, class T>
    __device__ __forceinline__ bool set_row(F f, T *cells, int y, int parity) const {
        const ovl_patch valid = cells_of(f);
        if (is_within(y, valid, 1))
            return false;
        const ovl_patch area = area_of(f);
        if (!is_within(y, area, 1))
            return false;
        const auto &walls = pass.boundaries[F::index];
        const ovl_boundary wall = walls[1][y >= 0];
        const bool constant = wall.kind == OVL_WALL_CONSTANT;
        if constexpr (WALLS[F::index].constant[1]) {
#pragma unroll
            for (int i = 0; i < CELLS; i++)
                cells[i] = constant ? (T)wall.value : cells[i];
        }
        if constexpr (WALLS[F::index].framed[1]) {
            const int x = strip.lane_x();
            const int lo = walls[0][0].kind == OVL_WALL_UNTOUCHED ? area.lo[0] : valid.lo[0];
            const int hi = walls[0][1].kind == OVL_WALL_UNTOUCHED ? area.hi[0] : valid.hi[0];
            const unsigned framed =
                wall.kind == OVL_WALL_UNTOUCHED ? cells_between(lo - x, hi - x, CELLS) : 0;
            const T *frame = opaque(in_frame(f, wall, x, y, parity));
#pragma unroll
            for (int i = 0; i < CELLS; i++)
                load_if(framed & 1u << i, cells[i], frame + i);
        }
        return constant;
    }

    // Row y is about to enter the window. At a low wall it becomes the ghosts that show it, which
    // have entered before it. Behind a high wall it is a ghost, of a row that has.
    template <class V, int ROW = V::row>
    __device__ __forceinline__ void reflect(StepWindow &at, V v, typename V::Type *cells, int y,
                                            bool high, const ovl_boundary &wall) const {
        using T = typename V::Type;
        if constexpr (ROW > ovl_versions[V::index].top) {
            const int earlier = y - 1 - (V::row - ROW);
            if (high && wall.pivot - wall.slope * y == earlier) {
#pragma unroll
                for (int i = 0; i < CELLS; i++)
                    cells[i] = scaled((T)wall.value, at(v, i, ROW), (T)wall.addend);
            }
            if (!high && earlier < 0 && wall.pivot - wall.slope * earlier == y) {
#pragma unroll
                for (int i = 0; i < CELLS; i++)
                    at(v, i, ROW) = scaled((T)wall.value, cells[i], (T)wall.addend);
                fetch_beside<ROW, 0, 0>(at, v);
            }
            reflect<V, ROW - 1>(at, v, cells, y, high, wall);
        }
    }

    template <class V>
    __device__ __forceinline__ void reflect_rows(StepWindow &at, V v, typename V::Type *cells,
                                                 int y) const {
        using F = typename V::Plane;
        const bool high = pass.wall[1][1] && y >= ovl_end(&pass, F::centring, 1);
        if (!high && (!pass.wall[1][0] || y < 0 || y > OVL_READ_NORTH))
            return;
        const ovl_boundary wall = pass.boundaries[F::index][1][high];
        if (reflects(wall.kind))
            reflect(at, v, cells, y, high, wall);
    }
};
