/* What the Python package must know of a rule's text before it has a stencil. */
#include "python/support.h"
#include "rule/lexemes.h"
#include "rule/spec.h"

#include <string.h>

void ovl_python_rule_outputs(const char *text, char *names) {
    enum { SUFFIX = sizeof "_next" - 1 };
    char *end = names;
    *end++ = ' ';
    *end = 0;
    for (ovl_token word = ovl_token_at(text); *word.start; word = ovl_token_at(word.end)) {
        const char *next = ovl_token_at(word.end).start;
        bool assigned = next[0] == '[' || (next[0] == '=' && next[1] != '=');
        if (word.end - word.start <= SUFFIX || strncmp(word.end - SUFFIX, "_next", SUFFIX) != 0 ||
            !assigned || ovl_lexeme_among(&(ovl_lexeme){{word.start, word.end - SUFFIX}}, names))
            continue;
        end = mempcpy(end, word.start, word.end - SUFFIX - word.start);
        end = stpcpy(end, " ");
    }
}

/* As 2 or 2.5, and not as 2D, 3x3 or 1. */
static bool is_decimal(ovl_token token) {
    return token.start + strspn(token.start, "0123456789.") == token.end && *token.start != '.' &&
           token.end[-1] != '.';
}

static bool is_divisor(const char *comment, const char *numbers) {
    const char *end = strchrnul(comment, '\n');
    bool found = false, closed = false;
    for (const char *at = comment; (at += strspn(at, " ")) < end;) {
        ovl_lexeme next = {ovl_token_at(at)};
        bool operand = is_decimal(next.token) || ovl_lexeme_among(&next, numbers);
        closed |= *at == ';';
        if (next.token.start != at ||
            !(operand ? !closed : strchr(closed ? ");" : "+-*()", *at) != NULL))
            return false;
        found = operand || (found && strchr(");", *at));
        at = next.token.end;
    }
    return found;
}

const char *ovl_python_floor_division(const char *text, const char *numbers) {
    for (ovl_token last = ovl_token_at(text); *last.start; last = ovl_token_at(last.end)) {
        const char *after = last.end + strspn(last.end, " ");
        if ((ovl_token_is_word(last) || ovl_token_is_number(last) || *last.start == ')') &&
            strncmp(after, "//", 2) == 0 && is_divisor(after + 2, numbers))
            return after;
    }
    return NULL;
}

bool ovl_python_name_is_free(const char *name, int axes) {
    return ovl_name_is_free(name, axes);
}
