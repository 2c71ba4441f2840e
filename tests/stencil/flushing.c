/* Subnormal results become 0 on request, and are kept otherwise. */
#include "../support/harness.h"

#include <math.h>

enum { COLUMNS = 200, ROWS = 12, STEPS = 9 };

static double least_of(ovl_type type) {
    return type == OVL_F32 ? 0x1p-126 : 0x1p-1022;
}

/* From 2^-3 to 2^12 times the least normal number, of either sign. */
static double start(const int64_t cell[OVL_AXES], int component, void *type) {
    return ldexp(cell[1] % 2 ? -1 : 1, (int)(cell[0] % 16) - 3) * least_of(*(ovl_type *)type);
}

/* The temporary is flushed too, or the second stage would bring its values back. The last stage
 * leaves what lies outside its box as it is. */
static uint64_t check(ovl_type type, bool flushes) {
    ovl_grid *grid = new_grid(context, OVL_GRID(.cells = {COLUMNS, ROWS}));
    ovl_field *u = new_field(grid, OVL_FIELD(.type = type)),
              *v = new_field(grid, OVL_FIELD(.type = type));
    ovl_stencil *stencil =
        new_stencil(grid, OVL_STENCIL(.rule = "t_next = u(0, 0) / 4;", .real = type, .fuse = 4,
                                      .flush_subnormals = flushes));
    OK(ovl_stencil_stage(stencil, OVL_STAGE(.rule = "u_next = 2 * t(0, 0);")));
    OK(ovl_stencil_stage(stencil,
                         OVL_STAGE("v_next = v(0, 0);", &(ovl_box){{0}, {50, ROWS, 1}}, 1)));
    OK(ovl_stencil_temporary(stencil, "t", OVL_FIELD(.type = type)));
    OK(ovl_stencil_evolve(stencil, "u", u));
    OK(ovl_stencil_evolve(stencil, "v", v));
    OK(ovl_field_fill(u, start, &type));
    OK(ovl_field_fill(v, start, &type));
    OK(ovl_stencil_plan(stencil));
    OK(ovl_stencil_run(stencil, OVL_RUN(.steps = STEPS), NULL));
    static double halved[ROWS * COLUMNS], kept[ROWS * COLUMNS];
    OK(ovl_field_gather(u, NULL, 0, halved));
    OK(ovl_field_gather(v, NULL, 0, kept));
    for (int i = 0; world.rank == 0 && i < ROWS * COLUMNS; i++) {
        double first = start((int64_t[]){i % COLUMNS, i / COLUMNS, 0}, 0, &type);
        double last = ldexp(first, -STEPS), least = flushes ? least_of(type) : 0;
        ck_assert(get_element(halved, i, type) == (fabs(last) < 2 * least ? 0 : last));
        ck_assert(get_element(kept, i, type) ==
                  (i % COLUMNS < 50 && fabs(first) < least ? 0 : first));
    }
    ovl_stencil_info info = OVL_INIT(ovl_stencil_info);
    OK(ovl_stencil_describe(stencil, &info));
    ovl_stencil_destroy(stencil);
    ovl_field_destroy(u);
    ovl_field_destroy(v);
    ovl_grid_destroy(grid);
    return info.fingerprint;
}

TEST(what_a_stage_assigns_is_flushed_on_request) {
    check(OVL_F64, true);
    ck_assert_uint_ne(check(OVL_F32, true), check(OVL_F32, false));
}
