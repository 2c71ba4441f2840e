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

/* Before planning. Sets probes on the state, if there are receivers, and adds the file to the
 * outputs. A restart goes on with the saved ones, whether or not a file is named. */
void traces_open(app *a, app_traces *traces, double spacing);

/* After each portion. */
void traces_gather(app *a, app_traces *traces);

#endif
