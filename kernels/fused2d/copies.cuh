// A thread's share of the copies between global memory and the buffers, for a few planes. It keeps
// an address in each array.
#if !OVL_LEAN

struct Copies {
    // Each thread moves this many chunks of each row.
    static constexpr int COPIES = (32 * CHUNKS + THREADS - 1) / THREADS;

    const ovl_pass &pass;
    char *memory;
    int loading, storing; // the next rows, counted from the first to be read, and to be written
    int place[COPIES];
    unsigned rows_read[4][COPIES], rows_made[4][COPIES]; // by centring; none, for a chunk outside
    const char *from[OVL_FIELD_COUNT];
    char *to[OVL_FIELD_COUNT];
    Values<COPIES * CHUNK> leaving;

    static __device__ __forceinline__ void plan(const ovl_pass &, const Strip &, char *) {
    }

    __device__ __forceinline__ Copies(const ovl_pass &pass, const Strip &strip, char *memory)
        : pass(pass), memory(memory), loading(strip.top - strip.valid.lo[1]),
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
            for (int centring = 0; centring < 4; centring++) {
                rows_read[centring][e] = rows_of(strip.read(pass, centring));
                rows_made[centring][e] = rows_of(strip.made(pass, centring));
            }
        }
        each_field([&](auto f) {
            from[f.index] = pass.field[f.index].from + offset_of(pass, f, x, strip.top);
            to[f.index] = pass.field[f.index].to + offset_of(pass, f, x, strip.top - strip.lag);
        });
    }

    __device__ __forceinline__ void load_buffer(int buffer) {
        each_field([&](auto f) {
#pragma unroll
            for (int row = 0; row < BUFFER_ROWS; row++) {
#pragma unroll
                for (int e = 0; e < COPIES; e++) {
                    using T = typename decltype(f)::Type;
                    auto *piece = in_buffer(memory, f, buffer, row, place[e]);
                    const char *chunk =
                        from[f.index] + e * THREADS * f.interleave * sizeof(Chunk<T>);
                    if ((unsigned)(loading + row) < rows_read[f.centring][e]) {
                        copy_async(piece, chunk);
                        if constexpr (PIECES<T> == 2)
                            copy_async(piece + OVL_ROW_CHUNKS, chunk + sizeof *piece);
                    }
                }
                from[f.index] += pass.field[f.index].stride[1];
            }
        });
        loading += BUFFER_ROWS;
    }

    __device__ __forceinline__ void begin_store(int buffer, int row) {
        each_field([&](auto f) {
#pragma unroll
            for (int e = 0; e < COPIES && f.role != OVL_IS_INPUT; e++)
                leaving.set_chunk(f, e * CHUNK,
                                  gather(in_buffer(memory, f, buffer, row, place[e])));
        });
    }

    __device__ __forceinline__ void end_store() {
        each_field([&](auto f) {
#pragma unroll
            for (int e = 0; e < COPIES && f.role != OVL_IS_INPUT; e++)
                if ((unsigned)storing < rows_made[f.centring][e])
                    ((Chunk<typename decltype(f)::Type> *)to[f.index])[e * THREADS * f.interleave] =
                        leaving.chunk(f, e * CHUNK);
            to[f.index] += pass.field[f.index].stride[1];
        });
        storing++;
    }
};

#endif
