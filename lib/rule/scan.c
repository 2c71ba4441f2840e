/* Goes through the tokens of a rule, to tell assignments to an output from other uses, and to give
 * literals their type, which no compiler flag does portably.
 *
 * On the way it notes reads and counts operations, for the texts that the review cannot follow.
 * Here any offset but a literal is taken to be any within the reach. */
#include "rule/scan.h"

#include "rule/review.h"
#include "rule/walk.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const ovl_rule_spec *spec;
    ovl_usage *usage;
    ovl_walk walk;
    uint32_t assigned; /* outputs */
    bool expanded;     /* its macros, so an offset may not be one that the user wrote out */
    bool uses_position, truncates;
} scan;

static void read_anywhere(scan *s, int f) {
    s->usage->computes_offsets = s->usage->fills_reach = true;
    ovl_footprint_add(&s->usage->reads[f], ovl_offsets_within(&s->spec->reach), &s->spec->reach);
}

/* Reads an argument, and returns the comma or bracket after it. */
static ovl_token take_offset(ovl_token before, bool *literal, long *offset) {
    ovl_token token = ovl_token_at(before.end), digits = token;
    if (*token.start == '-' || *token.start == '+')
        digits = ovl_token_at(token.end);
    char *end;
    *offset = strtol(digits.start, &end, 0) * (*token.start == '-' ? -1 : 1);
    for (int depth = 0; *token.start && (depth || !strchr(",)", *token.start));) {
        depth += (*token.start == '(') - (*token.start == ')');
        token = ovl_token_at(token.end);
    }
    *literal = end == digits.end && ovl_token_at(end).start == token.start;
    return token;
}

static bool is_fraction(ovl_token token) {
    if (*token.start == '-' || *token.start == '+')
        token = ovl_token_at(token.end);
    return ovl_token_is_plain_floating(token) && strchr(",)", *ovl_token_at(token.end).start);
}

static ovl_status note_read(scan *s, int f, ovl_token name) {
    ovl_token token = ovl_token_at(name.end);
    if (*token.start != '(') {
        if (ovl_walk_in_macro(&s->walk))
            read_anywhere(s, f);
        return OVL_OK;
    }
    ovl_box offsets = ovl_offsets_within(&s->spec->reach);
    bool past = false, fraction = false;
    int a = 0;
    for (; a < 2 && *token.start == "(,"[a]; a++) {
        bool literal;
        long offset;
        fraction |= is_fraction(ovl_token_at(token.end));
        token = take_offset(token, &literal, &offset);
        s->usage->computes_offsets |= !literal;
        s->usage->fills_reach |= !literal;
        if (!literal)
            continue;
        past |= offset < offsets.lo[a] || offset >= offsets.hi[a];
        offsets.lo[a] = past ? 0 : offset;
        offsets.hi[a] = past ? 0 : offset + 1; /* none, if it is past the reach */
        s->usage->cost.plain -= offset < 0;
    }
    int shown = (int)ovl_min(token.end - name.start, 100);
    if (fraction || (!s->walk.macro_count && (a < 2 || *token.start != ')')))
        return OVL_FAIL(OVL_ERR_COMPILE,
                        "the rule must read %s(dx, dy) with two integers, not %.*s",
                        s->spec->fields[f].name, shown, name.start);
    /* In the other cases the run finds it, if the compiler keeps it. */
    if (past && !s->walk.conditional && !s->expanded)
        return OVL_FAIL(OVL_ERR_COMPILE, "the rule reads %.*s, which is past %s", shown, name.start,
                        ovl_scan_limit_name(s->spec));
    ovl_footprint_add(&s->usage->reads[f], offsets, &s->spec->reach);
    return OVL_OK;
}

/* `u_next = u_next + 1` is a use, as `u_next += 1` is: C may evaluate its left side first. */
static bool is_assigned(ovl_token output, const char *name) {
    ovl_token token = ovl_token_at(output.end);
    if (token.start[0] != '=' || token.start[1] == '=')
        return false;
    for (int depth = 0, choices = 0; *token.start; token = ovl_token_at(token.end)) {
        depth += (*token.start == '(') - (*token.start == ')');
        choices += (*token.start == '?') - (*token.start == ':');
        if (depth < 0 || choices < 0 || (!depth && strchr(";,#", *token.start)))
            break;
        if (ovl_token_is(token, name, "_next"))
            return false;
    }
    return true;
}

/* Sets *used if the word is an output, or the end of a pasted one, and is not being assigned. */
static ovl_status note_word(scan *s, bool *used) {
    ovl_token word = s->walk.token, last = s->walk.last;
    if (*last.start == '.' || ovl_walk_at_parameter(&s->walk))
        return OVL_OK;
    s->uses_position |= ovl_token_is(word, "x", "") || ovl_token_is(word, "y", "");
    for (int f = 0; f < s->spec->field_count; f++) {
        if (ovl_token_is(word, s->spec->fields[f].name, ""))
            return note_read(s, f, word);
        const char *stem = *last.start == '#' ? "" : s->spec->fields[f].name;
        if (s->spec->fields[f].role != OVL_EVOLVES || !ovl_token_is(word, stem, "_next"))
            continue;
        *used = !is_assigned(word, stem);
        s->assigned |= (uint32_t) !*used << f;
    }
    if (*ovl_token_at(word.end).start == '(')
        s->usage->cost.plain += ovl_token_is(word, "fma", "") ? 1 : OVL_CALL_COST;
    return OVL_OK;
}

