// A pass of up to OVL_DEPTH steps. A block marches down a strip (strips.cuh), and its warps form a
// chain in time: each takes OVL_WARP_STEPS steps, and hands its rows to the next (pipeline.cuh).
//
// A row that arrives lets a warp's first step make a row further up, which lets its second step
// make one above that, and so on (step.cuh). The warps span more columns than the strip and start
// above it: what they make at their rim is wrong, but moves inward only one reach a step and never
// gets to the strip. To follow a row, start at March::take_row.

// The march has several versions of its loop, among which each warp changes as it goes.
enum Version {
    PLAIN,
    CAREFUL, // sets the ghosts beside each row (ghosts.cuh), and asks of each cell if it counts
    GENERAL, // also sets rows of ghosts, and can stop short of the warp's last step; not unrolled
    IDLE // before the first row that the warp needs, and after the last: it only loads and stores
};

// The first of a lane's cells that, in any lane, lies on the same side of a whole strip's borders
// as cell i. One test then serves them all.
constexpr int first_alike(int i) {
    const int west = OVL_RIM % CELLS, east = (OVL_RIM + OVL_STRIP) % CELLS;
    return (west <= i ? west : 0) > (east <= i ? east : 0) ? west : east <= i ? east : 0;
}

// A thread's part in one strip.
struct March {
    static constexpr bool TESTED = OVL_TESTED;

    const ovl_pass &pass;
    const Strip &strip;
    const int warp;
    const WarpRange &range;
    const ovl_uniforms uniforms;
    const ovl_patch own, valid; // the cells that count, and those whose positions exist
    const int x;                // of the lane's first cell
    const unsigned own_cells;   // a bit for each
    Pipeline pipeline;
    const Ghosts ghosts;

    StepWindow windows[WARP_STEPS] = {};
    Row rows[WARP_STEPS + 1] = {}; // the latest after each number of the warp's steps
    ovl_sum sums[WARP_STEPS] = {};
    int fault = 0;
    int y;             // of the row that arrives
    int table_top = 0; // the first row in the table of ghosts
    int first_ghost;   // among the lane's cells; CELLS if there is none
    int parity;        // of the step that arrives

    __device__ __forceinline__ March(const ovl_pass &pass, Strip &strip, int warp, char *memory)
        : pass(pass), strip(strip), warp(warp), range(strip.plan_range(pass, warp)),
          uniforms(ovl_uniforms_of(&pass)), own(ovl_within_tile(&pass, strip.patch)),
          valid(strip.valid), x(strip.lane_x()),
          own_cells(cells_between(own.lo[0] - x, own.hi[0] - x, CELLS)),
          pipeline(pass, strip, warp, memory + OVL_STRIP_BYTES), ghosts{pass, memory, strip},
          y(strip.top - block_lag(warp)) {
    }

    // The warp's step t takes in rows[t], and makes rows[t + 1].
    template <Version V> __device__ __forceinline__ void take_step(int t) {
        const int arriving = y - t * STEP_LAG, made = arriving - OVL_SOUTH;
        if (V != PLAIN)
            ghosts.set_beside(rows[t], first_ghost, arriving - table_top, parity ^ t % 2);
        if (V == GENERAL && !is_within(arriving, strip.valid, 1))
            ghosts.set_row(rows[t], arriving, parity ^ t % 2);
        each_field([&](auto f) { advance(windows[t], f, rows[t]); });

        const bool row_counts = is_within(made, own, 1) & (V != GENERAL || t < range.steps);
        const auto counts = [&](int cell) -> bool {
            return V == PLAIN ? row_counts & (own_cells >> first_alike(cell) & 1)
                              : (row_counts ? own_cells : 0) >> cell & 1;
        };
        const int step = min(warp * WARP_STEPS + t + 1, pass.steps);
        fault =
            max(fault, windows[t].update(uniforms, 0, x, made, step, valid, counts, rows[t + 1]));
        if (TESTED)
            windows[t].add_change<V == PLAIN>(0, rows[t + 1], counts, sums[t]);
    }

    // Takes a row from the warp's buffer, gives one to the next warp, and loads and stores its
    // share of a row.
    //
    // Skewed steps go from the last to the first. A phase then starts and ends with arithmetic that
    // needs no buffer, so a LOOSE warp does that outside the phase, and seldom waits for the
    // others.
    template <Version V> __device__ __forceinline__ void take_row(int row) {
        constexpr bool UNROLLED = V == PLAIN || V == CAREFUL;
        constexpr bool LOOSE = UNROLLED && SKEW && WARP_STEPS > 1 && BUFFER_ROWS > 1;
        constexpr int TAKE_AFTER = SKEW && WARP_STEPS > 2; // steps, which free the row's registers
        const bool begins = row == 0, ends = row == BUFFER_ROWS - 1, begins_late = begins && LOOSE;
        if (begins && !begins_late)
            pipeline.begin_phase();
        if (!begins && UNROLLED && SKEW) // or the rows' accesses to the buffers would bunch up
            scheduling_fence();
        if (!begins_late && V != GENERAL)
            pipeline.begin_store(row);
#pragma unroll
        for (int done = 0; done < WARP_STEPS && V != IDLE; done++) {
            const int t = SKEW ? WARP_STEPS - 1 - done : done;
            if (done == (begins_late ? 1 : TAKE_AFTER))
                pipeline.take(row, rows[0]);
            if (ends && LOOSE && done == 1)
                pipeline.end_phase();
            take_step<V>(t);
            if (begins_late && done == 0) {
                pipeline.begin_phase();
                pipeline.begin_store(row);
            }
            if (V == GENERAL || t + 1 == WARP_STEPS)
                pipeline.give(row, rows[t + 1], V != GENERAL || t + 1 == range.steps);
        }
        if (begins)
            pipeline.prefetch_next();
        if (V == GENERAL) // it has no registers to spare
            pipeline.begin_store(row);
        pipeline.end_store();
        if (ends && !LOOSE)
            pipeline.end_phase();
        y++;
    }

