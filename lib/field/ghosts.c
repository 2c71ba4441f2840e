/* A corner's walls are composed here, axis by axis, so that every ghost comes straight from a value
 * that no wall writes, and one launch can set them all. */
#include "field/ghosts.h"

#include "core/arithmetic.h"

#include <inttypes.h>

typedef struct {
    const ovl_field *field;
    const char *name;
    const ovl_sides *depth;
    ovl_sides walls; /* 1 at each of this rank's */
    int component;
    ovl_region_fn visit;
    void *user;
} walk;

/* Along one axis: what an index shows, and how far the source moves with the next index. */
typedef struct {
    int64_t source, step;
    int walls; /* that it passes through */
    bool constant, linear;
    double value, addend;
    bool past_depth;
} image;

static image pass_through(const walk *w, int side, int64_t last, const image *seen) {
    const ovl_field *field = w->field;
    ovl_wall wall = field->walls[side];
    int at = side * field->components + w->component;
    bool reflects = wall != OVL_WALL_CONSTANT && wall != OVL_WALL_COPY;
    bool about_last = wall == OVL_WALL_MIRROR_CELL || ovl_on_faces(field->centring, side / 2);
    int64_t outward = side % 2 ? 1 : -1;
    return (image){reflects ? 2 * last - seen->source + (about_last ? 0 : outward) : last,
                   reflects ? -seen->step : 0,
                   seen->walls + 1,
                   wall == OVL_WALL_CONSTANT,
                   wall == OVL_WALL_LINEAR,
                   seen->value < 0 ? -field->wall_values[at] : field->wall_values[at],
                   field->wall_addends[at]};
}

/* Only a wall that reflects leads from one ghost to another: to one behind the other wall. */
static ovl_status trace(const walk *w, int axis, int64_t index, image *seen) {
    const ovl_field *field = w->field;
    const ovl_box *tile = &field->tile;
    *seen = (image){index, 1, .value = 1};
    while (!seen->constant && (seen->source < tile->lo[axis] || seen->source >= tile->hi[axis])) {
        bool high = seen->source >= tile->hi[axis];
        int side = 2 * axis + high;
        int64_t last = high ? tile->hi[axis] - 1 : tile->lo[axis], outward = high ? 1 : -1;
        bool at_wall = ovl_on_side(&w->walls, side);
        OVL_REQUIRE(at_wall || !seen->walls,
                    "%s mirrors %d ghosts on axis %d, but the tile at that wall has %" PRId64
                    " cells%s; use fewer ranks along that axis",
                    w->name, ovl_on_side(w->depth, side ^ 1), axis,
                    ovl_box_length(&field->grid->tile, axis),
                    field->walls[side ^ 1] == OVL_WALL_MIRROR_CELL
                        ? ", and OVL_WALL_MIRROR_CELL skips the first value"
                        : "");
        ovl_wall wall = at_wall ? field->walls[side] : OVL_WALL_UNTOUCHED;
        OVL_REQUIRE(!seen->linear && !(seen->walls && wall == OVL_WALL_LINEAR),
                    "%s has a linear wall on axis %d, and ghosts that reflect past the grid's "
                    "%" PRId64 " cells to its other end; use fewer ghosts, or more cells",
                    w->name, axis, field->grid->split.cells[axis]);
        if (wall == OVL_WALL_UNTOUCHED) {
            OVL_REQUIRE(
                !seen->walls ||
                    (seen->source - last) * outward <= ovl_on_side(&field->ghosts, side),
                "%s mirrors more ghosts on axis %d than the grid and the frame at its other "
                "end have cells; widen that frame, or set that wall too",
                w->name, axis);
            seen->past_depth = (seen->source - last) * outward > ovl_on_side(w->depth, side);
            break;
        }
        *seen = pass_through(w, side, last, seen);
    }
    return OVL_OK;
}

static bool continues(const image *first, int64_t distance, const image *later) {
    return later->walls == first->walls && later->past_depth == first->past_depth &&
           later->step == first->step && later->source == first->source + distance * first->step;
}

