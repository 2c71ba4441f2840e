// A pass of up to OVL_DEPTH steps. A block marches down a strip, and its warps form a chain in
// time: each takes OVL_LEVELS steps, and hands its rows to the next (relay.cuh).
//
// A row that arrives lets a warp's first step make a row further up, which lets its second step
// make one above that, and so on. Every step keeps a window of its last rows in registers, and
// lanes get their side neighbours by shuffle. The warps span more columns than the strip and start
// above it: what they make at their rim is wrong, but moves inward only one reach a step and never
// gets to the strip. The library defines OVL_STRIP, the columns of a strip, and OVL_RIM, those to
// its west.

constexpr int LEVELS = OVL_LEVELS;
static_assert(OVL_RIM >= OVL_DEPTH * OVL_WEST &&
                  OVL_RIM + OVL_STRIP + OVL_DEPTH * OVL_EAST <= 32 * CELLS,
              "the strip does not fit the warp");

// With a skew, a row waits for the next one to arrive before its next step takes it. That costs
// registers, but a warp's steps then do not wait for each other.
constexpr int SKEW = OVL_SKEW;

// How many rows after its arrival in a warp, and in the block, a row has been through some steps.
OVL_INLINE int warp_lag(int steps) {
    return steps * (OVL_SOUTH + SKEW) - SKEW;
}
OVL_INLINE int block_lag(int warp) {
    return warp * (warp_lag(LEVELS) + GROUP);
}

using Level = Window<CELLS, OVL_ROWS>;

// How many cells beside a lane's own the rule reads, on one side, in any row from dy southward.
constexpr int read_beside(int m, int side, int dy) {
    int most = 0;
    for (; dy <= OVL_SOUTH; dy++)
        if (ovl_members[m].rows[OVL_MOST_REACH + dy][side] > most)
            most = ovl_members[m].rows[OVL_MOST_REACH + dy][side];
    return most;
}

// Moves a member's window one row south, from ROW down to where the new row enters. A cell beside
// the lane's own is fetched as late as possible, and then stays. With the march unrolled by the
// window's height, no register moves.
template <class M, int ROW = -ovl_members[M::index].reads[1][0]>
OVL_INLINE void advance(Level &at, M m, Row &arriving) {
    constexpr int west = read_beside(M::index, 0, ROW), east = read_beside(M::index, 1, ROW);
    constexpr int kept_west = read_beside(M::index, 0, ROW + 1);
    constexpr int kept_east = read_beside(M::index, 1, ROW + 1);
#pragma unroll
    for (int i = -kept_west; i < CELLS + kept_east; i++)
        at(m, i, ROW) = ROW < OVL_SOUTH ? at(m, i, ROW + 1) : arriving[m][i];
#pragma unroll
    for (int i = kept_west; i < west; i++)
        at(m, -1 - i, ROW) = __shfl_up_sync(~0u, +at(m, CELLS - 1 - i % CELLS, ROW), 1 + i / CELLS);
#pragma unroll
    for (int i = kept_east; i < east; i++)
        at(m, CELLS + i, ROW) = __shfl_down_sync(~0u, +at(m, i % CELLS, ROW), 1 + i / CELLS);
    if constexpr (ROW < OVL_SOUTH)
        advance<M, ROW + 1>(at, m, arriving);
}

// The compiler ignores a request to unroll a loop as large as the march.
template <int TIMES, class Act> OVL_INLINE void repeat(const Act &act) {
    if constexpr (TIMES > 1)
        repeat<TIMES - 1>(act);
    act(TIMES - 1);
}

// The first of a lane's cells that, in any lane, lies on the same side of a whole strip's borders
// as cell i. One test then serves them all.
constexpr int first_alike(int i) {
    const int west = OVL_RIM % CELLS, east = (OVL_RIM + OVL_STRIP) % CELLS;
    return (west <= i ? west : 0) > (east <= i ? east : 0) ? west : east <= i ? east : 0;
}

// The march has two versions of its loop. The careful one sets ghosts, takes ragged patches, and
// can stop short of the warp's last step. The plain one is faster.
template <bool TAKEN> struct Care { static constexpr bool value = TAKEN; };

