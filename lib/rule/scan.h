/* From the texts that a user wrote to those that the compiler gets, and to what they do. */
#ifndef OVL_RULE_SCAN_H
#define OVL_RULE_SCAN_H

#include "rule/rule.h"

/* Fills in a stage, and the rule's prelude, `uses_position` and `truncates`. Refuses the faults
 * that the texts show. */
ovl_status ovl_scan(const ovl_rule_spec *spec, const char *text, ovl_rule *rule, ovl_stage *stage);

/* For a message on a read that goes past it. */
static inline const char *ovl_scan_limit_name(const ovl_rule_spec *spec) {
    return spec->reach_given ? "its `reach`" : "the greatest reach, of 16 cells";
}

#endif
