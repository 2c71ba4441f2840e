/* The sections. They report each row, failed or not, and go on to the next. All are collective. */
#ifndef BENCH_SECTIONS_H
#define BENCH_SECTIONS_H

#include "bench.h"
#include "problems.h"

/* These use the benchmark's connection. */
void section_rules(bench *b);
void section_pass(bench *b);
void section_exchange(bench *b);

/* This keeps only its transport. */
void section_targets(bench *b);

/* The rows of one workload. An optional one is skipped if memory is short. */
typedef void workload_rows(bench *b, const workload *w, bool optional);
workload_rows rule_rows, pass_rows;

/* For each combination of the lists in which the rule has that type. */
void each_workload(bench *b, const list *rules, const list *types, const list *sizes,
                   workload_rows *rows);

#endif
