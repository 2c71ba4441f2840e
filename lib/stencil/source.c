/* Puts a program together: what kernels/rule.h expects, the device's sweeps, and the user's text.
 */
#include "device/embedded.h"
#include "rule/tokens.h"
#include "stencil/rule.h"

#include <math.h>

static const char *const c_types[] = {
    [OVL_F64] = "double", [OVL_F32] = "float", [OVL_I32] = "int", [OVL_U8] = "unsigned char"};

static const char *type_of(const ovl_number *number) {
    return number->wide ? "long long"
                        : c_types[number->type == OVL_INTEGER ? OVL_I32 : number->type];
}

static ovl_status write_list(const ovl_sweep_spec *spec, const char *name, int last_duty,
                             ovl_blob *source) {
    OVL_TRY(ovl_blob_append(source, "\n#define %s(X)", name));
    for (int m = 0; m < spec->count; m++)
        if (spec->members[m].duty <= last_duty)
            OVL_TRY(ovl_blob_append(source, " X(%d, %s)", m, c_types[spec->members[m].type]));
    return OVL_OK;
}

static ovl_status write_sides(const int sides[2][2], ovl_blob *source) {
    return ovl_blob_append(source, "{{%d, %d}, {%d, %d}}, ", sides[0][0], sides[0][1], sides[1][0],
                           sides[1][1]);
}

static ovl_status write_traits(const ovl_traits *member, ovl_blob *source) {
    OVL_TRY(ovl_blob_append(source, "{%d, %d, %d, %d, %d, ", member->duty, member->type,
                            member->bytes, member->source, member->before));
    OVL_TRY(write_sides(member->reads, source));
    OVL_TRY(write_sides(member->needs, source));
    for (int row = 0; row < OVL_COUNT(member->rows); row++)
        OVL_TRY(ovl_blob_append(source, "%s{%d, %d}", row ? ", " : "{", member->rows[row][0],
                                member->rows[row][1]));
    return ovl_blob_append(source, "}}, ");
}

static ovl_status write_members(const ovl_rule *rule, ovl_blob *source) {
    const ovl_sweep_spec *spec = &rule->spec;
    OVL_TRY(write_list(spec, "OVL_MEMBERS", OVL_IS_INPUT, source));
    OVL_TRY(write_list(spec, "OVL_CHANGING", OVL_REMEMBERS, source));
    OVL_TRY(write_list(spec, "OVL_EVOLVING", OVL_EVOLVES, source));
    OVL_TRY(ovl_blob_append(source, "\n#define OVL_PARAMETERS(X)"));
    for (int n = 0; n < rule->number_count; n++)
        if (!rule->numbers[n].constant)
            OVL_TRY(ovl_blob_append(source, " X(%d, %s)", n, type_of(&rule->numbers[n])));
    OVL_TRY(ovl_blob_append(source, "\n#define OVL_TRAITS {"));
    for (int m = 0; m < spec->count; m++)
        OVL_TRY(write_traits(&spec->members[m], source));
    return ovl_blob_append(source, "}\n");
}

static ovl_status write_head(const ovl_rule *rule, ovl_blob *source) {
    const ovl_sweep_spec *spec = &rule->spec;
    OVL_TRY(ovl_blob_append(
        source,
        "typedef %s real;\ntypedef %s ovl_sum;\n#define OVL_DEPTH %d\n"
        "#define OVL_MEMBER_COUNT %d\n#define OVL_MOST_TURNS %d\n"
        "enum { OVL_WEST = %d, OVL_EAST = %d, OVL_NORTH = %d, OVL_SOUTH = %d };\n"
        "enum { OVL_F64 = %d, OVL_F32 = %d, OVL_I32 = %d };\n"
        "enum { OVL_WALL_UNTOUCHED = %d, OVL_WALL_CONSTANT = %d, OVL_WALL_COPY = %d };",
        c_types[rule->real], c_types[ovl_sweep_sum_type(spec)], spec->depth, spec->count,
        spec->thin ? OVL_MOST_REACH : 1, spec->reach[0][0], spec->reach[0][1], spec->reach[1][0],
        spec->reach[1][1], OVL_F64, OVL_F32, OVL_I32, OVL_WALL_UNTOUCHED, OVL_WALL_CONSTANT,
        OVL_WALL_COPY));
    return write_members(rule, source);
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
    for (int m = 0; m < rule->spec.count; m++) {
        const char *name = rule->names[m];
        OVL_TRY(ovl_blob_append(source, "#define %s(...) OVL_READ(%d, __VA_ARGS__)\n", name, m));
        if (rule->spec.members[m].duty == OVL_EVOLVES)
            OVL_TRY(ovl_blob_append(source,
                                    "#define %s_next (*ovl_assign_%d(ovl_here))\n"
                                    "#define %s_next_ovl_use (*ovl_use_%d(ovl_here))\n",
                                    name, m, name, m));
    }
    return OVL_OK;
}

ovl_status ovl_rule_source(const ovl_rule *rule, const ovl_sweep_ops *sweeps, ovl_blob *source) {
    OVL_TRY(write_head(rule, source));
    OVL_TRY(ovl_blob_append(source, "%s%s%s", ovl_embedded_pass_h, ovl_embedded_rule_h,
                            ovl_embedded_sweep_staged_h));
    OVL_TRY(sweeps->write(&rule->spec, source));
    OVL_TRY(
        ovl_blob_append(source, "%s%sOVL_USER_BEGIN\n", ovl_embedded_cell_h, ovl_embedded_maths_h));
    for (int n = 0; n < rule->number_count; n++)
        if (rule->numbers[n].constant)
            OVL_TRY(write_constant(&rule->numbers[n], source));
    OVL_TRY(ovl_blob_append(source, "#line 1 \"prelude\"\n%s\n\n#line 1 \"after the prelude\"\n",
                            rule->typed_prelude.data));
    OVL_TRY(write_names(rule, source));
    return ovl_blob_append(source, "{\n#line 1 \"rule\"\n%s\n\n}} OVL_USER_END\n",
                           rule->typed_text.data);
}
