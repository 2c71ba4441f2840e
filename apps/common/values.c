#include "common/values.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

/* The parts of a number's text. */
typedef struct {
    bool negative, zero;
    const char *digits, *point, *end; /* `point` is where it is, or would be */
    int64_t exponent;
} decimal;

static bool take(const char **text, const char *token) {
    bool found = strncmp(*text, token, strlen(token)) == 0;
    *text += found ? strlen(token) : 0;
    return found;
}

static bool take_minus(const char **text) {
    return !take(text, "+") && take(text, "-");
}

/* One that is longer than any text is as good as infinite. */
static bool take_exponent(const char **text, int64_t *exponent) {
    int sign = take_minus(text) ? -1 : 1;
    const char *first = *text;
    for (; **text >= '0' && **text <= '9'; ++*text)
        if (llabs(*exponent) < INT64_MAX / 100)
            *exponent = 10 * *exponent + (int64_t)sign * (**text - '0');
    return *text > first;
}

static bool take_decimal(const char **text, decimal *number) {
    *number = (decimal){.negative = take_minus(text)};
    number->digits = *text;
    number->point = *text += strspn(*text, DIGITS);
    bool has_point = take(text, ".");
    number->end = *text += strspn(*text, DIGITS);
    number->zero = number->digits + strspn(number->digits, "0.") >= number->end;
    if (number->end - number->digits == has_point)
        return false;
    return !(take(text, "e") || take(text, "E")) || take_exponent(text, &number->exponent);
}

static bool append_digit(uint64_t *whole, int digit) {
    return !__builtin_mul_overflow(*whole, 10, whole) &&
           !__builtin_add_overflow(*whole, digit, whole);
}

/* Not through a double, which has only 53 bits. */
static bool take_whole(const char **text, uint64_t *whole) {
    decimal number;
    if (!take_decimal(text, &number) || number.negative)
        return false;
    *whole = 0;
    int64_t places = number.point - number.digits + number.exponent; /* before the point */
    for (const char *at = number.digits; at < number.end; at++)
        if (*at != '.' && !(places-- > 0 ? append_digit(whole, *at - '0') : *at == '0'))
            return false;
    for (; places > 0 && *whole; places--)
        if (!append_digit(whole, 0))
            return false;
    return true;
}

/* INT64_MAX is left to mean "no limit". */
static bool take_count(const char **text, int64_t *count) {
    uint64_t whole;
    if (!take_whole(text, &whole) || whole >= INT64_MAX)
        return false;
    *count = (int64_t)whole;
    return true;
}

bool parse_count(const char *text, int64_t *count) {
    return take_count(&text, count) && !*text;
}

bool parse_seed(const char *text, uint64_t *seed) {
    return take_whole(&text, seed) && !*text;
}

bool take_real(const char **text, double *real) {
    const char *start = *text;
    decimal number;
    if (!take_decimal(text, &number))
        return false;
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL); /* built in, so nothing is allocated */
    *real = number.zero ? 0 : strtod_l(start, NULL, plain);
    freelocale(plain);
    return isfinite(*real) && (number.zero || *real != 0);
}

bool parse_real(const char *text, double *real) {
    return take_real(&text, real) && !*text;
}

int exact_digits(double value) {
    char brief[32];
    double read;
    snprintf(brief, sizeof brief, "%.15g", value);
    return parse_real(brief, &read) && read == value ? 15 : 17;
}

bool parse_amount(const char *text, double *amount) {
    return parse_real(text, amount) && *amount >= 0;
}

bool parse_time(const char *text, double *microseconds) {
    static const struct {
        const char *name;
        double microseconds;
    } units[] = {{"ns", 1e-3}, {"us", 1}, {"ms", 1e3}, {"s", 1e6}};
    if (!take_real(&text, microseconds))
        return false;
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        if (strcmp(text, units[i].name) == 0) {
            *microseconds *= units[i].microseconds;
            return *microseconds >= 0 && *microseconds <= 1e6;
        }
    }
    return false;
}

static bool take_between_spaces(const char **text, const char *const *tokens) {
    *text += strspn(*text, " ");
    while (*tokens && !take(text, *tokens))
        tokens++;
    *text += strspn(*text, " ");
    return *tokens;
}

bool parse_range(const char *text, double range[2]) {
    static const char *const to[] = {",", ":", NULL};
    return take_real(&text, &range[0]) && take_between_spaces(&text, to) &&
           parse_real(text, &range[1]) && range[0] < range[1];
}

bool parse_pair(const char *text, bool square, int64_t pair[2]) {
    static const char *const by[] = {"x", "X", "\u00d7", NULL};
    if (!take_count(&text, &pair[0]))
        return false;
    if (square && !*text)
        pair[1] = pair[0];
    else if (!take_between_spaces(&text, by) || !parse_count(text, &pair[1]))
        return false;
    return pair[0] && pair[1];
}

bool parse_choice(const char *text, const char *(*name_of)(int), int *choice) {
    for (int i = 0; name_of(i); i++) {
        if (strcmp(text, name_of(i)) == 0) {
            *choice = i;
            return true;
        }
    }
    return false;
}
