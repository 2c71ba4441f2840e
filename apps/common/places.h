/* Where an app's points lie on its grid, and those that a checkpoint has kept. */
#ifndef APP_PLACES_H
#define APP_PLACES_H

#include "common/app.h"

/* A point's indices, which need not be whole. A cell of the model lies at its indices times the
 * spacing, and the outer half of a last cell counts as that cell. A point farther out is refused,
 * and so is one of other axes. `what` is its option's name without the dashes. */
void places_locate(app *a, const char *what, app_point point, double spacing, double index[]);

/* The reverse of the next, for a checkpoint. The numbers live until the app ends. */
app_numbers places_list(app *a, const char *name, const app_points *points);

/* Takes the saved coordinates of each point. Refuses other points, which the option `typed` gave.
 */
void places_recall(app *a, app_points *points, const ovl_attribute *saved, const char *typed);

#endif
