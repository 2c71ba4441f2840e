/* Which boxes a user's kernel gets, what it sees in them, and what its failure does. */
#include "../support/exchange_model.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    ovl_box boxes[1 + SIDES];
    int count, failing; /* the call that fails, from 1 */
} record;

static int note_box(const ovl_box *box, void *stream, void *user) {
    record *r = user;
    ck_assert_int_gt(elements_in(box, 1), 0);
    ck_assert_int_lt(r->count, COUNT(r->boxes));
    r->boxes[r->count++] = *box;
    if (r->count != r->failing)
        return 0;
    ovl_error_set(OVL_ERR_DEVICE, "no luck");
    return 42;
}

static void expect_cover(const trial *t, const ovl_kernel_config *kernel, const record *r) {
    ovl_box wanted = t->tile.tile;
    int64_t cells = 0;
    for (int a = 0; a < t->tile.axes; a++) {
        wanted.lo[a] -= t->tile.walls.lo[a] ? 0 : kernel->grow.lo[a];
        wanted.hi[a] +=
            (t->tile.walls.hi[a] ? 0 : kernel->grow.hi[a]) + (kernel->centring >> a & 1);
    }
    for (place p = first_place(&wanted, 1); !p.done; next_place(&p)) {
        int visits = 0;
        for (int i = 0; i < r->count; i++)
            visits += is_inside(&r->boxes[i], p.cell);
        if (visits != (!kernel->clip || is_inside(kernel->clip, p.cell)))
            ck_abort_msg("cell (%d, %d) has %d visits", (int)p.cell[0], (int)p.cell[1], visits);
        cells += visits;
    }
    for (int i = 0; i < r->count; i++)
        cells -= elements_in(&r->boxes[i], 1);
    ck_assert_int_eq(cells, 0);
}

/* With inputs, the first of several boxes is the interior. */
static void expect_no_ghost_in_reach(const trial *t, const ovl_kernel_config *kernel,
                                     ovl_box read) {
    for (int a = 0; a < t->tile.axes; a++) {
        read.lo[a] -= kernel->reach.lo[a];
        read.hi[a] += kernel->reach.hi[a];
    }
    for (place p = first_place(&read, 1); !p.done; next_place(&p))
        if (is_filled(t, 0, p.cell))
            ck_abort_msg("the interior reaches the ghost (%d, %d)", (int)p.cell[0], (int)p.cell[1]);
}

static void check_cover(const exchange_case *c, ovl_kernel_config kernel) {
    trial t;
    OK(open_trial(&t, context, c, false));
    ovl_box clip = draw_box(&t.arrays[0].info.framed);
    for (int serial = 0; serial < 2; serial++) {
        record r = {0};
        kernel.launch = note_box;
        kernel.user = &r;
        kernel.clip = kernel.clip ? &clip : NULL;
        kernel.schedule = serial                      ? OVL_SCHEDULE_SERIAL
                          : kernel.role == OVL_INPUTS ? OVL_SCHEDULE_EXCHANGE_FIRST
                                                      : OVL_SCHEDULE_EDGES_FIRST;
        start_afresh(&t);
        OK(ovl_halo_overlap(t.halo, &kernel, NULL));
        expect_cover(&t, &kernel, &r);
        if (kernel.role == OVL_INPUTS && r.count > 1)
            expect_no_ghost_in_reach(&t, &kernel, r.boxes[0]);
        expect_state(&t, AFTER);
        ovl_halo_info info = halo_info(t.halo);
        ck_assert_int_eq(info.schedule, kernel.schedule);
    }
    close_trial(&t);
}

