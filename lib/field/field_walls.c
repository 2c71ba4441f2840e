/* What a field wants behind its walls. Halo plans carry it out. */
#include "core/arithmetic.h"
#include "field/field.h"

#include <stdlib.h>

static const char *const names[] = {"OVL_WALL_UNTOUCHED",   "OVL_WALL_CONSTANT",
                                    "OVL_WALL_COPY",        "OVL_WALL_MIRROR",
                                    "OVL_WALL_MIRROR_CELL", "OVL_WALL_LINEAR"};

/* For each component. */
static int numbers_of(ovl_wall wall) {
    return wall == OVL_WALL_LINEAR ? 2 : 1;
}

static bool is_named_wall(const ovl_field *field, int sides, int side) {
    const ovl_split *split = &field->grid->split;
    return sides >> side & 1 && side < 2 * split->axes && !split->periodic[side / 2];
}

static ovl_status check_value(const ovl_field *field, ovl_wall wall, double value, int c) {
    ovl_type type = field->type;
    const char *name = ovl_type_spelling(type, field->meaning);
    if (wall == OVL_WALL_MIRROR || wall == OVL_WALL_MIRROR_CELL) {
        OVL_REQUIRE(value == 1 || value == -1, "`values[%d]` is a sign, so must be 1 or -1", c);
        OVL_REQUIRE(value == 1 || (type != OVL_U8 && type != OVL_BYTES),
                    "`values[%d]` is -1, but the type %s has no sign", c, name);
    } else if (type == OVL_F32) {
        OVL_REQUIRE(ovl_f32_holds(value), "`values[%d]` is %g, which f32 cannot hold", c, value);
    } else if (type != OVL_F64) {
        double least = ovl_type_least(type);
        double most = field->meaning == OVL_BOOL ? 1 : ovl_type_most(type);
        OVL_REQUIRE(ovl_is_whole(value, least, most),
                    "`values[%d]` is %g, but the type %s takes whole numbers from %.0f to %.0f", c,
                    value, name, least, most);
    }
    return OVL_OK;
}

static ovl_status check_side(const ovl_field *field, int side, ovl_wall wall) {
    int axis = side / 2;
    OVL_REQUIRE(wall == field->walls[side] || !(field->halos || field->stencils),
                "`field` is in a halo or a planned stencil already, so its %s %c side stays %s and "
                "only its numbers can change; set its walls first",
                side % 2 ? "high" : "low", 'x' + axis, names[field->walls[side]]);
    OVL_REQUIRE(wall != OVL_WALL_MIRROR_CELL || field->grid->split.cells[axis] > 1 ||
                    ovl_on_faces(field->centring, axis),
                "OVL_WALL_MIRROR_CELL needs two values along %c, and there is one; use "
                "OVL_WALL_MIRROR there",
                'x' + axis);
    return OVL_OK;
}

static ovl_status check(const ovl_field *field, int sides, ovl_wall wall, const double *values) {
    OVL_REQUIRE(sides > 0 && sides <= OVL_EVERY_SIDE,
                "`sides` is %d; combine OVL_X_LO, OVL_X_HI and the like", sides);
    OVL_REQUIRE((unsigned)wall <= OVL_WALL_LINEAR, "`wall` is %d, which is no ovl_wall", wall);
    OVL_REQUIRE(!values || (wall != OVL_WALL_UNTOUCHED && wall != OVL_WALL_COPY),
                "`values` must be null for this kind of wall");
    OVL_REQUIRE(wall != OVL_WALL_LINEAR || ovl_type_is_floating(field->type),
                "OVL_WALL_LINEAR needs the type f32 or f64, not %s",
                ovl_type_spelling(field->type, field->meaning));
    OVL_REQUIRE(!field->in_flight, "`field` is in an exchange that has begun; end that first");
    for (int i = 0; values && i < field->components * numbers_of(wall); i++)
        OVL_TRY(check_value(field, wall, values[i], i));
    for (int side = 0; side < OVL_SIDES; side++)
        if (is_named_wall(field, sides, side))
            OVL_TRY(check_side(field, side, wall));
    return OVL_OK;
}

static ovl_status make_room(ovl_field *field) {
    size_t count = (size_t)OVL_SIDES * field->components;
    if (!field->wall_addends)
        field->wall_addends = calloc(count, sizeof(double));
    if (field->wall_addends && !field->wall_values)
        field->wall_values = calloc(count, sizeof(double));
    return OVL_ALLOCATED(field->wall_values);
}

static double value_of(ovl_wall wall, const double *values, int i) {
    return values ? values[i] : wall != OVL_WALL_CONSTANT && i % numbers_of(wall) == 0;
}

static ovl_status match(const ovl_field *field, int sides, ovl_wall wall, const double *values) {
    double meant[2 * OVL_MOST_COMPONENTS];
    int count = field->components * numbers_of(wall);
    for (int i = 0; i < count; i++)
        meant[i] = value_of(wall, values, i);
    ovl_fact facts[] = {{"`field`", field->serial, OVL_AS_FIELD},
                        {"`sides`", sides},
                        ovl_fact_word("`wall`", wall, names[wall]),
                        ovl_fact_reals("`values`", meant, count)};
    return ovl_group_match(&field->grid->context->world, facts, OVL_COUNT(facts));
}

ovl_status ovl_field_note_walls(ovl_field *field, int sides, ovl_wall wall, const double *values) {
    OVL_TRY(ovl_context_idle(field->grid->context));
    ovl_status status = check(field, sides, wall, values);
    OVL_TRY(ovl_group_agree(&field->grid->context->world, status ? status : make_room(field)));
    OVL_TRY(match(field, sides, wall, values));
    for (int side = 0; side < OVL_SIDES; side++) {
        if (!is_named_wall(field, sides, side))
            continue;
        field->walls[side] = wall;
        for (int c = 0, at = side * field->components; c < field->components; c++, at++) {
            field->wall_values[at] = value_of(wall, values, c * numbers_of(wall));
            field->wall_addends[at] =
                wall == OVL_WALL_LINEAR ? value_of(wall, values, 2 * c + 1) : 0;
        }
    }
    field->wall_changes++;
    return OVL_OK;
}

ovl_status ovl_field_describe_wall(const ovl_field *field, int side, ovl_wall *wall,
                                   double *values) {
    OVL_NOT_NULL(field);
    OVL_NOT_NULL(wall);
    OVL_REQUIRE(side > 0 && side <= OVL_Z_HI && !(side & (side - 1)),
                "`side` is %d; give one of OVL_X_LO, OVL_X_HI and the like", side);
    int index = __builtin_ctz(side);
    *wall = field->walls[index];
    for (int c = 0, at = index * field->components; values && c < field->components; c++, at++) {
        *values++ = *wall == OVL_WALL_UNTOUCHED ? 0 : field->wall_values[at];
        if (*wall == OVL_WALL_LINEAR)
            *values++ = field->wall_addends[at];
    }
    return OVL_OK;
}
