/* The names that a rule is given: its fields and its numbers. */
#include "core/arithmetic.h"
#include "grid/storage.h"
#include "kernels/embedded.h"
#include "rule/spec.h"
#include "rule/tokens.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool ovl_name_is_maths(const char *name, int length) {
    char macro[sizeof(ovl_name) + 16];
    snprintf(macro, sizeof macro, "#define %.*s(", length, name);
    return strstr(ovl_embedded_cell, macro);
}

int ovl_spec_axis_named(const ovl_rule_spec *spec, ovl_token word, const char *prefix) {
    for (int a = 0; a < spec->axes; a++)
        if (ovl_token_is(word, prefix, (char[]){(char)('x' + a), 0}))
            return a;
    return -1;
}

static bool is_reserved(const ovl_rule_spec *spec, const char *name) {
    static const char words[] =
        " real step int8_t uint8_t int16_t uint16_t int32_t uint32_t int64_t uint64_t "
        "auto break case char const continue default defined do double else enum extern float for "
        "goto if inline int long register return short signed sizeof static struct switch typedef "
        "union unsigned void volatile while constexpr decltype ";
    char word[sizeof(ovl_name) + 16], macro[sizeof word];
    snprintf(word, sizeof word, " %s ", name);
    snprintf(macro, sizeof macro, "#define %s ", name);
    ovl_token token = ovl_token_at(name);
    return ovl_spec_axis_named(spec, token, "") >= 0 ||
           ovl_spec_axis_named(spec, token, "n") >= 0 || strstr(words, word) ||
           ovl_name_is_maths(name, (int)strlen(name)) || strstr(ovl_embedded_cell, macro);
}

static bool is_next_of(const char *name, const char *evolving) {
    return ovl_token_is((ovl_token){name, name + strlen(name)}, evolving, "_next");
}

static bool clashes(const char *name, int role, const char *other, int other_role) {
    return strcmp(name, other) == 0 ||
           (ovl_role_is_output(other_role) && is_next_of(name, other)) ||
           (ovl_role_is_output(role) && is_next_of(other, name));
}

static ovl_status check_free(const ovl_rule_spec *spec, const char *name, int role) {
    for (int f = 0; f < spec->field_count; f++)
        OVL_REQUIRE(!clashes(name, role, spec->fields[f].name, spec->fields[f].role),
                    "the name %s is taken already, by the field %s", name, spec->fields[f].name);
    for (int n = 0; n < spec->number_count; n++)
        OVL_REQUIRE(!clashes(name, role, spec->numbers[n].name, OVL_IS_INPUT),
                    "the name %s is taken already, by the number %s", name, spec->numbers[n].name);
    for (int t = 0; t < spec->table_count; t++)
        OVL_REQUIRE(!clashes(name, role, spec->tables[t].name, OVL_IS_INPUT),
                    "the name %s is taken already, by the table %s", name, spec->tables[t].name);
    return OVL_OK;
}

static bool is_identifier(const char *name) {
    ovl_token token = ovl_token_at(name);
    return token.start == name && ovl_token_is_word(token) && !*token.end &&
           token.end - name <= OVL_LONGEST_NAME && *name != '_' && strncmp(name, "ovl_", 4) != 0 &&
           strncmp(name, "OVL_", 4) != 0;
}

bool ovl_name_is_free(const char *name, int axes) {
    return is_identifier(name) && !is_reserved(&(ovl_rule_spec){.axes = axes}, name);
}

static ovl_status check_name(const ovl_rule_spec *spec, const char *name, int role) {
    OVL_NOT_NULL(name);
    OVL_REQUIRE(is_identifier(name),
                "`name` is '%.*s', but must be a C identifier of at most %d characters that does "
                "not start with "
                "ovl_, OVL_ or _",
                2 * OVL_LONGEST_NAME, name, OVL_LONGEST_NAME);
    OVL_REQUIRE(!is_reserved(spec, name), "`name` is %s, which has a meaning in every rule", name);
    return check_free(spec, name, role);
}

static int find(const ovl_rule_spec *spec, const char *name, int role) {
    for (int f = 0; f < spec->field_count; f++)
        if (spec->fields[f].role == role && strcmp(spec->fields[f].name, name) == 0)
            return f;
    return -1;
}

ovl_status ovl_spec_find_field(const ovl_rule_spec *spec, const char *name, int role, int *field) {
    OVL_NOT_NULL(name);
    *field = find(spec, name, role);
    OVL_REQUIRE(*field >= 0, "`name` is %.*s, which is not %s of this stencil", OVL_LONGEST_NAME,
                name, role == OVL_EVOLVES ? "an evolving field" : "a temporary");
    return OVL_OK;
}

ovl_status ovl_spec_find_plane(const ovl_rule_spec *spec, const char *name, int *field,
                               int *component) {
    OVL_NOT_NULL(name);
    ovl_name stem;
    size_t length = strcspn(name, "[");
    snprintf(stem, sizeof stem, "%.*s", (int)ovl_min((int64_t)length, sizeof stem), name);
    OVL_TRY(ovl_spec_find_field(spec, stem, OVL_EVOLVES, field));
    int components = spec->fields[*field].components;
    *component = 0;
    if (components == 1) {
        OVL_REQUIRE(!name[length], "%s has one component, so name it without brackets", stem);
        return OVL_OK;
    }
    char *end = NULL;
    long index = name[length] ? strtol(name + length + 1, &end, 10) : -1;
    OVL_REQUIRE(index >= 0 && index < components && end > name + length + 1 && !strcmp(end, "]"),
                "`name` must be one of the components, from %s[0] to %s[%d]", stem, stem,
                components - 1);
    *component = (int)index;
    return OVL_OK;
}