    // Takes as many rows as a window is tall, and again while y is below `until`. A window's rows
    // are then back in the registers in which they started.
    template <Version V> __device__ __forceinline__ void take_windows(int until) {
        first_ghost = strip.walled ? strip.first_ghost - strip.lane_x() : CELLS;
        parity = range.parity;
        if constexpr (V == GENERAL) {
#pragma unroll 1
            for (int n = 0; n < OVL_ROWS; n++)
                take_row<V>(n % BUFFER_ROWS);
        } else {
            // With a loop here, and not a copy of the call for each row, the compiler unrolls the
            // hundreds of small loops inside just once. That saves up to two thirds of its time.
            do {
#pragma unroll OVL_ROWS
                for (int n = 0; n < OVL_ROWS; n++)
                    take_row<V>(n % BUFFER_ROWS);
            } while (y < until);
        }
    }

    // The least y from which a window's height of rows brings one of these rows to a step; or the
    // end, if all steps are past them.
    __device__ __forceinline__ int meeting(int lo, int hi) const {
        return lo < hi && y - (WARP_STEPS - 1) * STEP_LAG < hi ? lo - OVL_ROWS + 1 : range.end;
    }

    // Picks a version, and goes as far as that fits.
    __device__ __forceinline__ void go_towards(int goal) {
        const int general =
            min(meeting(strip.top, strip.valid.lo[1]), meeting(strip.valid.hi[1], strip.bottom));
        const int until = min(min(goal, general), range.last);
        if (!strip.careful) // general rows look up ghosts, and use none
            table_top = y - range.most_lag;
        if (y + OVL_ROWS <= range.first || y >= range.last || range.steps <= 0)
            take_windows<IDLE>(y < range.first ? min(goal, range.first - OVL_ROWS + 1) : goal);
        else if (y >= general || range.steps < WARP_STEPS)
            take_windows<GENERAL>(y);
        else if (strip.careful)
            take_windows<CAREFUL>(until);
        else
            take_windows<PLAIN>(until);
    }

    // A strip is taken in segments. Between them the table of ghosts is refilled, and sums in f32
    // are added to wider ones before they have too many terms. Every warp must take as many rows in
    // a segment, whatever its versions, or the block would hang.
    __device__ __forceinline__ void take_segment() {
        constexpr int TABLED = OVL_GHOST_ROWS - block_lag(WARPS) - OVL_ROWS;
        constexpr int SUMMED = OVL_MOST_TERMS / (CELLS * OVL_FIELD_COUNT) - OVL_ROWS;
        static_assert(TABLED > 0, "the table of ghosts is too short");
        int goal = range.end;
        if (TESTED && sizeof(ovl_sum) == 4)
            goal = min(goal, y + max(SUMMED, 1));
        if (strip.careful)
            goal = min(goal, y + TABLED);
        table_top = y - range.most_lag;
        if (strip.walled)
            ghosts.fill_table(table_top);
        while (y < goal)
            go_towards(goal);
#pragma unroll
        for (int t = 0; TESTED && t < WARP_STEPS; t++) {
            if (t < range.steps)
                ovl_note_change(pass.control, warp * WARP_STEPS + t + 1, sums[t]);
            sums[t] = 0;
        }
    }

    __device__ __forceinline__ void go() {
        while (y < range.end)
            take_segment();
        ovl_note_fault(pass.control, &uniforms, fault);
        pipeline.finish();
    }
};

OVL_INLINE void sweep_fused(const ovl_pass &pass, const ovl_blocks &blocks, char *memory) {
    static_assert(sizeof(Strip) <= OVL_STRIP_BYTES, "OVL_STRIP_BYTES is too small");
    Strip &strip = *(Strip *)memory;
    if (threadIdx.x == 0)
        strip.group = 0, strip.index = -1;
    for (;;) {
        if (threadIdx.x == 0 && strip.find_patch(blocks)) {
            strip.place_lanes(pass);
            strip.barrier.open();
        }
        block_barrier();
        if (strip.group == blocks.group_count)
            return;
        const int warp = __shfl_sync(~0u, threadIdx.x / 32, 0); // shows that the lanes agree
        March(pass, strip, warp, memory).go();
    }
}
