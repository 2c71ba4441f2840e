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

// A bit for each of `count` cells that lies from lo up to hi.
OVL_INLINE unsigned cells_between(int lo, int hi, int count) {
    return ((1u << min(max(hi, 0), count)) - 1) & (~0u << min(max(lo, 0), count));
}

struct Pipeline {
    // Each thread moves this many chunks of each row between memory and a buffer.
    static constexpr int COPIES = (32 * CHUNKS + THREADS - 1) / THREADS;

    const ovl_pass &pass;
    SplitBarrier<THREADS> &barrier;
    char *memory;
    // The first of the buffers, two or a ring, that the warp reads, that it fills, and that hold
    // the block's finished rows.
    int first_taken, first_given, first_finished;
    int phase_mask, phase = -1;
    int loading, storing; // the next rows, counted from the first to be read, and to be written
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
          storing(strip.top - strip.lag - strip.patch.lo[1]) {
        const int x = strip.west + threadIdx.x * CHUNK;
#pragma unroll
        for (int e = 0; e < COPIES; e++) {
            const int chunk = threadIdx.x + e * THREADS, column = x + e * THREADS * CHUNK;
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

    __device__ __forceinline__ void prefetch(int buffer) {
        each_field([&](auto f) {
#pragma unroll
            for (int row = 0; row < BUFFER_ROWS; row++) {
#pragma unroll
                for (int e = 0; e < COPIES; e++) {
                    auto *chunk = in_buffer(f, buffer, place[e]) + row * OVL_ROW_CHUNKS;
                    if ((unsigned)(loading + row) < rows_read[f.centring][e])
                        copy_async(chunk,
                                   from[f.index] + e * THREADS * f.interleave * sizeof *chunk);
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

    // A finished row goes to memory in two moves, so that work can hide the wait between them.
    __device__ __forceinline__ void begin_store(int row) {
        each_field([&](auto f) {
#pragma unroll
            for (int e = 0; e < COPIES && f.role != OVL_IS_INPUT; e++)
                load(leaving[f] + e * CHUNK,
                     in_buffer(f, first_finished + (phase & 1), place[e]) + row * OVL_ROW_CHUNKS);
        });
    }

    __device__ __forceinline__ void end_store() {
        each_field([&](auto f) {
#pragma unroll
            for (int e = 0; e < COPIES && f.role != OVL_IS_INPUT; e++)
                if ((unsigned)storing < rows_made[f.centring][e])
                    store((typename decltype(f)::Type *)to[f.index] +
                              e * THREADS * CHUNK * f.interleave,
                          leaving[f] + e * CHUNK);
            to[f.index] += pass.field[f.index].stride[1];
        });
        storing++;
    }
};
