// A pass of one step of one stage, which only memory limits. A thread loads all that a few rows of
// its chunk need at once, and leaves what its neighbours load too to the cache. The library defines
// OVL_SINGLE_ROWS, the rows of a thread; OVL_SINGLE_ACROSS of its OVL_THREADS, which lie side by
// side; and OVL_MEASURES, if the pass may have `changes`.

using SingleWindow = Window<CHUNK, OVL_SINGLE_ROWS>;

// A plane's values in the cells of chunk c, of those from the one that it moves itself.
template <class F, class T> OVL_INLINE void load_cells(F, T *cells, const Chunk<T> *own, int c) {
#pragma unroll
    for (int k = 0; k < F::interleave; k++) {
        const Chunk<T> chunk = own[c * F::interleave + k - F::in_cell];
#pragma unroll
        for (int i = 0; i < CHUNK; i++)
            if ((k * CHUNK + i) % F::interleave == F::in_cell)
                cells[(k * CHUNK + i) / F::interleave] = chunk.v[i];
    }
}

template <class F>
OVL_INLINE void load_window(const ovl_pass &pass, F f, int x, int y, SingleWindow &window) {
    constexpr ovl_field_traits traits = ovl_fields[F::index];
    constexpr int west = traits.reads[0][0], east = traits.reads[0][1];
#pragma unroll
    for (int row = -traits.reads[1][0]; row < OVL_SINGLE_ROWS + traits.reads[1][1]; row++) {
        const auto *own =
            (const Chunk<typename F::Type> *)(pass.field[f.index].from + offset_of(pass, f, x, y) +
                                              row * pass.field[f.index].stride[1]);
#pragma unroll
        for (int c = -((west + CHUNK - 1) / CHUNK); c * CHUNK < CHUNK + east; c++) {
            typename F::Type chunk[CHUNK];
            load_cells(f, chunk, own, c);
#pragma unroll
            for (int i = 0; i < CHUNK; i++)
                if (c * CHUNK + i >= -west && c * CHUNK + i < CHUNK + east)
                    window(FirstOf<F>{}, c * CHUNK + i, row) = chunk[i];
        }
    }
}

// Returns the squared change. The patch meets no wall.
OVL_INLINE ovl_sum step_rows(const ovl_pass &pass, const ovl_patch &patch, int x, int y,
                             Changes &changes) {
    const ovl_uniforms uniforms = ovl_uniforms_of(&pass);
    const ovl_patch own = ovl_within_tile(&pass, patch, 0);
    const long long step = uniforms.ovl_step + 1;
    const Boxes<CHUNK> boxes(pass, x);
    SingleWindow window;
    each_field([&](auto f) { load_window(pass, f, x, y, window); });
    ovl_sum sum = 0;
    int fault = 0;
#pragma unroll
    for (int row = 0; row < OVL_SINGLE_ROWS; row++) {
        const auto counts = [&](int i) {
            return is_within(x + i, own, 0) && is_within(y + row, own, 1);
        };
        Values<CHUNK> next;
        const unsigned inside = boxes.at<0>(uniforms, y + row);
        const auto in_boxes = [&](int i) { return inside >> i & OVL_IN_BOXES; };
        fault = max(fault, window.update<0>(uniforms, nullptr, row, x, y + row, 1, patch, in_boxes,
                                            counts, next));
        window.pass_on(row, next);
        each_field([&](auto f) {
            if constexpr (OVL_SOURCED >> f.index & 1)
                visit_points<OVL_SOURCES_OF, CHUNK>(pass, f.index, step, next[f], x, y + row, 0,
                                                    patch);
            if constexpr (OVL_PROBED >> f.index & 1)
                visit_points<OVL_PROBES_OF, CHUNK>(pass, f.index, step, next[f], x, y + row, 0,
                                                   own);
        });
        window.add_change<true>(
            row, next, [&](int, int i) { return counts(i); }, sum);
        each_field([&](auto f) {
            if constexpr (OVL_MEASURES && f.role == OVL_EVOLVES) {
#pragma unroll
                for (int i = 0; i < CHUNK; i++)
                    changes[f][row * CHUNK + i] =
                        counts(i)
                            ? change_between(window(FirstOf<decltype(f)>{}, i, row), next[f][i])
                            : 0;
            }
            char *to = pass.field[f.index].to;
            if (f.role == OVL_EVOLVES || (f.role == OVL_REMEMBERS && to))
                *(Chunk<typename decltype(f)::Type> *)(to + offset_of(pass, f, x, y + row)) =
                    next.chunk(f, 0);
        });
    }
    ovl_note_fault(pass.control, &uniforms, fault);
    return sum;
}

// The patch's height is a multiple of a thread's rows.
OVL_INLINE void sweep_single(const ovl_pass &pass, const ovl_patch &patch, char *memory) {
    const int x = patch.lo[0] + threadIdx.x % OVL_SINGLE_ACROSS * CHUNK;
    const int y = patch.lo[1] + threadIdx.x / OVL_SINGLE_ACROSS * OVL_SINGLE_ROWS;
    Changes changes;
    const bool inside = x < patch.hi[0] && y < patch.hi[1];
    const ovl_sum sum = inside ? step_rows(pass, patch, x, y, changes) : 0;
#if OVL_MEASURES
    if (pass.changes)
        return measure(pass, memory, [&](auto f, long long *bins) { changes.add_to(bins, f); });
#endif
    if (!OVL_TESTED)
        return;
    double *of_warp = (double *)memory; // blocks are so many that each may add only once
    double total = ovl_warp_sum(sum);
    if (threadIdx.x % 32 == 0)
        of_warp[threadIdx.x / 32] = total;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int w = 1; w < OVL_THREADS / 32; w++)
            total += of_warp[w];
        atomicAdd(&pass.control->sums[0], total);
    }
}
