/* Divides a stage among groups of its outputs, so that each is evaluated only at its own indices
 * and reads only its own cells. The groups run in an order in which none reads what an earlier one
 * assigns, so each finds the planes as the whole stage would. */
#include "rule/trace.h"

#include <stdlib.h>
#include <string.h>

/* Two groups may both do this much work, and this share of the whole stage's. */
enum { REPEATED_COST = 4, REPEATED_SHARE = 16 };

/* A stage's outputs, as sets of planes. */
typedef struct {
    int count;
    uint32_t planes[OVL_MOST_FIELDS];
} grouping;

typedef struct {
    const ovl_rule *whole;
    int stages; /* the user's */
    grouping groups[OVL_MOST_STAGES];
    ovl_rule *trial;
} division;

static void merge(grouping *groups, int kept, int later) {
    groups->planes[kept] |= groups->planes[later];
    memmove(groups->planes + later, groups->planes + later + 1,
            (--groups->count - later) * sizeof *groups->planes);
}

static int work_of(const ovl_trace *trace, uint32_t planes) {
    ovl_cost cost = ovl_trace_sum(trace, planes).cost;
    return cost.plain + cost.dear;
}

static bool share_work(const ovl_trace *trace, uint32_t a, uint32_t b) {
    return work_of(trace, a) + work_of(trace, b) - work_of(trace, a | b) >
           REPEATED_COST + work_of(trace, UINT32_MAX) / REPEATED_SHARE;
}

static grouping group_by_work(const ovl_trace *trace, uint32_t planes) {
    grouping groups = {0};
    for (; planes; planes &= planes - 1) {
        groups.planes[groups.count++] = planes & -planes;
        for (int newest = groups.count - 1, g = newest - 1; g >= 0; g--)
            if (share_work(trace, groups.planes[g], groups.planes[newest])) {
                merge(&groups, g, newest);
                newest = g;
            }
    }
    return groups;
}

/* For each group: its planes, and those of the groups that cannot run before it, because it reads
 * them or reads one that does. */
static void find_followers(const ovl_trace *trace, const grouping *groups, uint32_t *followers) {
    for (int g = 0; g < groups->count; g++)
        followers[g] = groups->planes[g] | ovl_trace_sum(trace, groups->planes[g]).reads;
    for (int via = 0; via < groups->count; via++)
        for (int g = 0; g < groups->count; g++)
            followers[g] |= followers[g] & groups->planes[via] ? followers[via] : 0;
}

/* Groups that read each other become one. Those of one centring are neighbours, if they can be. */
static grouping put_in_order(const ovl_rule *rule, const ovl_trace *trace, const grouping *groups) {
    uint32_t followers[OVL_MOST_FIELDS], placed = 0;
    find_followers(trace, groups, followers);
    grouping ordered = {0};
    for (int centring = OVL_NONE;;) {
        uint32_t next = 0;
        for (int g = 0; g < groups->count; g++) {
            uint32_t before = 0;
            for (int other = 0; other < groups->count; other++)
                before |= followers[other] & groups->planes[g] ? groups->planes[other] : 0;
            before &= ~placed;
            if (before && !(before & ~followers[g]) &&
                (!next || ovl_rule_centring(rule, before) == centring))
                next = before;
        }
        if (!next)
            return ordered;
        placed |= ordered.planes[ordered.count++] = next;
        centring = ovl_rule_centring(rule, next);
    }
}

static void narrow(const ovl_rule *rule, ovl_stage *stage, uint32_t planes) {
    static const ovl_sides any = {{OVL_MOST_REACH, OVL_MOST_REACH, OVL_MOST_REACH},
                                  {OVL_MOST_REACH, OVL_MOST_REACH, OVL_MOST_REACH}};
    const ovl_trace *trace = rule->texts[stage->number].trace;
    ovl_event sum = ovl_trace_sum(trace, planes);
    stage->dropped = stage->usage.writes & ~planes;
    stage->checked_tables = sum.tables;
    stage->sourced &= planes;
    stage->centring = ovl_rule_centring(rule, planes);
    stage->usage.writes = planes;
    stage->usage.cost = sum.cost;
    memset(stage->usage.reads, 0, sizeof stage->usage.reads);
    for (const ovl_event *event = trace->events; event < trace->events + trace->count; event++)
        if (event->outputs & planes)
            ovl_footprints_add(stage->usage.reads, event->reads, event->offsets, &any);
}

