// A pass of up to OVL_DEPTH steps. Each warp marches down its own strip of the block's patch.
//
// Each row that arrives from memory lets step 1 make a row further up, which lets step 2 make one
// above that, and so on; the last step's row is stored. Every step keeps a window of its last rows
// in registers, and lanes get their side neighbours by shuffle. The warp spans more columns than
// its strip and starts above it: what it makes at its rim is wrong, but moves inward only one reach
// a step and never gets to the strip. The library defines OVL_STRIP, the columns of a strip,
// OVL_RIM, those to its west, and OVL_RING, the rows on their way from memory.

constexpr int DEPTH = OVL_DEPTH;
static_assert(OVL_RIM >= DEPTH * OVL_WEST && OVL_RIM + OVL_STRIP + DEPTH * OVL_EAST <= 32 * CELLS,
              "the strip does not fit the warp");
static_assert(DEPTH * OVL_SOUTH < 32, "a word has a bit for each row in flight");

using Level = Window<OVL_ROWS>;

template <class T> using Source = const char *;
template <class T> using Target = char *;

// Brings a lane's chunk of each row through shared memory, OVL_RING - 1 rows ahead of its use. A
// member that is read less far south than others arrives that much later, which saves registers.
struct Feed {
    const ovl_pass &pass;
    char *memory;
    PerMember<Source> from;
    int next = 0;  // row to ask for, from the top of the cone
    unsigned rows; // that may be read; none for a lane outside the cone

    template <class M> static constexpr int SOUTH = ovl_members[M::index].reads[1][1];

    __device__ __forceinline__ Feed(const ovl_pass &pass, const ovl_patch &cone, int x,
                                    char *memory)
        : pass(pass), memory(memory),
          rows(x + CELLS > cone.lo[0] && x < cone.hi[0] ? cone.hi[1] - cone.lo[1] : 0) {
        each_member([&](auto m) {
            const int y = cone.lo[1] - OVL_SOUTH + SOUTH<decltype(m)>;
            from[m] = pass.member[m.index].from + offset_of(pass, m, x, y);
        });
#pragma unroll
        for (int ahead = 0; ahead < OVL_RING - 1; ahead++)
            request();
    }

    template <class M> __device__ __forceinline__ auto *slot(M, int row) const {
        int before = 0;
#pragma unroll
        for (int other = 0; other < M::index; other++)
            before += ovl_members[other].bytes * CELLS * OVL_THREADS * OVL_RING;
        return (Stored<typename M::Type> *)(memory + before) +
               ((row & (OVL_RING - 1)) * OVL_THREADS + threadIdx.x);
    }

    template <class C> static __device__ __forceinline__ void copy(C *to, const char *from) {
#if __CUDA_ARCH__ >= 800
        const unsigned shared = (unsigned)__cvta_generic_to_shared(to);
        if constexpr (sizeof(C) < 16)
            asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(shared), "l"(from),
                         "n"(sizeof(C))
                         : "memory");
#pragma unroll
        for (int at = 0; at + 16 <= sizeof(C); at += 16)
            asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared + at),
                         "l"(from + at)
                         : "memory");
#else
        *to = *(const C *)from;
#endif
    }

    __device__ __forceinline__ void request() {
        each_member([&](auto m) {
            if ((unsigned)(next - OVL_SOUTH + SOUTH<decltype(m)>) < rows)
                copy(slot(m, next), from[m]);
            from[m] += pass.member[m.index].stride[1];
        });
#if __CUDA_ARCH__ >= 800
        asm volatile("cp.async.commit_group;" ::: "memory");
#endif
        next++;
    }

    __device__ __forceinline__ Row take() {
        request();
#if __CUDA_ARCH__ >= 800
        asm volatile("cp.async.wait_group %0;" ::"n"(OVL_RING - 1) : "memory");
#endif
        Row row;
        each_member([&](auto m) { row[m] = load(slot(m, next)); });
        return row;
    }
};

// How many cells beside the chunk the rule reads, on one side, in any row from dy southward.
constexpr int read_beside(int m, int side, int dy) {
    int most = 0;
    for (; dy <= OVL_SOUTH; dy++)
        if (ovl_members[m].rows[OVL_MOST_REACH + dy][side] > most)
            most = ovl_members[m].rows[OVL_MOST_REACH + dy][side];
    return most;
}

