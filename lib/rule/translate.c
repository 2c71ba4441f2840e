/* Goes through the tokens of a rule, to turn subscripts into the arguments of macros, to tell
 * assignments to an output from other uses, and to give literals their type, which no compiler flag
 * does portably.
 *
 * On the way it notes reads and counts operations, for the texts that the review cannot follow.
 * Here any offset but a literal is taken to be any within the reach. */
#include "rule/translate.h"

#include "rule/review.h"
#include "rule/walk.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const ovl_rule_spec *spec;
    const ovl_texts *texts;
    ovl_usage *usage;
    ovl_walk walk;
    ovl_subject subject;
    const char *text;
    char *edited; /* a copy, in which brackets are replaced */
    bool truncates;
} scan;

static void read_anywhere(scan *s, uint32_t planes) {
    s->usage->computes_offsets = s->usage->fills_reach = true;
    ovl_footprints_add(s->usage->reads, planes, ovl_offsets_within(&s->spec->reach),
                       &s->spec->reach);
}

static void replace(scan *s, ovl_token sign, char other) {
    s->edited[sign.start - s->text] = other;
}

/* It is empty at the end of a directive. */
static ovl_token following(const scan *s, ovl_token token) {
    ovl_token next = ovl_token_at(token.end);
    return s->walk.in_directive && ovl_tokens_span_lines(token, next) ? ovl_token_at("") : next;
}

/* The `]` of a subscript that follows a name; or the name, if none does. */
static ovl_token past_subscript(const scan *s, ovl_token name) {
    ovl_token token = following(s, name);
    for (int depth = *token.start == '['; depth && depth <= OVL_DEEPEST_BRACKETS && *token.start;) {
        token = following(s, token);
        depth += (*token.start == '[') - (*token.start == ']');
        if (!depth)
            return token;
    }
    return name;
}

/* Makes `name[i]` a call that has i as its first argument, and goes on with that sign. */
static void call_with_subscript(scan *s, ovl_token name, ovl_token closing, char sign) {
    if (closing.start == name.start)
        return;
    replace(s, ovl_token_at(name.end), '(');
    replace(s, closing, sign);
}

