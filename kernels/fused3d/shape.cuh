// A block of the fused sweep for volumes marches along z through a stack of slices. Each thread has
// ROWS rows of one chunk in a slice, and ACROSS threads lie side by side. What a block makes near
// the sides of its span is wrong, but moves inward only one reach a step, and never gets to its
// patch. lib/codegen/cuda/slices.h explains the tables, in which slices count from the step's.

constexpr int CELLS = CHUNK, ROWS = OVL_ROWS, ACROSS = OVL_ACROSS, THREADS = OVL_THREADS;
constexpr int DEPTH = OVL_DEPTH, LAG = OVL_LAG, AHEAD = OVL_AHEAD;
constexpr int UNIT[] = {CELLS, ROWS, 1}, SPAN[] = {ACROSS * CELLS, THREADS / ACROSS *ROWS};
constexpr int RIM[] = OVL_RIM, WALL_PHASE[] = OVL_WALL_PHASE, STAGE_SLICE[] = OVL_STAGE_SLICE;

struct Extent {
    bool read, corners;
    int beside[2][2];
};
constexpr Extent EXTENTS[][OVL_FIELD_COUNT][OVL_READ_ROWS] = OVL_EXTENTS;

constexpr bool is_alike(const Extent &a, const Extent &b) {
    bool same = a.read == b.read && a.corners == b.corners;
    for (int side = 0; side < 4; side++)
        same = same && a.beside[side / 2][side % 2] == b.beside[side / 2][side % 2];
    return same;
}

enum Loop {
    PLAIN,  // unrolled
    GENERAL // also sets ghosts along z, visits points, and can stop short of the last step
};

constexpr Extent extent_of(Loop loop, int s, int f, int dz) {
    return dz < -OVL_READ_BELOW || dz > OVL_READ_ABOVE
               ? Extent{}
               : EXTENTS[2 * s + loop][f][OVL_READ_BELOW + dz];
}

constexpr struct {
    int oldest, newest;
    int shared, slots, north, south, at;
} HOLDINGS[] = OVL_HOLDINGS;

constexpr struct {
    int oldest, loaded, newest, slots;
    int apron[2][2], at;
} RINGS[] = OVL_RINGS;

constexpr struct {
    int kind[3][2];
    int at, ring, routes;
} WALLS[] = OVL_WALLS;

// Whether a slice of a stage's window is, ghosts and all, in that of the stage before.
constexpr bool is_taken_over(Loop loop, int s, int f, int dz) {
    if (s == 0 || (loop == GENERAL && (WALLS[f].kind[2][0] >= 0 || WALLS[f].kind[2][1] >= 0)))
        return false;
    const Extent own = extent_of(loop, s, f, dz),
                 before = extent_of(loop, s - 1, f, dz + STAGE_SLICE[s] - STAGE_SLICE[s - 1]);
    bool same = before.read && is_alike(own, before) &&
                ovl_stages[s].of[f].in == ovl_stages[s - 1].of[f].in &&
                ovl_stages[s].centring == ovl_stages[s - 1].centring &&
                (ovl_stages[s].total < 0) == (ovl_stages[s - 1].total < 0);
    for (int a = 0; a < 2; a++)
        for (int side = 0; side < 2; side++)
            same = same &&
                   ovl_stages[s].of[f].ghosts[a][side] <= ovl_stages[s - 1].of[f].ghosts[a][side];
    return same;
}

template <int N> struct Number { static constexpr int value = N; };

template <int... N> struct Numbers {
    template <class Act> static __device__ __forceinline__ void each(const Act &act) {
        (act(Number<N>{}), ...);
    }

    // The compiler takes longer over each loop in a large function than over a few assignments.
    template <class T> static __device__ __forceinline__ void copy(T *to, const T *from) {
        ((to[N] = from[N]), ...);
    }
};

template <unsigned long long BITS, int FROM, int... N> constexpr auto numbers_in() {
    if constexpr (BITS == 0)
        return Numbers<N...>{};
    else if constexpr (BITS & 1)
        return numbers_in<BITS / 2, FROM + 1, N..., FROM>();
    else
        return numbers_in<BITS / 2, FROM + 1, N...>();
}

// The numbers from FROM on that have their bit set. No template is instantiated for the others.
template <unsigned long long BITS, int FROM = 0> using Bits = decltype(numbers_in<BITS, FROM>());
template <int FROM, int TO> using Range = Bits<(1ull << (TO - FROM)) - 1, FROM>;

using InChunk = Range<0, CELLS>;

// A bit for each slice of a window that is read, from the lowest.
constexpr unsigned slices_read(Loop loop, int s, int f) {
    unsigned slices = 0;
    for (int i = 0; i < OVL_READ_ROWS; i++)
        slices |= EXTENTS[2 * s + loop][f][i].read << i;
    return slices;
}
template <unsigned BITS> using Slices = Bits<BITS, -OVL_READ_BELOW>;

// Of all planes, the temporaries too.
template <class Act> OVL_INLINE void each_plane(Act act) {
#define VISIT(f, T) act(Field<f, T>{});
    OVL_PLANES(VISIT)
#undef VISIT
}

constexpr int divide_down(int a, int b) {
    return a >= 0 ? a / b : -((b - 1 - a) / b);
}

// A field has as much halo as any of its planes needs.
struct Needs {
    ovl_widths needs;
};
constexpr Needs needs_of_field(int first) {
    Needs most = {};
    for (int f = first; f < OVL_FIELD_COUNT && ovl_fields[f].first == first; f++)
        for (int side = 0; side < 6; side++)
            if (ovl_fields[f].needs[side / 2][side % 2] > most.needs[side / 2][side % 2])
                most.needs[side / 2][side % 2] = ovl_fields[f].needs[side / 2][side % 2];
    return most;
}

