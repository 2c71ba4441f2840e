/* The rules that are measured, and their fields. */
#ifndef BENCH_PROBLEMS_H
#define BENCH_PROBLEMS_H

#include "kernels.h"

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
    bool periodic[2];                /* other axes have a fixed frame, as wide as the reach */
    bool bytes;                      /* the cells are u8, rather than f32 or f64 */
    bool alternates;                 /* odd steps have PolyBench's second frame */
    bench_kernel baseline;           /* NO_KERNEL if it has none */
} problem;

extern const problem problems[];
enum { LAPLACE, POLYBENCH, BOX }; /* the first three */

/* Null past the last. */
const char *problem_name(int index);

int operands_of(const problem *p);
noise noise_of(const problem *p, int field, uint64_t seed);
bool has_type(const problem *p, ovl_type type);

typedef struct {
    const problem *problem;
    ovl_type type;
    int64_t size[2]; /* with the frame, as in the apps */
    bool residual;   /* it is tested at every step */
} workload;

/* Those that are updated. */
ovl_status count_cells(const workload *w, int64_t cells[2]);

#endif
