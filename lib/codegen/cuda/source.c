#include "codegen/cuda/source.h"

#include "codegen/cuda/slices.h"
#include "kernels/embedded.h"

enum {
    SCRATCH_PATCH = 8, /* cells along each side */
    MOST_SCRATCH_BYTES = 8 << 20,
    ALL_SCRATCH_BYTES = 64 << 20
};

static ovl_cuda_program fused_program(ovl_fast_sweep sweep, bool tested, ovl_sweep_config config) {
    if (config.block.threads)
        return (ovl_cuda_program){
            sweep, tested, tested ? "ovl_sliced_tested" : "ovl_sliced", config.block.threads,
            false, config};
    return (ovl_cuda_program){sweep,
                              tested,
                              tested ? "ovl_fused_tested" : "ovl_fused",
                              OVL_WARP * (int)ovl_divide_up(config.depth, config.warp_steps),
                              config.mixed,
                              config};
}

/* To stop short slows the careful loop by a tenth, so those passes get a kernel of their own;
 * unless it would take long to compile. */
static bool has_partial_sweep(const ovl_rule *rule, const ovl_sweep_config *config) {
    return config->lane_cells && !config->no_fused && config->warp_steps > 1 &&
           !ovl_fused_is_lean(rule) && !ovl_is_sampled(config) && !rule->domain.sourced &&
           !rule->domain.probed;
}

/* Whether its careful loop can, if it has no short one. A tested kernel has no registers to spare
 * for that. */
static bool stops_short(const ovl_rule *rule, const ovl_cuda_program *it) {
    return it->config.warp_steps > 1 && !it->tested &&
           (it->sweep == OVL_PARTIAL_SWEEP || !has_partial_sweep(rule, &it->config));
}

/* A volume's shallow kernel takes single steps. */
static int list_sliced(const ovl_rule *rule, const ovl_sweep_config *config,
                       ovl_cuda_program *list) {
    int count = 0;
    ovl_sweep_config single = ovl_sliced_single(rule, config);
    for (int tested = 0; single.lane_cells && tested <= config->tested; tested++)
        list[count++] = fused_program(OVL_SHALLOW_SWEEP, tested, single);
    for (int tested = 0; tested <= config->tested; tested++)
        list[count++] = fused_program(OVL_FUSED_SWEEP, tested, *config);
    return count;
}

static int list_programs(const ovl_rule *rule, const ovl_sweep_config *config,
                         ovl_cuda_program list[OVL_MOST_PROGRAMS]) {
    int count = 0;
    list[count++] =
        (ovl_cuda_program){OVL_NO_FAST_SWEEP, false, "ovl_tiled", OVL_TILED_THREADS, true, *config};
    if (!config->only_tiled && ovl_is_volume(rule))
        return count + list_sliced(rule, config, list + count);
    if (config->only_tiled || (!rule->staged && !ovl_single_layout_of(rule).rows))
        return count;
    for (int tested = 0; !rule->staged && tested <= (config->tested || config->measures); tested++)
        list[count++] = (ovl_cuda_program){
            OVL_SINGLE_SWEEP,   tested, tested ? "ovl_single_tested" : "ovl_single",
            OVL_SINGLE_THREADS, true,   *config};
    ovl_sweep_config shallow = ovl_fused_shallow(rule, config);
    if (shallow.lane_cells)
        list[count++] = fused_program(OVL_SHALLOW_SWEEP, false, shallow);
    if (has_partial_sweep(rule, config))
        list[count++] = fused_program(OVL_PARTIAL_SWEEP, false, *config);
    for (int tested = 0; config->lane_cells && !config->no_fused && tested <= config->tested;
         tested++)
        list[count++] = fused_program(OVL_FUSED_SWEEP, tested, *config);
    return count;
}

int ovl_cuda_programs(const ovl_rule *rule, const ovl_sweep_config *config) {
    ovl_cuda_program list[OVL_MOST_PROGRAMS];
    return list_programs(rule, config, list);
}

