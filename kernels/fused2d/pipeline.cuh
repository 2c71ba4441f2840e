// How rows travel through a block of the fused sweep: from global memory to its first warp, from
// each warp to the next, and from the last one back to global memory.
//
// They pass through buffers in shared memory, each of BUFFER_ROWS rows. Time is divided into phases
// by a barrier. In each phase a warp reads the buffer that was filled for it in the phase before,
// and fills another for the next warp. The first warp reads from a ring of RING buffers, so that
// global memory has several phases to answer. All threads share the loads and stores.
//
// The library lays out shared memory: OVL_ROW_CHUNKS in a row of a buffer, OVL_BUFFER_BYTES in a
// buffer, and OVL_IN_BUFFER, where each field starts in one.

constexpr int RING = OVL_RING;
constexpr int CHUNKS = CELLS / CHUNK; // of a lane

using Row = Values<CELLS>;

// The place of a lane's chunk in a row of a buffer. Lanes read their own chunks, while global
// memory wants adjacent chunks from adjacent threads. With these places neither has bank conflicts.
OVL_INLINE int place_of(int lane, int chunk) {
    return CHUNKS % 2 ? lane * CHUNKS + chunk : chunk * (OVL_ROW_CHUNKS / CHUNKS) + lane;
}

constexpr int FIELD_IN_BUFFER[] = OVL_IN_BUFFER;

// With many planes, registers are what is short. A LEAN pipeline keeps no address and no leaving
// row in them, and if it has warps to spare, groups of those share out the planes.
constexpr bool LEAN = OVL_LEAN;
constexpr int GROUPS = LEAN && WARPS >= 2 * CHUNKS ? WARPS / CHUNKS : 1;
constexpr int GROUP_THREADS = GROUPS > 1 ? 32 * CHUNKS : THREADS;

constexpr int group_of(int plane) {
    int earlier = 0;
    for (int f = 0; f < plane; f++)
        earlier += ovl_fields[f].role != OVL_IS_TEMPORARY;
    return earlier % GROUPS;
}

struct Pipeline {
    // Each thread moves this many chunks of each row between memory and a buffer.
    static constexpr int COPIES = (32 * CHUNKS + GROUP_THREADS - 1) / GROUP_THREADS;

    const ovl_pass &pass;
    SplitBarrier<THREADS> &barrier;
    char *memory;
    // The first of the buffers, two or a ring, that the warp reads, that it fills, and that hold
    // the block's finished rows.
    int first_taken, first_given, first_finished;
    int phase_mask, phase = -1;
    int loading, storing; // the next rows, counted from the first to be read, and to be written
    int first_read, first_made; // those rows
    int group, x;               // the second: of the thread's first chunk
    int place[COPIES];
    unsigned rows_read[4][COPIES], rows_made[4][COPIES]; // by centring; none, for a chunk outside
    const char *from[OVL_FIELD_COUNT];
    char *to[OVL_FIELD_COUNT];
    Values<COPIES * CHUNK> leaving;

    __device__ __forceinline__ Pipeline(const ovl_pass &pass, Strip &strip, int warp, char *memory)
        : pass(pass), barrier(strip.barrier), memory(memory),
          first_taken(warp ? RING + 2 * warp - 2 : 0), first_given(RING + 2 * warp),
          first_finished(RING + 2 * ((pass.steps - 1) / WARP_STEPS)),
          phase_mask(warp ? 1 : RING - 1), loading(strip.top - strip.valid.lo[1]),
          storing(strip.top - strip.lag - strip.patch.lo[1]), first_read(strip.valid.lo[1]),
          first_made(strip.patch.lo[1]), group(warp / CHUNKS) {
        const int thread = GROUPS > 1 ? threadIdx.x % GROUP_THREADS : threadIdx.x;
        x = strip.west + thread * CHUNK;
#pragma unroll
        for (int e = 0; e < COPIES; e++) {
            const int chunk = thread + e * THREADS, column = x + e * THREADS * CHUNK;
            const auto rows_of = [&](const ovl_patch &area) {
                const bool meets = column + CHUNK > area.lo[0] && column < area.hi[0];
                return meets && chunk < 32 * CHUNKS ? area.hi[1] - area.lo[1] : 0;
            };
            place[e] = chunk < 32 * CHUNKS ? place_of(chunk / CHUNKS, chunk % CHUNKS) : 0;
#pragma unroll
            for (int c = 0; c < 4; c++) {
                const bool usual = c == OVL_CENTRING;
                rows_read[c][e] =
                    rows_of(usual ? strip.valid : ovl_within_walls(&pass, strip.cone, c, 0));
                rows_made[c][e] =
                    rows_of(usual ? strip.patch : ovl_within_walls(&pass, strip.patch, c, 0));
            }
        }
        each_field([&](auto f) {
            from[f.index] = pass.field[f.index].from + offset_of(pass, f, x, strip.top);
            to[f.index] = pass.field[f.index].to + offset_of(pass, f, x, strip.top - strip.lag);
        });
#pragma unroll 1
        for (int buffer = 0; buffer < RING - 1; buffer++)
            prefetch(buffer);
        end_phase();
    }

