/* The rules and the schemes that are measured, and their fields. */
#ifndef BENCH_PROBLEMS_H
#define BENCH_PROBLEMS_H

#include "kernels.h"

/* A field, and the range of its random values. */
typedef struct {
    ovl_status (*add)(ovl_stencil *stencil, const char *name, ovl_field *field);
    const char *name;
    double low, high;
    ovl_wall wall; /* on all sides */
    int centring;
    int components;       /* planar; 0 for one */
    bool is_mask;         /* of u8, whatever the workload's type */
    const double *scales; /* of the range, for each component; or null */
    const double *wall_values;
} operand;

enum { MOST_OPERANDS = 8, MOST_COMPONENTS = 19, MOST_STAGES = 6, MOST_PARAMETERS = 2 };

typedef struct {
    const char *name, *rule;
    const double *weights;
    ovl_sides reach;
    operand operands[MOST_OPERANDS]; /* the first evolves */
    bool periodic[OVL_AXES]; /* other axes have walls, or a fixed frame as wide as the reach */
    bool bytes;              /* the cells are u8, rather than f32 or f64 */
    bool alternates;         /* odd steps have PolyBench's second frame */
    bench_kernel baseline;   /* NO_KERNEL if it has none */

    /* A scheme has these in place of a rule. A list that is not full ends with zeros. */
    const char *prelude, *stages[MOST_STAGES];
    operand temporaries[MOST_OPERANDS];
    struct {
        const char *name;
        double value;
    } parameters[MOST_PARAMETERS];
    struct {
        const char *name, *expression;
    } greatest;         /* a total that the stages read */
    const char *source; /* the field that has one, in the middle of the grid */
} problem;

extern const problem problems[], schemes[], volumes[];
enum { LAPLACE, POLYBENCH, BOX }; /* the first three */

/* Null past the last. */
const char *problem_name(int index);
const char *scheme_name(int index);
const char *volume_name(int index);

int operands_of(const problem *p);
int components_of(const operand *o);
noise noise_of(const problem *p, int field, int component, uint64_t seed);
bool has_type(const problem *p, ovl_type type);
bool is_scheme(const problem *p);
ovl_sides frame_of(const problem *p);

typedef struct {
    const problem *problem;
    ovl_type type;
    int64_t size[OVL_AXES]; /* with the frame, as in the apps; 0 for an axis that it lacks */
    bool residual;          /* it is tested at every step */
} workload;

ovl_type type_of(const workload *w, const operand *o);

/* For each cell, by a step that reads every field once, and writes those that evolve. */
int bytes_moved(const workload *w);

bool is_volume(const workload *w);

/* Those that are updated. */
ovl_status count_cells(const workload *w, int64_t cells[OVL_AXES]);

#endif
