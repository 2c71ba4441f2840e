/* Perfectly matched layers around an app's model.
 *
 * A layer stretches its axis by a complex factor. Its imaginary part damps waves that cross the
 * layer, and its real part those that run along it. With an implicit step, a value that would
 * become old + change becomes
 *
 *     keep * (old + change) + (1 - loss) * (1 - keep) * old.
 *
 * The parameter `loss` is the share of the stretch that damps. The tables keep_x[x] and keep_y[y]
 * are for cells, and face_x[x] and face_y[y] for their low faces: 1 up to the model's last face,
 * and 0 on the layers' last. stretch_x and stretch_y are 1 / keep_x and 1 / keep_y. */
#ifndef APP_LAYERS_H
#define APP_LAYERS_H

#include "common/app.h"

/* After app_grid, which has no frame, and before any field. The app's grid grows by these widths,
 * which may all be 0. `values` is as in app_grid. */
void layers_surround(app *a, ovl_sides widths, int values);

/* Adds those to the stencil, for waves that cross from `slowest` to `courant` cells a step, and
 * whose spectrum peaks at `phase` radians a step. That is infinite if they may have any frequency.
 */
void layers_profile(app *a, double courant, double slowest, double phase);

/* Adds a stage that is limited to the layers' cells, or to those and their last faces. Without
 * layers, this and layers_profile add nothing. */
void layers_stage(app *a, const char *rule, bool faces);

#endif
