/* The last of three ranks is given something else. All fail, and name both values. */
#include "../support/harness.h"

#include <math.h>
#include <stdlib.h>

#define DIFFERS(call, what, ours, theirs)                                                          \
    REFUSED(call, OVL_ERR_ARGUMENT, what ": rank 0 has " ours ", and rank 2 has " theirs ";")
#define FIELD(number) "field " #number " (counted from 1 as created)"
#define GRID(...) ovl_grid_create(context, OVL_GRID(__VA_ARGS__), &made)
#define CREATE(...) ovl_stencil_create(grid, OVL_STENCIL(__VA_ARGS__), &stencil)

static bool odd;
static ovl_grid *grid;
static ovl_field *u, *v, *narrow;

SETUP(grids) {
    odd = world.rank == 2;
    ovl_grid *made;
    DIFFERS(GRID(.cells = {9, 8 + odd}), "the grid's cells on axis 1", "8", "9");
    DIFFERS(GRID(.cells = {9, 8, odd}), "number of axes", "2", "3");
    DIFFERS(GRID(.periodic = {false, odd}, .cells = {9, 9}), "whether axis 1 is periodic", "false",
            "true");
    DIFFERS(GRID(.layout = {odd ? 3 : 1}, .cells = {9, 9}), "ranks along axis 0", "1", "3");
    DIFFERS(GRID(.layout = {3}, .cells = {9}, .cuts = {odd ? (int64_t[]){0, 3, 7, 9} : NULL}),
            "the cuts on axis 0, at index 2", "6", "7");
    grid = new_grid(context, OVL_GRID(.cells = {12, 12}));
    u = new_field(grid, OVL_FIELD(.ghosts = OVL_ALL_SIDES(2)));
    v = new_field(grid, OVL_FIELD(.ghosts = OVL_ALL_SIDES(2)));
    narrow = new_field(grid, OVL_FIELD(.type = OVL_F32));
}

TEST(fields) {
    ovl_field *field;
    ovl_grid *made;
    DIFFERS(ovl_field_create(grid, OVL_FIELD(.type = odd), &field), "type", "f64", "f32");
    DIFFERS(ovl_field_create(grid, OVL_FIELD(.ghosts = {.hi = {0, 1 + odd}}), &field),
            "ghosts, at the high side of axis 1", "1", "2");
    DIFFERS(ovl_field_create(grid, OVL_FIELD(.components = 2 + odd), &field), "components", "2",
            "3");
    DIFFERS(ovl_field_create(grid, OVL_FIELD(.centring = odd ? OVL_NODE : OVL_Y_FACE), &field),
            "centring", "y faces", "nodes");
    OK(GRID(.cells = {12, 15}));
    DIFFERS(ovl_field_create(odd ? made : grid, OVL_FIELD(), &field), "on axis 1", "12", "15");
    ovl_grid_destroy(made);
    DIFFERS(ovl_field_set_walls(u, OVL_X_LO, odd ? OVL_WALL_COPY : OVL_WALL_MIRROR, NULL), "`wall`",
            "OVL_WALL_MIRROR", "OVL_WALL_COPY");
    DIFFERS(ovl_field_set_walls(u, OVL_X_LO, OVL_WALL_CONSTANT, (double[]){odd ? 0.1 : 0.25}),
            "`values`, at index 0", "0.25", "0.1");
}

TEST(halos_and_reductions) {
    ovl_halo *halo;
    ovl_field *both[] = {u, v}, *mixed[] = {u, odd ? narrow : v}, *swapped[] = {v, u};
    DIFFERS(ovl_halo_create(OVL_HALO(.fields = both, .count = 1 + odd), &halo),
            "the number of fields", "1", "2");
    DIFFERS(ovl_halo_create(OVL_HALO(.fields = mixed, .count = 2), &halo), "types, at index 1",
            "f64", "f32");
    DIFFERS(ovl_halo_create(OVL_HALO(.fields = odd ? swapped : both, .count = 2), &halo),
            "order, at index 0", FIELD(1), FIELD(2));
    ovl_halo_entry entries[] = {{u}, {v, {.lo = {1 + odd}}}};
    DIFFERS(ovl_halo_create(OVL_HALO(.entries = entries, .count = 2), &halo),
            "the depth for the field at index 1, at the low side of axis 0", "1", "2");
    ovl_reduction *reduction;
    ovl_quantity quantities[] = {{OVL_SUM, {u}}, {odd ? OVL_MAX : OVL_MIN, {u}}};
    DIFFERS(ovl_reduction_create(OVL_REDUCTION(.quantities = quantities, .count = 2), &reduction),
            "`quantities[1]`: the ranks disagree on a quantity's operation", "OVL_MIN", "OVL_MAX");
}

