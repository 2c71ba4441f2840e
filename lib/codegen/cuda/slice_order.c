/* What each stage's window holds, and which slice the stage makes in a turn. */
#include "codegen/cuda/slices.h"

#include <string.h>

bool ovl_can_slice(const ovl_rule *rule) {
    bool near = true;
    for (int side = 0; side < OVL_SIDES; side++)
        near &= ovl_on_side(&rule->stage_reach, side) <= OVL_MOST_SLICED_REACH;
    return near && rule->version_count <= OVL_MOST_SLICED_VERSIONS && !ovl_rule_hides_offsets(rule);
}

int ovl_wall_read(const ovl_rule *rule, int f, int side) {
    bool read = !rule->domain.periodic[side / 2] && ovl_on_side(&rule->ghosts[f], side);
    return read ? (int)rule->domain.walls[f][side] : OVL_NONE;
}

static void join(ovl_extent *extent, ovl_extent other) {
    extent->read |= other.read;
    extent->corners |= other.corners;
    for (int side = 0; side < 4; side++) {
        int *own = &extent->beside[side / 2][side % 2];
        *own = (int)ovl_max(*own, other.beside[side / 2][side % 2]);
    }
}

static ovl_extent extent_of(const ovl_footprint *reads, int dz) {
    ovl_extent extent = {0};
    for (int dy = -reads->reach.lo[1]; dy <= reads->reach.hi[1]; dy++) {
        const signed char *row = reads->rows[OVL_MOST_REACH + dz][OVL_MOST_REACH + dy];
        if (row[0])
            join(&extent, (ovl_extent){true,
                                       dy && (row[0] > 1 || row[1] > 1),
                                       {{row[0] - 1, row[1] - 1}, {-dy, dy}}});
    }
    return extent;
}

/* Whether a read of that reach, towards a side, can meet the wall there. */
static bool meets(const ovl_rule *rule, const ovl_stage *stage, int f, int side, int reach) {
    int a = side / 2;
    int further = ovl_on_faces(stage->centring, a) - ovl_on_faces(rule->fields[f].centring, a);
    return ovl_wall_read(rule, f, side) != OVL_NONE && reach + side % 2 * further > 0;
}

static bool reflects(const ovl_rule *rule, const ovl_stage *stage, int f, int side, int reach) {
    return meets(rule, stage, f, side, reach) && ovl_wall_reflects(rule->domain.walls[f][side]);
}

/* A stage on faces meets a wall even at no offset, and so in the rows or columns beside its own. */
static void add_images(const ovl_rule *rule, const ovl_stage *stage, int f, ovl_extent *extent) {
    ovl_extent read = *extent;
    for (int side = 0; side < 4 && read.read; side++) {
        int a = side / 2;
        extent->corners |=
            meets(rule, stage, f, side, 0) && read.beside[!a][0] + read.beside[!a][1];
        if (reflects(rule, stage, f, side, read.beside[a][side % 2]))
            extent->beside[a][side % 2 == 0] = ovl_on_side(&stage->needs[f], side ^ 1);
    }
}

void ovl_extents_of(const ovl_rule *rule, const ovl_stage *stage, int f, bool general,
                    ovl_extents extents) {
    const ovl_footprint *reads = &stage->usage.reads[f];
    ovl_extent *middle = extents + rule->stage_reach.lo[2];
    memset(extents, 0, sizeof(ovl_extents));
    if (stage->in[f] == OVL_NONE)
        return;
    middle->read = stage->boxed && stage->out[f] != OVL_NONE;
    for (int dz = -reads->reach.lo[2]; dz <= reads->reach.hi[2]; dz++) {
        ovl_extent extent = extent_of(reads, dz);
        add_images(rule, stage, f, &extent);
        int first = general && reflects(rule, stage, f, 5, dz) ? -stage->needs[f].lo[2] : dz;
        int last = general && reflects(rule, stage, f, 4, -dz) ? stage->needs[f].hi[2] : dz;
        for (int shown = first; shown <= last; shown++)
            join(&middle[shown], extent);
    }
}

static void include(ovl_slice_range *range, int slice) {
    *range = (ovl_slice_range){true, range->any ? (int)ovl_min(range->oldest, slice) : slice,
                               range->any ? (int)ovl_max(range->newest, slice) : slice};
}

static bool has_other_rows(const ovl_extent *extent) {
    return extent->beside[1][0] || extent->beside[1][1];
}

