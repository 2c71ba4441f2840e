/* The sweep that can do anything, on either device: walls, probes, any strides and any reach. It
 * copies a patch and the cells on which it depends to scratch memory, and takes the steps there,
 * each over a smaller area. On the GPU a block does this together, in shared memory. The fast
 * sweeps are left with the cells whose values depend on no wall. */

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declared */
#ifdef __CUDACC__
#define OVL_LEADER (threadIdx.x == 0)
#define OVL_MEET() __syncthreads()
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
#define OVL_MEET()
#define OVL_EACH_CELL(x, y, area)                                                                  \
    for (long y = (area).lo[1]; (y) < (area).hi[1]; (y)++)                                         \
        OVL_INDEPENDENT                                                                            \
    for (long x = (area).lo[0]; (x) < (area).hi[0]; (x)++)
#define OVL_ROLLED _Pragma("GCC unroll 1")
#endif

/* A copy of the code for each member is faster, but with many of them slow to compile. */
#if OVL_MEMBER_COUNT > 4
#define OVL_EACH_MEMBER(m)                                                                         \
    OVL_ROLLED                                                                                     \
    for (int m = 0; (m) < OVL_MEMBER_COUNT; (m)++)
#else
#define OVL_EACH_MEMBER(m)                                                                         \
    OVL_UNROLLED                                                                                   \
    for (int m = 0; (m) < OVL_MEMBER_COUNT; (m)++)
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct {
    const ovl_pass *pass;
    ovl_patch patch;
    char *memory;
    int lo[2], pitch, cells; /* of each copy */
} ovl_stage;

/* A member's cell after t steps. An input has one copy there, and any other member two. */
OVL_INLINE char *ovl_staged(const ovl_stage *stage, int m, int t, ovl_index x, ovl_index y) {
    const int before = ovl_members[m].before +
                       (ovl_members[m].duty == OVL_IS_INPUT ? 0 : t % 2 * ovl_members[m].bytes);
    const ovl_index cell = (y - stage->lo[1]) * stage->pitch + (x - stage->lo[0]);
    return stage->memory + ((ovl_index)stage->cells * before + cell * ovl_members[m].bytes);
}

OVL_INLINE void ovl_copy_cell(int type, void *to, const void *from) {
    if (type == OVL_F64)
        *(double *)to = *(const double *)from;
    else if (type == OVL_F32)
        *(float *)to = *(const float *)from;
    else if (type == OVL_I32)
        *(int *)to = *(const int *)from;
    else
        *(unsigned char *)to = *(const unsigned char *)from;
}

/* Where the GPU can, a thread asks for all its cells before it waits for one. */
OVL_INLINE void ovl_fetch_cell(int type, void *to, const void *from) {
#if __CUDA_ARCH__ >= 800
    const unsigned shared = (unsigned)__cvta_generic_to_shared(to);
    if (type == OVL_F64)
        asm volatile("cp.async.ca.shared.global [%0], [%1], 8;" ::"r"(shared), "l"(from)
                     : "memory");
    else if (type == OVL_F32 || type == OVL_I32)
        asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(shared), "l"(from)
                     : "memory");
    else
#endif
        ovl_copy_cell(type, to, from);
}

