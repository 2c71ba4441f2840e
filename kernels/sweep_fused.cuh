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
constexpr int SKEW = OVL_SKEW, STEP_LAG = OVL_SOUTH + SKEW;

// How many rows after its arrival in a warp, and in the block, a row has been through some steps.
constexpr int warp_lag(int steps) {
    return steps * STEP_LAG - SKEW;
}
constexpr int block_lag(int warp) {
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

// The march has three versions of its loop, each slower than the one before. A careful strip sets
// the ghosts beside its rows, and may be ragged. The rare rows are those in which one of a warp's
// steps gets a row of ghosts, or in which the pass ends before the warp's last step.
enum { PLAIN, CAREFUL, RARE };
template <int VERSION> struct Version { static constexpr int value = VERSION; };

template <bool TESTED> OVL_INLINE void march(const ovl_pass &pass, Strip &strip, char *memory) {
    const int warp = __shfl_sync(~0u, threadIdx.x / 32, 0); // shows that the lanes agree
    const ovl_scene scene = ovl_scene_of(&pass);
    const ovl_patch &valid = strip.valid;
    const int &top = strip.top, &bottom = strip.bottom;
    const ovl_patch own = ovl_within_tile(&pass, strip.patch), positions = valid;
    const int x = strip.west + threadIdx.x % 32 * CELLS;
    Strip::Warp &mine = strip.warps[warp];
    if (threadIdx.x % 32 == 0)
        mine = {min(pass.steps - warp * LEVELS, LEVELS), ((int)scene.ovl_step + warp * LEVELS) & 1,
                strip.patch.hi[1] + strip.lag - block_lag(warp), 0, block_lag(WARPS - warp)};
    __syncwarp();
    const int &steps = mine.steps, &parity = mine.parity, &end = mine.end;
    Relay relay(pass, memory, warp, (pass.steps - 1) / LEVELS, strip.west, top, strip.lag, valid, strip.patch);
    Ghosts ghosts(pass, memory + RELAY_BYTES, strip);

    Level levels[LEVELS] = {};
    Row rows[LEVELS + 1] = {}; // the latest after each number of steps
    ovl_sum sums[LEVELS] = {};
    int fault = 0;
    int y = top - block_lag(warp); // of the row that arrives
    const auto take_row = [&](int row, auto version) __attribute__((always_inline)) {
        constexpr int CARE = decltype(version)::value;
        if (row == 0)
            relay.begin_turn();
        if (X_IO == 1 ? row == 0 : X_IO == 0)
            relay.pick_up(row);
        if (X_FENCE && CARE != RARE && (X_FENCE == 1 || row))
            asm volatile("pmevent 0;" ::: "memory");
        if (X_IO == 2)
            relay.pick_up(row);
#pragma unroll
        for (int i = 0; i < LEVELS; i++) {
            const int t = SKEW ? LEVELS - 1 - i : i, arriving = y - t * STEP_LAG;
            if (i == (SKEW && LEVELS > 2))
                relay.take(row, rows[0]);
            if (CARE == RARE)
                asm volatile("pmevent 0;" ::: "memory");
            if (CARE != PLAIN)
                ghosts.set_beside(rows[t], arriving, parity ^ t % 2);
            if (CARE == RARE)
                ghosts.set_row(rows[t], arriving, parity ^ t % 2);
            each_member([&](auto m) { advance(levels[t], m, rows[t]); });
            const auto counts = [&](int cell) {
                return is_within(x + (CARE ? cell : first_alike(cell)), own, 0) &
                       is_within(arriving - OVL_SOUTH, own, 1) & (CARE != RARE || t < steps);
            };
            const int step = min(warp * LEVELS + t + 1, pass.steps);
            fault = max(fault, levels[t].update(scene, 0, x, arriving - OVL_SOUTH, step, positions,
                                                counts, rows[t + 1]));
            if (TESTED)
                levels[t].add_change(0, rows[t + 1], counts, sums[t]);
            if (t + 1 == (CARE == RARE ? steps : LEVELS))
                relay.give(row, rows[t + 1]);
        }
        if (X_TMA && row == 0)
            relay.ask((relay.turn - 2) & (RING - 1));
        relay.deliver<CARE != PLAIN>();
        if (X_IO == 1 && row + 1 < GROUP)
            relay.pick_up(row + 1);
        y++;
    };
    const auto take_rows = [&](int until, auto version) __attribute__((always_inline)) {
        do
            repeat<OVL_UNROLL>([&](int n) { take_row(n % GROUP, version); });
        while (y < until);
    };
    const auto meets = [&](int lo, int hi) {
        return lo < hi && y + OVL_UNROLL > lo && y - (LEVELS - 1) * STEP_LAG < hi;
    };

    // A leg ends before the table of ghosts does, and before sums in f32 have too many terms.
    constexpr int TABLED = OVL_GHOST_ROWS - block_lag(WARPS) - OVL_UNROLL;
    constexpr int SUMMED = OVL_MOST_TERMS / (CELLS * OVL_MEMBER_COUNT) - OVL_UNROLL;
    const bool &careful = strip.careful;
    while (y < end) {
        const int pause = y + min(careful ? min(TABLED, end - y) : end - y,
                                  TESTED && sizeof(ovl_sum) == 4 ? max(SUMMED, 1) : end - y);
        if (careful) {
            meet();
            ghosts.fill_table(y - mine.behind);
        }
        while (y < pause) {
            const int wall = y < top && top < valid.lo[1]              ? top
                             : y < valid.hi[1] && valid.hi[1] < bottom ? valid.hi[1]
                                                                       : end + OVL_UNROLL;
            const int until = min(pause, wall - OVL_UNROLL + 1);
            if (!careful) // it has no ghosts beside it, and may look any up
                ghosts.top = y - block_lag(1);
            if ((steps > 0 && steps < LEVELS) || meets(top, valid.lo[1]) ||
                meets(valid.hi[1], bottom))
#pragma unroll 1
                for (int n = 0; n < OVL_UNROLL; n++)
                    take_row(n % GROUP, Version<RARE>{});
            else if (careful)
                take_rows(until, Version<CAREFUL>{});
            else
                take_rows(until, Version<PLAIN>{});
        }
#pragma unroll
        for (int t = 0; TESTED && t < LEVELS; t++) {
            if (t < steps)
                ovl_note_change(pass.control, warp * LEVELS + t + 1, sums[t]);
            sums[t] = 0;
        }
    }
    ovl_note_fault(pass.control, &scene, steps > 0 ? fault : 0);
    ovl_await_own_cells(); // rows that were asked for and never taken
    meet();
}

// Moves on to the block's next patch, if it has one. Its stretch may run from one strip or course
// into the next.
OVL_INLINE bool find_next(const ovl_bands &bands, Strip &strip) {
    for (; strip.course < bands.course_count; strip.course++, strip.index = -1) {
        const ovl_course &course = bands.course[strip.course];
        const ovl_patch &area = course.area;
        const int length = OVL_GAP + area.hi[1] - area.lo[1];
        const long long start = ((int)blockIdx.x - course.first) * course.rows - course.used;
        if (start >= (long long)course.strips * length)
            continue;
        strip.index = max(strip.index + 1, max(start, 0LL) / length);
        for (; strip.index < course.strips && strip.index * length < start + course.rows;
             strip.index++) {
            const long long from = start - strip.index * length - OVL_GAP + area.lo[1];
            const int x = (area.lo[0] & -CHUNK) + (int)strip.index * OVL_STRIP;
            strip.patch = {{max(x, area.lo[0]), (int)max(from, (long long)area.lo[1])},
                           {min(x + OVL_STRIP, area.hi[0]),
                            (int)min(from + course.rows, (long long)area.hi[1])}};
            if (strip.patch.lo[1] < strip.patch.hi[1])
                return true;
        }
    }
    return false;
}

template <bool TESTED>
OVL_INLINE void fused(const ovl_pass &pass, const ovl_bands &bands, char *memory) {
    Strip &strip = *(Strip *)memory;
    if (threadIdx.x == 0)
        strip.course = 0, strip.index = -1;
    for (;;) {
        if (threadIdx.x == 0) {
            Strip &next = strip;
            find_next(bands, next);
            next.cone = ovl_cone(next.patch, pass.steps);
            next.valid = ovl_within_walls(&pass, next.cone, 0);
            next.top = max(next.cone.lo[1], next.valid.lo[1] - OVL_NORTH);
            next.bottom = min(next.cone.hi[1], next.valid.hi[1] + OVL_SOUTH);
            next.west = (next.patch.lo[0] & -CHUNK) - OVL_RIM;
            const int last_warp = (pass.steps - 1) / LEVELS;
            next.lag = block_lag(last_warp) + warp_lag(pass.steps - last_warp * LEVELS) + GROUP;
            next.careful = next.course < bands.course_count && bands.course[next.course].careful;

        }
        meet();
        if (strip.course == bands.course_count)
            return;
        march<TESTED>(pass, strip, memory + 512);
    }
}
