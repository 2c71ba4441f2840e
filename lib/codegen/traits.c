/* A rule's description as the lists and tables that kernels/common/rule.h expects. */
#include "codegen/codegen.h"

const char *ovl_c_type(ovl_type type) {
    static const char *const names[] = {
        [OVL_F64] = "double",       [OVL_F32] = "float",   [OVL_I32] = "int",
        [OVL_U8] = "unsigned char", [OVL_INTEGER] = "int", [OVL_I64] = "long long"};
    return names[type];
}

const char *ovl_number_c_type(const ovl_number *number) {
    return number->wide ? "long long" : ovl_c_type(number->type);
}

ovl_status ovl_traits_write_planes(const ovl_rule *rule, const char *name, uint32_t planes,
                                   ovl_blob *source) {
    OVL_TRY(ovl_blob_append(source, "\n#define %s(X)", name));
    for (int f = 0; f < rule->field_count; f++)
        if (planes >> f & 1)
            OVL_TRY(ovl_blob_append(source, " X(%d, %s)", f, ovl_c_type(rule->fields[f].type)));
    return ovl_blob_append(source, "\n");
}

static ovl_status write_stage_lists(const ovl_rule *rule, ovl_blob *source) {
    OVL_TRY(ovl_blob_append(source, "\n#define OVL_STAGES(X)"));
    for (int s = 0; s < rule->stage_count; s++)
        OVL_TRY(ovl_blob_append(source, " X(%d)", s));
    for (int s = 0; s < rule->stage_count; s++) {
        OVL_TRY(ovl_blob_append(source, "\n#define OVL_OUTPUTS_%d(X)", s));
        for (int f = 0; f < rule->field_count; f++)
            if (rule->stages[s].out[f] != OVL_NONE)
                OVL_TRY(ovl_blob_append(source, " X(%d, %s, %d)", f,
                                        ovl_c_type(rule->fields[f].type), rule->fields[f].plane));
    }
    return OVL_OK;
}

static ovl_status write_lists(const ovl_rule *rule, ovl_blob *source) {
    uint32_t stored = 0, evolving = 0;
    OVL_TRY(ovl_blob_append(source, "\n#define OVL_ARRAYS(X)"));
    for (int f = 0; f < rule->field_count; f++) {
        const ovl_rule_field *field = &rule->fields[f];
        stored |= (uint32_t)ovl_rule_stores(rule, f) << f;
        evolving |= (uint32_t)(field->role == OVL_EVOLVES) << f;
        if (field->plane == f)
            OVL_TRY(ovl_blob_append(source, " X(%d, %s, %d)", f, ovl_c_type(field->type),
                                    field->components));
    }
    OVL_TRY(ovl_traits_write_planes(rule, "OVL_FIELDS", stored, source));
    OVL_TRY(ovl_traits_write_planes(rule, "OVL_EVOLVING", evolving, source));
    OVL_TRY(ovl_blob_append(source, "#define OVL_VERSIONS(X)"));
    for (int v = 0; v < rule->version_count; v++)
        if (rule->versions[v].kept)
            OVL_TRY(ovl_blob_append(source, " X(%d, %s)", v,
                                    ovl_c_type(rule->fields[rule->versions[v].plane].type)));
    OVL_TRY(ovl_blob_append(source, "\n#define OVL_PARAMETERS(X)"));
    for (int n = 0; n < rule->number_count; n++)
        if (!rule->numbers[n].constant)
            OVL_TRY(ovl_blob_append(source, " X(%d, %s)", n, ovl_number_c_type(&rule->numbers[n])));
    OVL_TRY(ovl_blob_append(source, "\n#define OVL_TABLES(X)"));
    for (int t = 0; t < rule->table_count; t++)
        OVL_TRY(ovl_blob_append(source, " X(%d, %s)", t, ovl_c_type(rule->tables[t].type)));
    return write_stage_lists(rule, source);
}

