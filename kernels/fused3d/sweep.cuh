// A pass of up to DEPTH steps through a stack (shape.cuh). A slice that arrives lets the first step
// make a slice, which lets the second make one LAG further back, and so on (step.cuh). To follow a
// slice, start at March::take_slice.

struct March {
    static constexpr bool TESTED = OVL_TESTED;

    const ovl_pass &pass;
    Stack &stack;
    const Maps maps;
    const ovl_uniforms uniforms;
    Boxes<CELLS> boxes;
    const ovl_profiles profiles;

    Wanted loads[OVL_FIELD_COUNT], stores[OVL_FIELD_COUNT];

    Step steps[DEPTH];
    ovl_sum sums[DEPTH] = {};
    ovl_totals totals;
    int fault = 0;

    __device__ __forceinline__ March(Stack &stack, const ovl_volume_blocks &blocks)
        : pass(stack.pass), stack(stack), maps{stack, blocks}, uniforms(ovl_uniforms_of(&pass)),
          boxes(pass, stack.own[0]),
          profiles(uniforms, stack.own[0], ovl_within_walls(&pass, stack.cone, OVL_CENTRING, 0)) {
        boxes.add_rows<ROWS>(uniforms, stack.own[1]);
        each_field([&](auto f) {
            if constexpr (RINGS[f.index].slots && !MAPPED)
                loads[f.index] = wanted_in_ring(stack, f);
            if constexpr (f.role != OVL_IS_INPUT)
                stores[f.index] = wanted_in_array(stack, f);
        });
    }

    // A bit for each of the thread's cells that counts in sums and faults.
    __device__ __forceinline__ unsigned counting(int centring, int z) const {
        const ovl_patch own = ovl_within_tile(&pass, stack.patch, centring);
        const unsigned row =
            cells_between(own.lo[0] - stack.own[0], own.hi[0] - stack.own[0], CELLS);
        unsigned cells = 0;
#pragma unroll
        for (int j = 0; j < ROWS; j++)
            cells |= is_within(stack.own[1] + j, own, 1) ? row << j * CELLS : 0;
        return is_within(z, own, 2) ? cells : 0;
    }

    template <bool FIRST, int V, class F> __device__ __forceinline__ auto reader(F, int t) {
        return Reader<FIRST, V, F>{stack, steps[t], t};
    }

    template <int KIND, class F, class T>
    __device__ __forceinline__ void visit(F, T *cells, int t, int slice,
                                          const ovl_patch &area) const {
        if (!is_within(slice, pass.points[F::index][KIND].area, 2))
            return;
#pragma unroll
        for (int j = 0; j < ROWS; j++)
            visit_points<KIND, CELLS>(pass, F::index, uniforms.ovl_step + t + 1, cells + j * CELLS,
                                      stack.own[0], stack.own[1] + j, slice, area);
    }

    template <int S>
    __device__ __forceinline__ void update(int t, int slice, const Windows &windows,
                                           Values<OWN> &earlier, Values<OWN> &next) {
        const ovl_patch exist = ovl_within_walls(&pass, stack.cone, ovl_stages[S].centring, 0);
        const unsigned counts = counting(ovl_stages[S].centring, slice),
                       inside = boxes.template at<S>(uniforms, slice);
#pragma unroll
        for (int j = 0; j < ROWS; j++) {
            ovl_row_pointers pointers;
            pointers.profiles = &profiles;
            pointers.pitch = WIDE;
            pointers.slice_pitch = WIDE * TALL;
            each_plane([&](auto f) {
                pointers.row[f.index] = windows[f] + in_window(0, j, 0);
                pointers.remembered[f.index] = earlier[f] + j * CELLS;
                pointers.next[f.index] = next[f] + j * CELLS;
            });
            const int y = stack.own[1] + j;

#pragma unroll
            for (int i = 0; i < CELLS; i++) {
                const int made =
                    ovl_rule(S, &uniforms, &pointers, i,
                             position_within(uniforms, exist, 0, stack.own[0] + i),
                             position_within(uniforms, exist, 1, y),
                             position_within(uniforms, exist, 2, slice), uniforms.ovl_step + t + 1,
                             OVL_BESIDE_BOXES | (inside >> (j * CELLS + i) & OVL_IN_BOXES));
                fault = max(fault, counts >> (j * CELLS + i) & 1 ? made : 0);
            }
        }
    }

