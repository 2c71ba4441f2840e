#include "common/rule.h"

#include "common/progress.h"

static void destroy(void *stencil) {
    ovl_stencil_destroy(stencil);
}

ovl_stencil *app_plan_rule(app *a, const char *rule, const bool periodic[2]) {
    const app_options *o = &a->options;
    app_grid(a, periodic, 1);
    ovl_stencil *stencil = NULL;
    app_require(
        a, ovl_stencil_create(a->grid,
                              OVL_STENCIL(.rule = rule, .real = o->type, .reach = OVL_ALL_SIDES(1),
                                          .residual = o->tolerance != UNSET,
                                          .schedule = o->schedule, .fuse = o->fuse),
                              &stencil));
    a->close = destroy;
    a->closing = stencil;
    ovl_field *u = app_state(a, OVL_FIELD(.type = o->type, .ghosts = OVL_ALL_SIDES(1)));
    app_require(a, ovl_stencil_evolve(stencil, "u", u));
    app_require(a, ovl_stencil_plan(stencil));
    return stencil;
}

void app_alternate_frame(app *a, ovl_stencil *stencil, app_formula frame) {
    app_source source = app_bind(a, a->state, frame);
    app_require(a, ovl_stencil_alternate_frame(stencil, "u", app_evaluate, &source));
}

static ovl_run_report take_steps(app *a, ovl_stencil *stencil) {
    const app_options *o = &a->options;
    bool tested = o->tolerance != UNSET;
    progress p = progress_start(o, a->rank, tested);
    ovl_run_report report = OVL_INIT(ovl_run_report);
    ovl_status status =
        ovl_stencil_run(stencil,
                        OVL_RUN(.steps = o->steps, .tolerance = tested ? o->tolerance : 0,
                                .check_every = tested ? o->check_every : 0,
                                .progress = progress_update, .user = &p),
                        &report);
    if (status == OVL_ERR_ARGUMENT)
        app_require(a, status);
    app_check(a, status);
    progress_finish(&p, report.steps);
    return report;
}

int app_run_rule(app *a, ovl_stencil *stencil) {
    ovl_stencil_info plan = OVL_INIT(ovl_stencil_info);
    app_require(a, ovl_stencil_describe(stencil, &plan));
    ovl_run_report run = take_steps(a, stencil);
    return app_finish(a, &(app_outcome){.run = run,
                                        .sweeps = run.steps,
                                        .fuse = plan.fuse,
                                        .schedule = plan.schedule,
                                        .graph = plan.graph});
}
