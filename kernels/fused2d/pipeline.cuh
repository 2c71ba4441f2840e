// How rows travel through a block of the fused sweep: from global memory to its first warp, from
// each warp to the next, and from the last one back to global memory.
//
// They pass through buffers in shared memory, each of BUFFER_ROWS rows. Time is divided into phases
// by a barrier. In each phase a warp reads the buffer that was filled for it in the phase before,
// and fills another for the next warp. The first warp reads from a ring of RING buffers, so that
// global memory has several phases to answer. All threads share the loads and stores (copies.cuh).

struct Pipeline {
    SplitBarrier<THREADS> &barrier;
    char *memory;
    // The first of the buffers, two or a ring, that the warp reads, that it fills, and that hold
    // the block's finished rows.
    int first_taken, first_given, first_finished;
    int phase_mask, phase = -1;
    Copies copies;

    __device__ __forceinline__ Pipeline(const ovl_pass &pass, Strip &strip, int warp, char *memory)
        : barrier(strip.barrier), memory(memory), first_taken(warp ? RING + 2 * warp - 2 : 0),
          first_given(RING + 2 * warp), first_finished(RING + 2 * ((pass.steps - 1) / WARP_STEPS)),
          phase_mask(warp ? 1 : RING - 1), copies(pass, strip, memory) {
#pragma unroll 1
        for (int buffer = 0; buffer < RING - 1; buffer++)
            prefetch(buffer);
        end_phase();
    }

    __device__ __forceinline__ void prefetch(int buffer) {
        copies.load_buffer(buffer);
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
            auto *own = in_buffer(memory, f, first_taken + (phase & phase_mask), row,
                                  place_of(threadIdx.x % 32, 0));
#pragma unroll
            for (int c = 0; c < CHUNKS; c++)
                cells.set_chunk(f, c * CHUNK, gather(own + place_of(0, c)));
        });
    }

    // The test belongs in the innermost loop. Around the call, where it compares the step that
    // picks `cells`, it makes NVRTC take three times as long.
    __device__ __forceinline__ void give(int row, Row &cells, bool wanted) {
        each_field([&](auto f) {
            auto *own = in_buffer(memory, f, first_given + (~phase & 1), row,
                                  place_of(threadIdx.x % 32, 0));
#pragma unroll
            for (int c = 0; c < CHUNKS; c++)
                if (wanted)
                    scatter(own + place_of(0, c), cells.chunk(f, c * CHUNK));
        });
    }

    // A finished row goes to memory in two moves, so that work can hide the wait between them.
    __device__ __forceinline__ void begin_store(int row) {
        copies.begin_store(first_finished + (phase & 1), row);
    }

    __device__ __forceinline__ void end_store() {
        copies.end_store();
    }
};
