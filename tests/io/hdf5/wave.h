/* A run with all that a stencil can have: two time levels, two frames that are read at their
 * corners too, an input, a dependence on the step, and probes. version1.h5 and version2.h5 hold its
 * step 5 with a `gain` of 0, so the rule and the starting values must stay as they are. */
#ifndef TESTS_CHECKPOINTS_WAVE_H
#define TESTS_CHECKPOINTS_WAVE_H

#include "saving.h"

enum { WAVE_STEPS = 12, WAVE_PROBES = 2, WAVE_FIELDS = 3 };
#define WAVE_GAIN 0x1p-10

typedef struct {
    int layout[2], fuse;
    bool blank;     /* it starts as rubbish, with frames and input unset, for a load to replace */
    bool one_frame; /* it is given no second frame */
} wave_options;

typedef struct {
    ovl_context *context;
    ovl_grid *grid;
    ovl_field *fields[WAVE_FIELDS];
    ovl_stencil *stencil;
    double traces[WAVE_STEPS * WAVE_PROBES]; /* on rank 0 */
    int64_t step;
} wave;

typedef struct {
    uint64_t checksums[WAVE_FIELDS];
    double traces[WAVE_STEPS * WAVE_PROBES];
} wave_result;

void wave_create(wave *w, ovl_context *within, wave_options options);
void wave_run_to(wave *w, int64_t step);
ovl_status wave_save(wave *w, const char *file);
void wave_load(wave *w, const char *file);
void wave_destroy(wave *w);

/* Runs to the end, and destroys it. The traces are rank 0's. */
wave_result wave_finish(wave *w);
void wave_compare(const wave_result *got, const wave_result *expected);

#endif