ovl_status ovl_spec_check_room(const ovl_rule_spec *spec, int components) {
    OVL_REQUIRE(components <= OVL_MOST_FIELDS - spec->plane_count,
                "a step has at most %d fields, temporaries and totals, counting each component; "
                "it has %d, and this adds %d",
                OVL_MOST_FIELDS, spec->plane_count, components);
    return OVL_OK;
}

ovl_status ovl_spec_check_field(const ovl_rule_spec *spec, const char *name,
                                const ovl_rule_field *field) {
    OVL_TRY(ovl_spec_check_room(spec, field->components));
    OVL_REQUIRE(field->type != OVL_BYTES, "`field` holds no numbers, so a rule cannot read it");
    if (field->role != OVL_REMEMBERS)
        return check_name(spec, name, field->role);
    int source;
    OVL_TRY(ovl_spec_find_field(spec, name, OVL_EVOLVES, &source));
    const ovl_rule_field *theirs = &spec->fields[source];
    OVL_REQUIRE(field->type == theirs->type, "`field` is %s, but %s is %s",
                ovl_type_name(field->type), name, ovl_type_name(theirs->type));
    OVL_REQUIRE(field->components == theirs->components && field->centring == theirs->centring,
                "`field` must have the components and the centring of %s", name);
    ovl_name previous;
    snprintf(previous, sizeof previous, "%s_prev", name);
    return check_free(spec, previous, field->role);
}

int ovl_spec_add_field(ovl_rule_spec *spec, const char *name, ovl_rule_field field) {
    bool remembers = field.role == OVL_REMEMBERS, stored = field.role != OVL_IS_TEMPORARY;
    snprintf(field.name, sizeof field.name, "%s%s", name, remembers ? "_prev" : "");
    field.output = ovl_role_is_output(field.role);
    field.bytes = ovl_type_bytes(field.type);
    field.components = (int)ovl_max(field.components, 1);
    field.source = remembers ? find(spec, name, OVL_EVOLVES) : 0;
    int added = !stored                      ? spec->field_count
                : field.role == OVL_IS_INPUT ? spec->stored
                                             : spec->changing++;
    spec->stored += stored;
    memmove(spec->fields + added + 1, spec->fields + added,
            (spec->field_count++ - added) * sizeof field);
    spec->fields[added] = field;
    spec->plane_count = 0;
    for (int f = 0; f < spec->field_count; f++) {
        spec->fields[f].plane = spec->plane_count;
        spec->plane_count += spec->fields[f].components;
    }
    return added;
}

ovl_status ovl_spec_check_table(const ovl_rule_spec *spec, const char *name, ovl_type type) {
    OVL_REQUIRE(spec->table_count < OVL_MOST_TABLES, "a rule has at most %d tables",
                OVL_MOST_TABLES);
    OVL_REQUIRE(ovl_type_has_numbers(type),
                "`type` must be OVL_F64, OVL_F32, OVL_I64, OVL_I32 or OVL_U8");
    return check_name(spec, name, OVL_IS_INPUT);
}

const char *ovl_number_type_name(ovl_type type) {
    return type == OVL_INTEGER ? "an integer" : ovl_type_name(type);
}

ovl_status ovl_number_set(ovl_number *number, double value) {
    bool wide = number->wide || number->type == OVL_I64;
    double most = wide ? 0x1p53 - 1 : number->type == OVL_U8 ? UINT8_MAX : INT32_MAX;
    double least = number->type == OVL_U8 ? 0 : -most - (number->type == OVL_I32);
    OVL_REQUIRE(ovl_type_is_floating(number->type) || ovl_is_whole(value, least, most),
                "`value` is %g, but %s is %s and takes whole numbers from %.0f to %.0f%s", value,
                number->name, ovl_number_type_name(number->type), least, most,
                number->type == OVL_INTEGER ? "; make it a float when the stencil is created" : "");
    OVL_REQUIRE(
        number->type != OVL_F32 || ovl_f32_holds(value),
        "`value` is %g, but %s is f32, in which that is %s; scale the problem, or make it f64",
        value, number->name, fabs(value) < 1 ? "0" : "infinite");
    number->value = number->type == OVL_F32 ? (float)value : value;
    return OVL_OK;
}

ovl_status ovl_spec_make_number(const ovl_rule_spec *spec, const char *name, ovl_type type,
                                double value, ovl_number *number) {
    OVL_REQUIRE(spec->number_count < OVL_MOST_NUMBERS,
                "a rule has at most %d constants, parameters and totals", OVL_MOST_NUMBERS);
    OVL_REQUIRE(ovl_type_has_numbers(type) || type == OVL_INTEGER,
                "`type` must be OVL_F64, OVL_F32, OVL_I64, OVL_I32, OVL_U8 or OVL_INTEGER");
    OVL_TRY(check_name(spec, name, OVL_IS_INPUT));
    *number = (ovl_number){.type = type, .wide = type == OVL_INTEGER && fabs(value) > INT32_MAX};
    snprintf(number->name, sizeof number->name, "%s", name);
    return ovl_number_set(number, value);
}

ovl_status ovl_spec_set_parameter(ovl_rule_spec *spec, const char *name, double value) {
    OVL_NOT_NULL(name);
    for (ovl_number *number = spec->numbers; number < spec->numbers + spec->number_count;
         number++) {
        if (strcmp(number->name, name) != 0 || number->total)
            continue;
        OVL_REQUIRE(!number->constant, "%s is a constant; make it a parameter to change it", name);
        return ovl_number_set(number, value);
    }
    return OVL_FAIL(OVL_ERR_ARGUMENT, "`name` is %.*s, which is not a parameter of this stencil",
                    OVL_LONGEST_NAME, name);
}
