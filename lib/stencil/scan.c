/* Goes through the tokens of a rule, to learn which cells it reads,
 * to tell assignments to an output from other uses, and to give literals their type, which no
 * compiler flag does portably. Where it cannot tell an offset, it assumes any within the reach. */
#include "rule/review.h"
#include "rule/walk.h"
#include "stencil/rule.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEAR = 8 }; /* a division or a call, in additions */

typedef struct {
    ovl_rule *rule;
    ovl_walk walk;
    uint32_t assigned; /* outputs */
    bool expanded;     /* its macros, so an offset may not be one that the user wrote out */
} scan;

typedef struct {
    long least, most;
} range;

static void mark(ovl_traits *member, const range offsets[2]) {
    for (long dy = offsets[1].least; dy <= offsets[1].most; dy++) {
        signed char *row = member->rows[OVL_MOST_REACH + dy];
        row[0] = (signed char)ovl_max(ovl_max(row[0], -offsets[0].least), 0);
        row[1] = (signed char)ovl_max(ovl_max(row[1], offsets[0].most), 0);
    }
    for (int a = 0; a < 2; a++) {
        member->reads[a][0] = (int)ovl_max(member->reads[a][0], -offsets[a].least);
        member->reads[a][1] = (int)ovl_max(member->reads[a][1], offsets[a].most);
    }
}

static range whole_reach(const ovl_rule *rule, int axis) {
    return (range){-rule->reach.lo[axis], rule->reach.hi[axis]};
}

static void mark_all(ovl_rule *rule, int m) {
    rule->computes_offsets = true;
    mark(&rule->spec.members[m], (range[]){whole_reach(rule, 0), whole_reach(rule, 1)});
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

static ovl_status note_read(scan *s, int m, ovl_token name) {
    ovl_rule *rule = s->rule;
    ovl_token token = ovl_token_at(name.end);
    if (*token.start != '(') {
        if (ovl_walk_in_macro(&s->walk))
            mark_all(rule, m);
        return OVL_OK;
    }
    range offsets[] = {whole_reach(rule, 0), whole_reach(rule, 1)};
    bool past = false, fraction = false;
    int a = 0;
    for (; a < 2 && *token.start == "(,"[a]; a++) {
        bool literal;
        long offset;
        fraction |= is_fraction(ovl_token_at(token.end));
        token = take_offset(token, &literal, &offset);
        rule->computes_offsets |= !literal;
        if (!literal)
            continue;
        past |= offset < offsets[a].least || offset > offsets[a].most;
        offsets[a] = (range){offset, offset};
        rule->spec.operations -= offset < 0;
    }
    int shown = (int)ovl_min(token.end - name.start, 100);
    if (fraction || (!s->walk.macro_count && (a < 2 || *token.start != ')')))
        return OVL_FAIL(OVL_ERR_COMPILE,
                        "the rule must read %s(dx, dy) with two integers, not %.*s", rule->names[m],
                        shown, name.start);
    if (past && !s->walk.conditional && !s->expanded)
        return OVL_FAIL(OVL_ERR_COMPILE, "the rule reads %.*s, which is past its `reach`", shown,
                        name.start);
    if (!past) /* else the run finds it, if the compiler keeps it */
        mark(&rule->spec.members[m], offsets);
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
    ovl_rule *rule = s->rule;
    ovl_token word = s->walk.token, last = s->walk.last;
    if (*last.start == '.' || ovl_walk_at_parameter(&s->walk))
        return OVL_OK;
    rule->uses_position |= ovl_token_is(word, "x", "") || ovl_token_is(word, "y", "");
    for (int m = 0; m < rule->spec.count; m++) {
        if (ovl_token_is(word, rule->names[m], ""))
            return note_read(s, m, word);
        const char *stem = *last.start == '#' ? "" : rule->names[m];
        if (rule->spec.members[m].duty != OVL_EVOLVES || !ovl_token_is(word, stem, "_next"))
            continue;
        *used = !is_assigned(word, stem);
        s->assigned |= (uint32_t) !*used << m;
    }
    if (*ovl_token_at(word.end).start == '(')
        rule->spec.operations += ovl_token_is(word, "fma", "") ? 1 : DEAR;
    return OVL_OK;
}

static void note_sign(scan *s) {
    ovl_rule *rule = s->rule;
    ovl_token sign = s->walk.token;
    if (!ovl_token_is_number(s->walk.last) || !ovl_token_is_number(ovl_token_at(sign.end)))
        rule->spec.operations +=
            *sign.start == '/' ? DEAR : strchr("+-*?<>&|^%", *sign.start) != NULL;
    if (strncmp(sign.start, "##", 2) != 0 || ovl_token_is(ovl_token_at(sign.end + 1), "_next", ""))
        return;
    rule->uses_position = rule->spec.truncates = true; /* other pasting can make any name */
    s->assigned = UINT32_MAX;
    for (int m = 0; m < rule->spec.count; m++)
        mark_all(rule, m);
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
        s->rule->spec.truncates |= names_an_integer_type(token);
        bool used = false;
        if (!ovl_token_is_word(token))
            note_sign(s);
        else if (!prelude || s->walk.in_directive)
            OVL_TRY(note_word(s, &used));
        const char *suffix = used                                   ? "_ovl_use"
                             : prelude && starts_constant(&s->walk) ? "_ovl_value"
                             : s->rule->real == OVL_F32 && ovl_token_is_plain_floating(token)
                                 ? "f"
                                 : NULL;
        if (suffix) {
            OVL_TRY(ovl_blob_append(typed, "%.*s%s", (int)(token.end - copied), copied, suffix));
            copied = token.end;
        }
    }
    return ovl_blob_append(typed, "%s", copied);
}

