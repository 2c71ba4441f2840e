#include "rule/tokens.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define DIGITS "0123456789"
#define WORD DIGITS "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

static bool among(char c, const char *set) {
    return c && strchr(set, c);
}

/* Past one blank, comment or joined line end, if there is one. */
static const char *skip_blank(const char *at) {
    if (strncmp(at, "//", 2) == 0)
        return at + strcspn(at, "\n");
    if (strncmp(at, "/*", 2) == 0) {
        const char *end = strstr(at + 2, "*/");
        return end ? end + 2 : at + strlen(at);
    }
    if (*at == '\\' && at[1 + (at[1] == '\r')] == '\n')
        return at + 2 + (at[1] == '\r');
    return at + among(*at, " \t\r\n\f\v");
}

static bool starts_number(const char *at) {
    return among(at[*at == '.'], DIGITS);
}

ovl_token ovl_token_at(const char *text) {
    while (skip_blank(text) != text)
        text = skip_blank(text);
    const char *end = text + strspn(text, WORD);
    if (starts_number(text))
        for (end = text + 1;
             among(*end, WORD ".") || (among(*end, "+-") && among(end[-1], "eEpP"));)
            end++;
    return (ovl_token){text, end + (end == text && *text)};
}

bool ovl_token_is_word(ovl_token token) {
    return among(*token.start, WORD) && !starts_number(token.start);
}

bool ovl_token_is_number(ovl_token token) {
    return starts_number(token.start);
}

bool ovl_token_is(ovl_token token, const char *word, const char *suffix) {
    size_t length = strlen(word);
    return (size_t)(token.end - token.start) == length + strlen(suffix) &&
           strncmp(token.start, word, length) == 0 &&
           strncmp(token.start + length, suffix, strlen(suffix)) == 0;
}

bool ovl_tokens_are_equal(ovl_token a, ovl_token b) {
    return a.start && a.end - a.start == b.end - b.start &&
           strncmp(a.start, b.start, a.end - a.start) == 0;
}

bool ovl_token_is_plain_floating(ovl_token token) {
    if (!starts_number(token.start) || !among(token.end[-1], DIGITS "."))
        return false;
    bool hex = *token.start == '0' && among(token.start[1], "xX");
    for (const char *at = token.start; at < token.end; at++)
        if (among(*at, hex ? "pP" : ".eE"))
            return true;
    return false;
}

bool ovl_tokens_span_lines(ovl_token first, ovl_token second) {
    for (const char *at = first.end; at < second.start; at = skip_blank(at))
        if (*at == '\n')
            return true;
    return false;
}

ovl_literal ovl_literal_of(double value) {
    int exponent;
    double digits = ldexp(frexp(fabs(value), &exponent), DBL_MANT_DIG);
    ovl_literal literal;
    snprintf(literal.text, sizeof literal.text, "%s0x%llxp%d", signbit(value) ? "-" : "",
             (unsigned long long)digits, exponent - DBL_MANT_DIG);
    return literal;
}
