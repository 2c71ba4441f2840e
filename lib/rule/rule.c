#include "rule/scan.h"

#include <stdlib.h>
#include <string.h>

/* A mirror shows a cell on one side of the wall as a ghost on the other. */
static ovl_sides needs_of(const ovl_rule *rule, int field) {
    ovl_sides needs = *ovl_rule_reads(rule, field);
    for (int side = 0, a = 0; side < 2 * rule->domain.axes; a = ++side / 2)
        if (rule->domain.walls[field][side] == OVL_WALL_MIRROR)
            needs.lo[a] = needs.hi[a] = (int)ovl_max(needs.lo[a], needs.hi[a]);
    return needs;
}

static void describe_step(ovl_rule *rule) {
    const ovl_domain *domain = &rule->domain;
    rule->usage = rule->stages->usage;
    rule->uses_position = rule->usage.uses_position;
    for (int f = 0; f < rule->field_count; f++) {
        rule->needs[f] = needs_of(rule, f);
        rule->reach = ovl_sides_max(rule->reach, &rule->needs[f]);
        rule->truncates |= rule->fields[f].role == OVL_EVOLVES && rule->fields[f].type >= OVL_I32;
    }
    bool outreaches = false;
    for (int side = 0; side < 2 * domain->axes; side++) {
        rule->reflects |= !domain->periodic[side / 2] && !ovl_rule_is_fixed(rule, side);
        outreaches |= ovl_on_side(&rule->reach, side) > domain->cells[side / 2];
    }
    rule->thin = rule->reflects && outreaches;
}

static void destroy(ovl_rule *rule) {
    ovl_blob_free(&rule->prelude);
    for (int s = 0; s < rule->stage_count; s++)
        ovl_blob_free(&rule->stages[s].code);
    free(rule);
}

ovl_status ovl_rule_describe(const ovl_rule_spec *spec, const ovl_domain *domain,
                             const ovl_rule **rule) {
    *rule = NULL;
    ovl_rule *made = calloc(1, sizeof *made);
    OVL_TRY(OVL_ALLOCATED(made));
    made->real = spec->real;
    made->field_count = spec->field_count;
    made->changing = spec->changing;
    made->number_count = spec->number_count;
    memcpy(made->fields, spec->fields, sizeof made->fields);
    memcpy(made->numbers, spec->numbers, sizeof made->numbers);
    made->domain = *domain;
    made->stage_count = 1;
    ovl_blob spelled = {0};
    ovl_status status = spec->weights ? ovl_spec_write_weights(spec, &spelled) : OVL_OK;
    const char *text = spec->weights ? spelled.data : spec->stages->text;
    if (!status)
        status = ovl_scan(spec, &text, made);
    ovl_blob_free(&spelled);
    if (status) {
        destroy(made);
        return status;
    }
    describe_step(made);
    *rule = made;
    return OVL_OK;
}

void ovl_rule_destroy(const ovl_rule *rule) {
    if (rule)
        destroy((ovl_rule *)rule);
}

ovl_status ovl_rule_blame(const ovl_rule_spec *spec, int fault) {
    if (fault < OVL_UNASSIGNED)
        return OVL_FAIL(OVL_ERR_COMPILE, "%s",
                        fault == OVL_OVERFLOWS
                            ? "a whole number in the rule outgrew 64 bits; give the numbers the "
                              "type f64, or cast them to uint64_t if it is meant to wrap"
                            : "the rule took a remainder by 0, or shifted by less than 0");
    int f = fault % OVL_MOST_FIELDS;
    const char *name = spec->fields[f].name;
    if (fault - f == OVL_PAST_REACH)
        return OVL_FAIL(OVL_ERR_COMPILE, "the rule read %s at an offset past %s", name,
                        ovl_scan_limit_name(spec));
    if (fault - f == OVL_USED_EARLY)
        return OVL_FAIL(OVL_ERR_COMPILE,
                        "the rule uses %s_next before it sets it; start with `%s_next = ...;`",
                        name, name);
    return OVL_FAIL(OVL_ERR_COMPILE, "the rule left %s_next unset in a cell; set it on every path",
                    name);
}

bool ovl_rule_is_fixed(const ovl_rule *rule, int side) {
    for (int f = 0; f < rule->field_count; f++) {
        ovl_wall wall = rule->domain.walls[f][side];
        if (wall != OVL_WALL_CONSTANT && wall != OVL_WALL_UNTOUCHED)
            return false;
    }
    return true;
}

int ovl_rule_cell_bytes(const ovl_rule *rule, int fields) {
    int bytes = 0;
    for (int f = 0; f < fields; f++)
        bytes += rule->fields[f].bytes;
    return bytes;
}

int ovl_rule_buffer_bytes(const ovl_rule *rule, int fields) {
    return ovl_rule_cell_bytes(rule, fields) +
           ovl_rule_cell_bytes(rule, (int)ovl_min(fields, rule->changing));
}

int ovl_rule_widest_bytes(const ovl_rule *rule) {
    int64_t bytes = 1;
    for (int f = 0; f < rule->field_count; f++)
        bytes = ovl_max(bytes, rule->fields[f].bytes);
    return (int)bytes;
}

int ovl_rule_farthest(const ovl_rule *rule) {
    int64_t farthest = 0;
    for (int side = 0; side < OVL_SIDES; side++)
        farthest = ovl_max(farthest, ovl_on_side(&rule->reach, side));
    return (int)farthest;
}

ovl_type ovl_rule_sum_type(const ovl_rule *rule) {
    for (int f = 0; f < rule->changing; f++)
        if (rule->fields[f].type == OVL_F64 || rule->fields[f].type == OVL_I32)
            return OVL_F64;
    return OVL_F32;
}
