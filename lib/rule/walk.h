/* Goes through C text a token at a time, and knows what the preprocessor may do to each. */
#ifndef OVL_RULE_WALK_H
#define OVL_RULE_WALK_H

#include "rule/tokens.h"

enum { OVL_KNOWN_MACROS = 256 }; /* with more, any word may be one */

/* Starts zeroed. Macros are remembered from one text to the next. */
typedef struct {
    ovl_token last, token;
    int depth;              /* of brackets and braces, outside directives */
    int call;               /* the depth inside the outermost call of a macro, or 0 */
    bool in_directive;      /* from its # on */
    const char *parameters; /* of the macro that is being defined, or null */
    bool at_member;         /* it follows . or -> */
    bool in_arrow;          /* it is a part of ->, or a - that may start one */
    bool conditional;       /* an #if has been seen */
    int macro_count;
    ovl_token macros[OVL_KNOWN_MACROS];
} ovl_walk;

void ovl_walk_start(ovl_walk *walk, const char *text);

/* False at the end of the text. */
bool ovl_walk_next(ovl_walk *walk);

/* Whether the token is a macro's parameter, and so stands for other text. */
bool ovl_walk_at_parameter(const ovl_walk *walk);

/* Whether the token is in a macro's body or arguments, so that others may come to follow it. */
static inline bool ovl_walk_in_macro(const ovl_walk *walk) {
    return walk->in_directive || walk->call;
}

#endif