/* The planes that the subscript after a name may pick. */
static uint32_t pick(scan *s, const ovl_rule_field *field, ovl_token name, ovl_token closing) {
    if (field->components == 1 || closing.start == name.start)
        return ovl_planes_of(field);
    char *end;
    long component = strtol(ovl_token_at(name.end).end, &end, 0);
    bool literal = ovl_token_at(end).start == closing.start;
    s->usage->computes_offsets |= !literal;
    return literal ? ovl_planes_between(field, component, component) : ovl_planes_of(field);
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

/* Whether an argument is plainly a fraction, or is missing. */
static bool is_no_integer(ovl_token token) {
    if (*token.start == ')')
        return true;
    if (*token.start == '-' || *token.start == '+')
        token = ovl_token_at(token.end);
    return ovl_token_is_plain_floating(token) && strchr(",)", *ovl_token_at(token.end).start);
}

static ovl_status note_read(scan *s, const ovl_rule_field *field, ovl_token name) {
    static const char *const integers[] = {"one integer", "two integers", "three integers"};
    bool several = field->components > 1;
    ovl_token closing = several ? past_subscript(s, name) : name, token = following(s, closing);
    if (*token.start != '(') {
        if (ovl_walk_in_macro(&s->walk))
            read_anywhere(s, ovl_planes_of(field));
        return OVL_OK;
    }
    bool lacks_component = several && closing.start == name.start;
    call_with_subscript(s, name, closing, ',');
    if (closing.start != name.start)
        replace(s, token, ' ');
    ovl_box offsets = ovl_offsets_within(&s->spec->reach);
    bool past = false, malformed = false;
    int a = 0;
    for (; a < s->spec->axes && *token.start == (a ? ',' : '('); a++) {
        bool literal;
        long offset;
        malformed |= is_no_integer(ovl_token_at(token.end));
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
    if (malformed || (lacks_component && s->texts->compiled) ||
        (!s->walk.macro_count && (a < s->spec->axes || *token.start != ')')))
        return OVL_FAIL(OVL_ERR_COMPILE, "%s must read %s%s(%s) with %s, not %.*s", s->subject.text,
                        field->name, several ? "[c]" : "", ovl_spec_any_offsets(s->spec),
                        integers[s->spec->axes - 1], shown, name.start);
    /* In the other cases the run finds it, if the compiler keeps it. */
    if (past && !s->walk.conditional && !s->texts->expanded)
        return OVL_FAIL(OVL_ERR_COMPILE, "%s reads %.*s, which is past %s", s->subject.text, shown,
                        name.start, ovl_scan_limit_name(s->spec));
    ovl_footprints_add(s->usage->reads, pick(s, field, name, closing), offsets, &s->spec->reach);
    return OVL_OK;
}

/* Whether the tokens from one on are those from `first` to `last`, but for the first. */
static bool repeats(ovl_token token, ovl_token first, ovl_token last) {
    bool same = true;
    while (same && first.start != last.start) {
        first = ovl_token_at(first.end);
        token = ovl_token_at(token.end);
        same = ovl_tokens_are_equal(first, token);
    }
    return same;
}

/* `u_next = u_next + 1` is a use, as `u_next += 1` is: C may evaluate its left side first. */
static bool is_assigned(ovl_token output, ovl_token closing, const char *name) {
    ovl_token token = ovl_token_at(closing.end);
    if (token.start[0] != '=' || token.start[1] == '=')
        return false;
    for (int depth = 0, choices = 0; *token.start; token = ovl_token_at(token.end)) {
        depth += (*token.start == '(') - (*token.start == ')');
        choices += (*token.start == '?') - (*token.start == ':');
        if (depth < 0 || choices < 0 || (!depth && strchr(";,#", *token.start)))
            break;
        if (ovl_token_is(token, name, "_next") && repeats(token, output, closing))
            return false;
    }
    return true;
}

/* Returns whether it is a use, and not an assignment. */
static bool note_output(scan *s, const ovl_rule_field *field, const char *stem) {
    ovl_token word = s->walk.token;
    ovl_token closing = field->components > 1 || !*stem ? past_subscript(s, word) : word;
    call_with_subscript(s, word, closing, ')');
    uint32_t planes = pick(s, field, word, closing);
    bool assigned = is_assigned(word, closing, stem);
    s->usage->writes |= assigned ? planes : 0;
    return !assigned;
}

/* Returns a suffix for a profile, or null. Kernels check that its x, y or z is the cell's. */
static const char *note_table(scan *s, int table) {
    static const char *const suffixes[] = {"_ovl_x", "_ovl_y", "_ovl_z"};
    ovl_token name = s->walk.token, closing = past_subscript(s, name);
    call_with_subscript(s, name, closing, ')');
    if (closing.start == name.start)
        return NULL;
    ovl_token position = ovl_token_at(ovl_token_at(name.end).end);
    ovl_token after = ovl_token_at(position.end);
    int axis = ovl_spec_axis_named(s->spec, position, "");
    long shift = 0;
    if (*after.start == '+' || *after.start == '-') {
        char *end;
        shift = ovl_min(ovl_max(strtol(after.end, &end, 0), -INT16_MAX), INT16_MAX);
        shift *= *after.start == '-' ? -1 : 1;
        after = ovl_token_at(end);
    }
    if (axis < 0 || after.start != closing.start || labs(shift) > OVL_MOST_SHIFT)
        return NULL;
    s->usage->profiles[table][axis] |= 1 << (shift + OVL_MOST_SHIFT);
    return suffixes[axis];
}

/* Sets *suffix for a profile; and for an output, or the end of a pasted one, that is not being
 * assigned. */
static ovl_status note_word(scan *s, const char **suffix) {
    const ovl_rule_spec *spec = s->spec;
    ovl_token word = s->walk.token;
    if (s->walk.at_member || ovl_walk_at_parameter(&s->walk))
        return OVL_OK;
    s->usage->uses_position |= ovl_spec_axis_named(spec, word, "") >= 0;
    for (int n = 0; n < spec->number_count; n++)
        s->usage->numbers |= (uint64_t)ovl_token_is(word, spec->numbers[n].name, "") << n;
    for (int t = 0; t < spec->table_count; t++)
        if (ovl_token_is(word, spec->tables[t].name, ""))
            *suffix = note_table(s, t);
    for (const ovl_rule_field *f = spec->fields; f < spec->fields + spec->field_count; f++) {
        if (ovl_token_is(word, f->name, ""))
            return note_read(s, f, word);
        const char *stem = *s->walk.last.start == '#' ? "" : f->name;
        if (ovl_role_is_output(f->role) && ovl_token_is(word, stem, "_next"))
            *suffix = note_output(s, f, stem) ? "_ovl_use" : NULL;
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
    s->usage->uses_position = s->truncates = true; /* other pasting can make any name */
    s->usage->writes = UINT32_MAX;
    for (int n = 0; n < s->spec->number_count; n++)
        s->usage->numbers |= UINT64_C(1) << n;
    for (int f = 0; f < s->spec->field_count; f++)
        if (!ovl_is_of_total(&s->spec->fields[f]))
            read_anywhere(s, ovl_planes_of(&s->spec->fields[f]));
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

/* Of an earlier text, such as the prelude, only macros can name what a stage sees. */
static ovl_status write_tokens(scan *s, bool earlier, ovl_blob *code) {
    size_t copied = 0;
    for (ovl_walk_start(&s->walk, s->text); ovl_walk_next(&s->walk);) {
        ovl_token token = s->walk.token;
        s->truncates |= names_an_integer_type(token);
        const char *suffix = NULL;
        if (!ovl_token_is_word(token))
            note_sign(s);
        else if (!earlier || s->walk.in_directive)
            OVL_TRY(note_word(s, &suffix));
        if (earlier && starts_constant(&s->walk))
            suffix = "_ovl_value";
        if (s->spec->real == OVL_F32 && ovl_token_is_plain_floating(token))
            suffix = "f";
        if (suffix) {
            size_t end = token.end - s->text;
            OVL_TRY(
                ovl_blob_append(code, "%.*s%s", (int)(end - copied), s->edited + copied, suffix));
            copied = end;
        }
    }
    return ovl_blob_append(code, "%s", s->edited + copied);
}

static ovl_status translate(scan *s, const char *text, bool earlier, ovl_blob *code) {
    ovl_blob_free(code);
    s->text = text;
    char *edited = s->edited = strdup(text);
    OVL_TRY(OVL_ALLOCATED(edited));
    ovl_status status = write_tokens(s, earlier, code);
    free(edited);
    return status;
}

ovl_status ovl_translate(const ovl_rule_spec *spec, const ovl_texts *texts, int stage,
                         ovl_rule *rule) {
    ovl_stage *made = &rule->stages[stage];
    memset(&made->usage, 0, sizeof made->usage);
    made->usage.varies_offsets = true;
    scan s = {spec, texts, &made->usage, .subject = {"the rule"}};
    OVL_TRY(translate(&s, texts->prelude, true, &rule->prelude));
    for (int earlier = 0; earlier < stage; earlier++)
        if (strchr(texts->stages[earlier], '#'))
            OVL_TRY(translate(&s, texts->stages[earlier], true, &made->code));
    made->usage.cost.plain /= 4; /* much of a prelude is tables, or the same for all cells */
    s.subject = ovl_spec_subject(spec, stage);
    OVL_TRY(translate(&s, texts->stages[stage], false, &made->code));
    rule->truncates |= s.truncates;
    return OVL_OK;
}
