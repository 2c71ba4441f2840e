/* The moves that set wall ghosts. A corner's rules are composed here, axis by axis, so that every
 * ghost comes straight from a value that no wall writes, and one launch does it all. */
#include "halo/halo.h"

#include <inttypes.h>

typedef struct {
    ovl_box box;
    ovl_view from;
    bool ruled, constant;
    double value; /* the constant, or else the sign */
} region;

static void apply(region *r, const ovl_field *field, int axis, bool high, int component) {
    int side = 2 * axis + high, faces = ovl_on_faces(field->centring, axis);
    ovl_wall wall = field->walls[side];
    if (wall == OVL_WALL_UNTOUCHED)
        return;
    double value = field->wall_values[side * field->components + component];
    int64_t last = high ? field->tile.hi[axis] - 1 : field->tile.lo[axis], ghost = r->box.lo[axis];
    int64_t outward = high ? 1 : -1, mirrored = 2 * last - ghost + (faces ? 0 : outward);
    int64_t source = wall == OVL_WALL_MIRROR ? mirrored : last;
    r->ruled = true;
    r->constant |= wall == OVL_WALL_CONSTANT;
    r->value = wall == OVL_WALL_CONSTANT ? value : value < 0 ? -r->value : r->value;
    r->from.offset += (source - r->from.first[axis]) * r->from.stride[axis];
    r->from.first[axis] = ghost;
    r->from.stride[axis] *= wall == OVL_WALL_MIRROR ? -1 : 0;
}

static uint64_t pattern_of(ovl_type type, double value) {
    union {
        uint64_t whole;
        double f64;
        float f32;
        int32_t i32;
        char bytes[sizeof(uint64_t)];
    } pattern = {0};
    int bytes = ovl_type_bytes(type);
    if (type == OVL_I32 && value > INT32_MAX) /* the least one, negated: it wraps as cells do */
        value = INT32_MIN;
    ovl_store_value(type, value, &pattern);
    for (int at = bytes; at < (int)sizeof pattern; at += bytes)
        memcpy(pattern.bytes + at, pattern.bytes, bytes);
    return pattern.whole;
}

static void list_region(const ovl_halo *halo, int e, int direction, int component,
                        ovl_table tables[OVL_STAGES]) {
    const ovl_halo_entry *entry = &halo->entries[e];
    const ovl_field *field = entry->field;
    ovl_sides walls = ovl_grid_walls(field->grid, &entry->depth);
    ovl_view to = ovl_field_component(field, component);
    to.base = 1 + e;
    region r = {field->tile, to, .value = 1};
    int turns = 0;
    bool at_seam = false;
    for (int a = 0; a < OVL_AXES; a++) {
        int along = ovl_direction_along(direction, a);
        if (!along)
            continue;
        turns++;
        r.box.lo[a] = along > 0 ? field->tile.hi[a] : field->tile.lo[a] - entry->depth.lo[a];
        r.box.hi[a] = along > 0 ? field->tile.hi[a] + entry->depth.hi[a] : field->tile.lo[a];
        if (along > 0 ? walls.hi[a] : walls.lo[a])
            apply(&r, field, a, along > 0, component);
        else
            at_seam = true;
    }
    if (!r.ruled || !ovl_box_cells(&r.box) || (turns > 1 && !entry->corners))
        return;
    if (r.constant)
        ovl_table_fill(&tables[OVL_WALLS], &to, &r.box, pattern_of(field->type, r.value));
    else if (r.value < 0)
        ovl_table_negate(&tables[OVL_WALLS], &to, &r.from, &r.box, field->type);
    else
        ovl_table_copy(&tables[OVL_WALLS], &to, &r.from, &r.box);
    if (halo->poisons && !at_seam) /* those are poisoned as ghosts that arrive */
        ovl_table_fill(&tables[OVL_POISON], &to, &r.box, UINT64_MAX);
}

static ovl_status check_mirrors(const ovl_halo_entry *entry, int e) {
    const ovl_grid *grid = entry->field->grid;
    ovl_sides walls = ovl_grid_walls(grid, &entry->depth);
    for (int side = 0; side < OVL_SIDES; side++) {
        int a = side / 2, depth = ovl_on_side(&walls, side);
        OVL_REQUIRE(entry->field->walls[side] != OVL_WALL_MIRROR ||
                        depth <= ovl_box_length(&grid->tile, a),
                    "field %d mirrors %d ghosts on axis %d, but the tile at that wall has %" PRId64
                    " cells",
                    e, depth, a, ovl_box_length(&grid->tile, a));
    }
    return OVL_OK;
}

ovl_status ovl_halo_list_walls(const ovl_halo *halo, ovl_table tables[OVL_STAGES]) {
    for (int e = 0; e < halo->count; e++) {
        const ovl_field *field = halo->entries[e].field;
        OVL_TRY(check_mirrors(&halo->entries[e], e));
        for (int c = 0; c < field->components && field->wall_values; c++)
            for (int direction = 0; direction < OVL_DIRECTIONS; direction++)
                list_region(halo, e, direction, c, tables);
    }
    return OVL_OK;
}
