/* Draws what a rule makes of the values that it has read. */
#ifndef TESTS_RULES_RESULTS_H
#define TESTS_RULES_RESULTS_H

#include "terms.h"
#include "twin.h"

/* The magnitude of the drawn values of a type. */
double largest_of(ovl_type type);

/* A small integer that depends on a coordinate, the step or the grid's size. */
term draw_position(int axes);

/* A value of the type that depends on all the terms, which have room for three more. A linear one
 * is their average; another may add numbers to the recipe. */
term draw_result(recipe *r, term terms[], int count, ovl_type type, bool linear);

#endif
