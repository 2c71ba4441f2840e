/* Puts a program together: what kernels/common/rule.h expects, the device's kernel, and the user's
 * text. */
#include "codegen/codegen.h"
#include "kernels/embedded.h"
#include "rule/tokens.h"

#include <math.h>
#include <string.h>

static ovl_status write_constant(const ovl_number *number, ovl_blob *source) {
    double value = number->value;
    if (!ovl_type_is_floating(number->type)) /* the least i32 is no literal */
        return ovl_blob_append(source, "#define %s (%lld%s - %d)\n", number->name,
                               (long long)value + (value < 0), number->type == OVL_I64 ? "LL" : "",
                               value < 0);
    return ovl_blob_append(source, "#define %s ((%s)%s)\n", number->name, ovl_c_type(number->type),
                           isfinite(value) ? ovl_literal_of(value).text
                           : isnan(value)  ? "NAN"
                           : value < 0     ? "-INFINITY"
                                           : "INFINITY");
}

static ovl_status write_field_names(const ovl_rule_field *field, int f, ovl_blob *source) {
    bool indexed = field->components > 1;
    const char *name = field->name, *index = indexed ? "(c) | 0" : "0", *of = indexed ? "(c)" : "";
    int stem = (int)strcspn(name, "[");
    OVL_TRY(ovl_blob_append(source, "#define %.*s(...) OVL_READ(%d, %s__VA_ARGS__)\n", stem, name,
                            f, indexed ? "" : "0, "));
    if (!field->output)
        return OVL_OK;
    return ovl_blob_append(source,
                           "#define %.*s_next%s (*ovl_assign_%d(ovl_here, %s))\n"
                           "#define %.*s_next_ovl_use%s (*ovl_use_%d(ovl_here, %s))\n",
                           stem, name, of, f, index, stem, name, of, f, index);
}

/* These come after the prelude, whose functions may then use the same words. */
static ovl_status write_names(const ovl_rule *rule, ovl_blob *source) {
    for (int f = 0; f < rule->field_count; f += rule->fields[f].components)
        OVL_TRY(write_field_names(&rule->fields[f], f, source));
    static const char *const suffixes[] = {"", "_ovl_x", "_ovl_y", "_ovl_z"};
    for (int t = 0; t < rule->table_count; t++)
        for (int axis = OVL_NONE; axis < rule->domain.axes; axis++)
            OVL_TRY(ovl_blob_append(source,
                                    "#define %s%s(i) ovl_element_%d(ovl_here, (i) | 0, %d)\n",
                                    rule->tables[t].name, suffixes[axis + 1], t, axis));
    return OVL_OK;
}

/* A part of a step has all its texts, for their macros, and calls only those of its own stages. */
static ovl_status write_head(const ovl_rule *rule, int number, ovl_blob *source) {
    int s = rule->stage_count - 1;
    while (s >= 0 && rule->stages[s].number != number)
        s--;
    if (s >= 0 && rule->stages[s].dropped)
        return ovl_blob_append(
            source,
            "#line 1 \"before a stage\"\n"
            "OVL_INLINE void ovl_divided_%d(ovl_cell *ovl_here, int OVL_STAGE) {\n"
            "OVL_PLACE(ovl_here)\n",
            number);
    return ovl_blob_append(source,
                           "#line 1 \"before a stage\"\n"
                           "OVL_INLINE void ovl_text_%d(ovl_cell *ovl_here) {\n"
                           "enum { OVL_STAGE = %d }; OVL_PLACE(ovl_here)\n",
                           s < 0 ? OVL_ALL_STAGES + number : s, s < 0 ? 0 : s);
}

static ovl_status write_text(const ovl_rule *rule, int number, ovl_blob *source) {
    OVL_TRY(write_head(rule, number, source));
    for (int n = 0; n < rule->number_count; n++) {
        const ovl_number *it = &rule->numbers[n];
        if (!it->constant)
            OVL_TRY(ovl_blob_append(source, "const %s %s = ovl_here->ovl_pass->ovl_number_%d;\n",
                                    ovl_number_c_type(it), it->name, n));
    }
    return ovl_blob_append(source, "{\n#line 1 \"%s\"\n%s\n\n}}\n", rule->texts[number].name,
                           rule->texts[number].code.data);
}

/* For the stages that have no text, or share one. */
static ovl_status write_call(const ovl_stage *stage, int s, ovl_blob *source) {
    if (stage->number == OVL_NONE)
        return ovl_blob_append(source, "OVL_INLINE void ovl_text_%d(ovl_cell *ovl_here) {}\n", s);
    if (!stage->dropped)
        return OVL_OK;
    return ovl_blob_append(source,
                           "OVL_INLINE void ovl_text_%d(ovl_cell *ovl_here) {\n"
                           "ovl_drop(ovl_here, %uU, %uU); ovl_divided_%d(ovl_here, %d);\n}\n",
                           s, stage->dropped, stage->checked_tables, stage->number, s);
}

ovl_status ovl_source_write(const ovl_codegen *codegen, const ovl_rule *rule,
                            const ovl_sweep_config *config, int program, ovl_blob *source) {
    OVL_TRY(ovl_traits_write(rule, source));
    OVL_TRY(ovl_blob_append(source, "%s", ovl_embedded_rule));
    OVL_TRY(codegen->write(rule, config, program, source));
    OVL_TRY(ovl_blob_append(source, "%sOVL_USER_BEGIN\n", ovl_embedded_cell));
    for (int n = 0; n < rule->number_count; n++)
        if (rule->numbers[n].constant)
            OVL_TRY(write_constant(&rule->numbers[n], source));
    OVL_TRY(ovl_blob_append(source, "#line 1 \"prelude\"\n%s\n\n#line 1 \"after the prelude\"\n",
                            rule->prelude.data));
    OVL_TRY(write_names(rule, source));
    for (int s = 0; s < rule->text_count; s++)
        OVL_TRY(write_text(rule, s, source));
    for (int s = 0; s < rule->stage_count; s++)
        OVL_TRY(write_call(&rule->stages[s], s, source));
    return ovl_blob_append(source, "OVL_USER_END\n");
}