ovl_cuda_program ovl_cuda_program_of(const ovl_rule *rule, const ovl_sweep_config *config,
                                     int program) {
    if (program == OVL_SAMPLE)
        return fused_program(OVL_FUSED_SWEEP, false, *config);
    ovl_cuda_program list[OVL_MOST_PROGRAMS];
    list_programs(rule, config, list);
    return list[program];
}

static ovl_status write_single(const ovl_rule *rule, const ovl_cuda_program *it, ovl_blob *source) {
    ovl_single_layout layout = ovl_single_layout_of(rule);
    return ovl_blob_append(source,
                           "#define OVL_SINGLE\n#define OVL_SINGLE_ROWS %d\n"
                           "#define OVL_SINGLE_ACROSS %d\n#define OVL_MEASURES %d\n%s",
                           layout.rows, layout.across, it->tested && it->config.measures,
                           ovl_embedded_single);
}

static ovl_status write_walls(const ovl_rule *rule, const ovl_fused_layout *layout,
                              ovl_blob *source) {
    uint32_t walled = 0;
    OVL_TRY(ovl_blob_append(source, "#define OVL_WALLS {"));
    for (int f = 0; f < rule->field_count; f++) {
        ovl_wall_kinds x = ovl_wall_kinds_of(rule, f, 0), y = ovl_wall_kinds_of(rule, f, 1);
        walled |= (uint32_t)(x.framed || x.constant || x.reflects) << f;
        OVL_TRY(ovl_blob_append(source, "{{%d, %d}, {%d, %d}, {%d, %d}, %d, %d}, ", x.framed,
                                y.framed, x.constant, y.constant, x.reflects, y.reflects,
                                layout->ghost_tables[f], layout->side_walls[f]));
    }
    OVL_TRY(ovl_blob_append(source,
                            "}\n#define OVL_GHOST_COLUMNS %d\n#define OVL_WALL_ROWS %d\n"
                            "#define OVL_WALL_ROW_BYTES %d",
                            layout->ghost_columns, layout->wall_rows, layout->wall_row_bytes));
    return ovl_traits_write_planes(rule, "OVL_WALLED", walled, source);
}

static ovl_status write_profiles(const ovl_rule *rule, ovl_blob *source) {
    ovl_profile profiles[OVL_MOST_PROFILES];
    int count = ovl_fused_profiles(rule, profiles);
    OVL_TRY(ovl_blob_append(source, "#define OVL_PROFILES(X)"));
    for (int p = 0; p < count; p++)
        OVL_TRY(ovl_blob_append(source, " X(%d, %d, %s, %d)", p, profiles[p].table,
                                ovl_c_type(rule->tables[profiles[p].table].type),
                                profiles[p].shift));
    OVL_TRY(ovl_blob_append(source, "\n#define OVL_SAFE_SHIFTS(X)"));
    for (int t = 0; t < rule->table_count; t++)
        for (int axis = 0; axis < OVL_AXES && rule->safe_lengths[t]; axis++)
            for (int shift = -OVL_MOST_SHIFT; shift <= OVL_MOST_SHIFT; shift++)
                if (ovl_has_shift(rule->usage.profiles[t][axis], shift))
                    OVL_TRY(ovl_blob_append(source, " X(%d, %d, %d)", t, axis, shift));
    return ovl_blob_append(source, "\n");
}