OVL_INLINE void ovl_await_own_cells(void) {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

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

/* Cuts off what lies more than `ghosts` behind a wall; or all of that, if it is null. */
OVL_INLINE ovl_patch ovl_within_walls(const ovl_pass *pass, ovl_patch area,
                                      const int ghosts[2][2]) {
    OVL_UNROLLED
    for (int a = 0; a < 2; a++) {
        if (pass->wall[a][0])
            area.lo[a] = ovl_most(area.lo[a], ghosts ? -ghosts[a][0] : 0);
        if (pass->wall[a][1])
            area.hi[a] = ovl_least(area.hi[a], pass->size[a] + (ghosts ? ghosts[a][1] : 0));
    }
    return area;
}

/* The cells that step t of the pass makes. */
OVL_INLINE ovl_patch ovl_made(const ovl_stage *stage, int t) {
    return ovl_within_walls(stage->pass, ovl_cone(stage->patch, stage->pass->steps - t), 0);
}

/* The cells and ghosts of a member that it needs for that. */
OVL_INLINE ovl_patch ovl_needed(const ovl_stage *stage, int m, int t) {
    ovl_patch area = ovl_made(stage, t);
    OVL_UNROLLED
    for (int a = 0; a < 2; a++) {
        area.lo[a] -= ovl_members[m].needs[a][0];
        area.hi[a] += ovl_members[m].needs[a][1];
    }
    return ovl_within_walls(stage->pass, area, ovl_members[m].reads);
}

/* A wall ghost after t steps. In a corner the wall of axis 1 is applied last, so undone first. */
OVL_INLINE double ovl_ghost(const ovl_stage *stage, int m, int t, long long step, int x, int y) {
    const ovl_pass *pass = stage->pass;
    const ovl_behind *framed = 0;
    int at[2] = {x, y};
    double sign = 1;
    OVL_UNROLLED
    for (int a = 1; a >= 0; a--) {
        for (int turn = 0; turn < OVL_MOST_TURNS; turn++) {
            const int high = at[a] >= pass->size[a];
            if (high ? !pass->wall[a][1] : at[a] >= 0 || !pass->wall[a][0])
                break;
            const ovl_behind *wall = &pass->behind[m][a][high];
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
    const int type = ovl_members[m].type;
    if (!framed)
        return sign * ovl_get(type, ovl_staged(stage, m, t, at[0], at[1]));
    return sign *
           ovl_get(type, pass->frames + framed->origin + step % 2 * framed->odd +
                             at[1] * framed->pitch + (long long)at[0] * ovl_members[m].bytes);
}

OVL_INLINE void ovl_set_ghosts(const ovl_stage *stage, int m, int t, long long step) {
    const ovl_patch needed = ovl_needed(stage, m, t + 1);
    const ovl_patch cells = ovl_within_walls(stage->pass, needed, 0);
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
            ovl_put(ovl_members[m].type, ovl_staged(stage, m, t, x, y),
                    ovl_ghost(stage, m, t, step, (int)x, (int)y));
    }
}

/* A halo may lie across the end of a periodic axis. */
OVL_INLINE long long ovl_global(const ovl_scene *scene, int axis, ovl_index index) {
    const long long global = scene->ovl_first[axis] + index, cells = scene->ovl_cells[axis];
    return global < 0 ? global + cells : global >= cells ? global - cells : global;
}

OVL_INLINE int ovl_step_cell(const ovl_stage *stage, const ovl_scene *scene, int t, ovl_index x,
                             ovl_index y) {
    ovl_site site;
    OVL_UNROLLED
    for (int m = 0; m < OVL_MEMBER_COUNT; m++) {
#ifdef __CUDACC__
        site.row[m] = ovl_staged(stage, m, t - 1, x, y);
        site.pitch = stage->pitch;
#else
        OVL_UNROLLED
        for (int row = 0; row < OVL_ROWS; row++)
            site.rows[m][row] = ovl_staged(stage, m, t - 1, x, y + row - OVL_NORTH);
#endif
        site.next[m] = ovl_staged(stage, m, t, x, y);
    }
    return ovl_rule(scene, &site, 0, ovl_global(scene, 0, x), ovl_global(scene, 1, y),
                    scene->ovl_step + t);
}

/* The part of a patch whose change counts: a neighbour counts that of the ghosts. */
OVL_INLINE ovl_patch ovl_within_tile(const ovl_pass *pass, ovl_patch area) {
    OVL_UNROLLED
    for (int a = 0; a < 2; a++) {
        area.lo[a] = ovl_most(area.lo[a], 0);
        area.hi[a] = ovl_least(area.hi[a], pass->size[a]);
    }
    return area;
}

OVL_INLINE double ovl_staged_change(const ovl_stage *stage, int t) {
    const ovl_patch own = ovl_within_tile(stage->pass, stage->patch);
    double sum = 0;
    OVL_EACH_CELL (x, y, own) {
#define OVL_ADD_CHANGE(m, T)                                                                       \
    const ovl_sum change_##m = (ovl_sum) * (const T *)ovl_staged(stage, m, t, x, y) -              \
                               (ovl_sum) * (const T *)ovl_staged(stage, m, t - 1, x, y);           \
    sum += change_##m * change_##m;
        OVL_EVOLVING(OVL_ADD_CHANGE)
    }
    return sum;
}

OVL_INLINE void ovl_record(const ovl_stage *stage, const ovl_probe *probe, int t, long long step) {
    if (!OVL_LEADER || step % probe->every)
        return;
    double *record = probe->records + step / probe->every % probe->room * probe->stride;
#define OVL_RECORD(m, T)                                                                           \
    if (probe->member == (m))                                                                      \
        *record = *(const T *)ovl_staged(stage, m, t, probe->cell[0], probe->cell[1]);
    OVL_EVOLVING(OVL_RECORD)
}

OVL_INLINE void ovl_stage_in(const ovl_stage *stage, int m) {
    const ovl_buffers buffers = stage->pass->member[m];
    const ovl_patch cells = ovl_within_walls(stage->pass, ovl_needed(stage, m, 1), 0);
    OVL_EACH_CELL (x, y, cells)
        ovl_fetch_cell(ovl_members[m].type, ovl_staged(stage, m, 0, x, y),
                       buffers.from + y * buffers.stride[1] + x * buffers.stride[0]);
}

OVL_INLINE void ovl_stage_out(const ovl_stage *stage, int m) {
    const ovl_buffers buffers = stage->pass->member[m];
    const int t = stage->pass->steps;
    OVL_EACH_CELL (x, y, stage->patch)
        ovl_copy_cell(ovl_members[m].type,
                      buffers.to + y * buffers.stride[1] + x * buffers.stride[0],
                      ovl_staged(stage, m, t, x, y));
}

/* With a probe, the patch is its cell, which is only recorded: another patch stores it. `memory`
 * has room for each copy of the patch's cone, rounded up to eight cells. */
OVL_INLINE void ovl_sweep_staged(const ovl_pass *pass, ovl_patch patch, const ovl_probe *probe,
                                 char *memory, ovl_control *findings) {
    const ovl_scene scene = ovl_scene_of(pass);
    const ovl_patch cone = ovl_cone(patch, pass->steps);
    const int pitch = cone.hi[0] - cone.lo[0], cells = pitch * (cone.hi[1] - cone.lo[1]);
    const ovl_stage stage = {pass,  patch,           memory, {cone.lo[0], cone.lo[1]},
                             pitch, (cells + 7) & ~7};
    OVL_EACH_MEMBER (m)
        ovl_stage_in(&stage, m);
    ovl_await_own_cells();
    OVL_MEET();

    int fault = 0;
    OVL_ROLLED
    for (int t = 1; t <= pass->steps; t++) {
        OVL_EACH_MEMBER (m)
            if (t == 1 || ovl_members[m].duty != OVL_IS_INPUT)
                ovl_set_ghosts(&stage, m, t - 1, scene.ovl_step + t - 1);
        OVL_MEET();
        const ovl_patch made = ovl_made(&stage, t);
        OVL_EACH_CELL (x, y, made)
            fault = ovl_most(fault, ovl_step_cell(&stage, &scene, t, x, y));
        OVL_MEET();
        if (probe)
            ovl_record(&stage, probe, t, scene.ovl_step + t);
        else if (pass->tested)
            ovl_note_change(findings, t, ovl_staged_change(&stage, t));
    }
    ovl_note_fault(findings, &scene, fault);
    OVL_EACH_MEMBER (m)
        if (!probe && ovl_members[m].duty != OVL_IS_INPUT && pass->member[m].to)
            ovl_stage_out(&stage, m);
}
