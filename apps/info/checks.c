#include "checks.h"

#include "common/job.h"
#include "progress.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define WRONG_VALUE OVL_ERR_CALLBACK

enum { LONG_ROW = 1 << 19, SAMPLES = 5, RULE_STEPS = 37 };
static const double LEAST_SECONDS = 0.004;

/* A field on a grid that wraps, whose values tell their cell and the `round` that set them. */
typedef struct {
    ovl_context *context;
    ovl_context_info job;
    ovl_grid *grid;
    ovl_field *field;
    ovl_field_info info;
    ovl_halo *halo;
    int round;
} torus;

static ovl_status open_torus(torus *t, ovl_context *context, ovl_grid_config grid,
                             ovl_sides ghosts) {
    *t = (torus){context, OVL_INIT(ovl_context_info), .info = OVL_INIT(ovl_field_info)};
    grid.periodic[0] = grid.periodic[1] = true;
    TRY(ovl_context_describe(context, &t->job));
    TRY(ovl_grid_create(context, &grid, &t->grid));
    TRY(ovl_field_create(t->grid, OVL_FIELD(.ghosts = ghosts), &t->field));
    return ovl_field_describe(t->field, &t->info);
}

static ovl_status close_torus(torus *t, ovl_status status) {
    ovl_halo_destroy(t->halo);
    ovl_field_destroy(t->field);
    ovl_grid_destroy(t->grid);
    return status;
}

static int ranks_of(const ovl_context *context) {
    ovl_context_info job = OVL_INIT(ovl_context_info);
    MUST(ovl_context_describe(context, &job));
    return job.ranks;
}

/* Each rank has one whole row and ghosts below it; or two rows, so that messages which are swapped
 * differ, and ghosts on both sides. */
static ovl_status open_slabs(torus *t, ovl_context *context, int64_t columns, bool both_ways) {
    int64_t rows = 1 + both_ways;
    int ranks = ranks_of(context);
    TRY(open_torus(t, context, *OVL_GRID(.layout = {1, ranks}, .cells = {columns, rows * ranks}),
                   (ovl_sides){{0, 1}, {0, both_ways}}));
    return ovl_halo_create(OVL_HALO(.fields = &t->field, .count = 1), &t->halo);
}

static int64_t wrap(int64_t index, int64_t count) {
    return index >= 0 && index < count ? index : (index % count + count) % count;
}

/* Never 0, and a seventh fills all the bits. */
static double value_of(int64_t index) {
    return (double)(index + 1) / 7;
}

static int64_t start_of_row(const torus *t, int64_t y) {
    const int64_t *cells = t->info.cells.hi;
    return (t->round * cells[1] + wrap(y, cells[1])) * cells[0];
}

static void fill_row(const int64_t first[OVL_AXES], int64_t count, double *values, void *user) {
    int64_t start = start_of_row(user, first[1]) + first[0];
    for (int64_t i = 0; i < count; i++)
        values[i] = value_of(start + i);
}

/* For a failure that may be this rank's alone. The others may then wait until the job is ended, so
 * the message cannot wait for them. */
static ovl_status alone(const torus *t, ovl_status status) {
    if (status && t->job.ranks > 1)
        fprintf(stderr, "overlap-info: rank %d: %s\n", t->job.rank, ovl_error_message());
    return status;
}

/* Each cell of the row must have the value of the one at (dx, dy) from it. */
static ovl_status expect_row(const torus *t, int64_t y, int64_t dx, int64_t dy, const char *what) {
    static double values[LONG_ROW];
    int64_t first = t->info.tile.lo[0], count = t->info.tile.hi[0] - first;
    int64_t start = start_of_row(t, y + dy), columns = t->info.cells.hi[0];
    count = count < LONG_ROW ? count : LONG_ROW;
    TRY(ovl_field_read(t->field, &(ovl_box){{first, y}, {first + count, y + 1, 1}}, values));
    for (int64_t i = 0; i < count; i++) {
        double wanted = value_of(start + wrap(first + i + dx, columns));
        if (values[i] != wanted)
            return ovl_error_set(WRONG_VALUE, "%s gave %.17g on %s, not %.17g", what, values[i],
                                 t->job.host, wanted);
    }
    return OVL_OK;
}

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
        TRY(alone(t, ovl_field_write(t->field, &t->info.tile,
                                     &(double){value_of(start_of_row(t, rank - hop))})));
        TRY(exchange(t, 1));
        status = status ? status : expect_row(t, rank - 1, 0, -hop, what);
    }
    return status;
}

ovl_status check_ring(ovl_context *context, trial *result) {
    torus t;
    ovl_status status = open_slabs(&t, context, 1, false);
    return close_torus(&t, status ? status : ovl_context_agree(context, pass_round(&t)));
}

static ovl_status expect_ghosts(const torus *t) {
    for (int side = 0; side < 2; side++) {
        char what[NAME_BYTES];
        snprintf(what, sizeof what, "an exchange of %" PRId64 " bytes with rank %d",
                 t->info.cells.hi[0] * t->info.element_bytes,
                 (int)wrap(t->job.rank + 2 * side - 1, t->job.ranks));
        TRY(expect_row(t, side ? t->info.tile.hi[1] : t->info.tile.lo[1] - 1, 0, 0, what));
    }
    return OVL_OK;
}

static ovl_status verify(torus *t) {
    t->round++;
    TRY(ovl_field_fill_rows(t->field, fill_row, t));
    TRY(ovl_context_agree(t->context, exchange(t, 1)));
    return ovl_context_agree(t->context, expect_ghosts(t));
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
    ovl_status status = open_slabs(&t, context, columns, true);
    return close_torus(&t, status ? status : verify_and_time(&t, seconds));
}

ovl_status check_exchange(ovl_context *context, trial *result) {
    double brief = 0, lengthy = 0;
    TRY(time_rows(context, 1, &brief));
    TRY(time_rows(context, LONG_ROW, &lengthy));
    result->latency = brief;
    result->bandwidth = 2.0 * LONG_ROW * sizeof(double) / lengthy;
    return OVL_OK;
}

static ovl_status expect_shift(const torus *t) {
    for (int64_t y = t->info.tile.lo[1]; y < t->info.tile.hi[1]; y++)
        TRY(expect_row(t, y, RULE_STEPS, -RULE_STEPS, "a rule"));
    return OVL_OK;
}

/* The report's residual takes a reduction over the transport. */
static ovl_status run_rule(torus *t, ovl_stencil **stencil) {
    static const char rule[] = "u_next = u(1, -1);";
    ovl_run_report report = OVL_INIT(ovl_run_report);
    TRY(ovl_field_fill_rows(t->field, fill_row, t));
    TRY(ovl_stencil_create(t->grid, OVL_STENCIL(.rule = rule, .reach = OVL_ALL_SIDES(1)), stencil));
    TRY(ovl_stencil_evolve(*stencil, "u", t->field));
    TRY(ovl_stencil_plan(*stencil));
    progress_renew();
    ovl_status status = alone(t, ovl_stencil_run(*stencil, OVL_RUN(.steps = RULE_STEPS), &report));
    return ovl_context_agree(t->context, status ? status : expect_shift(t));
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
    ovl_stencil *stencil = NULL;
    int64_t side = 128 + 2 * (int64_t)ranks_of(context);
    ovl_grid_config grid = *OVL_GRID(.cells = {side, side});
    TRY(find_layout(context, &grid));
    ovl_status status = open_torus(&t, context, grid, (ovl_sides){0});
    status = status ? status : run_rule(&t, &stencil);
    ovl_stencil_destroy(stencil);
    return close_torus(&t, status);
}
