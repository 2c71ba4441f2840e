/* Grids and fields by themselves: owners, gather, scatter, checksums and rebinding. */
#include "../support/exchange_model.h"

#include <math.h>
#include <stdlib.h>

TEST(each_cell_has_the_owner_whose_tile_holds_it) {
    draw_seed(1);
    for (int round = 0; round < 12; round++) {
        drawn_grid drawn;
        ovl_box tiles[MOST_RANKS];
        draw_grid(&drawn, 1 + round % 3, 1);
        ovl_grid *grid = new_grid(context, &drawn.config);
        drawn_grid given = drawn;
        memset(drawn.cuts, 0, sizeof drawn.cuts); /* the grid has its own */
        ovl_grid_info info = grid_info(grid);
        gather_boxes(&info.tile, tiles);
        for (int a = 0, step = 1; a < info.axes; step *= info.layout[a++]) {
            int at = world.rank / step % info.layout[a];
            ck_assert(!given.config.cuts[a] || info.tile.lo[a] == given.cuts[a][at]);
            ck_assert_int_eq(info.walls.lo[a], !given.config.periodic[a] && at == 0);
            ck_assert_int_eq(info.walls.hi[a],
                             !given.config.periodic[a] && at == info.layout[a] - 1);
        }
        for (place p = first_place(&info.cells, 1); !p.done; next_place(&p)) {
            int owner = -1;
            if (ovl_grid_owner(grid, p.cell, &owner) || !is_inside(&tiles[owner], p.cell))
                ck_abort_msg("rank %d does not own cell %d", owner, (int)p.index);
        }
        ovl_grid_destroy(grid);
    }
}

static char *codes(const ovl_field_info *info, const ovl_box *box) {
    char *elements = calloc(elements_in(box, info->components) + 1, info->element_bytes);
    for (place p = first_place(box, info->components); !p.done; next_place(&p))
        element_of(info, code_of(0, p.cell, p.component), elements + p.index * info->element_bytes);
    return elements;
}

/* Zeros but for the box, whose values are with every rank that holds them. */
static void expect_scattered(const array *a, const ovl_box *box, const bool *periodic) {
    const ovl_field_info *info = &a->info;
    ovl_box held = held_box(info);
    char *wanted = calloc(elements_in(&info->stored, info->components), info->element_bytes);
    for (place p = first_place(&info->stored, info->components); !p.done; next_place(&p)) {
        place global = p;
        for (int d = 0; d < OVL_AXES; d++)
            global.cell[d] = periodic[d] ? p.cell[d] % info->cells.hi[d] : p.cell[d];
        if (is_inside(&held, p.cell) && is_inside(box, global.cell))
            element_of(info, code_of(0, global.cell, p.component),
                       wanted + p.index * info->element_bytes);
    }
    expect_elements(a, wanted);
    free(wanted);
}

static uint64_t serial_checksum(ovl_grid_config config, ovl_field_config shape, const ovl_box *box,
                                const char *values) {
    uint64_t checksum;
    memset(config.layout, 0, sizeof config.layout);
    memset(config.cuts, 0, sizeof config.cuts);
    shape.planar = !shape.planar;
    ovl_context *alone = new_context(OVL_CONTEXT(.comm = MPI_COMM_SELF, .device = OVL_DEVICE_CPU,
                                                 .transport = OVL_TRANSPORT_MPI));
    ovl_grid *grid = new_grid(alone, &config);
    ovl_field *field = new_field(grid, &shape);
    OK(ovl_field_write(field, box, values));
    OK(ovl_field_checksum(field, box, &checksum));
    ovl_field_destroy(field);
    ovl_grid_destroy(grid);
    ovl_context_destroy(alone);
    return checksum;
}