static ovl_status write_fused(const ovl_rule *rule, const ovl_cuda_program *it, ovl_blob *source) {
    const ovl_sweep_config *config = &it->config;
    ovl_fused_layout layout = ovl_fused_layout_of(rule, config);
    OVL_TRY(write_walls(rule, &layout, source));
    /* Where the cache has room for it, a second loop is quicker than one that can stop. */
    bool has_short = it->sweep == OVL_PARTIAL_SWEEP && !layout.one_loop;
    OVL_TRY(ovl_blob_append(source,
                            "#define OVL_HAS_SHORT %d\n#define OVL_STOPS_SHORT %d\n"
                            "#define OVL_ONE_LOOP %d\n#define OVL_HAS_DEAR %d\n",
                            has_short, !has_short && stops_short(rule, it), layout.one_loop,
                            rule->usage.cost.dear > 0));
    OVL_TRY(ovl_blob_append(source,
                            "#define OVL_ROUTES %d\n#define OVL_HAS_PLAIN %d\n#define "
                            "OVL_CAREFUL_LOOP (Loop)%d\n#define OVL_LEAN %d\n#define "
                            "OVL_UNROLL %d\n#define OVL_IN_BUFFER {",
                            layout.routes, !rule->outside, layout.careful_loop,
                            ovl_fused_is_lean(rule), layout.unroll));
    for (int f = 0; f < rule->field_count; f++)
        OVL_TRY(ovl_blob_append(source, "%d, ", layout.in_buffer[f]));
    return ovl_blob_append(
        source,
        "}\n#define OVL_FUSED\n#define OVL_DEPTH %d\n#define OVL_LANE_CELLS %d\n"
        "#define OVL_WARP_STEPS %d\n#define OVL_RIM %d\n#define OVL_STRIP %d\n#define OVL_SKEW %d\n"
        "#define OVL_RING %d\n#define OVL_BUFFER_ROWS %d\n#define OVL_ROW_CHUNKS %d\n"
        "#define OVL_BUFFER_BYTES %d\n#define OVL_GHOST_ROWS %d\n%s",
        config->depth, config->lane_cells, config->warp_steps, layout.rim, layout.strip,
        layout.skew, layout.ring, layout.buffer_rows, layout.row_chunks, layout.buffer_bytes,
        layout.ghost_rows, ovl_embedded_fused);
}

int64_t ovl_cuda_global_scratch(const ovl_rule *rule, const ovl_sweep_config *config) {
    bool needed =
        ovl_is_volume(rule) && ovl_tiled_bytes(rule, config->depth, 1, 1) > config->shared_bytes;
    return needed ? ovl_min(ovl_round_up(
                                ovl_tiled_bytes(rule, config->depth, SCRATCH_PATCH, SCRATCH_PATCH),
                                OVL_CHUNK_BYTES),
                            MOST_SCRATCH_BYTES)
                  : 0;
}

ovl_status ovl_cuda_write(const ovl_rule *rule, const ovl_sweep_config *config, int program,
                          ovl_blob *source) {
    ovl_cuda_program it = ovl_cuda_program_of(rule, config, program);
    int scratch = it.sweep ? 0 : (int)ovl_cuda_global_scratch(rule, config);
    if (scratch)
        OVL_TRY(ovl_blob_append(source,
                                "#define OVL_SCRATCH_SLOTS %d\n#define OVL_SCRATCH_BYTES %d\n",
                                ALL_SCRATCH_BYTES / scratch, scratch));
    OVL_TRY(ovl_blob_append(source,
                            "#define OVL_KERNEL %s\n#define OVL_THREADS %d\n#define OVL_TESTED %d\n"
                            "#define OVL_TILED %d\n#define OVL_CHUNK %d\n%s%s",
                            it.name, it.threads, it.tested, it.has_tiled, ovl_cuda_chunk(rule),
                            ovl_embedded_gpu, ovl_embedded_tiled));
    if (it.sweep >= OVL_SHALLOW_SWEEP)
        OVL_TRY(write_profiles(rule, source));
    OVL_TRY(it.sweep == OVL_SINGLE_SWEEP ? write_single(rule, &it, source)
            : !it.sweep                  ? ovl_blob_append(source, "%s", ovl_embedded_residual)
            : ovl_is_volume(rule)        ? ovl_sliced_write(rule, &it.config, source)
                                         : write_fused(rule, &it, source));
    return ovl_blob_append(source, "%s%s",
                           program == OVL_SAMPLE             ? ovl_embedded_sample
                           : it.sweep && ovl_is_volume(rule) ? ""
                                                             : ovl_embedded_entry,
                           ovl_embedded_operators);
}
