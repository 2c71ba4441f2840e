/* Parses a rule before it is compiled: for the slips that C lets pass, and for what it does. */
#ifndef OVL_RULE_REVIEW_H
#define OVL_RULE_REVIEW_H

#include "rule/rule.h"

enum { OVL_CALL_COST = 8 }; /* of a division or a call of which nothing more is known */

typedef struct {
    /* The texts with conversions, if arithmetic on OVL_INTEGERs needs any; else both are empty. */
    ovl_blob prelude, rule;
    bool followed; /* through all its macros, loops and calls, so that `usage` holds */
    ovl_usage usage;
} ovl_review;

/* Refuses a local that is read before it is set, a quotient of integer literals that is not whole,
 * and a literal that its type cannot hold. The review starts zeroed; free its texts even if this
 * fails. */
ovl_status ovl_review_texts(const ovl_rule_spec *spec, const char *text, ovl_review *review);

#endif
