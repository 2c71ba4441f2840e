/* Prints JSON on stdout. A key is null at the top and within a list. */
#ifndef APP_JSON_H
#define APP_JSON_H

#include <overlap.h>

/* With '{' and '}', or '[' and ']'. An object in a list starts a line; the outermost ends one. */
void json_open(const char *key, char bracket);
void json_close(char bracket);

/* Any bytes, in ASCII. A byte that is not UTF-8 becomes U+FFFD. */
void json_text(const char *key, const char *text);

/* A null text, and a number that is not finite, give null too. */
void json_null(const char *key);

void json_truth(const char *key, bool truth);
void json_count(const char *key, int64_t count);
void json_pair(const char *key, int64_t first, int64_t second);
void json_counts(const char *key, const int64_t *counts, int length);
void json_number(const char *key, double number, int digits);

/* The key `simulated`, as in the library's report but for the job's size and layout. */
void json_simulated(const ovl_context_info *context);

#endif
