/* Whether the fields can serve the rule, and for how many steps in a pass and in a round. */
#include "stencil/stencil.h"

#include <inttypes.h>

enum { MOST_FUSED_REACH = 4 };

/* What deep halos may add to the buffers when the depth or the interval is automatic. */
#define SPARE_SHARE 0.08
#define SPARE_BYTES 64e6

static const char *const side_names[2][2] = {{"low x", "high x"}, {"low y", "high y"}};

static ovl_status check_side(const ovl_stencil *stencil, int m, int a, int side) {
    const ovl_split *split = &stencil->grid->split;
    const ovl_field *field = stencil->members[m].field;
    const ovl_traits *traits = &stencil->rule.spec.members[m];
    const char *name = stencil->rule.names[m], *where = side_names[a][side];
    int reads = traits->reads[a][side], needs = traits->needs[a][side];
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
        !stencil->members[m].in_place || !ovl_split_has_seams(&stencil->grid->split, a) ||
            ghosts >= needs,
        "%s needs %d ghosts at seams on the %s side and has %d; the library cannot add any, "
        "as the array is wrapped or shared",
        name, needs, where, ghosts);
    OVL_REQUIRE(ovl_grid_deepest(stencil->grid, a) >= needs,
                "the rule reads %s %d cells away on axis %d, but the thinnest tile has %" PRId64
                "; use fewer ranks along that axis, or a larger grid",
                name, needs, a, ovl_grid_deepest(stencil->grid, a));
    return OVL_OK;
}

static ovl_status check_member(const ovl_stencil *stencil, int m) {
    const ovl_rule *rule = &stencil->rule;
    for (int side = 0; side < 4; side++)
        OVL_TRY(check_side(stencil, m, side / 2, side % 2));
    for (int other = 0; other < m && other < rule->spec.changing; other++)
        OVL_REQUIRE(ovl_field_view(stencil->members[m].field).data !=
                        ovl_field_view(stencil->members[other].field).data,
                    "the fields %s and %s are bound to the same array", rule->names[other],
                    rule->names[m]);
    return OVL_OK;
}

static ovl_status scan(ovl_stencil *stencil) {
    ovl_rule *rule = &stencil->rule;
    bool mirrored[OVL_MOST_MEMBERS][2] = {0};
    for (int m = 0; m < rule->spec.count; m++)
        for (int side = 0; side < 4; side++)
            mirrored[m][side / 2] |= stencil->members[m].field->walls[side] == OVL_WALL_MIRROR;
    OVL_TRY(ovl_rule_spell_weights(rule));
    rule->spec.reflects = false;
    for (int side = 0; side < 4; side++)
        rule->spec.reflects |=
            !stencil->grid->split.periodic[side / 2] && !ovl_clear_is_fixed(stencil, side);
    OVL_TRY(ovl_rule_scan(rule, mirrored));
    rule->spec.thin = false;
    for (int side = 0; side < 4; side++)
        rule->spec.thin |= rule->spec.reflects && rule->spec.reach[side / 2][side % 2] >
                                                      stencil->grid->split.cells[side / 2];
    for (int m = 0; m < rule->spec.count; m++)
        OVL_TRY(check_member(stencil, m));
    return OVL_OK;
}

double ovl_depth_ghosts(const ovl_stencil *stencil, int steps) {
    const ovl_split *split = &stencil->grid->split;
    ovl_box largest = ovl_split_largest(split);
    double grown = 1;
    for (int a = 0; a < 2; a++) {
        int spread = ovl_sweep_spread(&stencil->rule.spec, a, steps);
        grown *=
            (double)(ovl_box_length(&largest, a) + (ovl_split_has_seams(split, a) ? spread : 0));
    }
    return grown - (double)ovl_box_cells(&largest);
}

/* Ghosts in all buffers, and as much again in messages. The same on all ranks. */
static bool halo_is_modest(const ovl_stencil *stencil, int steps) {
    const ovl_sweep_spec *spec = &stencil->rule.spec;
    ovl_box largest = ovl_split_largest(&stencil->grid->split);
    double cell_bytes = ovl_sweep_cell_bytes(spec, spec->count);
    return 2 * cell_bytes * ovl_depth_ghosts(stencil, steps) <=
           cell_bytes * (double)ovl_box_cells(&largest) * SPARE_SHARE + SPARE_BYTES;
}

