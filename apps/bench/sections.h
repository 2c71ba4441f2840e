/* The sections. They report each row, failed or not, and go on to the next. All are collective. */
#ifndef BENCH_SECTIONS_H
#define BENCH_SECTIONS_H

#include "bench.h"

/* They use the benchmark's connection, of which the targets keep only the transport. */
typedef void section(bench *b);
section section_rules, section_steps, section_volumes, section_pass, section_exchange,
    section_targets;
section section_halo, section_overlap, section_reduce, section_timeout, section_calls;

#endif
