/* From the texts that a user wrote to those that the compiler gets, and to what they do. */
#ifndef OVL_RULE_SCAN_H
#define OVL_RULE_SCAN_H

#include "rule/rule.h"

#include <string.h>

/* Takes rule->stage_count texts: the user's stages, and then `OUTPUT_next = (expression);` for each
 * total. Fills in the rule's prelude, `truncates`, each stage's code and usage, and each text's
 * trace. Refuses the faults that the texts show, for one of which it looks at rule->domain.
 *
 * The code has f(c, dx, dy) for f[c](dx, dy), t(i) for a table's t[i], and f_next(c) for f_next[c].
 * Reads keep their number of offsets. An output has the suffix _ovl_use except where it is
 * assigned. OVL_UNROLLED precedes a loop whose counter picks components. A macro of one stage holds
 * in the later ones. */
ovl_status ovl_scan(const ovl_rule_spec *spec, const char *const *texts, ovl_rule *rule);

/* For a message on a read that goes past it. */
static inline const char *ovl_scan_limit_name(const ovl_rule_spec *spec) {
    return spec->reach_given ? "its `reach`" : "the greatest reach, of 16 cells";
}

/* A bit for the plane of each of a field's components from one to another; and of all. */
static inline uint32_t ovl_planes_between(const ovl_rule_field *field, int64_t first,
                                          int64_t last) {
    uint32_t planes = 0;
    for (int64_t c = ovl_max(first, 0); c <= last && c < field->components; c++)
        planes |= UINT32_C(1) << (field->plane + c);
    return planes;
}

static inline uint32_t ovl_planes_of(const ovl_rule_field *field) {
    return ovl_planes_between(field, 0, field->components - 1);
}

/* Whether it is the temporary that a total assigns. */
static inline bool ovl_is_of_total(const ovl_rule_field *field) {
    return strncmp(field->name, "ovl_total_", strlen("ovl_total_")) == 0;
}

#endif
