// A pass of up to OVL_DEPTH steps. A block marches down a strip (strips.cuh), and its warps form a
// chain in time: each takes OVL_WARP_STEPS steps, and hands its rows to the next (pipeline.cuh).
//
// A row that arrives lets a warp's first step make a row further up, which lets its second step
// make one above that, and so on (step.cuh). The warps span more columns than the strip and start
// above it: what they make at their rim is wrong, but moves inward only one reach a step and never
// gets to the strip. In a step of several stages, each makes its row from the windows of those
// before it. To follow a row, start at March::take_row.

// The march has several loops, among which each warp changes as it goes.
enum Loop {
    PLAIN,
    CAREFUL, // sets the ghosts beside each row (ghosts.cuh), asks of each cell if it counts, and
             // in some kernels can stop short of the last step
    GENERAL, // also sets rows of ghosts, and visits points
    SHORT,   // the careful one without its last step, for the warp in which a pass ends
    IDLE // before the first row that the warp needs, and after the last: it only loads and stores
};

// Each loop takes long to compile, so with many planes another one takes the careful strips: the
// plain one if they have no ghosts to set, and else the general one.
// A kernel that only takes the surroundings of boxes has no plain loop either.
constexpr Loop CAREFUL_LOOP = OVL_CAREFUL_LOOP;
constexpr bool HAS_PLAIN = OVL_HAS_PLAIN, LEAN = OVL_LEAN;

constexpr bool can_stop_short(Loop loop) {
    return loop == GENERAL || loop == SHORT || (loop == CAREFUL && OVL_STOPS_SHORT);
}

constexpr int TABLED = OVL_GHOST_ROWS - block_lag(WARPS) - UNROLL; // rows that one table serves
static_assert(TABLED > 0, "the table of ghosts is too short");

// The first of a lane's cells that, in any lane, lies on the same side of a whole strip's borders
// as cell i. One test then serves them all, in a kernel that sums. In others any strip may be
// plain.
constexpr int first_alike(int i) {
    const int west = OVL_RIM % CELLS, east = (OVL_RIM + OVL_STRIP) % CELLS;
    return (west <= i ? west : 0) > (east <= i ? east : 0) ? west : east <= i ? east : 0;
}

constexpr bool has_totals() {
    bool has = false;
    for (int s = 0; s < OVL_STAGE_COUNT; s++)
        has |= ovl_stages[s].total >= 0;
    return has;
}