// Moves a member's window one row south, from ROW down to SOUTH, where the new row enters. A cell
// beside the chunk is fetched as late as possible, and then stays. With the march unrolled by the
// window's height, no register moves.
template <int M, int SOUTH, int ROW = -ovl_members[M].reads[1][0], class Values, class C>
OVL_INLINE void advance(Values &at, const C &arriving) {
    constexpr int west = read_beside(M, 0, ROW), kept_west = read_beside(M, 0, ROW + 1);
    constexpr int east = read_beside(M, 1, ROW), kept_east = read_beside(M, 1, ROW + 1);
#pragma unroll
    for (int i = -kept_west; i < CELLS + kept_east; i++)
        at(i, ROW) = ROW < SOUTH ? at(i, ROW + 1) : arriving.v[i];
#pragma unroll
    for (int i = kept_west; i < west; i++)
        at(-1 - i, ROW) = __shfl_up_sync(~0u, +at(CELLS - 1 - i % CELLS, ROW), 1 + i / CELLS);
#pragma unroll
    for (int i = kept_east; i < east; i++)
        at(CELLS + i, ROW) = __shfl_down_sync(~0u, +at(i % CELLS, ROW), 1 + i / CELLS);
    if constexpr (ROW < SOUTH)
        advance<M, SOUTH, ROW + 1>(at, arriving);
}

// The compiler ignores a request to unroll a loop as large as the march.
template <int TIMES, class Act> OVL_INLINE void repeat(const Act &act) {
    act();
    if constexpr (TIMES > 1)
        repeat<TIMES - 1>(act);
}

// Unless it is WHOLE, a pass takes fewer steps than DEPTH, and what later ones make is discarded.
template <bool TESTED, bool WHOLE>
OVL_INLINE void march(const ovl_pass &pass, const ovl_patch &strip, char *memory) {
    const int steps = WHOLE ? DEPTH : pass.steps;
    const int x = strip.lo[0] - OVL_RIM + threadIdx.x % 32 * CELLS;
    const bool inside = x >= strip.lo[0] && x < strip.hi[0];
    const ovl_scene scene = ovl_scene_of(&pass);
    const ovl_patch cone = ovl_cone(strip, steps);
    Feed feed(pass, cone, x, memory);
    PerMember<Target> to;
    each_member([&](auto m) {
        to[m] = pass.member[m.index].to + offset_of(pass, m, x, cone.lo[1] - steps * OVL_SOUTH);
    });

    Level levels[DEPTH] = {}; // by the steps taken
    ovl_sum sums[DEPTH] = {};
    int fault = 0;
    unsigned owned = 0; // bit n: the row n above the arriving one belongs to the strip
    int y = cone.lo[1];
    const auto take_row = [&]() __attribute__((always_inline)) {
        owned = owned << 1 | (inside && y >= strip.lo[1] && y < strip.hi[1]);
        Row row = feed.take();
#pragma unroll
        for (int t = 1; t <= DEPTH; t++) {
            Level &level = levels[t - 1];
            each_member([&](auto m) {
                using M = decltype(m);
                if (t == 1)
                    advance<M::index, Feed::SOUTH<M>>(level.of[m], row[m]);
                else
                    advance<M::index, OVL_SOUTH>(level.of[m], row[m]);
            });
            const int made = level.update(scene, 0, x, y - t * OVL_SOUTH, min(t, steps), cone, row);
            const bool counts = owned >> t * OVL_SOUTH & 1;
            if (TESTED)
                level.add_change(0, row, counts, sums[t - 1]);
            fault = max(fault, counts && t <= steps ? made : 0);
            each_member([&](auto m) {
                if (counts && t == steps && m.duty != OVL_IS_INPUT)
                    store(to[m], row[m]);
            });
        }
        each_member([&](auto m) { to[m] += pass.member[m.index].stride[1]; });
        y++;
    };
    while (y < cone.hi[1])
        repeat<OVL_ROWS>(take_row);
    ovl_await_own_cells(); // rows that were asked for and never taken
    ovl_note_fault(pass.control, &scene, fault);
#pragma unroll
    for (int t = 1; TESTED && t <= DEPTH; t++)
        ovl_note_change(pass.control, t, sums[t - 1]);
}

template <bool TESTED> OVL_INLINE void fused(const ovl_pass &pass, ovl_patch patch, char *memory) {
    patch.lo[0] += threadIdx.x / 32 * OVL_STRIP;
    patch.hi[0] = min(patch.hi[0], patch.lo[0] + OVL_STRIP);
    if (__all_sync(~0u, patch.lo[0] >= patch.hi[0]))
        return;
    if (pass.steps == DEPTH)
        march<TESTED, true>(pass, patch, memory);
    else
        march<TESTED, false>(pass, patch, memory);
}