// The cells of a block, and a thread's place among them.
struct Stack {
    const ovl_pass &pass;
    ovl_patch patch, cone;
    int origin[2], own[2]; // the first cell of the span, and of the thread
    bool meets[2][2];      // a wall
    unsigned walls = 0;    // see wall_bit
    int first, end;        // of the slices that the first step takes
    int z;                 // the one in this turn. Other slices count from it.

    // What `read` gives, for a march with no rings. To ask at each load is slow to compile.
    ovl_patch reads[OVL_FIELD_COUNT];

    __device__ __forceinline__ Stack(const ovl_pass &pass, const ovl_volume_blocks &blocks)
        : pass(pass) {
        int s = blocks.count - 1;
        while ((int)blockIdx.x < blocks.stacks[s].first)
            s--;
        const ovl_stacks &all = blocks.stacks[s];
        unsigned index = blockIdx.x - all.first;
        patch = all.area;
#pragma unroll
        for (int a = 0; a < 2; a++) {
            const int place = index % all.count[a], lo = all.start[a] + place * all.size[a];
            index /= all.count[a];
            patch.lo[a] = place ? lo : patch.lo[a];
            patch.hi[a] = place + 1 < all.count[a] ? lo + all.size[a] : patch.hi[a];
        }
        patch.lo[2] += index * all.slices;
        patch.hi[2] = min(patch.lo[2] + all.slices, patch.hi[2]);
        cone = ovl_cone(patch, steps());
        place_threads();
        first = ovl_within_walls(&pass, ovl_cone(patch, steps() - 1), 0, 0).lo[2] - OVL_LEAD;
        end = patch.hi[2] + (steps() - 1) * LAG;
        if constexpr (!AHEAD && !OVL_FLAT)
            each_field([&](auto f) { reads[f.index] = read(f); });
    }

    __device__ __forceinline__ int steps() const {
        return DEPTH == 1 ? 1 : pass.steps;
    }

    // The bytes from the start of a ring to the slot of a slice.
    template <int SLOTS, int BYTES> __device__ __forceinline__ unsigned slot(int slice) const {
        constexpr int EARLY = 4 * OVL_MOST_REACH; // turns that only load
        const unsigned turn = z - first + EARLY;
        if constexpr (SLOTS <= 2)
            return (turn + slice) % SLOTS * BYTES;
        const unsigned back =
            turn % SLOTS * BYTES - (-slice - divide_down(-slice, SLOTS) * SLOTS) * BYTES;
        return min(back, back + SLOTS * BYTES);
    }

    // The code that sets ghosts knows where among a thread's cells a wall can lie.
    __device__ __forceinline__ void place_threads() {
#pragma unroll
        for (int a = 0; a < 2; a++) {
            const bool aligned = a == 0 || OVL_ROWS_ALIGNED;
            meets[a][0] = pass.wall[a][0] && cone.lo[a] < 0;
            meets[a][1] = pass.wall[a][1] && cone.hi[a] > pass.size[a];
            origin[a] =
                (aligned ? divide_down(patch.lo[a], UNIT[a]) * UNIT[a] : patch.lo[a]) - RIM[a];
            origin[a] = pass.wall[a][0] ? max(origin[a], 0) : origin[a];
            if (!aligned && meets[a][1])
                origin[a] = pass.size[a] + divide_down(origin[a] - pass.size[a], ROWS) * ROWS;
            own[a] = origin[a] + in_span(a);
            walls |= (meets[a][0] ? wall_bit(a, 0, -own[a]) : 0) |
                     (meets[a][1] ? wall_bit(a, 1, pass.size[a] - own[a]) : 0);
        }
        walls = OVL_FLAT ? walls : settled(walls);
    }

    static __device__ __forceinline__ int in_span(int axis) {
        return axis ? threadIdx.x / ACROSS * ROWS : threadIdx.x % ACROSS * CELLS;
    }

    // For a wall along x or y, at so many cells from the thread's first: one just after the last
    // cell before it, or at the first after it.
    static constexpr unsigned wall_bit(int axis, int high, int place) {
        const unsigned units = (high ? place : -place) / (unsigned)UNIT[axis];
        const int bits = axis ? 10 : 6; // for the longest reach, in single rows or pairs of cells
        return units < bits ? 1u << (12 * axis + bits * high + units) : 0;
    }

    __device__ __forceinline__ bool has_wall_at(int axis, int high, int place, int slice) const {
        return axis < 2 ? walls & wall_bit(axis, high, place)
                        : pass.wall[2][high] && z + slice + place == high * pass.size[2];
    }

    // The cells of a plane that the block reads, with so many ghosts behind the walls.
    template <class F>
    __device__ __forceinline__ ovl_patch read(F, const ovl_widths ghosts = 0) const {
        constexpr Needs field = needs_of_field(F::index - F::component);
        return ovl_within_walls(&pass, ovl_grow(ovl_cone(patch, steps() - 1), field.needs),
                                F::centring, ghosts);
    }

    // A bit for each of the thread's rows in which its chunk meets an area.
    __device__ __forceinline__ unsigned rows_in(const ovl_patch &area) const {
        const bool meets = own[0] + CELLS > area.lo[0] && own[0] < area.hi[0];
        return meets ? cells_between(area.lo[1] - own[1], area.hi[1] - own[1], ROWS) : 0;
    }
};
