/* Perfectly matched layers around an app's model.
 *
 * A layer stretches its axis: a derivative is divided by 1 + sigma / (i omega). With the damping
 * taken implicitly, a step multiplies what is damped by 1 / (1 + sigma dt), which tables hold:
 * keep_x[x] and keep_y[y] for cells, and face_x[x] and face_y[y] for their low faces. It is 1 up to
 * the model's last face, and 0 on the layers' last. */
#ifndef APP_LAYERS_H
#define APP_LAYERS_H

#include "common/app.h"

/* After app_grid, which has no frame, and before any field. The app's grid grows by these widths,
 * which may all be 0. `values` is as in app_grid. */
void layers_surround(app *a, ovl_sides widths, int values);

/* Adds the tables to the stencil, for waves of up to `courant` cells a step. `inverses` adds
 * stretch_x and stretch_y, which are 1 / keep_x and 1 / keep_y. */
void layers_profile(app *a, double courant, bool inverses);

/* Adds a stage that is limited to the layers' cells, or to those and their last faces. Without
 * layers, this and layers_profile add nothing. */
void layers_stage(app *a, const char *rule, bool faces);

#endif
