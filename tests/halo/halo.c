/* The life of a plan: long messages, several in flight, and a field that moves.
 *
 * Every cell gets a code of its field and position, and every ghost at a seam is poisoned. After an
 * exchange, every stored cell is compared with what it should hold. */
#include "../support/arrays.h"

#include <stdlib.h>

enum { POISON = -7, MOST_FIELDS = 3 };

typedef struct {
    ovl_grid_config config;
    ovl_grid *grid;
    ovl_grid_info info;
    ovl_field *fields[MOST_FIELDS];
    int count;
} setup;

typedef enum { POISONED, FACES_FILLED, ALL_FILLED } state;

static double expected(const setup *s, int f, const int64_t cell[OVL_AXES], state now) {
    int outside = 0, at_seam = 0;
    double code = f;
    for (int a = 0; a < OVL_AXES; a++) {
        int64_t cells = s->info.cells.hi[a], at = cell[a];
        bool beyond = at < s->info.tile.lo[a] || at >= s->info.tile.hi[a];
        outside += beyond;
        at_seam += beyond && (s->config.periodic[a] || (at >= 0 && at < cells));
        code = code * (double)(cells + 8) +
               (double)(s->config.periodic[a] ? (at + cells) % cells : at) + 4;
    }
    return !at_seam || now == ALL_FILLED || (now == FACES_FILLED && outside == 1) ? code : POISON;
}

/* Writes the poisoned state, or checks any other. */
static void visit(const setup *s, int f, state now) {
    ovl_field_info info = field_info(s->fields[f]);
    double *values = calloc(elements_in(&info.stored, 1), sizeof *values);
    OK(ovl_field_read(s->fields[f], &info.stored, values));
    for (place p = first_place(&info.stored, 1); !p.done; next_place(&p)) {
        double wanted = expected(s, f, p.cell, now), got = get_element(values, p.index, info.type);
        if (now != POISONED && got != wanted)
            ck_abort_msg("field %d, cell (%d, %d, %d) of %dx%d on %dx%d is %g, not %g", f,
                         (int)p.cell[0], (int)p.cell[1], (int)p.cell[2], (int)s->info.cells.hi[0],
                         (int)s->info.cells.hi[1], s->info.layout[0], s->info.layout[1], got,
                         wanted);
        put_element(values, p.index, info.type, wanted);
    }
    OK(ovl_field_write(s->fields[f], &info.stored, values));
    free(values);
}

static setup open_grid(const ovl_grid_config *config) {
    setup s = {*config, new_grid(context, config)};
    s.info = grid_info(s.grid);
    return s;
}

static void add_field(setup *s, ovl_type type, ovl_sides ghosts) {
    s->fields[s->count] = new_field(s->grid, OVL_FIELD(.type = type, .ghosts = ghosts));
    visit(s, s->count++, POISONED);
}

static void close_all(setup *s) {
    for (int f = 0; f < s->count; f++)
        ovl_field_destroy(s->fields[f]);
    ovl_grid_destroy(s->grid);
}

static void exchange_and_check(setup *s) {
    ovl_halo *halo = new_halo(OVL_HALO(.fields = s->fields, .count = s->count));
    OK(ovl_halo_begin(halo, NULL));
    OK(ovl_halo_end(halo, NULL));
    for (int f = 0; f < s->count; f++)
        visit(s, f, ALL_FILLED);
    ovl_halo_destroy(halo);
    close_all(s);
}

/* Larger than the staging memory, and than MPI sends eagerly. */
TEST(long_rows_travel_whole) {
    setup s = open_grid(
        OVL_GRID(.periodic = {false, true}, .layout = {1}, .cells = {600001, world.ranks}));
    add_field(&s, OVL_F64, (ovl_sides)OVL_ALL_SIDES(1));
    exchange_and_check(&s);
}

TEST(several_plans_can_be_in_flight) {
    setup s = open_grid(OVL_GRID(.periodic = {true, true}, .cells = {24, 18}));
    ovl_halo *halos[3];
    for (int f = 0; f < 3; f++) {
        add_field(&s, OVL_F32, (ovl_sides)OVL_ALL_SIDES(2));
        ovl_halo_entry star = {s.fields[f], OVL_ALL_SIDES(2)};
        halos[f] = new_halo(f ? OVL_HALO(.entries = &star, .count = 1)
                              : OVL_HALO(.fields = s.fields, .count = 1));
    }
    for (int f = 0; f < 3; f++)
        OK(ovl_halo_begin(halos[f], NULL));
    for (int f = 2; f >= 0; f--) {
        OK(ovl_halo_end(halos[f], NULL));
        visit(&s, f, f ? FACES_FILLED : ALL_FILLED);
        ovl_halo_destroy(halos[f]);
    }
    close_all(&s);
}

TEST(a_plan_follows_a_field_that_a_stencil_moves) {
    setup s = open_grid(OVL_GRID(.periodic = {true, false}, .cells = {24, 18}));
    add_field(&s, OVL_F64, (ovl_sides)OVL_ALL_SIDES(1));
    ovl_halo *halo = new_halo(OVL_HALO(.fields = s.fields, .count = 1));
    ovl_stencil *stencil = new_stencil(s.grid, OVL_STENCIL(.rule = "v_next = v(0, 0);", .fuse = 2));
    OK(ovl_stencil_evolve(stencil, "v", s.fields[0]));
    OK(ovl_stencil_plan(stencil));
    OK(ovl_stencil_run(stencil, OVL_RUN(.steps = 2), NULL));
    OK(ovl_halo_begin(halo, NULL));
    BAD(ovl_stencil_run(stencil, OVL_RUN(.steps = 1), NULL), "in an exchange");
    OK(ovl_halo_end(halo, NULL));
    visit(&s, 0, ALL_FILLED);
    ovl_stencil_destroy(stencil);
    ovl_halo_destroy(halo);
    close_all(&s);
}

TEST(begin_and_end_must_alternate) {
    setup s = open_grid(OVL_GRID(.periodic = {true}, .cells = {12}));
    add_field(&s, OVL_F32, (ovl_sides)OVL_ALL_SIDES(1));
    ovl_halo *halo = new_halo(OVL_HALO(.fields = s.fields, .count = 1));
    BAD(ovl_halo_end(halo, NULL), "begin one first");
    OK(ovl_halo_begin(halo, NULL));
    BAD(ovl_halo_begin(halo, NULL), "end it first");
    ovl_halo_destroy(halo); /* ends the exchange */
    visit(&s, 0, FACES_FILLED);
    close_all(&s);
}