/* A constant behind a later linear wall is still a constant. */
static void fold(ovl_region *r, ovl_type type) {
    fenv_t before = ovl_arithmetic_enter();
    r->value = ovl_linear_apply(&r->map, type, r->value);
    ovl_arithmetic_leave(&before);
}

static ovl_region turned(const walk *w, ovl_region r, int axis, int64_t lo, int64_t hi,
                         const image *seen) {
    r.box.lo[axis] = lo;
    r.box.hi[axis] = hi;
    r.turns++;
    r.ruled |= seen->walls > 0;
    r.constant |= seen->constant;
    r.linear |= seen->linear;
    r.past_depth |= seen->past_depth;
    if (r.constant)
        r.map = OVL_IDENTITY;
    r.map.scale[axis] = seen->value;
    r.map.addend[axis] = seen->linear ? seen->addend : -0.0;
    if (r.constant && seen->linear)
        fold(&r, w->field->type);
    else
        r.value = seen->constant ? seen->value : seen->value < 0 ? -r.value : r.value;
    r.from.offset += (seen->source - r.from.first[axis]) * r.from.stride[axis];
    r.from.first[axis] = lo;
    r.from.stride[axis] *= seen->step;
    return r;
}

static ovl_status walk_axis(const walk *w, int axis, ovl_region r);

/* NOLINTBEGIN(misc-no-recursion): once for each axis */
static ovl_status walk_side(const walk *w, int side, ovl_region r) {
    int axis = side / 2, depth = ovl_on_side(w->depth, side);
    int64_t lo = side % 2 ? w->field->tile.hi[axis] : w->field->tile.lo[axis] - depth;
    r.at_seam |= !ovl_on_side(&w->walls, side);
    for (int64_t end = lo + depth, hi; lo < end; lo = hi) {
        image first, later;
        OVL_TRY(trace(w, axis, lo, &first));
        for (hi = lo + 1; hi < end; hi++) {
            OVL_TRY(trace(w, axis, hi, &later));
            if (!continues(&first, hi - lo, &later))
                break;
        }
        OVL_TRY(walk_axis(w, axis + 1, turned(w, r, axis, lo, hi, &first)));
    }
    return OVL_OK;
}

static ovl_status walk_axis(const walk *w, int axis, ovl_region r) {
    if (axis == w->field->grid->split.axes)
        return r.turns ? w->visit(&r, w->component, w->user) : OVL_OK;
    OVL_TRY(walk_side(w, 2 * axis, r));
    OVL_TRY(walk_axis(w, axis + 1, r));
    return walk_side(w, 2 * axis + 1, r);
}
/* NOLINTEND(misc-no-recursion) */

ovl_status ovl_ghosts_walk(const ovl_field *field, const char *name, const ovl_sides *depth,
                           ovl_region_fn visit, void *user) {
    walk w = {field,          name,
              depth,          ovl_grid_walls(field->grid, &(ovl_sides)OVL_ALL_SIDES(1)),
              .visit = visit, user};
    for (; w.component < field->components; w.component++)
        OVL_TRY(walk_axis(&w, 0,
                          (ovl_region){field->tile, .value = 1, .map = OVL_IDENTITY,
                                       .from = ovl_field_component(field, w.component)}));
    return OVL_OK;
}

uint64_t ovl_region_pattern(const ovl_region *region, ovl_type type) {
    union {
        uint64_t whole;
        double f64;
        float f32;
        int64_t i64;
        int32_t i32;
        char bytes[sizeof(uint64_t)];
    } pattern = {0};
    int bytes = ovl_type_bytes(type);
    /* The least integer, negated as cells are, is itself. */
    bool wraps = !ovl_type_is_floating(type) && region->value > ovl_type_most(type);
    ovl_store_value(type, wraps ? ovl_type_least(type) : region->value, &pattern);
    for (int at = bytes; at < (int)sizeof pattern; at += bytes)
        memcpy(pattern.bytes + at, pattern.bytes, bytes);
    return pattern.whole;
}
