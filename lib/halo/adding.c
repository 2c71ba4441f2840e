/* The unpack of a reverse exchange. Arriving parts overlap, so the tile is cut wherever one starts
 * or ends. Each block between the cuts then has one list of terms, which one move adds in order. */
#include "halo/halo.h"

#include <stdlib.h>

enum { MOST_CUTS = 6 }; /* an end, past a seam's values and past the depth, on both sides */

typedef struct {
    int64_t at[MOST_CUTS];
    int count;
} cuts;

static void add_cut(cuts *list, int64_t at) {
    int i = 0;
    while (i < list->count && list->at[i] < at)
        i++;
    if (i < list->count && list->at[i] == at)
        return;
    memmove(&list->at[i + 1], &list->at[i], (list->count++ - i) * sizeof at);
    list->at[i] = at;
}

/* A part that travelled upward came from a lower tile, so the tiles' order is the parts' reversed.
 * Every holder of a value on a seam sees the same terms in the same order. */
static void add_block(const ovl_halo *halo, int entry, int plane, const ovl_box *block,
                      ovl_view *terms, ovl_table *table) {
    ovl_view own = ovl_halo_field_view(halo, entry, plane);
    int count = 0, lower = 0;
    for (int i = halo->arriving.count - 1; i >= 0; i--) {
        const ovl_part *part = &halo->arriving.parts[i];
        if (part->entry != entry || !ovl_box_contains(&part->box, block))
            continue;
        lower += part->upward;
        terms[count++ + !part->upward] = ovl_halo_part_view(halo, part, plane);
    }
    terms[lower] = own;
    if (count)
        ovl_table_add(table, &own, terms, count + 1, block, halo->entries[entry].field->type);
}

static void add_entry(const ovl_halo *halo, int entry, ovl_view *terms, ovl_table *table) {
    cuts along[OVL_AXES] = {0};
    for (int i = 0; i < halo->arriving.count; i++) {
        const ovl_part *part = &halo->arriving.parts[i];
        for (int a = 0; a < OVL_AXES && part->entry == entry; a++) {
            add_cut(&along[a], part->box.lo[a]);
            add_cut(&along[a], part->box.hi[a]);
        }
    }
    ovl_box blocks = {.hi = {along[0].count - 1, along[1].count - 1, along[2].count - 1}};
    for (ovl_box index = {0}; ovl_box_next_piece(&blocks, 1, &index);) {
        ovl_box block;
        for (int a = 0; a < OVL_AXES; a++) {
            block.lo[a] = along[a].at[index.lo[a]];
            block.hi[a] = along[a].at[index.hi[a]];
        }
        for (int p = 0; p < ovl_field_planes(halo->entries[entry].field); p++)
            add_block(halo, entry, p, &block, terms, table);
    }
}

void ovl_halo_list_adding(const ovl_halo *halo, ovl_table *table) {
    ovl_view *terms = calloc(halo->arriving.count + 1, sizeof *terms);
    table->short_of_memory |= !terms;
    for (int e = 0; terms && e < halo->count; e++)
        add_entry(halo, e, terms, table);
    free(terms);
}
