/* Cases that go wrong on the last rank, for runner_cases.py. */
#include "harness.h"

#include <signal.h>
#include <unistd.h>

static bool is_last;

SETUP(prepares) {
    is_last = world.rank == world.ranks - 1;
}

TEST(fails) {
    ck_assert_msg(!is_last, "as it should");
    MPI_Barrier(world.comm);
}

TEST(crashes) {
    if (is_last)
        raise(SIGKILL);
}

TEST(passes_between) {
    ck_assert_int_eq(is_last, world.rank);
}

TEST(hangs) {
    while (is_last)
        pause();
}

TEST_IF(world.ranks > 2, is_skipped) {
    ck_abort();
}

TEST(passes_last) {
    ck_assert_int_eq(is_last, world.rank);
}
