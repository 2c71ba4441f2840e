/* A workload that the library has planned, on a grid of its own. All here is collective. */
#ifndef BENCH_INSTANCE_H
#define BENCH_INSTANCE_H

#include "problems.h"
#include "timer.h"

typedef struct {
    const bench *bench;
    workload work;
    ovl_grid *grid;
    ovl_field *fields[MOST_OPERANDS];
    ovl_stencil *stencil;
    ovl_stencil_info plan;
    int extra_steps; /* that each run takes beyond its count */
} instance;

/* The workload sets the config's size, texts, reach, type and residual. Close it after a failure
 * too. */
ovl_status instance_open(instance *it, const bench *b, const workload *w,
                         ovl_stencil_config settings);
void instance_close(instance *it);

/* Its count is of steps. */
task instance_task(instance *it);

/* Of the evolving fields, after that many steps from the values that all verifications start with.
 */
ovl_status instance_checksum(instance *it, int64_t steps, uint64_t *checksum);

/* Zeros and NaNs would give equal checksums too, and may run at another speed. */
ovl_status instance_check_values(const instance *it);

#endif
