/* A layout as the macros that kernels/fused3d/ expects. */
#include "codegen/cuda/slices.h"
#include "kernels/embedded.h"
#include <stdlib.h>

static ovl_status write_extents(const ovl_rule *rule, const ovl_stage *stage, bool general,
                                ovl_blob *source) {
    int slices = rule->stage_reach.lo[2] + 1 + rule->stage_reach.hi[2];
    for (int f = 0; f < rule->field_count; f++) {
        ovl_extents extents;
        ovl_extents_of(rule, stage, f, general, extents);
        OVL_TRY(ovl_blob_append(source, f ? "}, {" : "{{"));
        for (const ovl_extent *it = extents; it < extents + slices; it++)
            OVL_TRY(ovl_blob_append(source, "{%d, %d, {{%d, %d}, {%d, %d}}}, ", it->read,
                                    it->corners, it->beside[0][0], it->beside[0][1],
                                    it->beside[1][0], it->beside[1][1]));
    }
    return ovl_blob_append(source, "}}, ");
}

static ovl_status write_stages(const ovl_rule *rule, const ovl_slice_order *order,
                               ovl_blob *source) {
    OVL_TRY(ovl_blob_append(source, "#define OVL_EXTENTS {"));
    for (int i = 0; i < 2 * rule->stage_count; i++)
        OVL_TRY(write_extents(rule, &rule->stages[i / 2], i % 2, source));
    OVL_TRY(ovl_blob_append(source, "}\n#define OVL_STAGE_SLICE {"));
    for (int s = 0; s < rule->stage_count; s++)
        OVL_TRY(ovl_blob_append(source, "%d, ", order->stage_slices[s]));
    return ovl_blob_append(
        source, "}\n#define OVL_LAG %d\n#define OVL_OLDEST_READ (%d)\n#define OVL_NEWEST_READ %d\n",
        order->lag, order->all.oldest, order->all.newest);
}

static ovl_status write_versions(const ovl_rule *rule, const ovl_sliced_layout *layout,
                                 ovl_blob *source) {
    OVL_TRY(ovl_blob_append(source, "#define OVL_HOLDINGS {"));
    for (const ovl_holding *it = layout->holdings; it < layout->holdings + rule->version_count;
         it++)
        OVL_TRY(ovl_blob_append(source, "{%d, %d, %d, %d, %d, %d, %d}, ", it->oldest, it->newest,
                                it->shared, it->slots, it->north, it->south, it->at));
    OVL_TRY(ovl_blob_append(source, "}\n#define OVL_HELD(X)"));
    for (int v = 0; v < rule->version_count; v++)
        OVL_TRY(ovl_blob_append(source, " X(%d, %s)", v,
                                ovl_c_type(rule->fields[rule->versions[v].plane].type)));
    return ovl_traits_write_planes(rule, "OVL_PLANES", ~0U, source);
}

static ovl_status write_planes(const ovl_rule *rule, const ovl_sliced_layout *layout,
                               ovl_blob *source) {
    OVL_TRY(ovl_blob_append(source, "#define OVL_RINGS {"));
    for (const ovl_ring *it = layout->rings; it < layout->rings + rule->field_count; it++)
        OVL_TRY(ovl_blob_append(source, "{%d, %d, %d, %d, {{%d, %d}, {%d, %d}}, %d}, ", it->oldest,
                                it->loaded, it->newest, it->slots, it->apron[0][0], it->apron[0][1],
                                it->apron[1][0], it->apron[1][1], it->at));
    OVL_TRY(ovl_blob_append(source, "}\n#define OVL_WALLS {"));
    for (int f = 0; f < rule->field_count; f++) {
        for (int a = 0; a < OVL_AXES; a++)
            OVL_TRY(ovl_blob_append(source, "%s{%d, %d}", a ? ", " : "{{",
                                    ovl_wall_read(rule, f, 2 * a),
                                    ovl_wall_read(rule, f, 2 * a + 1)));
        OVL_TRY(ovl_blob_append(source, "}, %d, %d, %d}, ", layout->walls[f],
                                layout->frame_rings[f], layout->frame_routes[f]));
    }
    return ovl_blob_append(
        source,
        "}\nenum { OVL_WALL_COPY = %d, OVL_WALL_MIRROR_CELL = %d, OVL_WALL_LINEAR = %d };\n"
        "#define OVL_FRAME_SLOTS %d\n#define OVL_FRAME_MARGIN %d\n#define OVL_MOST_SLICED_REACH "
        "%d\n",
        OVL_WALL_COPY, OVL_WALL_MIRROR_CELL, OVL_WALL_LINEAR, layout->frame_slots,
        layout->frame_margin, OVL_MOST_SLICED_REACH);
}

ovl_status ovl_sliced_write(const ovl_rule *rule, const ovl_sweep_config *config,
                            ovl_blob *source) {
    ovl_sliced_layout layout = ovl_sliced_layout_of(rule, config);
    OVL_TRY(write_stages(rule, &layout.order, source));
    OVL_TRY(write_versions(rule, &layout, source));
    OVL_TRY(write_planes(rule, &layout, source));
    return ovl_blob_append(
        source,
        "#define OVL_FUSED\n#define OVL_DEPTH %d\n#define OVL_ROWS %d\n#define "
        "OVL_ACROSS %d\n#define OVL_AHEAD %d\n"
        "#define OVL_RIM {%d, %d}\n#define OVL_WALL_PHASE {%d, %d}\n#define "
        "OVL_ROWS_ALIGNED %d\n#define OVL_LEAD %d\n"
        "#define OVL_UNROLL %d\n#define OVL_SHARES %d\n#define OVL_SHARED_BYTES "
        "%d\n#define OVL_HAS_DEAR %d\n#define OVL_FLAT %d\n#define OVL_MAPPED %d\n#define "
        "OVL_BOX_COPIES %d\n%s",
        config->depth, layout.rows, config->block.across, config->block.ahead, layout.rim[0][0],
        layout.rim[1][0], layout.wall_phase[0], layout.wall_phase[1], layout.unit[1] == layout.rows,
        layout.lead, layout.unroll, layout.shares, layout.shared_bytes, rule->usage.cost.dear > 0,
        layout.flat, layout.mapped, layout.box_copies, ovl_embedded_sliced);
}
