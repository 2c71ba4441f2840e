/* Cases that have broken other halo libraries. Each runs where its layout fits the ranks. The
 * program links the library's objects, so that the linker can count their calls. */
#include "../support/exchange_model.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
static int allocations, sends[MOST_RANKS];

#define COUNTED(type, name, parameters, arguments)                                                 \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters {                                                                \
        allocations++;                                                                             \
        return __real_##name arguments;                                                            \
    }
COUNTED(void *, malloc, (size_t bytes), (bytes))
COUNTED(void *, calloc, (size_t count, size_t bytes), (count, bytes))
COUNTED(void *, realloc, (void *old, size_t bytes), (old, bytes))
COUNTED(int, ovl_memory_allocate, (void *device, int where, size_t bytes, void *made),
        (device, where, bytes, made))

int __wrap_MPI_Isend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
                     MPI_Request *request) {
    sends[to]++;
    return PMPI_Isend(data, count, type, to, tag, comm, request);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void check_plain(const ovl_grid_config *grid, ovl_sides ghosts) {
    for (int corners = 0; corners < 2; corners++) {
        exchange_case c = plain_case(grid, ghosts, corners);
        check_exchanges(context, &c);
    }
}

/* On every layout of the ranks whose tiles are wide enough. */
static void check_torus(int64_t nx, int64_t ny, int width) {
    for (int px = 1; px <= world.ranks; px++)
        if (world.ranks % px == 0 && nx / px >= width && ny / (world.ranks / px) >= width)
            check_plain(OVL_GRID(.periodic = {true, true}, .layout = {px}, .cells = {nx, ny}),
                        (ovl_sides)OVL_ALL_SIDES(width));
}

/* With two ranks on a periodic axis both neighbours are one rank; with one, the rank itself. */
TEST(a_torus_of_one_or_two_tiles_an_axis_keeps_its_sides_apart) {
    check_torus(8, 6, 1);
    check_torus(8, 6, 2);
    check_torus(8, 8, 1);
}

TEST(periodic_corners_are_right_at_every_width) {
    for (int width = 1; width <= 4; width++)
        check_torus(16, 16, width);
}

TEST(sizes_that_do_not_divide_are_right_on_every_layout) {
    check_torus(13, 11, 1);
    check_torus(17, 19, 2);
}

TEST(a_width_counts_cells_on_its_own_side) {
    double read[8];
    ovl_context *alone = new_context(OVL_CONTEXT(.comm = MPI_COMM_SELF));
    ovl_grid *grid = new_grid(alone, OVL_GRID(.periodic = {true}, .cells = {4}));
    ovl_field *row = new_field(grid, OVL_FIELD(.ghosts = OVL_ALL_SIDES(2)));
    OK(ovl_field_scatter(row, NULL, 0, (double[]){3, 4, 5, 6}));
    ovl_halo *halo = new_halo(OVL_HALO(.fields = &row, .count = 1));
    OK(ovl_halo_exchange(halo, NULL));
    OK(ovl_field_read(row, &(ovl_box){{-2}, {6, 1, 1}}, read));
    for (int i = 0; i < COUNT(read); i++)
        ck_assert(read[i] == ((double[]){5, 6, 3, 4, 5, 6, 3, 4})[i]);
    ovl_halo_destroy(halo);
    ovl_field_destroy(row);
    ovl_grid_destroy(grid);
    ovl_context_destroy(alone);
    if (world.ranks == 4)
        check_plain(OVL_GRID(.periodic = {true, true}, .layout = {2, 2}, .cells = {12, 12}),
                    (ovl_sides){{1, 0}, {3, 2}});
}

TEST(a_halo_wider_than_a_tile_is_refused_on_all_ranks) {
    int px = world.ranks == 6 ? 3 : world.ranks;
    exchange_case c =
        plain_case(OVL_GRID(.layout = {px}, .cells = {10, 10}), (ovl_sides)OVL_ALL_SIDES(4), true);
    trial t;
    if (px <= 2) {
        check_exchanges(context, &c);
        return;
    }
    BAD(open_trial(&t, context, &c, false), "thinnest tile has");
    ck_assert_ptr_null(t.halo);
    expect_state(&t, BEFORE);
    close_trial(&t);
}

TEST(corners_where_a_mirror_meets_a_seam_are_defined) {
    int px = world.ranks % 2 ? 1 : world.ranks / 2;
    exchange_case c = plain_case(
        OVL_GRID(.periodic = {true}, .layout = {px}, .cells = {12, px > 1 ? 8 : 8L * world.ranks}),
        (ovl_sides)OVL_ALL_SIDES(2), true);
    for (int side = 2; side < 4; side++) {
        c.fields[0].walls[side] = OVL_WALL_MIRROR;
        c.fields[0].values[side][0] = 1;
    }
    check_exchanges(context, &c);
}

TEST(the_least_integer_wraps_where_its_wall_meets_a_negating_mirror) {
    exchange_case c = plain_case(OVL_GRID(.layout = {1}, .cells = {5, 3L * world.ranks}),
                                 (ovl_sides)OVL_ALL_SIDES(1), true);
    c.fields[0].config.type = OVL_I32;
    for (int side = 0; side < 4; side++) {
        c.fields[0].walls[side] = side < 2 ? OVL_WALL_CONSTANT : OVL_WALL_MIRROR;
        c.fields[0].values[side][0] = side < 2 ? INT32_MIN : -1;
    }
    check_exchanges(context, &c);
}

TEST(the_extra_line_of_face_and_node_fields_has_ghosts) {
    for (int periodic = 0; periodic < 2; periodic++) {
        exchange_case c = plain_case(OVL_GRID(.periodic = {periodic, periodic},
                                              .layout = {world.ranks == 4 ? 2 : 0},
                                              .cells = {world.ranks > 7 ? 9 : 7, 5}),
                                     (ovl_sides)OVL_ALL_SIDES(1), true);
        for (; c.count < 4; c.count++) {
            c.fields[c.count] = c.fields[0];
            c.fields[c.count].config.centring =
                (int[]){OVL_X_FACE, OVL_Y_FACE, OVL_NODE}[c.count - 1];
        }
        check_exchanges(context, &c);
    }
}

TEST(flat_grids_find_a_layout) {
    ovl_grid *grid;
    check_plain(OVL_GRID(.periodic = {true, true}, .cells = {64, 1}), (ovl_sides)OVL_ALL_SIDES(1));
    check_plain(OVL_GRID(.periodic = {true, true}, .cells = {1, 64}), (ovl_sides)OVL_ALL_SIDES(1));
    if (world.ranks > 1)
        BAD(ovl_grid_create(context, OVL_GRID(.cells = {1, 1}), &grid), "no layout");
}

TEST(sixteen_mixed_fields_are_one_message_a_peer_with_no_allocation) {
    exchange_case c = {*OVL_GRID(.periodic = {true, true}, .cells = {36, 27}), .count = 16};
    draw_seed(1);
    for (int f = 0; f < c.count; f++) {
        ovl_field_config config = draw_field(2, 3, false);
        c.fields[f] = (field_case){config, draw(LIBRARYS, SHUFFLED), config.ghosts, f % 2};
    }
    trial t;
    OK(open_trial(&t, context, &c, false));
    ovl_halo_info info = halo_info(t.halo);
    ck_assert_int_gt(allocations, 0);
    allocations = 0;
    memset(sends, 0, sizeof sends);
    ovl_status status = ovl_halo_begin(t.halo, NULL) | ovl_halo_end(t.halo, NULL);
    int allocated = allocations, messages = 0;
    OK(status);
    ck_assert_int_eq(allocated, 0);
    for (int rank = 0; rank < world.ranks; messages += sends[rank++])
        ck_assert_int_le(sends[rank], 1);
    ck_assert_int_eq(messages, world.transport == OVL_TRANSPORT_MPI ? info.peers : 0);
    ck_assert_int_eq(info.messages, info.peers);
    ck_assert_int_eq(info.launches, info.peers && world.transport != OVL_TRANSPORT_PEER ? 2 : 1);
    expect_state(&t, AFTER);
    close_trial(&t);
}
