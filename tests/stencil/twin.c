#include "twin.h"

#include <math.h>
#include <stdlib.h>

int farthest_of(const ovl_sides *sides) {
    int farthest = 0;
    for (int a = 0; a < 2; a++) {
        farthest = sides->lo[a] > farthest ? sides->lo[a] : farthest;
        farthest = sides->hi[a] > farthest ? sides->hi[a] : farthest;
    }
    return farthest;
}

static void add_field(twin *t, int f, twin_field *field) {
    const member *members = t->recipe->members;
    t->fields[f] = field;
    t->oracle.sheets[f] = &field->sheet;
    t->oracle.roles[f] = members[f].role;
    if (members[f].role == EVOLVING)
        OK(ovl_stencil_evolve(t->stencil, members[f].name, field->array.field));
    else if (members[f].role == REMEMBERED)
        OK(ovl_stencil_remember(t->stencil, members[f - 1].name, field->array.field));
    else
        OK(ovl_stencil_input(t->stencil, members[f].name, field->array.field));
}

twin twin_open(const domain *d, const recipe *r, twin_field *const fields[]) {
    ovl_stencil_config config = r->config;
    config.size = sizeof config;
    const ovl_sides *reach = &config.reach;
    twin t = {r, .oracle = {r->update, r->user, farthest_of(reach)}};
    note("%s%s\nreal %s, reach %d %d %d %d, fuse %d, residual %d\n",
         config.prelude ? config.prelude : "", config.rule ? config.rule : "weights",
         ovl_type_name(config.real), reach->lo[0], reach->hi[0], reach->lo[1], reach->hi[1],
         (int)config.fuse, config.residual);
    t.stencil = new_stencil(d->grid, &config);
    for (int f = 0; r->members[f].name; f++, t.oracle.count++)
        add_field(&t, f, fields[f]);
    for (int i = 0; r->numbers[i].name; i++) {
        const number *n = &r->numbers[i];
        note("%s: %s %s, %.17g\n", n->name, ovl_type_name(n->type),
             n->constant ? "constant" : "parameter", n->value);
        OK((n->constant ? ovl_stencil_constant : ovl_stencil_parameter)(t.stencil, n->name, n->type,
                                                                        n->value));
        t.oracle.numbers[i] = converted(n->value, n->type);
    }
    return t;
}

void twin_probe(twin *t, int field, const ovl_probes_config *config) {
    const char *name = t->recipe->members[field].name;
    size_t bytes = 2 * config->count * sizeof *config->cells;
    note("%s has %d probes, every %d steps\n", name, (int)config->count, (int)config->every);
    OK(ovl_stencil_probe(t->stencil, name, config));
    t->probes[field] = (probes){*config, memcpy(malloc(bytes), config->cells, bytes),
                                calloc(config->records * config->count, sizeof(double))};
    if (!config->every)
        t->probes[field].config.every = 1;
}

static ovl_stencil_info describe(const twin *t) {
    ovl_stencil_info info = OVL_INIT(ovl_stencil_info);
    OK(ovl_stencil_describe(t->stencil, &info));
    return info;
}

int twin_plan(twin *t) {
    OK(ovl_stencil_plan(t->stencil));
    ovl_stencil_info info = describe(t);
    note("planned: depth %d, shape %dx%d, interval %d, %s, graph %d\n", info.fuse, info.lane_cells,
         info.warp_steps, info.interval, ovl_schedule_name(info.schedule), info.graph);
    ck_assert_int_ge(info.fuse, 1);
    ck_assert(!t->recipe->config.fuse || info.fuse <= t->recipe->config.fuse);
    ck_assert(!t->recipe->config.warp_steps || info.warp_steps <= t->recipe->config.warp_steps);
    ck_assert_int_ge(info.interval, 1);
    ck_assert(!t->recipe->config.interval || info.interval <= t->recipe->config.interval);
    ck_assert(!t->recipe->config.schedule || info.schedule == t->recipe->config.schedule);
    return info.fuse;
}

void twin_close(twin *t) {
    ovl_stencil_destroy(t->stencil);
    for (int f = 0; f < t->oracle.count; f++) {
        free(t->probes[f].cells);
        free(t->probes[f].values);
    }
}

