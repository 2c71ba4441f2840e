#include "rule/scan.h"
#include "rule/trace.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void list_planes(const ovl_rule_spec *spec, ovl_rule *rule) {
    for (const ovl_rule_field *field = spec->fields; field < spec->fields + spec->field_count;
         field++)
        for (int c = 0; c < field->components; c++) {
            ovl_rule_field *plane = &rule->fields[rule->field_count++];
            *plane = *field;
            plane->source = spec->fields[field->source].plane + c;
            size_t length = strlen(plane->name);
            if (field->components > 1)
                snprintf(plane->name + length, sizeof plane->name - length, "[%d]", c);
            rule->truncates |=
                ovl_role_is_output(field->role) && !ovl_type_is_floating(field->type);
        }
}

static void copy_names(const ovl_rule_spec *spec, ovl_rule *rule) {
    rule->real = spec->real;
    rule->flushes = spec->flushes;
    rule->number_count = spec->number_count;
    memcpy(rule->numbers, spec->numbers, sizeof rule->numbers);
    rule->table_count = spec->table_count;
    memcpy(rule->tables, spec->tables, sizeof rule->tables);
    rule->total_count = spec->total_count;
    for (int t = 0; t < spec->total_count; t++)
        rule->operations[t] = spec->totals[t].operation;
    list_planes(spec, rule);
}

static ovl_status scan(const ovl_rule_spec *spec, ovl_rule *rule) {
    const char *texts[OVL_ALL_STAGES];
    ovl_blob spelled = {0};
    OVL_REQUIRE(spec->stage_count, "the stencil has no `rule`, no `weights` and no stage");
    ovl_status status = spec->weights ? ovl_spec_write_weights(spec, &spelled) : OVL_OK;
    for (int s = 0; s < spec->stage_count; s++)
        texts[rule->stage_count++] = spec->stages[s].text ? spec->stages[s].text : spelled.data;
    for (int t = 0; t < spec->total_count; t++)
        texts[rule->stage_count++] = spec->totals[t].text;
    rule->text_count = rule->stage_count;
    if (!status)
        status = ovl_scan(spec, texts, rule);
    for (int s = 0; s < rule->text_count; s++) {
        rule->texts[s].code = rule->stages[s].code;
        rule->stages[s].code = (ovl_blob){0};
    }
    ovl_blob_free(&spelled);
    return status;
}

/* Stages with the same boxes share them, so that kernels test those once. */
static int first_box_of(const ovl_rule_spec *spec, const ovl_stage_spec *stage) {
    const ovl_stage_spec *same = spec->stages;
    while (same->box_count != stage->box_count ||
           memcmp(spec->boxes + same->first_box, spec->boxes + stage->first_box,
                  stage->box_count * sizeof *spec->boxes) != 0)
        same++;
    return same->first_box;
}

static void name_stages(const ovl_rule_spec *spec, ovl_rule *rule) {
    for (int s = 0; s < rule->stage_count; s++) {
        ovl_stage *stage = &rule->stages[s];
        char *name = rule->texts[s].name;
        stage->number = s;
        stage->total = s < spec->stage_count ? OVL_NONE : s - spec->stage_count;
        if (stage->total != OVL_NONE) {
            memcpy(name, spec->numbers[spec->totals[stage->total].number].name, sizeof(ovl_name));
        } else {
            snprintf(name, sizeof(ovl_name), spec->stage_count > 1 ? "stage %d" : "rule", s + 1);
            stage->first_box = first_box_of(spec, &spec->stages[s]);
            stage->boxed = (stage->box_count = spec->stages[s].box_count);
        }
        stage->centring = ovl_rule_centring(rule, stage->usage.writes);
        for (int t = 0; t < spec->total_count; t++)
            rule->fed |= (uint32_t)(stage->usage.numbers >> spec->totals[t].number & 1) << t;
    }
}

