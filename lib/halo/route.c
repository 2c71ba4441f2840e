/* Which boxes go to which rank. NCCL has no tags, so both ends list the boxes between them in one
 * order: by direction of travel, and then by field. */
#include "halo/halo.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_PARTS_A_FIELD = 5 * 5 * 5 };

typedef struct {
    int entry, direction;
    int on_seam; /* the set of axes along which it carries the values on the seam, not ghosts */
} journey;

/* One end of a journey, which lies beside the tile's low or high side on each axis of travel. Going
 * forward, ghosts arrive and cells leave; in reverse, ghosts leave and arrive in cells. */
static ovl_box box_of(const ovl_halo *halo, const journey *j, bool leaving) {
    const ovl_halo_entry *entry = &halo->entries[j->entry];
    const ovl_field *field = entry->field;
    const ovl_box *cells = &field->grid->tile;
    ovl_sides walls = ovl_grid_walls(field->grid, &entry->depth);
    ovl_box box = field->tile, stored = ovl_field_stored(field);
    if (entry->corners && !halo->reverse) /* wall ghosts travel with the cells beside them */
        box = ovl_box_clip(ovl_box_grow(box, &walls), &stored);
    for (int a = 0; a < OVL_AXES; a++) {
        int travel = ovl_direction_along(j->direction, a), faces = ovl_on_faces(field->centring, a);
        if (!travel)
            continue;
        int64_t seam = (travel > 0) == leaving ? cells->hi[a] : cells->lo[a];
        if (j->on_seam >> a & 1) {
            box.lo[a] = seam;
            box.hi[a] = seam + faces;
        } else if ((travel > 0) != halo->reverse) {
            box.lo[a] = seam - entry->depth.lo[a];
            box.hi[a] = seam;
        } else {
            box.lo[a] = seam + faces;
            box.hi[a] = seam + faces + entry->depth.hi[a];
        }
    }
    return box;
}

static void add_parts(ovl_halo *halo, const journey *j) {
    const ovl_grid *grid = halo->entries[0].field->grid;
    const ovl_split *split = &grid->split;
    int rank = halo->context->world.rank, forth[OVL_AXES], back[OVL_AXES];
    bool local = !halo->reverse && !halo->poisons;
    for (int a = 0; a < OVL_AXES; a++) {
        forth[a] = ovl_direction_along(j->direction, a);
        back[a] = -forth[a];
        local &= !forth[a] || !ovl_grid_sends_along(grid, a);
    }
    int to = ovl_split_neighbour(split, rank, forth), from = ovl_split_neighbour(split, rank, back);
    ovl_box leaves = box_of(halo, j, true), arrives = box_of(halo, j, false);
    local &= to == rank;
    if (!ovl_box_cells(&leaves))
        return;
    if (to != OVL_NO_RANK)
        halo->leaving.parts[halo->leaving.count++] =
            (ovl_part){j->entry, leaves, to, j->direction, local, arrives};
    if (from != OVL_NO_RANK && !local)
        halo->arriving.parts[halo->arriving.count++] =
            (ovl_part){j->entry, arrives, from, j->direction};
}

static void add_journeys(ovl_halo *halo, int entry, int direction) {
    int travelled = 0;
    for (int a = 0; a < OVL_AXES; a++)
        travelled |= (ovl_direction_along(direction, a) != 0) << a;
    for (int on_seam = 0; on_seam < (halo->reverse ? 1 << OVL_AXES : 1); on_seam++) {
        int in_ghosts = travelled & ~on_seam;
        bool diagonal = in_ghosts & (in_ghosts - 1);
        if (!(on_seam & ~travelled) && (halo->entries[entry].corners || !diagonal))
            add_parts(halo, &(journey){entry, direction, on_seam});
    }
}

/* In reverse, ghosts must stop short of the neighbour's far seam, which a third tile holds too. */
static ovl_status check_depth(const ovl_halo *halo, int e) {
    const ovl_halo_entry *entry = &halo->entries[e];
    for (int a = 0; a < OVL_AXES; a++) {
        int64_t deepest = ovl_max(entry->depth.lo[a], entry->depth.hi[a]);
        int64_t needed = deepest + (halo->reverse && ovl_on_faces(entry->field->centring, a));
        int64_t thinnest = ovl_split_thinnest(&entry->field->grid->split, a);
        OVL_REQUIRE(needed <= thinnest,
                    "field %d's ghosts are %" PRId64 " deep on axis %d and need tiles of %" PRId64
                    " cells, but the thinnest tile has %" PRId64 "%s; use larger tiles",
                    e, deepest, a, needed, thinnest,
                    needed > deepest ? " (in reverse, values on faces need one more)" : "");
    }
    return OVL_OK;
}

ovl_status ovl_halo_list_parts(ovl_halo *halo) {
    size_t most = (size_t)(halo->reverse ? MOST_PARTS_A_FIELD : OVL_DIRECTIONS) * halo->count;
    halo->leaving.parts = calloc(most, sizeof(ovl_part));
    halo->arriving.parts = calloc(most, sizeof(ovl_part));
    OVL_TRY(OVL_ALLOCATED(halo->leaving.parts && halo->arriving.parts));
    for (int e = 0; e < halo->count; e++)
        OVL_TRY(check_depth(halo, e));
    for (int direction = 0; direction < OVL_DIRECTIONS; direction++)
        for (int e = 0; e < halo->count && direction != OVL_NO_DIRECTION; e++)
            add_journeys(halo, e, direction);
    return OVL_OK;
}
