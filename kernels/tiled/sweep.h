/* The tiled sweep, which can do anything, on either device: walls, any strides and any
 * reach. It copies a patch and the cells on which it depends to scratch memory, and takes the steps
 * there, each over a smaller area. On the GPU a block does this together, in shared memory. */

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declared, or are types */
#define OVL_COPY(T) *(T *)to = *(const T *)from
#ifdef __CUDACC__
#define OVL_THREAD ((int)threadIdx.x)
#define OVL_THREAD_COUNT ((int)blockDim.x)
#define OVL_BARRIER() __syncthreads()
#ifdef OVL_SCRATCH_SLOTS /* see scratch.cuh */
#define OVL_FETCH_AS OVL_COPY
#else
#define OVL_FETCH_AS(T) copy_async((T *)to, from)
#endif
#define OVL_AWAIT_FETCHES() await_copies()
#define OVL_APART 0 /* see cpu/rows.c */
#define OVL_OUTLINED OVL_INLINE
/* The multiplications divide by a length, exactly for any area that fits the scratch memory. */
#define OVL_INVERSE(length) (0x7fffffffu / ovl_most(2 * (length), 1) + 1)
#define OVL_EACH_CELL(x, y, z, area)                                                               \
    for (int width = ovl_most((area).hi[0] - (area).lo[0], 0),                                     \
             height = ovl_most((area).hi[1] - (area).lo[1], 0),                                    \
             count = width * height * (OVL_END_Z(area) - OVL_FIRST_Z(area)),                       \
             inverse = OVL_INVERSE(width), down = OVL_INVERSE(height), i = threadIdx.x, x, y, z;   \
         y = __umulhi(4 * i, inverse), x = (area).lo[0] + i - y * width,                           \
             z = OVL_HAS_Z ? __umulhi(4 * y, down) : 0, y += (area).lo[1] - z * height,            \
             z += OVL_FIRST_Z(area), i < count;                                                    \
         i += blockDim.x)
/* A copy of the code for each field is faster, but with many of them slow to compile. */
#if OVL_FIELD_COUNT > 4 || OVL_STAGED
#define OVL_BY_FIELD OVL_ROLLED
#else
#define OVL_BY_FIELD OVL_UNROLLED
#endif
#else
#define OVL_THREAD 0
#define OVL_THREAD_COUNT 1
#define OVL_BARRIER()
#define OVL_FETCH_AS OVL_COPY
#define OVL_AWAIT_FETCHES()
#define OVL_EACH_CELL(x, y, z, area)                                                               \
    OVL_EACH_ROW (y, z, area)                                                                      \
        OVL_INDEPENDENT                                                                            \
    for (long x = (area).lo[0]; (x) < (area).hi[0]; (x)++)
#endif

#define OVL_EACH_FIELD(f) OVL_BY_FIELD for (int f = 0; (f) < OVL_FIELD_COUNT; (f)++)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct {
    const ovl_pass *pass;
    ovl_patch patch;
    char *memory;
    int lo[OVL_MOST_AXES], pitch, slice_pitch, cells; /* of each copy */
} ovl_workspace;

/* A version's cell in step t. */
OVL_INLINE char *ovl_local(const ovl_workspace *work, int v, int t, ovl_index x, ovl_index y,
                           ovl_index z) {
    const int before = t % 2 ? ovl_versions[v].before[1] : ovl_versions[v].before[0];
    const ovl_index cell = (OVL_HAS_Z ? (z - work->lo[2]) * work->slice_pitch : 0) +
                           (y - work->lo[1]) * work->pitch + (x - work->lo[0]);
    return work->memory +
           ((ovl_index)work->cells * before + cell * ovl_fields[ovl_versions[v].field].bytes);
}

