/* The parts of a step that get kernels of their own. Each is a rule with fewer stages, in which
 * the planes keep their numbers. */
#include "rule/scan.h"

#include <stdlib.h>
#include <string.h>

static uint32_t reads_of(const ovl_rule *rule, const ovl_stage *stage) {
    uint32_t planes = 0;
    for (int f = 0; f < rule->field_count; f++)
        if (!ovl_footprint_is_empty(&stage->usage.reads[f]))
            planes |= 1U << f;
    return planes;
}

/* With no stages. */
static ovl_rule *copy_of(const ovl_rule *rule) {
    ovl_rule *part = calloc(1, sizeof *part);
    if (part)
        memcpy(part, rule, offsetof(ovl_rule, outside));
    return part;
}

/* A field that is not among those that change becomes an input, or drops out if it is not read. */
static void finish(ovl_rule *part, uint32_t changing) {
    uint32_t read = 0;
    for (int s = 0; s < part->stage_count; s++)
        read |= reads_of(part, &part->stages[s]);
    for (int f = 0; f < part->field_count; f++)
        if (ovl_rule_stores(part, f) && !(changing & ovl_planes_of(&part->fields[f])))
            part->fields[f].role =
                read & ovl_planes_of(&part->fields[f]) ? OVL_IS_INPUT : OVL_IS_TEMPORARY;
    part->domain.probed &= changing;
    ovl_graph_follow(part);
}

static ovl_status make_totals(ovl_rule *rule) {
    ovl_rule *part = copy_of(rule);
    OVL_TRY(OVL_ALLOCATED(rule->totals = part));
    for (int s = rule->stage_count - rule->total_count; s < rule->stage_count; s++)
        part->stages[part->stage_count++] = rule->stages[s];
    finish(part, 0);
    return OVL_OK;
}

/* Of a stage in boxes there remain its sources, and the zeros of a temporary that it starts. */
static ovl_status make_outside(ovl_rule *rule, int own_stages) {
    ovl_rule *part = copy_of(rule);
    OVL_TRY(OVL_ALLOCATED(rule->outside = part));
    uint32_t wanted = 0, changing = rule->domain.probed;
    for (int s = 0; s < rule->stage_count; s++)
        wanted |= rule->stages[s].boxed ? 0 : reads_of(rule, &rule->stages[s]);
    for (int f = 0; f < rule->field_count; f++) {
        wanted &= ~((uint32_t)ovl_rule_stores(rule, f) << f);
        if (rule->fields[f].role == OVL_REMEMBERS)
            changing |= 1U << f | 1U << rule->fields[f].source;
    }
    for (const ovl_stage *stage = rule->stages; stage < rule->stages + rule->stage_count; stage++) {
        uint32_t writes = stage->usage.writes & (stage->boxed ? wanted | stage->sourced : ~0U);
        bool last = stage + 1 == rule->stages + own_stages;
        if (!writes && !(last && !part->stage_count))
            continue;
        ovl_stage *kept = &part->stages[part->stage_count++];
        *kept = *stage;
        if (stage->boxed) {
            memset(&kept->usage, 0, sizeof kept->usage);
            kept->usage.writes = writes;
            kept->box_count = 0;
        }
        wanted &= ~writes;
        changing |= writes;
    }
    finish(part, changing);
    return OVL_OK;
}

/* One that reads a ghost has a pass of its own, so that it widens no halo of the step. */
static bool is_in_step(const ovl_rule_spec *spec, const ovl_rule *rule, int t) {
    const ovl_total_spec *total = &spec->totals[t];
    bool wanted = (rule->fed >> t & 1) || (total->records && total->every == 1);
    for (int f = 0; f < rule->field_count; f++)
        for (int side = 0; side < OVL_SIDES; side++)
            wanted &= !ovl_on_side(&rule->totals->stages[t].ghosts[f], side) &&
                      !ovl_on_side(&rule->totals->stages[t].needs[f], side);
    return wanted;
}

ovl_status ovl_parts_make(const ovl_rule_spec *spec, ovl_rule *rule) {
    if (rule->total_count)
        OVL_TRY(make_totals(rule));
    int own_stages = rule->stage_count -= rule->total_count;
    for (int t = 0; t < rule->total_count; t++) {
        if (!is_in_step(spec, rule, t))
            continue;
        rule->in_step |= 1U << t;
        rule->stages[rule->stage_count++] = rule->totals->stages[t];
    }
    if (spec->box_count)
        OVL_TRY(make_outside(rule, own_stages));
    ovl_graph_follow(rule);
    return OVL_OK;
}
