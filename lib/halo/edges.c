/* A kernel's interior is what neither reads a ghost that the exchange writes, nor has a cell that
 * the exchange reads. */
#include "halo/halo.h"

enum { WIDE_TILE = 1024, LINE_BYTES = 128 };

static bool is_zero(const ovl_sides *widths, int axes) {
    for (int a = 0; a < axes; a++)
        if (widths->lo[a] || widths->hi[a])
            return false;
    return true;
}

/* How many of the tile's cells next to a side are edges for one field's sake; -1 if that side does
 * not concern it, and 0 if only values on the side itself are. The checking mode trusts the reach
 * alone where it can, so that a wrong one shows. */
static int thickness(const ovl_halo *halo, const ovl_halo_entry *entry,
                     const ovl_kernel_config *kernel, int side, bool wall) {
    const ovl_field *field = entry->field;
    bool high = side % 2, inputs = kernel->role == OVL_INPUTS;
    bool ruled = field->walls[side] != OVL_WALL_UNTOUCHED,
         called = wall && inputs && halo->fill_walls;
    if (wall && !called && !(ruled && (inputs || halo->poisons)))
        return -1;
    const ovl_sides *depth = called ? &field->ghosts : &entry->depth;
    int faces = ovl_on_faces(field->centring, side / 2);
    int filled = ovl_on_side(depth, side), sent = ovl_on_side(depth, side ^ !wall);
    int cells = -1;
    if (filled || wall)
        cells = is_zero(&kernel->reach, field->grid->split.axes)
                    ? filled
                    : ovl_on_side(&kernel->reach, side) - (high && faces);
    bool skips_one = faces ? !high : wall && field->walls[side] == OVL_WALL_MIRROR_CELL;
    if (sent && (wall || !inputs || !halo->poisons))
        cells = (int)ovl_max(cells, sent + skips_one);
    return cells;
}

/* Where rows are aligned, a column is widened to whole warps, so that the interior's stay so. */
static bool keeps_alignment(const ovl_halo *halo) {
    const ovl_field *field = halo->entries[0].field;
    return !halo->poisons && ovl_box_length(&field->tile, 0) >= WIDE_TILE &&
           field->storage.stride[1] % LINE_BYTES == 0;
}

static ovl_box find_interior(const ovl_halo *halo, const ovl_kernel_config *kernel) {
    const ovl_grid *grid = halo->entries[0].field->grid;
    ovl_box interior = ovl_box_centre(grid->tile, kernel->centring);
    ovl_sides walls = ovl_grid_walls(grid, &(ovl_sides)OVL_ALL_SIDES(1));
    for (int side = 0; side < 2 * grid->split.axes; side++) {
        int64_t a = side / 2, cells = -1;
        bool wall = ovl_on_side(&walls, side);
        for (int e = 0; e < halo->count; e++)
            cells = ovl_max(cells, thickness(halo, &halo->entries[e], kernel, side, wall));
        if (cells < 0)
            continue;
        if (a == 0 && keeps_alignment(halo))
            cells = ovl_round_up(cells, halo->context->device.ops->warp_cells);
        if (side % 2)
            interior.hi[a] = grid->tile.hi[a] - cells;
        else
            interior.lo[a] = grid->tile.lo[a] + cells;
    }
    return interior;
}

ovl_division ovl_halo_divide(const ovl_halo *halo, const ovl_kernel_config *kernel) {
    const ovl_grid *grid = halo->entries[0].field->grid;
    ovl_sides grown = ovl_grid_seams(grid, &kernel->grow), layers;
    ovl_box tile = ovl_box_centre(grid->tile, kernel->centring);
    ovl_box whole = ovl_grid_clip(grid, ovl_box_grow(tile, &grown), kernel->clip);
    ovl_box interior = find_interior(halo, kernel);
    ovl_division division = {whole, ovl_box_clip(whole, &interior), {whole}, 1};
    if (!ovl_box_cells(&division.interior))
        return division;
    for (int a = 0; a < OVL_AXES; a++) {
        layers.lo[a] = (int)(division.interior.lo[a] - whole.lo[a]);
        layers.hi[a] = (int)(whole.hi[a] - division.interior.hi[a]);
    }
    division.edge_count = ovl_box_peel(&whole, &layers, division.edges);
    return division;
}
