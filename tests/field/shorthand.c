/* Swaps, one-call reductions, OVL_AT, the null config and the version's macros. */
#include "../support/arrays.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { NX = 12, NY = 9 };

static double numbered(const int64_t cell[OVL_AXES], int component, void *first) {
    return *(const double *)first + (double)(cell[0] + NX * cell[1]);
}

static ovl_grid *make_torus(void) {
    return new_grid(context, OVL_GRID(.periodic = {true, true}, .cells = {NX, NY}));
}

static array open_numbered(ovl_grid *grid, memory how, double first) {
    array a = open_array(grid, *OVL_FIELD(.ghosts = OVL_ALL_SIDES(1)), how);
    OK(ovl_field_fill(a.field, numbered, &first));
    return a;
}

static double reduced(ovl_field *field, ovl_operation operation) {
    double result;
    OK(ovl_field_reduce(field, operation, &result));
    return result;
}

static double ghost_below(const array *a) {
    ovl_box box = a->info.tile;
    box.hi[0] = box.lo[0] + 1;
    box.hi[1] = box.lo[1]--;
    double value;
    OK(ovl_field_read(a->field, &box, &value));
    return value;
}

TEST(swapped_fields_have_each_others_arrays_and_their_halos_follow) {
    ovl_grid *grid = make_torus();
    for (memory how = LIBRARYS; how <= DENSE; how++) {
        array a = open_numbered(grid, how, 1000), b = open_numbered(grid, how, 2000);
        int64_t below = a.info.tile.lo[0] + NX * ((a.info.tile.lo[1] + NY - 1) % NY);
        ovl_halo *halo = new_halo(OVL_HALO(.fields = &a.field, .count = 1));
        for (int swaps = 1; swaps <= 3; swaps++) {
            OK(ovl_field_swap(a.field, b.field));
            OK(ovl_field_swap(a.field, a.field));
            OK(ovl_halo_exchange(halo, NULL));
            double first = swaps % 2 ? 2000 : 1000;
            ck_assert(reduced(a.field, OVL_MIN) == first);
            ck_assert(reduced(b.field, OVL_MIN) == 3000 - first);
            ck_assert(ghost_below(&a) == first + (double)below);
        }
        ovl_halo_destroy(halo);
        close_array(&a);
        close_array(&b);
    }
    ovl_grid_destroy(grid);
}

TEST(unlike_fields_are_not_swapped) {
    ovl_grid *grid = make_torus(), *other = make_torus();
    array a = open_numbered(grid, LIBRARYS, 1000);
    array unlike[] = {
        open_array(other, a.config, LIBRARYS),
        open_array(grid, *OVL_FIELD(.type = OVL_F32, .ghosts = OVL_ALL_SIDES(1)), LIBRARYS),
        open_array(grid, *OVL_FIELD(.ghosts = {{1, 2}, {1, 1}}), LIBRARYS),
        open_array(grid, *OVL_FIELD(.ghosts = OVL_ALL_SIDES(1), .centring = OVL_Y_FACE), LIBRARYS),
        open_array(grid, *OVL_FIELD(.ghosts = OVL_ALL_SIDES(1), .components = 2), LIBRARYS),
        open_array(grid, a.config, ALIGNED),
    };
    for (int i = 0; i < COUNT(unlike); i++) {
        BAD(ovl_field_swap(a.field, unlike[i].field), "differ");
        close_array(&unlike[i]);
    }
    BAD(ovl_field_swap(NULL, a.field), "`a`");
    BAD(ovl_field_swap(a.field, NULL), "`b`");
    close_array(&a);
    ovl_grid_destroy(grid);
    ovl_grid_destroy(other);
}

TEST(a_refused_swap_changes_neither_field) {
    ovl_grid *grid = make_torus();
    array a = open_numbered(grid, DENSE, 1000), b = open_numbered(grid, DENSE, 2000);
    ovl_stencil *stencil =
        plan_for_u(grid, OVL_STENCIL(.rule = "u_next = u(0, 0);", .fuse = 1), b.field);
    BAD(ovl_field_swap(a.field, b.field), "planned stencil");
    BAD(ovl_field_swap(b.field, a.field), "planned stencil");
    ck_assert(reduced(a.field, OVL_MIN) == 1000 && reduced(b.field, OVL_MIN) == 2000);
    ovl_stencil_destroy(stencil);
    close_array(&a);
    close_array(&b);
    ovl_grid_destroy(grid);
}

TEST(a_field_is_reduced_in_one_call) {
    ovl_grid *grid = make_torus();
    array a = open_numbered(grid, PADDED, -100);
    double sum = 0, squares = 0, result;
    for (int value = -100; value < NX * NY - 100; value++) {
        sum += value;
        squares += value * value;
    }
    ck_assert(reduced(a.field, OVL_SUM) == sum && reduced(a.field, OVL_L2_NORM) == sqrt(squares));
    ck_assert(reduced(a.field, OVL_MAX) == NX * NY - 101 && reduced(a.field, OVL_MAX_NORM) == 100);
    BAD(ovl_field_reduce(a.field, OVL_DOT, &result), "of one field");
    BAD(ovl_field_reduce(a.field, 99, &result), "`operation`");
    BAD(ovl_field_reduce(a.field, OVL_SUM, world.rank ? &result : NULL), "`result`");
    BAD(ovl_field_reduce(NULL, OVL_SUM, &result), "`field`");
    array bytes = open_array(grid, *OVL_FIELD(.type = OVL_BYTES, .element_bytes = 3), LIBRARYS);
    BAD(ovl_field_reduce(bytes.field, OVL_SUM, &result), "no numbers");
    close_array(&bytes);
    close_array(&a);
    ovl_grid_destroy(grid);
}

TEST(ovl_at_finds_every_stored_cell) {
    ovl_context *host =
        new_context(OVL_CONTEXT(.device = OVL_DEVICE_CPU, .transport = OVL_TRANSPORT_MPI));
    ovl_grid *grid = new_grid(host, OVL_GRID(.cells = {5, 7, 9}));
    ovl_field *field =
        new_field(grid, OVL_FIELD(.type = OVL_I32, .ghosts = {{1, 2, 3}, {0, 1, 2}}));
    ovl_field_info info = field_info(field);
    for (place p = first_place(&info.stored, 1); !p.done; next_place(&p))
        OVL_AT(int32_t, info, p.cell[0], p.cell[1], p.cell[2]) = (int32_t)p.index;
    int64_t count = elements_in(&info.stored, 1);
    int32_t *values = calloc(count, sizeof *values);
    OK(ovl_field_read(field, &info.stored, values));
    for (int64_t i = 0; i < count; i++)
        ck_assert_int_eq(values[i], i);
    free(values);
    ovl_field_destroy(field);
    ovl_grid_destroy(grid);
    ovl_context_destroy(host);
}

TEST(a_null_config_leaves_a_context_automatic) {
    ovl_context *made = new_context(NULL);
    ovl_context_info info = context_info(made);
    ck_assert(info.ranks == world.ranks && info.device == world.device &&
              info.transport == world.transport);
    ovl_context_destroy(made);
}

TEST(the_header_has_the_version_of_the_library) {
    char start[32];
    int length = snprintf(start, sizeof start, "%d.%d.", OVL_VERSION_MAJOR, OVL_VERSION_MINOR);
    ck_assert_int_eq(strncmp(ovl_version(), start, length), 0);
}
