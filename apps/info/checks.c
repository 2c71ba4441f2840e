#include "checks.h"

#include "common/job.h"
#include "progress.h"
#include "torus.h"

#include <stdlib.h>
#include <string.h>

enum { SAMPLES = 5, RULE_STEPS = 37 };
static const double LEAST_SECONDS = 0.004;

static ovl_status exchange(const torus *t, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        TRY(alone(t, ovl_halo_exchange(t->halo, NULL)));
    return alone(t, ovl_context_wait(t->context, NULL));
}

/* A rank passes on what it should have got, so that only the link at fault is blamed. */
static ovl_status pass_round(const torus *t) {
    int rank = t->job.rank;
    char what[NAME_BYTES];
    snprintf(what, sizeof what, "the ring's step from rank %d", (int)wrap(rank - 1, t->job.ranks));
    ovl_status status = OVL_OK;
    for (int hop = 0; hop < t->job.ranks; hop++) {
        progress_renew();
        TRY(alone(
            t, ovl_field_write(t->field, &t->info.tile, &(double){torus_value(t, 0, rank - hop)})));
        TRY(exchange(t, 1));
        status = status ? status : torus_expect_row(t, rank - 1, 0, -hop, what);
    }
    return status;
}

ovl_status check_ring(ovl_context *context, trial *result) {
    torus t;
    ovl_status status = torus_open_slabs(&t, context, (slab_config){1});
    return torus_close(&t, status ? status : ovl_context_agree(context, pass_round(&t)));
}

static ovl_status verify(torus *t) {
    t->round++;
    TRY(torus_fill(t));
    TRY(ovl_context_agree(t->context, exchange(t, 1)));
    return ovl_context_agree(t->context, torus_expect_ghosts(t));
}

/* By the slowest rank's clock. The ranks come from a collective call, so they start together. */
static ovl_status time_batch(const torus *t, int64_t count, double *seconds) {
    progress_renew();
    double start = MPI_Wtime();
    ovl_status status = exchange(t, count);
    *seconds = MPI_Wtime() - start;
    TRY(ovl_context_agree(t->context, status));
    return job_reduce(t->context, seconds, 1, MPI_DOUBLE, MPI_MAX, "the slowest rank's time");
}

static ovl_status verify_and_time(torus *t, double *seconds) {
    TRY(verify(t));
    double each[SAMPLES];
    int64_t count = 1;
    for (int taken = 0; taken < SAMPLES;) {
        TRY(time_batch(t, count, seconds));
        if (*seconds < LEAST_SECONDS)
            count *= 2;
        else
            each[taken++] = *seconds / (double)count;
    }
    *seconds = median(each, SAMPLES);
    return verify(t);
}

static ovl_status time_rows(ovl_context *context, int64_t columns, double *seconds) {
    torus t;
    ovl_status status = torus_open_slabs(&t, context, (slab_config){columns, .both_ways = true});
    return torus_close(&t, status ? status : verify_and_time(&t, seconds));
}

ovl_status check_exchange(ovl_context *context, trial *result) {
    double brief = 0, lengthy = 0;
    TRY(time_rows(context, 1, &brief));
    TRY(time_rows(context, LONG_ROW, &lengthy));
    result->latency = brief;
    result->bandwidth = 2.0 * LONG_ROW * sizeof(double) / lengthy;
    return OVL_OK;
}

/* The report's residual takes a reduction over the transport. */
static ovl_status run_rule(torus *t) {
    ovl_run_report report = OVL_INIT(ovl_run_report);
    TRY(torus_plan_shift(t));
    progress_renew();
    ovl_status status =
        alone(t, ovl_stencil_run(t->stencil, OVL_RUN(.steps = RULE_STEPS), &report));
    return ovl_context_agree(t->context, status ? status : torus_expect_shift(t, RULE_STEPS));
}

/* The rule that is checked has two axes. So a layout of three is only tried on a grid, and the rule
 * gets slabs. */
static ovl_status find_layout(ovl_context *context, ovl_grid_config *config) {
    const char *text = getenv("OVERLAP_LAYOUT");
    bool has_three = text && strchr(text, 'x') != strrchr(text, 'x');
    TRY(job_reduce(context, &has_three, 1, MPI_C_BOOL, MPI_LOR, "the ranks' layouts"));
    if (!has_three)
        return OVL_OK;
    int ranks = ranks_of(context);
    ovl_grid *grid;
    TRY(ovl_grid_create(context, OVL_GRID(.cells = {ranks, ranks, ranks}), &grid));
    ovl_grid_destroy(grid);
    config->layout[0] = 1;
    config->layout[1] = ranks;
    return OVL_OK;
}

/* Any layout fits the grid. */
ovl_status check_rule(ovl_context *context, trial *result) {
    torus t;
    int64_t side = 128 + 2 * (int64_t)ranks_of(context);
    ovl_grid_config grid = *OVL_GRID(.cells = {side, side});
    TRY(find_layout(context, &grid));
    ovl_status status = torus_open(&t, context, grid);
    return torus_close(&t, status ? status : run_rule(&t));
}
