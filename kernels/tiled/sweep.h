/* The tiled sweep, which can do anything, on either device: walls, probes, any strides and any
 * reach. It copies a patch and the cells on which it depends to scratch memory, and takes the steps
 * there, each over a smaller area. On the GPU a block does this together, in shared memory. */

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declared, or are types */
#define OVL_COPY(T) *(T *)to = *(const T *)from
#ifdef __CUDACC__
#define OVL_LEADER (threadIdx.x == 0)
#define OVL_BARRIER() __syncthreads()
#define OVL_FETCH_AS(T) copy_async((T *)to, from)
#define OVL_AWAIT_FETCHES() await_copies()
/* The multiplication divides by the width, exactly for any area that fits shared memory. */
#define OVL_EACH_CELL(x, y, area)                                                                  \
    for (int width = ovl_most((area).hi[0] - (area).lo[0], 0),                                     \
             count = width * ((area).hi[1] - (area).lo[1]),                                        \
             inverse = 0x7fffffffu / ovl_most(2 * width, 1) + 1, i = threadIdx.x, x, y;            \
         y = __umulhi(4 * i, inverse), x = (area).lo[0] + i - y * width, y += (area).lo[1],        \
             i < count;                                                                            \
         i += blockDim.x)
#define OVL_ROLLED _Pragma("unroll 1")
#else
#define OVL_LEADER 1
#define OVL_BARRIER()
#define OVL_FETCH_AS OVL_COPY
#define OVL_AWAIT_FETCHES()
#define OVL_EACH_CELL(x, y, area)                                                                  \
    for (long y = (area).lo[1]; (y) < (area).hi[1]; (y)++)                                         \
        OVL_INDEPENDENT                                                                            \
    for (long x = (area).lo[0]; (x) < (area).hi[0]; (x)++)
#define OVL_ROLLED _Pragma("GCC unroll 1")
#endif

/* A copy of the code for each field is faster, but with many of them slow to compile. */
#if OVL_FIELD_COUNT > 4
#define OVL_EACH_FIELD(f)                                                                          \
    OVL_ROLLED                                                                                     \
    for (int f = 0; (f) < OVL_FIELD_COUNT; (f)++)
#else
#define OVL_EACH_FIELD(f)                                                                          \
    OVL_UNROLLED                                                                                   \
    for (int f = 0; (f) < OVL_FIELD_COUNT; (f)++)
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct {
    const ovl_pass *pass;
    ovl_patch patch;
    char *memory;
    int lo[2], pitch, cells; /* of each copy */
} ovl_workspace;

/* A field's cell after t steps. An input has one copy there, and any other field two. */
OVL_INLINE char *ovl_local(const ovl_workspace *work, int f, int t, ovl_index x, ovl_index y) {
    const int before = ovl_fields[f].before +
                       (ovl_fields[f].role == OVL_IS_INPUT ? 0 : t % 2 * ovl_fields[f].bytes);
    const ovl_index cell = (y - work->lo[1]) * work->pitch + (x - work->lo[0]);
    return work->memory + ((ovl_index)work->cells * before + cell * ovl_fields[f].bytes);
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

/* The cells that step t of the pass makes. */
OVL_INLINE ovl_patch ovl_made(const ovl_workspace *work, int t) {
    return ovl_within_walls(work->pass, ovl_cone(work->patch, work->pass->steps - t), 0);
}

/* The cells and ghosts of a field that it needs for that. */
OVL_INLINE ovl_patch ovl_needed(const ovl_workspace *work, int f, int t) {
    ovl_patch area = ovl_made(work, t);
    OVL_UNROLLED
    for (int a = 0; a < 2; a++) {
        area.lo[a] -= ovl_fields[f].needs[a][0];
        area.hi[a] += ovl_fields[f].needs[a][1];
    }
    return ovl_within_walls(work->pass, area, ovl_fields[f].reads);
}

/* A wall ghost after t steps. In a corner the wall of axis 1 is applied last, so undone first. */
OVL_INLINE double ovl_ghost(const ovl_workspace *work, int f, int t, long long step, int x, int y) {
    const ovl_pass *pass = work->pass;
    const ovl_boundary *framed = 0;
    int at[2] = {x, y};
    double sign = 1;
    OVL_UNROLLED
    for (int a = 1; a >= 0; a--) {
        for (int reflection = 0; reflection < OVL_MOST_REFLECTIONS; reflection++) {
            const int high = at[a] >= pass->size[a];
            if (high ? !pass->wall[a][1] : at[a] >= 0 || !pass->wall[a][0])
                break;
            const ovl_boundary *wall = &pass->boundaries[f][a][high];
            const int last = high ? pass->size[a] - 1 : 0;
            if (wall->kind == OVL_WALL_CONSTANT)
                return sign * wall->value;
            if (wall->kind == OVL_WALL_UNTOUCHED) {
                framed = framed ? framed : wall;
                break;
            }
            at[a] = wall->kind == OVL_WALL_COPY ? last : 2 * last - at[a] + 2 * high - 1;
            sign *= wall->value;
        }
    }
    const int type = ovl_fields[f].type;
    if (!framed)
        return sign * ovl_get(type, ovl_local(work, f, t, at[0], at[1]));
    return sign * ovl_get(type, pass->frames + framed->origin + step % 2 * framed->odd +
                                    at[1] * framed->pitch + (long long)at[0] * ovl_fields[f].bytes);
}

OVL_INLINE void ovl_set_ghosts(const ovl_workspace *work, int f, int t, long long step) {
    const ovl_patch needed = ovl_needed(work, f, t + 1);
    const ovl_patch cells = ovl_within_walls(work->pass, needed, 0);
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
            ovl_put(ovl_fields[f].type, ovl_local(work, f, t, x, y),
                    ovl_ghost(work, f, t, step, (int)x, (int)y));
    }
}

