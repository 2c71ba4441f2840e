/* The sections that time rules and schemes. */
#include "report.h"
#include "sections.h"
#include "trial.h"

#include <math.h>

/* The rows of one workload. An optional one is skipped if memory is short. */
typedef void workload_rows(bench *b, const workload *w, bool optional);

static void report(const bench *b, const workload *w, const reference *r, const trial *t,
                   ovl_status status, bool optional) {
    report_workload(w);
    report_trial(b, w, r, t, true);
    report_row(status, optional);
}

/* A failure becomes the workload's row. */
static bool reconnect(bench *b, const workload *w, connection wanted) {
    ovl_status status = bench_connect(b, wanted);
    if (status) {
        report_workload(w);
        report_row(status, false);
    }
    return !status;
}

static void rule_rows(bench *b, const workload *w, bool optional) {
    reference r;
    trial t = {0};
    ovl_stencil_config settings;
    ovl_status status = find_reference(b, w, &r);
    if (status) {
        report(b, w, &r, &t, status, optional);
        return;
    }
    for (int n = 0; nth_setting(&b->options, n, &settings); n++)
        report(b, w, &r, &t, run_trial(b, w, &r, settings, &t), optional);
}

/* For each combination of the lists in which the rule has that type. */
static void each_workload(bench *b, const problem *table, const option_list *rules,
                          const option_list *types, const option_list *sizes, workload_rows *rows) {
    for (int r = 0; r < rules->count; r++)
        for (int t = 0; t < types->count; t++)
            for (int s = 0; s < sizes->count; s++) {
                const int64_t *size = sizes->items[s];
                workload w = {&table[rules->items[r][0]],
                              types->items[t][0],
                              {size[0], size[1], size[2]},
                              b->options.residual};
                if (has_type(w.problem, w.type))
                    rows(b, &w, false);
            }
}

/* By default, for all of a table. */
static void table_rows(bench *b, const problem *table, const char *(*name)(int), int64_t side) {
    const options *o = &b->options;
    const option_list types = {3, {{OVL_F32}, {OVL_F64}, {OVL_U8}}};
    const option_list size = {1, {{side, side, table == volumes ? side : 0}}};
    option_list rules = {0};
    for (; name(rules.count); rules.count++)
        rules.items[rules.count][0] = rules.count;
    each_workload(b, table, list_or(&o->rules, &rules), list_or(&o->types, &types),
                  list_or(&o->sizes, &size), rule_rows);
}

void section_rules(bench *b) {
    table_rows(b, problems, problem_name, b->info.device == OVL_DEVICE_GPU ? GPU_SIZE : CPU_SIZE);
}

void section_steps(bench *b) {
    table_rows(b, schemes, scheme_name, SCHEME_SIZE);
}

void section_volumes(bench *b) {
    table_rows(b, volumes, volume_name, VOLUME_SIZE);
}

/* ---- pass: how much of an exchange shows, with either half alone and in each schedule ---- */

typedef struct {
    const char *name;
    ovl_omission omit;
    ovl_schedule schedule;
} mode;

enum { COMPUTE_ONLY, FIRST_OVERLAPPED = 3, OVERLAPPED_MODES = 2 };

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

static void report_mode(const bench *b, const workload *w, const reference *r, int m,
                        const trial *trials) {
    report_workload(w);
    report_text("mode", "mode", modes[m].name);
    if (!b->options.plan)
        report_figure("x_compute_only", "time, x compute only",
                      trials[m].time.median / trials[COMPUTE_ONLY].time.median);
    report_trial(b, w, r, &trials[m], modes[m].omit != OVL_OMIT_SWEEPS);
}

/* Both overlapped schedules with the timers on: with no delay, and then with one of several passes.
 */
