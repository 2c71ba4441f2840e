// Walls in the sweep for volumes. A stage's window gets its ghosts just before it is read: first
// those of frames, and then the other walls' in the order of their axes. A mirror shows cells of
// the same window. Registers have no index, so there is code for each place where a wall may lie.

template <Loop L, int S, class F, int DZ, int AXIS, int HIGH> struct Side {
    using T = typename F::Type;
    static constexpr Extent IT = extent_of(L, S, F::index, DZ);
    static constexpr int KIND = WALLS[F::index].kind[AXIS][HIGH];
    static constexpr int FACE = F::centring >> AXIS & 1,
                         STAGE_FACE = ovl_stages[S].centring >> AXIS & 1;

    // The window's indices along the axis; and how far the slice is read behind a wall.
    static constexpr int FROM = AXIS == 2 ? -OVL_READ_BELOW : -IT.beside[AXIS % 2][0];
    static constexpr int TO = UNIT[AXIS] + (AXIS == 2 ? +OVL_READ_ABOVE : IT.beside[AXIS % 2][1]);
    static constexpr int REACH = HIGH ? TO - UNIT[AXIS] + STAGE_FACE - FACE : -FROM;
    static constexpr int GHOSTS = ovl_stages[S].of[F::index].ghosts[AXIS][HIGH];
    static constexpr int LAYERS = !IT.read || KIND < 0 || is_taken_over(L, S, F::index, DZ) ? 0
                                  : REACH < GHOSTS                                          ? REACH
                                                   : GHOSTS;

    // The place of a wall, for a thread with cells that exist.
    static constexpr int PHASE = AXIS == 2 ? 0 : WALL_PHASE[AXIS % 2];
    static constexpr int NEAREST = !HIGH ? 0 : PHASE + STAGE_FACE ? PHASE : UNIT[AXIS];

    static constexpr int ghost_at(int wall, int layer) {
        return HIGH ? wall + FACE + layer : wall - 1 - layer;
    }

    static constexpr int shown_by(int wall, int layer) {
        const int last = HIGH ? wall - 1 + FACE : wall;
        const int inward =
            KIND == OVL_WALL_COPY ? 0 : layer + (KIND == OVL_WALL_MIRROR_CELL || FACE);
        return HIGH ? last - inward : last + inward;
    }

    // The columns and rows of a layer, from the ghost that lies in line with the thread's first
    // cell.
    static constexpr bool ALL = IT.corners || AXIS == 2;
    static constexpr int WEST = AXIS == 0 ? 0 : -ALL * IT.beside[0][0],
                         EAST = AXIS == 0 ? 1 : CELLS + ALL * IT.beside[0][1];
    static constexpr int NORTH = AXIS == 1 ? 0 : -ALL * IT.beside[1][0],
                         SOUTH = AXIS == 1 ? 1 : ROWS + ALL * IT.beside[1][1];

    static __device__ __forceinline__ void set_layer(const Stack &stack, bool wanted, T *window,
                                                     int wall, int layer, int slice, int parity) {
        constexpr int STRIDE = AXIS == 0 ? 1 : AXIS == 1 ? WIDE : WIDE * TALL;
        const int ghost = ghost_at(wall, layer), shown = shown_by(wall, layer);
        if ((AXIS == 2 ? ghost != DZ : ghost < FROM || ghost >= TO) ||
            (KIND > OVL_WALL_CONSTANT && (shown < FROM || shown >= TO)))
            return;
        T *first = window + in_window(0, 0, AXIS == 2 ? 0 : DZ) + ghost * STRIDE;
        if constexpr (KIND == OVL_WALL_UNTOUCHED) {
            Frames<F>{stack}.template load<AXIS, HIGH, WEST, EAST, NORTH, SOUTH>(
                wanted, first, parity, layer, slice + DZ);
        } else {
            const T value = wall_of(stack, F{}, AXIS, HIGH).value;
            const T addend =
                KIND == OVL_WALL_LINEAR ? wall_of(stack, F{}, AXIS, HIGH).addend : (T)-0.0;
#pragma unroll
            for (int n = 0; n < (SOUTH - NORTH) * (EAST - WEST); n++) {
                T *cell = first + (NORTH + n / (EAST - WEST)) * WIDE + WEST + n % (EAST - WEST);
                T made = value;
                if constexpr (KIND != OVL_WALL_CONSTANT)
                    made = cell[(shown - ghost) * STRIDE];
                if constexpr (KIND > OVL_WALL_COPY)
                    made = scaled(value, made, addend);
                *cell = wanted ? made : *cell;
            }
        }
    }

    // For the stage's slice. Walls along z are seldom met, and by all threads at once.
    static __device__ __forceinline__ void set(const Stack &stack, T *window, int slice,
                                               int parity) {
#pragma unroll
        for (int wall = NEAREST; HIGH ? wall + FACE < TO : wall > FROM;
             wall += HIGH ? UNIT[AXIS] : -UNIT[AXIS]) {
            const bool wanted = stack.has_wall_at(AXIS, HIGH, wall, slice);
#pragma unroll
            for (int layer = 0; layer < LAYERS; layer++)
                if (AXIS < 2 || wanted)
                    set_layer(stack, wanted, window, wall, layer, slice, parity);
        }
    }
};

template <Loop L, int S, class F, class T>
OVL_INLINE void set_ghosts(const Stack &stack, F, T *window, int slice, int parity) {
    each_number<0, 12>([&](auto turn) {
        constexpr int AXIS = turn.value % 6 / 2, HIGH = turn.value % 2;
        constexpr int KIND = WALLS[F::index].kind[AXIS][HIGH];
        if constexpr (KIND >= 0 && (KIND == OVL_WALL_UNTOUCHED) == (turn.value < 6) &&
                      (L == GENERAL || AXIS < 2)) {
            each_number<-OVL_READ_BELOW, OVL_READ_ABOVE + 1>([&](auto dz) {
                using It = Side<L, S, F, dz.value, AXIS, HIGH>;
                if constexpr (It::LAYERS > 0)
                    It::set(stack, window, slice, parity);
            });
        }
    });
}