/* A halo may lie across the end of a periodic axis. */
OVL_INLINE long long ovl_global(const ovl_uniforms *uniforms, int axis, ovl_index index) {
    const long long global = uniforms->ovl_first[axis] + index, cells = uniforms->ovl_cells[axis];
    return global < 0 ? global + cells : global >= cells ? global - cells : global;
}

OVL_INLINE int ovl_step_cell(const ovl_workspace *work, const ovl_uniforms *uniforms, int t,
                             ovl_index x, ovl_index y) {
    ovl_row_pointers pointers;
    OVL_UNROLLED
    for (int f = 0; f < OVL_FIELD_COUNT; f++) {
#ifdef __CUDACC__
        pointers.row[f] = ovl_local(work, f, t - 1, x, y);
        pointers.pitch = work->pitch;
#else
        OVL_UNROLLED
        for (int row = 0; row < OVL_ROWS; row++)
            pointers.rows[f][row] = ovl_local(work, f, t - 1, x, y + row - OVL_NORTH);
#endif
        pointers.next[f] = ovl_local(work, f, t, x, y);
    }
    return ovl_rule(uniforms, &pointers, 0, ovl_global(uniforms, 0, x), ovl_global(uniforms, 1, y),
                    uniforms->ovl_step + t);
}

OVL_INLINE double ovl_patch_change(const ovl_workspace *work, int t) {
    const ovl_patch own = ovl_within_tile(work->pass, work->patch);
    double sum = 0;
    OVL_EACH_CELL (x, y, own) {
#define OVL_ADD_CHANGE(f, T)                                                                       \
    const ovl_sum change_##f = (ovl_sum) * (const T *)ovl_local(work, f, t, x, y) -                \
                               (ovl_sum) * (const T *)ovl_local(work, f, t - 1, x, y);             \
    sum += change_##f * change_##f;
        OVL_EVOLVING(OVL_ADD_CHANGE)
    }
    return sum;
}

OVL_INLINE void ovl_record(const ovl_workspace *work, const ovl_probe *probe, int t,
                           long long step) {
    if (!OVL_LEADER || step % probe->every)
        return;
    double *record = probe->records + step / probe->every % probe->capacity * probe->stride;
#define OVL_RECORD(f, T)                                                                           \
    if (probe->field == (f))                                                                       \
        *record = *(const T *)ovl_local(work, f, t, probe->cell[0], probe->cell[1]);
    OVL_EVOLVING(OVL_RECORD)
}

OVL_INLINE void ovl_load_patch(const ovl_workspace *work, int f) {
    const ovl_buffers buffers = work->pass->field[f];
    const ovl_patch cells = ovl_within_walls(work->pass, ovl_needed(work, f, 1), 0);
    OVL_EACH_CELL (x, y, cells)
        ovl_fetch_cell(ovl_fields[f].type, ovl_local(work, f, 0, x, y),
                       buffers.from + y * buffers.stride[1] + x * buffers.stride[0]);
}

OVL_INLINE void ovl_store_patch(const ovl_workspace *work, int f) {
    const ovl_buffers buffers = work->pass->field[f];
    const int t = work->pass->steps;
    OVL_EACH_CELL (x, y, work->patch)
        ovl_copy_cell(ovl_fields[f].type,
                      buffers.to + y * buffers.stride[1] + x * buffers.stride[0],
                      ovl_local(work, f, t, x, y));
}

/* With a probe, the patch is its cell, which is only recorded: another patch stores it. `memory`
 * holds the copies of the patch's cone, of OVL_COPY_CELLS each. */
OVL_INLINE void ovl_sweep_tiled(const ovl_pass *pass, ovl_patch patch, const ovl_probe *probe,
                                char *memory, ovl_control *findings) {
    const ovl_uniforms uniforms = ovl_uniforms_of(pass);
    const ovl_patch cone = ovl_cone(patch, pass->steps);
    const int pitch = cone.hi[0] - cone.lo[0];
    const int cells = OVL_COPY_CELLS(pitch, cone.hi[1] - cone.lo[1]);
    const ovl_workspace work = {pass, patch, memory, {cone.lo[0], cone.lo[1]}, pitch, cells};
    OVL_EACH_FIELD(f)
    ovl_load_patch(&work, f);
    OVL_AWAIT_FETCHES();
    OVL_BARRIER();

    int fault = 0;
    OVL_ROLLED
    for (int t = 1; t <= pass->steps; t++) {
        OVL_EACH_FIELD(f)
        if (t == 1 || ovl_fields[f].role != OVL_IS_INPUT)
            ovl_set_ghosts(&work, f, t - 1, uniforms.ovl_step + t - 1);
        OVL_BARRIER();
        const ovl_patch made = ovl_made(&work, t);
        OVL_EACH_CELL (x, y, made)
            fault = ovl_most(fault, ovl_step_cell(&work, &uniforms, t, x, y));
        OVL_BARRIER();
        if (probe)
            ovl_record(&work, probe, t, uniforms.ovl_step + t);
        else if (pass->tested)
            ovl_note_change(findings, t, ovl_patch_change(&work, t));
    }
    ovl_note_fault(findings, &uniforms, fault);
    OVL_EACH_FIELD(f)
    if (!probe && ovl_fields[f].role != OVL_IS_INPUT && pass->field[f].to)
        ovl_store_patch(&work, f);
}
