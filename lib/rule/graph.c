/* What the stages' footprints mean for a whole step: its reach, and the versions of its planes. */
#include "rule/rule.h"

#include <string.h>

static bool has(uint32_t planes, int f) {
    return planes >> f & 1;
}

static bool is_read(const ovl_stage *stage, int f) {
    return !ovl_footprint_is_empty(&stage->usage.reads[f]);
}

static void raise_to(int *width, int least) {
    *width = (int)ovl_max(*width, least);
}

static ovl_sides sum_of(ovl_sides sides, const ovl_sides *more) {
    for (int a = 0; a < OVL_AXES; a++) {
        sides.lo[a] += more->lo[a];
        sides.hi[a] += more->hi[a];
    }
    return sides;
}

/* How far from the wall's value lies the one that its deepest ghost shows. */
static int deepest_image(const ovl_rule *rule, int f, int side, int ghosts) {
    ovl_wall wall = rule->domain.walls[f][side];
    return wall == OVL_WALL_COPY
               ? 0
               : ghosts - !ovl_wall_skips(wall, rule->fields[f].centring, side / 2);
}

/* A stage on faces goes one index further than a plane at cell centres, and the other way round. */
static void follow_walls(ovl_rule *rule, ovl_stage *stage, int f, int a) {
    const ovl_sides *reads = &stage->usage.reads[f].reach;
    ovl_sides *ghosts = &stage->ghosts[f], *needs = &stage->needs[f];
    int further = ovl_on_faces(stage->centring, a) - ovl_on_faces(rule->fields[f].centring, a);
    ghosts->lo[a] = reads->lo[a];
    ghosts->hi[a] = (int)ovl_max(reads->hi[a] + further, 0);
    for (int side = 2 * a; side < 2 * a + 2; side++) {
        int depth = ovl_on_side(ghosts, side), image = deepest_image(rule, f, side, depth);
        if (!depth || !ovl_wall_reflects(rule->domain.walls[f][side]))
            continue;
        bool thin = image >= rule->domain.cells[a];
        rule->reflects = true;
        rule->thin |= thin;
        if (side % 2 || thin)
            raise_to(&needs->lo[a], image + (side % 2 ? further : 0));
        if (side % 2 == 0 || thin)
            raise_to(&needs->hi[a], image);
    }
}

static void add_usage(ovl_rule *rule, ovl_stage *stage) {
    ovl_usage *usage = &rule->usage;
    usage->cost.plain += stage->usage.cost.plain;
    usage->cost.dear += stage->usage.cost.dear;
    usage->computes_offsets |= stage->usage.computes_offsets;
    usage->varies_offsets |= stage->usage.varies_offsets;
    usage->fills_reach |= stage->usage.fills_reach;
    rule->uses_position |= stage->usage.uses_position || stage->box_count;
    rule->centring |= stage->centring;
    for (int t = 0; t < rule->table_count; t++)
        for (int a = 0; a < rule->domain.axes; a++)
            usage->profiles[t][a] |= stage->usage.profiles[t][a];
    for (int f = 0; f < rule->field_count; f++) {
        const ovl_sides *reads = &stage->usage.reads[f].reach;
        stage->needs[f] = *reads;
        stage->ghosts[f] = (ovl_sides){0};
        for (int a = 0; a < rule->domain.axes && is_read(stage, f); a++)
            follow_walls(rule, stage, f, a);
        usage->reads[f].reach = ovl_sides_max(usage->reads[f].reach, reads);
        rule->ghosts[f] = ovl_sides_max(rule->ghosts[f], &stage->ghosts[f]);
        rule->stage_reach = ovl_sides_max(rule->stage_reach, &stage->needs[f]);
        rule->staged |= has(stage->usage.writes, f) && !ovl_rule_stores(rule, f);
    }
}

/* From the last stage to the first. */
static void find_needs(ovl_rule *rule) {
    for (ovl_stage *stage = rule->stages + rule->stage_count; stage-- > rule->stages;) {
        stage->later = (ovl_sides){0};
        for (int f = 0; f < rule->field_count; f++)
            if (has(stage->usage.writes, f))
                stage->later = ovl_sides_max(stage->later, &rule->needs[f]);
        rule->reach = ovl_sides_max(rule->reach, &stage->later);
        for (int f = 0; f < rule->field_count; f++) {
            ovl_sides needs = sum_of(stage->later, &stage->needs[f]);
            if (has(stage->usage.writes, f))
                rule->needs[f] = stage->boxed ? stage->later : (ovl_sides){0};
            if (is_read(stage, f))
                rule->needs[f] = ovl_sides_max(rule->needs[f], &needs);
            rule->reach = ovl_sides_max(rule->reach, &rule->needs[f]);
        }
    }
}

static void use(ovl_plane_version *version, int row) {
    version->kept = true;
    version->top = (int)ovl_min(version->top, row);
}

static void add_reads(const ovl_rule *rule, ovl_plane_version *version, const ovl_stage *stage) {
    int f = version->plane;
    use(version, stage->row - stage->needs[f].lo[ovl_march_axis(rule)]);
    version->ghosts = ovl_sides_max(version->ghosts, &stage->ghosts[f]);
    if (ovl_is_volume(rule))
        return;
    for (int dy = -OVL_MOST_REACH; dy <= OVL_MOST_REACH - stage->row; dy++)
        for (int side = 0; side < 2; side++) {
            signed char *beside = &version->beside[OVL_MOST_REACH + stage->row + dy][side];
            *beside = (signed char)ovl_max(
                *beside, ovl_footprint_beside(&stage->usage.reads[f], dy, dy, side) + 1);
        }
}