static ovl_status write_sides(const ovl_rule *rule, const ovl_sides *sides, ovl_blob *source) {
    for (int a = 0; a <= ovl_march_axis(rule); a++)
        OVL_TRY(ovl_blob_append(source, "%s{%d, %d}", a ? ", " : "{", sides->lo[a], sides->hi[a]));
    return ovl_blob_append(source, "}, ");
}

/* From so many before the middle one to so many after it. */
static ovl_status write_rows(const signed char rows[OVL_OFFSETS][2], int before, int after,
                             ovl_blob *source) {
    OVL_TRY(ovl_blob_append(source, "{"));
    for (int row = OVL_MOST_REACH - before; row <= OVL_MOST_REACH + after; row++)
        OVL_TRY(ovl_blob_append(source, "{%d, %d}, ", rows[row][0] - 1, rows[row][1] - 1));
    return ovl_blob_append(source, "}, ");
}

ovl_status ovl_traits_write_footprint(const ovl_rule *rule, const ovl_footprint *footprint,
                                      ovl_blob *source) {
    const ovl_sides *reach = &rule->stage_reach;
    OVL_TRY(ovl_blob_append(source, "{"));
    for (int dz = -reach->lo[2]; dz <= reach->hi[2]; dz++)
        OVL_TRY(
            write_rows(footprint->rows[OVL_MOST_REACH + dz], reach->lo[1], reach->hi[1], source));
    return ovl_blob_append(source, "}");
}

static ovl_status write_field(const ovl_rule *rule, int f, ovl_blob *source) {
    const ovl_rule_field *field = &rule->fields[f];
    OVL_TRY(ovl_blob_append(source, "{%d, %d, %d, %d, %d, %d, %d, %d, %d, ", field->role,
                            field->type, field->bytes,
                            field->role == OVL_REMEMBERS ? field->source : f, field->centring,
                            field->plane, field->interleaved ? field->components : 1, rule->last[f],
                            field->role == OVL_IS_INPUT && !field->output));
    OVL_TRY(write_sides(rule, ovl_rule_reads(rule, f), source));
    OVL_TRY(write_sides(rule, &rule->ghosts[f], source));
    OVL_TRY(write_sides(rule, &rule->needs[f], source));
    return ovl_blob_append(source, "}, ");
}

static ovl_status write_version(const ovl_rule *rule, const ovl_plane_version *version,
                                ovl_blob *source) {
    OVL_TRY(ovl_blob_append(source, "{%d, %d, %d, %d, {%d, %d}, ", version->plane, version->top,
                            version->row, version->kept, version->before[0], version->before[1]));
    OVL_TRY(write_sides(rule, &version->ghosts, source));
    OVL_TRY(write_rows(version->beside, OVL_MOST_REACH, OVL_MOST_REACH, source));
    return ovl_blob_append(source, "}, ");
}

static ovl_status write_stage(const ovl_rule *rule, const ovl_stage *stage, ovl_blob *source) {
    OVL_TRY(ovl_blob_append(source, "{%d, %d, %d, %d, %d, %d, %d, %d, %uU, ",
                            stage->usage.followed && !stage->usage.computes_addresses, stage->row,
                            stage->centring, stage->boxed, stage->first_box, stage->box_count,
                            stage->total, stage->total < 0 ? 0 : rule->operations[stage->total],
                            stage->sourced));
    OVL_TRY(write_sides(rule, &stage->later, source));
    for (int f = 0; f < rule->field_count; f++) {
        OVL_TRY(ovl_blob_append(source, "%s{%d, %d, ", f ? "" : "{", stage->in[f], stage->out[f]));
        OVL_TRY(write_sides(rule, &stage->ghosts[f], source));
        OVL_TRY(write_sides(rule, &stage->needs[f], source));
        OVL_TRY(ovl_traits_write_footprint(rule, &stage->usage.reads[f], source));
        OVL_TRY(ovl_blob_append(source, "}, "));
    }
    return ovl_blob_append(source, "}}, ");
}

