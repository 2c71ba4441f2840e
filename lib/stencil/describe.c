/* The rule on a stencil's grid, and whether the fields can serve it. */
#include "stencil/stencil.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *const side_names[OVL_AXES][2] = {
    {"low x", "high x"}, {"low y", "high y"}, {"low z", "high z"}};

#define DIVIDED_SHARE 0.6 /* of the grid in boxes, above which one set of kernels takes it all */
#define LONGEST_BOXED (INT64_C(1) << 30) /* kernels compare wrapped positions in int */

static ovl_status check_mirror(const ovl_field *field, const char *name, int side, int depth) {
    int a = side / 2, opposite = side ^ 1;
    ovl_wall wall = field->walls[side], other = field->walls[opposite];
    int64_t values = field->grid->split.cells[a] + ovl_on_faces(field->centring, a);
    int64_t beyond = depth + ovl_wall_skips(wall, field->centring, a) - values;
    if (!depth || !ovl_wall_reflects(wall) || wall == OVL_WALL_COPY || beyond <= 0)
        return OVL_OK;
    OVL_REQUIRE(wall != OVL_WALL_LINEAR && other != OVL_WALL_LINEAR &&
                    (values > 1 || wall != OVL_WALL_MIRROR_CELL),
                "%s is read %d behind the %s wall, but has only %" PRId64
                " values for that wall to show; use a larger grid",
                name, depth, side_names[a][side % 2], values);
    OVL_REQUIRE(other != OVL_WALL_UNTOUCHED || ovl_on_side(&field->ghosts, opposite) >= beyond,
                "%s mirrors %d cells at the %s wall, but the grid has %" PRId64
                " and the frame at its other end %d; widen that frame, or set that wall too",
                name, depth, side_names[a][side % 2], values,
                ovl_on_side(&field->ghosts, opposite));
    return OVL_OK;
}

/* Why a stage reads a field further behind a wall than its offsets say, if it does. */
static const char *why_further(const ovl_rule *rule, const ovl_stage *stage, int centring,
                               int side) {
    if (side % 2 == 0 || !ovl_on_faces(stage->centring & ~centring, side / 2))
        return "";
    for (int f = 0; f < rule->field_count; f++)
        if (stage->usage.writes >> f & 1 && !ovl_on_faces(rule->fields[f].centring, side / 2))
            return " (a stage that sets faces goes one index further with all its outputs; setting "
                   "each kind of face in a stage of its own avoids that)";
    return " (a stage that sets faces goes one index further)";
}

static ovl_status check_wall(const ovl_stencil *stencil, int f, int side, const ovl_stage *stage,
                             int depth) {
    ovl_subject reader = ovl_spec_subject(&stencil->spec, stage->number);
    const char *why = why_further(stencil->rule, stage, stencil->fields[f]->centring, side);
    const ovl_field *field = stencil->fields[f];
    const char *name = stencil->spec.fields[f].name, *where = side_names[side / 2][side % 2];
    int ghosts = ovl_on_side(&field->ghosts, side);
    bool lacks = field->walls[side] == OVL_WALL_UNTOUCHED && ghosts < depth;
    OVL_REQUIRE(!lacks || f < stencil->spec.stored,
                "%s reads the temporary %s %d behind the %s wall%s, but it has no wall there; "
                "give it one, such as a mirror or a constant",
                reader.text, name, depth, where, why);
    OVL_REQUIRE(!lacks,
                "%s may read %s up to %d behind the %s wall%s, but the field has %d ghosts "
                "there; give it a wider frame, or call ovl_field_set_walls",
                reader.text, name, depth, where, why, ghosts);
    return check_mirror(field, name, side, depth);
}

static ovl_status check_seam(const ovl_stencil *stencil, int f, int side) {
    ovl_sides halo = ovl_halos_of(stencil, f, 1);
    int a = side / 2, needs = ovl_on_side(&halo, side);
    int ghosts = ovl_on_side(&stencil->fields[f]->ghosts, side);
    const char *name = stencil->spec.fields[f].name;
    OVL_REQUIRE(
        !stencil->in_place[f] || !ovl_split_has_seams(&stencil->grid->split, a) || ghosts >= needs,
        "%s needs %d ghosts at seams on the %s side and has %d; the library cannot add any, "
        "as the array is wrapped or shared",
        name, needs, side_names[a][side % 2], ghosts);
    OVL_REQUIRE(ovl_grid_deepest(stencil->grid, a) >= needs,
                "the rule reads %s %d cells away on axis %d, but the thinnest tile has %" PRId64
                "; use fewer ranks along that axis, or a larger grid",
                name, needs, a, ovl_grid_deepest(stencil->grid, a));
    return OVL_OK;
}

/* The rule has put walls of its own where no read counts. */
static ovl_status check_side(const ovl_stencil *stencil, int f, int side) {
    const ovl_rule_field *field = &stencil->spec.fields[f];
    const ovl_stage *deepest = NULL;
    int depth = 0;
    for (const ovl_rule *rule = stencil->rule; rule; rule = rule->totals)
        for (const ovl_stage *stage = rule->stages; stage < rule->stages + rule->stage_count;
             stage++)
            for (int p = field->plane; p < field->plane + field->components; p++)
                if (rule->domain.walls[p][side] == stencil->fields[f]->walls[side] &&
                    ovl_on_side(&stage->ghosts[p], side) > depth) {
                    depth = ovl_on_side(&stage->ghosts[p], side);
                    deepest = stage;
                }
    if (!stencil->grid->split.periodic[side / 2] && deepest)
        OVL_TRY(check_wall(stencil, f, side, deepest, depth));
    return f < stencil->spec.stored ? check_seam(stencil, f, side) : OVL_OK;
}

