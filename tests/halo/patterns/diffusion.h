/* A small GPU code that uses every kind of exchange, for the tests of what a CUDA code brings
 * along: streams, graphs, memory and a context. Every rank must send, so a single one needs
 * loop-back. */
#ifndef PATTERNS_DIFFUSION_H
#define PATTERNS_DIFFUSION_H

#include "gpu.h"
#include "simulation.h"

enum { HEAT, NEW_HEAT };

/* The sides of a torus are packed. Those of dense slabs can travel as they lie. */
typedef enum { TORUS, SLABS } geometry;

typedef struct {
    simulation sim;
    ovl_halo *halo;
    ovl_reduction *total;
    double *sum; /* on the device */
} diffusion;

void open_geometry(simulation *sim, ovl_context *in, geometry shape);

/* After its simulation was opened, and given the stream and the allocator to test. */
void diffusion_plan(diffusion *d);

/* Four steps, which leave the arrays where they were, and a sum. Every kernel starts late, so that
 * work which does not wait for it overtakes it. */
void diffusion_queue(diffusion *d);

/* After that many of those have run. */
void diffusion_check_and_close(diffusion *d, int rounds);

#endif
