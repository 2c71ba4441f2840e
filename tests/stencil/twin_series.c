/* The series of numbers that go into a twin and come out of it: tables, samples and records. */
#include "twin.h"

#include <stdlib.h>

static double *copy_of(const double *values, int64_t count) {
    return memcpy(calloc(count + 1, sizeof *values), values, count * sizeof *values);
}

static void note_points(const double *points, int64_t count, int axes) {
    for (int64_t i = 0; i < count && i < MOST_POINTS; i++)
        for (int a = 0; a < axes; a++)
            note("%s%g%s", a ? ", " : " (", points[axes * i + a], a == axes - 1 ? ")" : "");
    note("\n");
}

void twin_probe(twin *t, int f, const ovl_probes_config *config) {
    probes *p = &t->probes[f];
    int axes = t->oracle.axes;
    *p = (probes){*config, calloc(axes * config->count, sizeof(double)),
                  calloc(config->records * config->count, sizeof(double))};
    for (int64_t i = 0; i < axes * config->count; i++)
        p->points[i] = config->cells ? (double)config->cells[i] : config->points[i];
    p->config.every += !config->every;
    note("%s has probes, every %d steps:", t->names[f], (int)config->every);
    note_points(p->points, config->count, axes);
    OK(ovl_stencil_probe(t->stencil, t->names[f], config));
}

void twin_source(twin *t, int f, const ovl_sources_config *config) {
    oracle_sources *sources = &t->oracle.sources[f];
    note("%s has sources for %d steps, after stage %d:", t->names[f], (int)config->steps,
         (int)config->stage);
    note_points(config->points, config->count, t->oracle.axes);
    OK(ovl_stencil_source(t->stencil, t->names[f], config));
    *sources =
        (oracle_sources){(int)config->count, (int)config->stage - 1, .first = 1, config->steps,
                         copy_of(config->samples, config->steps * config->count)};
    memcpy(sources->points, config->points,
           config->count * t->oracle.axes * sizeof *sources->points);
    for (int i = 0; !config->stage && i < t->oracle.stage_count; i++)
        if (t->oracle.stages[i].outputs >> f & 1)
            sources->stage = i;
}

void twin_set_samples(twin *t, int f, int64_t first, const double *samples, int64_t steps) {
    oracle_sources *sources = &t->oracle.sources[f];
    note("%s gets samples for %d steps from %d\n", t->names[f], (int)steps, (int)first);
    OK(ovl_stencil_set_samples(t->stencil, t->names[f], first, samples, steps));
    free(sources->samples);
    sources->first = first;
    sources->steps = steps;
    sources->samples = copy_of(samples, steps * sources->count);
}

void twin_table(twin *t, int table, const double *values, int count) {
    const number *n = &t->recipe->tables[table];
    double **ours = &t->oracle.tables[table];
    note("%s gets %d values of %s\n", n->name, count, ovl_type_name(n->type));
    OK(*ours ? ovl_stencil_set_table(t->stencil, n->name, values, count)
             : ovl_stencil_table(t->stencil, n->name, n->type, values, count));
    free(*ours);
    *ours = copy_of(values, count);
    for (int i = 0; i < count; i++)
        (*ours)[i] = converted(values[i], n->type);
}

/* Null if none is due. */
static double *next_record(const twin *t, probes *p) {
    if (!p->values || t->oracle.step % p->config.every)
        return NULL;
    ck_assert_int_lt(p->records, p->config.records);
    return &p->values[p->records++ * p->config.count];
}

void twin_record(twin *t) {
    for (int f = 0; f < t->oracle.count; f++) {
        probes *p = &t->probes[f];
        double *record = next_record(t, p);
        for (int64_t i = 0; record && i < p->config.count; i++)
            record[i] = sheet_interpolate(t->oracle.sheets[f], &p->points[t->oracle.axes * i]);
    }
    for (int i = 0; i < t->oracle.total_count; i++) {
        double *record = next_record(t, &t->totals[i]);
        if (record)
            *record = oracle_reduce(&t->oracle, &t->oracle.totals[i]);
    }
}

/* Frees the values, which are null on a rank that got none. */
static void compare_records(probes *p, const char *name, double *values, int64_t records) {
    ck_assert_int_eq(records, p->records);
    for (int64_t i = 0, count = p->config.count; values && i < records * count; i++)
        if (!same_bits(values[i], p->values[i]))
            ck_abort_msg("record %d of %d, of %s's series %d, is %.17g, not %.17g",
                         (int)(i / count), (int)records, name, (int)(i % count), values[i],
                         p->values[i]);
    free(values);
    p->records = 0;
}

int64_t twin_gather(twin *t, int f, int root) {
    probes *p = &t->probes[f];
    int64_t records = -1;
    double *values =
        world.rank == root ? calloc(p->config.records * p->config.count, sizeof(double)) : NULL;
    OK(ovl_stencil_gather_probes(t->stencil, t->names[f], root, values, &records));
    compare_records(p, t->names[f], values, records);
    return records;
}

void twin_gather_total(twin *t, int total) {
    const char *name = t->oracle.totals[total].name;
    int64_t records = -1;
    double *values = calloc(t->totals[total].config.records, sizeof(double));
    OK(ovl_stencil_gather_total(t->stencil, name, values, &records));
    compare_records(&t->totals[total], name, values, records);
}
