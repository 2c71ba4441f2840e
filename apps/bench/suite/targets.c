/* The workloads that the library's headline figures are given for. */
#include "report.h"
#include "sections.h"
#include "trial.h"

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
    ovl_status status =
        bench_connect(b, (connection){b->connection.transport, t->loopback, t->delay_us});
    if (status) {
        report_workload(&w);
        report_row(status, false);
    } else {
        (t->delay_us > 0 ? pass_rows : rule_rows)(b, &w, t->optional);
    }
}

void section_targets(bench *b) {
    for (const target *t = targets; t < targets + COUNT(targets); t++)
        if (is_chosen(&b->options, t))
            target_rows(b, t);
}