static void scatter_and_gather(const ovl_grid_config *config, ovl_field_config shape, bool whole) {
    ovl_grid *grid = new_grid(context, config);
    array a = open_array(grid, shape, draw(LIBRARYS, SHUFFLED));
    char *zeros = calloc(elements_in(&a.info.stored, a.info.components), a.info.element_bytes);
    write_array(&a, zeros);
    ovl_box box = whole ? a.info.cells : draw_box(&a.info.framed);
    size_t bytes = elements_in(&box, a.info.components) * a.info.element_bytes;
    char *values = codes(&a.info, &box), *gathered = malloc(bytes + 1);
    int from = draw(0, world.ranks - 1), to = draw(0, world.ranks - 1);
    OK(ovl_field_scatter(a.field, whole ? NULL : &box, from, world.rank == from ? values : NULL));
    expect_scattered(&a, &box, config->periodic);
    OK(ovl_field_gather(a.field, whole ? NULL : &box, to, world.rank == to ? gathered : NULL));
    ck_assert(world.rank != to || memcmp(gathered, values, bytes) == 0);

    uint64_t checksum;
    OK(ovl_field_checksum(a.field, whole ? NULL : &box, &checksum));
    ck_assert_uint_eq(checksum, serial_checksum(*config, shape, &box, values));
    values[bytes / 2] ^= 1;
    ck_assert(!bytes || checksum != serial_checksum(*config, shape, &box, values));
    free(zeros);
    free(values);
    free(gathered);
    close_array(&a);
    ovl_grid_destroy(grid);
}

TEST(drawn_fields_scatter_gather_and_hash_as_one_array) {
    draw_seed(2);
    for (int round = 0; round < rounds(36); round++) {
        drawn_grid grid;
        draw_grid(&grid, 1 + round % 3, 1);
        scatter_and_gather(&grid.config, draw_field(1 + round % 3, 2, false), draw(0, 1));
    }
}

TEST(tiles_larger_than_the_staging_memory_pass_whole) {
    draw_seed(3);
    scatter_and_gather(OVL_GRID(.layout = {1}, .cells = {301, 401L * world.ranks}),
                       *OVL_FIELD(.type = OVL_BYTES, .element_bytes = 36), true);
}

static uint64_t checksum_of_pair(ovl_type type, double first, double second) {
    double values[2];
    uint64_t checksum;
    put_element(values, 0, type, first);
    put_element(values, 1, type, second);
    ovl_grid *grid = new_grid(context_alone(), OVL_GRID(.cells = {2}));
    ovl_field *field = new_field(grid, OVL_FIELD(.type = type));
    OK(ovl_field_scatter(field, NULL, 0, values));
    OK(ovl_field_checksum(field, NULL, &checksum));
    ovl_field_destroy(field);
    ovl_grid_destroy(grid);
    return checksum;
}

TEST(a_checksum_tells_places_and_infinities_apart_but_not_nans) {
    for (ovl_type type = OVL_F64; type <= OVL_F32; type++) {
        ck_assert_uint_ne(checksum_of_pair(type, 1, 2), checksum_of_pair(type, 2, 1));
        uint64_t with_nan = checksum_of_pair(type, 1, NAN);
        ck_assert_uint_eq(checksum_of_pair(type, 1, -nan("0x4000000000001")), with_nan);
        ck_assert_uint_ne(checksum_of_pair(type, 1, INFINITY), with_nan);
        ck_assert_uint_ne(checksum_of_pair(type, 1, -INFINITY), with_nan);
    }
}

/* Rows travel as they lie; a halo of two is packed. */
TEST(an_exchange_keeps_the_array_that_was_bound_when_it_began) {
    for (int round = 0; round < 3; round++) {
        int wrap_x = round % 2, depth = 1 + round / 2;
        exchange_case c = plain_case(
            OVL_GRID(.periodic = {wrap_x, true}, .layout = {1}, .cells = {9, 4L * world.ranks}),
            (ovl_sides)OVL_ALL_SIDES(depth), false);
        c.fields[0].how = DENSE;
        trial first, second;
        OK(open_trial(&first, context, &c, false));
        OK(open_trial(&second, context, &c, false));
        start_afresh(&second);
        OK(ovl_halo_begin(first.halo, NULL));
        OK(ovl_field_rebind(first.arrays[0].field, second.arrays[0].info.data));
        OK(ovl_halo_end(first.halo, NULL));
        expect_state(&first, AFTER);
        expect_state(&second, BEFORE);
        start_afresh(&first);
        OK(ovl_halo_exchange(first.halo, NULL));
        expect_state(&first, BEFORE);
        expect_state(&second, AFTER);

        ovl_halo_info info = halo_info(first.halo);
        if (!round && world.ranks > 2 && (world.transport == OVL_TRANSPORT_NCCL || !world.gpus))
            ck_assert(info.direct && info.launches == 0 && info.messages == 2);
        close_trial(&first);
        close_trial(&second);
    }
}

