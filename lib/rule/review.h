/* Parses a rule before it is compiled: for the slips that C lets pass, and for what it does. */
#ifndef OVL_RULE_REVIEW_H
#define OVL_RULE_REVIEW_H

#include "rule/scan.h"

enum { OVL_CALL_COST = 8 }; /* of a division or a call of which nothing more is known */

typedef struct {
    /* All the texts with their macros expanded, conversions for arithmetic on OVL_INTEGERs, and
     * marks on the loops to unroll; or none, if that is needless or cannot be done. */
    ovl_blob prelude;
    ovl_stage stages[OVL_ALL_STAGES]; /* a usage holds only if it says `followed` */
    ovl_trace *traces[OVL_ALL_STAGES];
    /* For a stage that depends on the compiler's own macros: whether it was followed without them,
     * and with them. If both, its `writes` hold. */
    bool followed_assuming[OVL_ALL_STAGES][2];
    /* The name of an OVL_INTEGER, if there is one and the arithmetic in that stage was too hard to
     * follow. */
    const char *stuck_on;
    int stuck_in;
} ovl_review;

/* Refuses a local that is read before it is set, a quotient of integer literals that is not whole,
 * a literal that its type cannot hold, a component out of range, and what mistakes.c knows. Of the
 * rule it needs `stage_count` and `domain`. The review starts zeroed; free it even if this fails.
 */
ovl_status ovl_review_texts(const ovl_rule_spec *spec, const char *const *texts,
                            const ovl_rule *rule, ovl_review *review);
void ovl_review_free(ovl_review *review);

#endif
