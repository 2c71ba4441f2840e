/* What rules are measured against: a plain copy, and the textbook's stencil code. That has two
 * buffers on row slabs, and one step a kernel. The edge rows and their exchange go into an urgent
 * stream, beside the interior. It computes no residual. */
#ifndef BENCH_BASELINE_H
#define BENCH_BASELINE_H

#include "problems.h"
#include "timer.h"

enum { LEAST_BASELINE_STEPS = 8 };

/* Collective. Gives the checksum after that many steps, and then times it. Its memory
 * is free again on return. */
ovl_status run_baseline(bench *b, const workload *w, int64_t steps, uint64_t *checksum,
                        timing *time);

/* Collective. Sets the benchmark's copy rate. */
ovl_status measure_copy_rate(bench *b);

#endif