static ovl_status check_field(const ovl_stencil *stencil, int f) {
    for (int side = 0; side < 2 * stencil->grid->split.axes; side++) {
        ovl_status status = check_side(stencil, f, side);
        if (status && stencil->rule->usage.fills_reach && !stencil->spec.reach_given)
            return OVL_FAIL(status, "%s. The text does not bound some offsets, so give its `reach`",
                            ovl_error_message());
        OVL_TRY(status);
    }
    for (int other = 0; f < stencil->spec.stored && other < ovl_min(f, stencil->spec.changing);
         other++)
        OVL_REQUIRE(ovl_field_view(stencil->fields[f]).data !=
                        ovl_field_view(stencil->fields[other]).data,
                    "the fields %s and %s are bound to the same array",
                    stencil->spec.fields[other].name, stencil->spec.fields[f].name);
    return OVL_OK;
}

static ovl_domain domain_of(const ovl_stencil *stencil) {
    const ovl_split *split = &stencil->grid->split;
    ovl_domain domain = {split->axes};
    for (int side = 0, a = 0; side < 2 * split->axes; a = ++side / 2) {
        domain.cells[a] = split->cells[a];
        domain.last_tile[a] = split->cells[a] - ovl_split_cut(split, a, split->layout[a] - 1);
        domain.periodic[a] = split->periodic[a];
        for (int p = 0; p < stencil->spec.plane_count; p++) {
            const ovl_field *field = stencil->fields[ovl_field_of(stencil, p)];
            domain.walls[p][side] = field->walls[side];
            domain.frameless[side] |= (uint32_t)!ovl_on_side(&field->ghosts, side) << p;
        }
    }
    for (const ovl_point_set *set = stencil->sets; set < stencil->sets + stencil->set_count;
         set++) {
        int plane = ovl_points_plane(stencil, set);
        *(set->kind == OVL_PROBES_OF ? &domain.probed : &domain.sourced) |= 1U << plane;
        domain.source_stages[plane] += set->stage;
    }
    for (int t = 0; t < stencil->spec.table_count; t++)
        domain.table_lengths[t] = ovl_table_length(stencil, t);
    const ovl_sweep_config *asked = &stencil->asked.config;
    domain.narrow = split->axes == 2 && asked->depth == 1 && asked->lane_cells == 1 &&
                    !stencil->spec.box_count && !stencil->spec.total_count;
    return domain;
}

/* Stages compute temporaries in the halo, so a tile must be as thick as the whole step reaches. */
static ovl_status check_axis(const ovl_stencil *stencil, int a) {
    const ovl_split *split = &stencil->grid->split;
    const ovl_rule *rule = stencil->rule;
    int64_t reach = ovl_max(rule->reach.lo[a], rule->reach.hi[a] + ovl_on_faces(rule->centring, a));
    OVL_REQUIRE(ovl_grid_deepest(stencil->grid, a) >= reach,
                "a step reaches %" PRId64 " cells on axis %d, but the thinnest tile has %" PRId64
                "; use fewer ranks along that axis, or a larger grid",
                reach, a, ovl_grid_deepest(stencil->grid, a));
    OVL_REQUIRE(!stencil->spec.box_count || !split->periodic[a] || split->cells[a] <= LONGEST_BOXED,
                "with boxes, a periodic axis may have at most 2^30 cells");
    return OVL_OK;
}

/* Its stages have names that the user does not know, so the rule as given has been checked first.
 */
static ovl_status split_weights(ovl_stencil *stencil, ovl_domain *domain) {
    ovl_rule_destroy(stencil->rule);
    stencil->rule = NULL;
    domain->source_stages[0] = 0;
    ovl_rule_spec split;
    ovl_status status = ovl_spec_split(&stencil->spec, &split);
    if (!status)
        status = ovl_rule_describe(&split, domain, &stencil->rule);
    for (int s = 0; s < split.stage_count; s++)
        free(split.stages[s].text);
    return status;
}

static ovl_status describe(ovl_stencil *stencil) {
    ovl_domain domain = domain_of(stencil);
    OVL_TRY(ovl_rule_describe(&stencil->spec, &domain, &stencil->rule));
    stencil->divided = stencil->rule->outside && stencil->rule->laps == 1 &&
                       ovl_boxes_share(stencil, 0) < DIVIDED_SHARE;
    for (int f = 0; f < stencil->spec.field_count; f++)
        OVL_TRY(check_field(stencil, f));
    for (int a = 0; a < domain.axes; a++)
        OVL_TRY(check_axis(stencil, a));
    bool splits = stencil->codegen->splits_weights && ovl_spec_can_split(&stencil->spec);
    return splits ? split_weights(stencil, &domain) : OVL_OK;
}

/* Binding an array is each rank's own affair, but all must treat a field alike. */
ovl_status ovl_stencil_describe_rule(ovl_stencil *stencil, bool *only_tiled) {
    const ovl_group *world = &stencil->grid->context->world;
    int count = stencil->spec.stored, found[OVL_MOST_FIELDS + 1] = {0};
    for (int f = 0; f < count; f++) {
        const ovl_field *field = stencil->fields[f];
        found[f] = ovl_field_is_pinned(field);
        for (int plane = 0; plane < ovl_field_planes(field); plane++) {
            ovl_view view = ovl_field_plane(field, plane);
            found[count] |= !stencil->codegen->is_fast_on(&view, stencil->grid->split.axes,
                                                          stencil->spec.fields[f].interleaved);
        }
    }
    OVL_TRY(ovl_group_reduce(world, found, count + 1, MPI_INT, MPI_MAX));
    for (int f = 0; f < count; f++)
        stencil->in_place[f] = found[f];
    *only_tiled = found[count];
    return ovl_group_agree(world, describe(stencil));
}
