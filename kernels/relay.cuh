// How rows travel through a block of the fused sweep: from memory to its first warp, from each warp
// to the next, and from the last one back to memory. They travel on trays in shared memory,
// OVL_GROUP rows at a time. In each turn every warp reads the tray that was filled for it in the
// turn before, and fills another. The first warp's trays form a ring of OVL_RING, so that memory
// has several turns to answer. All threads share the errands between the trays and memory.

constexpr int RING = OVL_RING;
constexpr int CHUNKS = CELLS / CHUNK; // of a lane

using Row = Values<CELLS>;

// A row on a tray. Lanes take their own chunks, while memory wants adjacent chunks from adjacent
// threads. These places spare both a conflict of banks.
constexpr int PLACES = 32 * CHUNKS + (CHUNKS % 2 ? 0 : 8);
OVL_INLINE int place_of(int lane, int chunk) {
    return CHUNKS % 2 ? lane * CHUNKS + chunk : chunk * (PLACES / CHUNKS) + lane;
}

constexpr int tray_bytes(int members) {
    return members
               ? tray_bytes(members - 1) + GROUP * PLACES * CHUNK * ovl_members[members - 1].bytes
               : 0;
}
constexpr int TRAY_BYTES = tray_bytes(OVL_MEMBER_COUNT);
constexpr int RELAY_BYTES = (RING + 2 * WARPS) * TRAY_BYTES;

// A bit for each of `count` cells that lies from lo up to hi.
OVL_INLINE unsigned cells_between(int lo, int hi, int count) {
    return ((1u << min(max(hi, 0), count)) - 1) & (~0u << min(max(lo, 0), count));
}

template <class C> OVL_INLINE void start_copy(C *to, const char *from, bool wanted) {
    if (!wanted)
        return;
#if __CUDA_ARCH__ >= 800
    const unsigned shared = (unsigned)__cvta_generic_to_shared(to);
    if constexpr (sizeof(C) < 16)
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(shared), "l"(from),
                     "n"(sizeof(C))
                     : "memory");
#pragma unroll
    for (int at = 0; at + 16 <= sizeof(C); at += 16)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared + at), "l"(from + at)
                     : "memory");
#else
    *to = *(const C *)from;
#endif
}

// Keeps the compiler from computing a value again and again.
OVL_INLINE int held(int value) {
    asm("mov.b32 %0, %0;" : "+r"(value));
    return value;
}

struct Relay {
    // Each thread moves this many chunks of each row between memory and a tray.
    static constexpr int ERRANDS = (32 * CHUNKS + THREADS - 1) / THREADS;

    const ovl_pass &pass;
    Gate &gate;
    char *memory;
    int first_taken, first_given, first_finished; // of the trays that alternate, or form the ring
    int turn_mask, turn = -1;
    int asking, storing; // the next rows, counted from the first to be read, and to be written
    int place[ERRANDS];
    unsigned rows_read[ERRANDS], rows_made[ERRANDS]; // none, for a chunk outside
    const char *from[OVL_MEMBER_COUNT];
    char *to[OVL_MEMBER_COUNT];
    Values<ERRANDS * CHUNK> leaving;

    __device__ __forceinline__ Relay(const ovl_pass &pass, Strip &strip, int warp, char *memory)
        : pass(pass), gate(strip.gate), memory(memory), first_taken(warp ? RING + 2 * warp - 2 : 0),
          first_given(RING + 2 * warp), first_finished(RING + 2 * ((pass.steps - 1) / LEVELS)),
          turn_mask(warp ? 1 : RING - 1), asking(strip.top - strip.valid.lo[1]),
          storing(strip.top - strip.lag - strip.patch.lo[1]) {
        const int x = strip.west + threadIdx.x * CHUNK;
#pragma unroll
        for (int e = 0; e < ERRANDS; e++) {
            const int chunk = threadIdx.x + e * THREADS, column = x + e * THREADS * CHUNK;
            const auto rows_of = [&](const ovl_patch &area) {
                const bool meets = column + CHUNK > area.lo[0] && column < area.hi[0];
                return meets && chunk < 32 * CHUNKS ? area.hi[1] - area.lo[1] : 0;
            };
            place[e] = chunk < 32 * CHUNKS ? place_of(chunk / CHUNKS, chunk % CHUNKS) : 0;
            rows_read[e] = rows_of(strip.valid);
            rows_made[e] = rows_of(strip.patch);
        }
        each_member([&](auto m) {
            from[m.index] = pass.member[m.index].from + offset_of(pass, m, x, strip.top);
            to[m.index] = pass.member[m.index].to + offset_of(pass, m, x, strip.top - strip.lag);
        });
#pragma unroll 1
        for (int tray = 0; tray < RING - 1; tray++)
            ask(tray);
        end_turn();
    }

