/* The oracle for rules of several fields: a plain serial loop over arrays of the whole grid. It
 * shares no code with the library. Values of all types are held as doubles. */
#ifndef TESTS_RULES_ORACLE_H
#define TESTS_RULES_ORACLE_H

#include <overlap.h>

enum { MOST_FIELDS = 32, MOST_NUMBERS = 64, FARTHEST = 16 };

typedef struct {
    ovl_wall kind;
    double value; /* the constant, or the mirror's sign */
} wall;

typedef struct {
    ovl_type type;
    int cells[2];
    bool periodic[2];
    wall walls[2][2]; /* by axis and side */
    int margin;
    bool alternates; /* `spare` has the next step's frame */
    double *values, *spare;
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

/* As C converts it on assignment. */
double converted(double value, ovl_type type);

/* A remembered field comes just after its evolving one. */
typedef enum { EVOLVING, REMEMBERED, INPUT } role;

typedef struct oracle oracle;

/* Sets next[f][x] in row y, for each evolving field f. */
typedef void update_fn(const oracle *o, int64_t y, double *const next[]);

struct oracle {
    update_fn *update;
    const void *user;
    int reach, count;
    sheet *sheets[MOST_FIELDS];
    role roles[MOST_FIELDS];
    double numbers[MOST_NUMBERS];
    int64_t step; /* during an update, the one being taken */
};

/* Returns the step's residual. */
double oracle_step(oracle *o);

#endif
