/* What planning must not change: a rule's bits with the depth, and other stencils when it fails. */
#include "../support/harness.h"
#include "device/device.h"

#include <math.h>

#define FOUR "0.25 * (u(1, 0) + u(-1, 0) + u(0, 1) + u(0, -1))"

static size_t failing_bytes; /* this rank's next allocation of at least so many fails */

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names for a wrapped function */
ovl_status __real_ovl_memory_allocate(ovl_device *device, ovl_place place, size_t bytes,
                                      ovl_memory *memory);
ovl_status __wrap_ovl_memory_allocate(ovl_device *device, ovl_place place, size_t bytes,
                                      ovl_memory *memory);
ovl_status __wrap_ovl_memory_allocate(ovl_device *device, ovl_place place, size_t bytes,
                                      ovl_memory *memory) {
    if (!failing_bytes || bytes < failing_bytes || place != OVL_ON_DEVICE)
        return __real_ovl_memory_allocate(device, place, bytes, memory);
    failing_bytes = 0;
    return ovl_error_set(OVL_ERR_MEMORY, "no memory is left");
}
/* NOLINTEND(bugprone-reserved-identifier) */

static double ripple(const int64_t cell[OVL_AXES], int component, void *user) {
    return sin(0.37 * (double)cell[0] + 1.1 * (double)cell[1] + (user != NULL));
}

typedef struct {
    ovl_grid *grid;
    ovl_field *u, *other;
} plate;

static plate open_plate(int other_ghosts) {
    plate p;
    p.grid = new_grid(context, OVL_GRID(.layout = {world.ranks, 1}, .cells = {600, 200}));
    p.u = new_field(p.grid, OVL_FIELD(.ghosts = OVL_ALL_SIDES(1)));
    p.other = new_field(p.grid, OVL_FIELD(.ghosts = OVL_ALL_SIDES(other_ghosts)));
    OK(ovl_field_fill(p.u, ripple, NULL));
    OK(ovl_field_fill(p.other, ripple, &p));
    return p;
}

static ovl_stencil *evolving(const plate *p, const char *prelude, const char *rule, int fuse) {
    ovl_stencil *stencil =
        new_stencil(p->grid, OVL_STENCIL(.rule = rule, .reach = OVL_ALL_SIDES(1), .fuse = fuse,
                                         .interval = 1, .prelude = prelude));
    OK(ovl_stencil_evolve(stencil, "u", p->u));
    return stencil;
}

/* Takes some steps, destroys all, and returns the checksum. */
static uint64_t finish(plate *p, ovl_stencil *planned) {
    uint64_t checksum;
    OK(ovl_stencil_run(planned, OVL_RUN(.steps = 14), NULL));
    OK(ovl_field_checksum(p->u, NULL, &checksum));
    ovl_stencil_destroy(planned);
    ovl_field_destroy(p->u);
    ovl_field_destroy(p->other);
    ovl_grid_destroy(p->grid);
    return checksum;
}

static uint64_t outcome(const char *prelude, const char *rule, int fuse) {
    plate p = open_plate(0);
    ovl_stencil *stencil = evolving(&p, prelude, rule, fuse);
    OK(ovl_stencil_input(stencil, "k", p.other));
    OK(ovl_stencil_plan(stencil));
    return finish(&p, stencil);
}

/* A compiler that splits the loop on `y` knows the argument in one sweep, and not in another. */
TEST(inexact_functions_round_alike_at_every_depth) {
    const char *rules[] = {"real a = y < 100 ? 0.9 : 0.3; u_next = " FOUR " * cbrt(a);",
                           "float a = y < 100 ? 0.9 : 0.3; u_next = " FOUR
                           " * tanh(a) * exp(-a) + log10(a) * sinh(a);"};
    for (int i = 0; i < COUNT(rules); i++)
        ck_assert_uint_eq(outcome(NULL, rules[i], 1), outcome(NULL, rules[i], 4));
}

/* The input has no frame, so a read of it that was merely assumed would be refused. */
TEST(a_word_that_only_looks_like_a_field_is_no_read) {
    const char *prelude = "typedef struct { real k; } holder;\n"
                          "#define SQUARE(k) ((k) * (k))\n"
                          "#define SET(f, a) f##_next = a\n";
    const char *rule = "holder h = {k(0, 0)}; real sum = " FOUR "; // see #4\n"
                       "for (int k = 0; k < 1; k++) sum += SQUARE(h.k);\n"
                       "SET(u, sum);";
    ck_assert_uint_eq(outcome(prelude, rule, 2),
                      outcome(NULL, "u_next = " FOUR " + k(0, 0) * k(0, 0);", 2));
}

/* Two time levels trade arrays only while they lie alike, which a half-done move ends. */
TEST(a_move_that_fails_on_one_rank_leaves_other_stencils_right) {
    uint64_t checksums[2];
    for (int fails = 0; fails < 2; fails++) {
        plate p = open_plate(1);
        ovl_stencil *wave = evolving(&p, NULL, "u_next = " FOUR " - u_prev(0, 0);", 1);
        OK(ovl_stencil_remember(wave, "u", p.other));
        OK(ovl_stencil_plan(wave));
        if (fails) {
            ovl_stencil *deep = evolving(&p, NULL, "u_next = " FOUR ";", 8);
            failing_bytes = world.rank == 1 ? sizeof(double) * 200 * 600 / world.ranks : 0;
            REFUSED(ovl_stencil_plan(deep), OVL_ERR_MEMORY, "no memory is left");
            ovl_stencil_destroy(deep);
        }
        checksums[fails] = finish(&p, wave);
    }
    ck_assert_uint_eq(checksums[0], checksums[1]);
}
