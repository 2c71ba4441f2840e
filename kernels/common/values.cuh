// Values in registers, and how the GPU's fast sweeps move them. Memory is read and written in
// aligned chunks of OVL_CHUNK elements.

constexpr int CHUNK = OVL_CHUNK;

// A plane as a type, so that generic code can be written once for all of them.
template <int F, class T> struct Field {
    using Type = T;
    static constexpr int index = F;
    static constexpr int role = ovl_fields[F].role, centring = ovl_fields[F].centring;
    static constexpr int interleave = ovl_fields[F].interleave;
    static constexpr int component = F - ovl_fields[F].first;
    static constexpr int in_cell = component % interleave; // its place among those interleaved
};

// Of the planes in memory.
template <class Act> OVL_INLINE void each_field(Act act) {
#define VISIT(f, T) act(Field<f, T>{});
    OVL_FIELDS(VISIT)
#undef VISIT
}

// A chunk in memory, where it moves in as few accesses as possible.
template <class T> struct alignas(CHUNK * sizeof(T) < 16 ? CHUNK * sizeof(T) : 16) Chunk {
    T v[CHUNK];
};

template <class T> OVL_INLINE void store(void *to, const T *from) {
    Chunk<T> chunk;
#pragma unroll
    for (int i = 0; i < CHUNK; i++)
        chunk.v[i] = from[i];
    *(Chunk<T> *)to = chunk;
}

// What a wall makes of the value that it shows.
template <class T> OVL_INLINE T scaled(T factor, T value, T addend) {
    if constexpr ((T)0.5 != 0)
        return factor * value + addend;
    else if constexpr (sizeof(T) == 8)
        return ovl_with_sign(factor < 0, value);
    else // the least i32, negated, wraps
        return (T)((unsigned)factor * (unsigned)value);
}

// Some of shared memory is never loaded, and the rule is applied to whatever it holds. Maths
// functions are many times slower on numbers that are huge, tiny or 0, and hold up the whole block.
// These words are near 1 in either floating type.
OVL_INLINE void fill_with_ones(char *memory, int bytes) {
#pragma unroll 1
    for (int i = threadIdx.x; i < bytes / 4; i += OVL_THREADS)
        ((int *)memory)[i] = 0x3ff00000;
}

// COUNT values of each plane.
template <int COUNT> struct Values {
#define HOLD(f, T, components)                                                                     \
    T of_##f[components][COUNT];                                                                   \
    __device__ __forceinline__ auto &array(Field<f, T>) {                                          \
        return of_##f;                                                                             \
    }
    OVL_ARRAYS(HOLD)
#undef HOLD

    template <class F> __device__ __forceinline__ auto &siblings(F) {
        return array(Field<F::index - F::component, typename F::Type>{});
    }

    template <class F> __device__ __forceinline__ auto *operator[](F f) {
        return siblings(f)[F::component];
    }

    // CHUNK cells of n interleaved planes are n chunks in memory. Each plane moves one of those,
    // whatever it holds. This is its element i, for the cells from `first` on.
    template <class F> __device__ __forceinline__ auto &element(F f, int first, int i) {
        const int j = F::in_cell * CHUNK + i;
        return siblings(
            f)[F::component - F::in_cell + j % F::interleave][first + j / F::interleave];
    }

    template <class F>
    __device__ __forceinline__ void set_chunk(F f, int first, Chunk<typename F::Type> chunk) {
#pragma unroll
        for (int i = 0; i < CHUNK; i++)
            element(f, first, i) = chunk.v[i];
    }

    template <class F> __device__ __forceinline__ auto chunk(F f, int first) {
        Chunk<typename F::Type> chunk;
#pragma unroll
        for (int i = 0; i < CHUNK; i++)
            chunk.v[i] = element(f, first, i);
        return chunk;
    }
};

// Of the chunk that a plane moves for the cells from (x, y) on, from its first cell.
template <class F> OVL_INLINE long long offset_of(const ovl_pass &pass, F, int x, int y) {
    return y * pass.field[F::index].stride[1] +
           ((long long)x * F::interleave + F::in_cell * (CHUNK - 1)) *
               (long long)sizeof(typename F::Type);
}

OVL_INLINE bool is_within(int index, const ovl_patch &area, int axis) {
    return index >= area.lo[axis] && index < area.hi[axis];
}

// Adds the sources to those of a thread's cells, from (x, y, z) on, that lie in an area; or records
// them for the probes. Registers cannot be indexed, so a cell is picked by comparing.
template <int KIND, int CELLS, class T>
OVL_INLINE void visit_points(const ovl_pass &pass, int f, long long step, T *cells, int x, int y,
                             int z, ovl_patch area) {
    const ovl_points *points = &pass.points[f][KIND];
    area = ovl_clip(ovl_clip(area, points->area), {{x, y, z}, {x + CELLS, y + 1, z + 1}});
    if (ovl_is_empty(area))
        return;
    // The cells lie in at most two groups, and their points' numbers follow each other.
    const unsigned from = area.lo[0] - points->area.lo[0],
                   last = from + area.hi[0] - area.lo[0] - 1;
    const ovl_point_group *row = ovl_point_groups(points, y, z);
    const ovl_point_group west = row[from / 32], east = row[last / 32];
    const unsigned before = west.cells & ((1u << from % 32) - 1);
    unsigned found = ((unsigned long long)east.cells << 32 | west.cells) >> from % 32;
    found = (found & ((2u << (last - from)) - 1)) << (area.lo[0] - x);
    double *slots = found ? ovl_point_values(points, KIND, step) : nullptr;
    if (!slots)
        return;
    int point = west.cells ? west.first + __popc(before) : east.first;
#pragma unroll 1
    for (; found; found &= found - 1, point++) {
        const int cell = __ffs(found) - 1;
        T value = cells[0];
#pragma unroll
        for (int i = 1; i < CELLS; i++)
            value = i == cell ? cells[i] : value;
        OVL_VISIT_POINT(T, KIND, value, slots[point]);
#pragma unroll
        for (int i = 0; i < CELLS && KIND == OVL_SOURCES_OF; i++)
            cells[i] = i == cell ? value : cells[i];
    }
}