static void late_rows(bench *b, const workload *w, const reference *r, ovl_stencil_config settings,
                      const trial *compute) {
    enum { LATE_PASSES = 4, MOST_DELAY_US = 1000000 };
    const connection usual = b->connection;
    double pass_us = 1e6 * compute->time.median * compute->plan.fuse;
    const double delays_us[] = {0, fmin(ceil(LATE_PASSES * pass_us), MOST_DELAY_US)};
    trial prompt[OVERLAPPED_MODES] = {0}, late[OVERLAPPED_MODES] = {0};
    ovl_status status = OVL_OK;
    for (int d = 0; d < COUNT(delays_us) && !status; d++) {
        status =
            bench_connect(b, (connection){usual.transport, true, delays_us[d], .timers = true});
        for (int m = 0; m < OVERLAPPED_MODES && !status; m++)
            status = run_trial(b, w, r, settings_of(FIRST_OVERLAPPED + m, settings, compute),
                               d ? &late[m] : &prompt[m]);
    }
    for (int m = 0; m < (status ? 1 : OVERLAPPED_MODES); m++) {
        report_workload(w);
        report_text("mode", "mode", "late neighbour");
        report_timing("interior_us_per_pass", "interior, us a pass", &late[m].interior);
        report_timing("prompt_interior_us_per_pass", "with no delay", &prompt[m].interior);
        report_figure("x_prompt_interior", "ratio",
                      late[m].interior.median / prompt[m].interior.median);
        report_trial(b, w, r, &late[m], true);
        report_row(status, false);
    }
    reconnect(b, w, usual);
}

static void pass_rows(bench *b, const workload *w, bool optional) {
    reference r;
    trial trials[COUNT(modes)] = {0};
    ovl_stencil_config settings;
    ovl_status status = find_reference(b, w, &r);
    if (status) {
        report_mode(b, w, &r, COMPUTE_ONLY, trials);
        report_row(status, optional);
        return;
    }
    for (int n = 0; nth_setting(&b->options, n, &settings); n++) {
        for (int m = 0; m < COUNT(modes); m++) {
            status = run_trial(b, w, &r, settings_of(m, settings, trials), &trials[m]);
            report_mode(b, w, &r, m, trials);
            report_row(status, optional);
        }
        if (b->options.section == PASS && trials[COMPUTE_ONLY].time.count)
            late_rows(b, w, &r, settings, &trials[COMPUTE_ONLY]);
    }
}

void section_pass(bench *b) {
    static const option_list rule = {1, {{LAPLACE}}}, types = {2, {{OVL_F32}, {OVL_U8}}},
                             size = {1, {{16384, 2048}}};
    const options *o = &b->options;
    each_workload(b, problems, list_or(&o->rules, &rule), list_or(&o->types, &types),
                  list_or(&o->sizes, &size), pass_rows);
}

/* ---- targets: the workloads of the headline figures ---- */

typedef struct {
    int problem;
    ovl_type type;
    int64_t size[2];
    bool residual, loopback, optional;
    double delay_us; /* with one, the rows are those of a pass */
} target;

/* Those that can share a context are adjacent. */
static const target targets[] = {
    {POLYBENCH, OVL_F64, {11616, 11616}},
    {POLYBENCH, OVL_F64, {16384, 16384}},
    {POLYBENCH, OVL_F64, {8192, 8192}},
    {POLYBENCH, OVL_F64, {8193, 9001}},
    {POLYBENCH, OVL_F64, {32771, 8209}},
    {POLYBENCH, OVL_F64, {51810, 51810}, .optional = true},
    {POLYBENCH, OVL_F32, {16384, 16384}},
    {BOX, OVL_F64, {16384, 16384}},
    {LAPLACE, OVL_F32, {16384, 16384}, .residual = true},
    {LAPLACE, OVL_F64, {16384, 16384}, .residual = true},
    {LAPLACE, OVL_F32, {256, 256}, .loopback = true},
    {LAPLACE, OVL_F32, {256, 256}, .residual = true, .loopback = true},
    {LAPLACE, OVL_F32, {2048, 2048}, .loopback = true},
    {LAPLACE, OVL_F32, {16384, 2048}, .loopback = true, .delay_us = 30},
};

static bool is_chosen(const options *o, const target *t) {
    return list_allows(&o->rules, t->problem, 0) && list_allows(&o->types, t->type, 0) &&
           list_allows(&o->sizes, t->size[0], t->size[1]);
}

static void target_rows(bench *b, const target *t) {
    workload w = {&problems[t->problem], t->type, {t->size[0], t->size[1]}, t->residual};
    if (reconnect(b, &w, (connection){b->connection.transport, t->loopback, t->delay_us}))
        (t->delay_us > 0 ? pass_rows : rule_rows)(b, &w, t->optional);
}

void section_targets(bench *b) {
    for (const target *t = targets; t < targets + COUNT(targets); t++)
        if (is_chosen(&b->options, t))
            target_rows(b, t);
}
