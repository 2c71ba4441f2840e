/* Receivers that record a rule's state, and the file of their traces. */
#ifndef APP_TRACES_H
#define APP_TRACES_H

#include "common/app.h"

typedef struct {
    /* The request. */
    const char *path;
    app_points receivers;
    const char *list; /* a file of more receivers, or null */
    int64_t every;    /* 0 means 1 */
    /* traces_open sets the rest. */
    int64_t portion; /* the steps whose records the device keeps */
    double *table;   /* on rank 0; it lives until the app ends */
    int64_t filled;  /* its values so far */
} app_traces;

/* The cell nearest to a point, where cell (j, i) lies at (j, i) times the spacing. A point off the
 * grid is refused, as `what`. */
void app_locate(app *a, const char *what, app_point point, double spacing, int64_t cell[2]);

/* Before planning. Sets probes on "u", and adds the file to the outputs. Returns the traces, or
 * null if there are none. A restart goes on with the saved ones, whether or not a file is named. */
app_traces *traces_open(app *a, app_traces *traces, double spacing);

/* An app_stepper's `collect`. */
void traces_gather(app *a, void *traces);

#endif
