/* A rule as a list of operations, which is both printed as C and interpreted. */
#ifndef TESTS_RULES_FORMULA_H
#define TESTS_RULES_FORMULA_H

#include "oracle.h"

enum { MOST_NODES = 2000, LONGEST_TEXT = 1 << 15 };

/* clang-format off */
typedef enum {
    READ, LITERAL, NUMBER, TOTAL, POSITION, TABLE,
    ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, XOR, LESS, CHOOSE,
    SQRT, FMA, FABS, FMIN, FMAX, FLOOR, FOLD, BLEND, LOOK_UP,
    CAST,
    CONVERT, /* as C does unasked */
    LOCAL,   /* a statement, whose name later nodes use */
    OUTPUT,  /* the same, for NAME_next */
    LOOP,    /* over c, up to the next OUTPUT */
    RESULT   /* of a total's expression */
} operation;
/* clang-format on */

typedef struct node {
    operation operation;
    ovl_type type; /* after promotion: never OVL_U8 */
    const struct node *of[3];
    double bound; /* of its magnitude */
    /* The sheet, number, total or table. Positions count the coordinates, `step` and the sizes. */
    int index, offset[OVL_AXES];
    double value;  /* of a literal; the modulus of a position; the turns of a loop */
    char text[64]; /* of a leaf; the name of a local or an output */
    /* In a loop, the sheet is index + (c + shift) % components, and the offset is less by
     * slant * (c % 2). */
    int components, shift, slant[OVL_AXES];
} node;

typedef struct {
    ovl_type real;
    int count;
    node nodes[MOST_NODES]; /* each after its operands */
    char text[LONGEST_TEXT];
} formula;

/* Defines what FOLD, BLEND and LOOK_UP call. */
extern const char formula_prelude[];

/* The first three are indexed along x, y and z, and the last by anything below SHORT_TABLE. */
extern const char *const formula_tables[MOST_TABLES];
enum { SHORT_TABLE = 16 };

/* Sets `text`. */
void formula_print(formula *f);

/* The oracle's `user` is the formula. */
update_fn formula_update;

#endif
