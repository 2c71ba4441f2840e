/* The input is an option's value. The C library is the judge of what the parsers accept. */
#include "../support/fuzz.h"

#include "common/values.h"

#include <math.h>
#include <string.h>

const char fuzz_seeds[] = "tests/apps/seeds/*";

static bool reads_as(const char *text, double value) {
    char *end;
    return strtod(text, &end) == value && end > text && !*end;
}

static void check_wholes(const char *text) {
    uint64_t seed;
    int64_t count;
    bool is_seed = parse_seed(text, &seed), is_count = parse_count(text, &count);
    INSIST(is_count == (is_seed && seed < INT64_MAX));
    INSIST(!is_seed || (reads_as(text, (double)seed) && strtold(text, NULL) == (long double)seed));
    INSIST(!is_count || (uint64_t)count == seed);
    size_t length = strlen(text);
    INSIST(is_count || !length || length > 18 || strspn(text, "0123456789") < length);
}

static void check_reals(const char *text) {
    double real, amount, range[2];
    bool is_real = parse_real(text, &real);
    INSIST(!is_real || (isfinite(real) && reads_as(text, real)));
    INSIST(parse_amount(text, &amount) == (is_real && real >= 0));
    real = strtod(text, NULL);
    bool decimal = !text[strspn(text, "0123456789.eE+-")];
    INSIST(is_real || !(decimal && isnormal(real) && reads_as(text, real)));
    if (parse_range(text, range))
        INSIST(range[0] == real && range[0] < range[1] && isfinite(range[1] / 2 - range[0] / 2));
}

static void check_counts(const char *text) {
    int64_t counts[MOST_COUNTS], again[MOST_COUNTS], count;
    int found = parse_counts(text, counts);
    INSIST((found == 1) == (parse_count(text, &count) && count > 0));
    if (found)
        INSIST((double)counts[0] == strtod(text, NULL) &&
               parse_counts(COUNTS_TEXT(counts), again) == found &&
               !memcmp(counts, again, sizeof counts));
    if (parse_slice(text, counts))
        INSIST(counts[0] >= 0 && counts[0] < 3 && counts[1] >= -1);
}

static const char *name_of(int index) {
    static const char *const names[] = {"auto", "edges-first", NULL};
    return names[index];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size);
    INSIST(text);
    check_wholes(text);
    check_reals(text);
    check_counts(text);
    int choice;
    INSIST(!parse_choice(text, name_of, &choice) || strcmp(text, name_of(choice)) == 0);
    free(text);
    return 0;
}