#define OVL_COPIER(name, COPY)                                                                     \
    OVL_INLINE void name(int type, void *to, const void *from) {                                   \
        if (type == OVL_F64)                                                                       \
            COPY(double);                                                                          \
        else if (type == OVL_F32)                                                                  \
            COPY(float);                                                                           \
        else if (type == OVL_I64)                                                                  \
            COPY(long long);                                                                       \
        else if (type == OVL_I32)                                                                  \
            COPY(int);                                                                             \
        else                                                                                       \
            COPY(unsigned char);                                                                   \
    }
OVL_COPIER(ovl_copy_cell, OVL_COPY)
/* On the GPU a thread asks for all its cells before it waits for one, with OVL_AWAIT_FETCHES. */
OVL_COPIER(ovl_fetch_cell, OVL_FETCH_AS)

/* The cells that stage s makes in step t of the pass. */
OVL_INLINE ovl_patch ovl_made(const ovl_workspace *work, int s, int t) {
    const ovl_patch cone = ovl_cone(work->patch, work->pass->steps - t);
    return ovl_within_walls(work->pass, ovl_grow(cone, ovl_stages[s].later), ovl_stages[s].centring,
                            0);
}

/* The value that a ghost shows: one in a wall's frame, or else one of the patch. */
OVL_INLINE const char *ovl_shown(const ovl_workspace *work, int v, int t, long long step,
                                 const ovl_boundary *framed, const int at[3]) {
    return framed ? ovl_in_frame(work->pass, framed, step % 2, at[1], at[2]) +
                        (long long)at[0] * ovl_fields[ovl_versions[v].field].bytes
                  : ovl_local(work, v, t, at[0], at[1], at[2]);
}

/* Sets a wall ghost. In a corner the wall of the last axis is applied last, so undone first. A
 * linear wall is the only one that its ghosts meet on its axis. */
OVL_OUTLINED void ovl_set_ghost(const ovl_workspace *work, int v, int t, long long step, int x,
                                int y, int z) {
    const ovl_pass *pass = work->pass;
    const int f = ovl_versions[v].field, type = ovl_fields[f].type;
    const ovl_boundary *framed = 0, *constant = 0;
    int at[] = {x, y, z};
    double factors[] = {1, 1, 1}, addends[] = {-0.0, -0.0, -0.0};
    OVL_UNROLLED
    for (int a = OVL_SWEPT_AXES - 1; a >= 0; a--) {
        for (int reflection = 0; reflection < OVL_MOST_REFLECTIONS && !constant; reflection++) {
            const int high = at[a] >= ovl_end(pass, ovl_fields[f].centring, a);
            if (high ? !pass->wall[a][1] : at[a] >= 0 || !pass->wall[a][0])
                break;
            const ovl_boundary *wall = &pass->boundaries[f][a][high];
            if (wall->kind == OVL_WALL_UNTOUCHED) {
                framed = framed ? framed : wall;
                break;
            }
            if (wall->kind == OVL_WALL_CONSTANT) {
                constant = wall;
                break;
            }
            at[a] = wall->pivot - wall->slope * at[a];
            factors[a] *= wall->value;
            addends[a] = wall->addend;
        }
    }
    void *ghost = ovl_local(work, v, t, x, y, z);
    if (type == OVL_I64) {
        *(long long *)ghost =
            ovl_with_sign(factors[0] * factors[1] * factors[2] < 0,
                          constant ? (long long)constant->value
                                   : *(const long long *)ovl_shown(work, v, t, step, framed, at));
        return;
    }
    double value =
        constant ? constant->value : ovl_get(type, ovl_shown(work, v, t, step, framed, at));
    OVL_EACH_AXIS (a)
        value = ovl_scale(type, factors[a], value, addends[a]);
    ovl_put(type, ghost, value);
}

