/* Progress and time left, on stderr. */
#ifndef APP_PROGRESS_H
#define APP_PROGRESS_H

#include "common/options.h"

typedef struct {
    bool bar; /* redraw one line, rather than add lines at growing intervals */
    bool may_stop_early;
    int64_t steps;
    double start, due; /* seconds: on MPI's clock, and from then to the next update */
    bool drawn;
} progress;

/* Only rank 0 shows anything. */
progress progress_start(const app_options *options, int rank, bool may_stop_early);

/* Has the shape of ovl_run_config's `progress`; user is the progress. */
void progress_update(int64_t steps_taken, void *user);

void progress_finish(progress *p, int64_t steps_taken);

#endif
