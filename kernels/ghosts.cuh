// Walls in the fused sweep. It computes ghosts like any other cells, and then overwrites them with
// their frame or their constant. Walls that copy or mirror are left to the staged sweep.

// Where a lane finds the ghosts among its cells.
struct alignas(16) GhostSource {
    const char *row_0; // the value for its first cell, if that were a ghost in row 0
    int pitch;
    unsigned cells; // a bit for each ghost
};

constexpr bool has_ghosts(int m) {
    const ovl_traits &member = ovl_members[m];
    return member.reads[0][0] + member.reads[0][1] + member.reads[1][0] + member.reads[1][1];
}

constexpr int members_with_ghosts(int before) {
    return before ? members_with_ghosts(before - 1) + has_ghosts(before - 1) : 0;
}

struct Ghosts {
    enum { NORTH, BESIDE, SOUTH, ZONES }; // of rows: behind a wall, or between them

    const ovl_pass &pass;
    GhostSource (*sources)[ZONES][2][32]; // in shared memory: by member, zone, parity and lane
    ovl_patch cone;

    // The cells and ghosts of a member that the block may read.
    template <class M> __device__ __forceinline__ ovl_patch area_of(M) const {
        constexpr ovl_traits member = ovl_members[M::index];
        return ovl_within_walls(&pass, cone, member.reads);
    }

    template <class M>
    __device__ __forceinline__ GhostSource find(M m, int zone, int parity, int x) const {
        const ovl_patch area = area_of(m);
        const auto between = [&](int lo, int hi) {
            return (1u << min(max(hi - x, 0), CELLS)) - 1 & ~0u << min(max(lo - x, 0), CELLS);
        };
        const int axis = zone != BESIDE && pass.wall[1][zone == SOUTH];
        const int side = axis ? zone == SOUTH : pass.wall[0][1] && x + CELLS > pass.size[0];
        const unsigned cells = axis                  ? between(area.lo[0], area.hi[0])
                               : !pass.wall[0][side] ? 0
                               : side                ? between(pass.size[0], area.hi[0])
                                                     : between(area.lo[0], 0);
        const ovl_behind &wall = pass.behind[m.index][axis][side];
        if (!cells || wall.kind == OVL_WALL_CONSTANT)
            return {wall.constants, 0, cells};
        return {pass.frames + wall.origin + parity * wall.odd +
                    x * (long long)sizeof(typename M::Type),
                (int)wall.pitch, cells};
    }

    // For a lane whose first cell is in column x. A barrier must follow.
    __device__ __forceinline__ void survey(int x) {
        each_member([&](auto m) {
            constexpr int slot = members_with_ghosts(m.index);
            if constexpr (has_ghosts(m.index))
#pragma unroll 1
                for (int i = threadIdx.x / 32; i < 2 * ZONES; i += WARPS)
                    sources[slot][i / 2][i % 2][threadIdx.x % 32] = find(m, i / 2, i % 2, x);
        });
    }

    // Puts the ghosts into row y of a step. Rows outside the area are of no use, and get any.
    __device__ __forceinline__ void set(Row &row, int y, int parity) {
        each_member([&](auto m) {
            constexpr int slot = members_with_ghosts(m.index);
            if constexpr (has_ghosts(m.index)) {
                const ovl_patch area = area_of(m);
                const int at = min(max(y, area.lo[1]), area.hi[1] - 1);
                const GhostSource source =
                    sources[slot][(at >= 0) + (at >= pass.size[1])][parity][threadIdx.x % 32];
                const auto *values =
                    (const typename decltype(m)::Type *)(source.row_0 +
                                                         (long long)at * source.pitch);
#pragma unroll
                for (int i = 0; i < CELLS; i++)
                    if (source.cells >> i & 1)
                        row[m][i] = __ldg(values + i);
            }
        });
    }
};
