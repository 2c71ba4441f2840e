/* The compiler parses the rule. This only splits it into tokens, to learn which cells it reads and
 * to give its literals their type, which no compiler flag does portably. */
#include "stencil/rule.h"

#include "device/embedded.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define WORD DIGITS "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

typedef struct {
    const ovl_rule *rule;
    int taps; /* bit 3 * (dy + 1) + dx + 1 */
    bool assigns;
} scan;

static bool among(char c, const char *set) {
    return c && strchr(set, c);
}

ovl_status ovl_rule_name(ovl_rule *rule, const char *name) {
    size_t length = strspn(name, WORD);
    OVL_REQUIRE(length && length <= OVL_LONGEST_NAME && !name[length] && !among(*name, DIGITS) &&
                    strncmp(name, "ovl_", 4) != 0,
                "a field's `name` must be a C identifier of at most %d characters that does not "
                "start with ovl_",
                OVL_LONGEST_NAME);
    memcpy(rule->name, name, length + 1);
    return OVL_OK;
}

/* Past white space and comments. */
static const char *skip_blanks(const char *at) {
    for (;;) {
        at += strspn(at, " \t\r\n\f\v");
        if (strncmp(at, "//", 2) == 0)
            at += strcspn(at, "\n");
        else if (strncmp(at, "/*", 2) == 0 && strstr(at + 2, "*/"))
            at = strstr(at + 2, "*/") + 2;
        else
            return at;
    }
}

static bool starts_number(const char *at) {
    return among(at[*at == '.'], DIGITS);
}

/* Past the blanks, number, word or other character at `at`. */
static const char *skip_token(const char *at) {
    if (skip_blanks(at) != at)
        return skip_blanks(at);
    if (!starts_number(at))
        return at + ovl_max((int64_t)strspn(at, WORD), 1);
    for (at++; among(*at, WORD ".") || (among(*at, "+-") && among(at[-1], "eEpP"));)
        at++;
    return at;
}

static bool is_plain_floating(const char *start, const char *end) {
    if (!starts_number(start) || !among(end[-1], DIGITS "."))
        return false;
    bool hex = *start == '0' && among(start[1], "xX");
    for (const char *at = start; at < end; at++)
        if (among(*at, hex ? "pP" : ".eE"))
            return true;
    return false;
}

/* Reads the punctuation `before`, then a whole number. Null if they are not there. */
static const char *take_offset(const char *at, char before, long *offset) {
    if (!at || *(at = skip_blanks(at)) != before)
        return NULL;
    at = skip_blanks(at + 1);
    long sign = *at == '-' ? -1 : 1;
    at = skip_blanks(at + among(*at, "+-"));
    if (!among(*at, DIGITS))
        return NULL;
    char *end;
    *offset = sign * strtol(at, &end, 10);
    return end;
}

static ovl_status note_read(scan *s, const char *after_name) {
    const ovl_rule *rule = s->rule;
    long d[2];
    const char *end = take_offset(take_offset(after_name, '(', &d[0]), ',', &d[1]);
    if (!end || *skip_blanks(end) != ')')
        return OVL_FAIL(OVL_ERR_COMPILE,
                        "the rule must read its field as %s(dx, dy) with two whole numbers, not as "
                        "'%s%.20s'",
                        rule->name, rule->name, after_name);
    for (int a = 0; a < 2; a++)
        if (d[a] < -rule->reach.lo[a] || d[a] > rule->reach.hi[a])
            return OVL_FAIL(OVL_ERR_COMPILE,
                            "the rule reads %s(%ld, %ld), which is past its `reach`", rule->name,
                            d[0], d[1]);
    s->taps |= 1 << (3 * (d[1] + 1) + d[0] + 1);
    return OVL_OK;
}

static ovl_status note_word(scan *s, const char *start, const char *end) {
    size_t length = strlen(s->rule->name);
    if (strncmp(start, s->rule->name, length) != 0)
        return OVL_OK;
    s->assigns |= end == start + length + 5 && strncmp(start + length, "_next", 5) == 0;
    return end == start + length ? note_read(s, end) : OVL_OK;
}

/* `typed` has room for twice the text. */
static ovl_status translate(scan *s, ovl_type real, char *typed) {
    for (const char *at = s->rule->text, *end; *at; at = end) {
        end = skip_token(at);
        OVL_TRY(note_word(s, at, end));
        memcpy(typed, at, end - at);
        typed += end - at;
        if (real == OVL_F32 && is_plain_floating(at, end))
            *typed++ = 'f';
    }
    if (!s->assigns)
        return OVL_FAIL(OVL_ERR_COMPILE, "the rule never sets %s_next", s->rule->name);
    return OVL_OK;
}

static ovl_status assemble(const scan *s, const char *typed, const ovl_sweep_ops *sweeps,
                           const ovl_sweep_spec *spec, ovl_blob *source) {
    const char *name = s->rule->name;
    bool narrow = spec->real == OVL_F32;
    OVL_TRY(ovl_blob_append(
        source, "typedef %s real;\n#define OVL_TYPED(name) name%s\n#define OVL_TAPS %d\n%s%s",
        narrow ? "float" : "double", narrow ? "##f" : "", s->taps, ovl_embedded_pass_h,
        ovl_embedded_rule_h));
    OVL_TRY(sweeps->write(spec, source));
    return ovl_blob_append(source,
                           "%s#define %s(dx, dy) (+ovl_cells.at[(dy) + 1][(dx) + 1])\n"
                           "OVL_INLINE real ovl_rule(ovl_near ovl_cells) {\n"
                           "real %s_next = OVL_NAN; {\n#line 1 \"rule\"\n%s\n"
                           "} return %s_next; }\n",
                           ovl_embedded_maths_h, name, name, typed, name);
}

ovl_status ovl_rule_source(const ovl_rule *rule, const ovl_sweep_ops *sweeps,
                           const ovl_sweep_spec *spec, ovl_blob *source) {
    scan s = {.rule = rule};
    ovl_blob typed;
    OVL_TRY(ovl_blob_allocate(&typed, 2 * strlen(rule->text)));
    ovl_status status = translate(&s, spec->real, typed.data);
    if (!status)
        status = assemble(&s, typed.data, sweeps, spec, source);
    ovl_blob_free(&typed);
    return status;
}
