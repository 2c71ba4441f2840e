/* The halos that a round needs, and margins for them in the fields. */
#include "field/budget.h"
#include "stencil/stencil.h"

_Static_assert((int)OVL_MOST_FIELDS <= (int)OVL_MOST_STENCIL_PLANES,
               "a field could not be deepened");

/* A round of several steps takes all fields over the same cone. If there are faces, passes take one
 * more index, which is a ghost to the fields at cell centres. */
static ovl_sides plane_cone_of(const ovl_rule *rule, int plane, int steps, bool all_alike) {
    ovl_sides halo = all_alike ? rule->reach : rule->needs[plane];
    for (int a = 0; a < OVL_AXES; a++) {
        halo.lo[a] *= steps;
        halo.hi[a] =
            halo.hi[a] * steps + ovl_on_faces(rule->centring & ~rule->fields[plane].centring, a);
    }
    return rule->totals
               ? ovl_sides_max(halo, all_alike ? &rule->totals->reach : &rule->totals->needs[plane])
               : halo;
}

static ovl_sides cone_of(const ovl_stencil *stencil, int f, int steps, bool all_alike) {
    const ovl_rule_field *field = &stencil->spec.fields[f];
    ovl_sides halo = {0};
    for (int c = 0; c < field->components; c++) {
        ovl_sides own = plane_cone_of(stencil->rule, field->plane + c, steps, all_alike);
        halo = ovl_sides_max(halo, &own);
    }
    return halo;
}

void ovl_halos_find_idle(const ovl_stencil *stencil, int f, int steps, ovl_idle_planes idle) {
    for (int c = 0; stencil->fields[f]->planar && c < stencil->fields[f]->components; c++) {
        ovl_sides own =
            plane_cone_of(stencil->rule, stencil->spec.fields[f].plane + c, steps, steps > 1);
        for (int side = 0; side < OVL_SIDES; side++)
            idle[side] |= (uint32_t)!ovl_on_side(&own, side) << c;
    }
}

ovl_sides ovl_halos_of(const ovl_stencil *stencil, int f, int steps) {
    return cone_of(stencil, f, steps, steps > 1);
}

/* Two time levels get the same margin, so that they can trade arrays. Sweeps read whole chunks, and
 * with stages they read more than they need. */
static ovl_sides margin_for(const ovl_stencil *stencil, int f) {
    const ovl_rule_field *field = &stencil->spec.fields[f];
    int steps = ovl_round_steps(stencil);
    ovl_sides margin = cone_of(stencil, field->role == OVL_REMEMBERS ? field->source : f, steps,
                               steps > 1 || stencil->rule->staged || stencil->rule->totals);
    margin = ovl_sides_max(margin, &stencil->plan.halos[f]);
    int chunk = stencil->codegen->grain(stencil->rule, 1).chunk;
    margin.lo[0] = (int)ovl_round_up(margin.lo[0], chunk);
    margin.hi[0] = (int)ovl_round_up(margin.hi[0] + ovl_on_faces(field->centring, 0), chunk);
    return margin;
}

static bool holds(const ovl_stencil *stencil, const ovl_field *field) {
    for (int f = 0; f < stencil->spec.stored; f++)
        if (stencil->fields[f] == field)
            return true;
    return false;
}

static ovl_status add_spares(ovl_stencil *stencil) {
    for (int f = 0; f < stencil->spec.changing; f++)
        OVL_TRY(ovl_field_add_spare(stencil->fields[f]));
    return OVL_OK;
}

/* The halos that hold a field that moves are made anew, and so are the graphs that hold those. */
static ovl_status move(ovl_field *field, const ovl_sides *margin) {
    ovl_context *context = field->grid->context;
    for (ovl_stencil *other = context->stencils; other; other = other->next)
        if (holds(other, field))
            ovl_graphs_drop(other);
    ovl_status status = ovl_group_agree(&context->world, ovl_field_deepen(field, margin));
    if (!status)
        field->asked_margin = *margin;
    else
        field->uneven = true;
    ovl_status followed = ovl_halo_follow(field);
    for (ovl_stencil *other = context->stencils; other; other = other->next) {
        if (!other->planned || other->lost || !holds(other, field))
            continue;
        if (!followed)
            followed = ovl_group_agree(&context->world, add_spares(other));
        if (!followed)
            followed = ovl_group_agree(&context->world, ovl_graphs_capture(other));
        other->lost = followed;
    }
    return status ? status : followed;
}