/* A stage runs as soon as its inputs are there. Other threads' rows come a turn later, unless they
 * lie in memory. */
static int slice_of(const ovl_rule *rule, const ovl_stage *stage, bool fused,
                    const ovl_slice_order *order) {
    int64_t slice = INT32_MAX;
    for (int f = 0; f < rule->field_count; f++) {
        int v = stage->in[f];
        if (stage->out[f] != OVL_NONE && rule->fields[f].role == OVL_REMEMBERS)
            slice = ovl_min(slice, 0);
        if (v == OVL_NONE || ovl_is_unchanged(rule, v))
            continue;
        ovl_extents extents;
        ovl_extents_of(rule, stage, f, true, extents);
        for (int i = 0; i < OVL_COUNT(extents); i++)
            if (extents[i].read)
                slice = ovl_min(slice, order->versions[v].made - (i - rule->stage_reach.lo[2]) -
                                           ((fused || v != f) && has_other_rows(&extents[i])));
    }
    return slice == INT32_MAX ? 0 : (int)slice;
}

static void note_reads(const ovl_rule *rule, const ovl_stage *stage, int f, int slice,
                       ovl_slice_order *order) {
    ovl_version_reads *version = &order->versions[stage->in[f]];
    ovl_extents extents;
    ovl_extents_of(rule, stage, f, true, extents);
    slice -= rule->stage_reach.lo[2];
    for (const ovl_extent *it = extents; it < extents + OVL_COUNT(extents); it++, slice++) {
        if (!it->read)
            continue;
        include(&order->all, slice);
        include(&version->read, slice);
        if (has_other_rows(it))
            include(&version->other_rows, slice);
        for (int side = 0; side < 4; side++) {
            int *reach = &version->reach[side / 2][side % 2];
            *reach = (int)ovl_max(*reach, it->beside[side / 2][side % 2]);
            if (it->beside[side / 2][side % 2])
                include(&version->beside, slice);
        }
    }
}

/* The residual compares a plane's last version with its first, which must have arrived. */
static void place_stages(const ovl_rule *rule, const ovl_sweep_config *config,
                         ovl_slice_order *order) {
    int64_t last = INT32_MAX;
    for (int s = 0; s < rule->stage_count; s++) {
        const ovl_stage *stage = &rule->stages[s];
        int slice = slice_of(rule, stage, config->depth > 1, order);
        for (int f = 0; f < rule->field_count; f++)
            if (stage->out[f] == rule->last[f] && ovl_rule_stores(rule, f))
                slice = (int)ovl_min(slice, 0);
        for (int f = 0; f < rule->field_count; f++)
            if (stage->out[f] != OVL_NONE)
                order->versions[stage->out[f]].made = slice;
        order->stage_slices[s] = slice;
        last = ovl_min(last, slice);
    }
    for (int f = 0; f < rule->field_count; f++)
        if (ovl_rule_stores(rule, f))
            order->lag = (int)ovl_max(order->lag, -order->versions[rule->last[f]].made);
    for (int s = 0; s < rule->stage_count; s++)
        order->stage_slices[s] -= (int)last;
    for (int v = rule->version_count - 1; v >= 0; v--)
        order->versions[v].made = v < rule->field_count && !ovl_is_unchanged(rule, v)
                                      ? order->versions[rule->last[v]].made + order->lag
                                      : order->versions[v].made - (int)last;
}

void ovl_slice_order_of(const ovl_rule *rule, const ovl_sweep_config *config,
                        ovl_slice_order *order) {
    *order = (ovl_slice_order){0};
    place_stages(rule, config, order);
    for (int s = 0; s < rule->stage_count; s++) {
        const ovl_stage *stage = &rule->stages[s];
        int slice = order->stage_slices[s];
        include(&order->all, slice);
        for (int f = 0; f < rule->field_count; f++) {
            const ovl_rule_field *field = &rule->fields[f];
            if (stage->in[f] != OVL_NONE)
                note_reads(rule, stage, f, slice, order);
            if (field->role == OVL_REMEMBERS && stage->out[f] != OVL_NONE)
                include(&order->versions[field->source].read, slice);
            if (field->role == OVL_EVOLVES && stage->out[f] == rule->last[f] && config->tested)
                include(&order->versions[f].read, slice);
        }
    }
    for (int f = 0; f < rule->field_count; f++)
        if (ovl_is_unchanged(rule, f) && rule->fields[f].role <= OVL_REMEMBERS)
            include(&order->versions[f].read, 0);
}
