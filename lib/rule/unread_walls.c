/* Kernels make ghosts for a stage as if it had no boxes, and read each field at its own index too.
 * The user need not give the walls that only this asks for. */
#include "rule/rule.h"

static int ghosts_made(const ovl_rule *rule, const ovl_stage *stage, int f, int side) {
    int a = side / 2;
    int further = ovl_on_faces(stage->centring, a) - ovl_on_faces(rule->fields[f].centring, a);
    return ovl_on_side(&stage->usage.reads[f].reach, side) + (side % 2 ? further : 0);
}

static bool reads_behind(const ovl_rule_spec *spec, const ovl_rule *rule, const ovl_stage *stage,
                         int f, int side) {
    const ovl_footprint *reads = &stage->usage.reads[f];
    int a = side / 2;
    int64_t lo, hi, values = rule->domain.cells[a] + ovl_on_faces(rule->fields[f].centring, a);
    ovl_stage_range(spec, rule, stage, a, &lo, &hi);
    return side % 2 ? hi + (reads->onward[a] ? reads->reach.hi[a] : -1) > values
                    : lo < reads->reach.lo[a];
}

static bool is_made_in_vain(const ovl_rule_spec *spec, const ovl_rule *rule, int f, int side) {
    bool made = false;
    for (const ovl_stage *stage = rule->stages; stage < rule->stages + rule->stage_count; stage++) {
        if (ovl_footprint_is_empty(&stage->usage.reads[f]))
            continue;
        if (reads_behind(spec, rule, stage, f, side))
            return false;
        made |= ghosts_made(rule, stage, f, side) > 0;
    }
    return made;
}

void ovl_unread_walls_close(const ovl_rule_spec *spec, ovl_rule *rule) {
    ovl_domain *domain = &rule->domain;
    for (int side = 0; side < 2 * domain->axes; side++)
        for (int f = 0; f < rule->field_count && !domain->periodic[side / 2]; f++)
            if (domain->walls[f][side] == OVL_WALL_UNTOUCHED && domain->frameless[side] >> f & 1 &&
                is_made_in_vain(spec, rule, f, side))
                domain->walls[f][side] = OVL_WALL_CONSTANT;
}
