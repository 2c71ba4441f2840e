/* The names that a rule is given: its members and its numbers. */
#include "core/arithmetic.h"
#include "device/embedded.h"
#include "rule/tokens.h"
#include "stencil/rule.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool is_reserved(const char *name) {
    static const char words[] =
        " real x y nx ny step int8_t uint8_t int16_t uint16_t int32_t uint32_t int64_t uint64_t "
        "auto break case char const continue default defined do double else enum extern float for "
        "goto if inline int long register return short signed sizeof static struct switch typedef "
        "union unsigned void volatile while constexpr decltype ";
    char word[sizeof(ovl_name) + 16], function[sizeof word], macro[sizeof word];
    snprintf(word, sizeof word, " %s ", name);
    snprintf(function, sizeof function, "#define %s(", name);
    snprintf(macro, sizeof macro, "#define %s ", name);
    return strstr(words, word) || strstr(ovl_embedded_maths_h, function) ||
           strstr(ovl_embedded_maths_h, macro);
}

static bool is_next_of(const char *name, const char *evolving) {
    return ovl_token_is((ovl_token){name, name + strlen(name)}, evolving, "_next");
}

static bool clashes(const char *name, int duty, const char *other, int other_duty) {
    return strcmp(name, other) == 0 || (other_duty == OVL_EVOLVES && is_next_of(name, other)) ||
           (duty == OVL_EVOLVES && is_next_of(other, name));
}

static ovl_status check_free(const ovl_rule *rule, const char *name, int duty) {
    for (int m = 0; m < rule->spec.count; m++)
        OVL_REQUIRE(!clashes(name, duty, rule->names[m], rule->spec.members[m].duty),
                    "the name %s is taken already, by the field %s", name, rule->names[m]);
    for (int n = 0; n < rule->number_count; n++)
        OVL_REQUIRE(!clashes(name, duty, rule->numbers[n].name, OVL_IS_INPUT),
                    "the name %s is taken already, by the number %s", name, rule->numbers[n].name);
    return OVL_OK;
}

static ovl_status check_name(const ovl_rule *rule, const char *name, int duty) {
    OVL_NOT_NULL(name);
    ovl_token token = ovl_token_at(name);
    OVL_REQUIRE(token.start == name && ovl_token_is_word(token) && !*token.end &&
                    token.end - name <= OVL_LONGEST_NAME && *name != '_' &&
                    strncmp(name, "ovl_", 4) != 0 && strncmp(name, "OVL_", 4) != 0,
                "`name` must be a C identifier of at most %d characters that does not start with "
                "ovl_, OVL_ or _",
                OVL_LONGEST_NAME);
    OVL_REQUIRE(!is_reserved(name), "`name` is %s, which has a meaning in every rule", name);
    return check_free(rule, name, duty);
}

static int find_evolving(const ovl_rule *rule, const char *name) {
    for (int m = 0; m < rule->spec.count; m++)
        if (rule->spec.members[m].duty == OVL_EVOLVES && strcmp(rule->names[m], name) == 0)
            return m;
    return -1;
}

ovl_status ovl_rule_find_evolving(const ovl_rule *rule, const char *name, int *member) {
    OVL_NOT_NULL(name);
    *member = find_evolving(rule, name);
    OVL_REQUIRE(*member >= 0, "`name` is %.*s, which is not an evolving field of this stencil",
                OVL_LONGEST_NAME, name);
    return OVL_OK;
}

ovl_status ovl_rule_check_member(const ovl_rule *rule, const char *name, int duty, ovl_type type) {
    OVL_REQUIRE(rule->spec.count < OVL_MOST_MEMBERS, "a rule has at most %d fields",
                OVL_MOST_MEMBERS);
    OVL_REQUIRE(type != OVL_BYTES, "`field` holds no numbers, so a rule cannot read it");
    if (duty != OVL_REMEMBERS)
        return check_name(rule, name, duty);
    int source;
    OVL_TRY(ovl_rule_find_evolving(rule, name, &source));
    ovl_type theirs = rule->spec.members[source].type;
    OVL_REQUIRE(type == theirs, "`field` is %s, but %s is %s", ovl_type_name(type), name,
                ovl_type_name(theirs));
    ovl_name previous;
    snprintf(previous, sizeof previous, "%s_prev", name);
    return check_free(rule, previous, duty);
}

int ovl_rule_add_member(ovl_rule *rule, const char *name, int duty, ovl_type type) {
    ovl_sweep_spec *spec = &rule->spec;
    int m = spec->count++;
    for (; duty != OVL_IS_INPUT && m > spec->changing; m--) {
        spec->members[m] = spec->members[m - 1];
        memcpy(rule->names[m], rule->names[m - 1], sizeof(ovl_name));
    }
    spec->changing += duty != OVL_IS_INPUT;
    bool remembers = duty == OVL_REMEMBERS;
    snprintf(rule->names[m], sizeof(ovl_name), "%s%s", name, remembers ? "_prev" : "");
    spec->members[m] = (ovl_traits){duty, type, ovl_type_bytes(type),
                                    .source = remembers ? find_evolving(rule, name) : 0};
    for (int other = 0; other < spec->count; other++)
        spec->members[other].before = ovl_sweep_cell_bytes(spec, other);
    return m;
}

const char *ovl_number_type_name(ovl_type type) {
    return type == OVL_INTEGER ? "an integer" : ovl_type_name(type);
}

static ovl_status give_value(ovl_number *number, double value) {
    double most = number->wide ? 0x1p53 - 1 : number->type == OVL_U8 ? UINT8_MAX : INT32_MAX;
    double least = number->type == OVL_U8 ? 0 : -most - (number->type == OVL_I32);
    OVL_REQUIRE(number->type == OVL_F64 || number->type == OVL_F32 ||
                    (value == floor(value) && value >= least && value <= most),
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

ovl_status ovl_rule_make_number(const ovl_rule *rule, const char *name, ovl_type type, double value,
                                ovl_number *number) {
    OVL_REQUIRE(rule->number_count < OVL_MOST_NUMBERS,
                "a rule has at most %d constants and parameters", OVL_MOST_NUMBERS);
    OVL_REQUIRE((unsigned)type < OVL_BYTES || type == OVL_INTEGER,
                "`type` must be OVL_F64, OVL_F32, OVL_I32, OVL_U8 or OVL_INTEGER");
    OVL_TRY(check_name(rule, name, OVL_IS_INPUT));
    *number = (ovl_number){.type = type, .wide = type == OVL_INTEGER && fabs(value) > INT32_MAX};
    snprintf(number->name, sizeof number->name, "%s", name);
    return give_value(number, value);
}

ovl_status ovl_rule_set_parameter(ovl_rule *rule, const char *name, double value) {
    OVL_NOT_NULL(name);
    for (ovl_number *number = rule->numbers; number < rule->numbers + rule->number_count;
         number++) {
        if (strcmp(number->name, name) != 0)
            continue;
        OVL_REQUIRE(!number->constant, "%s is a constant; make it a parameter to change it", name);
        return give_value(number, value);
    }
    return OVL_FAIL(OVL_ERR_ARGUMENT, "`name` is %.*s, which is not a parameter of this stencil",
                    OVL_LONGEST_NAME, name);
}
