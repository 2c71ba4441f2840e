#include "io/team.h"

static ovl_box enclose(ovl_box box, const ovl_box *other) {
    if (!ovl_box_cells(&box))
        return *other;
    for (int a = 0; a < OVL_AXES; a++) {
        box.lo[a] = ovl_min(box.lo[a], other->lo[a]);
        box.hi[a] = ovl_max(box.hi[a], other->hi[a]);
    }
    return box;
}

/* How many axes, from the first on, a team spans from end to end. */
static int count_spanned(const ovl_box *cells, int ranks, int axes, int64_t enough) {
    ovl_box whole = {0};
    int64_t thinnest[OVL_AXES] = {INT64_MAX, INT64_MAX, INT64_MAX};
    for (int r = 0; r < ranks; r++) {
        if (!ovl_box_cells(&cells[r]))
            continue;
        whole = enclose(whole, &cells[r]);
        for (int a = 0; a < OVL_AXES; a++)
            thinnest[a] = ovl_min(thinnest[a], ovl_box_length(&cells[r], a));
    }
    int64_t layer = 1;
    for (int a = 0; a < OVL_AXES; a++) {
        if (a == axes - 1 || layer * thinnest[a] >= enough)
            return a;
        layer *= ovl_box_length(&whole, a);
    }
    return OVL_AXES;
}

static bool are_in_line(const ovl_box *one, const ovl_box *other, int spanned) {
    for (int a = spanned; a < OVL_AXES; a++)
        if (one->lo[a] != other->lo[a] || one->hi[a] != other->hi[a])
            return false;
    return true;
}

/* Otherwise a slice that is just larger than a band would leave a sliver, always to one rank. */
static int64_t even_out(const ovl_box *region, int64_t most) {
    int64_t layer = 1;
    for (int a = 0; a < OVL_AXES; a++) {
        int64_t length = ovl_box_length(region, a);
        if (layer * length > most)
            return layer * ovl_piece_of(length, most / layer);
        layer *= length;
    }
    return layer;
}

ovl_team ovl_team_find(const ovl_box *cells, int ranks, int rank, int axes, int64_t band_cells,
                       ovl_member *members) {
    if (!ovl_box_cells(&cells[rank]))
        return (ovl_team){0};
    ovl_team team = {members};
    int spanned = count_spanned(cells, ranks, axes, band_cells / 2);
    for (int r = 0; r < ranks; r++) {
        if (!ovl_box_cells(&cells[r]) || !are_in_line(&cells[r], &cells[rank], spanned))
            continue;
        if (r == rank)
            team.me = team.size;
        members[team.size++] = (ovl_member){r, cells[r]};
        team.region = enclose(team.region, &cells[r]);
    }
    team.band_cells = even_out(&team.region, band_cells);
    return team;
}

/* A round's bands are adjacent, so that the members have like shares of their cells. */
bool ovl_team_next_round(ovl_team *team) {
    int bands = 0;
    for (int m = 0; m < team->size; m++) {
        team->finished =
            team->finished || !ovl_box_next_piece(&team->region, team->band_cells, &team->last);
        team->members[m].band = team->finished ? (ovl_box){0} : team->last;
        bands += !team->finished;
    }
    return bands > 0;
}
