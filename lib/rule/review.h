/* Looks through a rule before it is compiled, for the slips that C lets pass. */
#ifndef OVL_RULE_REVIEW_H
#define OVL_RULE_REVIEW_H

#include "core/blob.h"

typedef enum {
    OVL_NAMES_FIELD,
    OVL_NAMES_OUTPUT,
    OVL_NAMES_CONSTANT,
    OVL_NAMES_PARAMETER
} ovl_name_kind;

/* A name that the library gives the rule. */
typedef struct {
    const char *name;
    ovl_name_kind kind;
    ovl_type type;
    bool wide;    /* an OVL_INTEGER that needs more than an int */
    double value; /* of a constant */
} ovl_given_name;

typedef struct {
    const char *prelude, *rule;
    ovl_type real;
    const ovl_given_name *names;
    int count;
} ovl_review;

/* Refuses a local that is read before it is set, a quotient of integer literals that is not whole,
 * and a literal that its type cannot hold. Where arithmetic on OVL_INTEGERs needs conversions, it
 * writes the two texts anew with them, and else leaves both blobs empty. Free them even if this
 * fails. */
ovl_status ovl_review_texts(const ovl_review *review, ovl_blob *prelude, ovl_blob *rule);

#endif
