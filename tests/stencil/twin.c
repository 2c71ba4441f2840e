#include "twin.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int farthest_of(const ovl_sides *sides) {
    int farthest = 0;
    for (int a = 0; a < OVL_AXES; a++)
        farthest = larger(farthest, larger(sides->lo[a], sides->hi[a]));
    return farthest;
}

ovl_box offsets_within(const ovl_sides *reach) {
    ovl_box box;
    for (int a = 0; a < OVL_AXES; a++) {
        box.lo[a] = -reach->lo[a];
        box.hi[a] = reach->hi[a] + 1;
    }
    return box;
}

int farthest_read(const recipe *r) {
    int farthest = farthest_of(&r->config.reach);
    for (const member *m = r->members; m->name; m++)
        farthest = larger(farthest, m->reads ? farthest_of(m->reads) : 0);
    return farthest;
}

static void add_field(twin *t, twin_field *field) {
    const member *m = &t->recipe->members[t->count];
    oracle *o = &t->oracle;
    t->fields[t->count++] = field;
    for (int c = 0; c < field->components; c++, o->count++) {
        o->sheets[o->count] = &field->sheets[c];
        o->roles[o->count] = m->role;
        o->remembers[o->count] = m->role == REMEMBERED ? o->count - field->components : 0;
        snprintf(t->names[o->count], sizeof *t->names, field->components > 1 ? "%s[%d]" : "%s",
                 m->name, c);
    }
    if (m->role == EVOLVING) {
        OK(ovl_stencil_evolve(t->stencil, m->name, field->array.field));
    } else if (m->role == REMEMBERED) {
        OK(ovl_stencil_remember(t->stencil, m[-1].name, field->array.field));
    } else if (m->role == INPUT) {
        OK(ovl_stencil_input(t->stencil, m->name, field->array.field));
    } else {
        OK(ovl_stencil_temporary(field->owner = t->stencil, m->name, &field->array.config));
        send_walls(field);
    }
}

static void add_stages(twin *t) {
    const recipe *r = t->recipe;
    oracle *o = &t->oracle;
    o->stage_count = r->stage_count ? r->stage_count : 1;
    o->stages[0] = (oracle_stage){NULL, r->update, r->user};
    for (int f = 0; f < o->count; f++)
        o->stages[0].outputs |= (uint32_t)(o->roles[f] == EVOLVING) << f;
    memcpy(o->stages, r->stages, r->stage_count * sizeof *r->stages);
    for (int i = r->config.rule != NULL; i < r->stage_count; i++) {
        const oracle_stage *stage = &r->stages[i];
        note("stage %d", i + 1);
        for (const ovl_box *box = stage->boxes; box < stage->boxes + stage->box_count; box++)
            for (int a = 0; a < o->axes; a++)
                note("%s [%d, %d)", a ? " x" : ", in", (int)box->lo[a], (int)box->hi[a]);
        note(":\n%s\n", stage->text);
        OK(ovl_stencil_stage(t->stencil, OVL_STAGE(.rule = stage->text,
                                                   .boxes = stage->box_count ? stage->boxes : NULL,
                                                   .count = stage->box_count)));
    }
}

static void add_totals(twin *t) {
    t->oracle.totals = t->recipe->totals;
    t->oracle.total_count = t->recipe->total_count;
    for (int i = 0; i < t->oracle.total_count; i++) {
        const oracle_total *total = &t->oracle.totals[i];
        const ovl_total_config *config = &total->config;
        note("%s: operation %d, centring %d, every %d, %d records, of %s\n", total->name,
             config->operation, config->centring, (int)config->every, (int)config->records,
             config->expression);
        OK(ovl_stencil_total(t->stencil, total->name, config));
        t->totals[i] = (probes){
            {.count = 1, .every = config->every ? config->every : 1, .records = config->records},
            .values = config->records ? calloc(config->records, sizeof(double)) : NULL};
    }
}

