/* Draws boxes and points, often where faults would be: at walls, seams and periodic ends. */
#ifndef TESTS_RULES_PLACES_H
#define TESTS_RULES_PLACES_H

#include "twin_field.h"

/* It is not empty along the grid's axes, but may lie partly or wholly outside the grid. */
ovl_box draw_stage_box(const domain *d, bool thin);

/* Points of the sheet, on and between its values unless `whole`. Some are beside the one before. */
void draw_points(const domain *d, const sheet *s, bool whole, double *points, int count);

#endif
