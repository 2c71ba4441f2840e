#include "common/rule.h"

#include "common/progress.h"

#include <math.h>

static void destroy(void *stencil) {
    ovl_stencil_destroy(stencil);
}

ovl_stencil *app_rule(app *a, const ovl_field_config *state, const char *rule, const char *prelude,
                      int reach) {
    const app_options *o = &a->options;
    ovl_stencil *stencil = NULL;
    app_require(a, ovl_stencil_create(
                       a->grid,
                       OVL_STENCIL(.rule = rule, .prelude = prelude,
                                   .real = o->type == OVL_F64 ? OVL_F64 : OVL_F32,
                                   .reach = OVL_ALL_SIDES(reach), .residual = o->tolerance != UNSET,
                                   .schedule = o->schedule, .fuse = o->fuse,
                                   .interval = o->interval, .tune = o->tune,
                                   .lane_cells = (int)o->shape[0], .warp_steps = (int)o->shape[1]),
                       &stencil));
    a->close = destroy;
    a->closing = stencil;
    app_require(a, ovl_stencil_evolve(stencil, "u", app_state(a, state)));
    return stencil;
}

void app_parameter(app *a, ovl_stencil *stencil, const char *name, ovl_type type, double value) {
    if (value != 0 && !(type == OVL_F32 ? isnormal((float)value) : isnormal(value)))
        APP_REFUSE(a, "the rule's `%s` is %g, beyond the range of %s; choose other units", name,
                   value, ovl_type_name(type));
    app_require(a, ovl_stencil_parameter(stencil, name, type, value));
}

void app_alternate_frame(app *a, ovl_stencil *stencil, app_formula frame) {
    app_source source = app_bind(a, a->state, frame);
    app_require(a, ovl_stencil_alternate_frame(stencil, "u", app_evaluate, &source));
}

typedef struct {
    progress progress;
    ovl_run_report report; /* of the portions that have ended */
} journey;

static void show_progress(int64_t steps_taken, void *user) {
    journey *j = user;
    progress_update(j->report.steps + steps_taken, &j->progress);
}

static void take_portion(app *a, ovl_stencil *stencil, int64_t steps, journey *j) {
    const app_options *o = &a->options;
    bool tested = o->tolerance != UNSET;
    ovl_run_report report = OVL_INIT(ovl_run_report);
    ovl_status status = ovl_stencil_run(
        stencil,
        OVL_RUN(.steps = steps, .tolerance = tested ? o->tolerance : 0,
                .check_every = tested ? o->check_every : 0, .progress = show_progress, .user = j),
        &report);
    if (status == OVL_ERR_ARGUMENT)
        app_require(a, status);
    app_check(a, status);
    report.steps += j->report.steps;
    report.seconds += j->report.seconds;
    j->report = report;
}

app_outcome app_run_rule(app *a, ovl_stencil *stencil, app_traces *traces) {
    const app_options *o = &a->options;
    ovl_stencil_info plan = OVL_INIT(ovl_stencil_info);
    app_require(a, ovl_stencil_describe(stencil, &plan));
    journey j = {progress_start(o, a->rank, o->tolerance != UNSET)};
    app_ready(a);
    do {
        int64_t left = o->steps - j.report.steps;
        take_portion(a, stencil, traces && traces->portion < left ? traces->portion : left, &j);
        if (traces)
            traces_gather(a, stencil, traces);
    } while (j.report.steps < o->steps && !j.report.converged);
    progress_finish(&j.progress, j.report.steps);
    return (app_outcome){j.report, j.report.steps, plan};
}
