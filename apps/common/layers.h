/* Perfectly matched layers around an app's model.
 *
 * A layer stretches its axis by a complex factor. Its imaginary part damps waves that cross the
 * layer, and its real part those that run along it. With an implicit step, a value that would
 * become old + change becomes
 *
 *     keep * (old + change) + (1 - loss) * (1 - keep) * old.
 *
 * The parameter `loss` is the share of the stretch that damps. The table keep_x[x] is for cells,
 * and face_x[x] for their low faces: 1 up to the model's last face, and 0 on the layers' last.
 * stretch_x is 1 / keep_x. The other axes have the same. */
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

/* Instead, for layers that a second-order equation can have with one more field. With G the inverse
 * square of the stretch, a second derivative becomes G u'' + G' u' / 2. That is linear in G. So if
 * G has one pole in time, the same everywhere, then one memory serves all axes:
 *
 *     now  = the sum over the axes of  now2_x[x] u'' +  now1_x[x] u'
 *     past = past + loss * (the same with past2_x and past1_x - past)
 *
 * and the Laplacian gains now + past. Derivatives are in cells, and u' is u(1) - u(-1). The tables
 * are 0 in the model. Physically this is a standard linear solid, which is soft along one axis. */
void layers_relaxing_profile(app *a, double courant, double slowest);

/* Adds a stage that is limited to the layers' cells, or to those and their last faces. Without
 * layers, this and the profiles add nothing. */
void layers_stage(app *a, const char *rule, bool faces);

#endif
