/* Wall ghosts in the rings of the CPU's fast sweep, which takes the walls of volumes. They get
 * the values of the tiled sweep's ovl_ghost, but a layer at a time. Before a stage makes a slice,
 * it sets the ghosts that it is about to read. */

#if OVL_TAKES_WALLS
/* A version in step t, which has the frames of that parity. */
typedef struct {
    const ovl_march *march;
    int v, t, parity;
} ovl_walled;

/* Copies to part of a slice, from cells that are `strides` bytes apart along x and y, and scales
 * them if the wall is not null. A column is copied as one line. */
OVL_INLINE void ovl_copy_layer(const ovl_walled *it, ovl_patch layer, const char *from,
                               const long strides[2], const ovl_boundary *wall) {
    const ovl_field_traits *field = &ovl_fields[ovl_versions[it->v].field];
    const long own[] = {field->bytes, (long)OVL_ROW_CELLS * field->bytes};
    const int along = layer.hi[0] - layer.lo[0] == 1, count = layer.hi[along] - layer.lo[along];
    char *to = ovl_corner(it->march, it->v, it->t, layer);
    for (int line = layer.lo[!along]; line < layer.hi[!along]; line++) {
        ovl_copy_row(to, own[along], from, strides[along], field->bytes, count);
        for (char *cell = to; wall && cell < to + count * own[along]; cell += own[along])
            if (field->type == OVL_I64)
                *(long long *)cell = ovl_with_sign(wall->value < 0, *(long long *)cell);
            else
                ovl_put(
                    field->type, cell,
                    ovl_scale(field->type, wall->value, ovl_get(field->type, cell), wall->addend));
        to += own[!along];
        from += strides[!along];
    }
}

/* A frame need not have the corners where it meets another kind of wall. */
OVL_INLINE void ovl_copy_frame(const ovl_walled *it, ovl_patch layer, int axis,
                               const ovl_boundary *wall) {
    const ovl_pass *pass = it->march->pass;
    const int f = ovl_versions[it->v].field, bytes = ovl_fields[f].bytes;
    const ovl_patch cells = ovl_within_walls(pass, layer, ovl_fields[f].centring, 0);
    for (int a = 0; a < axis; a++) {
        if (pass->boundaries[f][a][0].kind != OVL_WALL_UNTOUCHED)
            layer.lo[a] = cells.lo[a];
        if (pass->boundaries[f][a][1].kind != OVL_WALL_UNTOUCHED)
            layer.hi[a] = cells.hi[a];
    }
    const char *row = ovl_in_frame(pass, wall, it->parity, layer.lo[1], layer.lo[2]);
    ovl_copy_layer(it, layer, row + (long)layer.lo[0] * bytes, (long[]){bytes, wall->pitch}, 0);
}

/* Sets the ghosts in an area of a slice that lie behind the walls of an axis, or of an earlier one.
 * If the area is `framed`, it has been copied from a later axis's frame, corners and all. */
/* NOLINTNEXTLINE(misc-no-recursion): once for each axis */
static __attribute__((noinline)) void ovl_set_layers(const ovl_walled *it, ovl_patch area, int axis,
                                                     int framed) {
    if (axis < 0)
        return;
    const ovl_pass *pass = it->march->pass;
    const int f = ovl_versions[it->v].field, bytes = ovl_fields[f].bytes;
    const ovl_patch cells = ovl_within_walls(pass, area, ovl_fields[f].centring, 0);
    ovl_patch inner = area;
    inner.lo[axis] = cells.lo[axis];
    inner.hi[axis] = cells.hi[axis];
    if (!ovl_is_empty(inner))
        ovl_set_layers(it, inner, axis - 1, framed);
    for (int high = 0; high < 2; high++) {
        const ovl_boundary *wall = &pass->boundaries[f][axis][high];
        const int first = high ? ovl_most(inner.hi[axis], area.lo[axis]) : area.lo[axis];
        const int end = high ? area.hi[axis] : ovl_least(inner.lo[axis], area.hi[axis]);
        for (int n = first; n < end; n++) {
            const ovl_patch layer = ovl_layer(area, axis, n);
            if (wall->kind == OVL_WALL_CONSTANT) {
                union {
                    double f64;
                    float f32;
                    long long i64;
                    int i32;
                } value;
                ovl_put(ovl_fields[f].type, &value, wall->value);
                ovl_copy_layer(it, layer, (const char *)&value, (long[]){0, 0}, 0);
            } else if (wall->kind == OVL_WALL_UNTOUCHED) {
                if (!framed)
                    ovl_copy_frame(it, layer, axis, wall);
                ovl_set_layers(it, layer, axis - 1, 1);
            } else {
                ovl_patch image = layer;
                image.lo[axis] = wall->pivot - wall->slope * n;
                image.hi[axis] = image.lo[axis] + 1;
                if (axis == OVL_MARCH_AXIS)
                    ovl_set_layers(it, image, axis - 1, framed);
                const int scales =
                    wall->value != 1 || wall->addend != 0 || !__builtin_signbit(wall->addend);
                ovl_copy_layer(it, layer, ovl_corner(it->march, it->v, it->t, image),
                               (long[]){bytes, (long)OVL_ROW_CELLS * bytes}, scales ? wall : 0);
            }
        }
    }
}

/* How a stage reads the slice so far ahead of its own. */
enum { OVL_UNREAD, OVL_READ_IN_LINE, OVL_READ_BESIDE };

OVL_INLINE int ovl_reading(const ovl_use_traits *use, int ahead) {
    int reading = OVL_UNREAD;
    for (int dy = -OVL_READ_NORTH; dy <= OVL_READ_SOUTH; dy++) {
        const signed char *far = use->rows[OVL_READ_BELOW + ahead][OVL_READ_NORTH + dy];
        if (far[0] >= 0 || far[1] >= 0)
            reading = ovl_most(reading,
                               dy || far[0] > 0 || far[1] > 0 ? OVL_READ_BESIDE : OVL_READ_IN_LINE);
    }
    return reading;
}

/* Those that stage s reads to make an area of a slice in step t. */
static __attribute__((noinline)) void ovl_set_slice_ghosts(const ovl_march *march, int s, int t,
                                                           ovl_patch made) {
    const ovl_stage_traits *stage = &ovl_stages[s];
    const long long step = march->uniforms.ovl_step + t - (stage->total < 0);
    OVL_ROLLED
    for (int f = 0; f < OVL_FIELD_COUNT; f++) {
        const ovl_use_traits *use = &stage->of[f];
        if (use->in < 0 || (t > 1 && ovl_fields[f].steady))
            continue;
        const int centring = ovl_fields[f].centring;
        const ovl_walled it = {march, use->in, t, (int)(step % 2)};
        const ovl_patch needed =
            ovl_within_walls(march->pass, ovl_grow(made, use->needs), centring, use->ghosts);
        const ovl_patch cells = ovl_within_walls(march->pass, needed, centring, 0);
        if (!__builtin_memcmp(&needed, &cells, sizeof cells))
            continue;
        for (int ahead = -OVL_READ_BELOW; ahead <= OVL_READ_ABOVE; ahead++) {
            const int reading = ovl_reading(use, ahead), z = made.lo[2] + ahead;
            const ovl_patch slice = ovl_layer(needed, OVL_MARCH_AXIS, z);
            if (reading != OVL_UNREAD && (reading == OVL_READ_BESIDE || z < cells.lo[2] ||
                                          z >= cells.hi[2] || stage->centring & ~centring))
                ovl_set_layers(&it, slice, OVL_MARCH_AXIS, 0);
        }
    }
}
#endif
