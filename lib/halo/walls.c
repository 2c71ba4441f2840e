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
    if (r->constant)
        ovl_table_fill(&l->tables[OVL_WALLS], &to, &r->box, ovl_region_pattern(r, type));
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
