// Where the library has mapped the arrays and the GPU can, the last thread fills the rings, with a
// copy for each slice. A turn's copies are a batch. Its barrier is one of four, at OVL_BOX_COPIES.

constexpr bool MAPPED = OVL_MAPPED && OVL_COPIES_BOXES;
static_assert(AHEAD < 4, "each batch on its way has a barrier");

constexpr int map_of(int f) {
    return f ? map_of(f - 1) + (RINGS[f - 1].slots > 0) : 0;
}

struct Maps {
    const Stack &stack;
    const ovl_volume_blocks &blocks;

    static __device__ __forceinline__ BoxCopies &batch(unsigned turn) {
        return ((BoxCopies *)(shared_memory + OVL_BOX_COPIES))[turn % 4];
    }

    // A barrier must follow.
    static __device__ __forceinline__ void open() {
        if (threadIdx.x < 4)
            batch(threadIdx.x).open();
        batch(0).fence();
    }

    // Returns its bytes.
    template <class F> __device__ __forceinline__ int copy(F, unsigned turn, int slice) const {
        using Own = Ring<F>;
        constexpr int MAP = map_of(F::index);
        const int *origin = blocks.map_origins[MAP];
        batch(turn).copy(shared_memory + Own::IT.at +
                             stack.slot<Own::IT.slots, Own::SLOT_BYTES>(slice),
                         blocks.maps[MAP], stack.origin[0] - Own::WEST * CELLS - origin[0],
                         stack.origin[1] - Own::NORTH - origin[1], stack.z + slice - origin[2]);
        return Own::CHUNKS * sizeof(Chunk<typename F::Type>);
    }

    // For the turn AHEAD of this one. The first also needs the older slices.
    template <bool EARLY> __device__ __forceinline__ void fill_rings() const {
        const int turn = stack.z - stack.first + AHEAD;
        if (threadIdx.x != THREADS - 1 || (EARLY && turn < 0))
            return;
        int bytes = 0;
        each_field([&](auto f) {
            constexpr auto it = RINGS[f.index];
            if constexpr (it.slots) {
#pragma unroll 1
                for (int slice = it.oldest; EARLY && turn == 0 && slice < it.newest; slice++)
                    bytes += copy(f, turn, slice + AHEAD);
                bytes += copy(f, turn, it.newest + AHEAD);
            }
        });
        batch(turn).announce(bytes);
    }

    // For the batch of a turn so far ahead of this one.
    __device__ __forceinline__ void await(int ahead) const {
        const unsigned turn = stack.z - stack.first + ahead;
        batch(turn).wait(turn / 4);
    }
};
