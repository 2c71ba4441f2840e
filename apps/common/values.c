#include "common/values.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Reads the digits at *text and moves past them. */
static bool take_digits(const char **text, uint64_t most, uint64_t *number) {
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    errno = 0;
    *number = strtoull(*text, &end, 10);
    *text = end;
    return !errno && *number <= most;
}

bool parse_seed(const char *text, uint64_t *seed) {
    return take_digits(&text, UINT64_MAX, seed) && !*text;
}

bool parse_amount(const char *text, double *amount) {
    char *end;
    *amount = strtod(text, &end);
    return text[strspn(text, "0123456789.eE+-")] == 0 && end != text && !*end &&
           isfinite(*amount) && *amount >= 0;
}

bool parse_count(const char *text, int64_t *count) {
    uint64_t whole;
    double amount;
    if (parse_seed(text, &whole) && whole < INT64_MAX)
        *count = (int64_t)whole;
    else if (parse_amount(text, &amount) && amount == floor(amount) && amount < 0x1p63)
        *count = (int64_t)amount;
    else
        return false;
    return true;
}

bool parse_pair(const char *text, bool square, int64_t pair[2]) {
    uint64_t first, second;
    if (!take_digits(&text, INT64_MAX, &first))
        return false;
    if (square && !*text)
        second = first;
    else if (tolower((unsigned char)*text++) != 'x' || !take_digits(&text, INT64_MAX, &second))
        return false;
    pair[0] = (int64_t)first;
    pair[1] = (int64_t)second;
    return !*text && first && second;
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
