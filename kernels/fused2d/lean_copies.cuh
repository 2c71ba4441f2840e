// The same for many planes, where registers are short and a copy for each plane would take too many
// instructions. The threads form groups, each as wide as a row. In one turn each group copies a
// different plane, of the same size, whose route it looks up in shared memory at OVL_ROUTES.
#if OVL_LEAN

constexpr int GROUPS = WARPS >= 2 * CHUNKS ? WARPS / CHUNKS : 1;
constexpr int GROUP_THREADS = GROUPS > 1 ? 32 * CHUNKS : THREADS;

// Zeros copy nothing. Words of one type are read four at a time.
struct alignas(16) Route {
    unsigned origin[2]; // the address of the first row that is copied, at the strip's first chunk
    unsigned stride, chunk_stride;
    unsigned rows, first_chunk, chunks, in_buffer;
};
static_assert(sizeof(Route) == OVL_ROUTE_BYTES, "OVL_ROUTE_BYTES is wrong");

constexpr int AT_ONCE = 4; // turns

// A kind of route is a direction and a size of element.
constexpr int KINDS = 6, SIZES[] = {8, 4, 1};

constexpr int planes_of_kind(int kind, int before = OVL_FIELD_COUNT) {
    int count = 0;
    for (int f = 0; f < before; f++)
        count += ovl_fields[f].bytes == SIZES[kind / 2] &&
                 ovl_fields[f].role <= (kind % 2 ? OVL_REMEMBERS : OVL_IS_INPUT);
    return count;
}

constexpr int first_turn(int kind) {
    return kind ? first_turn(kind - 1) + (planes_of_kind(kind - 1) + GROUPS - 1) / GROUPS : 0;
}

struct Copies {
    static constexpr int COPIES = (32 * CHUNKS + GROUP_THREADS - 1) / GROUP_THREADS;

    char *memory;
    const Route *routes;  // of the thread's group, in the first turn
    int loading, storing; // the next rows, counted from the first to be read, and to be written
    int chunk;            // the thread's first

    template <bool STORES, class F>
    static __device__ __forceinline__ void plan_route(const ovl_pass &pass, const Strip &strip, F f,
                                                      Route *routes) {
        using T = typename F::Type;
        constexpr int KIND = 2 * (sizeof(T) == 8 ? 0 : sizeof(T) == 4 ? 1 : 2) + STORES;
        constexpr int PLACE = first_turn(KIND) * GROUPS + planes_of_kind(KIND, F::index);
        constexpr int IN_BUFFER = FIELD_IN_BUFFER[F::index];
        const ovl_buffers &array = pass.field[F::index];
        const ovl_patch area =
            STORES ? strip.made(pass, F::centring) : strip.read(pass, F::centring);
        const int first = (area.lo[0] - strip.west) / CHUNK;
        const int end = (area.hi[0] - strip.west + CHUNK - 1) / CHUNK;
        const auto origin = (unsigned long long)(STORES ? array.to : array.from) +
                            offset_of(pass, f, strip.west, area.lo[1]);
        routes[PLACE] = {{(unsigned)origin, (unsigned)(origin >> 32)},
                         (unsigned)array.stride[1],
                         F::interleave * sizeof(Chunk<T>),
                         (unsigned)max(area.hi[1] - area.lo[1], 0),
                         (unsigned)first,
                         (unsigned)max(end - first, 0),
                         IN_BUFFER};
    }

    // One thread does this for the block.
    static __device__ __forceinline__ void plan(const ovl_pass &pass, const Strip &strip,
                                                char *memory) {
        constexpr int ROUTES = first_turn(KINDS) * GROUPS;
        Route *routes = (Route *)(memory + OVL_ROUTES);
#pragma unroll 1
        for (int r = 0; r < ROUTES; r++)
            routes[r] = {};
        each_field([&](auto f) {
            plan_route<false>(pass, strip, f, routes);
            if constexpr (f.role != OVL_IS_INPUT)
                plan_route<true>(pass, strip, f, routes);
        });
    }

    // A warp that is left over gets chunks past the end of the row.
    __device__ __forceinline__ Copies(const ovl_pass &, const Strip &strip, char *memory)
        : memory(memory), loading(strip.top - strip.valid.lo[1]),
          storing(strip.top - strip.lag - strip.patch.lo[1]) {
        const int group = min((int)threadIdx.x / GROUP_THREADS, GROUPS - 1);
        routes = (const Route *)shared_address(memory, group * sizeof(Route),
                                               OVL_ROUTES - OVL_STRIP_BYTES);
        chunk = threadIdx.x - group * GROUP_THREADS;
    }

    // Calls act(wanted, in shared memory, in global memory) for each chunk of a row. No read of
    // shared memory can pass a copy, so a few are looked up before any is started.
    template <int KIND, class T, int FIRST = first_turn(KIND), class Act>
    __device__ __forceinline__ void each_chunk(int buffer, int row, int y, Act act) const {
        constexpr int LEFT = first_turn(KIND + 1) - FIRST, TURNS = LEFT < AT_ONCE ? LEFT : AT_ONCE;
        if constexpr (TURNS > 0) {
            Route looked_up[TURNS];
#pragma unroll
            for (int turn = 0; turn < TURNS; turn++)
                looked_up[turn] = routes[(FIRST + turn) * GROUPS];
#pragma unroll
            for (int i = 0; i < TURNS * COPIES; i++) {
                const Route &route = looked_up[i / COPIES];
                const auto origin = (unsigned long long)route.origin[1] << 32 | route.origin[0];
                const int own = chunk + i % COPIES * GROUP_THREADS;
                const int place = THREADS * COPIES == 32 * CHUNKS * GROUPS || own < 32 * CHUNKS
                                      ? place_of(own / CHUNKS, own % CHUNKS)
                                      : 0;
                act(((unsigned)y < route.rows) & (own - route.first_chunk < route.chunks),
                    piece_at<T>(memory, buffer, row, place, route.in_buffer),
                    (char *)origin + (unsigned long long)(unsigned)y * route.stride +
                        own * route.chunk_stride);
            }
            each_chunk<KIND, T, FIRST + TURNS>(buffer, row, y, act);
        }
    }

    template <bool STORES, class Act>
    __device__ __forceinline__ void each_size(int buffer, int row, int y, Act act) const {
        each_chunk<STORES, double>(buffer, row, y, act);
        each_chunk<2 + STORES, int>(buffer, row, y, act);
        each_chunk<4 + STORES, char>(buffer, row, y, act);
    }

    __device__ __forceinline__ void load_buffer(int buffer) {
#pragma unroll
        for (int row = 0; row < BUFFER_ROWS; row++)
            each_size<false>(buffer, row, loading + row,
                             [](bool wanted, auto *to, const char *from) {
                                 copy_async_if(wanted, to, from);
                                 if constexpr (sizeof(gather(to)) > sizeof *to)
                                     copy_async_if(wanted, to + OVL_ROW_CHUNKS, from + sizeof *to);
                             });
        loading += BUFFER_ROWS;
    }

    __device__ __forceinline__ void begin_store(int buffer, int row) {
        each_size<true>(buffer, row, storing++, [](bool wanted, auto *from, char *to) {
            store_if(wanted, to, gather(from));
        });
    }

    __device__ __forceinline__ void end_store() {
    }
};

#endif