twin twin_open(const domain *d, const recipe *r, twin_field *const fields[]) {
    ovl_stencil_config config = r->config;
    config.size = sizeof config;
    twin t = {r, .oracle = {d->axes, .reach = farthest_read(r)}};
    memcpy(t.oracle.cells, d->cells, sizeof d->cells);
    note("%s%s\nreal %s, fuse %d, shape %dx%d, residual %d, reach",
         config.prelude ? config.prelude : "", config.rule ? config.rule : "",
         ovl_type_name(config.real), (int)config.fuse, (int)config.lane_cells,
         (int)config.warp_steps, config.residual);
    note_sides(&config.reach, d->axes);
    t.stencil = new_stencil(d->grid, &config);
    for (int f = 0; r->members[f].name; f++)
        add_field(&t, fields[f]);
    add_stages(&t);
    add_totals(&t);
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

static ovl_stencil_info describe(const twin *t) {
    ovl_stencil_info info = OVL_INIT(ovl_stencil_info);
    OK(ovl_stencil_describe(t->stencil, &info));
    return info;
}

int twin_plan(twin *t) {
    ovl_status status = ovl_stencil_plan(t->stencil);
    if (t->may_be_refused && status == OVL_ERR_ARGUMENT) {
        note("refused: %s\n", ovl_error_message());
        return 0;
    }
    OK(status);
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
        free(t->probes[f].points);
        free(t->probes[f].values);
        free(t->oracle.sources[f].samples);
    }
    for (int i = 0; i < MOST_TOTALS; i++)
        free(t->totals[i].values);
    for (int i = 0; i < MOST_TABLES; i++)
        free(t->oracle.tables[i]);
}

void twin_set(twin *t, int parameter, double value) {
    const number *n = &t->recipe->numbers[parameter];
    note("%s becomes %.17g\n", n->name, value);
    OK(ovl_stencil_set_parameter(t->stencil, n->name, value));
    t->oracle.numbers[parameter] = converted(value, n->type);
}

void twin_set_step(twin *t, int64_t step) {
    note("the step becomes %ld\n", (long)step);
    OK(ovl_stencil_set_step(t->stencil, step));
    t->oracle.step = step;
    for (int f = 0; f < t->oracle.count; f++)
        t->probes[f].records = 0;
    for (int i = 0; i < t->oracle.total_count; i++)
        t->totals[i].records = 0;
}

double twin_step(twin *t) {
    double residual = oracle_step(&t->oracle);
    twin_record(t);
    return residual;
}

/* The sum over one field is exact. How those of several are added is not promised. */
static double slack_of(const twin *t) {
    int evolving = 0;
    for (int f = 0; f < t->count; f++)
        evolving += t->recipe->members[f].role == EVOLVING;
    return (evolving - 1) * 0x1p-51;
}

/* Short pieces of one length come again, and so become graphs. */
static void queue_in_pieces(twin *t, int64_t steps) {
    int64_t piece = t->oracle.step % 2 ? steps : 1 + t->oracle.step / 2 % 4;
    bool in_place = t->oracle.step % 5 == 0;
    note("queued in pieces of %ld, in place %d\n", (long)piece, in_place);
    for (int64_t done = 0, count = 0, each; done < steps; done += each, count++) {
        each = count < 6 && piece < steps - done ? piece : steps - done;
        OK(ovl_stencil_queue(
            t->stencil, OVL_RUN(.steps = each, .in_place = in_place, .same_inputs = count > 0)));
    }
}

void twin_catch_up(twin *t, const ovl_run_config *run, const ovl_run_report *wanted) {
    note("a run of %ld steps to step %ld: tolerance %.17g, every %ld, report %d\n",
         (long)run->steps, (long)t->oracle.step, run->tolerance, (long)run->check_every, !!wanted);
    ovl_run_report report = OVL_INIT(ovl_run_report);
    bool diverges = wanted && wanted->steps && !isfinite(wanted->residual);
    if (wanted || t->oracle.step % 3 == 0)
        GIVES(ovl_stencil_run(t->stencil, run, wanted ? &report : NULL),
              diverges ? OVL_ERR_DIVERGED : OVL_OK);
    else
        queue_in_pieces(t, run->steps);
    ck_assert_int_eq(describe(t).step, t->oracle.step);
    for (int f = 0; f < t->count; f++)
        if (!t->fields[f]->owner)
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
