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

// A bit for each of `count` cells that lies from lo up to hi.
OVL_INLINE unsigned cells_between(int lo, int hi, int count) {
    return ((1u << min(max(hi, 0), count)) - 1) & (~0u << min(max(lo, 0), count));
}

// The global position of an index in the tile. Cells outside `valid` are told one inside, as the
// rule may index an array with it.
OVL_INLINE long long position_within(const ovl_uniforms &uniforms, const ovl_patch &valid, int axis,
                                     int index) {
    const int inside = min(max(index, valid.lo[axis]), valid.hi[axis] - 1);
    return ovl_wrap(&uniforms, axis, uniforms.ovl_first[axis] + inside);
}

constexpr bool is_first_with_boxes(int s) {
    for (int earlier = 0; earlier < s; earlier++)
        if (ovl_stages[earlier].box_count &&
            ovl_stages[earlier].first_box == ovl_stages[s].first_box)
            return false;
    return true;
}

// Which of a thread's cells, from column x on, lie in the stages' boxes: a bit for each.
template <int CELLS> struct Boxes {
    const ovl_pass &pass;
    unsigned columns[OVL_MOST_BOXES];

    template <int S> __device__ __forceinline__ void place(int x) {
        constexpr int LAPS = OVL_WRAPS & 1 ? OVL_LAPS : 0, FIRST = ovl_stages[S].first_box;
        if constexpr (ovl_stages[S].box_count && is_first_with_boxes(S)) {
#pragma unroll
            for (int b = FIRST; b < FIRST + ovl_stages[S].box_count; b++) {
                unsigned inside = 0;
#pragma unroll
                for (int lap = -LAPS; lap <= LAPS; lap++) {
                    const long long from = x + lap * pass.cells[0];
                    const auto near = [&](int end) {
                        return (int)min(max(end - from, 0LL), (long long)CELLS);
                    };
                    inside |=
                        cells_between(near(pass.boxes[b].lo[0]), near(pass.boxes[b].hi[0]), CELLS);
                }
                columns[b] = kept(inside);
            }
        }
    }

    __device__ __forceinline__ Boxes(const ovl_pass &pass, int x) : pass(pass) {
#define PLACE(s) place<s>(x);
        OVL_STAGES(PLACE)
#undef PLACE
    }

    template <int S>
    __device__ __forceinline__ unsigned in_row(const ovl_uniforms &uniforms, int y) const {
        constexpr int FIRST = ovl_stages[S].first_box;
        const long long first = uniforms.ovl_first[1];
        const int row = (int)(ovl_wrap(&uniforms, 1, first + y) - first);
        unsigned inside = 0;
#pragma unroll
        for (int b = FIRST; b < FIRST + ovl_stages[S].box_count; b++)
            inside |= is_within(row, pass.boxes[b], 1) ? columns[b] : 0;
        return inside;
    }
};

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
