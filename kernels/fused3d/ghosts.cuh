// Walls in the sweep for volumes. A stage's window gets its ghosts just before it is read: first
// those of frames, and then the other walls' in the order of their axes. A mirror shows cells of
// the same window. Registers have no index, so there is code for each place where a wall may lie.

// A layer of ghosts, as indices in the window along the wall's axis.
struct Layer {
    signed char wall, number; // the second counts from the wall
    signed char ghost, shown;
};

// At worst a wall may lie at every place in a window, with all the places behind it as layers.
struct Layers {
    int count;
    Layer of[(OVL_MOST_SLICED_REACH + 1) * (OVL_MOST_SLICED_REACH + 2) / 2];
};

// Those that slice dz of a stage's window may have behind the wall on one side. Along z, those of
// all the slices with the same extent, so that they share a loop.
constexpr Layers layers_of(Loop loop, int s, int f, int dz, int axis, int high) {
    const Extent it = extent_of(loop, s, f, dz);
    const int kind = WALLS[f].kind[axis][high], ghosts = ovl_stages[s].of[f].ghosts[axis][high];
    const int face = ovl_fields[f].centring >> axis & 1,
              stage_face = ovl_stages[s].centring >> axis & 1;
    const int from = axis == 2 ? -OVL_READ_BELOW : -it.beside[axis][0],
              to = UNIT[axis] + (axis == 2 ? +OVL_READ_ABOVE : it.beside[axis][1]);
    const int reach = high ? to - UNIT[axis] + stage_face - face : -from;

    // The place of a wall, for a thread with cells that exist.
    const int phase = axis == 2 ? 0 : WALL_PHASE[axis];
    const int nearest = !high ? 0 : phase + stage_face ? phase : UNIT[axis];

    Layers all = {};
    const int out = high ? 1 : -1;
    for (int wall = nearest; high ? wall + face < to : wall > from; wall += out * UNIT[axis])
        for (int n = 0; n < reach && n < ghosts; n++) {
            const int last = high ? wall - 1 + face : wall, ghost = last + out * (1 + n);
            const int inward =
                kind == OVL_WALL_COPY ? 0 : n + (kind == OVL_WALL_MIRROR_CELL || face);
            const int shown = kind > OVL_WALL_CONSTANT ? last - out * inward : ghost;
            if (ghost >= from && ghost < to && shown >= from && shown < to &&
                (axis < 2 || is_alike(extent_of(loop, s, f, ghost), it)))
                all.of[all.count++] = {(signed char)wall, (signed char)n, (signed char)ghost,
                                       (signed char)shown};
        }
    return all;
}

// As slices_read, for those with layers on a side. Along z, the lowest stands for all that are
// alike.
constexpr unsigned slices_walled(Loop loop, int s, int f, int axis, int high) {
    if (WALLS[f].kind[axis][high] < 0 || !ovl_stages[s].of[f].ghosts[axis][high] ||
        (loop == PLAIN && axis == 2))
        return 0;
    unsigned slices = 0;
    for (int dz = -OVL_READ_BELOW; dz <= OVL_READ_ABOVE; dz++) {
        const Extent it = extent_of(loop, s, f, dz);
        bool own = it.read && !is_taken_over(loop, s, f, dz);
        for (int below = -OVL_READ_BELOW; own && axis == 2 && below < dz; below++)
            own = !is_alike(extent_of(loop, s, f, below), it);
        if (own && layers_of(loop, s, f, dz, axis, high).count)
            slices |= 1 << (OVL_READ_BELOW + dz);
    }
    return slices;
}

// A bit for each side that has a frame, and then for each that has another wall.
constexpr unsigned sides_walled(Loop loop, int s, int f) {
    unsigned sides = 0;
    for (int side = 0; side < 6; side++)
        if (slices_walled(loop, s, f, side / 2, side % 2))
            sides |= 1 << (side + 6 * (WALLS[f].kind[side / 2][side % 2] != OVL_WALL_UNTOUCHED));
    return sides;
}

// For the stage's slice. Walls along z are seldom met, and by all threads at once. One loop over a
// table compiles faster than nested loops that skip turns, or than a template for each layer.
template <Loop L, int S, int DZ, int AXIS, int HIGH, class F, class T>
OVL_INLINE void set_layers(const Stack &stack, F f, T *window, int slice, int parity) {
    static constexpr Layers LAYERS = layers_of(L, S, F::index, DZ, AXIS, HIGH);
    constexpr int COUNT = LAYERS.count, KIND = WALLS[F::index].kind[AXIS][HIGH];
    constexpr int STRIDE = AXIS == 0 ? 1 : AXIS == 1 ? WIDE : WIDE * TALL;

    // The columns and rows of a layer, from the ghost that lies in line with the thread's first
    // cell.
    constexpr Extent IT = extent_of(L, S, F::index, DZ);
    constexpr int ALL = IT.corners || AXIS == 2;
    constexpr int WEST = AXIS == 0 ? 0 : -ALL * IT.beside[0][0],
                  EAST = AXIS == 0 ? 1 : CELLS + ALL * IT.beside[0][1];
    constexpr int NORTH = AXIS == 1 ? 0 : -ALL * IT.beside[1][0],
                  SOUTH = AXIS == 1 ? 1 : ROWS + ALL * IT.beside[1][1];
    constexpr int ORIGIN = in_window(0, 0, AXIS == 2 ? 0 : DZ);
#pragma unroll
    for (int l = 0; l < COUNT; l++) {
        const Layer &layer = LAYERS.of[l];
        const bool wanted = stack.has_wall_at(AXIS, HIGH, layer.wall, slice);
        T *ghosts = window + ORIGIN + layer.ghost * STRIDE;
        if (AXIS == 2 && !wanted)
            continue;
        if constexpr (KIND == OVL_WALL_UNTOUCHED) {
            Frames<F>{stack}.template load<AXIS, HIGH, WEST, EAST, NORTH, SOUTH>(
                wanted, ghosts, parity, layer.number, slice + DZ);
        } else {
            const Wall<T> &wall = wall_of(stack, f, AXIS, HIGH);
            const T value = wall.value, addend = KIND == OVL_WALL_LINEAR ? wall.addend : (T)-0.0;
            const T *shown = window + ORIGIN + layer.shown * STRIDE;
#pragma unroll
            for (int n = 0; n < (SOUTH - NORTH) * (EAST - WEST); n++) {
                const int i = (NORTH + n / (EAST - WEST)) * WIDE + WEST + n % (EAST - WEST);
                T made = KIND == OVL_WALL_CONSTANT ? value : shown[i];
                if constexpr (KIND > OVL_WALL_COPY)
                    made = scaled(value, made, addend);
                ghosts[i] = wanted ? made : ghosts[i];
            }
        }
    }
}

template <Loop L, int S, int SIDE, class F, class T, int... DZ>
OVL_INLINE void set_side(const Stack &stack, F f, T *window, int slice, int parity,
                         Numbers<DZ...>) {
    (set_layers<L, S, DZ, SIDE / 2, SIDE % 2>(stack, f, window, slice, parity), ...);
}

// TURN takes the bits of sides_walled.
template <Loop L, int S, class F, class T, int... TURN>
OVL_INLINE void set_ghosts(const Stack &stack, F f, T *window, int slice, int parity,
                           Numbers<TURN...>) {
    (set_side<L, S, TURN % 6>(stack, f, window, slice, parity,
                              Slices<slices_walled(L, S, F::index, TURN % 6 / 2, TURN % 2)>{}),
     ...);
}