/* Where the text could not be followed, a read may be a guess. The run then finds a real one. */
static ovl_status check_order(const ovl_rule_spec *spec, ovl_rule *rule) {
    uint32_t assigned = 0;
    for (ovl_stage *stage = rule->stages; stage < rule->stages + rule->stage_count; stage++) {
        const char *total = stage->total == OVL_NONE ? NULL : rule->texts[stage->number].name;
        for (int t = 0; total && stage->usage.followed && t < spec->total_count; t++)
            if (stage->usage.numbers >> spec->totals[t].number & 1)
                return OVL_FAIL(OVL_ERR_COMPILE,
                                "the total %s reads the total %s; use that in a stage instead",
                                total, spec->numbers[spec->totals[t].number].name);
        for (int f = 0; f < rule->field_count; f++) {
            ovl_footprint *reads = &stage->usage.reads[f];
            const char *name = rule->fields[f].name;
            if (ovl_rule_stores(rule, f) || (!total && assigned >> f & 1) ||
                ovl_footprint_is_empty(reads))
                continue;
            if (!stage->usage.followed)
                *reads = (ovl_footprint){0};
            else if (total)
                return OVL_FAIL(OVL_ERR_COMPILE,
                                "the total %s reads the temporary %s, which lives only within a "
                                "step; write out its formula there, or make it an evolving field",
                                total, name);
            else if (stage->usage.writes >> f & 1)
                return OVL_FAIL(OVL_ERR_COMPILE,
                                "%s reads the temporary %s, which it is the first to set; read it "
                                "in a later stage, or make it an evolving field to keep it from "
                                "one step to the next",
                                ovl_spec_subject(spec, stage->number).text, name);
            else
                return OVL_FAIL(OVL_ERR_COMPILE,
                                "stage %d reads the temporary %s before any stage has set it; put "
                                "its stage first, or make it an evolving field to keep it from "
                                "one step to the next",
                                stage->number + 1, name);
        }
        assigned |= stage->usage.writes;
    }
    return OVL_OK;
}

static ovl_status place_sources(const ovl_rule_spec *spec, ovl_rule *rule, int f) {
    int64_t asked = rule->domain.source_stages[f], found = 0;
    for (int s = 1; s <= spec->stage_count; s++)
        if (rule->stages[s - 1].usage.writes >> f & 1 && (!asked || s == asked))
            found = s;
    OVL_REQUIRE(found, "the sources of %s must follow a stage that assigns it, but %s",
                rule->fields[f].name, asked ? "their `stage` does not" : "none does");
    rule->stages[found - 1].sourced |= 1U << f;
    return OVL_OK;
}

static ovl_status describe(const ovl_rule_spec *spec, ovl_rule *rule) {
    copy_names(spec, rule);
    OVL_TRY(scan(spec, rule));
    name_stages(spec, rule);
    OVL_TRY(check_order(spec, rule));
    for (int f = 0; f < rule->field_count; f++)
        if (rule->domain.sourced >> f & 1)
            OVL_TRY(place_sources(spec, rule, f));
    OVL_TRY(ovl_divide_stages(rule));
    ovl_unread_walls_close(spec, rule);
    ovl_profiles_measure(spec, rule);
    OVL_TRY(ovl_parts_make(spec, rule));
    OVL_REQUIRE(ovl_rule_farthest(rule) <= OVL_MOST_STEP_REACH,
                "the stages together read %d cells away, and a step may read %d; divide them "
                "among several stencils",
                ovl_rule_farthest(rule), OVL_MOST_STEP_REACH);
    return OVL_OK;
}

ovl_status ovl_rule_describe(const ovl_rule_spec *spec, const ovl_domain *domain,
                             const ovl_rule **rule) {
    *rule = NULL;
    ovl_rule *made = calloc(1, sizeof *made);
    OVL_TRY(OVL_ALLOCATED(made));
    made->domain = *domain;
    ovl_status status = describe(spec, made);
    if (status)
        ovl_rule_destroy(made);
    else
        *rule = made;
    return status;
}

static void free_texts(ovl_rule *rule) {
    ovl_blob_free(&rule->prelude);
    for (int s = 0; s < rule->text_count; s++) {
        ovl_blob_free(&rule->texts[s].code);
        ovl_trace_free(rule->texts[s].trace);
    }
}

void ovl_rule_destroy(const ovl_rule *rule) {
    ovl_rule *whole = (ovl_rule *)rule;
    if (!whole)
        return;
    free_texts(whole);
    free((void *)whole->outside);
    free((void *)whole->totals);
    free(whole);
}

/* The stage that assigns a plane, if only one does. */
static ovl_subject assigner_of(const ovl_rule_spec *spec, const ovl_rule *rule, int f) {
    ovl_subject subject = {"the rule"};
    for (int s = 0, found = 0; s < rule->stage_count; s++)
        if (rule->stages[s].usage.writes >> f & 1)
            subject =
                found++ ? (ovl_subject){"a stage"} : ovl_spec_subject(spec, rule->stages[s].number);
    return subject;
}