TEST(drawn_boxes_cover_each_cell_once) {
    draw_seed(1);
    for (int round = 0; round < rounds(150); round++) {
        int axes = 1 + round % 3;
        drawn_grid grid;
        draw_grid(&grid, axes, 2);
        ovl_field_config field = draw_field(axes, 2, false);
        exchange_case c = {grid.config, {{field, PADDED, field.ghosts, draw(0, 1)}}, 1};
        c.fields[0].walls[draw(0, SIDES - 1)] = OVL_WALL_COPY;
        ovl_kernel_config kernel = *OVL_KERNEL(.role = draw(OVL_INPUTS, OVL_OUTPUTS));
        kernel.centring = draw(0, (1 << axes) - 1);
        kernel.clip = draw(0, 1) ? &(ovl_box){0} : NULL;
        for (int a = 0; a < axes; a++) {
            kernel.reach.lo[a] = draw(0, 3);
            kernel.reach.hi[a] = draw(0, 3);
            kernel.grow.lo[a] = draw(0, kernel.role == OVL_INPUTS ? field.ghosts.lo[a] : 0);
            kernel.grow.hi[a] = draw(0, kernel.role == OVL_INPUTS ? field.ghosts.hi[a] : 0);
        }
        check_cover(&c, kernel);
    }
}

TEST(tiles_with_no_interior_and_wide_ones_are_covered_once) {
    for (int i = 0; i < 4; i++) {
        exchange_case c =
            plain_case(OVL_GRID(.periodic = {true, true}, .layout = {world.ranks % 2 ? 0 : 2},
                                .cells = {i / 2 ? 3301 : 3, 3}),
                       (ovl_sides)OVL_ALL_SIDES(1), true);
        c.fields[0].how = LIBRARYS;
        check_cover(&c, *OVL_KERNEL(.reach = OVL_ALL_SIDES(1), .role = i % 2));
    }
}

/* A kernel that runs on the host, and counts the poisoned values that it would read. */
typedef struct {
    const array *input;
    int reach, poisoned;
} reader;

static int read_around(const ovl_box *box, void *stream, void *user) {
    reader *r = user;
    double *values = (double *)read_array(r->input);
    ovl_box read = *box;
    read.lo[1] -= r->reach;
    read.hi[1] += r->reach;
    for (place p = first_place(&r->input->info.stored, 1); !p.done; next_place(&p))
        r->poisoned += is_inside(&read, p.cell) && isnan(values[p.index]);
    free(values);
    return 0;
}

TEST(the_checking_mode_shows_a_kernel_that_reaches_too_far) {
    setenv("OVERLAP_CHECK", "1", 1);
    ovl_context *checking = new_context(OVL_CONTEXT());
    unsetenv("OVERLAP_CHECK");
    exchange_case c = plain_case(
        OVL_GRID(.periodic = {false, true}, .layout = {1}, .cells = {5, 8L * world.ranks}),
        (ovl_sides)OVL_ALL_SIDES(2), false);
    trial t;
    OK(open_trial(&t, checking, &c, false));
    for (int declared = 1; declared <= 2; declared++) {
        reader r = {t.arrays, 2};
        OK(ovl_halo_overlap(
            t.halo, OVL_KERNEL(.launch = read_around, .user = &r, .reach = OVL_ALL_SIDES(declared)),
            NULL));
        ck_assert_int_eq(r.poisoned, declared == 1 ? 2 * 5 : 0);
        expect_state(&t, AFTER);
    }
    close_trial(&t);
    ovl_context_destroy(checking);
}

/* With outputs too, a kernel may read the wall ghosts that the last exchange left. */
TEST(the_checking_mode_spares_a_kernel_that_reads_mirrored_outputs) {
    ovl_context *checking = new_context(OVL_CONTEXT(.check = true));
    exchange_case c = plain_case(OVL_GRID(.layout = {1}, .cells = {5, 8L * world.ranks}),
                                 (ovl_sides)OVL_ALL_SIDES(1), false);
    c.fields[0].walls[2] = c.fields[0].walls[3] = OVL_WALL_COPY;
    trial t;
    OK(open_trial(&t, checking, &c, false));
    reader r = {t.arrays, 1};
    OK(ovl_halo_overlap(t.halo, OVL_KERNEL(.launch = read_around, .user = &r, .role = OVL_OUTPUTS),
                        NULL));
    ck_assert_int_eq(r.poisoned, 0);
    expect_state(&t, AFTER);
    close_trial(&t);
    ovl_context_destroy(checking);
}

