/* The oracle for steps of several stages and fields: a plain serial loop over arrays of the whole
 * grid. It shares no code with the library. Values of all types are held as doubles. */
#ifndef TESTS_RULES_ORACLE_H
#define TESTS_RULES_ORACLE_H

#include <overlap.h>

enum { MOST_FIELDS = 32, MOST_NUMBERS = 64, FARTHEST = 16 };
enum { MOST_STAGES = 8, MOST_STAGE_BOXES = 3, MOST_TABLES = 3, MOST_TOTALS = 3, MOST_POINTS = 12 };

typedef struct {
    ovl_wall kind;
    double value, addend; /* the constant, a mirror's sign, or a linear wall's a; and its b */
} wall;

/* One component of a field. */
typedef struct {
    ovl_type type;
    int cells[2]; /* the number of values, which on faces is one more unless the axis is periodic */
    bool periodic[2], faces[2];
    wall walls[2][2]; /* by axis and side */
    int margin;
    bool alternates; /* `spare` has the next step's frame */
    double *values, *spare;
    double *before, *next; /* the step, and the stage */
} sheet;

void sheet_allocate(sheet *s);
void sheet_free(sheet *s);

static inline int64_t sheet_index(const sheet *s, int64_t x, int64_t y) {
    return (y + s->margin) * (s->cells[0] + 2 * s->margin) + x + s->margin;
}

static inline double *sheet_at(const sheet *s, int64_t x, int64_t y) {
    return &s->values[sheet_index(s, x, y)];
}

/* Whether a cell lies behind a wall that was set, where a field need hold nothing. */
bool sheet_derives(const sheet *s, int64_t x, int64_t y);

/* The sum of weight * value around a point. */
double sheet_interpolate(const sheet *s, const double point[2]);

/* As C converts it on assignment. */
double converted(double value, ovl_type type);

/* A remembered field comes just after its evolving one. */
typedef enum { EVOLVING, REMEMBERED, INPUT, TEMPORARY } role;

typedef struct oracle oracle;

/* Sets next[f][x] in row y, for each sheet f that the stage assigns. */
typedef void update_fn(const oracle *o, int64_t y, double *const next[]);

typedef struct {
    const char *text; /* for the library */
    update_fn *update;
    const void *user;
    uint32_t outputs; /* a bit for each sheet */
    int box_count;
    ovl_box boxes[MOST_STAGE_BOXES];
} oracle_stage;

typedef struct {
    const char *name;
    ovl_total_config config;
    update_fn *update; /* sets next[0] */
    const void *user;
    bool is_read;
} oracle_total;

typedef struct {
    int count, stage; /* counted from 0 */
    double points[MOST_POINTS][2];
    int64_t first, steps; /* that have samples */
    double *samples;
} oracle_sources;

struct oracle {
    int cells[2], reach; /* the farthest behind a wall that a stage reads */
    int count, stage_count, total_count;
    sheet *sheets[MOST_FIELDS];
    role roles[MOST_FIELDS];
    int remembers[MOST_FIELDS]; /* which sheet, if that is the role */
    oracle_sources sources[MOST_FIELDS];
    oracle_stage stages[MOST_STAGES];
    const oracle_total *totals;
    double numbers[MOST_NUMBERS], total_values[MOST_TOTALS], *tables[MOST_TABLES];
    /* During an update: the step being taken, the stage's or total's `user`, and the row's length.
     */
    int64_t step;
    const void *user;
    int width;
};

/* Returns the step's residual. */
double oracle_step(oracle *o);

/* Of the fields as they are. */
double oracle_reduce(oracle *o, const oracle_total *total);

#endif
