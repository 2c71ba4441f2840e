/* The moves that set wall ghosts, and those that poison ghosts in the checking mode. */
#include "field/ghosts.h"
#include "halo/halo.h"

#include <stdio.h>

typedef struct {
    const ovl_halo *halo;
    int entry;
    ovl_table *tables;
} listing;

static ovl_status list_region(const ovl_region *r, int component, void *user) {
    const listing *l = user;
    const ovl_halo_entry *entry = &l->halo->entries[l->entry];
    ovl_type type = entry->field->type;
    ovl_view to = ovl_field_component(entry->field, component), from = r->from;
    to.base = from.base = 1 + l->entry;
    if (l->halo->poisons && (r->at_seam || r->ruled))
        ovl_table_fill(&l->tables[OVL_POISON], &to, &r->box, UINT64_MAX);
    if (!r->ruled || (r->turns > 1 && !entry->corners))
        return OVL_OK;
    OVL_REQUIRE(r->constant || !r->at_seam || !r->past_depth,
                "field %d's corners mirror the frame at the other end of a thin axis, from beyond "
                "the plan's depth there; give that side the frame's full depth",
                l->entry);
    if (r->constant)
        ovl_table_fill(&l->tables[OVL_WALLS], &to, &r->box, ovl_region_pattern(r, type));
    else if (r->linear)
        ovl_table_linear(&l->tables[OVL_WALLS], &to, &from, &r->box, type, &r->map);
    else if (r->value < 0)
        ovl_table_negate(&l->tables[OVL_WALLS], &to, &from, &r->box, type);
    else
        ovl_table_copy(&l->tables[OVL_WALLS], &to, &from, &r->box);
    return OVL_OK;
}

ovl_status ovl_halo_list_walls(const ovl_halo *halo, ovl_table tables[OVL_STAGES]) {
    for (int e = 0; e < halo->count; e++) {
        const ovl_halo_entry *entry = &halo->entries[e];
        char name[32];
        snprintf(name, sizeof name, "field %d", e);
        if (entry->field->wall_values || halo->poisons)
            OVL_TRY(ovl_ghosts_walk(entry->field, name, &entry->depth, list_region,
                                    &(listing){halo, e, tables}));
    }
    return OVL_OK;
}

/* The table is rewritten where it lies, since the user's graphs hold its address. */
static ovl_status renew_numbers(ovl_halo *halo) {
    ovl_table tables[OVL_STAGES] = {0};
    OVL_TRY(ovl_context_settle(halo->context));
    ovl_status status = ovl_halo_list_walls(halo, tables);
    if (!status)
        status = ovl_table_upload(&tables[OVL_WALLS], halo->context, &halo->stages[OVL_WALLS]);
    for (int stage = 0; stage < OVL_STAGES; stage++)
        ovl_table_free(&tables[stage]);
    return status;
}

ovl_status ovl_field_set_walls(ovl_field *field, int sides, ovl_wall wall, const double *values) {
    OVL_NOT_NULL(field);
    OVL_TRY(ovl_field_note_walls(field, sides, wall, values));
    ovl_context *context = field->grid->context;
    ovl_status status = OVL_OK;
    for (ovl_halo *halo = context->halos; halo && !status; halo = halo->next)
        if (halo->stages[OVL_WALLS].count && ovl_halo_holds(halo, field))
            status = renew_numbers(halo);
    return field->halos ? ovl_group_agree(&context->world, status) : status;
}
