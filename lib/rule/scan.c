/* Reviews and translates all the texts of a step, and checks what they assign. */
#include "rule/scan.h"

#include "rule/review.h"
#include "rule/translate.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Null for a stage of the user's. */
static const ovl_total_spec *total_of(const ovl_rule_spec *spec, int stage) {
    return spec->total_count && stage >= spec->stage_count
               ? &spec->totals[stage - spec->stage_count]
               : NULL;
}

ovl_subject ovl_spec_subject(const ovl_rule_spec *spec, int stage) {
    ovl_subject subject = {"the rule"};
    const ovl_total_spec *total = total_of(spec, stage);
    if (total)
        snprintf(subject.text, sizeof subject.text, "the total %s",
                 spec->numbers[total->number].name);
    else if (spec->stage_count > 1)
        snprintf(subject.text, sizeof subject.text, "stage %d", stage + 1);
    return subject;
}

static uint32_t assignable(const ovl_rule_spec *spec, int stage) {
    const ovl_total_spec *total = total_of(spec, stage);
    uint32_t planes = 0;
    for (const ovl_rule_field *f = spec->fields; f < spec->fields + spec->field_count; f++)
        if (total ? strcmp(f->name, total->output) == 0
                  : ovl_role_is_output(f->role) && !ovl_is_of_total(f))
            planes |= ovl_planes_of(f);
    return planes;
}

/* The translation's guess gives way to what the review has followed. But only the translation
 * decides what is an assignment. One that a stage may not make counts as a use. */
static void settle_usage(const ovl_rule_spec *spec, const ovl_review *review, int stage,
                         ovl_usage *usage) {
    const ovl_usage guess = *usage;
    uint32_t allowed = assignable(spec, stage);
    if (review->stages[stage].usage.followed) {
        *usage = review->stages[stage].usage;
        memcpy(usage->profiles, guess.profiles, sizeof guess.profiles);
        usage->uses |= usage->writes & ~allowed;
        if (!review->prelude.data && spec->plane_count > spec->field_count) /* no loop is marked */
            usage->varies_offsets |= usage->computes_offsets;
    } else if (review->followed_assuming[stage][0] && review->followed_assuming[stage][1]) {
        usage->writes = review->stages[stage].usage.writes;
    }
    usage->writes &= guess.writes & allowed;
}

/* The texts as they were written are checked even if the review has rewritten them: only there is a
 * fault in the user's own words. */
static ovl_status translate_all(const ovl_rule_spec *spec, const char *const *texts,
                                ovl_review *review, ovl_rule *rule) {
    ovl_texts written = {spec->prelude, .compiled = !review->prelude.data};
    ovl_texts expanded = {review->prelude.data, .expanded = true, .compiled = true};
    for (int s = 0; s < rule->stage_count; s++) {
        written.stages[s] = texts[s];
        expanded.stages[s] = review->stages[s].code.data;
        bool truncates = rule->truncates;
        OVL_TRY(ovl_translate(spec, &written, s, rule));
        if (expanded.prelude) {
            rule->truncates = truncates;
            OVL_TRY(ovl_translate(spec, &expanded, s, rule));
        }
        settle_usage(spec, review, s, &rule->stages[s].usage);
        if (rule->stages[s].usage.followed) {
            rule->texts[s].trace = review->traces[s];
            review->traces[s] = NULL;
        }
    }
    if (!review->stuck_on)
        return OVL_OK;
    /* The compiler then says first what else is wrong. */
    return ovl_blob_append(
        &rule->stages[review->stuck_in].code,
        "\n#error \"the library cannot follow the arithmetic on %s in this text; "
        "if the text is right, give its whole numbers the type i32 or f64\"\n",
        review->stuck_on);
}

static ovl_status check_fields_are_set(const ovl_rule_spec *spec, const ovl_rule *rule) {
    uint32_t writes = 0;
    for (int s = 0; s < rule->stage_count; s++)
        writes |= rule->stages[s].usage.writes;
    for (const ovl_rule_field *f = spec->fields; f < spec->fields + spec->field_count; f++)
        if (ovl_role_is_output(f->role) && !ovl_is_of_total(f) && !(writes & ovl_planes_of(f)))
            return OVL_FAIL(OVL_ERR_COMPILE,
                            "the rule never sets %s_next; write out `%s_next%s = ...;`%s", f->name,
                            f->name, f->components > 1 ? "[c]" : "",
                            spec->stage_count > 1 ? " in one of its stages" : "");
    return OVL_OK;
}

static ovl_status check_stage(const ovl_rule_spec *spec, int stage, const ovl_usage *usage) {
    ovl_subject subject = ovl_spec_subject(spec, stage);
    for (const ovl_rule_field *f = spec->fields; f < spec->fields + spec->field_count; f++) {
        uint32_t unset = usage->uses & ~usage->writes & ovl_planes_of(f);
        if (!unset)
            continue;
        char component[16] = "";
        if (f->components > 1)
            snprintf(component, sizeof component, "[%d]", __builtin_ctz(unset) - f->plane);
        return OVL_FAIL(OVL_ERR_COMPILE,
                        "%s uses %s_next%s, which it does not set; read %s%s(%s) for the value "
                        "so far",
                        subject.text, f->name, component, f->name, component,
                        ovl_spec_no_offsets(spec).text);
    }
    if (!usage->writes)
        return OVL_FAIL(OVL_ERR_COMPILE,
                        "%s sets nothing; write out `NAME_next = ...;` for an evolving field or a "
                        "temporary, or leave the stage out",
                        subject.text);
    return OVL_OK;
}

ovl_status ovl_scan(const ovl_rule_spec *spec, const char *const *texts, ovl_rule *rule) {
    ovl_review *review = calloc(1, sizeof *review);
    OVL_TRY(OVL_ALLOCATED(review));
    ovl_status status = ovl_review_texts(spec, texts, rule, review);
    if (!status)
        status = translate_all(spec, texts, review, rule);
    ovl_review_free(review);
    free(review);
    OVL_TRY(status);
    OVL_TRY(check_fields_are_set(spec, rule));
    for (int s = 0; s < rule->stage_count; s++)
        OVL_TRY(check_stage(spec, s, &rule->stages[s].usage));
    return OVL_OK;
}
