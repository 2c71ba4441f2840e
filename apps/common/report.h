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
    ovl_run_report run;
    int64_t sweeps; /* times that each cell was updated */
    ovl_stencil_info plan;
    app_figure figures[MOST_FIGURES];
    /* app_finish sets the rest. */
    ovl_context_info context;
    ovl_grid_info grid;
    uint64_t checksum;
    double startup_seconds;
} app_outcome;

void report_print(const app_spec *spec, const app_options *options, const app_outcome *outcome);

#endif
