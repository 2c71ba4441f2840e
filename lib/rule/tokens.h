/* Splits C text into words, numbers and single characters. */
#ifndef OVL_RULE_TOKENS_H
#define OVL_RULE_TOKENS_H

#include <stdbool.h>

/* At the end of the text a token is empty, and starts with the zero byte. */
typedef struct {
    const char *start, *end;
} ovl_token;

/* The first one at or after `text`, past white space and comments. */
ovl_token ovl_token_at(const char *text);

bool ovl_token_is_word(ovl_token token);
bool ovl_token_is_number(ovl_token token);
bool ovl_token_is(ovl_token token, const char *word, const char *suffix);
bool ovl_tokens_are_equal(ovl_token a, ovl_token b);

/* A floating literal with no suffix. */
bool ovl_token_is_plain_floating(ovl_token token);

/* Whether a line ends between two tokens, which a comment or a backslash does not bridge. */
bool ovl_tokens_span_lines(ovl_token first, ovl_token second);

/* A finite double as a C literal that is exact, and the same in any locale. */
typedef struct {
    char text[40];
} ovl_literal;
ovl_literal ovl_literal_of(double value);

#endif