TEST(rules) {
    ovl_stencil *stencil;
    DIFFERS(CREATE(.rule = odd ? "u_next = 2;" : "u_next = 1;"), "the rule", "'u_next = 1;'",
            "'u_next = 2;'");
    DIFFERS(CREATE(.rule = "", .prelude = odd ? "int a;" : NULL), "prelude", "''", "'int a;'");
    static char text[10000];
    memset(text, '\n', sizeof text - 1);
    memcpy(text + 9000, odd ? "a = 2;" : "a = 1;", sizeof "a = 1;" - 1);
    DIFFERS(CREATE(.rule = text), "the rule", "'...a = 1;...'", "'...a = 2;...'");
    DIFFERS(CREATE(.reach = {.hi = {1}}, .weights = (double[]){1, odd ? nextafter(1, 2) : 1}),
            "`weights`, at index 1", "1", "1.0000000000000002");
    DIFFERS(CREATE(.rule = "", .reach = {.lo = {0, odd}}), "reach, at the low side of axis 1", "0",
            "1");
    DIFFERS(CREATE(.rule = "", .schedule = odd ? OVL_SCHEDULE_SERIAL : OVL_SCHEDULE_AUTO),
            "the schedule", "auto", "serial");
    OK(CREATE(.rule = "u_next = 1;"));
    DIFFERS(ovl_stencil_evolve(stencil, odd ? "uu" : "u", u), "`name`", "'u'", "'uu'");
    DIFFERS(ovl_stencil_constant(stencil, "c", OVL_F64, odd ? -0.0 : 0.0), "`value`", "0", "-0");
    OK(ovl_stencil_evolve(stencil, "u", u));
    DIFFERS(ovl_stencil_probe(
                stencil, "u",
                OVL_PROBES(.cells = (int64_t[]){1, 2, 3, 4 + odd}, .count = 2, .records = 1)),
            "`cells`, at index 3", "4", "5");
    ovl_stencil *first = stencil;
    OK(CREATE(.rule = "u_next = 2;"));
    OK(ovl_stencil_evolve(stencil, "u", u));
    DIFFERS(ovl_stencil_plan(odd ? stencil : first), "the rule", "'u_next = 1;'", "'u_next = 2;'");
    ovl_stencil_destroy(first);
    ovl_stencil_destroy(stencil);
}

TEST(contexts) {
    ovl_context *made;
    DIFFERS(ovl_context_create(OVL_CONTEXT(.device = odd ? OVL_DEVICE_GPU : OVL_DEVICE_CPU), &made),
            "the device", "cpu", "gpu");
    DIFFERS(ovl_context_create(OVL_CONTEXT(.delay = odd * 0.5), &made), "the delay", "0", "0.5");
}

/* Another compiler's code differs, so that rank must compile for itself. */
TEST(a_compiler_that_one_rank_lacks_fails_all) {
    ovl_stencil *stencil;
    OK(CREATE(.rule = "u_next = u(0, 0);", .fuse = 1));
    OK(ovl_stencil_evolve(stencil, "u", u));
    if (odd)
        setenv("OVERLAP_CC", "/no/such/cc", 1);
    REFUSED(ovl_stencil_plan(stencil), OVL_ERR_COMPILE,
            "rank 2: cannot run the C compiler '/no/such/cc'");
    ovl_stencil_destroy(stencil);
    ovl_field_destroy(u);
    ovl_field_destroy(v);
    ovl_field_destroy(narrow);
    ovl_grid_destroy(grid);
}