    template <Loop V, bool FIRST, int S>
    __device__ __forceinline__ void take_stage(int t, const Windows &windows,
                                               const Windows &before) {
        const int slice = stack.z - t * LAG + STAGE_SLICE[S];
        const int parity = ((int)uniforms.ovl_step + t + (ovl_stages[S].total >= 0)) & 1;
        Values<OWN> earlier, next;
        each_plane([&](auto f) {
            constexpr int IN = ovl_stages[S].of[f.index].in, SOURCE = ovl_fields[f.index].source;
            if constexpr (IN >= 0)
                reader<FIRST, IN>(f, t).template fill<V, S>(windows[f], before[f]);
            if constexpr (f.role == OVL_REMEMBERS && ovl_stages[S].of[f.index].out >= 0)
                reader<FIRST, SOURCE>(Field<SOURCE, typename decltype(f)::Type>{}, t)
                    .template own<STAGE_SLICE[S]>(earlier[f]);
        });
        each_plane([&](auto f) {
            if constexpr (ovl_stages[S].of[f.index].in >= 0 && WALLS[f.index].at >= 0)
                set_ghosts<V, S>(stack, f, windows[f], slice - stack.z, parity,
                                 Bits<sides_walled(V, S, f.index)>{});
        });
        update<S>(t, slice, windows, earlier, next);
        each_plane([&](auto f) {
            constexpr int OUT = ovl_stages[S].of[f.index].out;
            if constexpr (V == GENERAL && ovl_stages[S].sourced >> f.index & 1)
                visit<OVL_SOURCES_OF>(f, next[f], t, slice, stack.cone);
            if constexpr (OUT >= 0 && ovl_stages[S].total < 0)
                steps[t].enter(Number<OUT>{}, next[f], stack, t);
            if constexpr (OUT >= 0 && ovl_stages[S].total >= 0) {
                const unsigned counts = counting(ovl_stages[S].centring, slice);
#pragma unroll
                for (int i = 0; i < OWN; i++)
                    ovl_add_to_total(&totals, S, next[f][i], counts >> i & 1);
            }
        });
    }

    // What the step finds of a plane that changes: from the step before, or as far as it is held.
    template <bool FIRST, class F> __device__ __forceinline__ void begin_step(F f, int t) {
        constexpr int LAST = ovl_fields[F::index].last, LOADED = RINGS[F::index].loaded;
        constexpr Number<F::index> found;
        if constexpr (!FIRST) {
            steps[t].enter(found, steps[t - 1].cells(Number<LAST>{}, HOLDINGS[LAST].newest), stack,
                           t);
        } else if constexpr (HOLDINGS[F::index].oldest < LOADED) {
            auto *cells = steps[0].advance(found, LOADED);
#pragma unroll
            for (int j = 0; j < ROWS; j++)
                InChunk::copy(cells + j * CELLS, load_chunk(stack, f, 0, j, LOADED).v);
        }
    }

    template <Loop V, bool FIRST, class F> __device__ __forceinline__ void end_step(F f, int t) {
        constexpr int LAST = ovl_fields[F::index].last;
        constexpr int SLICE = LAST == F::index ? 0 : HOLDINGS[LAST].newest;
        const int slice = stack.z - t * LAG + SLICE;
        typename F::Type cells[OWN], before[OWN];
        reader<FIRST, LAST>(f, t).template own<SLICE>(cells);
        if constexpr (V == GENERAL && OVL_PROBED >> F::index & 1)
            visit<OVL_PROBES_OF>(f, cells, t, slice, stack.patch);
        if constexpr (TESTED && F::role == OVL_EVOLVES) {
            reader<FIRST, F::index>(f, t).template own<SLICE>(before);
            const unsigned counts = counting(F::centring, slice);
#pragma unroll
            for (int i = 0; i < OWN; i++) {
                const ovl_sum change = (ovl_sum)cells[i] - (ovl_sum)before[i];
                sums[t] = counts >> i & 1 ? fma(change, change, sums[t]) : sums[t];
            }
        }
        if (t + 1 == (V == PLAIN ? DEPTH : stack.steps()))
            store_rows(stack, f, cells, slice - stack.z, stores[F::index]);
    }

    template <Loop V, bool FIRST> __device__ __forceinline__ void take_step(int t) {
        if constexpr (!FIRST)
            scheduling_fence();
        each_field([&](auto f) {
            if constexpr (ovl_fields[f.index].last != f.index)
                begin_step<FIRST>(f, t);
        });
        Windows windows[2]; // of even and odd stages
#define OPEN(f, T)                                                                                 \
    Window<T> even_##f, odd_##f;                                                                   \
    windows[0].of[f] = even_##f, windows[1].of[f] = odd_##f;
        OVL_PLANES(OPEN)
#undef OPEN
#define TAKE(s) take_stage<V, FIRST, s>(t, windows[(s) % 2], windows[1 - (s) % 2]);
        OVL_STAGES(TAKE)
#undef TAKE
        each_field([&](auto f) {
            if constexpr (f.role != OVL_IS_INPUT)
                end_step<V, FIRST>(f, t);
        });
    }

