// A pass of up to OVL_DEPTH steps. A block marches down a strip (strips.cuh), and its warps form a
// chain in time: each takes OVL_LEVELS steps, and hands its rows to the next (relay.cuh).
//
// A row that arrives lets a warp's first step make a row further up, which lets its second step
// make one above that, and so on (level.cuh). The warps span more columns than the strip and start
// above it: what they make at their rim is wrong, but moves inward only one reach a step and never
// gets to the strip. To follow a row, start at March::take_row.

// The march has several versions of its loop, among which each warp changes as it goes.
enum Version {
    PLAIN,
    CAREFUL, // sets the ghosts beside each row (ghosts.cuh), and asks of each cell if it counts
    RARE,    // also sets rows of ghosts, and can stop short of the warp's last step; not unrolled
    IDLE     // before the first row that the warp needs, and after the last: it only runs errands
};

// The compiler ignores a request to unroll a loop as large as the march.
template <int TIMES, class Act> OVL_INLINE void repeat(const Act &act) {
    if constexpr (TIMES > 1)
        repeat<TIMES - 1>(act);
    act(TIMES - 1);
}

// The assembler moves nothing across this instruction, which otherwise only ticks a counter.
OVL_INLINE void keep_apart() {
    asm volatile("pmevent 0;" ::: "memory");
}

// The first of a lane's cells that, in any lane, lies on the same side of a whole strip's borders
// as cell i. One test then serves them all.
constexpr int first_alike(int i) {
    const int west = OVL_RIM % CELLS, east = (OVL_RIM + OVL_STRIP) % CELLS;
    return (west <= i ? west : 0) > (east <= i ? east : 0) ? west : east <= i ? east : 0;
}

