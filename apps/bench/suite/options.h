/* The command line. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include <overlap.h>

typedef enum { RULES, PASS, EXCHANGE, TARGETS, SECTIONS } section;

enum { MOST_ITEMS = 32, MOST_REPEATS = 1000, MOST_FIELDS = 128 };

/* An item is a pair, or a number or choice followed by 0. `auto` is 0, and so are the items past
 * the count. */
typedef struct {
    int count;
    int64_t items[MOST_ITEMS][2];
} list;

typedef struct {
    int section;
    list rules, types, sizes;
    list depths, shapes, intervals, schedules, graphs;
    list transports, bytes, fields;
    int device;
    int64_t steps, repeats; /* 0 steps: as many as a fair timing needs */
    double tune, delay_us;
    bool residual, loopback, no_baseline, plan, json, help, version;
} options;

/* `words` are the arguments after the name of the program, ended by null. */
ovl_status options_parse(char **words, options *o);
void options_help(void);

/* Null past the last. */
const char *section_name(int index);

/* An empty list allows anything. */
bool list_allows(const list *l, int64_t first, int64_t second);
const list *list_or(const list *l, const list *fallback);

#endif
