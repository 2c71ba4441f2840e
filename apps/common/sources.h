/* Point sources that add a wavelet to a rule's state. */
#ifndef APP_SOURCES_H
#define APP_SOURCES_H

#include "common/wavelet.h"

/* How an app's physics takes them. */
typedef struct {
    /* What a sample of 1 adds to a cell of the grid whose medium has that value. `depth` is its
     * index along the last axis. */
    double (*gain)(double medium, int64_t depth);
    ovl_field *medium; /* null if it is 1 everywhere */
    const char *still; /* where the gain is 0, as in "in a conductor" */
    double start;      /* the time of the first step's sample, in steps */
    int stage;         /* that they follow, from 1 */
} app_coupling;

/* A cell that a source drives. A source between cells has up to eight, each with its own medium. */
typedef struct {
    int64_t source;
    double gain;
} source_cell;

typedef struct {
    /* The request. */
    app_points points; /* none means one at the centre */
    app_wavelet wavelet;
    double amplitude;
    /* sources_open sets the rest, which lives until the app ends. */
    source_cell *cells;
    int64_t count;   /* of those */
    int64_t window;  /* the steps whose samples the device keeps */
    int64_t portion; /* that, if it is not all of them; else 0 */
    int64_t fed;     /* the step up to which it has them */
    double *samples;
} app_sources;

/* Before planning, once the app has its dt. */
void sources_open(app *a, app_sources *sources, double spacing, const app_coupling *coupling);

/* Before each portion, of that many steps. */
void sources_feed(app *a, app_sources *sources, int64_t steps);

#endif
