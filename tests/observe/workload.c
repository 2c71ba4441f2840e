#include "workload.h"

static double slope(const int64_t cell[OVL_AXES], int component, void *user) {
    return (double)(cell[0] + cell[1] * cell[1]);
}

workload open_workload(const ovl_context_config *config, const ovl_grid_config *grid) {
    workload w = {.sends = OVL_INIT(ovl_halo_info)};
    OK(ovl_context_create(config, &w.context));
    OK(ovl_grid_create(w.context, grid, &w.grid));
    OK(ovl_field_create(w.grid, OVL_FIELD(.ghosts = OVL_ALL_SIDES(1)), &w.field));
    OK(ovl_field_fill(w.field, slope, NULL));
    ovl_halo_entry star = {w.field, OVL_ALL_SIDES(1)};
    OK(ovl_halo_create(OVL_HALO(.entries = &star, .count = 1), &w.halo));
    OK(ovl_halo_describe(w.halo, &w.sends));
    return w;
}

void close_workload(workload *w) {
    ovl_halo_destroy(w->halo);
    ovl_field_destroy(w->field);
    ovl_grid_destroy(w->grid);
    ovl_context_destroy(w->context);
}

ovl_stencil *plan_rule(const workload *w, ovl_schedule schedule, double tune) {
    const char *rule = OVL_RULE(u_next = 0.25 * (u(1, 0) + u(-1, 0) + u(0, 1) + u(0, -1)););
    ovl_stencil *stencil;
    OK(ovl_stencil_create(w->grid,
                          OVL_STENCIL(.rule = rule, .reach = OVL_ALL_SIDES(1), .residual = true,
                                      .schedule = schedule, .fuse = 2, .interval = 1,
                                      .lane_cells = 2, .warp_steps = 1, .tune = tune),
                          &stencil));
    OK(ovl_stencil_evolve(stencil, "u", w->field));
    OK(ovl_stencil_plan(stencil));
    return stencil;
}

void reduce_once(const workload *w) {
    ovl_quantity sum = {OVL_SUM, {w->field}};
    ovl_reduction *reduction;
    double result;
    OK(ovl_reduction_create(OVL_REDUCTION(.quantities = &sum, .count = 1), &reduction));
    OK(ovl_reduction_run(reduction, &result, NULL));
    ovl_reduction_destroy(reduction);
}

ovl_timers_report read_timers(const workload *w) {
    ovl_timers_report timers = OVL_INIT(ovl_timers_report);
    OK(ovl_timers_read(w->context, &timers));
    return timers;
}
