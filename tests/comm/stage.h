/* A job whose last rank stays away from a call. Set-up has the usual timeout, so that no load on
 * the machine can break it; only the call under test has a short one. */
#ifndef DEADLINES_STAGE_H
#define DEADLINES_STAGE_H

#include "../support/harness.h"

#include <stdatomic.h>

typedef struct {
    ovl_context *context;
    ovl_grid *grid; /* a ring of row slabs */
    ovl_field *field;
    ovl_halo *halo;
    ovl_reduction *sum;
    ovl_stencil *stencil;
    bool absent; /* this rank */
    atomic_int alarms;
    char alarm[512];
} stage;

/* The config's handler is replaced. */
void stage_open(stage *s, const ovl_context_config *config);
void stage_plan_stencil(stage *s);
void stage_close(stage *s);

/* The timeout from now on: long enough for a few GPU time slices, and a round of the watchdog. */
double stage_tighten(stage *s);

/* A barrier outside the library. The absent rank waits here until the others have given up. */
void stage_meet(void);

/* The handler was called once, with a message that names this rank and has these words. */
void stage_expect_alarm(const stage *s, const char *words);

void stage_alarm(const char *message, void *user);
void nap(double seconds);

#endif
