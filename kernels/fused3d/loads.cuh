// How the sweep gets a pass's inputs. With AHEAD above 0, slices come through a ring in shared
// memory for each plane, that many slices before they are needed. Each has an apron round the
// block's span, so that the first step makes no wrong cells. Otherwise threads load what they read
// themselves.

template <class T> OVL_INLINE Chunk<T> chunk_of(const T *cells) {
    Chunk<T> chunk;
    InChunk::copy(chunk.v, cells);
    return chunk;
}

template <class F> struct Ring {
    using T = typename F::Type;
    static constexpr auto IT = RINGS[F::index];
    static constexpr int WEST = IT.apron[0][0], BESIDE = WEST + IT.apron[0][1]; // chunks
    static constexpr int NORTH = IT.apron[1][0], BEYOND = NORTH + IT.apron[1][1];
    static constexpr int WIDE = ACROSS + BESIDE, CHUNKS = WIDE * (SPAN[1] + BEYOND);
    static constexpr int SLOT_BYTES = (CHUNKS * sizeof(Chunk<T>) + 127) & -128;
    static constexpr int APRON = CHUNKS - THREADS * ROWS;

    // So many chunks from the span's first.
    static __device__ __forceinline__ Chunk<T> *at(const Stack &stack, int slice, int chunks) {
        return (Chunk<T> *)shared_address(shared_memory,
                                          IT.at + (NORTH * WIDE + WEST + chunks) * sizeof(Chunk<T>),
                                          stack.slot<IT.slots, SLOT_BYTES>(slice));
    }

    static __device__ __forceinline__ Chunk<T> *own(const Stack &stack, int slice) {
        return at(stack, slice, stack.in_span(1) * WIDE + threadIdx.x % ACROSS);
    }

    // Of the thread's n-th chunk there. The rows before and after the span come first, and then the
    // chunks beside it.
    static __device__ __forceinline__ void place_apron(int n, int &chunk, int &row) {
        const int index = min(n * THREADS + (int)threadIdx.x, APRON - 1);
        constexpr int SIDES = BESIDE + !BESIDE; // no warning for dividing by 0
        const unsigned beside = index - BEYOND * WIDE;
        const bool whole = index < BEYOND * WIDE;
        chunk = (whole ? index % WIDE : beside % SIDES) - WEST;
        row = whole ? index / WIDE - NORTH : beside / SIDES;
        chunk += !whole && chunk >= 0 ? ACROSS : 0;
        row += whole && row >= 0 ? SPAN[1] : 0;
    }
};

template <class F> constexpr int CELL_BYTES = F::interleave * sizeof(typename F::Type);

// A field's planes have the same strides, so their addresses share most of their arithmetic.
template <class F> OVL_INLINE const long long *strides_of(const Stack &stack, F) {
    return stack.pass.field[F::index - F::component].stride;
}

// A cell of an array, so many columns and rows from the span's first. Without `opaque`, the
// compiler would keep each row's place in each array in registers.
template <class F, class Byte>
OVL_INLINE Byte *in_array(const Stack &stack, F f, Byte *array, int column, int row, int z) {
    const long long *stride = strides_of(stack, f);
    const long long span = stack.origin[0] * (long long)CELL_BYTES<F> + stack.origin[1] * stride[1];
    return array + opaque(span + z * stride[2] + (row * (int)stride[1] + column * CELL_BYTES<F>));
}

template <class F, class T>
OVL_INLINE void copy_chunk(F, unsigned wanted, Chunk<T> *to, const char *from) {
    if constexpr (F::interleave > 1) {
#pragma unroll
        for (int i = 0; i < CELLS; i++)
            if (wanted)
                copy_async(to->v + i, from + i * CELL_BYTES<F>);
    } else if constexpr (sizeof *to > 16) {
        struct alignas(16) Half {
            T v[CELLS / 2];
        };
        copy_async_if(wanted, (Half *)to, from);
        copy_async_if(wanted, (Half *)to + 1, from + sizeof(Half));
    } else {
        copy_async_if(wanted, to, from);
    }
}

// Which of a thread's chunks are copied: a bit for each, in some slices. Where the planes are few,
// these stay in registers.
struct Wanted {
    unsigned chunks, first, slices;

    Wanted() = default;
    __device__ __forceinline__ Wanted(unsigned chunks, int lo, int hi)
        : chunks(chunks), first(lo), slices(max(hi - lo, 0)) {
        if constexpr (OVL_FIELD_COUNT <= 3 && !OVL_FLAT)
            this->chunks = settled(chunks), first = settled(first), slices = settled(slices);
    }

