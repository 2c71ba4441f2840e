#include "grid/split.h"

#include <inttypes.h>
#include <math.h>

#define MOST_CELLS 0x1p48

enum { THICK_ENOUGH = 16 }; /* no rule reads further */

static ovl_status read_cells(const ovl_grid_config *config, ovl_split *split) {
    *split = (ovl_split){0};
    double total = 1;
    for (int a = 0; a < OVL_AXES; a++) {
        bool absent = a > 0 && config->cells[a] == 0;
        OVL_REQUIRE(absent || config->cells[a] > 0,
                    "`cells[%d]` is %" PRId64 "; it must be positive", a, config->cells[a]);
        OVL_REQUIRE(absent || split->axes == a, "`cells[%d]` is 0, but a later axis has cells",
                    a - 1);
        OVL_REQUIRE(config->layout[a] >= 0, "`layout[%d]` is negative", a);
        split->axes += !absent;
        split->cells[a] = absent ? 1 : config->cells[a];
        split->periodic[a] = !absent && config->periodic[a];
        total *= (double)split->cells[a];
    }
    OVL_REQUIRE(total <= MOST_CELLS, "the grid is too large: %.3g cells, where the limit is 2^48",
                total);
    return OVL_OK;
}

static ovl_status read_cuts(const ovl_grid_config *config, ovl_split *split) {
    for (int a = 0; a < OVL_AXES; a++) {
        const int64_t *cuts = split->cuts[a] = config->cuts[a];
        int tiles = config->layout[a];
        if (!cuts)
            continue;
        OVL_REQUIRE(tiles, "`cuts[%d]` needs `layout[%d]`, the number of tiles that it makes", a,
                    a);
        OVL_REQUIRE(cuts[0] == 0 && cuts[tiles] == split->cells[a],
                    "`cuts[%d]` must be %d indices from 0 to %" PRId64, a, tiles + 1,
                    split->cells[a]);
        for (int i = 0; i < tiles; i++)
            OVL_REQUIRE(cuts[i] < cuts[i + 1], "`cuts[%d]` leaves tile %d without cells", a, i);
    }
    return OVL_OK;
}

/* The cells that the busiest rank receives, by their weights. */
static double halo_cost(const ovl_split *split, const int layout[OVL_AXES],
                        ovl_halo_weights weights) {
    double cost = 0;
    for (int a = 0; a < OVL_AXES; a++) {
        if (layout[a] > split->cells[a])
            return INFINITY;
        double face = a == 0 ? weights.column : 1;
        for (int b = 0; b < OVL_AXES; b++)
            face *= b == a ? 1 : (double)ovl_divide_up(split->cells[b], layout[b]);
        cost += face * (layout[a] == 1 ? 0 : layout[a] == 2 && !split->periodic[a] ? 1 : 2);
    }
    return cost * (layout[0] > 1 ? weights.packed : 1);
}

/* Where a layout cuts, its tiles bound the depth of halos. */
static int64_t room_for_ghosts(const ovl_split *split, const int layout[OVL_AXES]) {
    int64_t room = THICK_ENOUGH;
    for (int a = 0; a < OVL_AXES; a++)
        if (layout[a] > 1)
            room = ovl_min(room, split->cells[a] / layout[a]);
    return room;
}

static bool obeys(const int layout[OVL_AXES], const int wanted[OVL_AXES]) {
    for (int a = 0; a < OVL_AXES; a++)
        if (wanted[a] && wanted[a] != layout[a])
            return false;
    return true;
}

static ovl_status refuse(const ovl_split *split, const int wanted[OVL_AXES], int ranks) {
    double product = 1;
    bool complete = true;
    for (int a = 0; a < OVL_AXES; a++) {
        OVL_REQUIRE(wanted[a] <= split->cells[a],
                    "the layout puts %d ranks along axis %c, which has only %" PRId64
                    " updated cells",
                    wanted[a], 'x' + a, split->cells[a]);
        product *= wanted[a] ? wanted[a] : 1;
        complete &= wanted[a] || a >= split->axes;
    }
    OVL_REQUIRE(!complete, "the layout needs %.0f ranks, but there are %d", product, ranks);
    ovl_box whole = ovl_split_whole(split);
    return OVL_FAIL(OVL_ERR_ARGUMENT,
                    "no layout gives each of %d ranks a tile of this grid of %" PRId64
                    " updated cells; use a larger size or another number of ranks",
                    ranks, ovl_box_cells(&whole));
}