static ovl_status write_tables(const ovl_rule *rule, ovl_blob *source) {
    OVL_TRY(ovl_blob_append(source, "\n#define OVL_FIELD_TRAITS {"));
    for (int f = 0; f < rule->field_count; f++)
        OVL_TRY(write_field(rule, f, source));
    OVL_TRY(ovl_blob_append(source, "}\n#define OVL_VERSION_TRAITS {"));
    for (int v = 0; v < rule->version_count; v++)
        OVL_TRY(write_version(rule, &rule->versions[v], source));
    OVL_TRY(ovl_blob_append(source, "}\n#define OVL_STAGE_TRAITS {"));
    for (int s = 0; s < rule->stage_count; s++)
        OVL_TRY(write_stage(rule, &rule->stages[s], source));
    return ovl_blob_append(source, "}\n");
}

static ovl_status write_reach(const char *prefix, const ovl_sides *reach, ovl_blob *source) {
    static const char *const names[] = {"WEST", "EAST", "NORTH", "SOUTH", "BELOW", "ABOVE"};
    for (int side = 0; side < OVL_SIDES; side++)
        OVL_TRY(ovl_blob_append(source, "%s%s%s = %d", side ? ", " : "enum { ", prefix, names[side],
                                ovl_on_side(reach, side)));
    return ovl_blob_append(source, " };\n");
}

ovl_status ovl_traits_write(const ovl_rule *rule, ovl_blob *source) {
    const bool *periodic = rule->domain.periodic;
    uint32_t sourced = 0;
    for (int s = 0; s < rule->stage_count; s++)
        sourced |= rule->stages[s].sourced;
    OVL_TRY(ovl_blob_append(
        source,
        "typedef %s real;\ntypedef %s ovl_sum;\n"
        "#define OVL_FIELD_COUNT %d\n#define OVL_STAGE_COUNT %d\n#define OVL_TOTAL_COUNT %d\n"
        "#define OVL_STAGED %d\n#define OVL_CENTRING %d\n#define OVL_WRAPS %d\n#define OVL_LAPS "
        "%d\n"
        "#define OVL_PROBED %uU\n#define OVL_SOURCED %uU\n#define OVL_MOST_REFLECTIONS %d\n",
        ovl_c_type(rule->real), ovl_c_type(ovl_rule_sum_type(rule)), rule->field_count,
        rule->stage_count, rule->total_count, rule->staged, rule->centring,
        rule->uses_position ? periodic[0] + 2 * periodic[1] + 4 * periodic[2] : 0, rule->laps,
        rule->domain.probed, sourced, rule->thin ? OVL_MOST_REACH + 1 : 1));
    OVL_TRY(ovl_blob_append(
        source,
        "enum { OVL_F64 = %d, OVL_F32 = %d, OVL_I32 = %d, OVL_U8 = %d, OVL_I64 = %d };\n"
        "enum { OVL_WALL_UNTOUCHED = %d, OVL_WALL_CONSTANT = %d, OVL_SUM = %d, OVL_MIN = %d };\n"
        "enum { OVL_BINS = %d, OVL_PLUS_BIN = %d, OVL_MINUS_BIN = %d };\n",
        OVL_F64, OVL_F32, OVL_I32, OVL_U8, OVL_I64, OVL_WALL_UNTOUCHED, OVL_WALL_CONSTANT, OVL_SUM,
        OVL_MIN, OVL_BINS, OVL_PLUS_BIN, OVL_MINUS_BIN));
    unsigned bools = 0;
    for (int f = 0; f < rule->field_count; f++)
        bools |= (unsigned)rule->fields[f].is_bool << f;
    OVL_TRY(ovl_blob_append(
        source, "#define OVL_FLUSHES %d\n#define OVL_SELECTS %d\n#define OVL_BOOLS %uU\n",
        rule->flushes, ovl_rule_selects_reads(rule), bools));
    OVL_TRY(ovl_blob_append(source, "#define OVL_GRID_AXES %d\n#define OVL_SWEPT_AXES %d\n",
                            rule->domain.axes, ovl_march_axis(rule) + 1));
    OVL_TRY(write_reach("OVL_", &rule->reach, source));
    OVL_TRY(write_reach("OVL_READ_", &rule->stage_reach, source));
    OVL_TRY(write_lists(rule, source));
    return write_tables(rule, source);
}