/* Those of a plane that stage s reads in step t, which starts from that step of the run. */
OVL_OUTLINED void ovl_set_ghosts(const ovl_workspace *work, int s, int f, int t, long long step) {
    const ovl_use_traits *use = &ovl_stages[s].of[f];
    const ovl_patch made = ovl_made(work, s, t);
    if (use->in < 0 || ovl_is_empty(made))
        return;
    const ovl_patch needed = ovl_within_walls(work->pass, ovl_grow(made, use->needs),
                                              ovl_fields[f].centring, use->ghosts);
    const ovl_patch cells = ovl_within_walls(work->pass, needed, ovl_fields[f].centring, 0);
    OVL_ROLLED
    for (int side = 0; side < 2 * OVL_SWEPT_AXES; side++) {
        ovl_patch layer = needed; /* the later axes' layers take the corners */
        OVL_EACH_AXIS (a) {
            layer.lo[a] = side == 2 * a + 1 ? cells.hi[a]
                          : side < 2 * a    ? cells.lo[a]
                                            : needed.lo[a];
            layer.hi[a] = side == 2 * a ? cells.lo[a] : side < 2 * a ? cells.hi[a] : needed.hi[a];
        }
        if (ovl_is_empty(layer))
            continue;
        OVL_EACH_CELL (x, y, z, layer)
            ovl_set_ghost(work, use->in, t, step, (int)x, (int)y, (int)z);
    }
}

OVL_INLINE int ovl_step_cell(const ovl_workspace *work, const ovl_uniforms *uniforms, int s, int t,
                             ovl_index x, ovl_index y, ovl_index z) {
    ovl_row_pointers pointers;
    OVL_UNROLLED
    for (int f = 0; f < OVL_FIELD_COUNT; f++) {
        const int in = ovl_most(ovl_stages[s].of[f].in, 0);
#ifdef __CUDACC__
        pointers.row[f] = ovl_local(work, in, t, x, y, z);
        pointers.pitch = work->pitch;
        pointers.slice_pitch = work->slice_pitch;
#else
        OVL_UNROLLED
        for (int row = -OVL_READ_BEFORE; row < OVL_READ_ROWS - OVL_READ_BEFORE; row++)
            pointers.rows[f][OVL_READ_BEFORE + row] =
                ovl_local(work, in, t, x, OVL_HAS_Z ? y : y + row, z + row);
        pointers.pitch[f] = (long)work->pitch * ovl_fields[f].bytes;
#endif
        pointers.remembered[f] = ovl_local(work, ovl_fields[f].source, t, x, y, z);
        pointers.next[f] = ovl_local(work, ovl_most(ovl_stages[s].of[f].out, 0), t, x, y, z);
    }
    const long long *first = uniforms->ovl_first;
    const long long gx = ovl_wrap(uniforms, 0, first[0] + x);
    const long long gy = ovl_wrap(uniforms, 1, first[1] + y);
    const long long gz = ovl_wrap(uniforms, 2, first[2] + z);
    return ovl_rule(s, uniforms, &pointers, 0, gx, gy, gz, uniforms->ovl_step + t,
                    ovl_is_in_boxes(work->pass, s, (int)(gx - first[0]), (int)(gy - first[1]),
                                    (int)(gz - first[2])));
}

#if OVL_APART
OVL_OUTLINED int ovl_update_area(const ovl_workspace *work, const ovl_uniforms *uniforms, int s,
                                 int t, ovl_patch area);
#endif

/* A total counts only the patch's own cells, and so do its faults. */
OVL_INLINE int ovl_take_stage(const ovl_workspace *work, const ovl_uniforms *uniforms, int s, int t,
                              ovl_totals *totals) {
    const ovl_stage_traits *stage = &ovl_stages[s];
    const ovl_patch made = stage->total < 0
                               ? ovl_made(work, s, t)
                               : ovl_within_tile(work->pass, work->patch, stage->centring);
#if OVL_APART
    const int fault = ovl_update_area(work, uniforms, s, t, made);
    OVL_EACH_FIELD(f)
    if (OVL_TOTAL_COUNT && stage->total >= 0 && stage->of[f].out >= 0)
        OVL_EACH_ROW (y, z, made)
            ovl_add_terms(totals, s,
                          (const double *)ovl_local(work, stage->of[f].out, t, made.lo[0], y, z),
                          made.hi[0] - made.lo[0]);
#else
    int fault = 0;
    OVL_EACH_CELL (x, y, z, made)
        fault = ovl_most(fault, ovl_step_cell(work, uniforms, s, t, x, y, z));
    if (stage->total < 0)
        return fault;
    OVL_UNROLLED
    for (int f = 0; f < OVL_FIELD_COUNT; f++)
        if (stage->of[f].out >= 0)
            OVL_EACH_CELL (x, y, z, made)
                ovl_add_to_total(totals, s,
                                 *(const double *)ovl_local(work, stage->of[f].out, t, x, y, z), 1);
#endif
    return fault;
}