ovl_status ovl_split_plan(const ovl_grid_config *config, int ranks, ovl_halo_weights weights,
                          ovl_split *split) {
    OVL_TRY(read_cells(config, split));
    weights = split->axes == 2 ? weights : OVL_USUAL_WEIGHTS;
    double best = INFINITY;
    int64_t most_room = 0;
    for (int px = 1; px <= ranks; px++) { /* ties go to the first found: slabs */
        for (int py = 1; ranks % px == 0 && py <= ranks / px; py++) {
            int layout[OVL_AXES] = {px, py, ranks / px / py};
            if (ranks / px % py || !obeys(layout, config->layout))
                continue;
            double cost = halo_cost(split, layout, weights);
            int64_t room = room_for_ghosts(split, layout);
            if (room < most_room || (room == most_room && cost >= best))
                continue;
            best = cost;
            most_room = room;
            for (int a = 0; a < OVL_AXES; a++)
                split->layout[a] = layout[a];
        }
    }
    return isfinite(best) ? read_cuts(config, split) : refuse(split, config->layout, ranks);
}

ovl_box ovl_split_whole(const ovl_split *split) {
    return (ovl_box){.hi = {split->cells[0], split->cells[1], split->cells[2]}};
}

static int place(const ovl_split *split, int rank, int axis) {
    for (int a = 0; a < axis; a++)
        rank /= split->layout[a];
    return rank % split->layout[axis];
}

int64_t ovl_split_cut(const ovl_split *split, int axis, int place) {
    if (split->cuts[axis])
        return split->cuts[axis][place];
    int64_t cells = split->cells[axis], tiles = split->layout[axis];
    return cells / tiles * place + ovl_min(place, cells % tiles);
}

ovl_box ovl_split_tile(const ovl_split *split, int rank) {
    ovl_box tile;
    for (int a = 0; a < OVL_AXES; a++) {
        tile.lo[a] = ovl_split_cut(split, a, place(split, rank, a));
        tile.hi[a] = ovl_split_cut(split, a, place(split, rank, a) + 1);
    }
    return tile;
}

int ovl_split_owner(const ovl_split *split, const int64_t cell[OVL_AXES]) {
    int owner = 0;
    for (int a = split->axes - 1; a >= 0; a--) {
        int64_t cells = split->cells[a];
        int64_t at = split->periodic[a] ? (cell[a] % cells + cells) % cells : cell[a];
        if (at < 0 || at >= cells)
            return OVL_NO_RANK;
        int first = 0;
        for (int past = split->layout[a]; past - first > 1;) {
            int middle = (first + past) / 2;
            *(ovl_split_cut(split, a, middle) <= at ? &first : &past) = middle;
        }
        owner = owner * split->layout[a] + first;
    }
    return owner;
}

static int64_t thickness(const ovl_split *split, int axis, int place) {
    return ovl_split_cut(split, axis, place + 1) - ovl_split_cut(split, axis, place);
}

ovl_box ovl_split_largest(const ovl_split *split) {
    ovl_box largest = {0};
    for (int a = 0; a < OVL_AXES; a++)
        for (int at = 0; at < split->layout[a]; at++)
            largest.hi[a] = ovl_max(largest.hi[a], thickness(split, a, at));
    return largest;
}

int ovl_split_neighbour(const ovl_split *split, int rank, const int direction[OVL_AXES]) {
    int neighbour = 0;
    for (int a = OVL_AXES - 1; a >= 0; a--) {
        int count = split->layout[a], at = place(split, rank, a) + direction[a];
        if (!split->periodic[a] && (at < 0 || at >= count))
            return OVL_NO_RANK;
        neighbour = neighbour * count + (at + count) % count;
    }
    return neighbour;
}

static ovl_sides select_sides(const ovl_split *split, int rank, const ovl_sides *widths,
                              bool walls) {
    ovl_sides chosen = {0};
    for (int a = 0; a < split->axes; a++) {
        int at = place(split, rank, a);
        if ((!split->periodic[a] && at == 0) == walls)
            chosen.lo[a] = widths->lo[a];
        if ((!split->periodic[a] && at == split->layout[a] - 1) == walls)
            chosen.hi[a] = widths->hi[a];
    }
    return chosen;
}

ovl_sides ovl_split_walls(const ovl_split *split, int rank, const ovl_sides *widths) {
    return select_sides(split, rank, widths, true);
}

ovl_sides ovl_split_seams(const ovl_split *split, int rank, const ovl_sides *widths) {
    return select_sides(split, rank, widths, false);
}

int64_t ovl_split_thinnest(const ovl_split *split, int axis) {
    bool seam = split->periodic[axis] || split->layout[axis] > 1;
    int64_t thinnest = INT64_MAX;
    for (int at = 0; seam && at < split->layout[axis]; at++)
        thinnest = ovl_min(thinnest, thickness(split, axis, at));
    return thinnest;
}
