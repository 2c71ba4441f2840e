/* What a run prints: text, JSON or NVIDIA's CSV line. */
#ifndef APP_REPORT_H
#define APP_REPORT_H

#include "common/options.h"

typedef struct {
    ovl_context_info context;
    ovl_grid_info grid;
    ovl_stencil_info stencil;
    ovl_run_report run;
    uint64_t checksum;
} app_outcome;

void report_print(const app_spec *spec, const app_options *options, const app_outcome *outcome);

#endif