/* A mirror shows a cell on one side of the wall as a ghost on the other. */
static void find_reach(ovl_sweep_spec *spec, bool mirrored[][2]) {
    memset(spec->reach, 0, sizeof spec->reach);
    for (int m = 0; m < spec->count; m++) {
        ovl_traits *member = &spec->members[m];
        for (int i = 0; i < 4; i++) {
            int a = i / 2, side = i % 2, opposite = mirrored[m][a] ? member->reads[a][!side] : 0;
            member->needs[a][side] = (int)ovl_max(member->reads[a][side], opposite);
            spec->reach[a][side] = (int)ovl_max(spec->reach[a][side], member->needs[a][side]);
        }
    }
}

static ovl_status review(const ovl_rule *rule, ovl_blob *prelude, ovl_blob *text) {
    ovl_given_name names[2 * OVL_MOST_MEMBERS + OVL_MOST_NUMBERS];
    char outputs[OVL_MOST_MEMBERS][sizeof(ovl_name) + sizeof "_next"];
    int count = 0;
    for (int m = 0; m < rule->spec.count; m++) {
        ovl_type type = rule->spec.members[m].type;
        names[count++] = (ovl_given_name){rule->names[m], OVL_NAMES_FIELD, type};
        snprintf(outputs[m], sizeof outputs[m], "%s_next", rule->names[m]);
        if (rule->spec.members[m].duty == OVL_EVOLVES)
            names[count++] = (ovl_given_name){outputs[m], OVL_NAMES_OUTPUT, type};
    }
    for (const ovl_number *n = rule->numbers; n < rule->numbers + rule->number_count; n++)
        names[count++] =
            (ovl_given_name){n->name, n->constant ? OVL_NAMES_CONSTANT : OVL_NAMES_PARAMETER,
                             n->type, n->wide, n->value};
    return ovl_review_texts(&(ovl_review){rule->prelude, rule->text, rule->real, names, count},
                            prelude, text);
}

/* For the faults that are found in a text as it was written. */
static ovl_status check_written(ovl_rule copy) {
    ovl_blob unused = {0};
    scan s = {&copy};
    ovl_status status = translate(&s, copy.prelude, true, &unused);
    if (!status)
        status = translate(&s, copy.text, false, &unused);
    ovl_blob_free(&unused);
    return status;
}

static ovl_status translate_both(scan *s) {
    ovl_rule *rule = s->rule;
    ovl_blob prelude = {0}, text = {0};
    ovl_status status = review(rule, &prelude, &text);
    s->expanded = text.data;
    if (!status && s->expanded)
        status = check_written(*rule);
    if (!status)
        status =
            translate(s, prelude.data ? prelude.data : rule->prelude, true, &rule->typed_prelude);
    rule->spec.operations /= 4; /* much of a prelude is tables, or the same for all cells */
    if (!status)
        status = translate(s, text.data ? text.data : rule->text, false, &rule->typed_text);
    ovl_blob_free(&prelude);
    ovl_blob_free(&text);
    return status;
}

ovl_status ovl_rule_scan(ovl_rule *rule, bool mirrored[][2]) {
    ovl_sweep_spec *spec = &rule->spec;
    spec->operations = 0;
    for (ovl_traits *member = spec->members; member < spec->members + spec->count; member++) {
        spec->truncates |= member->duty == OVL_EVOLVES && member->type >= OVL_I32;
        memset(member->reads, 0, sizeof member->reads);
        memset(member->rows, -1, sizeof member->rows);
    }
    scan s = {rule};
    OVL_TRY(translate_both(&s));
    for (int m = 0; m < spec->count; m++)
        if (spec->members[m].duty == OVL_EVOLVES && !(s.assigned >> m & 1))
            return OVL_FAIL(OVL_ERR_COMPILE,
                            "the rule never sets %s_next; write out `%s_next = ...;`",
                            rule->names[m], rule->names[m]);
    find_reach(spec, mirrored);
    return OVL_OK;
}

ovl_status ovl_rule_blame(const ovl_rule *rule, int fault) {
    if (fault < OVL_UNASSIGNED)
        return OVL_FAIL(OVL_ERR_COMPILE, "%s",
                        fault == OVL_OVERFLOWS
                            ? "a whole number in the rule outgrew 64 bits; give the numbers the "
                              "type f64, or cast them to uint64_t if it is meant to wrap"
                            : "the rule took a remainder by 0, or shifted by less than 0");
    int m = fault % OVL_MOST_MEMBERS;
    const char *name = rule->names[m];
    if (fault - m == OVL_PAST_REACH)
        return OVL_FAIL(OVL_ERR_COMPILE, "the rule read %s at an offset past its `reach`", name);
    if (fault - m == OVL_USED_EARLY)
        return OVL_FAIL(OVL_ERR_COMPILE,
                        "the rule uses %s_next before it sets it; start with `%s_next = ...;`",
                        name, name);
    return OVL_FAIL(OVL_ERR_COMPILE, "the rule left %s_next unset in a cell; set it on every path",
                    name);
}