// A thread's part in one strip.
template <bool TESTED> struct March {
    const ovl_pass &pass;
    const Strip &strip;
    const int warp;
    const Stint &stint;
    const ovl_scene scene;
    const ovl_patch own, valid; // the cells that count, and those whose positions exist
    const int x;                // of the lane's first cell
    const unsigned own_cells;   // a bit for each
    Relay relay;
    const Ghosts ghosts;

    Level levels[LEVELS] = {};
    Row rows[LEVELS + 1] = {}; // the latest after each number of the warp's steps
    ovl_sum sums[LEVELS] = {};
    int fault = 0;
    int y;             // of the row that arrives
    int table_top = 0; // the first row in the table of ghosts
    int first_ghost;   // among the lane's cells; CELLS if there is none
    int parity;        // of the step that arrives

    __device__ __forceinline__ March(const ovl_pass &pass, Strip &strip, int warp, char *memory)
        : pass(pass), strip(strip), warp(warp), stint(strip.plan_stint(pass, warp)),
          scene(ovl_scene_of(&pass)), own(ovl_within_tile(&pass, strip.patch)), valid(strip.valid),
          x(strip.lane_x()), own_cells(cells_between(own.lo[0] - x, own.hi[0] - x, CELLS)),
          relay(pass, strip, warp, memory), ghosts{pass, memory + RELAY_BYTES, strip},
          y(strip.top - block_lag(warp)) {
    }

    // The warp's step t takes in rows[t], and makes rows[t + 1].
    template <Version V> __device__ __forceinline__ void take_step(int t) {
        const int arriving = y - t * STEP_LAG, made = arriving - OVL_SOUTH;
        if (V != PLAIN)
            ghosts.set_beside(rows[t], first_ghost, arriving - table_top, parity ^ t % 2);
        if (V == RARE && !is_within(arriving, strip.valid, 1))
            ghosts.set_row(rows[t], arriving, parity ^ t % 2);
        each_member([&](auto m) { advance(levels[t], m, rows[t]); });

        const bool row_counts = is_within(made, own, 1) & (V != RARE || t < stint.steps);
        const auto counts = [&](int cell) -> bool {
            return V == PLAIN ? row_counts & (own_cells >> first_alike(cell) & 1)
                              : (row_counts ? own_cells : 0) >> cell & 1;
        };
        const int step = min(warp * LEVELS + t + 1, pass.steps);
        fault = max(fault, levels[t].update(scene, 0, x, made, step, valid, counts, rows[t + 1]));
        if (TESTED)
            levels[t].add_change(0, rows[t + 1], counts, sums[t]);
    }

    // Takes a row from the warp's tray, gives one to the next warp, and runs a row's errands.
    //
    // Skewed steps go from the last to the first. A turn then starts and ends with arithmetic that
    // needs no tray, so a LOOSE warp does that outside the turn, and seldom waits for the others.
    template <Version V> __device__ __forceinline__ void take_row(int row) {
        constexpr bool UNROLLED = V == PLAIN || V == CAREFUL;
        constexpr bool LOOSE = UNROLLED && SKEW && LEVELS > 1 && GROUP > 1;
        constexpr int TAKE_AFTER = SKEW && LEVELS > 2; // steps, which free the row's registers
        const bool begins = row == 0, ends = row == GROUP - 1, begins_late = begins && LOOSE;
        if (begins && !begins_late)
            relay.begin_turn();
        if (!begins && UNROLLED && SKEW) // or the rows' accesses to the trays would bunch up
            keep_apart();
        if (!begins_late && V != RARE)
            relay.pick_up(row);
#pragma unroll
        for (int done = 0; done < LEVELS && V != IDLE; done++) {
            const int t = SKEW ? LEVELS - 1 - done : done;
            if (done == (begins_late ? 1 : TAKE_AFTER))
                relay.take(row, rows[0]);
            if (ends && LOOSE && done == 1)
                relay.end_turn();
            take_step<V>(t);
            if (begins_late && done == 0) {
                relay.begin_turn();
                relay.pick_up(row);
            }
            if (t + 1 == (V == RARE ? stint.steps : LEVELS))
                relay.give(row, rows[t + 1]);
        }
        if (begins)
            relay.ask_ahead();
        if (V == RARE) // it has no registers to spare
            relay.pick_up(row);
        relay.deliver();
        if (ends && !LOOSE)
            relay.end_turn();
        y++;
    }

    // Rows come in rounds as tall as a window. Takes one, and more while y is below `until`.
    template <Version V> __device__ __forceinline__ void take_rounds(int until) {
        first_ghost = strip.walled ? strip.first_ghost - strip.lane_x() : CELLS;
        parity = stint.parity;
        if constexpr (V == RARE) {
#pragma unroll 1
            for (int n = 0; n < OVL_ROWS; n++)
                take_row<V>(n % GROUP);
        } else {
            do
                repeat<OVL_ROWS>([&](int n) { take_row<V>(n % GROUP); });
            while (y < until);
        }
    }

    // The least y of a round in which a step gets one of these rows, unless all are past them.
    __device__ __forceinline__ int meeting(int lo, int hi) const {
        return lo < hi && y - (LEVELS - 1) * STEP_LAG < hi ? lo - OVL_ROWS + 1 : stint.end;
    }

    // Picks a version, and goes as far as that fits.
    __device__ __forceinline__ void go_towards(int goal) {
        const int rare =
            min(meeting(strip.top, strip.valid.lo[1]), meeting(strip.valid.hi[1], strip.bottom));
        const int until = min(min(goal, rare), stint.last);
        if (!strip.careful) // rare rows look up ghosts, and use none
            table_top = y - stint.behind;
        if (y + OVL_ROWS <= stint.first || y >= stint.last || stint.steps <= 0)
            take_rounds<IDLE>(y < stint.first ? min(goal, stint.first - OVL_ROWS + 1) : goal);
        else if (y >= rare || stint.steps < LEVELS)
            take_rounds<RARE>(y);
        else if (strip.careful)
            take_rounds<CAREFUL>(until);
        else
            take_rounds<PLAIN>(until);
    }

    // A leg ends before the table of ghosts does, and before sums in f32 have too many terms. Every
    // warp must take as many rounds in it, whatever its versions, or the block would hang.
    __device__ __forceinline__ void go_leg() {
        constexpr int TABLED = OVL_GHOST_ROWS - block_lag(WARPS) - OVL_ROWS;
        constexpr int SUMMED = OVL_MOST_TERMS / (CELLS * OVL_MEMBER_COUNT) - OVL_ROWS;
        int goal = stint.end;
        if (TESTED && sizeof(ovl_sum) == 4)
            goal = min(goal, y + max(SUMMED, 1));
        if (strip.careful)
            goal = min(goal, y + TABLED);
        table_top = y - stint.behind;
        if (strip.walled)
            ghosts.fill_table(table_top);
        while (y < goal)
            go_towards(goal);
#pragma unroll
        for (int t = 0; TESTED && t < LEVELS; t++) {
            if (t < stint.steps)
                ovl_note_change(pass.control, warp * LEVELS + t + 1, sums[t]);
            sums[t] = 0;
        }
    }

    __device__ __forceinline__ void go() {
        while (y < stint.end)
            go_leg();
        ovl_note_fault(pass.control, &scene, fault);
        relay.finish();
    }
};

template <bool TESTED>
OVL_INLINE void fused(const ovl_pass &pass, const ovl_bands &bands, char *memory) {
    static_assert(sizeof(Strip) <= OVL_STRIP_BYTES, "the strip has too little room");
    Strip &strip = *(Strip *)memory;
    if (threadIdx.x == 0)
        strip.course = 0, strip.index = -1;
    for (;;) {
        if (threadIdx.x == 0 && strip.find_patch(bands)) {
            strip.survey(pass);
            strip.gate.open();
        }
        meet();
        if (strip.course == bands.course_count)
            return;
        const int warp = __shfl_sync(~0u, threadIdx.x / 32, 0); // shows that the lanes agree
        March<TESTED>(pass, strip, warp, memory + OVL_STRIP_BYTES).go();
    }
}
