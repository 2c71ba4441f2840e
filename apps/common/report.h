/* What a run prints: text, JSON or NVIDIA's CSV line. */
#ifndef APP_REPORT_H
#define APP_REPORT_H

#include "common/options.h"

/* A result that only this app has. */
typedef struct {
    const char *key;
    double value;
} app_figure;

enum { MOST_FIGURES = 2 };

typedef struct {
    int64_t step, first_step; /* where the run is, and where a restart took it up */
    int64_t sweeps;           /* times that each cell was updated since then */
    double seconds;           /* that those took */
    double residual;
    bool converged, finished;
    int stop;                /* the signal that the ranks have agreed to stop for, or 0 */
    int64_t checkpoint_step; /* of the last one written, or UNSET */
    ovl_stencil_info plan;
    app_figure figures[MOST_FIGURES];
    ovl_context_info context;
    ovl_grid_info grid;
    ovl_timers_report timers; /* if the context has them on */
    uint64_t checksum;
    double startup_seconds;
} app_outcome;

void report_print(const app_spec *spec, const app_options *options, const app_outcome *outcome);

#endif
