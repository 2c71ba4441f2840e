/* The command line. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include "common/option_table.h"

/* Those from HALO on time the calls of a program that has its own kernels, on one rank. */
enum {
    RULES,
    STEPS,
    VOLUMES,
    PASS,
    EXCHANGE,
    TARGETS,
    HALO,
    OVERLAP,
    REDUCE,
    TIMEOUT,
    SHORT_RUNS,
    SECTIONS
};

enum { MOST_REPEATS = 1000, MOST_FIELDS = 128 };

typedef struct {
    int section;
    option_list rules, types, sizes;
    option_list depths, shapes, intervals, schedules, graphs;
    option_list transports, bytes, fields;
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
bool list_allows(const option_list *l, int64_t first, int64_t second);
const option_list *list_or(const option_list *l, const option_list *fallback);

#endif