    template <bool EARLY = false> __device__ __forceinline__ void prefetch() const {
        if constexpr (MAPPED)
            maps.template fill_rings<EARLY>();
        each_field([&](auto f) {
            if constexpr (RINGS[f.index].slots && !MAPPED)
                fill_ring(stack, f, loads[f.index]);
        });
        each_ring_of_frames(stack, [](auto frames) { frames.fill_ring(OVL_NEWEST_READ + AHEAD); });
        commit_copies();
    }

    template <Loop V> __device__ __forceinline__ void take_slice() {
        if constexpr (AHEAD)
            await_batches<AHEAD - 1>();
        if constexpr (OVL_SHARES)
            block_barrier();
        if constexpr (MAPPED)
            maps.await(0);
        if constexpr (AHEAD)
            prefetch();
        take_step<V, true>(0);
        if constexpr (DEPTH > 1) {
#pragma unroll
            for (int t = 1; t < DEPTH; t++)
                if (V == PLAIN || t < pass.steps)
                    take_step<V, false>(t);
        }
        stack.z++;
    }

    // The least z, from this one on, at which some step reads slices from lo up to hi; or the end.
    __device__ __forceinline__ int meeting(int lo, int hi) const {
        return stack.z - (DEPTH - 1) * LAG + OVL_OLDEST_READ < hi ? lo - OVL_NEWEST_READ
                                                                  : stack.end;
    }

    __device__ __forceinline__ int first_general() const {
        int first = stack.steps() < DEPTH ? stack.z : stack.end;
        if (pass.wall[2][0])
            first = min(first, meeting(stack.z + OVL_NEWEST_READ, 0));
        if (pass.wall[2][1])
            first = min(first, pass.size[2] - OVL_NEWEST_READ);
#pragma unroll 1
        for (int set = 0; (OVL_SOURCED || OVL_PROBED) && set < 2 * OVL_FIELD_COUNT; set++) {
            if (!((set % 2 == OVL_PROBES_OF ? OVL_PROBED : OVL_SOURCED) >> set / 2 & 1))
                continue;
            const ovl_patch area = ovl_clip(pass.points[set / 2][set % 2].area, stack.cone);
            first = ovl_is_empty(area) ? first : min(first, meeting(area.lo[2], area.hi[2]));
        }
        return first;
    }

    __device__ __forceinline__ void go_to(int goal) {
        if constexpr (OVL_FLAT)
            return take_slice<GENERAL>();
        while (stack.z < goal) {
            if constexpr (OVL_UNROLL) {
                const int until = min(first_general(), goal) - OVL_UNROLL;
                while (stack.z <= until) {
#pragma unroll
                    for (int n = 0; n < OVL_UNROLL; n++)
                        take_slice<PLAIN>();
                }
            }
            if (stack.z < goal)
                take_slice<GENERAL>();
        }
    }

    // Sums in f32 are added to wider ones before they have too many terms.
    __device__ __forceinline__ void go(ovl_bins bins) {
        constexpr int TURN = OVL_UNROLL + !OVL_UNROLL,
                      SUMMED = OVL_MOST_TERMS / (OWN * OVL_FIELD_COUNT);
        ovl_start_totals(&totals, bins);
#pragma unroll 1
        for (stack.z = stack.first + OVL_OLDEST_READ - OVL_NEWEST_READ - AHEAD;
             AHEAD && stack.z < stack.first; stack.z++)
            prefetch<true>();
        stack.z = stack.first;
        do {
            const int most = SUMMED < TURN ? SUMMED : SUMMED / TURN * TURN;
            go_to(TESTED && sizeof(ovl_sum) == 4 ? min(stack.z + most, stack.end) : stack.end);
#pragma unroll
            for (int t = 0; TESTED && t < DEPTH; t++) {
                if (t < stack.steps())
                    ovl_note_change(pass.control, t + 1, sums[t]);
                sums[t] = 0;
            }
        } while (!OVL_FLAT && stack.z < stack.end);
        if constexpr (MAPPED)
            for (int ahead = 0; ahead < AHEAD; ahead++)
                maps.await(ahead);
        await_copies(); // slices that were loaded and never taken
        ovl_note_fault(pass.control, &uniforms, fault);
        ovl_end_totals(&totals, &pass);
    }
};

extern "C" __global__ void __launch_bounds__(THREADS, 1)
    OVL_KERNEL(const __grid_constant__ ovl_pass pass,
               const __grid_constant__ ovl_volume_blocks blocks) {
    if (pass.control->alarms.hit)
        return;
    if constexpr (OVL_HAS_DEAR && AHEAD) {
        fill_with_ones(shared_memory, OVL_SHARED_BYTES);
        block_barrier();
    }
    Stack stack(pass, blocks);
    if constexpr (MAPPED)
        Maps::open();
    copy_walls(pass);
    each_ring_of_frames(stack, [](auto frames) { frames.plan_routes(); });
    if constexpr (OVL_SHARED_BYTES)
        block_barrier();
    ovl_bins bins;
    March(stack, blocks).go(bins);
}
