/* The GPU's fast sweeps select where the text branches, or takes an offset from the data. */
#include "also_emulated.h"
#include "twin_field.h"

enum { COLUMNS = 520, ROWS = 24, COUNT = COLUMNS * ROWS, STEPS = 5, FUSE = 2 };

static double now[COUNT];

static double at(int i, int dx, int dy) {
    return now[(i / COLUMNS + dy + ROWS) % ROWS * COLUMNS + (i + dx + COLUMNS) % COLUMNS];
}

static void check(const char *rule, double (*right)(int)) {
    static double next[COUNT], found[COUNT];
    for (int i = 0; i < COUNT; i++)
        now[i] = draw(0, 4000) / 1001.0;
    ovl_grid *grid =
        new_grid(context, OVL_GRID(.cells = {COLUMNS, ROWS}, .periodic = {true, true}));
    ovl_field *u = new_field(grid, OVL_FIELD());
    ovl_stencil *stencil = new_stencil(grid, OVL_STENCIL(.rule = rule, .fuse = FUSE));
    OK(ovl_field_scatter(u, NULL, 0, now));
    OK(ovl_stencil_evolve(stencil, "u", u));
    OK(ovl_stencil_plan(stencil));
    OK(ovl_stencil_run(stencil, OVL_RUN(.steps = STEPS), NULL));
    OK(ovl_field_gather(u, NULL, 0, found));
    for (int step = 0; step < STEPS; step++) {
        for (int i = 0; i < COUNT; i++)
            next[i] = right(i);
        memcpy(now, next, sizeof now);
    }
    for (int i = 0; i < COUNT; i++)
        if (!same_bits(found[i], now[i]))
            ck_abort_msg("cell %d is %a, not %a", i, found[i], now[i]);
    ovl_stencil_info info = OVL_INIT(ovl_stencil_info);
    OK(ovl_stencil_describe(stencil, &info));
    ck_assert_int_eq(info.fuse, FUSE);
    ck_assert(info.lane_cells || world.device != OVL_DEVICE_GPU);
    ovl_stencil_destroy(stencil);
    ovl_field_destroy(u);
    ovl_grid_destroy(grid);
}

#define SPELT(...) OVL_RULE(__VA_ARGS__)

/* They must group and convert as C's `?:` does. */
#define CHOICES(a, b)                                                                              \
    (((a) < (b) || (a) > 3 ? (a) * (b)*0.1 + (a)*0.2                                               \
      : (b) < 1            ? 1                                                                     \
                           : (b)*0.3 - (a)*0.1) +                                                             \
     2 * ((b) > 2 ? (float)(a)*0.25F + (float)(b)*0.125F : (a)*0.1 + (b)*0.4))

static double choices(int i) {
    return CHOICES(at(i, 0, 0), at(i, 0, 1));
}

CASE(a_choice_has_the_value_of_one_arm) {
    check(SPELT(u_next = CHOICES(u(0, 0), u(0, 1));), choices);
}

#define UPWIND(u)                                                                                  \
    (0.75 * u(u(0, 0) > 2 ? -1 : 2, 0) + 0.25 * u(u(1, 0) > 3 ? 1 : 0, u(0, 1) > 1 ? 1 : -1))

static double upwind(int i) {
#define AT(dx, dy) at(i, dx, dy)
    return UPWIND(AT);
}

CASE(an_offset_may_come_from_the_data) {
    check(SPELT(u_next = UPWIND(u);), upwind);
}
