/* A program whose locale has a decimal comma gets the same numbers, keys and messages. */
#include "../support/harness.h"
#include "../support/scratch.h"
#include "core/settings.h"

#include <locale.h>
#include <stdlib.h>

TEST(variables_and_messages_keep_their_point) {
    double seconds = 0;
    setenv("OVERLAP_TUNE", "1.5", 1);
    OK(ovl_setting_seconds("OVERLAP_TUNE", &seconds));
    ck_assert_double_eq(seconds, 1.5);
    setenv("OVERLAP_TUNE", "1,5", 1);
    REFUSED(ovl_setting_seconds("OVERLAP_TUNE", &seconds), OVL_ERR_ARGUMENT, "0.5");
    unsetenv("OVERLAP_TUNE");
    ovl_context *made;
    REFUSED(ovl_context_create(OVL_CONTEXT(.delay = 1.5), &made), OVL_ERR_ARGUMENT, "is 1.5,");
    ck_assert_str_eq(localeconv()->decimal_point, ",");
}

/* The delay is in the key of what tuning finds. */
static ovl_origin tune_and_check(void) {
    ovl_context *own;
    ovl_grid *grid;
    ovl_field *u;
    ovl_stencil *stencil;
    OK(ovl_context_create(OVL_CONTEXT(.delay = 1.5e-6), &own));
    OK(ovl_grid_create(own, OVL_GRID(.cells = {8, 8}), &grid));
    OK(ovl_field_create(grid, OVL_FIELD(), &u));
    OK(ovl_stencil_create(grid, OVL_STENCIL(.rule = "u_next = c + 0.25;", .fuse = 1, .tune = 1000),
                          &stencil));
    OK(ovl_stencil_evolve(stencil, "u", u));
    OK(ovl_stencil_constant(stencil, "c", OVL_F64, 1234.5));
    OK(ovl_stencil_plan(stencil));
    OK(ovl_stencil_run(stencil, OVL_RUN(.steps = 1), NULL));
    double value;
    ovl_stencil_info info = OVL_INIT(ovl_stencil_info);
    OK(ovl_field_read(u, &(ovl_box){.hi = {1, 1, 1}}, &value));
    ck_assert_double_eq(value, 1234.75);
    OK(ovl_stencil_describe(stencil, &info));
    ovl_stencil_destroy(stencil);
    ovl_field_destroy(u);
    ovl_grid_destroy(grid);
    ovl_context_destroy(own);
    return info.origin;
}

TEST(rules_and_what_tuning_finds_are_the_same) {
    enter_scratch();
    setenv("OVERLAP_CACHE_DIR", "cache", 1);
    ck_assert_int_eq(tune_and_check(), OVL_TUNED);
    setlocale(LC_NUMERIC, "C");
    ck_assert_int_eq(tune_and_check(), OVL_CACHED);
    ck_assert_int_eq(count_files("cache"), 3); /* two kernels, and one record */
    leave_scratch();
}

int main(void) {
    return use_decimal_commas() ? run_mpi_tests() : SKIP;
}
