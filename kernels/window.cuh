// What the GPU's fast sweeps share. A thread updates some adjacent cells in each row, from a window
// of values in registers. Memory is read and written in aligned chunks of OVL_CHUNK cells.

constexpr int CHUNK = OVL_CHUNK;

// A member as a type, so that generic code can be written once for all of them.
template <int M, class T> struct Member {
    using Type = T;
    static constexpr int index = M;
    static constexpr int duty = ovl_members[M].duty;
};

template <class Act> OVL_INLINE void each_member(Act act) {
#define VISIT(m, T) act(Member<m, T>{});
    OVL_MEMBERS(VISIT)
}

// COUNT values of each member.
template <int COUNT> struct Values {
#define HOLD(m, T)                                                                                 \
    T of_##m[COUNT];                                                                               \
    __device__ __forceinline__ T *operator[](Member<m, T>) {                                       \
        return of_##m;                                                                             \
    }
    OVL_MEMBERS(HOLD)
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
    template <class M> __device__ __forceinline__ auto &operator()(M m, int column, int row) {
        return values[m][(OVL_NORTH + row) * WIDE + OVL_WEST + column];
    }

    // Applies the rule to a row, which is at (x, y) in the tile. Inputs are passed on as they are.
    // Cells outside `valid` are told a position inside, as the rule may index a table with it.
    // Returns a fault of a cell that counts.
    template <class Counts>
    __device__ __forceinline__ int update(const ovl_scene &scene, int row, int x, int y, int t,
                                          const ovl_patch &valid, Counts counts,
                                          Values<CELLS> &next) {
        ovl_site site;
        site.pitch = WIDE;
        each_member([&](auto m) {
            site.row[m.index] = &(*this)(m, 0, row);
            site.next[m.index] = next[m];
#pragma unroll
            for (int i = 0; i < CELLS && m.duty == OVL_IS_INPUT; i++)
                next[m][i] = (*this)(m, i, row);
        });
        int fault = 0;
        const auto global = [&](int axis, int index) {
            return scene.ovl_first[axis] + min(max(index, valid.lo[axis]), valid.hi[axis] - 1);
        };
#pragma unroll
        for (int i = 0; i < CELLS; i++) {
            const int made =
                ovl_rule(&scene, &site, i, global(0, x + i), global(1, y), scene.ovl_step + t);
            fault = max(fault, counts(i) ? made : 0);
        }
        return fault;
    }

    template <class Counts>
    __device__ __forceinline__ void add_change(int row, Values<CELLS> &next, Counts counts,
                                               ovl_sum &sum) {
        each_member([&](auto m) {
#pragma unroll
            for (int i = 0; i < CELLS && m.duty == OVL_EVOLVES; i++) {
                const ovl_sum change = (ovl_sum)next[m][i] - (ovl_sum)(*this)(m, i, row);
                if (counts(i))
                    sum = fma(change, change, sum);
            }
        });
    }
};

template <class M> OVL_INLINE long long offset_of(const ovl_pass &pass, M, int x, int y) {
    return y * pass.member[M::index].stride[1] + x * (long long)sizeof(typename M::Type);
}

OVL_INLINE bool is_within(int index, const ovl_patch &area, int axis) {
    return index >= area.lo[axis] && index < area.hi[axis];
}