/* The steps, up to `steps`, whose halo fits the tiles and the arrays that may not move. */
static int deepest(const ovl_stencil *stencil, int64_t steps) {
    const ovl_sweep_spec *spec = &stencil->rule.spec;
    for (int side = 0; side < 4; side++) {
        int a = side / 2, reach = spec->reach[a][side % 2];
        if (!reach || !ovl_split_has_seams(&stencil->grid->split, a))
            continue;
        steps = ovl_min(steps, ovl_split_thinnest(&stencil->grid->split, a) / reach);
        for (const ovl_member *m = stencil->members; m < stencil->members + spec->count; m++)
            if (m->in_place)
                steps = ovl_min(steps, ovl_on_side(&m->field->ghosts, side) / reach);
    }
    return (int)ovl_max(steps, 1);
}

int ovl_depth_most_interval(const ovl_stencil *stencil) {
    int depth = stencil->rule.spec.depth;
    if (ovl_depth_ghosts(stencil, 1) == 0)
        return 1;
    int most = deepest(stencil, (int64_t)OVL_MOST_INTERVAL * depth) / depth;
    while (!stencil->asked.pace.interval && most > 1 && !halo_is_modest(stencil, most * depth))
        most--;
    return most;
}

/* Binding an array is each rank's own affair, but all must treat a member alike. */
static ovl_status survey_arrays(ovl_stencil *stencil) {
    ovl_context *context = stencil->grid->context;
    ovl_sweep_spec *spec = &stencil->rule.spec;
    int found[OVL_MOST_MEMBERS + 1] = {0}, *awkward = &found[spec->count];
    for (int m = 0; m < spec->count; m++) {
        const ovl_field *field = stencil->members[m].field;
        ovl_view view = ovl_field_view(field);
        found[m] = ovl_field_is_pinned(field);
        *awkward |= !context->device.ops->sweeps->is_fast_on(&view);
    }
    OVL_TRY(ovl_group_reduce(&context->world, found, spec->count + 1, MPI_INT, MPI_MAX));
    for (int m = 0; m < spec->count; m++)
        stencil->members[m].in_place = found[m];
    spec->staged = *awkward;
    return OVL_OK;
}

/* Ranks may have different GPUs. All take the first one's forms, as deep as all can go. */
static ovl_status list_forms(ovl_stencil *stencil, ovl_sweep_spec limit, const ovl_box *tile,
                             ovl_forms *forms) {
    const ovl_context *context = stencil->grid->context;
    const ovl_sweep_ops *sweeps = context->device.ops->sweeps;
    sweeps->forms(&context->device, &limit, tile, true, forms->of);
    int possible[] = {forms->of->depth, -forms->of->depth};
    OVL_TRY(ovl_group_reduce(&context->world, possible, 2, MPI_INT, MPI_MIN));
    if (possible[0] != -possible[1])
        limit.depth = possible[0];
    forms->count =
        sweeps->forms(&context->device, &limit, tile, stencil->asked.form.depth, forms->of);
    return ovl_group_broadcast(&context->world, forms, sizeof *forms, 0);
}

ovl_status ovl_depth_survey(ovl_stencil *stencil, ovl_forms *forms) {
    const ovl_form *asked = &stencil->asked.form;
    OVL_TRY(survey_arrays(stencil));
    OVL_TRY(ovl_group_agree(&stencil->grid->context->world, scan(stencil)));
    ovl_sweep_spec limit = stencil->rule.spec;
    bool fuses = ovl_sweep_farthest(&limit) <= MOST_FUSED_REACH;
    limit.depth = fuses ? deepest(stencil, asked->depth ? asked->depth : OVL_MOST_STEPS) : 1;
    while (!asked->depth && limit.depth > 1 && !halo_is_modest(stencil, limit.depth))
        limit.depth--;
    limit.cells = asked->cells;
    limit.levels = asked->levels;
    ovl_box largest = ovl_split_largest(&stencil->grid->split);
    return list_forms(stencil, limit, &largest, forms);
}