template <bool TESTED>
OVL_INLINE void march(const ovl_pass &pass, const ovl_patch &patch, bool careful, char *memory) {
    const int warp = __shfl_sync(~0u, threadIdx.x / 32, 0); // shows that the lanes agree
    const int before = warp * LEVELS, steps = min(pass.steps - before, LEVELS);
    const int last_warp = (pass.steps - 1) / LEVELS;
    const int lag = block_lag(last_warp) + warp_lag(pass.steps - last_warp * LEVELS) + GROUP;
    const int west = (patch.lo[0] & -CHUNK) - OVL_RIM, x = west + threadIdx.x % 32 * CELLS;
    const ovl_scene scene = ovl_scene_of(&pass);
    const ovl_patch cone = ovl_cone(patch, pass.steps), valid = ovl_within_walls(&pass, cone, 0);
    const ovl_patch own = ovl_within_tile(&pass, patch);
    const int top = max(cone.lo[1], valid.lo[1] - OVL_NORTH);
    Relay relay(pass, memory, warp, last_warp, west, top, lag, valid, patch);
    Ghosts ghosts = {pass, (decltype(Ghosts::sources))(memory + RELAY_BYTES), cone};
    ghosts.survey(x);

    Level levels[LEVELS] = {};
    Row rows[LEVELS + 1] = {}; // the latest after each number of steps
    ovl_sum sums[LEVELS] = {};
    int fault = 0;
    int y = top - block_lag(warp); // of the row that arrives
    const auto take_row = [&](int row, auto care) __attribute__((always_inline)) {
        constexpr bool CAREFUL = decltype(care)::value;
        if (row == 0)
            relay.begin_turn();
        if (X_IO == 1 ? row == 0 : X_IO == 0)
            relay.pick_up(row);
        if (X_FENCE && !CAREFUL && (X_FENCE == 1 || row))
            asm volatile("pmevent 0;" ::: "memory");
        if (X_IO == 2)
            relay.pick_up(row);
#pragma unroll
        for (int i = 0; i < LEVELS; i++) {
            const int t = SKEW ? LEVELS - 1 - i : i, arriving = y - t * (OVL_SOUTH + SKEW);
            if (i == (SKEW && LEVELS > 2))
                relay.take(row, rows[0]);
            if (CAREFUL)
                ghosts.set(rows[t], arriving, ((int)scene.ovl_step + before + t) & 1);
            each_member([&](auto m) { advance(levels[t], m, rows[t]); });
            const auto counts = [&](int cell) {
                return is_within(x + (CAREFUL ? cell : first_alike(cell)), own, 0) &
                       is_within(arriving - OVL_SOUTH, own, 1) & (!CAREFUL || t < steps);
            };
            const int step = CAREFUL ? min(before + t + 1, pass.steps) : before + t + 1;
            fault = max(fault, levels[t].update(scene, 0, x, arriving - OVL_SOUTH, step, valid,
                                                counts, rows[t + 1]));
            if (TESTED)
                levels[t].add_change(0, rows[t + 1], counts, sums[t]);
            if (t + 1 == (CAREFUL ? steps : LEVELS))
                relay.give(row, rows[t + 1]);
        }
        if (X_TMA && row == 0)
            relay.ask((relay.turn - 2) & (RING - 1));
        relay.deliver<CAREFUL>();
        if (X_IO == 1 && row + 1 < GROUP)
            relay.pick_up(row + 1);
        y++;
    };

    // While y lies between these, none of the warp's steps gets a row of ghosts.
    const int end = y + (patch.hi[1] + lag - top);
    const int calm_from = careful || steps < LEVELS ? end
                          : pass.wall[1][0]         ? (LEVELS - 1) * (OVL_SOUTH + SKEW)
                                                    : y;
    const int calm_to = pass.wall[1][1] ? pass.size[1] - OVL_UNROLL + 1 : end;
    constexpr int SUMMED_ROWS = OVL_MOST_TERMS / (CELLS * OVL_MEMBER_COUNT) - OVL_UNROLL + 1;
    while (y < end) {
        const int pause = TESTED && sizeof(ovl_sum) == 4 ? min(end, y + max(SUMMED_ROWS, 1)) : end;
        while (y < pause && (y < calm_from || y >= calm_to))
            repeat<OVL_UNROLL>([&](int n) { take_row(n % GROUP, Care<true>{}); });
        while (y < min(pause, calm_to))
            repeat<OVL_UNROLL>([&](int n) { take_row(n % GROUP, Care<false>{}); });
#pragma unroll
        for (int t = 0; TESTED && t < LEVELS; t++) {
            if (t < steps)
                ovl_note_change(pass.control, before + t + 1, sums[t]);
            sums[t] = 0;
        }
    }
    ovl_note_fault(pass.control, &scene, fault);
    ovl_await_own_cells(); // rows that were asked for and never taken
    meet();
}

// Marches down the block's stretch, which may run on from one strip or course into the next.
template <bool TESTED>
OVL_INLINE void fused(const ovl_pass &pass, const ovl_bands &bands, char *memory) {
    for (int c = 0; c < bands.course_count && (int)blockIdx.x >= bands.course[c].first; c++) {
        const ovl_course &course = bands.course[c];
        const ovl_patch &area = course.area;
        const int length = OVL_GAP + area.hi[1] - area.lo[1];
        const long long start = ((int)blockIdx.x - course.first) * course.rows - course.used;
        for (long long strip = max(start, 0LL) / length;
             strip < course.strips && strip * length < start + course.rows; strip++) {
            const long long from = start - strip * length - OVL_GAP + area.lo[1];
            const int x = (area.lo[0] & -CHUNK) + (int)strip * OVL_STRIP;
            const ovl_patch patch = {{max(x, area.lo[0]), (int)max(from, (long long)area.lo[1])},
                                     {min(x + OVL_STRIP, area.hi[0]),
                                      (int)min(from + course.rows, (long long)area.hi[1])}};
            if (patch.lo[1] < patch.hi[1])
                march<TESTED>(pass, patch, course.careful, memory);
        }
    }
}
