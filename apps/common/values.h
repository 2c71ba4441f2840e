/* The values that options take. Each parser returns false if the text is not such a value. Numbers
 * are decimal, with a point in any locale. */
#ifndef APP_VALUES_H
#define APP_VALUES_H

#include <stdbool.h>
#include <stdint.h>

/* A whole number that is not negative, exactly: 1000, 1e3 or 2.5e6. */
bool parse_count(const char *text, int64_t *count);

/* The same, up to 2^64 - 1. */
bool parse_seed(const char *text, uint64_t *seed);

/* A number that neither overflows nor underflows to 0. */
bool parse_real(const char *text, double *real);

/* Reads such a number at *text, and moves past it. */
bool take_real(const char **text, double *real);

/* For %.*g: 15 if they lose nothing, so that 0.00052 looks as it was typed; else 17. */
int exact_digits(double value);

/* A number that is not negative. */
bool parse_amount(const char *text, double *amount);

/* A time up to a second with its unit, as in 5us. */
bool parse_time(const char *text, double *microseconds);

/* Two numbers, the lesser first, as in -1,1 or -1:1. */
bool parse_range(const char *text, double range[2]);

enum { MOST_COUNTS = 3, COUNTS_BYTES = 64 };

/* Up to three positive counts, as in 512, 512x256 or 64X64X32. Returns how many, and 0 for any
 * other text. Zeros follow them. */
int parse_counts(const char *text, int64_t counts[MOST_COUNTS]);

/* The reverse. The text of COUNTS_TEXT lives until the end of the block. */
const char *counts_text(const int64_t counts[MOST_COUNTS], char text[COUNTS_BYTES]);
#define COUNTS_TEXT(counts) counts_text(counts, (char[COUNTS_BYTES]){""})

/* An axis and an index along it, as in z=40. An axis alone has the index -1. */
bool parse_slice(const char *text, int64_t slice[2]);

/* One of name_of(0), name_of(1), and so on up to the first null. */
bool parse_choice(const char *text, const char *(*name_of)(int), int *choice);

#endif
