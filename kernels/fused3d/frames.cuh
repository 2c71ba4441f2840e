// The walls' numbers and frames. A block that marches copies the former to shared memory. If the
// library gives it OVL_FRAME_SLOTS, the frames along x and y pass through a ring of so many slices
// there too.

template <class T> struct alignas(16) Wall {
    T value, addend;
    ovl_boundary boundary;
};
static_assert(sizeof(Wall<double>) <= OVL_VOLUME_WALL_BYTES, "OVL_VOLUME_WALL_BYTES is too small");

template <class F> OVL_INLINE auto *in_shared(F, int side) {
    return (Wall<typename F::Type> *)(shared_memory + WALLS[F::index].at +
                                      side * OVL_VOLUME_WALL_BYTES);
}

template <class F> OVL_INLINE auto in_global(const ovl_pass &pass, F, int side) {
    using T = typename F::Type;
    const ovl_boundary wall = pass.boundaries[F::index][side / 2][side % 2];
    return Wall<T>{(T)wall.value, (T)wall.addend, wall};
}

template <class F> OVL_INLINE decltype(auto) wall_of(const Stack &stack, F f, int axis, int high) {
    if constexpr (OVL_FLAT)
        return in_global(stack.pass, f, 2 * axis + high);
    else
        return *in_shared(f, 2 * axis + high);
}

// A barrier must follow.
OVL_INLINE void copy_walls(const ovl_pass &pass) {
    each_plane([&](auto f) {
        if constexpr (WALLS[f.index].at >= 0 && !OVL_FLAT)
            if (threadIdx.x < 6)
                *in_shared(f, threadIdx.x) = in_global(pass, f, threadIdx.x);
    });
}

// How a thread copies one value of a frame's slices to the ring.
struct alignas(16) FrameRoute {
    const char *from; // in slice 0
    int slice_pitch, in_slot;
};
static_assert(sizeof(FrameRoute) == OVL_FRAME_ROUTE_BYTES, "OVL_FRAME_ROUTE_BYTES is wrong");

