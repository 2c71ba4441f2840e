/* The benchmarks' arguments. Each parser returns false if the text is not such a value. */
#ifndef BENCH_ARGUMENTS_H
#define BENCH_ARGUMENTS_H

#include "common/values.h"

enum { MOST_ITEMS = 16, AUTOMATIC_DEPTH = 0 };

typedef struct {
    int count, items[MOST_ITEMS];
} list;

/* Both take items with commas between them, and cut up the text. A depth is `auto`, or positive. */
bool parse_depths(char *text, list *depths);
bool parse_names(char *text, const char *(*name_of)(int), list *choices);

/* An empty list allows anything. */
bool list_allows(const list *choices, int item);

#endif
