/* A recipe in drawn surroundings: grid, walls, arrays, boxes, schedule, tables, points and runs. */
#ifndef TESTS_RULES_SCENE_H
#define TESTS_RULES_SCENE_H

#include "twin.h"

/* Tiny tiles cap the depth. Small ones are mostly edges. Large ones have cells far from any wall or
 * seam, and often several of a GPU's patches side by side. The next two have only
 * arrays that the GPU's fused sweep takes itself, and for a rule of one stage only fixed walls.
 * Walled tiles are narrower than a strip, or have plain strips between careful ones. Tall ones give
 * each block several tables of ghosts.
 * Thin ones may be too thin for the rule, which must then be refused.
 *
 * In a volume, one patch of the GPU's meets both walls of a small tile, and a large one has two or
 * three along x and y. A walled one has several along x or y or, as a tall one, many planes. */
typedef enum { TINY, SMALL, LARGE, WALLED, TALL, THIN } extent;

typedef struct {
    recipe recipe;
    domain domain;
    twin_field fields[MOST_FIELDS];
    twin twin;
    int depth;
} scene;

/* A wrapped field has the ghosts for the full depth, except at times among tiny tiles. */
void scene_open(scene *s, const recipe *r, extent size);
void scene_close(scene *s);

/* Plans, and takes runs of drawn lengths with drawn changes in between. Returns the depth. */
int play(const recipe *r, extent size);

/* Plays once on small tiles and once on large ones. Returns the lesser depth. */
int play_both(const recipe *r);

#endif
