// A thread of the GPU's fast sweeps updates some adjacent cells in each row, from a window of
// values in registers. That has some rows of each version that is kept.

template <int V, class T> struct Version {
    using Type = T;
    using Plane = Field<ovl_versions[V].field, T>;
    static constexpr int index = V, row = ovl_versions[V].row;
    // What the step found stays until its end, for the residual.
    static constexpr int top =
        V < OVL_FIELD_COUNT && ovl_versions[V].top > 0 ? 0 : ovl_versions[V].top;
};

template <class F> using FirstOf = Version<F::index, typename F::Type>;

template <class Act> OVL_INLINE void each_version(Act act) {
#define VISIT(v, T) act(Version<v, T>{});
    OVL_VERSIONS(VISIT)
#undef VISIT
}

// Rows of CELLS cells, with those beside them, for MADE rows of a step. Values that the rule never
// reads cost nothing.
template <int CELLS, int MADE> struct Window {
    static constexpr int WIDE = OVL_READ_WEST + CELLS + OVL_READ_EAST;
#define HOLD(v, T)                                                                                 \
    T of_##v[(Version<v, T>::row - Version<v, T>::top + MADE) * WIDE];                             \
    __device__ __forceinline__ T *operator[](Version<v, T>) {                                      \
        return of_##v;                                                                             \
    }
    OVL_VERSIONS(HOLD)
#undef HOLD

    // Row 0 and column 0 are those of the first cell that the step makes.
    template <class V> __device__ __forceinline__ auto &operator()(V v, int column, int row) {
        return (*this)[v][(row - V::top) * WIDE + OVL_READ_WEST + column];
    }

    // Applies stage S to a row, which is at (x, y) in the tile. `in_boxes` gives each cell's
    // argument of that name. Returns a fault of a cell that counts.
    template <int S, class InBoxes, class Counts>
    __device__ __forceinline__ int
    update(const ovl_uniforms &uniforms, const ovl_profiles *profiles, int row, int x, int y, int t,
           const ovl_patch &valid, InBoxes in_boxes, Counts counts, Values<CELLS> &next) {
        ovl_row_pointers pointers;
        pointers.pitch = WIDE;
        pointers.profiles = profiles;
        each_version([&](auto v) {
            constexpr int f = decltype(v)::Plane::index;
            if constexpr (ovl_stages[S].of[f].in == v.index)
                pointers.row[f] = &(*this)(v, 0, row);
        });
        each_field([&](auto f) {
            using Source = Version<ovl_fields[f.index].source, typename decltype(f)::Type>;
            if constexpr (f.role == OVL_REMEMBERS && ovl_stages[S].of[f.index].out >= 0)
                pointers.remembered[f.index] = &(*this)(Source{}, 0, row);
        });
#define AIM(f, T, components)                                                                      \
    OVL_UNROLLED                                                                                   \
    for (int c = 0; c < components; c++)                                                           \
        pointers.next[f + c] = next.of_##f[c];
        OVL_ARRAYS(AIM)
#undef AIM
        int fault = 0;
#pragma unroll
        for (int i = 0; i < CELLS; i++) {
            const int made = ovl_rule(
                S, &uniforms, &pointers, i, position_within(uniforms, valid, 0, x + i),
                position_within(uniforms, valid, 1, y), 0, uniforms.ovl_step + t, in_boxes(i));
            fault = max(fault, counts(i) ? made : 0);
        }
        return fault;
    }

    // Completes a row of the step with the planes that have waited in the window.
    __device__ __forceinline__ void pass_on(int row, Values<CELLS> &next) {
        each_version([&](auto v) {
            using F = typename decltype(v)::Plane;
            if constexpr (F::role != OVL_IS_TEMPORARY && ovl_fields[F::index].last == v.index) {
#pragma unroll
                for (int i = 0; i < CELLS; i++)
                    next[F{}][i] = (*this)(v, i, row);
            }
        });
    }

    // Branches make the best code where most cells share their test, but hundreds of them are slow
    // to compile. In f64 there are half as many, and a select would be slow to run.
    template <bool BRANCH, class Counts>
    __device__ __forceinline__ void add_change(int row, Values<CELLS> &next, Counts counts,
                                               ovl_sum &sum) {
        each_field([&](auto f) {
#pragma unroll
            for (int i = 0; i < CELLS && f.role == OVL_EVOLVES; i++) {
                const ovl_sum change =
                    (ovl_sum)next[f][i] - (ovl_sum)(*this)(FirstOf<decltype(f)>{}, i, row);
                if constexpr (!BRANCH && sizeof sum == 4)
                    sum = select(counts(f.centring, i), fma(change, change, sum), sum);
                else if (counts(f.centring, i))
                    sum = fma(change, change, sum);
            }
        });
    }
};
