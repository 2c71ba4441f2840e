/* Times passes on the real fields. On trial each pass reads the present arrays and writes the
 * spares, which never become the present ones. It records no probe that a run will not record
 * again, and no step converges. */
#include "stencil/tuning.h"

#include <math.h>
#include <stdlib.h>

enum { SAMPLES = 5 };
#define SAMPLE_SECONDS 2e-3 /* at least */

/* Samples are whole rounds, and whole graphs. */
static int64_t unit_steps(const ovl_stencil *stencil) {
    bool graph = stencil->build.exchange.graph == OVL_SWITCH_ON;
    return (int64_t)(graph ? ovl_graph_passes(stencil) : stencil->build.exchange.interval) *
           stencil->build.config.depth;
}

double ovl_trial_seconds(const ovl_stencil *stencil, double step_seconds) {
    return (SAMPLES + 1) * fmax((double)unit_steps(stencil) * step_seconds, 2 * SAMPLE_SECONDS);
}

static ovl_status sample(ovl_stencil *stencil, int64_t steps, double *seconds) {
    const ovl_group *world = &stencil->grid->context->world;
    double start = MPI_Wtime();
    ovl_status status =
        ovl_batches_run(stencil, OVL_RUN(.check_every = stencil->asked.config.tested), 0, steps);
    *seconds = MPI_Wtime() - start;
    stencil->run.step = 0;
    OVL_TRY(ovl_group_agree(world, status));
    return ovl_group_reduce(world, seconds, 1, MPI_DOUBLE, MPI_MAX);
}

static int compare(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

ovl_status ovl_trial_time(ovl_stencil *stencil, double most, ovl_timing *timing) {
    ovl_context *context = stencil->grid->context;
    *timing = (ovl_timing){0};
    OVL_TRY(ovl_group_agree(&context->world, ovl_frames_keep(stencil, true)));
    int64_t steps = unit_steps(stencil);
    double warm_up, seconds[SAMPLES];
    OVL_TRY(sample(stencil, steps, &warm_up));
    if (2 * warm_up > most)
        return OVL_OK;
    OVL_TRY(sample(stencil, steps, seconds));
    while (*seconds < SAMPLE_SECONDS)
        OVL_TRY(sample(stencil, steps *= 2, seconds));
    if (warm_up + SAMPLES * *seconds > most)
        return OVL_OK;
    for (int i = 1; i < SAMPLES; i++)
        OVL_TRY(sample(stencil, steps, &seconds[i]));
    qsort(seconds, SAMPLES, sizeof *seconds, compare);
    *timing =
        (ovl_timing){seconds[SAMPLES / 4] / (double)steps, seconds[SAMPLES / 2] / (double)steps,
                     seconds[SAMPLES * 3 / 4] / (double)steps};
    return OVL_OK;
}
