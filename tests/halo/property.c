/* Draws dimensions, sizes, layouts, cuts, types, centring, strides, widths, depths and walls. */
#include "../support/exchange_model.h"

#include <stdlib.h>

enum { FARTHEST = 5 }; /* that a ghost may lie, in tiles */

/* On a short axis, some kinds would be refused. */
static ovl_wall draw_kind(ovl_type type, const ovl_grid_config *grid, int a, int widest) {
    ovl_wall wall = draw(OVL_WALL_UNTOUCHED, OVL_WALL_LINEAR);
    bool is_real = type == OVL_F64 || type == OVL_F32, is_long = grid->cells[a] > widest;
    if (wall == OVL_WALL_LINEAR && !(is_real && is_long))
        wall = OVL_WALL_MIRROR_CELL;
    return wall == OVL_WALL_MIRROR_CELL && grid->cells[a] == 1 ? OVL_WALL_MIRROR : wall;
}

static void draw_walls(field_case *f, const ovl_grid_config *grid, int widest) {
    ovl_type type = f->config.type;
    for (int side = 0; side < SIDES; side++) {
        ovl_wall wall = f->walls[side] = draw_kind(type, grid, side / 2, widest);
        for (int c = 0; c < MOST_COMPONENTS; c++) {
            f->values[side][c] = wall == OVL_WALL_CONSTANT ? (type == OVL_BYTES ? 0 : draw(0, 9))
                                 : wall == OVL_WALL_LINEAR
                                     ? draw(-20, 20) / 7.0
                                     : ((type < OVL_U8 || type == OVL_I64) && draw(0, 1) ? -1 : 1);
            f->addends[side][c] = draw(-9, 9) / 3.0;
        }
    }
}

static void draw_case(exchange_case *c, drawn_grid *grid, int round, bool reverse) {
    int axes = (int[]){2, 3, 2, 1}[round % 4], widest = draw(1, axes == 3 ? 2 : 4);
    draw_grid(grid, axes, widest + 1);
    for (int a = 0; a < axes; a++) {
        if (grid->config.layout[a] == 1 && !draw(0, 2)) { /* thinner than the ghosts */
            grid->config.cells[a] = draw(1, widest);
            grid->config.cuts[a] = NULL;
        }
    }
    *c = (exchange_case){grid->config, .count = draw(0, 2) ? draw(1, 4) : 1};
    for (field_case *f = c->fields; f < c->fields + c->count; f++) {
        f->config = draw_field(axes, widest, reverse);
        f->how = draw(LIBRARYS, SHUFFLED);
        f->depth = f->config.ghosts;
        f->corners = draw(0, 1);
        for (int a = 0; a < axes && draw(0, 1); a++) {
            f->depth.lo[a] = draw(0, f->depth.lo[a]);
            f->depth.hi[a] = draw(0, f->depth.hi[a]);
        }
        if (draw(0, 2))
            draw_walls(f, &c->grid, widest);
        for (int side = 0; side < 2 * axes; side++) { /* a mirror must have something to show */
            int *own = side % 2 ? f->config.ghosts.hi : f->config.ghosts.lo;
            if (!f->walls[side] && c->grid.cells[side / 2] + own[side / 2] <= widest)
                own[side / 2] = widest;
            if (!f->walls[side] && c->grid.cells[side / 2] <= widest)
                (side % 2 ? f->depth.hi : f->depth.lo)[side / 2] = own[side / 2];
        }
    }
}

static void check_drawn(ovl_context *in, int count) {
    for (int round = 0; round < count; round++) {
        drawn_grid grid;
        exchange_case c;
        draw_case(&c, &grid, round, false);
        forget_notes();
        for (const field_case *f = c.fields; f < c.fields + c.count; f++)
            for (int side = 0; side < SIDES; side++)
                note("%d ghosts, wall %d with %g%s",
                     (side % 2 ? f->config.ghosts.hi : f->config.ghosts.lo)[side / 2],
                     f->walls[side], f->values[side][0], side < SIDES - 1 ? "; " : "\n");
        check_exchanges(in, &c);
    }
}

