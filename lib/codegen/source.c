/* Puts a program together: what kernels/common/rule.h expects, the device's kernel, and the user's
 * text. */
#include "codegen/codegen.h"
#include "kernels/embedded.h"
#include "rule/tokens.h"

#include <math.h>

static const char *const c_types[] = {
    [OVL_F64] = "double", [OVL_F32] = "float", [OVL_I32] = "int", [OVL_U8] = "unsigned char"};

static const char *type_of(const ovl_number *number) {
    return number->wide ? "long long"
                        : c_types[number->type == OVL_INTEGER ? OVL_I32 : number->type];
}

static ovl_status write_list(const ovl_rule *rule, const char *name, int last_role,
                             ovl_blob *source) {
    OVL_TRY(ovl_blob_append(source, "\n#define %s(X)", name));
    for (int f = 0; f < rule->field_count; f++)
        if (rule->fields[f].role <= last_role)
            OVL_TRY(ovl_blob_append(source, " X(%d, %s)", f, c_types[rule->fields[f].type]));
    return OVL_OK;
}

static ovl_status write_sides(const ovl_sides *sides, ovl_blob *source) {
    return ovl_blob_append(source, "{{%d, %d}, {%d, %d}}, ", sides->lo[0], sides->hi[0],
                           sides->lo[1], sides->hi[1]);
}

static ovl_status write_traits(const ovl_rule *rule, int f, ovl_blob *source) {
    const ovl_rule_field *field = &rule->fields[f];
    const ovl_footprint *reads = &rule->usage.reads[f];
    OVL_TRY(ovl_blob_append(source, "{%d, %d, %d, %d, %d, ", field->role, field->type, field->bytes,
                            field->source, ovl_rule_buffer_bytes(rule, f)));
    OVL_TRY(write_sides(&reads->reach, source));
    OVL_TRY(write_sides(&rule->needs[f], source));
    for (int dy = -OVL_MOST_REACH; dy <= OVL_MOST_REACH; dy++)
        OVL_TRY(ovl_blob_append(source, "%s{%d, %d}", dy > -OVL_MOST_REACH ? ", " : "{",
                                ovl_footprint_beside(reads, dy, dy, 0),
                                ovl_footprint_beside(reads, dy, dy, 1)));
    return ovl_blob_append(source, "}}, ");
}

static ovl_status write_fields(const ovl_rule *rule, ovl_blob *source) {
    OVL_TRY(write_list(rule, "OVL_FIELDS", OVL_IS_INPUT, source));
    OVL_TRY(write_list(rule, "OVL_CHANGING", OVL_REMEMBERS, source));
    OVL_TRY(write_list(rule, "OVL_EVOLVING", OVL_EVOLVES, source));
    OVL_TRY(ovl_blob_append(source, "\n#define OVL_PARAMETERS(X)"));
    for (int n = 0; n < rule->number_count; n++)
        if (!rule->numbers[n].constant)
            OVL_TRY(ovl_blob_append(source, " X(%d, %s)", n, type_of(&rule->numbers[n])));
    OVL_TRY(ovl_blob_append(source, "\n#define OVL_TRAITS {"));
    for (int f = 0; f < rule->field_count; f++)
        OVL_TRY(write_traits(rule, f, source));
    return ovl_blob_append(source, "}\n");
}

static ovl_status write_head(const ovl_rule *rule, ovl_blob *source) {
    const ovl_sides *reach = &rule->reach;
    OVL_TRY(ovl_blob_append(
        source,
        "typedef %s real;\ntypedef %s ovl_sum;\n"
        "#define OVL_FIELD_COUNT %d\n#define OVL_MOST_REFLECTIONS %d\n"
        "enum { OVL_WEST = %d, OVL_EAST = %d, OVL_NORTH = %d, OVL_SOUTH = %d };\n"
        "enum { OVL_F64 = %d, OVL_F32 = %d, OVL_I32 = %d };\n"
        "enum { OVL_WALL_UNTOUCHED = %d, OVL_WALL_CONSTANT = %d, OVL_WALL_COPY = %d };",
        c_types[rule->real], c_types[ovl_rule_sum_type(rule)], rule->field_count,
        rule->thin ? OVL_MOST_REACH : 1, reach->lo[0], reach->hi[0], reach->lo[1], reach->hi[1],
        OVL_F64, OVL_F32, OVL_I32, OVL_WALL_UNTOUCHED, OVL_WALL_CONSTANT, OVL_WALL_COPY));
    return write_fields(rule, source);
}

static ovl_status write_constant(const ovl_number *number, ovl_blob *source) {
    double value = number->value;
    if (number->type != OVL_F64 && number->type != OVL_F32) /* the least i32 is no literal */
        return ovl_blob_append(source, "#define %s (%lld - %d)\n", number->name,
                               (long long)value + (value < 0), value < 0);
    return ovl_blob_append(source, "#define %s ((%s)%s)\n", number->name, c_types[number->type],
                           isfinite(value) ? ovl_literal_of(value).text
                           : isnan(value)  ? "NAN"
                           : value < 0     ? "-INFINITY"
                                           : "INFINITY");
}

/* These come after the prelude, whose functions may then use the same words. */
static ovl_status write_names(const ovl_rule *rule, ovl_blob *source) {
    OVL_TRY(ovl_blob_append(
        source, "OVL_INLINE void ovl_text(ovl_cell *ovl_here) {\nOVL_PLACE(ovl_here)\n"));
    for (int n = 0; n < rule->number_count; n++) {
        const ovl_number *number = &rule->numbers[n];
        if (!number->constant)
            OVL_TRY(ovl_blob_append(source, "const %s %s = ovl_here->ovl_pass->ovl_number_%d;\n",
                                    type_of(number), number->name, n));
    }
    for (int f = 0; f < rule->field_count; f++) {
        const char *name = rule->fields[f].name;
        OVL_TRY(ovl_blob_append(source, "#define %s(...) OVL_READ(%d, __VA_ARGS__)\n", name, f));
        if (rule->fields[f].role == OVL_EVOLVES)
            OVL_TRY(ovl_blob_append(source,
                                    "#define %s_next (*ovl_assign_%d(ovl_here))\n"
                                    "#define %s_next_ovl_use (*ovl_use_%d(ovl_here))\n",
                                    name, f, name, f));
    }
    return OVL_OK;
}

ovl_status ovl_source_write(const ovl_codegen *codegen, const ovl_rule *rule,
                            const ovl_sweep_config *config, int program, ovl_blob *source) {
    OVL_TRY(write_head(rule, source));
    OVL_TRY(ovl_blob_append(source, "%s", ovl_embedded_rule));
    OVL_TRY(codegen->write(rule, config, program, source));
    OVL_TRY(ovl_blob_append(source, "%sOVL_USER_BEGIN\n", ovl_embedded_cell));
    for (int n = 0; n < rule->number_count; n++)
        if (rule->numbers[n].constant)
            OVL_TRY(write_constant(&rule->numbers[n], source));
    OVL_TRY(ovl_blob_append(source, "#line 1 \"prelude\"\n%s\n\n#line 1 \"after the prelude\"\n",
                            rule->prelude.data));
    OVL_TRY(write_names(rule, source));
    return ovl_blob_append(source, "{\n#line 1 \"rule\"\n%s\n\n}} OVL_USER_END\n",
                           rule->stages->code.data);
}
