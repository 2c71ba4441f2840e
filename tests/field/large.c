/* Indices and offsets past 32 bits. */
#include "../support/harness.h"

#include <stdlib.h>
#include <sys/mman.h>

/* Planning touches no cell, so on the CPU the array can be address space alone. */
TEST(ten_billion_cells_can_be_planned) {
    enum { SIZE = 100000 };
    int owner, px = world.ranks == 4 ? 2 : 1;
    ovl_grid *grid = new_grid(
        context, OVL_GRID(.periodic = {true, true}, .layout = {px}, .cells = {SIZE, SIZE}));
    ovl_grid_info tile = grid_info(grid);
    OK(ovl_grid_owner(grid, (int64_t[]){-1, -1, 0}, &owner));
    ck_assert_int_eq(owner, world.ranks - 1);
    if (world.device == OVL_DEVICE_CPU) {
        int64_t nx = tile.tile.hi[0] - tile.tile.lo[0], ny = tile.tile.hi[1] - tile.tile.lo[1];
        size_t bytes = (nx + 2) * (ny + 2) * sizeof(float);
        void *data = mmap(NULL, bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        ovl_field *field;
        OK(ovl_field_wrap(grid, OVL_FIELD(.type = OVL_F32, .ghosts = OVL_ALL_SIDES(1)), data,
                          &field));
        ovl_halo_entry star = {field, OVL_ALL_SIDES(1)};
        ovl_halo *halo = new_halo(OVL_HALO(.entries = &star, .count = 1));
        ovl_halo_info info = halo_info(halo);
        ck_assert_int_eq(info.bytes, world.ranks > 1 || world.loopback ? 8 * (nx + ny) : 0);
        ovl_halo_destroy(halo);
        ovl_field_destroy(field);
        munmap(data, bytes);
    }
    ovl_grid_destroy(grid);
}

enum { SIDE = 46341 }; /* its square is just past 2^31 */

static uint8_t code(int64_t x, int64_t y) {
    return (uint8_t)(1 + ((x + SIDE) % SIDE * 7 + (y + SIDE) % SIDE * 13) % 251);
}

/* Writes or checks the outermost line on each side of a box. */
static void visit_rim(ovl_field *field, const ovl_box *box, bool writing) {
    static uint8_t line[SIDE + 2];
    for (int side = 0; side < 4; side++) {
        int a = side / 2;
        ovl_box rim = *box;
        rim.lo[a] = side % 2 ? box->hi[a] - 1 : box->lo[a];
        rim.hi[a] = rim.lo[a] + 1;
        if (!writing)
            OK(ovl_field_read(field, &rim, line));
        for (int64_t i = 0; i < rim.hi[!a] - rim.lo[!a]; i++) {
            uint8_t wanted = code(rim.lo[0] + i * a, rim.lo[1] + i * !a);
            if (!writing && line[i] != wanted)
                ck_abort_msg("ghost %d of side %d is %d, not %d", (int)i, side, line[i], wanted);
            line[i] = wanted;
        }
        if (writing)
            OK(ovl_field_write(field, &rim, line));
    }
}

TEST(two_billion_bytes_are_exchanged_and_summed) {
    ovl_grid *grid = new_grid(context, OVL_GRID(.periodic = {true, true}, .cells = {SIDE, SIDE}));
    ovl_field *field = new_field(grid, OVL_FIELD(.type = OVL_U8, .ghosts = OVL_ALL_SIDES(1)));
    ovl_field_info info = field_info(field);
    visit_rim(field, &info.tile, true);
    ovl_halo *halo = new_halo(OVL_HALO(.fields = &field, .count = 1));
    OK(ovl_halo_exchange(halo, NULL));
    visit_rim(field, &info.stored, false);

    double wanted = 0;
    for (int64_t i = 0; i < SIDE; i++)
        wanted += code(i, SIDE - 1);
    ovl_quantity last_row = {OVL_SUM, {field}, .clip = &(ovl_box){{0, SIDE - 1}, {SIDE, SIDE}}};
    ck_assert(reduce_one(last_row) == wanted);
    ovl_halo_destroy(halo);
    ovl_field_destroy(field);
    ovl_grid_destroy(grid);
}

static double full_digit(const int64_t cell[OVL_AXES], int component, void *user) {
    return (cell[0] % 4 ? 1 : -1) * (0x1p53 - 1) * 0x1p17;
}

/* Enough terms for every thread of a large GPU to carry its digits more than once. */
TEST(long_sums_carry) {
    int64_t cells = world.device == OVL_DEVICE_GPU ? 1 << 28 : 1 << 22;
    ovl_grid *grid = new_grid(context, OVL_GRID(.cells = {cells}));
    ovl_field *field = new_field(grid, OVL_FIELD());
    OK(ovl_field_fill(field, full_digit, NULL));
    double sum = reduce_one((ovl_quantity){OVL_SUM, {field}});
    ck_assert(sum == (0x1p53 - 1) * 0x1p16 * (double)cells);
    ovl_field_destroy(field);
    ovl_grid_destroy(grid);
}
