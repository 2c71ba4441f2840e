// What the GPU's fast sweeps share. A thread updates some adjacent cells in each row, from a window
// of values in registers. Memory is read and written in aligned chunks of OVL_CHUNK cells.

constexpr int CHUNK = OVL_CHUNK;

// A field as a type, so that generic code can be written once for all of them.
template <int F, class T> struct Field {
    using Type = T;
    static constexpr int index = F;
    static constexpr int role = ovl_fields[F].role;
};

template <class Act> OVL_INLINE void each_field(Act act) {
#define VISIT(f, T) act(Field<f, T>{});
    OVL_FIELDS(VISIT)
#undef VISIT
}

// COUNT values of each field.
template <int COUNT> struct Values {
#define HOLD(f, T)                                                                                 \
    T of_##f[COUNT];                                                                               \
    __device__ __forceinline__ T *operator[](Field<f, T>) {                                        \
        return of_##f;                                                                             \
    }
    OVL_FIELDS(HOLD)
#undef HOLD
};

// A chunk in memory, where it moves in as few accesses as possible.
template <class T> struct alignas(CHUNK * sizeof(T) < 16 ? CHUNK * sizeof(T) : 16) Chunk {
    T v[CHUNK];
};

template <class T> OVL_INLINE void load(T *to, const void *from) {
    const Chunk<T> chunk = *(const Chunk<T> *)from;
#pragma unroll
    for (int i = 0; i < CHUNK; i++)
        to[i] = chunk.v[i];
}

template <class T> OVL_INLINE void store(void *to, const T *from) {
    Chunk<T> chunk;
#pragma unroll
    for (int i = 0; i < CHUNK; i++)
        chunk.v[i] = from[i];
    *(Chunk<T> *)to = chunk;
}

// HEIGHT rows of CELLS cells, with those beside them. Values that the rule never reads cost
// nothing.
template <int CELLS, int HEIGHT> struct Window {
    static constexpr int WIDE = OVL_WEST + CELLS + OVL_EAST;
    Values<HEIGHT * WIDE> values;

    // Row 0 and column 0 are those of the first cell to update.
    template <class F> __device__ __forceinline__ auto &operator()(F f, int column, int row) {
        return values[f][(OVL_NORTH + row) * WIDE + OVL_WEST + column];
    }

    // Applies the rule to a row, which is at (x, y) in the tile. Inputs are passed on as they are.
    // Cells outside `valid` are told a position inside, as the rule may index a table with it.
    // Returns a fault of a cell that counts.
    template <class Counts>
    __device__ __forceinline__ int update(const ovl_uniforms &uniforms, int row, int x, int y,
                                          int t, const ovl_patch &valid, Counts counts,
                                          Values<CELLS> &next) {
        ovl_row_pointers pointers;
        pointers.pitch = WIDE;
        each_field([&](auto f) {
            pointers.row[f.index] = &(*this)(f, 0, row);
            pointers.next[f.index] = next[f];
#pragma unroll
            for (int i = 0; i < CELLS && f.role == OVL_IS_INPUT; i++)
                next[f][i] = (*this)(f, i, row);
        });
        int fault = 0;
        const auto global = [&](int axis, int index) {
            return uniforms.ovl_first[axis] + min(max(index, valid.lo[axis]), valid.hi[axis] - 1);
        };
#pragma unroll
        for (int i = 0; i < CELLS; i++) {
            const int made = ovl_rule(&uniforms, &pointers, i, global(0, x + i), global(1, y),
                                      uniforms.ovl_step + t);
            fault = max(fault, counts(i) ? made : 0);
        }
        return fault;
    }

    // Branches make the best code where most cells share their test, but hundreds of them are slow
    // to compile. In f64 there are half as many, and a select would be slow to run.
    template <bool BRANCH, class Counts>
    __device__ __forceinline__ void add_change(int row, Values<CELLS> &next, Counts counts,
                                               ovl_sum &sum) {
        each_field([&](auto f) {
#pragma unroll
            for (int i = 0; i < CELLS && f.role == OVL_EVOLVES; i++) {
                const ovl_sum change = (ovl_sum)next[f][i] - (ovl_sum)(*this)(f, i, row);
                if constexpr (!BRANCH && sizeof sum == 4)
                    sum = select(counts(i), fma(change, change, sum), sum);
                else if (counts(i))
                    sum = fma(change, change, sum);
            }
        });
    }
};

template <class F> OVL_INLINE long long offset_of(const ovl_pass &pass, F, int x, int y) {
    return y * pass.field[F::index].stride[1] + x * (long long)sizeof(typename F::Type);
}

OVL_INLINE bool is_within(int index, const ovl_patch &area, int axis) {
    return index >= area.lo[axis] && index < area.hi[axis];
}