/* Makes the trial the step with its present groups. */
static void lay_out(const division *d, bool with_boxes) {
    ovl_rule *trial = d->trial;
    memset(trial, 0, offsetof(ovl_rule, stages));
    memcpy(trial, d->whole, offsetof(ovl_rule, outside));
    for (int s = 0; s < d->stages; s++)
        for (int g = 0; g < d->groups[s].count && (with_boxes || !d->whole->stages[s].boxed); g++) {
            ovl_stage *stage = &trial->stages[trial->stage_count++];
            *stage = d->whole->stages[s];
            if (d->groups[s].count > 1)
                narrow(d->whole, stage, d->groups[s].planes[g]);
        }
}

/* Of all sides together, within the boxes and far from them. No side's grows by dividing. */
static int total_reach(const division *d) {
    int total = 0;
    for (int with_boxes = 0; with_boxes < 2; with_boxes++) {
        lay_out(d, with_boxes);
        ovl_graph_follow(d->trial);
        for (int side = 0; side < OVL_SIDES; side++)
            total += ovl_on_side(&d->trial->reach, side);
    }
    return total;
}

/* Only at a wall do faces have an index more than cells. */
static bool have_same_indices(const ovl_rule *rule, uint32_t a, uint32_t b) {
    int differ = ovl_rule_centring(rule, a) ^ ovl_rule_centring(rule, b);
    for (int axis = 0; axis < rule->domain.axes; axis++)
        if (ovl_on_faces(differ, axis) && !rule->domain.periodic[axis])
            return false;
    return true;
}

/* Merges neighbours with the same indices, unless the step then reaches further than it may. */
static void merge_alike(division *d, grouping *groups, int reach) {
    for (int g = groups->count - 1; g > 0; g--) {
        if (!have_same_indices(d->whole, groups->planes[g - 1], groups->planes[g]))
            continue;
        grouping before = *groups;
        merge(groups, g - 1, g);
        if (reach != OVL_NONE && total_reach(d) > reach)
            *groups = before;
    }
}

/* As finely as there is room for. Returns whether any stage has several groups. */
static bool group_outputs(division *d) {
    int spare = OVL_MOST_DIVIDED_STAGES - d->stages;
    for (int s = 0; s < d->stages; s++) {
        ovl_trace *trace = d->whole->texts[s].trace;
        uint32_t planes = d->whole->stages[s].usage.writes;
        grouping *groups = &d->groups[s], one = {1, {planes}};
        *groups = one;
        if (trace)
            ovl_trace_finish(trace, planes);
        if (!trace || trace->failed)
            continue;
        grouping by_work = group_by_work(trace, planes);
        *groups = put_in_order(d->whole, trace, &by_work);
        if (d->stages == 1 || groups->count - 1 > spare)
            merge_alike(d, groups, OVL_NONE);
        if (groups->count - 1 > spare)
            *groups = one;
        spare -= groups->count - 1;
    }
    return spare < OVL_MOST_DIVIDED_STAGES - d->stages;
}

ovl_status ovl_divide_stages(ovl_rule *rule) {
    division d = {rule, rule->stage_count - rule->total_count};
    if (!group_outputs(&d))
        return OVL_OK;
    OVL_TRY(OVL_ALLOCATED(d.trial = calloc(1, sizeof *d.trial)));
    int reach = total_reach(&d);
    for (int s = 0; s < d.stages; s++)
        merge_alike(&d, &d.groups[s], reach);
    lay_out(&d, true);
    int count = d.trial->stage_count;
    memmove(rule->stages + count, rule->stages + d.stages, rule->total_count * sizeof(ovl_stage));
    memcpy(rule->stages, d.trial->stages, count * sizeof(ovl_stage));
    rule->stage_count = count + rule->total_count;
    free(d.trial);
    return OVL_OK;
}
