/* A stencil that is run twice: by the library, and by the oracle. */
#ifndef TESTS_RULES_TWIN_H
#define TESTS_RULES_TWIN_H

#include "twin_field.h"

/* Whether a field has a mirror along an axis. That is compiled in, where it is read unevenly. */
typedef enum { MAYBE_MIRRORED, NEVER_MIRRORED, MIRRORED } mirroring;

typedef struct {
    const char *name; /* as the rule reads it */
    role role;
    ovl_type type;
    const ovl_sides *reads; /* null: as far as the reach */
    bool probed;
    mirroring mirrors[OVL_AXES];
    int centring, components; /* 0 means 1 */
    bool planar, has_sources;
} member;

typedef struct {
    const char *name;
    ovl_type type;
    double value;
    bool constant;
} number;

/* All that decides the compiled code. The lists end at a null name. */
typedef struct {
    ovl_stencil_config config; /* its size is set for you */
    update_fn *update;
    const void *user;
    member members[MOST_FIELDS + 1];
    number numbers[MOST_NUMBERS + 1];
    /* With stages, `update` is not used, and the config's rule is null or the first stage's. */
    int stage_count, total_count;
    oracle_stage stages[MOST_STAGES];
    oracle_total totals[MOST_TOTALS];
    number tables[MOST_TABLES]; /* any may lack a name; a value is the greatest shift of an index */
    int step_reach;             /* at least how far all stages and a total read together */
    int axes;                   /* 0 means 2 */
} recipe;

typedef struct {
    ovl_probes_config config;
    double *points;
    double *values; /* the oracle's records since the last gather */
    int64_t records;
} probes;

typedef struct {
    const recipe *recipe;
    ovl_stencil *stencil;
    bool may_be_refused; /* planning then gives the depth 0 */
    int count; /* of fields; the rest is by sheet, of which a field has one for each component */
    twin_field *fields[MOST_FIELDS];
    char names[MOST_FIELDS][32];
    probes probes[MOST_FIELDS], totals[MOST_TOTALS];
    oracle oracle;
} twin;

int farthest_of(const ovl_sides *sides);
ovl_box offsets_within(const ovl_sides *reach);

/* How far a single stage or total reads. */
int farthest_read(const recipe *r);

/* There is a field for each member. Planning gives the depth. */
twin twin_open(const domain *d, const recipe *r, twin_field *const fields[]);
int twin_plan(twin *t);
void twin_close(twin *t);

void twin_set(twin *t, int parameter, double value);

/* Drops the records. */
void twin_set_step(twin *t, int64_t step);

/* One step of the oracle alone. Returns its residual. */
double twin_step(twin *t);

/* Runs the library to where the oracle is. The report, if any, and all fields must agree. */
void twin_catch_up(twin *t, const ovl_run_config *run, const ovl_run_report *wanted);

/* Both take the steps, with a report or without. */
void twin_run(twin *t, int64_t steps, bool reports);

/* Both run with a tolerance that is first met after at least `least` steps, or else just missed.
 * Returns whether it was met. */
bool twin_converge(twin *t, int64_t least, int64_t steps, int64_t every);

/* ---- twin_series.c ---- */

/* `f` is a sheet. Probes, sources and a table's first values come before planning. */
void twin_probe(twin *t, int f, const ovl_probes_config *config);
void twin_source(twin *t, int f, const ovl_sources_config *config);
void twin_set_samples(twin *t, int f, int64_t first, const double *samples, int64_t steps);
void twin_table(twin *t, int table, const double *values, int count);

/* Follows each step of the oracle. */
void twin_record(twin *t);

/* The records must be the oracle's. The first returns their number. */
int64_t twin_gather(twin *t, int f, int root);
void twin_gather_total(twin *t, int total);

/* Defines NAME_text for the library and NAME for the oracle from the same statements, with `real`
 * as double. For the oracle, define u(...) as CELL(0, __VA_ARGS__), u_next as NEXT(0), and so on.
 */
#define TWIN_RULE(name, ...)                                                                       \
    static const char name##_text[] = #__VA_ARGS__;                                                \
    static void name##_cell(const oracle *o, int64_t x, int64_t y, int64_t z, int64_t step,        \
                            double *const next[]) {                                                \
        __VA_ARGS__                                                                                \
    }                                                                                              \
    static void name(const oracle *o, int64_t y, double *const next[]) {                           \
        for (int x = 0; x < o->width; x++)                                                         \
            name##_cell(o, x, y, o->z, o->step, next);                                             \
    }
#define CELL(field, ...) (+*oracle_read(o, field, x, y, (int[OVL_AXES]){__VA_ARGS__}))
#define NEXT(field) next[field][x]

#endif
