/* How much of an exchange shows: a pass with either half alone, and with both in each schedule. */
#include "report.h"
#include "sections.h"
#include "trial.h"

typedef struct {
    const char *name;
    ovl_omission omit;
    ovl_schedule schedule;
} mode;

enum { COMPUTE_ONLY };

static const mode modes[] = {
    {"compute only", OVL_OMIT_EXCHANGES, OVL_SCHEDULE_SERIAL},
    {"exchange only", OVL_OMIT_SWEEPS, OVL_SCHEDULE_SERIAL},
    {"serial", OVL_OMIT_NOTHING, OVL_SCHEDULE_SERIAL},
    {"overlapped", OVL_OMIT_NOTHING, OVL_SCHEDULE_EDGES_FIRST},
    {"overlapped", OVL_OMIT_NOTHING, OVL_SCHEDULE_EXCHANGE_FIRST},
    {"auto", OVL_OMIT_NOTHING, OVL_SCHEDULE_AUTO},
};

/* The modes between the first and the last have the first's kernel, so that only the exchange sets
 * them apart. The last is left with the options' settings. */
static ovl_stencil_config settings_of(int m, ovl_stencil_config settings, const trial *compute) {
    if (modes[m].schedule == OVL_SCHEDULE_AUTO)
        return settings;
    settings.omit = modes[m].omit;
    settings.schedule = modes[m].schedule;
    if (m == COMPUTE_ONLY || !settings.interval)
        settings.interval = 1;
    if (m != COMPUTE_ONLY) {
        settings.fuse = compute->plan.fuse;
        settings.lane_cells = compute->plan.lane_cells;
        settings.warp_steps = compute->plan.warp_steps;
        settings.tune = 0;
    }
    return settings;
}

static void report(const bench *b, const workload *w, const reference *r, int m,
                   const trial *trials) {
    report_workload(w);
    report_text("mode", "mode", modes[m].name);
    if (!b->options.plan)
        report_figure("x_compute_only", "time, x compute only",
                      trials[m].time.median / trials[COMPUTE_ONLY].time.median);
    report_trial(b, w, r, &trials[m], modes[m].omit != OVL_OMIT_SWEEPS);
}

void pass_rows(bench *b, const workload *w, bool optional) {
    reference r;
    trial trials[COUNT(modes)] = {0};
    ovl_stencil_config settings;
    ovl_status status = find_reference(b, w, &r);
    if (status) {
        report(b, w, &r, COMPUTE_ONLY, trials);
        report_row(status, optional);
        return;
    }
    for (int n = 0; nth_setting(&b->options, n, &settings); n++)
        for (int m = 0; m < COUNT(modes); m++) {
            status = run_trial(b, w, &r, settings_of(m, settings, trials), &trials[m]);
            report(b, w, &r, m, trials);
            report_row(status, optional);
        }
}

void section_pass(bench *b) {
    static const list rule = {1, {{LAPLACE}}}, types = {2, {{OVL_F32}, {OVL_U8}}},
                      size = {1, {{16384, 2048}}};
    const options *o = &b->options;
    each_workload(b, list_or(&o->rules, &rule), list_or(&o->types, &types),
                  list_or(&o->sizes, &size), pass_rows);
}