static double seven(const int64_t cell[OVL_AXES], int component, void *user) {
    return 7;
}

TEST(a_reduction_takes_the_array_that_is_bound_at_each_run) {
    ovl_grid *grid = new_grid(context, OVL_GRID(.cells = {12, 9}));
    array zeros = open_array(grid, *OVL_FIELD(), LIBRARYS);
    array sevens = open_array(grid, *OVL_FIELD(), LIBRARYS);
    OK(ovl_field_fill(sevens.field, seven, NULL));
    ovl_quantity total = {OVL_SUM, {zeros.field}};
    ovl_reduction *reduction = new_reduction(total);
    for (int run = 0; run < 3; run++) {
        double sum;
        OK(ovl_field_rebind(zeros.field, run % 2 ? sevens.info.data : zeros.info.data));
        OK(ovl_reduction_run(reduction, &sum, NULL));
        ck_assert_double_eq(sum, run % 2 * 7 * 12 * 9);
    }
    ovl_reduction_destroy(reduction);
    close_array(&zeros);
    close_array(&sevens);
    ovl_grid_destroy(grid);
}

/* Returns where the field's array then is. */
static void *plan_a_stencil(ovl_grid *grid, ovl_field *field) {
    ovl_stencil *stencil = plan_for_u(
        grid, OVL_STENCIL(.rule = "u_next = u(-1, -1);", .reach = OVL_ALL_SIDES(1), .fuse = 3),
        field);
    ovl_stencil_destroy(stencil);
    return field_info(field).data;
}

TEST(a_lent_array_outlives_its_field_and_is_not_moved) {
    ovl_grid *grid = new_grid(context, OVL_GRID(.periodic = {true, true}, .cells = {400, 300}));
    ovl_field_config config = *OVL_FIELD(.ghosts = OVL_ALL_SIDES(1));
    array u = open_array(grid, config, LIBRARYS), v = open_array(grid, config, LIBRARYS);
    array deepened = open_array(grid, config, LIBRARYS);
    ck_assert_ptr_ne(plan_a_stencil(grid, deepened.field), deepened.info.data);
    BAD(ovl_field_rebind(deepened.field, v.info.data), "`data`");
    OK(ovl_field_fill(v.field, seven, NULL));
    OK(ovl_field_rebind(u.field, v.info.data));
    ck_assert_ptr_eq(plan_a_stencil(grid, v.field), v.info.data);
    OK(ovl_field_rebind(v.field, u.info.data));
    close_array(&v);
    close_array(&deepened);
    array zeros = open_array(grid, config, LIBRARYS); /* it would take the freed memory */

    ck_assert(reduce_one((ovl_quantity){OVL_MIN, {u.field}}) == 7);
    close_array(&zeros);
    close_array(&u);
    ovl_grid_destroy(grid);
}

/* The halves count their ranks backwards, and have grids of different shapes. */
TEST(contexts_on_sub_communicators_work_beside_the_whole) {
    MPI_Comm half;
    MPI_Comm_split(MPI_COMM_WORLD, world.rank % 2, -world.rank, &half);
    ovl_context *ours = new_context(OVL_CONTEXT(.comm = half));
    MPI_Comm_free(&half);
    exchange_case all = plain_case(OVL_GRID(.periodic = {true, true}, .cells = {12, 18}),
                                   (ovl_sides)OVL_ALL_SIDES(2), true),
                  some = all;
    some.grid.cells[0] += world.rank % 2;
    trial whole, part;
    OK(open_trial(&whole, context, &all, false));
    OK(open_trial(&part, ours, &some, false));
    OK(ovl_halo_begin(whole.halo, NULL));
    OK(ovl_halo_begin(part.halo, NULL));
    OK(ovl_halo_end(part.halo, NULL));
    OK(ovl_halo_end(whole.halo, NULL));
    expect_state(&whole, AFTER);
    expect_state(&part, AFTER);
    close_trial(&part);
    close_trial(&whole);
    ovl_context_destroy(ours);
}
