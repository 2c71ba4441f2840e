#include "common/rule.h"

#include "common/stop.h"

#include <math.h>

void app_rule(app *a, const ovl_field_config *state, const char *rule, int reach) {
    const app_options *o = &a->options;
    app_require(a, ovl_stencil_create(
                       a->grid,
                       OVL_STENCIL(.rule = rule, .real = o->type == OVL_F64 ? OVL_F64 : OVL_F32,
                                   .reach = OVL_ALL_SIDES(reach), .residual = o->tolerance != UNSET,
                                   .schedule = o->schedule, .fuse = o->fuse,
                                   .interval = o->interval, .tune = o->tune,
                                   .lane_cells = (int)o->shape[0], .warp_steps = (int)o->shape[1]),
                       &a->stencil));
    app_require(a, ovl_stencil_evolve(a->stencil, app_state_name(a), app_state(a, state)));
}

ovl_field *app_evolve(app *a, const char *name, const ovl_field_config *config) {
    ovl_field *field = app_field(a, config);
    app_require(a, ovl_stencil_evolve(a->stencil, name, field));
    return field;
}

void app_stage(app *a, const char *rule, const ovl_box *boxes, int count) {
    app_require(
        a, ovl_stencil_stage(a->stencil, OVL_STAGE(.rule = rule, .boxes = boxes, .count = count)));
}

void app_check_range(app *a, const char *name, double value) {
    ovl_type type = a->options.type;
    if (value != 0 && !(type == OVL_F32 ? isnormal((float)value) : isnormal(value)))
        APP_REFUSE(a, "the rule's `%s` is %g, beyond the range of %s; choose other units", name,
                   value, ovl_type_name(type));
}

void app_parameter(app *a, const char *name, double value) {
    app_check_range(a, name, value);
    app_require(a, ovl_stencil_parameter(a->stencil, name, a->options.type, value));
}

void app_plan_other(app *a, ovl_stencil *stencil) {
    stop_hold(true);
    ovl_status status = ovl_stencil_plan(stencil);
    stop_hold(false);
    app_require(a, status);
}

void app_plan(app *a) {
    app_plan_other(a, a->stencil);
    a->outcome.plan = (ovl_stencil_info)OVL_INIT(ovl_stencil_info);
    app_check(a, ovl_stencil_describe(a->stencil, &a->outcome.plan));
}

void app_alternate_frame(app *a, app_formula frame) {
    app_source source = app_bind(a, a->state, frame);
    app_require(a,
                ovl_stencil_alternate_frame(a->stencil, app_state_name(a), app_evaluate, &source));
}

static void show_progress(int64_t steps_taken, void *user) {
    app *a = user;
    progress_update(&a->progress, a->outcome.step + steps_taken);
}

/* Only a report says where a tested run has stopped. */
bool app_advance_rule(app *a, int64_t steps, bool measure, void *unused) {
    const app_options *o = &a->options;
    bool tested = o->tolerance != UNSET, reports = measure || tested;
    ovl_run_report report = {sizeof report, .steps = steps, .residual = NAN};
    ovl_status status = ovl_stencil_run(
        a->stencil,
        OVL_RUN(.steps = steps, .tolerance = tested ? o->tolerance : 0,
                .check_every = tested ? o->check_every : 0, .progress = show_progress, .user = a),
        reports ? &report : NULL);
    if (status == OVL_ERR_ARGUMENT)
        app_require(a, status);
    if (status != OVL_ERR_DIVERGED) /* app_run sees that in the residual */
        app_check(a, status);
    a->outcome.step += report.steps;
    a->outcome.sweeps += report.steps;
    a->outcome.residual = report.residual;
    a->outcome.converged = report.converged;
    return reports;
}

void app_run_rule(app *a) {
    app_resume(a);
    app_run(a, &(app_stepper){.advance = app_advance_rule, .cost = a->spec->cost});
}
