/* Progress and time left, on stderr. */
#ifndef APP_PROGRESS_H
#define APP_PROGRESS_H

#include "common/options.h"

typedef struct {
    bool bar; /* redraw one line, rather than add lines at growing intervals */
    bool may_stop_early;
    int64_t first, steps; /* where this run began, and where it is to end */
    double start, due;    /* seconds: on MPI's clock, and from then to the next update */
    bool drawn;
} progress;

/* Only rank 0 shows anything. */
progress progress_start(const app_options *options, int rank, int64_t first, bool may_stop_early);

void progress_update(progress *p, int64_t step);
void progress_finish(progress *p, int64_t step);

/* Ends the line of a bar, so that a message may follow. */
void progress_break(progress *p);

#endif
