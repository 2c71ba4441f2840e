#include "common/values.h"

#include <inttypes.h>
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

int parse_counts(const char *text, int64_t counts[MOST_COUNTS]) {
    static const char *const by[] = {"x", "X", "\u00d7", NULL};
    memset(counts, 0, MOST_COUNTS * sizeof *counts);
    for (int found = 0;
         found < MOST_COUNTS && take_count(&text, &counts[found]) && counts[found];) {
        found++;
        if (!*text)
            return found;
        if (!take_between_spaces(&text, by))
            break;
    }
    return 0;
}

bool parse_slice(const char *text, int64_t slice[2]) {
    const char *axes = "xyz", *axis = *text ? strchr(axes, *text | ('a' - 'A')) : NULL;
    if (!axis)
        return false;
    text++;
    slice[0] = axis - axes;
    slice[1] = -1;
    return !*text || (take_between_spaces(&text, (const char *[]){"=", NULL}) &&
                      parse_count(text, &slice[1]));
}

const char *counts_text(const int64_t counts[MOST_COUNTS], char text[COUNTS_BYTES]) {
    *text = 0;
    for (int i = 0, used = 0; i < MOST_COUNTS && counts[i]; i++)
        used += snprintf(text + used, COUNTS_BYTES - used, "%s%" PRId64, i ? "x" : "", counts[i]);
    return text;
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