/* Whether a field must move on any rank, and with what margin. */
static bool must_move(const ovl_stencil *stencil, int f, ovl_sides *margin) {
    const ovl_field *field = stencil->fields[f];
    *margin = ovl_sides_max(margin_for(stencil, f), &field->asked_margin);
    bool grows = false;
    for (int side = 0; side < OVL_SIDES; side++)
        grows |= ovl_split_has_seams(&stencil->grid->split, side / 2) &&
                 ovl_on_side(margin, side) > ovl_on_side(&field->asked_margin, side);
    return grows && !stencil->in_place[f];
}

/* A field's two frames, and its messages both ways for so many steps. */
static double bytes_around(const ovl_stencil *stencil, int f, int steps) {
    const ovl_grid *grid = stencil->grid;
    const ovl_context *context = grid->context;
    bool on_device = ovl_context_sends_from_device(context);
    ovl_sides halo = ovl_halos_of(stencil, f, steps), sent = ovl_grid_seams(grid, &halo);
    for (int a = 0; a < OVL_AXES; a++)
        if (!on_device || !ovl_grid_sends_along(grid, a))
            sent.lo[a] = sent.hi[a] = 0;
    ovl_box all = ovl_box_grow(ovl_field_owned(stencil->fields[f], context->world.rank), &sent);
    int64_t around = ovl_box_cells(&all) - ovl_box_cells(&grid->tile);
    return 2 * (double)around * (double)ovl_field_cell_bytes(stencil->fields[f]);
}

static double extra_bytes(const ovl_stencil *stencil, int f) {
    ovl_rungs rungs = ovl_rungs_list(stencil);
    ovl_box held = ovl_field_owned(stencil->fields[f], stencil->grid->context->world.rank);
    double frames = 2.0 * (double)(ovl_box_cells(&held) - ovl_box_cells(&stencil->grid->tile)) *
                    (double)ovl_field_cell_bytes(stencil->fields[f]);
    double bytes = frames;
    bool mailboxes = stencil->grid->context->transport.peers; /* which rungs cannot share */
    for (int r = mailboxes ? 0 : rungs.count - 1; r < rungs.count; r++)
        bytes += bytes_around(stencil, f, rungs.steps[r]) - frames;
    return bytes;
}

/* The most that the plan adds at any time. A field that moves holds both arrays for a moment. */
static double plan_bytes(const ovl_stencil *stencil) {
    double moved = 0, peak = 0, later = ovl_points_bytes(stencil);
    for (int f = 0; f < stencil->spec.stored; f++) {
        const ovl_field *field = stencil->fields[f];
        double array = (double)field->storage.bytes, spare = (double)field->buffers[1].bytes;
        ovl_sides margin;
        ovl_storage deeper;
        if (must_move(stencil, f, &margin) && ovl_field_would_move(field, &margin, &deeper)) {
            moved += (double)deeper.bytes - spare;
            peak = fmax(peak, moved);
            moved -= array;
            array = (double)deeper.bytes;
            spare = 0;
        }
        later += (f < stencil->spec.changing ? array - spare : 0) + extra_bytes(stencil, f);
    }
    return fmax(peak, moved + later);
}

ovl_status ovl_halos_size(ovl_stencil *stencil) {
    ovl_context *context = stencil->grid->context;
    for (int f = 0; f < stencil->spec.stored; f++) {
        stencil->plan.halos[f] = ovl_halos_of(stencil, f, ovl_round_steps(stencil));
        OVL_REQUIRE(
            !stencil->fields[f]->captured || !must_move(stencil, f, &(ovl_sides){0}),
            "%s would have to move for its ghosts, but a graph holds a run with it; plan all "
            "its stencils before you capture one",
            stencil->spec.fields[f].name);
    }
    OVL_TRY(ovl_budget_check(context, "the stencil's plan, for second buffers, halos and probes,",
                             plan_bytes(stencil)));
    for (int f = 0; f < stencil->spec.stored; f++) {
        ovl_sides margin;
        if (must_move(stencil, f, &margin))
            OVL_TRY(move(stencil->fields[f], &margin));
    }
    return ovl_group_agree(&context->world, add_spares(stencil));
}
