// A pass of up to OVL_DEPTH steps. A block marches down a strip, and its warps form a chain in
// time: each takes OVL_LEVELS steps, and hands its rows to the next (relay.cuh).
//
// A row that arrives lets a warp's first step make a row further up, which lets its second step
// make one above that, and so on. Every step keeps a window of its last rows in registers, and
// lanes get their side neighbours by shuffle. The warps span more columns than the strip and start
// above it: what they make at their rim is wrong, but moves inward only one reach a step and never
// gets to the strip. The library defines OVL_STRIP, the columns of a strip, and OVL_RIM, those to
// its west.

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
enum { PLAIN, CAREFUL, RARE, IDLE };
template <int VERSION> struct Version { static constexpr int value = VERSION; };

template <bool TESTED> OVL_INLINE void march(const ovl_pass &pass, Strip &strip, char *memory) {
    const int warp = __shfl_sync(~0u, threadIdx.x / 32, 0); // shows that the lanes agree
    const ovl_scene scene = ovl_scene_of(&pass);
    const ovl_patch own = ovl_within_tile(&pass, strip.patch), valid = strip.valid;
    const int x = strip.west + threadIdx.x % 32 * CELLS;
    const unsigned own_cells = cells_between(own.lo[0] - x, own.hi[0] - x, CELLS);
    auto &mine = strip.of_warp[warp];
    if (threadIdx.x % 32 == 0)
        mine = {min(pass.steps - warp * LEVELS, LEVELS),
                ((int)scene.ovl_step + warp * LEVELS) & 1,
                strip.patch.hi[1] + strip.lag - block_lag(warp),
                block_lag(WARPS - warp),
                max(strip.cone.lo[1] + warp * LEVELS * OVL_NORTH, strip.top),
                strip.patch.hi[1] + (pass.steps - warp * LEVELS) * OVL_SOUTH + (LEVELS - 1) * SKEW};
    __syncwarp();
    Relay relay(pass, memory, warp, (pass.steps - 1) / LEVELS, strip.west, strip.top, strip.lag,
                strip.valid, strip.patch);
    const Ghosts ghosts = {pass, memory + RELAY_BYTES, strip};

    Level levels[LEVELS] = {};
    Row rows[LEVELS + 1] = {}; // the latest after each number of steps
    ovl_sum sums[LEVELS] = {};
    int fault = 0;
    int y = strip.top - block_lag(warp); // of the row that arrives
    int table_top = 0;
    const auto take_row = [&](int row, auto version, int first_ghost, int parity)
        __attribute__((always_inline)) {
        constexpr int CARE = decltype(version)::value;
        constexpr bool EARLY = X_ASYNC != 6 && SKEW && LEVELS > 1 && GROUP > 1 && CARE < RARE;
        constexpr bool LATE = EARLY && X_ASYNC >= 4;
        if (row == 0 && !LATE)
            relay.begin_turn();
        if (SKEW && CARE < RARE && row)
            asm volatile("pmevent 0;" ::: "memory");
        if (row || !LATE)
            relay.pick_up(row);
#pragma unroll
        for (int i = 0; i < LEVELS && CARE != IDLE; i++) {
            const int t = SKEW ? LEVELS - 1 - i : i, arriving = y - t * STEP_LAG;
            if (i == (LATE && row == 0 ? 1 : (SKEW && LEVELS > 2)))
                relay.take(row, rows[0]);
            if (EARLY && row == GROUP - 1 && i == 1) {
                relay.end_turn();
                if (X_ASYNC == 3 || X_ASYNC == 5)
                    asm volatile("pmevent 0;" ::: "memory");
            }
            if (CARE != PLAIN)
                ghosts.set_beside(rows[t], first_ghost, arriving - table_top, parity ^ t % 2);
            if (CARE == RARE && !is_within(arriving, strip.valid, 1))
                ghosts.set_row(rows[t], arriving, parity ^ t % 2);
            each_member([&](auto m) { advance(levels[t], m, rows[t]); });
            const bool row_counts =
                is_within(arriving - OVL_SOUTH, own, 1) & (CARE != RARE || t < mine.steps);
            const auto counts = [&](int cell) -> bool {
                return CARE == PLAIN ? row_counts & (own_cells >> first_alike(cell) & 1)
                                     : (row_counts ? own_cells : 0) >> cell & 1;
            };
            const int step = min(warp * LEVELS + t + 1, pass.steps);
            fault = max(fault, levels[t].update(scene, 0, x, arriving - OVL_SOUTH, step, valid,
                                                counts, rows[t + 1]));
            if (TESTED)
                levels[t].add_change(0, rows[t + 1], counts, sums[t]);
            if (LATE && row == 0 && i == 0) {
                relay.begin_turn();
                relay.pick_up(row);
            }
            if (t + 1 == (CARE == RARE ? mine.steps : LEVELS))
                relay.give(row, rows[t + 1]);
        }
        if (row == 0)
            relay.ask((relay.turn - 1) & (RING - 1));
        relay.deliver();
        if (!EARLY && row == GROUP - 1)
            relay.end_turn();
        y++;
    };
    const auto take_rows = [&](int until, auto version) __attribute__((always_inline)) {
        const int first_ghost =
            strip.walled ? strip.first_ghost - strip.west - threadIdx.x % 32 * CELLS : CELLS;
        const int parity = mine.parity;
        if constexpr (decltype(version)::value == RARE) {
#pragma unroll 1
            for (int n = 0; n < OVL_ROWS; n++)
                take_row(n % GROUP, version, first_ghost, parity);
        } else {
            do
                repeat<OVL_ROWS>([&](int n) { take_row(n % GROUP, version, first_ghost, parity); });
            while (y < until);
        }
    };
    // The row at whose arrival the warp's steps next meet some rows, if there are any.
    const auto meeting = [&](int lo, int hi) {
        return lo < hi && y - (LEVELS - 1) * STEP_LAG < hi ? lo : mine.end + OVL_ROWS;
    };

    // A leg ends before the table of ghosts does, and before sums in f32 have too many terms.
    constexpr int TABLED = OVL_GHOST_ROWS - block_lag(WARPS) - OVL_ROWS;
    constexpr int SUMMED = OVL_MOST_TERMS / (CELLS * OVL_MEMBER_COUNT) - OVL_ROWS;
    while (y < mine.end) {
        int pause = mine.end;
        if (TESTED && sizeof(ovl_sum) == 4)
            pause = min(pause, y + max(SUMMED, 1));
        if (strip.careful)
            pause = min(pause, y + TABLED);
        table_top = y - mine.behind;
        if (strip.walled) {
            meet();
            ghosts.fill_table(table_top);
            meet();
        }
        while (y < pause) {
            const int calm = min(meeting(strip.top, strip.valid.lo[1]),
                                 meeting(strip.valid.hi[1], strip.bottom)) -
                             (OVL_ROWS - 1);
            if (!strip.careful) // any row of the table will do
                table_top = y - mine.behind;
            const int until = min(min(pause, calm), mine.last);
            if (y + OVL_ROWS <= mine.first || y >= mine.last || mine.steps <= 0)
                take_rows(y < mine.first ? min(pause, mine.first - OVL_ROWS + 1) : pause,
                          Version<IDLE>{});
            else if (y >= calm || mine.steps < LEVELS)
                take_rows(y, Version<RARE>{});
            else if (strip.careful)
                take_rows(until, Version<CAREFUL>{});
            else
                take_rows(until, Version<PLAIN>{});
        }
#pragma unroll
        for (int t = 0; TESTED && t < LEVELS; t++) {
            if (t < mine.steps)
                ovl_note_change(pass.control, warp * LEVELS + t + 1, sums[t]);
            sums[t] = 0;
        }
    }
    ovl_note_fault(pass.control, &scene, fault);
    ovl_await_own_cells(); // rows that were asked for and never taken
    meet();
}

template <bool TESTED>
OVL_INLINE void fused(const ovl_pass &pass, const ovl_bands &bands, char *memory) {
    static_assert(sizeof(Strip) <= OVL_STRIP_BYTES, "the strip has too little room");
    Strip &strip = *(Strip *)memory;
    if (threadIdx.x == 0)
        strip.course = 0, strip.index = -1;
    for (;;) {
        if (threadIdx.x == 0 && strip.find_patch(bands))
            strip.survey(pass);
#if X_ASYNC
        if (threadIdx.x == 0)
            asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(
                             (unsigned)__cvta_generic_to_shared(memory) + OVL_STRIP_BYTES - 16),
                         "n"(X_ASYNC == 2 ? THREADS : WARPS)
                         : "memory");
#endif
        meet();
        if (strip.course == bands.course_count)
            return;
        march<TESTED>(pass, strip, memory + OVL_STRIP_BYTES);
    }
}