template <class F> struct Frames {
    using T = typename F::Type;
    static constexpr auto IT = WALLS[F::index];
    static constexpr int MARGIN = OVL_FRAME_MARGIN;

    static constexpr int depth(int axis, int high) {
        return WALLS[F::index].kind[axis][high] == OVL_WALL_UNTOUCHED
                   ? ovl_fields[F::index].ghosts[axis][high]
                   : 0;
    }

    // A slot has the frames of even steps and then those of odd ones. Each has the layers of the
    // four sides, which go along the other axis from a margin before the span to one after it.
    static constexpr int length(int axis) {
        return (SPAN[1 - axis] + 3) / 4 * 4 + 2 * MARGIN;
    }
    static constexpr int before(int side) {
        return side ? before(side - 1) +
                          depth((side - 1) / 2, (side - 1) % 2) * length((side - 1) / 2)
                    : 0;
    }

    const Stack &stack;

    __device__ __forceinline__ unsigned slot(int slice) const {
        return stack.slot<OVL_FRAME_SLOTS + !OVL_FRAME_SLOTS, 2 * before(4) * sizeof(T)>(slice);
    }

    // That of the first layer beside the thread's first row or column, from the start of shared
    // memory.
    static constexpr int in_ring(int axis, int high) {
        return IT.ring / (int)sizeof(T) + before(2 * axis + high) + MARGIN;
    }

    __device__ __forceinline__ ovl_patch area() const {
        constexpr ovl_widths depths = {
            {depth(0, 0), depth(0, 1)}, {depth(1, 0), depth(1, 1)}, {depth(2, 0), depth(2, 1)}};
        return stack.read(F{}, depths);
    }

    __device__ __forceinline__ int index_of(int axis, int high, int layer) const {
        return high ? ovl_end(&stack.pass, F::centring, axis) + layer : -1 - layer;
    }

    // Loads a window's ghosts that lie in a layer, in the columns and rows between these bounds.
    // Layers count from the wall.
    template <int AXIS, int HIGH, int WEST, int EAST, int NORTH, int SOUTH>
    __device__ __forceinline__ void load(bool wanted, T *first, int parity, int layer,
                                         int slice) const {
        if constexpr (OVL_FRAME_SLOTS && AXIS < 2) {
            constexpr int FIRST = in_ring(AXIS, HIGH), ALL = before(4), LENGTH = length(AXIS);
            const T *own = (const T *)shared_address(
                shared_memory, stack.in_span(1 - AXIS) * sizeof(T),
                slot(slice) + (parity * ALL + layer * LENGTH) * sizeof(T));
            constexpr int FROM = AXIS ? WEST : NORTH, TO = AXIS ? EAST : SOUTH,
                          STRIDE = AXIS ? 1 : WIDE;
            constexpr int CHUNKED = UNIT[1 - AXIS] % CELLS ? 0 : UNIT[1 - AXIS]; // from 0 on
            T ghosts[TO - FROM];
#pragma unroll
            for (int i = FROM; i < TO; i++)
                ghosts[i - FROM] = first[i * STRIDE];
            Range<FROM, TO>::each([&](auto i) {
                constexpr bool ALONE = i.value < 0 || i.value >= CHUNKED;
                if constexpr (ALONE || i.value % CELLS == 0)
                    load_shared_if<FIRST + i.value, ALONE ? 1 : CELLS>(
                        wanted, ghosts + i.value - FROM, own);
            });
#pragma unroll
            for (int i = FROM; i < TO; i++)
                first[i * STRIDE] = ghosts[i - FROM];
        } else if (wanted) {
            const ovl_patch all = area();
            const ovl_boundary wall = wall_of(stack, F{}, AXIS, HIGH).boundary;
            const int ghost = index_of(AXIS, HIGH, layer), x = AXIS == 0 ? ghost : stack.own[0];
            const int z = AXIS == 2 ? ghost : nearest_within(stack.z + slice, all, 2);
            const unsigned columns =
                AXIS == 0 ? 1
                          : cells_between(all.lo[0] - x - WEST, all.hi[0] - x - WEST, EAST - WEST);
            const T *origin = opaque((const T *)ovl_in_frame(&stack.pass, &wall, parity, 0, z) + x);
#pragma unroll
            for (int j = NORTH; j < SOUTH; j++) {
                const int y = AXIS == 1 ? ghost : nearest_within(stack.own[1] + j, all, 1);
                const T *row = (const T *)((const char *)origin + y * wall.pitch);
#pragma unroll
                for (int i = WEST; i < EAST; i++)
                    load_if(columns & 1u << (i - WEST), first[j * WIDE + i], row + i);
            }
        }
    }

    // Of the walls that the block meets, before that side.
    __device__ __forceinline__ int routes_before(int end) const {
        int count = 0;
        Range<0, 4>::each([&](auto side) {
            constexpr int ROUTES = 2 * (before(side.value + 1) - before(side.value));
            count += side.value < end && stack.meets[side.value / 2][side.value % 2] ? ROUTES : 0;
        });
        return count;
    }

    // A barrier must follow.
    __device__ __forceinline__ void plan_routes() const {
        const ovl_patch all = area();
        Range<0, 4>::each([&](auto side) {
            constexpr int AXIS = side.value / 2, HIGH = side.value % 2, LENGTH = length(AXIS);
            constexpr int BEFORE = before(side.value), COUNT = before(side.value + 1) - BEFORE,
                          ALL = before(4);
            const ovl_boundary &wall = stack.pass.boundaries[F::index][AXIS][HIGH];
#pragma unroll 1
            for (int i = threadIdx.x; stack.meets[AXIS][HIGH] && i < 2 * COUNT; i += THREADS) {
                const int parity = i >= COUNT, place = i - parity * COUNT;
                const int along =
                    nearest_within(stack.origin[1 - AXIS] + place % LENGTH - MARGIN, all, 1 - AXIS);
                const int ghost = index_of(AXIS, HIGH, place / LENGTH);
                const T *row =
                    (const T *)ovl_in_frame(&stack.pass, &wall, parity, AXIS ? ghost : along, 0);
                ((FrameRoute *)(shared_memory + IT.routes))[routes_before(side.value) + i] = {
                    (const char *)(row + (AXIS ? along : ghost)), (int)wall.slice_pitch,
                    (int)(IT.ring + (parity * ALL + BEFORE + place) * sizeof(T))};
            }
        });
    }

    // Starts to copy a slice.
    __device__ __forceinline__ void fill_ring(int slice) const {
        const int z = nearest_within(stack.z + slice, area(), 2), count = routes_before(4);
#pragma unroll 1
        for (int i = threadIdx.x; i < count; i += THREADS) {
            const FrameRoute route = ((const FrameRoute *)(shared_memory + IT.routes))[i];
            copy_async((T *)(shared_memory + slot(slice) + route.in_slot),
                       route.from + (long long)z * route.slice_pitch);
        }
    }
};

template <class Act> OVL_INLINE void each_ring_of_frames(const Stack &stack, Act act) {
    each_field([&](auto f) {
        if constexpr (OVL_FRAME_SLOTS && Frames<decltype(f)>::before(4))
            act(Frames<decltype(f)>{stack});
    });
}
