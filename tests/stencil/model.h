/* The oracle: a plain serial loop over two whole arrays. It shares no code with the library. */
#ifndef TESTS_MODEL_H
#define TESTS_MODEL_H

#include <stdbool.h>

/* The rules that the tests use, as text for the library. The model has each in plain C. */
typedef enum { FOUR_POINTS, FIVE_POINTS, SKEWED_BOX, BRANCHES } model_rule;
extern const char *const model_rule_text[];

typedef struct {
    model_rule rule;
    bool narrow; /* float rather than double */
    int cells[2];
    bool periodic[2];
    long step;
    double *buffers[2]; /* step n is in buffer n % 2; both have a frame on all sides */
} model;

void model_allocate(model *m);
void model_free(model *m);

/* x and y run from -1 to `cells`. */
double *model_at(const model *m, long step, long x, long y);

/* Returns the step's residual. */
double model_step(model *m);

#endif