constexpr int output_of(int s) {
    int f = 0;
    while (ovl_stages[s].of[f].out < 0)
        f++;
    return f;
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
    const ovl_patch own_faces;  // the first, with the faces on high walls
    const int x;                // of the lane's first cell
    const unsigned own_cells, own_face_cells; // a bit for each
    Pipeline pipeline;
    const Ghosts ghosts;
    const Boxes<CELLS> boxes;
    const ovl_profiles profiles;

    StepWindow windows[WARP_STEPS] = {};
    Row rows[WARP_STEPS + 1] = {}; // the latest after each number of the warp's steps
    ovl_sum sums[WARP_STEPS] = {};
    ovl_totals totals;
    int fault = 0;
    int y;             // of the row that arrives
    int table_top = 0; // the first row in the table of ghosts
    int first_ghost;   // among the lane's cells; CELLS if there is none
    bool rare;         // the general loop may meet rows of ghosts, or points
    int parity;        // of the step that arrives

    __device__ __forceinline__ March(const ovl_pass &pass, Strip &strip, int warp, char *memory)
        : pass(pass), strip(strip), warp(warp), range(strip.plan_range(pass, warp)),
          uniforms(ovl_uniforms_of(&pass)), own(ovl_within_tile(&pass, strip.patch, 0)),
          valid(strip.valid), own_faces(ovl_within_tile(&pass, strip.patch, 3)), x(strip.lane_x()),
          own_cells(cells_between(own.lo[0] - x, own.hi[0] - x, CELLS)),
          own_face_cells(cells_between(own.lo[0] - x, own_faces.hi[0] - x, CELLS)),
          pipeline(pass, strip, warp, memory + OVL_STRIP_BYTES), ghosts{pass, memory, strip},
          boxes(pass, x), profiles(uniforms, x, valid), y(strip.top - block_lag(warp)) {
    }

    template <Loop V>
    __device__ __forceinline__ bool counts(int t, int centring, int row, int cell) const {
        const bool row_counts = is_within(row, centring & 2 ? own_faces : own, 1) &
                                (!can_stop_short(V) || t < range.steps);
        return V == PLAIN && CAREFUL_LOOP != PLAIN && (TESTED || has_totals())
                   ? row_counts & (own_cells >> first_alike(cell) & 1)
                   : (row_counts ? centring & 1 ? own_face_cells : own_cells : 0) >> cell & 1;
    }

    // Gives a version's new row its ghosts, and puts it into the window of step t, which makes row
    // `made`. The walls of x come before those of y, but after the frames of both.
    template <Loop V, class Kept>
    __device__ __forceinline__ void enter(int t, Kept v, Row &from, int made) {
        using F = typename Kept::Plane;
        constexpr auto walls = WALLS[F::index];
        constexpr bool BESIDE = V != PLAIN && has_ghosts(Kept::index, 0);
        constexpr bool BEHIND = V == GENERAL && has_ghosts(Kept::index, 1);
        auto *cells = from[F{}];
        const int row = made + Kept::row;
        bool constant = false;
        if constexpr (BESIDE && walls.framed[0]) {
            ghosts.set_frame_beside(F{}, cells, first_ghost, row - table_top, parity ^ t % 2);
        }
        if constexpr (BEHIND && (walls.framed[1] || walls.constant[1]))
            constant = rare && ghosts.set_row(F{}, cells, row, parity ^ t % 2);
        if constexpr (BESIDE && (walls.constant[0] || walls.reflects[0]))
            ghosts.set_wall_beside(F{}, cells, constant ? CELLS : first_ghost);
        if constexpr (BEHIND && walls.reflects[1])
            if (rare)
                ghosts.reflect_rows(windows[t], v, cells, row);
        advance(windows[t], v, cells);
    }

    template <Loop V, int S> __device__ __forceinline__ void take_stage(int t, int made, int step) {
        constexpr int ROW = ovl_stages[S].row, CENTRING = ovl_stages[S].centring;
        Row &next = rows[t + 1];
        const auto is_own = [&](int cell) { return counts<V>(t, CENTRING, made + ROW, cell); };
        const ovl_patch exist =
            CENTRING == OVL_CENTRING ? valid : ovl_within_walls(&pass, valid, CENTRING, 0);
        const auto update = [&](auto in_boxes) {
            fault =
                max(fault, windows[t].template update<S>(uniforms, &profiles, ROW, x, made + ROW,
                                                         step, exist, in_boxes, is_own, next));
        };
        const unsigned inside = boxes.template at<S>(uniforms, made + ROW);
        if constexpr (!ovl_stages[S].box_count)
            update([](int) { return OVL_OUT_OF_BOXES; });
        else if (__ballot_sync(~0u, inside))
            update([&](int i) { return OVL_BESIDE_BOXES | (inside >> i & OVL_IN_BOXES); });
        else
            update([](int) { return OVL_OUT_OF_BOXES; });
        each_field([&](auto f) {
            if constexpr (V == GENERAL && ovl_stages[S].sourced >> f.index & 1)
                if (rare)
                    visit_points<OVL_SOURCES_OF, CELLS>(pass, f.index, uniforms.ovl_step + step,
                                                        next[f], x, made + ROW, 0, strip.cone);
        });
        each_version([&](auto v) {
            if constexpr (ovl_stages[S].of[decltype(v)::Plane::index].out == v.index)
                enter<V>(t, v, next, made);
        });
        if constexpr (ovl_stages[S].total >= 0) {
#pragma unroll
            for (int i = 0; i < CELLS; i++)
                ovl_add_to_total(&totals, S, next[Field<output_of(S), double>{}][i], is_own(i));
        }
    }

    // The warp's step t takes in rows[t], and makes rows[t + 1].
    template <Loop V> __device__ __forceinline__ void take_step(int t) {
        const int made = y - t * STEP_LAG - OVL_SOUTH;
        const int step = min(warp * WARP_STEPS + t + 1, pass.steps);
        each_field([&](auto f) { enter<V>(t, FirstOf<decltype(f)>{}, rows[t], made); });
#define TAKE(s) take_stage<V, s>(t, made, step);
        OVL_STAGES(TAKE)
#undef TAKE
        windows[t].pass_on(0, rows[t + 1]);
        each_field([&](auto f) {
            if constexpr (V == GENERAL && OVL_PROBED >> f.index & 1)
                if (rare && t < range.steps)
                    visit_points<OVL_PROBES_OF, CELLS>(pass, f.index, uniforms.ovl_step + step,
                                                       rows[t + 1][f], x, made, 0, strip.patch);
        });
        if constexpr (TESTED)
            windows[t].template add_change<V == PLAIN>(
                0, rows[t + 1],
                [&](int centring, int cell) { return counts<V>(t, centring, made, cell); },
                sums[t]);
    }

    // Lean copies wait for shared memory, so they go where the warp does that anyway.
    __device__ __forceinline__ void copy_early(int row) {
        pipeline.begin_store(row);
        if (row == 0)
            pipeline.prefetch_next();
    }

    // Takes a row from the warp's buffer, gives one to the next warp, and loads and stores its
    // share of a row.
    //
    // Skewed steps go from the last to the first. A phase then starts and ends with arithmetic that
    // needs no buffer, so a LOOSE warp does that outside the phase, and seldom waits for the
    // others. One that stops short gives its row at the same point, and so a row later.
    template <Loop V> __device__ __forceinline__ void take_row(int row) {
        constexpr bool UNROLLED = V == PLAIN || V == CAREFUL || V == SHORT;
        constexpr bool LOOSE = UNROLLED && SKEW && WARP_STEPS > 1 && BUFFER_ROWS > 1;
        constexpr int TAKE_AFTER = SKEW && WARP_STEPS > 2; // steps, which free the row's registers
        const bool begins = row == 0, ends = row == BUFFER_ROWS - 1, begins_late = begins && LOOSE;
        if (begins && !begins_late)
            pipeline.begin_phase();
        if (!begins && UNROLLED && SKEW) // or the rows' accesses to the buffers would bunch up
            scheduling_fence();
        if (!begins_late && V != GENERAL && !LEAN)
            pipeline.begin_store(row);
#pragma unroll
        for (int done = 0; done < WARP_STEPS && V != IDLE; done++) {
            const int t = SKEW ? WARP_STEPS - 1 - done : done;
            if (done == (begins_late ? 1 : TAKE_AFTER))
                pipeline.take(row, rows[0]);
            if (LEAN && done == 0)
                copy_early(row);
            if (ends && LOOSE && done == 1)
                pipeline.end_phase();
            const bool taken = V != SHORT || t + 1 < WARP_STEPS;
            if (taken)
                take_step<V>(t);
            if (begins_late && done == 0) {
                pipeline.begin_phase();
                pipeline.begin_store(row);
            }
            if (taken && (t + 1 == WARP_STEPS || (can_stop_short(V) && !SKEW)))
                pipeline.give(row, rows[t + 1], !can_stop_short(V) || t + 1 == range.steps);
#pragma unroll
            for (int last = 1; last < WARP_STEPS && can_stop_short(V) && SKEW && done == 0; last++)
                pipeline.give(row, rows[last], last == range.steps);
        }
        if (LEAN && V == IDLE)
            copy_early(row);
        if (begins && !LEAN)
            pipeline.prefetch_next();
        if (V == GENERAL && !LEAN) // it has no registers to spare
            pipeline.begin_store(row);
        pipeline.end_store();
        if (ends && !LOOSE)
            pipeline.end_phase();
        y++;
    }

    // Takes UNROLL rows, and again while y is below `until`. If those are as many as a window is
    // tall, its rows are then back in the registers in which they started.
    template <Loop V> __device__ __forceinline__ void take_windows(int until) {
        first_ghost = strip.walled ? strip.first_ghost - strip.lane_x() : CELLS;
        parity = range.parity;
        if constexpr (V == GENERAL) {
#pragma unroll 1
            for (int n = 0; n < UNROLL || (CAREFUL_LOOP == GENERAL && (n % UNROLL || y < until));
                 n++)
                take_row<V>(n % BUFFER_ROWS);
        } else {
            // With a loop here, and not a copy of the call for each row, the compiler unrolls the
            // hundreds of small loops inside just once. That saves up to two thirds of its time.
            constexpr int COPIES = V == PLAIN || !LEAN ? UNROLL : 1;
            do {
#pragma unroll COPIES
                for (int n = 0; n < UNROLL; n++)
                    take_row<V>(n % BUFFER_ROWS);
            } while (y < until);
        }
    }

    // The least y from which UNROLL rows bring one of these rows to a step; or the
    // end, if all steps are more than `after` rows past them.
    __device__ __forceinline__ int meeting(int lo, int hi, int after) const {
        return lo < hi && y - (WARP_STEPS - 1) * STEP_LAG < hi + after ? lo - UNROLL + 1
                                                                       : range.end;
    }

    // The least y for the general loop. Later stages get a row later than the first, and a mirror
    // at a low wall needs the rows that it shows.
    __device__ __forceinline__ int first_general(int goal) const {
        constexpr int LATER = OVL_STAGED ? OVL_SOUTH : 0;
        constexpr int SHOWN = any_reflects_rows() ? OVL_READ_NORTH + 1 : 0;
        int first = min(meeting(strip.top, strip.valid.lo[1], LATER + SHOWN),
                        meeting(strip.south, strip.bottom, LATER));
        if constexpr (OVL_SOURCED || OVL_PROBED) {
            const int end = goal + UNROLL;
            const int row = first_row_with_points(pass, strip,
                                                  y - (WARP_STEPS - 1) * STEP_LAG - OVL_SOUTH, end);
            first = min(first, meeting(row, min(row + 1, end), OVL_SOUTH));
        }
        return first;
    }

    // Picks a loop, and goes as far as that fits.
    __device__ __forceinline__ void go_towards(int goal) {
        const bool only_general = !HAS_PLAIN || (CAREFUL_LOOP == GENERAL && strip.careful);
        const int general = first_general(goal);
        rare = CAREFUL_LOOP != GENERAL || y >= general;
        constexpr bool TAKES_SHORT =
            OVL_HAS_SHORT || (CAREFUL_LOOP == CAREFUL && can_stop_short(CAREFUL));
        const bool stops_short = WARP_STEPS > 1 && range.steps < WARP_STEPS;
        // Where the cache has room for one loop, the other warps take that warp's too.
        const bool takes_short =
            TAKES_SHORT && (OVL_ONE_LOOP ? pass.steps % WARP_STEPS : stops_short);
        const int until = min(min(min(goal, range.last), general), takes_short ? y + TABLED : goal);
        if (!strip.careful) // some rows look up ghosts, and use none
            table_top = y - range.most_lag;
        if (y + UNROLL <= range.first || y >= range.last || range.steps <= 0)
            take_windows<IDLE>(y < range.first ? min(goal, range.first - UNROLL + 1) : goal);
        else if (only_general || y >= general || (!TAKES_SHORT && stops_short))
            take_windows<GENERAL>(until);
        else if (OVL_HAS_SHORT && takes_short)
            take_windows<OVL_HAS_SHORT ? SHORT : PLAIN>(until);
        else if (CAREFUL_LOOP == CAREFUL && (strip.careful || takes_short))
            take_windows<CAREFUL_LOOP == CAREFUL ? CAREFUL : PLAIN>(until);
        else
            take_windows<PLAIN>(until);
    }

    // A strip is taken in segments. Between them the table of ghosts is refilled, and sums in f32
    // are added to wider ones before they have too many terms. Every warp must take as many rows in
    // a segment, whatever its loops, or the block would hang.
    __device__ __forceinline__ void take_segment() {
        constexpr int SUMMED = OVL_MOST_TERMS / (CELLS * OVL_FIELD_COUNT) - UNROLL;
        int goal = range.end;
        if (TESTED && sizeof(ovl_sum) == 4)
            goal = min(goal, y + max(SUMMED, 1));
        if (strip.careful || !HAS_PLAIN)
            goal = min(goal, y + TABLED);
        table_top = y - range.most_lag;
        if (CAREFUL_LOOP != PLAIN && strip.walled)
            ghosts.fill_tables(table_top);
        while (y < goal)
            go_towards(goal);
#pragma unroll
        for (int t = 0; TESTED && t < WARP_STEPS; t++) {
            if (t < range.steps)
                ovl_note_change(pass.control, warp * WARP_STEPS + t + 1, sums[t]);
            sums[t] = 0;
        }
    }

    __device__ __forceinline__ void go(ovl_bins bins) {
        ovl_start_totals(&totals, bins);
        while (y < range.end)
            take_segment();
        ovl_note_fault(pass.control, &uniforms, fault);
        ovl_end_totals(&totals, &pass);
        pipeline.finish();
    }
};

OVL_INLINE void sweep_fused(const ovl_pass &pass, const ovl_blocks &blocks, char *memory) {
    static_assert(sizeof(Strip) <= OVL_STRIP_BYTES, "OVL_STRIP_BYTES is too small");
    Strip &strip = *(Strip *)memory;
    if (threadIdx.x == 0)
        strip.group = 0, strip.index = -1;
    if constexpr (OVL_HAS_DEAR)
        fill_with_ones(memory + OVL_STRIP_BYTES, (RING + 2 * WARPS) * OVL_BUFFER_BYTES);
    for (;;) {
        if (threadIdx.x == 0 && strip.find_patch(blocks)) {
            strip.place_lanes(pass);
            Copies::plan(pass, strip, memory);
            strip.barrier.open();
        }
        block_barrier();
        if (strip.group == blocks.group_count)
            return;
        const int warp = __shfl_sync(~0u, threadIdx.x / 32, 0); // shows that the lanes agree
        ovl_bins bins;
        March(pass, strip, warp, memory).go(bins);
    }
}
