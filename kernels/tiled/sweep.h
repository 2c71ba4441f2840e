/* The tiled sweep, which can do anything, on either device: walls, any strides and any
 * reach. It copies a patch and the cells on which it depends to scratch memory, and takes the steps
 * there, each over a smaller area. On the GPU a block does this together, in shared memory. */

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declared, or are types */
#define OVL_COPY(T) *(T *)to = *(const T *)from
#ifdef __CUDACC__
#define OVL_THREAD ((int)threadIdx.x)
#define OVL_THREAD_COUNT ((int)blockDim.x)
#define OVL_BARRIER() __syncthreads()
#define OVL_FETCH_AS(T) copy_async((T *)to, from)
#define OVL_AWAIT_FETCHES() await_copies()
#define OVL_APART 0 /* see cpu/rows.c */
#define OVL_OUTLINED OVL_INLINE
/* The multiplication divides by the width, exactly for any area that fits shared memory. */
#define OVL_EACH_CELL(x, y, area)                                                                  \
    for (int width = ovl_most((area).hi[0] - (area).lo[0], 0),                                     \
             count = width * ((area).hi[1] - (area).lo[1]),                                        \
             inverse = 0x7fffffffu / ovl_most(2 * width, 1) + 1, i = threadIdx.x, x, y;            \
         y = __umulhi(4 * i, inverse), x = (area).lo[0] + i - y * width, y += (area).lo[1],        \
             i < count;                                                                            \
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
#define OVL_EACH_CELL(x, y, area)                                                                  \
    for (long y = (area).lo[1]; (y) < (area).hi[1]; (y)++)                                         \
        OVL_INDEPENDENT                                                                            \
    for (long x = (area).lo[0]; (x) < (area).hi[0]; (x)++)
#endif

#define OVL_EACH_FIELD(f) OVL_BY_FIELD for (int f = 0; (f) < OVL_FIELD_COUNT; (f)++)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct {
    const ovl_pass *pass;
    ovl_patch patch;
    char *memory;
    int lo[2], pitch, cells; /* of each copy */
} ovl_workspace;

/* A version's cell in step t. */
OVL_INLINE char *ovl_local(const ovl_workspace *work, int v, int t, ovl_index x, ovl_index y) {
    const int before = t % 2 ? ovl_versions[v].before[1] : ovl_versions[v].before[0];
    const ovl_index cell = (y - work->lo[1]) * work->pitch + (x - work->lo[0]);
    return work->memory +
           ((ovl_index)work->cells * before + cell * ovl_fields[ovl_versions[v].field].bytes);
}

#define OVL_COPIER(name, COPY)                                                                     \
    OVL_INLINE void name(int type, void *to, const void *from) {                                   \
        if (type == OVL_F64)                                                                       \
            COPY(double);                                                                          \
        else if (type == OVL_F32)                                                                  \
            COPY(float);                                                                           \
        else if (type == OVL_I32)                                                                  \
            COPY(int);                                                                             \
        else                                                                                       \
            COPY(unsigned char);                                                                   \
    }
OVL_COPIER(ovl_copy_cell, OVL_COPY)
/* On the GPU a thread asks for all its cells before it waits for one, with OVL_AWAIT_FETCHES. */
OVL_COPIER(ovl_fetch_cell, OVL_FETCH_AS)

OVL_INLINE double ovl_get(int type, const void *cell) {
    return type == OVL_F64   ? *(const double *)cell
           : type == OVL_F32 ? (double)*(const float *)cell
           : type == OVL_I32 ? (double)*(const int *)cell
                             : (double)*(const unsigned char *)cell;
}

/* The least i32, negated, wraps. */
OVL_INLINE void ovl_put(int type, void *cell, double value) {
    if (type == OVL_F64)
        *(double *)cell = value;
    else if (type == OVL_F32)
        *(float *)cell = (float)value;
    else if (type == OVL_I32)
        *(int *)cell = (int)(long long)value;
    else
        *(unsigned char *)cell = (unsigned char)value;
}

/* The cells that stage s makes in step t of the pass. */
OVL_INLINE ovl_patch ovl_made(const ovl_workspace *work, int s, int t) {
    const ovl_patch cone = ovl_cone(work->patch, work->pass->steps - t);
    return ovl_within_walls(work->pass, ovl_grow(cone, ovl_stages[s].later), ovl_stages[s].centring,
                            0);
}

/* Rounded as the type's own arithmetic would. */
OVL_INLINE double ovl_scale(int type, double factor, double value, double addend) {
    return type == OVL_F32 ? (double)((float)factor * (float)value + (float)addend)
                           : factor * value + addend;
}