void twin_set(twin *t, int parameter, double value) {
    const number *n = &t->recipe->numbers[parameter];
    note("%s becomes %.17g\n", n->name, value);
    OK(ovl_stencil_set_parameter(t->stencil, n->name, value));
    t->oracle.numbers[parameter] = converted(value, n->type);
}

double twin_step(twin *t) {
    double residual = oracle_step(&t->oracle);
    for (int f = 0; f < t->oracle.count; f++) {
        probes *p = &t->probes[f];
        if (!p->cells || t->oracle.step % p->config.every)
            continue;
        ck_assert_int_lt(p->records, p->config.records);
        for (int64_t i = 0; i < p->config.count; i++)
            p->values[p->records * p->config.count + i] =
                *sheet_at(t->oracle.sheets[f], p->cells[2 * i], p->cells[2 * i + 1]);
        p->records++;
    }
    return residual;
}

/* The sum over one field is exact. How those of several fields are added is not promised. */
static double slack_of(const twin *t) {
    int evolving = 0;
    for (int f = 0; f < t->oracle.count; f++)
        evolving += t->oracle.roles[f] == EVOLVING;
    return (evolving - 1) * 0x1p-51;
}

void twin_catch_up(twin *t, const ovl_run_config *run, const ovl_run_report *wanted) {
    note("a run of %ld steps to step %ld: tolerance %.17g, every %ld, report %d\n",
         (long)run->steps, (long)t->oracle.step, run->tolerance, (long)run->check_every, !!wanted);
    ovl_run_report report = OVL_INIT(ovl_run_report);
    bool diverges = wanted && wanted->steps && !isfinite(wanted->residual);
    GIVES(ovl_stencil_run(t->stencil, run, wanted ? &report : NULL),
          diverges ? OVL_ERR_DIVERGED : OVL_OK);
    ck_assert_int_eq(describe(t).step, t->oracle.step);
    for (int f = 0; f < t->oracle.count; f++)
        compare_field(t->fields[f]);
    if (!wanted)
        return;
    ck_assert_int_eq(report.steps, wanted->steps);
    ck_assert_int_eq(report.converged, wanted->converged);
    ck_assert_msg(same_bits(report.residual, wanted->residual) ||
                      fabs(report.residual - wanted->residual) <= slack_of(t) * wanted->residual,
                  "the residual is %.17g, not %.17g", report.residual, wanted->residual);
}

void twin_run(twin *t, int64_t steps, bool reports) {
    ovl_run_report wanted = {.steps = steps, .residual = NAN};
    for (int64_t i = 0; i < steps; i++)
        wanted.residual = twin_step(t);
    twin_catch_up(t, OVL_RUN(.steps = steps), reports ? &wanted : NULL);
}

bool twin_converge(twin *t, int64_t least, int64_t steps, int64_t every) {
    ovl_run_report wanted = {.residual = NAN};
    double lowest = 1e100, slack = 2 * slack_of(t);
    while (wanted.steps < steps && !wanted.converged) {
        wanted.residual = twin_step(t);
        wanted.steps++;
        if (t->oracle.step % every)
            continue;
        bool record = wanted.residual * (1 + slack) < lowest * (1 - slack);
        wanted.converged = wanted.residual == 0 || (record && wanted.steps >= least);
        lowest = fmin(lowest, wanted.residual);
    }
    double tolerance = wanted.converged ? lowest * (1 + slack) : nextafter(lowest * (1 - slack), 0);
    twin_catch_up(t, OVL_RUN(.steps = steps, .tolerance = tolerance, .check_every = every),
                  &wanted);
    return wanted.converged;
}

int64_t twin_gather(twin *t, int field, int root) {
    const char *name = t->recipe->members[field].name;
    probes *p = &t->probes[field];
    int64_t records = -1, count = p->config.count;
    double *values = world.rank == root ? calloc(p->config.records * count, sizeof(double)) : NULL;
    OK(ovl_stencil_gather_probes(t->stencil, name, root, values, &records));
    ck_assert_int_eq(records, p->records);
    for (int64_t i = 0; values && i < records * count; i++) {
        const int64_t *cell = &p->cells[2 * (i % count)];
        if (!same_bits(values[i], p->values[i]))
            ck_abort_msg("record %d of %d, of %s(%d, %d), is %.17g, not %.17g", (int)(i / count),
                         (int)records, name, (int)cell[0], (int)cell[1], values[i], p->values[i]);
    }
    free(values);
    p->records = 0;
    return records;
}