OVL_OUTLINED double ovl_patch_change(const ovl_workspace *work, int t) {
    double sum = 0;
#if OVL_APART
    OVL_EACH_FIELD(f) {
        const ovl_patch own = ovl_within_tile(work->pass, work->patch, ovl_fields[f].centring);
        const int x = own.lo[0];
        OVL_EACH_ROW (y, z, own)
            sum += ovl_change(f, ovl_local(work, f, t, x, y, z),
                              ovl_local(work, ovl_fields[f].last, t, x, y, z), 0, own.hi[0] - x);
    }
#else
#define OVL_ADD_CHANGE(f, T)                                                                       \
    const ovl_patch own_##f = ovl_within_tile(work->pass, work->patch, ovl_fields[f].centring);    \
    OVL_EACH_CELL (x, y, z, own_##f) {                                                             \
        const ovl_sum change =                                                                     \
            (ovl_sum) * (const T *)ovl_local(work, ovl_fields[f].last, t, x, y, z) -               \
            (ovl_sum) * (const T *)ovl_local(work, f, t, x, y, z);                                 \
        sum += change * change;                                                                    \
    }
    OVL_EVOLVING(OVL_ADD_CHANGE)
#endif
    return sum;
}

OVL_OUTLINED void ovl_visit_points(const ovl_workspace *work, int v, int kind, int t,
                                   long long step, ovl_patch area) {
    const int f = ovl_versions[v].field;
    area = ovl_clip(area, work->pass->points[f][kind].area);
    OVL_EACH_ROW (y, z, area)
        ovl_visit_row(work->pass, f, kind, step, ovl_local(work, v, t, 0, y, z),
                      area.lo[0] + OVL_THREAD, area.hi[0], OVL_THREAD_COUNT, (int)y, (int)z);
}

/* Returns a fault. */
OVL_INLINE int ovl_take_step(const ovl_workspace *work, const ovl_uniforms *uniforms, int t,
                             ovl_totals *totals) {
    const long long step = uniforms->ovl_step + t;
    int fault = 0;
    OVL_ROLLED
    for (int s = 0; s < OVL_STAGE_COUNT; s++) {
        OVL_EACH_FIELD(f)
        if (t == 1 || !ovl_fields[f].steady)
            ovl_set_ghosts(work, s, f, t, step - (ovl_stages[s].total < 0));
        OVL_BARRIER();
#if OVL_APART
        fault = ovl_most(fault, ovl_take_stage(work, uniforms, s, t, totals));
#else
#define OVL_TAKE(n)                                                                                \
    if (s == (n))                                                                                  \
        fault = ovl_most(fault, ovl_take_stage(work, uniforms, n, t, totals));
        OVL_STAGES(OVL_TAKE)
#endif
        OVL_BARRIER();
        if (!OVL_SOURCED || !ovl_stages[s].sourced)
            continue;
        OVL_EACH_FIELD(f)
        if (ovl_stages[s].sourced >> f & 1)
            ovl_visit_points(work, ovl_stages[s].of[f].out, OVL_SOURCES_OF, t, step,
                             ovl_made(work, s, t));
        OVL_BARRIER();
    }
    OVL_EACH_FIELD(f)
    if (OVL_PROBED >> f & 1)
        ovl_visit_points(work, ovl_fields[f].last, OVL_PROBES_OF, t, step, work->patch);
    return fault;
}

