// What a thread keeps for a step: its own cells, in some slices of each version. A stage's window
// also has the cells around those. They come from memory for the inputs of the pass. Otherwise
// threads beside this one shuffle them, and those before and after it have shared their edge rows
// a slice earlier, so that one barrier for each slice serves all steps.

constexpr int OWN = ROWS * CELLS;
constexpr int WIDE = OVL_READ_WEST + CELLS + OVL_READ_EAST,
              TALL = OVL_READ_NORTH + ROWS + OVL_READ_SOUTH;

// Each plane's window is a variable of its own, as NVRTC takes far longer to put one of over 8 KB
// in registers.
template <class T> using Window = T[OVL_READ_ROWS * TALL * WIDE];

struct Windows {
    void *of[OVL_FIELD_COUNT];

    template <class F> __device__ __forceinline__ auto *operator[](F) const {
        return (typename F::Type *)of[F::index];
    }
};

constexpr int in_window(int column, int row, int slice) {
    return ((OVL_READ_BELOW + slice) * TALL + OVL_READ_NORTH + row) * WIDE + OVL_READ_WEST + column;
}

// The rows that threads share of a version, in step t.
template <int V, class T> struct Edges {
    static constexpr auto IT = HOLDINGS[V];
    static constexpr int COUNT = IT.north + IT.south < ROWS ? IT.north + IT.south : ROWS;

    static constexpr int index_of(int row) {
        return row < IT.south ? row : row - (ROWS - COUNT);
    }

    // A thread's row of a slice. No first version is shared in the first step.
    static __device__ __forceinline__ Chunk<T> *at(const Stack &stack, int t, int slice, int thread,
                                                   int row) {
        constexpr int CHUNKS = COUNT * THREADS;
        const char *slot =
            shared_address(shared_memory, thread * sizeof(Chunk<T>),
                           stack.slot<IT.slots, CHUNKS * sizeof(Chunk<T>)>(slice - IT.shared));
        return (Chunk<T> *)(slot + IT.at) + (t - (V < OVL_FIELD_COUNT)) * IT.slots * CHUNKS +
               index_of(row) * THREADS;
    }
};

struct Step {
#define HOLD(v, T)                                                                                 \
    T of_##v[HOLDINGS[v].newest - HOLDINGS[v].oldest + 1][OWN] = {};                               \
    __device__ __forceinline__ T *cells(Number<v>, int slice) {                                    \
        return of_##v[slice - HOLDINGS[v].oldest];                                                 \
    }
    OVL_HELD(HOLD)
#undef HOLD

    // Makes room at that slice. With the march unrolled, no register moves.
    template <int V> __device__ __forceinline__ auto *advance(Number<V> v, int newest) {
        constexpr int OLDEST = HOLDINGS[V].oldest;
#pragma unroll
        for (int slice = OLDEST; slice < newest; slice++)
            Range<0, OWN>::copy(cells(v, slice), cells(v, slice + 1));
        return cells(v, newest);
    }

    template <int V, class T>
    __device__ __forceinline__ void enter(Number<V> v, const T *arriving, const Stack &stack,
                                          int t) {
        using Own = Edges<V, T>;
        Range<0, OWN>::copy(advance(v, Own::IT.newest), arriving);
        if constexpr (Own::COUNT) {
#pragma unroll
            for (int j = 0; j < ROWS; j++)
                if (j < Own::IT.south || j >= ROWS - Own::IT.north)
                    *Own::at(stack, t, Own::IT.shared, threadIdx.x, j) =
                        chunk_of(cells(v, Own::IT.shared) + j * CELLS);
        }
    }
};