    // Where a thread finds its chunks of a field, in the first row of a buffer.
    template <class F> __device__ __forceinline__ auto *in_buffer(F, int buffer, int place) const {
        using C = Chunk<typename F::Type>;
        constexpr int before = FIELD_IN_BUFFER[F::index];
        return (C *)(shared_address(memory, place * sizeof(C), buffer * OVL_BUFFER_BYTES) + before);
    }

    // Of the planes that the thread's group moves.
    template <int GROUP = 0, class Act> __device__ __forceinline__ void each_own(Act act) const {
        if (GROUPS == 1 || group == GROUP)
            each_field([&](auto f) {
                if constexpr (group_of(f.index) == GROUP)
                    act(f);
            });
        else if constexpr (GROUP + 1 < GROUPS)
            each_own<GROUP + 1>(act);
    }

    // Of the thread's first chunk in a row of a plane's array.
    template <class F>
    __device__ __forceinline__ char *address(F f, const char *array, int y) const {
        const char *row = advanced(array, y, (int)pass.field[F::index].stride[1]);
        return advanced(row, x, F::interleave * sizeof(typename F::Type)) +
               offset_of(pass, f, 0, 0);
    }

    __device__ __forceinline__ void prefetch(int buffer) {
        each_own([&](auto f) {
#pragma unroll
            for (int row = 0; row < BUFFER_ROWS; row++) {
                const char *first =
                    LEAN ? address(f, pass.field[f.index].from, first_read + loading + row)
                         : from[f.index];
#pragma unroll
                for (int e = 0; e < COPIES; e++) {
                    auto *chunk = in_buffer(f, buffer, place[e]) + row * OVL_ROW_CHUNKS;
                    if ((unsigned)(loading + row) < rows_read[f.centring][e])
                        copy_async(chunk, first + e * THREADS * f.interleave * sizeof *chunk);
                }
                from[f.index] += pass.field[f.index].stride[1];
            }
        });
        loading += BUFFER_ROWS;
        commit_copies();
    }

    // For the buffer that the first warp emptied in the last phase.
    __device__ __forceinline__ void prefetch_next() {
        prefetch((phase - 1) & (RING - 1));
    }

    __device__ __forceinline__ void begin_phase() {
        barrier.wait(++phase);
    }

    // The warp is done with this phase's buffers, and its loads for the next one have landed.
    __device__ __forceinline__ void end_phase() {
        await_batches<RING - 2>();
        barrier.arrive();
    }

    __device__ __forceinline__ void finish() {
        await_copies(); // rows that were loaded and never taken
        block_barrier();
        if (threadIdx.x == 0)
            barrier.close();
    }

    __device__ __forceinline__ void take(int row, Row &cells) {
        each_field([&](auto f) {
            auto *own =
                in_buffer(f, first_taken + (phase & phase_mask), place_of(threadIdx.x % 32, 0)) +
                row * OVL_ROW_CHUNKS;
#pragma unroll
            for (int c = 0; c < CHUNKS; c++)
                cells.read(f, c * CHUNK, own + place_of(0, c));
        });
    }

    // The test belongs in the innermost loop. Around the call, where it compares the step that
    // picks `cells`, it makes NVRTC take three times as long.
    __device__ __forceinline__ void give(int row, Row &cells, bool wanted) {
        each_field([&](auto f) {
            auto *own = in_buffer(f, first_given + (~phase & 1), place_of(threadIdx.x % 32, 0)) +
                        row * OVL_ROW_CHUNKS;
#pragma unroll
            for (int c = 0; c < CHUNKS; c++)
                if (wanted)
                    cells.write(f, c * CHUNK, own + place_of(0, c));
        });
    }

    template <class F> __device__ __forceinline__ void take_finished(F f, int row) {
#pragma unroll
        for (int e = 0; e < COPIES && F::role != OVL_IS_INPUT; e++)
            load(leaving[f] + e * CHUNK,
                 in_buffer(f, first_finished + (phase & 1), place[e]) + row * OVL_ROW_CHUNKS);
    }

    // A finished row goes to memory in two moves, so that work can hide the wait between them.
    __device__ __forceinline__ void begin_store(int row) {
        if constexpr (!LEAN)
            each_field([&](auto f) { take_finished(f, row); });
    }

    __device__ __forceinline__ void end_store(int row) {
        each_own([&](auto f) {
            if constexpr (LEAN)
                take_finished(f, row);
            auto *first = (typename decltype(f)::Type *)(LEAN ? address(f, pass.field[f.index].to,
                                                                        first_made + storing)
                                                              : to[f.index]);
#pragma unroll
            for (int e = 0; e < COPIES && f.role != OVL_IS_INPUT; e++)
                if ((unsigned)storing < rows_made[f.centring][e])
                    store(first + e * THREADS * CHUNK * f.interleave, leaving[f] + e * CHUNK);
            to[f.index] += pass.field[f.index].stride[1];
        });
        storing++;
    }
};
