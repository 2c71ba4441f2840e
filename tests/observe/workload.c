#include "workload.h"

workload open_workload(const ovl_context_config *config, const ovl_grid_config *grid) {
    workload w = {new_context(config)};
    w.grid = new_grid(w.context, grid);
    w.field = new_field(w.grid, OVL_FIELD(.ghosts = OVL_ALL_SIDES(1)));
    OK(ovl_field_fill(w.field, sloping, NULL));
    ovl_halo_entry star = {w.field, OVL_ALL_SIDES(1)};
    w.halo = new_halo(OVL_HALO(.entries = &star, .count = 1));
    w.sends = halo_info(w.halo);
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
    return plan_for_u(w->grid,
                      OVL_STENCIL(.rule = rule, .reach = OVL_ALL_SIDES(1), .residual = true,
                                  .schedule = schedule, .fuse = 2, .interval = 1, .lane_cells = 2,
                                  .warp_steps = 1, .tune = tune),
                      w->field);
}

ovl_timers_report read_timers(const workload *w) {
    ovl_timers_report timers = OVL_INIT(ovl_timers_report);
    OK(ovl_timers_read(w->context, &timers));
    return timers;
}
