/* The values that options take. Each parser returns false if the text is not such a value. */
#ifndef APP_VALUES_H
#define APP_VALUES_H

#include <stdbool.h>
#include <stdint.h>

/* A whole number that is not negative: 1000 or 1e3. */
bool parse_count(const char *text, int64_t *count);

bool parse_seed(const char *text, uint64_t *seed);

/* A finite number that is not negative. */
bool parse_amount(const char *text, double *amount);

/* Two positive whole numbers, as in 512x256. If `square` is set, 512 means 512x512. */
bool parse_pair(const char *text, bool square, int64_t pair[2]);

/* One of name_of(0), name_of(1), and so on up to the first null. */
bool parse_choice(const char *text, const char *(*name_of)(int), int *choice);

#endif
