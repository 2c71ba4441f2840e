/* What a field wants behind its walls. Halo plans carry it out. */
#include "core/arithmetic.h"
#include "field/field.h"

#include <math.h>
#include <stdlib.h>

static ovl_status check_value(ovl_type type, ovl_wall wall, double value, int c) {
    if (wall == OVL_WALL_MIRROR) {
        OVL_REQUIRE(value == 1 || value == -1, "`values[%d]` is a sign, so must be 1 or -1", c);
        OVL_REQUIRE(value == 1 || (type != OVL_U8 && type != OVL_BYTES),
                    "`values[%d]` is -1, but the type %s has no sign", c, ovl_type_name(type));
    } else if (type == OVL_F32) {
        OVL_REQUIRE(ovl_f32_holds(value), "`values[%d]` is %g, which f32 cannot hold", c, value);
    } else if (type != OVL_F64) {
        double least = type == OVL_I32 ? INT32_MIN : 0;
        double most = type == OVL_I32 ? INT32_MAX : type == OVL_U8 ? UINT8_MAX : 0;
        OVL_REQUIRE(value == floor(value) && value >= least && value <= most,
                    "`values[%d]` is %g, but the type %s takes whole numbers from %.0f to %.0f", c,
                    value, ovl_type_name(type), least, most);
    }
    return OVL_OK;
}

static ovl_status check(ovl_field *field, int sides, ovl_wall wall, const double *values) {
    OVL_REQUIRE(!field->halos,
                "`field` is in a halo or a planned stencil already; set its walls first");
    OVL_REQUIRE(sides > 0 && sides <= OVL_EVERY_SIDE,
                "`sides` is %d; combine OVL_X_LO, OVL_X_HI and the like", sides);
    OVL_REQUIRE((unsigned)wall <= OVL_WALL_MIRROR, "`wall` is %d, which is no ovl_wall", wall);
    OVL_REQUIRE(!values || wall == OVL_WALL_CONSTANT || wall == OVL_WALL_MIRROR,
                "`values` must be null for this kind of wall");
    for (int c = 0; values && c < field->components; c++)
        OVL_TRY(check_value(field->type, wall, values[c], c));
    if (!field->wall_values)
        field->wall_values = calloc((size_t)OVL_SIDES * field->components, sizeof(double));
    return OVL_ALLOCATED(field->wall_values);
}

static double value_of(ovl_wall wall, const double *values, int c) {
    return values ? values[c] : wall != OVL_WALL_CONSTANT;
}

static ovl_status match(const ovl_field *field, int sides, ovl_wall wall, const double *values) {
    static const char *const walls[] = {"OVL_WALL_UNTOUCHED", "OVL_WALL_CONSTANT", "OVL_WALL_COPY",
                                        "OVL_WALL_MIRROR"};
    double meant[OVL_MOST_COMPONENTS];
    for (int c = 0; c < field->components; c++)
        meant[c] = value_of(wall, values, c);
    ovl_fact facts[] = {{"`field`", field->serial, OVL_AS_FIELD},
                        {"`sides`", sides},
                        ovl_fact_word("`wall`", wall, walls[wall]),
                        ovl_fact_reals("`values`", meant, field->components)};
    return ovl_group_match(&field->grid->context->world, facts, OVL_COUNT(facts));
}

ovl_status ovl_field_set_walls(ovl_field *field, int sides, ovl_wall wall, const double *values) {
    OVL_NOT_NULL(field);
    OVL_TRY(ovl_context_idle(field->grid->context));
    const ovl_group *world = &field->grid->context->world;
    const ovl_split *split = &field->grid->split;
    OVL_TRY(ovl_group_agree(world, check(field, sides, wall, values)));
    OVL_TRY(match(field, sides, wall, values));
    for (int side = 0; side < 2 * split->axes; side++) {
        if (!(sides >> side & 1) || split->periodic[side / 2])
            continue;
        field->walls[side] = wall;
        for (int c = 0; c < field->components; c++)
            field->wall_values[side * field->components + c] = value_of(wall, values, c);
    }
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
    for (int c = 0; values && c < field->components; c++)
        values[c] =
            *wall == OVL_WALL_UNTOUCHED ? 0 : field->wall_values[index * field->components + c];
    return OVL_OK;
}