    // Where a thread finds its chunks of a member, in the first row of a tray.
    template <class M> __device__ __forceinline__ auto *on_tray(M, int tray, int place) const {
        using C = Chunk<typename M::Type>;
        constexpr int before = tray_bytes(M::index);
        const unsigned first = (unsigned)__cvta_generic_to_shared(memory) + place * sizeof(C);
        return (C *)((char *)__cvta_shared_to_generic(held(first) + tray * TRAY_BYTES) + before);
    }

    __device__ __forceinline__ void ask(int tray) {
        each_member([&](auto m) {
#pragma unroll
            for (int row = 0; row < GROUP; row++) {
#pragma unroll
                for (int e = 0; e < ERRANDS; e++) {
                    auto *chunk = on_tray(m, tray, place[e]) + row * PLACES;
                    start_copy(chunk, from[m.index] + e * THREADS * sizeof *chunk,
                               (unsigned)(asking + row) < rows_read[e]);
                }
                from[m.index] += pass.member[m.index].stride[1];
            }
        });
        asking += GROUP;
#if __CUDA_ARCH__ >= 800
        asm volatile("cp.async.commit_group;" ::: "memory");
#endif
    }

    // For the tray that the first warp emptied in the last turn.
    __device__ __forceinline__ void ask_ahead() {
        ask((turn - 1) & (RING - 1));
    }

    __device__ __forceinline__ void begin_turn() {
        gate.wait(++turn);
    }

    // The warp is done with this turn's trays, and what it has asked for the next is there.
    __device__ __forceinline__ void end_turn() {
#if __CUDA_ARCH__ >= 800
        asm volatile("cp.async.wait_group %0;" ::"n"(RING - 2) : "memory");
#endif
        gate.arrive();
    }

    __device__ __forceinline__ void finish() {
        ovl_await_own_cells(); // rows that were asked for and never taken
        meet();
        if (threadIdx.x == 0)
            gate.close();
    }

    __device__ __forceinline__ void take(int row, Row &cells) {
        each_member([&](auto m) {
            auto *own =
                on_tray(m, first_taken + (turn & turn_mask), place_of(threadIdx.x % 32, 0)) +
                row * PLACES;
#pragma unroll
            for (int c = 0; c < CHUNKS; c++)
                load(cells[m] + c * CHUNK, own + place_of(0, c));
        });
    }

    __device__ __forceinline__ void give(int row, Row &cells) {
        each_member([&](auto m) {
            auto *own =
                on_tray(m, first_given + (~turn & 1), place_of(threadIdx.x % 32, 0)) + row * PLACES;
#pragma unroll
            for (int c = 0; c < CHUNKS; c++)
                store(own + place_of(0, c), cells[m] + c * CHUNK);
        });
    }

    // A finished row goes to memory in two moves, so that work can hide the wait between them.
    __device__ __forceinline__ void pick_up(int row) {
        each_member([&](auto m) {
#pragma unroll
            for (int e = 0; e < ERRANDS && m.duty != OVL_IS_INPUT; e++)
                load(leaving[m] + e * CHUNK,
                     on_tray(m, first_finished + (turn & 1), place[e]) + row * PLACES);
        });
    }

    __device__ __forceinline__ void deliver() {
        each_member([&](auto m) {
#pragma unroll
            for (int e = 0; e < ERRANDS && m.duty != OVL_IS_INPUT; e++)
                if ((unsigned)storing < rows_made[e])
                    store((typename decltype(m)::Type *)to[m.index] + e * THREADS * CHUNK,
                          leaving[m] + e * CHUNK);
            to[m.index] += pass.member[m.index].stride[1];
        });
        storing++;
    }
};
