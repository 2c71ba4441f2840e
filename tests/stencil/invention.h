/* Draws a rule with its fields and numbers. */
#ifndef TESTS_RULES_INVENTION_H
#define TESTS_RULES_INVENTION_H

#include "twin.h"

/* The same seed gives the same rule on any number of ranks. It lasts until the next call. */
const recipe *invent(uint64_t seed, int axes);

/* The same for a step of stages, with temporaries, faces, components, tables, sources and totals.
 */
const recipe *invent_step(uint64_t seed, int axes);

/* Replaces a range of seeds by that of TEST_SEEDS, and says whether that is set. */
bool choose_seeds(long *first, long *last);

/* That of TEST_AXES, or else 0. */
int chosen_axes(void);

/* The same, or else a number that depends on the seed. */
int axes_for(long seed);

#endif