    __device__ __forceinline__ unsigned in(int z) const {
        return z - first < slices ? chunks : 0;
    }
};

template <class F> OVL_INLINE Wanted wanted_in_ring(const Stack &stack, F f) {
    using Own = Ring<F>;
    const ovl_patch area = stack.read(f);
    unsigned chunks = stack.rows_in(area);
#pragma unroll
    for (int n = 0; n * THREADS < Own::APRON; n++) {
        int chunk, row;
        Own::place_apron(n, chunk, row);
        const int x = stack.origin[0] + chunk * CELLS;
        chunks |= ((n * THREADS + threadIdx.x < Own::APRON) & (x + CELLS > area.lo[0]) &
                   (x < area.hi[0]) & is_within(stack.origin[1] + row, area, 1))
                  << (ROWS + n);
    }
    return {chunks, max(area.lo[2], stack.first + Own::IT.oldest), area.hi[2]};
}

template <class F> OVL_INLINE Wanted wanted_in_array(const Stack &stack, F) {
    const ovl_patch area = ovl_within_walls(&stack.pass, stack.patch, F::centring, 0);
    return {F::role == OVL_EVOLVES || stack.pass.field[F::index].to ? stack.rows_in(area) : 0,
            area.lo[2], area.hi[2]};
}

// Starts to copy the newest slice that the turn AHEAD of this one reads.
template <class F> OVL_INLINE void fill_ring(const Stack &stack, F f, const Wanted &wanted) {
    using Own = Ring<F>;
    constexpr int SLICE = Own::IT.newest + AHEAD;
    const ovl_buffers &array = stack.pass.field[F::index];
    const int z = stack.z + SLICE;
    const unsigned chunks = wanted.in(z);

    const char *from = in_array(stack, f, array.from, stack.in_span(0), stack.in_span(1), z);
#pragma unroll
    for (int j = 0; j < ROWS; j++)
        copy_chunk(f, chunks & 1 << j, Own::own(stack, SLICE) + j * Own::WIDE,
                   from + j * (int)strides_of(stack, f)[1]);
#pragma unroll
    for (int n = 0; n * THREADS < Own::APRON; n++) {
        int chunk, row;
        Own::place_apron(n, chunk, row);
        copy_chunk(f, chunks & 1 << (ROWS + n), Own::at(stack, SLICE, row * Own::WIDE + chunk),
                   in_array(stack, f, array.from, chunk * CELLS, row, z));
    }
}

// So many chunks and rows from the thread's first. Any chunk will do for one that the block does
// not need.
template <class F>
OVL_INLINE auto load_chunk(const Stack &stack, F f, int chunk, int row, int slice) {
    using T = typename F::Type;
    if constexpr (AHEAD) {
        return Ring<F>::own(stack, slice)[row * Ring<F>::WIDE + chunk];
    } else {
        const ovl_patch area = OVL_FLAT ? stack.read(f) : stack.reads[F::index];
        const int x = nearest_within(stack.own[0] + chunk * CELLS, area, 0) & -CELLS;
        const int y = nearest_within(stack.own[1] + row, area, 1);
        const T *from =
            (const T *)in_array(stack, f, stack.pass.field[F::index].from, x - stack.origin[0],
                                y - stack.origin[1], nearest_within(stack.z + slice, area, 2));
        if constexpr (F::interleave == 1)
            return *(const Chunk<T> *)from;
        Chunk<T> cells;
#pragma unroll
        for (int i = 0; i < CELLS; i++)
            cells.v[i] = load_fixed(from + i * F::interleave);
        return cells;
    }
}

// The thread's rows of a slice, as far as they lie in the patch.
template <class F, class T>
OVL_INLINE void store_rows(const Stack &stack, F f, const T *cells, int slice,
                           const Wanted &wanted) {
    const ovl_buffers &array = stack.pass.field[F::index];
    const unsigned rows = wanted.in(stack.z + slice);
    char *to = in_array(stack, f, array.to, stack.in_span(0), stack.in_span(1), stack.z + slice);
#pragma unroll
    for (int j = 0; j < ROWS; j++, to += strides_of(stack, f)[1]) {
        if constexpr (F::interleave == 1) {
            store_if(rows & 1 << j, to, chunk_of(cells + j * CELLS));
        } else if (rows & 1 << j) {
#pragma unroll
            for (int i = 0; i < CELLS; i++)
                ((T *)to)[i * F::interleave] = cells[j * CELLS + i];
        }
    }
}