static void note_sign(scan *s) {
    ovl_token sign = s->walk.token;
    if (!ovl_token_is_number(s->walk.last) || !ovl_token_is_number(ovl_token_at(sign.end)))
        s->usage->cost.plain +=
            *sign.start == '/' ? OVL_CALL_COST : strchr("+-*?<>&|^%", *sign.start) != NULL;
    if (strncmp(sign.start, "##", 2) != 0 || ovl_token_is(ovl_token_at(sign.end + 1), "_next", ""))
        return;
    s->uses_position = s->truncates = true; /* other pasting can make any name */
    s->assigned = UINT32_MAX;
    for (int f = 0; f < s->spec->field_count; f++)
        read_anywhere(s, f);
}

static bool names_an_integer_type(ovl_token word) {
    static const char *const types[] = {"int",      "long", "short", "char",  "signed",
                                        "unsigned", "enum", "auto",  "typeof"};
    for (int i = 0; i < OVL_COUNT(types); i++)
        if (ovl_token_is(word, types[i], ""))
            return true;
    return strncmp(word.start, "__", 2) == 0 ||
           (word.end - word.start > 2 && strncmp(word.end - 2, "_t", 2) == 0);
}

/* Whether this is the `const` of a value or a table with an initialiser, outside any function. */
static bool starts_constant(const ovl_walk *walk) {
    ovl_token token = walk->token;
    if (walk->depth || walk->in_directive || !ovl_token_is(token, "const", ""))
        return false;
    for (int squares = 0; *token.start && (squares || !strchr("=(){;*", *token.start));
         token = ovl_token_at(token.end))
        squares += (*token.start == '[') - (*token.start == ']');
    return *token.start == '=';
}

/* Of the prelude, only macros can name what the rule sees. */
static ovl_status translate(scan *s, const char *text, bool prelude, ovl_blob *typed) {
    ovl_blob_free(typed);
    const char *copied = text;
    for (ovl_walk_start(&s->walk, text); ovl_walk_next(&s->walk);) {
        ovl_token token = s->walk.token;
        s->truncates |= names_an_integer_type(token);
        bool used = false;
        if (!ovl_token_is_word(token))
            note_sign(s);
        else if (!prelude || s->walk.in_directive)
            OVL_TRY(note_word(s, &used));
        const char *suffix = used                                   ? "_ovl_use"
                             : prelude && starts_constant(&s->walk) ? "_ovl_value"
                             : s->spec->real == OVL_F32 && ovl_token_is_plain_floating(token)
                                 ? "f"
                                 : NULL;
        if (suffix) {
            OVL_TRY(ovl_blob_append(typed, "%.*s%s", (int)(token.end - copied), copied, suffix));
            copied = token.end;
        }
    }
    return ovl_blob_append(typed, "%s", copied);
}

static ovl_status translate_both(scan *s, const char *prelude, const char *text,
                                 ovl_blob *typed_prelude, ovl_blob *typed_text) {
    OVL_TRY(translate(s, prelude, true, typed_prelude));
    s->usage->cost.plain /= 4; /* much of a prelude is tables, or the same for all cells */
    return translate(s, text, false, typed_text);
}

/* The texts as they were written are scanned even if the review has rewritten them: only there is a
 * fault in the user's own words. */
static ovl_status scan_texts(const ovl_rule_spec *spec, const char *text, const ovl_review *review,
                             ovl_rule *rule, ovl_stage *stage) {
    scan s = {spec, &stage->usage};
    OVL_TRY(translate_both(&s, spec->prelude, text, &rule->prelude, &stage->code));
    if (review->rule.data) {
        memset(&stage->usage, 0, sizeof stage->usage);
        s = (scan){spec, &stage->usage, .expanded = true};
        OVL_TRY(translate_both(&s, review->prelude.data, review->rule.data, &rule->prelude,
                               &stage->code));
    }
    for (int f = 0; f < spec->changing; f++)
        if (spec->fields[f].role == OVL_EVOLVES && !(s.assigned >> f & 1))
            return OVL_FAIL(OVL_ERR_COMPILE,
                            "the rule never sets %s_next; write out `%s_next = ...;`",
                            spec->fields[f].name, spec->fields[f].name);
    rule->uses_position |= s.uses_position;
    rule->truncates |= s.truncates;
    if (review->followed)
        stage->usage = review->usage;
    return OVL_OK;
}

ovl_status ovl_scan(const ovl_rule_spec *spec, const char *text, ovl_rule *rule, ovl_stage *stage) {
    ovl_review *review = calloc(1, sizeof *review);
    OVL_TRY(OVL_ALLOCATED(review));
    ovl_status status = ovl_review_texts(spec, text, review);
    if (!status)
        status = scan_texts(spec, text, review, rule, stage);
    ovl_blob_free(&review->prelude);
    ovl_blob_free(&review->rule);
    free(review);
    return status;
}
