// How rows travel through a block of the fused sweep: from memory to its first warp, from each warp
// to the next, and from the last one back to memory. They travel on trays in shared memory,
// OVL_GROUP rows at a time. Between two barriers lies a turn, in which each warp reads the tray
// that was filled for it in the turn before, and fills another. The first warp's trays form a ring
// of OVL_RING, so that memory has several turns to answer.

constexpr int CELLS = OVL_CELLS, GROUP = OVL_GROUP, RING = OVL_RING;
constexpr int WARPS = (OVL_DEPTH + OVL_LEVELS - 1) / OVL_LEVELS, THREADS = 32 * WARPS;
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

template <class M> OVL_INLINE auto *on_tray(char *tray, M, int row, int place) {
    constexpr int before = tray_bytes(M::index);
    return (Chunk<typename M::Type> *)(tray + before) + row * PLACES + place;
}

// Warps may get here from different places in the code.
OVL_INLINE void meet() {
    asm volatile("bar.sync 0;" ::: "memory");
}

template <class C> OVL_INLINE void start_copy(C *to, const char *from) {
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

struct Relay {
    // Each thread moves this many chunks of each row between memory and a tray.
    static constexpr int ERRANDS = (32 * CHUNKS + THREADS - 1) / THREADS;

    const ovl_pass &pass;
    char *memory;
    int warp, last_warp;
    int turn = 0;
    int x;                // of the thread's first errand
    int asking, storing;  // the next rows, from the first to be read and the first to be written
    ovl_patch read, made; // the cells that memory gives, and those that it gets
    int place[ERRANDS];
    unsigned rows_read[ERRANDS], rows_made[ERRANDS]; // none, for a chunk outside
    const char *from[OVL_MEMBER_COUNT];
    char *to[OVL_MEMBER_COUNT];

    // The warps span the columns from `west`. The first one gets row `top` first, and in the same
    // turn row `top - lag` goes to memory.
    __device__ __forceinline__ Relay(const ovl_pass &pass, char *memory, int warp, int last_warp,
                                     int west, int top, int lag, ovl_patch read, ovl_patch made)
        : pass(pass), memory(memory), warp(warp), last_warp(last_warp),
          x(west + threadIdx.x * CHUNK), asking(top - read.lo[1]), storing(top - lag - made.lo[1]),
          read(read), made(made) {
#pragma unroll
        for (int e = 0; e < ERRANDS; e++) {
            const int chunk = threadIdx.x + e * THREADS, column = x + e * THREADS * CHUNK;
            const auto rows_of = [&](const ovl_patch &area) {
                const bool meets = column + CHUNK > area.lo[0] && column < area.hi[0];
                return meets && chunk < 32 * CHUNKS ? area.hi[1] - area.lo[1] : 0;
            };
            place[e] = place_of(chunk / CHUNKS, chunk % CHUNKS);
            rows_read[e] = rows_of(read);
            rows_made[e] = rows_of(made);
        }
        each_member([&](auto m) {
            from[m.index] = pass.member[m.index].from + offset_of(pass, m, x, top);
            to[m.index] = pass.member[m.index].to + offset_of(pass, m, x, top - lag);
        });
#pragma unroll 1
        for (int ahead = 0; ahead < RING - 1; ahead++)
#pragma unroll
            for (int row = 0; row < GROUP; row++)
                ask(ahead, row);
    }

    __device__ __forceinline__ char *tray_from(int giver, int in_turn) const {
        return memory + (RING + 2 * giver + (in_turn & 1)) * TRAY_BYTES;
    }

    __device__ __forceinline__ void ask(int for_turn, int row) {
        char *tray = memory + (for_turn & (RING - 1)) * TRAY_BYTES;
        each_member([&](auto m) {
#pragma unroll
            for (int e = 0; e < ERRANDS; e++) {
                auto *chunk = on_tray(tray, m, row, place[e]);
                if ((unsigned)asking < rows_read[e])
                    start_copy(chunk, from[m.index] + e * THREADS * sizeof *chunk);
            }
            from[m.index] += pass.member[m.index].stride[1];
        });
        asking++;
#if __CUDA_ARCH__ >= 800
        if (row == GROUP - 1)
            asm volatile("cp.async.commit_group;" ::: "memory");
#endif
    }

    // Only a RAGGED patch may end within a chunk.
    template <bool RAGGED> __device__ __forceinline__ void store_finished(int row) {
        each_member([&](auto m) {
            using T = typename decltype(m)::Type;
#pragma unroll
            for (int e = 0; e < ERRANDS && m.duty != OVL_IS_INPUT; e++) {
                const auto *chunk = on_tray(tray_from(last_warp, turn), m, row, place[e]);
                auto *target = (Chunk<T> *)to[m.index] + e * THREADS;
                const int column = x + e * THREADS * CHUNK;
                const bool due = (unsigned)storing < rows_made[e];
                const bool whole =
                    !RAGGED || (column >= made.lo[0] && column + CHUNK <= made.hi[0]);
                if (due && whole)
                    *target = *chunk;
#pragma unroll
                for (int i = 0; i < CHUNK; i++)
                    if (due && !whole && is_within(column + i, made, 0))
                        target->v[i] = chunk->v[i];
            }
            to[m.index] += pass.member[m.index].stride[1];
        });
        storing++;
    }

    __device__ __forceinline__ void begin_turn() {
#if __CUDA_ARCH__ >= 800
        asm volatile("cp.async.wait_group %0;" ::"n"(RING - 2) : "memory");
#endif
        meet();
    }

    __device__ __forceinline__ void take(int row, Row &cells) {
        const int tray = (warp ? RING + 2 * (warp - 1) : 0) + (turn & (warp ? 1 : RING - 1));
        each_member([&](auto m) {
#pragma unroll
            for (int c = 0; c < CHUNKS; c++)
                load(cells[m] + c * CHUNK,
                     on_tray(memory + tray * TRAY_BYTES, m, row, place_of(threadIdx.x % 32, c)));
        });
    }

    __device__ __forceinline__ void give(int row, Row &cells) {
        each_member([&](auto m) {
#pragma unroll
            for (int c = 0; c < CHUNKS; c++)
                store(on_tray(tray_from(warp, turn + 1), m, row, place_of(threadIdx.x % 32, c)),
                      cells[m] + c * CHUNK);
        });
    }

    // Every thread's share of the traffic with memory, for one row of the turn.
    template <bool RAGGED> __device__ __forceinline__ void run_errands(int row) {
        ask(turn + RING - 1, row);
        store_finished<RAGGED>(row);
    }
};
