/* The speed of rules by type, size and setting. */
#include "report.h"
#include "sections.h"
#include "trial.h"

static void report(const bench *b, const workload *w, const reference *r, const trial *t,
                   ovl_status status, bool optional) {
    report_workload(w);
    report_trial(b, w, r, t, true);
    report_row(status, optional);
}

void rule_rows(bench *b, const workload *w, bool optional) {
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

void each_workload(bench *b, const list *rules, const list *types, const list *sizes,
                   workload_rows *rows) {
    for (int r = 0; r < rules->count; r++)
        for (int t = 0; t < types->count; t++)
            for (int s = 0; s < sizes->count; s++) {
                workload w = {&problems[rules->items[r][0]],
                              types->items[t][0],
                              {sizes->items[s][0], sizes->items[s][1]},
                              b->options.residual};
                if (has_type(w.problem, w.type))
                    rows(b, &w, false);
            }
}

void section_rules(bench *b) {
    const options *o = &b->options;
    const list types = {3, {{OVL_F32}, {OVL_F64}, {OVL_U8}}};
    const list size = {1, {{b->ops->size, b->ops->size}}};
    list rules = {0};
    for (; problem_name(rules.count); rules.count++)
        rules.items[rules.count][0] = rules.count;
    each_workload(b, list_or(&o->rules, &rules), list_or(&o->types, &types),
                  list_or(&o->sizes, &size), rule_rows);
}