OVL_INLINE long long ovl_offset(const ovl_buffers *buffers, ovl_index x, ovl_index y, ovl_index z) {
    return (OVL_HAS_Z ? z * buffers->stride[2] : 0) + y * buffers->stride[1] +
           x * buffers->stride[0];
}

OVL_OUTLINED void ovl_load_patch(const ovl_workspace *work, int f) {
    const ovl_buffers buffers = work->pass->field[f];
    const ovl_patch cone = ovl_cone(work->patch, work->pass->steps - 1);
    const ovl_patch cells = ovl_within_walls(work->pass, ovl_grow(cone, ovl_fields[f].needs),
                                             ovl_fields[f].centring, 0);
#if OVL_APART
    const int x = cells.lo[0];
    OVL_EACH_ROW (y, z, cells)
        ovl_copy_row(ovl_local(work, f, 1, x, y, z), ovl_fields[f].bytes,
                     buffers.from + ovl_offset(&buffers, x, y, z), buffers.stride[0],
                     ovl_fields[f].bytes, cells.hi[0] - x);
#else
    OVL_EACH_CELL (x, y, z, cells)
        ovl_fetch_cell(ovl_fields[f].type, ovl_local(work, f, 1, x, y, z),
                       buffers.from + ovl_offset(&buffers, x, y, z));
#endif
}

OVL_OUTLINED void ovl_store_patch(const ovl_workspace *work, int f) {
    const ovl_buffers buffers = work->pass->field[f];
    const ovl_patch cells = ovl_within_walls(work->pass, work->patch, ovl_fields[f].centring, 0);
#if OVL_APART
    const int x = cells.lo[0];
    OVL_EACH_ROW (y, z, cells)
        ovl_copy_row(buffers.to + ovl_offset(&buffers, x, y, z), buffers.stride[0],
                     ovl_local(work, ovl_fields[f].last, work->pass->steps, x, y, z),
                     ovl_fields[f].bytes, ovl_fields[f].bytes, cells.hi[0] - x);
#else
    OVL_EACH_CELL (x, y, z, cells)
        ovl_copy_cell(ovl_fields[f].type, buffers.to + ovl_offset(&buffers, x, y, z),
                      ovl_local(work, ovl_fields[f].last, work->pass->steps, x, y, z));
#endif
}

/* `memory` holds the copies of the patch's cone, of OVL_COPY_CELLS each. */
OVL_INLINE void ovl_sweep_tiled(const ovl_pass *pass, ovl_patch patch, char *memory,
                                ovl_control *findings) {
    const ovl_uniforms uniforms = ovl_uniforms_of(pass);
    const ovl_patch cone = ovl_cone(patch, pass->steps);
    const int pitch = cone.hi[0] - cone.lo[0];
    const int slice_pitch = pitch * (cone.hi[1] - cone.lo[1]);
    const int cells = OVL_COPY_CELLS(slice_pitch * (OVL_END_Z(cone) - OVL_FIRST_Z(cone)));
    const ovl_workspace work = {pass,  patch,       memory, {cone.lo[0], cone.lo[1], cone.lo[2]},
                                pitch, slice_pitch, cells};
    OVL_EACH_FIELD(f)
    if (ovl_fields[f].role != OVL_IS_TEMPORARY)
        ovl_load_patch(&work, f);
    OVL_AWAIT_FETCHES();
    OVL_BARRIER();

    ovl_bins bins;
    ovl_totals totals;
    ovl_start_totals(&totals, bins);
    int fault = 0;
    OVL_ROLLED
    for (int t = 1; t <= pass->steps; t++) {
        fault = ovl_most(fault, ovl_take_step(&work, &uniforms, t, &totals));
        if (pass->tested)
            ovl_note_change(findings, t, ovl_patch_change(&work, t));
    }
    ovl_note_fault(findings, &uniforms, fault);
    ovl_end_totals(&totals, pass);
    OVL_EACH_FIELD(f)
    if (ovl_fields[f].role <= OVL_REMEMBERS && pass->field[f].to)
        ovl_store_patch(&work, f);
}
