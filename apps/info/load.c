/* Bursts of exchanges and sums with no wait between them. Each takes an array of its own, so a
 * message that is stale, early or torn stays there to be found. */
#include "checks.h"
#include "progress.h"
#include "torus.h"

#include <time.h>

enum { BURST = 16, STENCIL_SIDE = 512, STENCIL_STEPS = 2, LATE_NANOSECONDS = 1000000 };

/* Ranks that take turns on a GPU need milliseconds for each exchange. */
enum { FEW_BURSTS = 2, MANY_BURSTS = 16 };

/* In rows of such lengths one column has whole numbers, whose sum is exact in any order. */
enum { SMALL_ROW = DIVISOR, LARGE_ROW = DIVISOR * 20000, WHOLE_COLUMN = DIVISOR - 1 };

/* With one-sided halos and open ends, no message holds the first rank back. */
static const slab_config cases[] = {{SMALL_ROW, .open_ended = true},
                                    {SMALL_ROW, .both_ways = true},
                                    {LARGE_ROW, .open_ended = true},
                                    {LARGE_ROW, .both_ways = true}};

typedef struct {
    torus shifted; /* the stencil's */
    int64_t steps;
    torus sums; /* device memory for a burst's results */
    torus slabs;
    ovl_field *arrays[BURST];
    ovl_reduction *sum;
    int burst;
} load;

/* Points the slabs' field at the array of one of the burst's exchanges. */
static ovl_status take_array(load *l, int index) {
    ovl_field_info array = OVL_INIT(ovl_field_info);
    l->slabs.round = l->burst * BURST + index;
    TRY(ovl_field_describe(l->arrays[index], &array));
    return ovl_field_rebind(l->slabs.field, array.data);
}

static ovl_status exchange_beside_stencil(load *l) {
    TRY(ovl_halo_begin(l->slabs.halo, NULL));
    ovl_status status = ovl_stencil_queue(l->shifted.stencil, OVL_RUN(.steps = STENCIL_STEPS));
    ovl_status ended = ovl_halo_end(l->slabs.halo, NULL);
    l->steps += STENCIL_STEPS;
    return status ? status : ended;
}

/* The stencil and the sums keep the ranks in step, so they come after the plain exchanges. */
static ovl_status run_burst(load *l) {
    if ((l->slabs.job.rank + l->burst) % 2)
        nanosleep(&(struct timespec){.tv_nsec = LATE_NANOSECONDS}, NULL);
    for (int i = 0; i < BURST; i++) {
        TRY(take_array(l, i));
        TRY(i < BURST / 2 ? ovl_halo_exchange(l->slabs.halo, NULL) : exchange_beside_stencil(l));
    }
    for (int i = 0; i < BURST; i++) {
        TRY(take_array(l, i));
        TRY(ovl_reduction_queue(l->sum, (double *)l->sums.info.data + i, NULL));
    }
    return ovl_context_wait(l->slabs.context, NULL);
}

static ovl_status expect_sum(const torus *t, double got) {
    double wanted = 0;
    for (int64_t y = 0; y < t->info.cells.hi[1]; y++)
        wanted += torus_value(t, WHOLE_COLUMN, y);
    return got == wanted ? OVL_OK
                         : ovl_error_set(WRONG_VALUE, "a sum gave %.17g on %s, not %.17g", got,
                                         t->job.host, wanted);
}

static ovl_status expect_burst(load *l) {
    double sums[BURST];
    TRY(ovl_field_read(l->sums.field, &l->sums.info.tile, sums));
    for (int i = 0; i < BURST; i++) {
        TRY(take_array(l, i));
        TRY(torus_expect_ghosts(&l->slabs));
        TRY(expect_sum(&l->slabs, sums[i]));
    }
    return OVL_OK;
}

static ovl_status check_burst(load *l) {
    torus *t = &l->slabs;
    progress_renew();
    for (int i = 0; i < BURST; i++) {
        TRY(ovl_context_agree(t->context, take_array(l, i)));
        TRY(torus_fill(t));
    }
    TRY(ovl_context_agree(t->context, alone(t, run_burst(l))));
    return ovl_context_agree(t->context, expect_burst(l));
}

static ovl_status open_case(load *l, slab_config slabs) {
    torus *t = &l->slabs;
    TRY(torus_open_slabs(t, l->shifted.context, slabs));
    for (int i = 0; i < BURST; i++)
        TRY(ovl_field_create(t->grid, OVL_FIELD(.ghosts = t->ghosts), &l->arrays[i]));
    const ovl_box column = {{WHOLE_COLUMN}, {WHOLE_COLUMN + 1, t->info.cells.hi[1], 1}};
    const ovl_quantity sum = {OVL_SUM, {t->field}, .clip = &column};
    return ovl_reduction_create(OVL_REDUCTION(.quantities = &sum, .count = 1), &l->sum);
}

static ovl_status close_case(load *l, ovl_status status) {
    ovl_reduction_destroy(l->sum);
    l->sum = NULL;
    for (int i = 0; i < BURST; i++) {
        ovl_field_destroy(l->arrays[i]);
        l->arrays[i] = NULL;
    }
    return torus_close(&l->slabs, status);
}

static ovl_status check_case(load *l, slab_config slabs, int bursts) {
    ovl_status status = open_case(l, slabs);
    for (int i = 0; i < bursts && !status; i++, l->burst++)
        status = check_burst(l);
    return close_case(l, status);
}

static ovl_status check_cases(load *l, ovl_context *context, bool shared) {
    const int ranks = ranks_of(context);
    TRY(torus_open(&l->sums, context, *OVL_GRID(.layout = {1, ranks}, .cells = {BURST, ranks})));
    TRY(torus_open(
        &l->shifted, context,
        *OVL_GRID(.layout = {1, ranks}, .cells = {STENCIL_SIDE, (int64_t)STENCIL_SIDE * ranks})));
    TRY(torus_plan_shift(&l->shifted));
    for (int c = 0; c < COUNT(cases); c++)
        TRY(check_case(l, cases[c],
                       shared || cases[c].columns == LARGE_ROW ? FEW_BURSTS : MANY_BURSTS));
    return ovl_context_agree(context, torus_expect_shift(&l->shifted, l->steps));
}

ovl_status check_load(ovl_context *context, trial *t) {
    load l = {0};
    ovl_status status = check_cases(&l, context, t->shared);
    return torus_close(&l.sums, torus_close(&l.shifted, status));
}
