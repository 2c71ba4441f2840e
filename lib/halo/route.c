/* Which boxes go to which rank. NCCL has no tags, so both ends list the boxes between them in one
 * order: by direction of travel, and then by field. Ghosts that are deeper than a periodic axis is
 * long come from the tile's own images, one for each lap round that axis. */
#include "halo/halo.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_DIRECTIONS = 1 << 16 };

typedef struct {
    int entry;
    int travel[OVL_AXES]; /* in tiles */
    bool upward;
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
        int travel = j->travel[a], faces = ovl_on_faces(field->centring, a);
        if (!travel)
            continue;
        int64_t seam = (travel > 0) == leaving ? cells->hi[a] : cells->lo[a];
        bool low =
            (travel > 0) != halo->reverse; /* the side of their tile that the ghosts are on */
        int64_t lap = field->grid->split.cells[a], skipped = (abs(travel) - 1) * lap;
        int64_t width = ovl_min((low ? entry->depth.lo[a] : entry->depth.hi[a]) - skipped, lap);
        int64_t shift = leaving == halo->reverse ? skipped : 0;
        int64_t shared = halo->reverse && skipped ? faces : 0; /* to a far tile, a ghost too */
        if (j->on_seam >> a & 1) {
            box.lo[a] = seam;
            box.hi[a] = seam + (skipped ? 0 : faces);
        } else if (width < 0) {
            box.hi[a] = box.lo[a];
        } else if (low) {
            box.lo[a] = seam - shift - width;
            box.hi[a] = seam - shift + shared;
        } else {
            box.lo[a] = seam + shift + faces - shared;
            box.hi[a] = seam + shift + faces + width;
        }
    }
    return box;
}

static void add_parts(ovl_halo *halo, const journey *j) {
    const ovl_grid *grid = halo->entries[0].field->grid;
    const ovl_split *split = &grid->split;
    int rank = halo->context->world.rank, back[OVL_AXES];
    const int *forth = j->travel;
    bool local = !halo->reverse && !halo->poisons;
    uint32_t idle = 0;
    for (int a = 0; a < OVL_AXES; a++) {
        back[a] = -forth[a];
        idle |= forth[a] && halo->arrays ? halo->idle[j->entry][2 * a + (forth[a] < 0)] : 0;
        local &= !forth[a] || !ovl_grid_sends_along(grid, a);
    }
    int to = ovl_split_neighbour(split, rank, forth), from = ovl_split_neighbour(split, rank, back);
    ovl_box leaves = box_of(halo, j, true), arrives = box_of(halo, j, false);
    local &= to == rank;
    if (!ovl_box_cells(&leaves) ||
        __builtin_popcount(idle) == ovl_field_planes(halo->entries[j->entry].field))
        return;
    if (to != OVL_NO_RANK)
        halo->leaving.parts[halo->leaving.count++] =
            (ovl_part){j->entry, leaves, to, j->upward, local, arrives, .idle = idle};
    if (from != OVL_NO_RANK && !local)
        halo->arriving.parts[halo->arriving.count++] =
            (ovl_part){j->entry, arrives, from, j->upward, .idle = idle};
}

static void add_journeys(ovl_halo *halo, journey j) {
    int travelled = 0;
    for (int a = 0; a < OVL_AXES; a++) {
        travelled |= (j.travel[a] != 0) << a;
        j.upward = j.travel[a] ? j.travel[a] > 0 : j.upward;
    }
    for (; travelled && j.on_seam < (halo->reverse ? 1 << OVL_AXES : 1); j.on_seam++) {
        int in_ghosts = travelled & ~j.on_seam;
        bool diagonal = in_ghosts & (in_ghosts - 1);
        if (!(j.on_seam & ~travelled) && (halo->entries[j.entry].corners || !diagonal))
            add_parts(halo, &j);
    }
}

/* In reverse, ghosts must stop short of the neighbour's far seam, which a third tile holds too. */
static ovl_status check_depth(const ovl_halo *halo, int e, ovl_box *travels) {
    const ovl_halo_entry *entry = &halo->entries[e];
    const ovl_grid *grid = entry->field->grid;
    for (int a = 0; a < OVL_AXES; a++) {
        int64_t deepest = ovl_max(entry->depth.lo[a], entry->depth.hi[a]);
        int64_t needed = deepest + (halo->reverse && ovl_on_faces(entry->field->centring, a));
        int64_t thinnest = ovl_grid_deepest(grid, a);
        OVL_REQUIRE(needed <= thinnest,
                    "field %d's ghosts are %" PRId64 " deep on axis %d and need tiles of %" PRId64
                    " cells, but the thinnest tile has %" PRId64 "%s; use larger tiles",
                    e, deepest, a, needed, thinnest,
                    needed > deepest ? " (in reverse, values on faces need one more)" : "");
        int64_t laps = grid->split.periodic[a] ? ovl_divide_up(needed, grid->split.cells[a]) : 1;
        travels->lo[a] = ovl_min(travels->lo[a], -laps);
        travels->hi[a] = 1 - travels->lo[a];
    }
    return OVL_OK;
}

ovl_status ovl_halo_list_parts(ovl_halo *halo) {
    ovl_box travels = {{-1, -1, -1}};
    for (int e = 0; e < halo->count; e++)
        OVL_TRY(check_depth(halo, e, &travels));
    double directions = 1, parts = halo->count;
    for (int a = 0; a < OVL_AXES; a++) {
        directions *= (double)ovl_box_length(&travels, a);
        parts *= (double)ovl_box_length(&travels, a) + (halo->reverse ? 2 : 0);
    }
    OVL_REQUIRE(directions <= MOST_DIRECTIONS,
                "the ghosts wrap round the grid too often: they hold %.0f images of it, where the "
                "limit is %d; use fewer ghosts along its thin axes",
                directions, MOST_DIRECTIONS);
    halo->leaving.parts = calloc((size_t)parts, sizeof(ovl_part));
    halo->arriving.parts = calloc((size_t)parts, sizeof(ovl_part));
    OVL_TRY(OVL_ALLOCATED(halo->leaving.parts && halo->arriving.parts));
    for (ovl_box at = {0}; ovl_box_next_piece(&travels, 1, &at);)
        for (int e = 0; e < halo->count; e++)
            add_journeys(halo, (journey){e, {(int)at.lo[0], (int)at.lo[1], (int)at.lo[2]}});
    return OVL_OK;
}
