/* What is known of a value at some point of a rule, without running it. */
#ifndef OVL_RULE_VALUES_H
#define OVL_RULE_VALUES_H

#include "rule/syntax.h"

/* What a value changes with: nothing; parameters and the step; the cell. */
enum { OVL_CONSTANT, OVL_UNIFORM, OVL_VARYING };

typedef struct {
    int changes;
    bool bounded; /* it is an integer from `least` to `most` */
    int least, most;
} ovl_value;

static inline bool ovl_value_is_known(ovl_value value) {
    return value.bounded && value.least == value.most;
}

static inline int ovl_value_changes(ovl_value a, ovl_value b) {
    return (int)ovl_max(a.changes, b.changes);
}

/* It is unbounded if an int does not hold these. */
ovl_value ovl_value_between(long long least, long long most, int changes);
ovl_value ovl_value_of(long long constant);

/* A value that is one of the two. */
ovl_value ovl_value_either(ovl_value a, ovl_value b);

/* 1 if it is not 0, and else 0. */
ovl_value ovl_value_truth(ovl_value value);

/* After conversion to a type, and to that of a variable. */
ovl_value ovl_value_convert(ovl_value value, const ovl_nature *type);
ovl_value ovl_value_store(ovl_value value, const ovl_variable *variable);

ovl_value ovl_value_unary(const ovl_node *node, ovl_value a);

/* For a node that is binary, a Python remainder, or an assignment with an operation. */
ovl_value ovl_value_binary(const ovl_node *node, ovl_value a, ovl_value b);

#endif
