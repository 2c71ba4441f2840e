/* A rule as a list of operations, which is both printed as C and interpreted. */
#ifndef TESTS_RULES_FORMULA_H
#define TESTS_RULES_FORMULA_H

#include "oracle.h"

enum { MOST_NODES = 2000, LONGEST_TEXT = 1 << 15 };

/* clang-format off */
typedef enum {
    READ, LITERAL, NUMBER, POSITION,
    ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, XOR, LESS, CHOOSE,
    SQRT, FMA, FABS, FMIN, FMAX, FLOOR, FOLD, BLEND, LOOK_UP,
    CAST,
    CONVERT, /* as C does unasked */
    LOCAL,   /* a statement, whose name later nodes use */
    OUTPUT   /* the same, for NAME_next */
} operation;
/* clang-format on */

typedef struct node {
    operation operation;
    ovl_type type; /* after promotion: never OVL_U8 */
    const struct node *of[3];
    double bound;      /* of its magnitude */
    int index, dx, dy; /* the field or number; or x, y, step, nx, ny as 0 to 4 */
    double value;      /* of a literal; the modulus of a position */
    char text[40];     /* of a leaf; the name of a local or an output */
} node;

typedef struct {
    ovl_type real;
    int count;
    node nodes[MOST_NODES]; /* each after its operands */
    char text[LONGEST_TEXT];
} formula;

/* Defines what FOLD, BLEND and LOOK_UP call. */
extern const char formula_prelude[];

/* Sets `text`. */
void formula_print(formula *f);

/* The oracle's `user` is the formula. */
update_fn formula_update;

#endif
