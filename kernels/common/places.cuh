// Where the cells of a thread of the GPU's fast sweeps lie: in areas, in the grid, and in boxes.

// A bit for each of `count` cells that lies from lo up to hi.
OVL_INLINE unsigned cells_between(int lo, int hi, int count) {
    return ((1u << min(max(hi, 0), count)) - 1) & (~0u << min(max(lo, 0), count));
}

OVL_INLINE int nearest_within(int index, const ovl_patch &area, int axis) {
    return min(max(index, area.lo[axis]), area.hi[axis] - 1);
}

// The global position of an index in the tile. Cells outside `valid` are told one inside, as the
// rule may index an array with it.
OVL_INLINE long long position_within(const ovl_uniforms &uniforms, const ovl_patch &valid, int axis,
                                     int index) {
    return ovl_wrap(&uniforms, axis, uniforms.ovl_first[axis] + nearest_within(index, valid, axis));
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
    unsigned cells[OVL_MOST_BOXES];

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
                cells[b] = kept(inside);
            }
        }
    }

    __device__ __forceinline__ Boxes(const ovl_pass &pass, int x) : pass(pass) {
#define PLACE(s) place<s>(x);
        OVL_STAGES(PLACE)
#undef PLACE
    }

    __device__ __forceinline__ bool spans(const ovl_uniforms &uniforms, int b, int axis,
                                          int index) const {
        const long long first = uniforms.ovl_first[axis];
        return is_within((int)(ovl_wrap(&uniforms, axis, first + index) - first), pass.boxes[b],
                         axis);
    }

    // In a volume, a thread has ROWS rows from y on. Their bits then follow each other.
    template <int ROWS, int S = 0>
    __device__ __forceinline__ void add_rows(const ovl_uniforms &uniforms, int y) {
        constexpr int FIRST = ovl_stages[S].first_box,
                      COUNT = is_first_with_boxes(S) * ovl_stages[S].box_count;
#pragma unroll
        for (int b = FIRST; b < FIRST + COUNT; b++) {
            unsigned inside = 0;
#pragma unroll
            for (int j = 0; j < ROWS; j++)
                inside |= spans(uniforms, b, 1, y + j) ? cells[b] << j * CELLS : 0;
            cells[b] = settled(inside);
        }
        if constexpr (S + 1 < OVL_STAGE_COUNT)
            add_rows<ROWS, S + 1>(uniforms, y);
    }

    // In that row, or slice of a volume.
    template <int S>
    __device__ __forceinline__ unsigned at(const ovl_uniforms &uniforms, int index) const {
        constexpr int FIRST = ovl_stages[S].first_box;
        unsigned inside = 0;
#pragma unroll
        for (int b = FIRST; b < FIRST + ovl_stages[S].box_count; b++)
            inside |= spans(uniforms, b, OVL_MARCH_AXIS, index) ? cells[b] : 0;
        return inside;
    }
};
