/* Cases that emulated_rules has too. There they run on one rank, and with no planted fault. */
#ifndef TESTS_ALSO_EMULATED_H
#define TESTS_ALSO_EMULATED_H

#include "../support/harness.h"

#include <stdlib.h>

#ifdef TEST_EMULATED
#define CASE(name) TEST_IF(world.ranks == 1 && !getenv("TEST_FAULTY_KERNEL"), name)
#else
#define CASE(name) TEST(name)
#endif

#endif