// Gets the cells of a version for step t.
template <bool FIRST, int V, class F> struct Reader {
    using T = typename F::Type;
    static constexpr bool IN_MEMORY =
        V == F::index && (FIRST || ovl_fields[V < OVL_FIELD_COUNT ? V : 0].last == V);

    const Stack &stack;
    Step &step;
    int t;

    template <int SLICE> __device__ __forceinline__ Chunk<T> chunk(int row) const {
        constexpr auto ring = RINGS[F::index];
        constexpr bool IS_HELD =
            !IN_MEMORY || (SLICE <= ring.loaded && HOLDINGS[V].oldest < ring.loaded &&
                           ovl_fields[F::index].last != V);
        if constexpr (IS_HELD) {
            if (row >= 0 && row < ROWS)
                return chunk_of(step.cells(Number<V>{}, SLICE) + row * CELLS);
        }
        if constexpr (IN_MEMORY) {
            return load_chunk(stack, F{}, 0, row, SLICE - t * LAG);
        } else {
            const int threads = divide_down(row, ROWS);
            const int other = min(max((int)threadIdx.x + threads * ACROSS, 0), THREADS - 1);
            return *Edges<V, T>::at(stack, t, SLICE, other, row - threads * ROWS);
        }
    }

    template <int SLICE> __device__ __forceinline__ void own(T *cells) const {
#pragma unroll
        for (int j = 0; j < ROWS; j++)
            InChunk::copy(cells + j * CELLS, chunk<SLICE>(j).v);
    }

    // `cells` is a row of a window, from its own first.
    template <int WEST, int EAST>
    __device__ __forceinline__ void beside(T *cells, int row, int slice) const {
        if constexpr (IN_MEMORY) {
            constexpr int FIRST_CHUNK = divide_down(-WEST, CELLS);
            Range<FIRST_CHUNK, divide_down(EAST - 1, CELLS) + 2>::each([&](auto c) {
                constexpr int AT = c.value * CELLS, FROM = -WEST - AT, TO = CELLS + EAST - AT;
                if constexpr (AT != 0)
                    Range<(FROM > 0 ? FROM : 0), (TO < CELLS ? TO : CELLS)>::copy(
                        cells + AT, load_chunk(stack, F{}, c.value, row, slice - t * LAG).v);
            });
        } else {
#pragma unroll
            for (int i = 0; i < WEST; i++)
                cells[-1 - i] = __shfl_up_sync(~0u, +cells[CELLS - 1 - i % CELLS], 1 + i / CELLS);
#pragma unroll
            for (int i = 0; i < EAST; i++)
                cells[CELLS + i] = __shfl_down_sync(~0u, +cells[i % CELLS], 1 + i / CELLS);
        }
    }

    template <Loop L, int S>
    __device__ __forceinline__ void fill(T *window, const T *before) const {
        Slices<slices_read(L, S, F::index)>::each([&](auto dz) {
            constexpr Extent it = extent_of(L, S, F::index, dz.value);
            constexpr int SLICE = STAGE_SLICE[S] + dz.value;
            if constexpr (is_taken_over(L, S, F::index, dz.value)) {
                constexpr int EARLIER = SLICE - STAGE_SLICE[S - 1],
                              COLUMNS = it.beside[0][0] + CELLS + it.beside[0][1];
#pragma unroll
                for (int n = 0; n < COLUMNS * (it.beside[1][0] + ROWS + it.beside[1][1]); n++) {
                    const int i = n % COLUMNS - it.beside[0][0], j = n / COLUMNS - it.beside[1][0];
                    window[in_window(i, j, dz.value)] = before[in_window(i, j, EARLIER)];
                }
            } else {
#pragma unroll
                for (int j = -it.beside[1][0]; j < ROWS + it.beside[1][1]; j++) {
                    T *cells = window + in_window(0, j, dz.value);
                    InChunk::copy(cells, chunk<SLICE>(j).v);
                    if constexpr (it.beside[0][0] + it.beside[0][1] > 0)
                        if (it.corners || (j >= 0 && j < ROWS))
                            beside<it.beside[0][0], it.beside[0][1]>(cells, j, SLICE);
                }
            }
        });
    }
};
