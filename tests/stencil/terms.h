/* Builds a formula's nodes with C's types, and draws terms that are finite for all values. */
#ifndef TESTS_RULES_TERMS_H
#define TESTS_RULES_TERMS_H

#include "formula.h"

typedef const node *term;

/* Terms are added to this formula from now on. */
void terms_start(formula *f);

int terms_count(void);
term append(node n);

/* A node with its own text: a leaf, a local or an output. */
term named(node n, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Its text is `name` and the offsets along so many axes. */
term reading(node n, const char *name, int axes);

term whole(int value);
term decimal(double value);
term cast(term a, ovl_type type);

/* Converts the operands as C would. Unused ones are null. */
term apply(operation what, term a, term b, term c);

/* A term of small magnitude that still depends on every bit of a large integer. */
term tamed(term a);

/* Draws an operation on a, or on a and b. Its result depends on both for most values. */
term draw_unary(term a);
term draw_binary(term a, term b);

#endif
