/* The rule on a stencil's grid, and whether the fields can serve it. */
#include "stencil/stencil.h"

#include <inttypes.h>

static const char *const side_names[2][2] = {{"low x", "high x"}, {"low y", "high y"}};

static ovl_status check_side(const ovl_stencil *stencil, int f, int a, int side) {
    const ovl_split *split = &stencil->grid->split;
    const ovl_field *field = stencil->fields[f];
    const char *name = stencil->spec.fields[f].name, *where = side_names[a][side];
    int reads = ovl_on_side(ovl_rule_reads(stencil->rule, f), 2 * a + side),
        needs = ovl_on_side(&stencil->rule->needs[f], 2 * a + side);
    int ghosts = ovl_on_side(&field->ghosts, 2 * a + side);
    ovl_wall wall = field->walls[2 * a + side];
    OVL_REQUIRE(
        split->periodic[a] || wall != OVL_WALL_UNTOUCHED || ghosts >= reads,
        "the rule may read %s up to %d behind the %s wall, but the field has %d ghosts there; "
        "give it a wider frame, or call ovl_field_set_walls",
        name, reads, where, ghosts);
    int opposite = 2 * a + !side;
    OVL_REQUIRE(wall != OVL_WALL_MIRROR || field->walls[opposite] != OVL_WALL_UNTOUCHED ||
                    split->cells[a] + ovl_on_side(&field->ghosts, opposite) >= reads,
                "%s mirrors %d cells at the %s wall, but the grid has %" PRId64
                " and the frame at its other end %d; widen that frame, or set that wall too",
                name, reads, where, split->cells[a], ovl_on_side(&field->ghosts, opposite));
    OVL_REQUIRE(
        !stencil->in_place[f] || !ovl_split_has_seams(&stencil->grid->split, a) || ghosts >= needs,
        "%s needs %d ghosts at seams on the %s side and has %d; the library cannot add any, "
        "as the array is wrapped or shared",
        name, needs, where, ghosts);
    OVL_REQUIRE(ovl_grid_deepest(stencil->grid, a) >= needs,
                "the rule reads %s %d cells away on axis %d, but the thinnest tile has %" PRId64
                "; use fewer ranks along that axis, or a larger grid",
                name, needs, a, ovl_grid_deepest(stencil->grid, a));
    return OVL_OK;
}

static ovl_status check_field(const ovl_stencil *stencil, int f) {
    for (int side = 0; side < 4; side++) {
        ovl_status status = check_side(stencil, f, side / 2, side % 2);
        if (status && stencil->rule->usage.fills_reach && !stencil->spec.reach_given)
            return OVL_FAIL(status, "%s. The text does not bound some offsets, so give its `reach`",
                            ovl_error_message());
        OVL_TRY(status);
    }
    for (int other = 0; other < f && other < stencil->spec.changing; other++)
        OVL_REQUIRE(ovl_field_view(stencil->fields[f]).data !=
                        ovl_field_view(stencil->fields[other]).data,
                    "the fields %s and %s are bound to the same array",
                    stencil->spec.fields[other].name, stencil->spec.fields[f].name);
    return OVL_OK;
}

static ovl_status describe(ovl_stencil *stencil) {
    const ovl_split *split = &stencil->grid->split;
    ovl_domain domain = {split->axes};
    for (int side = 0, a = 0; side < 2 * split->axes; a = ++side / 2) {
        domain.cells[a] = split->cells[a];
        domain.periodic[a] = split->periodic[a];
        for (int f = 0; f < stencil->spec.field_count; f++)
            domain.walls[f][side] = stencil->fields[f]->walls[side];
    }
    OVL_TRY(ovl_rule_describe(&stencil->spec, &domain, &stencil->rule));
    for (int f = 0; f < stencil->spec.field_count; f++)
        OVL_TRY(check_field(stencil, f));
    return OVL_OK;
}

/* Binding an array is each rank's own affair, but all must treat a field alike. */
ovl_status ovl_stencil_describe_rule(ovl_stencil *stencil, bool *only_tiled) {
    const ovl_group *world = &stencil->grid->context->world;
    int count = stencil->spec.field_count, found[OVL_MOST_FIELDS + 1] = {0};
    for (int f = 0; f < count; f++) {
        ovl_view view = ovl_field_view(stencil->fields[f]);
        found[f] = ovl_field_is_pinned(stencil->fields[f]);
        found[count] |= !stencil->codegen->is_fast_on(&view);
    }
    OVL_TRY(ovl_group_reduce(world, found, count + 1, MPI_INT, MPI_MAX));
    for (int f = 0; f < count; f++)
        stencil->in_place[f] = found[f];
    *only_tiled = found[count];
    return ovl_group_agree(world, describe(stencil));
}
