/* A field, a plan for its halo and a stencil, on a context of their own. */
#ifndef TESTS_TIMERS_WORKLOAD_H
#define TESTS_TIMERS_WORKLOAD_H

#include "../support/harness.h"

typedef struct {
    ovl_context *context;
    ovl_grid *grid;
    ovl_field *field;
    ovl_halo *halo;
    ovl_halo_info sends;
} workload;

workload open_workload(const ovl_context_config *config, const ovl_grid_config *grid);
void close_workload(workload *w);

/* Plans the 5-point rule in passes of two steps, each with an exchange. */
ovl_stencil *plan_rule(const workload *w, ovl_schedule schedule, double tune);

ovl_timers_report read_timers(const workload *w);

/* No load on the machine can break a lower bound. A GPU's clock may be coarse. */
#define AT_LEAST(seconds, bound) ck_assert_double_ge(seconds, 0.99 * (bound))

#endif