ovl_status ovl_rule_blame(const ovl_rule_spec *spec, const ovl_rule *rule, int fault) {
    if (fault < OVL_UNASSIGNED)
        return OVL_FAIL(OVL_ERR_COMPILE, "%s",
                        fault == OVL_OVERFLOWS
                            ? "a whole number in the rule outgrew 64 bits; give the numbers the "
                              "type f64, or cast them to uint64_t if it is meant to wrap"
                            : "the rule took a remainder by 0, or shifted by less than 0");
    int f = fault % OVL_MOST_FIELDS, kind = fault - f;
    if (kind == OVL_PAST_TABLE)
        return OVL_FAIL(OVL_ERR_COMPILE,
                        "the rule read the table %s at an index out of its range; a table "
                        "starts at 0 and `step` at 1, and faces have one more index than cells",
                        rule->tables[f].name);
    const char *name = rule->fields[f].name;
    int stem = (int)strcspn(name, "[");
    if (kind == OVL_PAST_COMPONENTS)
        return OVL_FAIL(OVL_ERR_COMPILE, "the rule used a component of %.*s that is not 0 to %d",
                        stem, name, rule->fields[f].components - 1);
    if (kind == OVL_PAST_REACH)
        return OVL_FAIL(OVL_ERR_COMPILE, "the rule read %s at an offset past %s%s", name,
                        ovl_scan_limit_name(spec),
                        ovl_rule_stores(rule, f) ? "" : ", or before the stage that sets it");
    ovl_subject subject = assigner_of(spec, rule, f);
    if (kind == OVL_USED_EARLY)
        return OVL_FAIL(OVL_ERR_COMPILE,
                        "%s uses %.*s_next%s before it sets it; start with `%.*s_next%s = ...;`",
                        subject.text, stem, name, name + stem, stem, name, name + stem);
    char keeping[2 * sizeof(ovl_name) + 64] = "";
    if (ovl_rule_stores(rule, f))
        snprintf(keeping, sizeof keeping, ", to %s(%s) where it should not change", name,
                 ovl_spec_no_offsets(spec).text);
    return OVL_FAIL(OVL_ERR_COMPILE, "%s left %.*s_next%s unset in a cell; set it on every path%s",
                    subject.text, stem, name, name + stem, keeping);
}

int ovl_rule_centring(const ovl_rule *rule, uint32_t planes) {
    int centring = 0;
    for (int f = 0; f < rule->field_count; f++)
        centring |= planes >> f & 1 ? rule->fields[f].centring : 0;
    return centring;
}

int ovl_rule_planes(const ovl_rule *rule, int last_role) {
    int planes = 0;
    for (int f = 0; f < rule->field_count; f++)
        planes += rule->fields[f].role <= last_role;
    return planes;
}

int ovl_rule_cell_bytes(const ovl_rule *rule, int last_role) {
    int bytes = 0;
    for (int f = 0; f < rule->field_count; f++)
        bytes += rule->fields[f].role <= last_role ? rule->fields[f].bytes : 0;
    return bytes;
}

int ovl_rule_widest_bytes(const ovl_rule *rule) {
    int64_t bytes = 1;
    for (int f = 0; f < rule->field_count; f++)
        bytes = ovl_max(bytes, ovl_rule_stores(rule, f) ? rule->fields[f].bytes : 0);
    return (int)bytes;
}

int ovl_rule_farthest(const ovl_rule *rule) {
    int64_t farthest = 0;
    for (int side = 0; side < OVL_SIDES; side++)
        farthest = ovl_max(farthest, ovl_on_side(&rule->reach, side));
    return (int)farthest;
}

ovl_type ovl_rule_sum_type(const ovl_rule *rule) {
    for (const ovl_rule_field *f = rule->fields; f < rule->fields + rule->field_count; f++)
        if (f->role == OVL_EVOLVES && f->type != OVL_F32 && f->type != OVL_U8)
            return OVL_F64;
    return OVL_F32;
}

bool ovl_rule_selects_reads(const ovl_rule *rule) {
    enum { MOST_SELECTED = 25 };
    ovl_box offsets = ovl_offsets_within(&rule->stage_reach);
    bool selects = rule->usage.computes_offsets && rule->usage.varies_offsets &&
                   ovl_box_cells(&offsets) <= MOST_SELECTED;
    for (int f = 0; f < rule->field_count; f++)
        selects &= rule->fields[f].components <= 1;
    return selects;
}