/* A wall ghost. In a corner the wall of axis 1 is applied last, so undone first. A linear wall is
 * the only one that its ghosts meet on its axis. */
OVL_OUTLINED double ovl_ghost(const ovl_workspace *work, int v, int t, long long step, int x,
                              int y) {
    const ovl_pass *pass = work->pass;
    const int f = ovl_versions[v].field, type = ovl_fields[f].type;
    const ovl_boundary *framed = 0, *constant = 0;
    int at[2] = {x, y};
    double factors[2] = {1, 1}, addends[2] = {-0.0, -0.0};
    OVL_UNROLLED
    for (int a = 1; a >= 0; a--) {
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
    const double value =
        constant ? constant->value
        : framed ? ovl_get(type, pass->frames + framed->origin + step % 2 * framed->odd +
                                     at[1] * framed->pitch + (long long)at[0] * ovl_fields[f].bytes)
                 : ovl_get(type, ovl_local(work, v, t, at[0], at[1]));
    return ovl_scale(type, factors[1], ovl_scale(type, factors[0], value, addends[0]), addends[1]);
}

/* Those of a plane that stage s reads in step t, which starts from that step of the run. */
OVL_OUTLINED void ovl_set_ghosts(const ovl_workspace *work, int s, int f, int t, long long step) {
    const ovl_use_traits *use = &ovl_stages[s].of[f];
    const ovl_patch made = ovl_made(work, s, t);
    if (use->in < 0 || made.lo[0] >= made.hi[0] || made.lo[1] >= made.hi[1])
        return;
    const ovl_patch needed = ovl_within_walls(work->pass, ovl_grow(made, use->needs),
                                              ovl_fields[f].centring, use->ghosts);
    const ovl_patch cells = ovl_within_walls(work->pass, needed, ovl_fields[f].centring, 0);
    OVL_ROLLED
    for (int side = 0; side < 4; side++) {
        const ovl_patch strip = {
            {side == 1 ? cells.hi[0] : needed.lo[0],
             side == 2 ? needed.lo[1] : (side == 3 ? cells.hi[1] : cells.lo[1])},
            {side == 0 ? cells.lo[0] : needed.hi[0],
             side == 3 ? needed.hi[1] : (side == 2 ? cells.lo[1] : cells.hi[1])}};
        if (strip.lo[0] == strip.hi[0] || strip.lo[1] == strip.hi[1])
            continue;
        OVL_EACH_CELL (x, y, strip)
            ovl_put(ovl_fields[f].type, ovl_local(work, use->in, t, x, y),
                    ovl_ghost(work, use->in, t, step, (int)x, (int)y));
    }
}

OVL_INLINE int ovl_step_cell(const ovl_workspace *work, const ovl_uniforms *uniforms, int s, int t,
                             ovl_index x, ovl_index y) {
    ovl_row_pointers pointers;
    OVL_UNROLLED
    for (int f = 0; f < OVL_FIELD_COUNT; f++) {
        const int in = ovl_most(ovl_stages[s].of[f].in, 0);
#ifdef __CUDACC__
        pointers.row[f] = ovl_local(work, in, t, x, y);
        pointers.pitch = work->pitch;
#else
        OVL_UNROLLED
        for (int row = 0; row < OVL_READ_ROWS; row++)
            pointers.rows[f][row] = ovl_local(work, in, t, x, y + row - OVL_READ_NORTH);
#endif
        pointers.remembered[f] = ovl_local(work, ovl_fields[f].source, t, x, y);
        pointers.next[f] = ovl_local(work, ovl_most(ovl_stages[s].of[f].out, 0), t, x, y);
    }
    const long long *first = uniforms->ovl_first;
    const long long gx = ovl_wrap(uniforms, 0, first[0] + x);
    const long long gy = ovl_wrap(uniforms, 1, first[1] + y);
    return ovl_rule(s, uniforms, &pointers, 0, gx, gy, uniforms->ovl_step + t,
                    ovl_is_in_boxes(work->pass, s, (int)(gx - first[0]), (int)(gy - first[1])));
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
    for (int y = made.lo[1];
         OVL_TOTAL_COUNT && stage->total >= 0 && stage->of[f].out >= 0 && y < made.hi[1]; y++)
        ovl_add_terms(totals, s,
                      (const double *)ovl_local(work, stage->of[f].out, t, made.lo[0], y),
                      made.hi[0] - made.lo[0]);
#else
    int fault = 0;
    OVL_EACH_CELL (x, y, made)
        fault = ovl_most(fault, ovl_step_cell(work, uniforms, s, t, x, y));
    if (stage->total < 0)
        return fault;
    OVL_UNROLLED
    for (int f = 0; f < OVL_FIELD_COUNT; f++)
        for (int i = OVL_THREAD, width = made.hi[0] - made.lo[0];
             stage->of[f].out >= 0 && width > 0 && i < width * (made.hi[1] - made.lo[1]);
             i += OVL_THREAD_COUNT)
            ovl_add_to_total(totals, s,
                             *(const double *)ovl_local(work, stage->of[f].out, t,
                                                        made.lo[0] + i % width,
                                                        made.lo[1] + i / width),
                             1);
#endif
    return fault;
}

OVL_OUTLINED double ovl_patch_change(const ovl_workspace *work, int t) {
    double sum = 0;
#if OVL_APART
    OVL_EACH_FIELD(f) {
        const ovl_patch own = ovl_within_tile(work->pass, work->patch, ovl_fields[f].centring);
        for (int x = own.lo[0], y = own.lo[1]; y < own.hi[1]; y++)
            sum += ovl_change(f, ovl_local(work, f, t, x, y),
                              ovl_local(work, ovl_fields[f].last, t, x, y), 0, own.hi[0] - x);
    }
#else
#define OVL_ADD_CHANGE(f, T)                                                                       \
    const ovl_patch own_##f = ovl_within_tile(work->pass, work->patch, ovl_fields[f].centring);    \
    OVL_EACH_CELL (x, y, own_##f) {                                                                \
        const ovl_sum change =                                                                     \
            (ovl_sum) * (const T *)ovl_local(work, ovl_fields[f].last, t, x, y) -                  \
            (ovl_sum) * (const T *)ovl_local(work, f, t, x, y);                                    \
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
    for (int y = area.lo[1]; y < area.hi[1]; y++)
        ovl_visit_row(work->pass, f, kind, step, ovl_local(work, v, t, 0, y),
                      area.lo[0] + OVL_THREAD, area.hi[0], OVL_THREAD_COUNT, y);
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

OVL_OUTLINED void ovl_load_patch(const ovl_workspace *work, int f) {
    const ovl_buffers buffers = work->pass->field[f];
    const ovl_patch cone = ovl_cone(work->patch, work->pass->steps - 1);
    const ovl_patch cells = ovl_within_walls(work->pass, ovl_grow(cone, ovl_fields[f].needs),
                                             ovl_fields[f].centring, 0);
#if OVL_APART
    for (int x = cells.lo[0], y = cells.lo[1]; y < cells.hi[1]; y++)
        ovl_copy_row(ovl_local(work, f, 1, x, y), ovl_fields[f].bytes,
                     buffers.from + y * buffers.stride[1] + x * buffers.stride[0],
                     buffers.stride[0], ovl_fields[f].bytes, cells.hi[0] - x);
#else
    OVL_EACH_CELL (x, y, cells)
        ovl_fetch_cell(ovl_fields[f].type, ovl_local(work, f, 1, x, y),
                       buffers.from + y * buffers.stride[1] + x * buffers.stride[0]);
#endif
}

OVL_OUTLINED void ovl_store_patch(const ovl_workspace *work, int f) {
    const ovl_buffers buffers = work->pass->field[f];
    const ovl_patch cells = ovl_within_walls(work->pass, work->patch, ovl_fields[f].centring, 0);
#if OVL_APART
    for (int x = cells.lo[0], y = cells.lo[1]; y < cells.hi[1]; y++)
        ovl_copy_row(buffers.to + y * buffers.stride[1] + x * buffers.stride[0], buffers.stride[0],
                     ovl_local(work, ovl_fields[f].last, work->pass->steps, x, y),
                     ovl_fields[f].bytes, ovl_fields[f].bytes, cells.hi[0] - x);
#else
    OVL_EACH_CELL (x, y, cells)
        ovl_copy_cell(ovl_fields[f].type,
                      buffers.to + y * buffers.stride[1] + x * buffers.stride[0],
                      ovl_local(work, ovl_fields[f].last, work->pass->steps, x, y));
#endif
}

/* `memory` holds the copies of the patch's cone, of OVL_COPY_CELLS each. */
OVL_INLINE void ovl_sweep_tiled(const ovl_pass *pass, ovl_patch patch, char *memory,
                                ovl_control *findings) {
    const ovl_uniforms uniforms = ovl_uniforms_of(pass);
    const ovl_patch cone = ovl_cone(patch, pass->steps);
    const int pitch = cone.hi[0] - cone.lo[0];
    const int cells = OVL_COPY_CELLS(pitch, cone.hi[1] - cone.lo[1]);
    const ovl_workspace work = {pass, patch, memory, {cone.lo[0], cone.lo[1]}, pitch, cells};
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
