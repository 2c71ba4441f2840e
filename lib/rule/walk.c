#include "rule/walk.h"

#include <string.h>

static bool is_macro(const ovl_walk *walk, ovl_token word) {
    for (int i = 0; i < walk->macro_count; i++)
        if (ovl_tokens_are_equal(walk->macros[i], word))
            return true;
    return walk->macro_count == OVL_KNOWN_MACROS;
}

static void enter_directive(ovl_walk *walk) {
    ovl_token kind = ovl_token_at(walk->token.end), name = ovl_token_at(kind.end);
    walk->in_directive = true;
    walk->conditional |= strncmp(kind.start, "if", 2) == 0;
    if (!ovl_token_is(kind, "define", ""))
        return;
    if (walk->macro_count < OVL_KNOWN_MACROS)
        walk->macros[walk->macro_count++] = name;
    walk->parameters = *name.end == '(' ? name.end : NULL;
}

void ovl_walk_start(ovl_walk *walk, const char *text) {
    walk->token = (ovl_token){text, text};
    walk->in_directive = false;
    walk->parameters = NULL;
}

bool ovl_walk_next(ovl_walk *walk) {
    walk->last = walk->token;
    walk->token = ovl_token_at(walk->last.end);
    if (ovl_tokens_span_lines(walk->last, walk->token)) {
        walk->in_directive = false;
        walk->parameters = NULL;
    }
    char c = *walk->token.start, before = *walk->last.start;
    bool continues = walk->in_arrow && before == '-' && walk->last.end == walk->token.start;
    walk->at_member = before == '.' || (before == '>' && walk->in_arrow);
    walk->in_arrow = c == (continues ? '>' : '-');
    if (c == '#' && !walk->in_directive)
        enter_directive(walk);
    if (walk->in_directive)
        return c;
    walk->depth += (c == '(' || c == '{') - (c == ')' || c == '}');
    if (walk->depth < walk->call)
        walk->call = 0;
    if (c == '(' && !walk->call && is_macro(walk, walk->last))
        walk->call = walk->depth;
    return c;
}

bool ovl_walk_at_parameter(const ovl_walk *walk) {
    if (!walk->parameters)
        return false;
    for (ovl_token token = ovl_token_at(walk->parameters); !strchr(")", *token.start);
         token = ovl_token_at(token.end))
        if (ovl_tokens_are_equal(token, walk->token))
            return true;
    return false;
}
