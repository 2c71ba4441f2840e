/* Which tables are long enough for all their reads as profiles, so that those need no check. */
#include "rule/rule.h"

void ovl_stage_range(const ovl_rule_spec *spec, const ovl_rule *rule, const ovl_stage *stage,
                     int axis, int64_t *lo, int64_t *hi) {
    int64_t end = rule->domain.cells[axis] +
                  (ovl_on_faces(stage->centring, axis) && !rule->domain.periodic[axis]);
    *lo = stage->boxed ? end : 0;
    *hi = stage->boxed ? 0 : end;
    for (int b = stage->first_box; b < stage->first_box + stage->box_count; b++) {
        *lo = ovl_min(*lo, ovl_max(spec->boxes[b].lo[axis], 0));
        *hi = ovl_max(*hi, ovl_min(spec->boxes[b].hi[axis], end));
    }
}

void ovl_profiles_measure(const ovl_rule_spec *spec, ovl_rule *rule) {
    for (int t = 0; t < rule->table_count; t++) {
        int64_t first = 0, length = 0;
        for (int s = 0; s < rule->stage_count; s++) {
            for (int axis = 0; axis < rule->domain.axes; axis++) {
                int64_t lo, hi;
                ovl_stage_range(spec, rule, &rule->stages[s], axis, &lo, &hi);
                for (int shift = -OVL_MOST_SHIFT; shift <= OVL_MOST_SHIFT && lo < hi; shift++) {
                    if (!ovl_has_shift(rule->stages[s].usage.profiles[t][axis], shift))
                        continue;
                    first = ovl_min(first, lo + shift);
                    length = ovl_max(length, hi + shift);
                }
            }
        }
        rule->safe_lengths[t] = first == 0 && length <= rule->domain.table_lengths[t] ? length : 0;
    }
}
