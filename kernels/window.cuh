// What the GPU's fast sweeps share. A thread updates a chunk of OVL_CELLS adjacent cells in each
// row, from a window of values in registers. Their patches start and end on chunks.

constexpr int CELLS = OVL_CELLS;
constexpr int WIDE = OVL_WEST + CELLS + OVL_EAST;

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

// One Part<T> for each member.
template <template <class> class Part> struct PerMember {
#define HOLD(m, T)                                                                                 \
    Part<T> part_##m;                                                                              \
    __device__ __forceinline__ Part<T> &operator[](Member<m, T>) {                                 \
        return part_##m;                                                                           \
    }
    OVL_MEMBERS(HOLD)
};

// A chunk in registers; and in memory, where it moves in as few accesses as possible.
template <class T> struct Chunk { T v[CELLS]; };
template <class T> struct alignas(CELLS * sizeof(T) < 16 ? CELLS * sizeof(T) : 16) Stored {
    T v[CELLS];
};
using Row = PerMember<Chunk>;

template <class T> OVL_INLINE Chunk<T> load(const Stored<T> *from) {
    const Stored<T> stored = *from;
    Chunk<T> chunk;
#pragma unroll
    for (int i = 0; i < CELLS; i++)
        chunk.v[i] = stored.v[i];
    return chunk;
}

template <class T> OVL_INLINE void store(char *to, const Chunk<T> &chunk) {
    Stored<T> stored;
#pragma unroll
    for (int i = 0; i < CELLS; i++)
        stored.v[i] = chunk.v[i];
    *(Stored<T> *)to = stored;
}

// The rows of a chunk, with the cells beside it. Values that the rule never reads cost nothing.
template <int HEIGHT> struct Window {
    template <class T> struct Values {
        T v[HEIGHT * WIDE];
        // Row 0 and column 0 are those of the first cell to update.
        __device__ __forceinline__ T &operator()(int column, int row) {
            return v[(OVL_NORTH + row) * WIDE + OVL_WEST + column];
        }
    };
    PerMember<Values> of;

    // Applies the rule to a row, which is at (x, y) in the tile. Inputs are passed on as they are.
    // Cells outside `valid` are told a position inside, as the rule may index a table with it.
    __device__ __forceinline__ int update(const ovl_scene &scene, int row, int x, int y, int t,
                                          const ovl_patch &valid, Row &next) {
        ovl_site site;
        site.pitch = WIDE;
        each_member([&](auto m) {
            site.row[m.index] = &of[m](0, row);
            site.next[m.index] = next[m].v;
#pragma unroll
            for (int i = 0; i < CELLS && m.duty == OVL_IS_INPUT; i++)
                next[m].v[i] = of[m](i, row);
        });
        int fault = 0;
        const auto global = [&](int axis, int index) {
            return scene.ovl_first[axis] + min(max(index, valid.lo[axis]), valid.hi[axis] - 1);
        };
#pragma unroll
        for (int i = 0; i < CELLS; i++)
            fault = max(fault, ovl_rule(&scene, &site, i, global(0, x + i), global(1, y),
                                        scene.ovl_step + t));
        return fault;
    }

    __device__ __forceinline__ void add_change(int row, Row &next, bool counts, ovl_sum &sum) {
        each_member([&](auto m) {
#pragma unroll
            for (int i = 0; i < CELLS && m.duty == OVL_EVOLVES; i++) {
                const ovl_sum change = (ovl_sum)next[m].v[i] - (ovl_sum)of[m](i, row);
                if (counts)
                    sum = fma(change, change, sum);
            }
        });
    }
};

template <class M> OVL_INLINE long long offset_of(const ovl_pass &pass, M, int x, int y) {
    return y * pass.member[M::index].stride[1] + x * (long long)sizeof(typename M::Type);
}