/* The walls may be set while the interior is being written. */
TEST(the_interior_spares_the_cells_that_a_mirror_about_a_cell_shows) {
    exchange_case c = plain_case(OVL_GRID(.layout = {1}, .cells = {9, 8L * world.ranks}),
                                 (ovl_sides){{2}, {2}}, false);
    for (int side = 0; side < 2; side++) {
        c.fields[0].walls[side] = OVL_WALL_MIRROR_CELL;
        c.fields[0].values[side][0] = 1;
    }
    trial t;
    record r = {0};
    OK(open_trial(&t, context, &c, false));
    OK(ovl_halo_overlap(
        t.halo, OVL_KERNEL(.launch = note_box, .user = &r, .schedule = OVL_SCHEDULE_EXCHANGE_FIRST),
        NULL));
    ck_assert(r.boxes[0].lo[0] == 3 && r.boxes[0].hi[0] == 6);
    close_trial(&t);
}

static int note_walls(const ovl_sides *walls, void *stream, void *user) {
    ck_assert(walls->lo[1] && walls->hi[1] && !walls->lo[0] && !walls->hi[0]);
    return note_box(&(ovl_box){.hi = {1, 1, 1}}, stream, user);
}

TEST(cells_beside_a_wall_function_follow_it_though_the_plan_skips_that_axis) {
    exchange_case c = plain_case(
        OVL_GRID(.periodic = {true}, .layout = {world.ranks}, .cells = {8L * world.ranks, 9}),
        (ovl_sides)OVL_ALL_SIDES(2), false);
    trial t;
    record r = {0};
    OK(open_trial(&t, context, &c, false));
    ovl_halo *halo = new_halo(OVL_HALO(.entries = &(ovl_halo_entry){t.arrays[0].field, {{1}, {1}}},
                                       .count = 1, .fill_walls = note_walls, .user = &r));
    OK(ovl_halo_overlap(
        halo, OVL_KERNEL(.launch = note_box, .user = &r, .schedule = OVL_SCHEDULE_EXCHANGE_FIRST),
        NULL));
    ck_assert_int_eq(r.count, 6);
    ck_assert(r.boxes[0].lo[1] == 2 && r.boxes[0].hi[1] == 7);
    ck_assert_int_eq(elements_in(&r.boxes[1], 1), 1);
    ovl_halo_destroy(halo);
    close_trial(&t);
}

TEST(a_kernel_that_fails_on_one_rank_leaves_nobody_waiting) {
    exchange_case c =
        plain_case(OVL_GRID(.periodic = {true, true}, .layout = {0, 0, 1}, .cells = {30, 30, 3}),
                   (ovl_sides)OVL_ALL_SIDES(1), true);
    c.fields[0].walls[4] = OVL_WALL_COPY;
    trial t;
    OK(open_trial(&t, context, &c, false));
    for (int i = 0; i < 4; i++) {
        record r = {.failing = world.rank == 0 ? 1 + i / 2 : 0};
        ovl_kernel_config kernel =
            *OVL_KERNEL(.launch = note_box, .user = &r, .role = i % 2,
                        .schedule = i % 2 ? OVL_SCHEDULE_EDGES_FIRST : OVL_SCHEDULE_EXCHANGE_FIRST);
        start_afresh(&t);
        if (r.failing)
            REFUSED(ovl_halo_overlap(t.halo, &kernel, NULL), OVL_ERR_CALLBACK,
                    "returned 42: no luck");
        else
            OK(ovl_halo_overlap(t.halo, &kernel, NULL));
        ck_assert_int_eq(r.count, r.failing ? r.failing : i % 2 ? 5 : 6);
        expect_state(&t, AFTER);
    }
    close_trial(&t);
}