TEST(drawn_plans_match_a_serial_array) {
    draw_seed(1);
    check_drawn(context, rounds(120));
}

TEST(the_checking_mode_poisons_what_is_in_flight_and_no_more) {
    ovl_context *checking = new_context(OVL_CONTEXT(.check = true));
    draw_seed(2);
    check_drawn(checking, rounds(40));
    ovl_context_destroy(checking);
}

static void add_element(ovl_type type, char *sum, const char *term) {
    if (type == OVL_F64)
        *(double *)sum += *(const double *)term;
    else if (type == OVL_F32)
        *(float *)sum += *(const float *)term;
    else if (type == OVL_I64)
        *(uint64_t *)sum += *(const uint64_t *)term;
    else if (type == OVL_I32)
        *(uint32_t *)sum += *(const uint32_t *)term;
    else
        *(uint8_t *)sum += *(const uint8_t *)term;
}

/* The rank that lies in a direction, with the place in its indices; or -1 behind a wall. */
static int look(const trial *t, const int64_t direction[OVL_AXES], place *p) {
    int rank = 0;
    for (int a = 0, step = 1; a < OVL_AXES; step *= t->tile.layout[a++]) {
        int tiles = t->tile.layout[a], at = world.rank / step % tiles + (int)direction[a];
        int laps = (at + FARTHEST * tiles) / tiles - FARTHEST;
        if (laps && !t->c->grid.periodic[a])
            return -1;
        rank += (at - laps * tiles) * step;
        p->cell[a] -= laps * t->tile.cells.hi[a];
    }
    return rank;
}

/* Every rank has its own values, in its ghosts and on its seams too. */
static char *deposits(const trial *t, int f, const ovl_box *tiles, bool summed) {
    const ovl_field_info *info = &t->arrays[f].info;
    char *elements = calloc(elements_in(&info->stored, info->components), info->element_bytes);
    ovl_box around = {.hi = {1, 1, 1}};
    for (int a = 0; a < info->axes; a++) {
        around.lo[a] = t->c->grid.cells[a] < FARTHEST ? -FARTHEST : -1;
        around.hi[a] = 1 - around.lo[a];
    }
    for (place p = first_place(&info->stored, info->components); !p.done; next_place(&p)) {
        char *sum = elements + p.index * info->element_bytes;
        element_of(info, code_of(100L * f + world.rank, p.cell, p.component), sum);
        int terms = 0;
        for (place to = first_place(&around, 1); summed && !to.done; next_place(&to)) {
            place there = p;
            int rank = look(t, to.cell, &there);
            if (rank < 0 || !is_inside(&info->tile, p.cell) ||
                !is_in_the_plan(&t->c->fields[f], &tiles[rank], there.cell))
                continue;
            _Alignas(double) char term[sizeof(double)];
            element_of(info, code_of(100L * f + rank, there.cell, p.component), terms ? term : sum);
            if (terms++)
                add_element(info->type, sum, term);
        }
    }
    return elements;
}

TEST(drawn_reverse_plans_add_in_the_order_of_the_tiles) {
    draw_seed(3);
    for (int round = 0; round < rounds(80); round++) {
        drawn_grid grid;
        exchange_case c;
        trial t;
        draw_case(&c, &grid, round, true);
        OK(open_trial(&t, context, &c, true));
        for (int f = 0; f < c.count; f++) {
            char *elements = deposits(&t, f, NULL, false);
            write_array(&t.arrays[f], elements);
            free(elements);
        }
        OK(round % 3 ? ovl_halo_begin(t.halo, NULL) : OVL_OK);
        OK(round % 3 ? ovl_halo_end(t.halo, NULL) : ovl_halo_exchange(t.halo, NULL));
        for (int f = 0; f < c.count; f++) {
            ovl_box tiles[MOST_RANKS];
            gather_boxes(&t.arrays[f].info.tile, tiles);
            char *wanted = deposits(&t, f, tiles, true);
            expect_elements(&t.arrays[f], wanted);
            free(wanted);
        }
        close_trial(&t);
    }
}
