/* The rules that are measured, and their fields. */
#ifndef BENCH_PROBLEMS_H
#define BENCH_PROBLEMS_H

#include <overlap.h>

/* A field, and the range of its random values. */
typedef struct {
    ovl_status (*add)(ovl_stencil *stencil, const char *name, ovl_field *field);
    const char *name;
    double low, high;
} operand;

enum { MOST_OPERANDS = 3 };

typedef struct {
    const char *name, *rule;
    const double *weights;
    ovl_sides reach;
    operand operands[MOST_OPERANDS]; /* the first is the one that evolves */
    bool bytes, periodic, unfused;   /* by default: f32 or f64, within a fixed frame, fused */
} problem;

/* The 5-point rule is the first. */
extern const problem problems[];

/* Null past the last. */
const char *problem_name(int index);

int operands_of(const problem *p);

/* A problem that is planned on a grid of its own. Its fields hold zeros. */
typedef struct {
    const problem *problem;
    ovl_grid *grid;
    ovl_field *fields[MOST_OPERANDS];
    ovl_stencil *stencil;
    int asked_depth, depth; /* the plan may allow less than was asked */
} instance;

instance open_instance(ovl_context *on, const problem *p, ovl_type type, const int64_t size[2],
                       int depth);
void close_instance(instance *it);

/* As a cell of a table. */
void print_depth(const instance *it);

/* The seconds that a run takes. It asks for no report, and so for no residual. */
double time_steps(const instance *it, int64_t steps);

#endif
