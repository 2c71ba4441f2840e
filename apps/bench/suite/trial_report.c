#include "common/terms.h"
#include "report.h"
#include "trial.h"

#include <math.h>

void report_workload(const workload *w) {
    report_text("rule", "rule", w->problem->name);
    report_text("type", "type", ovl_type_name(w->type));
    report_pair("size", "size", w->size[0], w->size[1]);
    report_flag("residual_tested", NULL, w->residual);
    if (w->residual)
        report_note("residual");
}

static void report_tuning(const bench *b, const ovl_stencil_info *plan) {
    bool shown = b->options.tune > 0;
    report_text("origin", shown ? "origin" : NULL, plan->fuse ? origin_name(plan->origin) : NULL);
    report_count("trials", shown ? "trials" : NULL, plan->trials);
    report_figure("modelled_seconds", NULL, plan->modelled_seconds);
    report_figure("chosen_seconds", NULL, plan->chosen_seconds);
    report_figure(NULL, shown ? "modelled, us" : NULL, 1e6 * plan->modelled_seconds);
    report_figure(NULL, shown ? "chosen, us" : NULL, 1e6 * plan->chosen_seconds);
}

static void report_plan(const bench *b, const trial *t) {
    const ovl_stencil_info *plan = &t->plan;
    report_count("fuse", "fuse", plan->fuse);
    report_pair("shape", "shape", plan->lane_cells, plan->warp_steps);
    report_count("interval", "interval", plan->interval);
    report_text("schedule", "schedule", plan->fuse ? ovl_schedule_name(plan->schedule) : NULL);
    report_flag("graph", "graph", plan->graph);
    report_tuning(b, plan);
    report_figure("plan_seconds", b->options.plan ? "plan, s" : NULL, t->plan_seconds);
}

void report_trial(const bench *b, const workload *w, const reference *r, const trial *t,
                  bool computes) {
    int64_t cells[2] = {0};
    if (t->time.count)
        count_cells(w, cells);
    double gcells = computes ? (double)cells[0] * (double)cells[1] / 1e9 : NAN;
    double bound = b->copy_rate / 1e9 / ((operands_of(w->problem) + 1) * type_bytes(w->type));
    double rate = gcells / t->time.median, baseline = gcells / r->baseline.median;
    if (!b->options.plan) {
        report_count("steps", "steps", t->time.count);
        report_figure("gcells_per_s", "Gcell/s", rate);
        report_timing("us_per_step", "us a step", &t->time);
        report_figure("copy_bound_gcells_per_s", NULL, bound);
        report_figure("x_copy_bound", "x copy bound", rate / bound);
        report_figure("baseline_gcells_per_s", "baseline, Gcell/s", baseline);
        report_timing("baseline_us_per_step", NULL, &r->baseline);
        report_figure("x_baseline", "x baseline", rate / baseline);
        report_count("gpu_bytes", NULL, t->gpu_bytes);
        report_count("host_bytes", NULL, t->host_bytes);
        report_flag("verified", NULL, t->verified);
    }
    report_plan(b, t);
}
