/* The oracle for steps of several stages and fields: a plain serial loop over arrays of the whole
 * grid. It shares no code with the library. Values of all types are held as doubles. */
#ifndef TESTS_RULES_ORACLE_H
#define TESTS_RULES_ORACLE_H

#include <overlap.h>

enum { MOST_FIELDS = 32, MOST_NUMBERS = 64, FARTHEST = 16 };
enum { MOST_STAGES = 8, MOST_STAGE_BOXES = 3, MOST_TABLES = 4, MOST_TOTALS = 3, MOST_POINTS = 12 };

typedef struct {
    ovl_wall kind;
    double value, addend; /* the constant, a mirror's sign, or a linear wall's a; and its b */
} wall;

/* One component of a field. An axis that the grid lacks has one value and no margin. */
typedef struct {
    ovl_type type;
    int axes;
    int cells[OVL_AXES]; /* of values, of which faces have one more unless the axis is periodic */
    bool periodic[OVL_AXES], faces[OVL_AXES];
    wall walls[OVL_AXES][2]; /* by axis and side */
    int margin[OVL_AXES];
    int64_t stride[OVL_AXES], origin;
    bool alternates; /* `spare` has the next step's frame */
    double *values, *spare;
    double *before, *next; /* the step, and the stage */
} sheet;

/* Also sets the strides and the origin. */
void sheet_allocate(sheet *s);
void sheet_free(sheet *s);

static inline int64_t sheet_index(const sheet *s, int64_t x, int64_t y, int64_t z) {
    return s->origin + x + y * s->stride[1] + z * s->stride[2];
}

static inline double *sheet_at(const sheet *s, int64_t x, int64_t y, int64_t z) {
    return &s->values[sheet_index(s, x, y, z)];
}

/* Whether a cell lies behind a wall that was set, where a field need hold nothing. */
bool sheet_derives(const sheet *s, const int64_t cell[OVL_AXES]);

/* The sum of weight * value around a point, which has a coordinate for each axis. */
double sheet_interpolate(const sheet *s, const double *point);

/* As C converts it on assignment. */
double converted(double value, ovl_type type);

/* A remembered field comes just after its evolving one. */
typedef enum { EVOLVING, REMEMBERED, INPUT, TEMPORARY } role;

typedef struct oracle oracle;

/* Sets next[f][x] in row y of the plane o->z, for each sheet f that the stage assigns. */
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
    int count, stage;                      /* counted from 0 */
    double points[MOST_POINTS * OVL_AXES]; /* each with a coordinate for each axis */
    int64_t first, steps;                  /* that have samples */
    double *samples;
} oracle_sources;

struct oracle {
    int axes, cells[OVL_AXES], reach; /* the farthest behind a wall that a stage reads */
    int count, stage_count, total_count;
    sheet *sheets[MOST_FIELDS];
    role roles[MOST_FIELDS];
    int remembers[MOST_FIELDS]; /* which sheet, if that is the role */
    oracle_sources sources[MOST_FIELDS];
    oracle_stage stages[MOST_STAGES];
    const oracle_total *totals;
    double numbers[MOST_NUMBERS], total_values[MOST_TOTALS], *tables[MOST_TABLES];
    /* During an update: the step, the plane, the stage's or total's `user`, and the row's length.
     */
    int64_t step, z;
    const void *user;
    int width;
};

/* What an update reads of sheet f, at an offset from a cell of its plane. */
static inline const double *oracle_read(const oracle *o, int f, int64_t x, int64_t y,
                                        const int offset[OVL_AXES]) {
    return sheet_at(o->sheets[f], x + offset[0], y + offset[1], o->z + offset[2]);
}

/* Returns the step's residual. */
double oracle_step(oracle *o);

/* Of the fields as they are. */
double oracle_reduce(oracle *o, const oracle_total *total);

#endif