/* The last of the step's own stages also moves the earlier time levels on. */
static void add_versions(ovl_rule *rule, ovl_stage *stage, bool remembers) {
    stage->row = rule->reach.hi[ovl_march_axis(rule)];
    for (int f = 0; f < rule->field_count; f++) {
        bool keeps = stage->boxed && has(stage->usage.writes, f);
        bool exists = rule->last[f] != f || ovl_rule_stores(rule, f);
        stage->in[f] = exists && (keeps || is_read(stage, f)) ? rule->last[f] : OVL_NONE;
        if (stage->in[f] != OVL_NONE)
            stage->row = (int)ovl_min(stage->row, rule->versions[stage->in[f]].row -
                                                      stage->needs[f].hi[ovl_march_axis(rule)]);
    }
    for (int f = 0; f < rule->field_count; f++) {
        if (stage->in[f] != OVL_NONE)
            add_reads(rule, &rule->versions[stage->in[f]], stage);
        bool moves_on = remembers && rule->fields[f].role == OVL_REMEMBERS;
        if (moves_on)
            use(&rule->versions[rule->fields[f].source], stage->row);
        stage->out[f] = OVL_NONE;
        if (!moves_on && !has(stage->usage.writes, f))
            continue;
        rule->versions[rule->version_count] = (ovl_plane_version){f, stage->row, stage->row};
        rule->last[f] = stage->out[f] = rule->version_count++;
    }
}

/* A step reads one copy of a plane and leaves another. The versions between take turns on two. */
static void place_copies(ovl_rule *rule, int f) {
    int bytes = rule->fields[f].bytes, first = rule->scratch_bytes, between = 0;
    int copies = !ovl_rule_stores(rule, f) ? 0 : rule->last[f] == f ? 1 : 2;
    for (int v = f; v < rule->version_count; v++) {
        ovl_plane_version *version = &rule->versions[v];
        if (version->plane != f || (v == f && !copies))
            continue;
        bool ends = copies && (v == f || v == rule->last[f]);
        for (int odd = 0; odd < 2; odd++)
            version->before[odd] =
                first + bytes * (ends ? (odd ^ (v == f)) % copies : copies + between % 2);
        between += !ends;
    }
    rule->scratch_bytes += bytes * (copies + (int)ovl_min(between, 2));
}

static void find_versions(ovl_rule *rule) {
    rule->version_count = rule->field_count;
    for (int f = 0; f < rule->field_count; f++) {
        int row = rule->reach.hi[ovl_march_axis(rule)];
        rule->versions[rule->last[f] = f] =
            (ovl_plane_version){f, row, row, ovl_rule_stores(rule, f)};
    }
    for (int s = 0; s < rule->stage_count; s++) {
        bool last = s + 1 == rule->stage_count || rule->stages[s + 1].total != OVL_NONE;
        add_versions(rule, &rule->stages[s], last && rule->stages[s].total == OVL_NONE);
    }
    for (int f = 0; f < rule->field_count; f++) {
        ovl_plane_version *last = &rule->versions[rule->last[f]];
        if (ovl_rule_stores(rule, f) && (last->row || last->kept))
            use(last, 0);
        place_copies(rule, f);
    }
}

/* If the last stage lacks faces that an earlier time level has, one with no text follows it. */
static void cover_earlier_levels(ovl_rule *rule) {
    int own = 0, centring = 0;
    while (own < rule->stage_count && rule->stages[own].total == OVL_NONE)
        own++;
    for (int f = 0; f < rule->field_count; f++)
        centring |= rule->fields[f].role == OVL_REMEMBERS ? rule->fields[f].centring : 0;
    if (!own || !(centring & ~rule->stages[own - 1].centring))
        return;
    ovl_stage *added = &rule->stages[own];
    memmove(added + 1, added, (rule->stage_count++ - own) * sizeof *added);
    *added =
        (ovl_stage){.number = OVL_NONE, .total = OVL_NONE, .boxed = true, .centring = centring};
}

void ovl_graph_follow(ovl_rule *rule) {
    cover_earlier_levels(rule);
    rule->usage = rule->stages->usage;
    rule->usage.cost = (ovl_cost){0};
    rule->staged = rule->stage_count > 1;
    for (int s = 0; s < rule->stage_count; s++)
        add_usage(rule, &rule->stages[s]);
    for (int f = 0; f < rule->field_count; f++)
        if (rule->fields[f].role <= OVL_REMEMBERS)
            rule->centring |= rule->fields[f].centring;
    find_needs(rule);
    rule->laps = 1;
    for (int a = 0; a < rule->domain.axes; a++) {
        int64_t reach =
            ovl_max(rule->reach.lo[a], rule->reach.hi[a] + ovl_on_faces(rule->centring, a));
        if (rule->domain.periodic[a] && (rule->staged || rule->centring))
            raise_to(&rule->laps, (int)ovl_divide_up(reach, rule->domain.cells[a]));
    }
    find_versions(rule);
}
