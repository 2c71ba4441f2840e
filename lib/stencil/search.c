/* Candidates against the best so far, while there is time. Every time that decides anything is the
 * slowest rank's, so all ranks take one path. */
#include "stencil/tuning.h"

#include <math.h>

#define LEAST_GAIN 0.02 /* by which a candidate must win, beyond the samples' spread */
#define ROW_PADDING 256 /* bytes, at most */
/* Seconds. A config that came from the cache says nothing of the next. */
#define USUAL_COMPILING 2

static ovl_status seconds_since(const ovl_search *search, double start, double *seconds) {
    *seconds = MPI_Wtime() - start;
    return ovl_group_reduce(&search->stencil->grid->context->world, seconds, 1, MPI_DOUBLE,
                            MPI_MAX);
}

static ovl_status note_longest(const ovl_search *search, double start, double *longest) {
    double seconds;
    OVL_TRY(seconds_since(search, start, &seconds));
    *longest = fmax(*longest, seconds);
    return OVL_OK;
}

/* Of a trial of the installed settings. */
static double expected_seconds(const ovl_search *search) {
    const ovl_sweep_config *config = &search->best.settings.config;
    double measured = search->best.timing.median;
    return ovl_trial_seconds(search->stencil,
                             measured > 0 ? measured : config->seconds / config->depth);
}

/* For a trial's samples, after its assembly and that of the final plan; 0 if they need more. */
static ovl_status time_left(ovl_search *search, double building, double *left) {
    OVL_TRY(seconds_since(search, search->start, left));
    *left = search->seconds - *left - building - 2 * search->assembling - search->reserve;
    if (*left < expected_seconds(search)) {
        search->hurried = true;
        *left = 0;
    }
    return OVL_OK;
}

static void install(ovl_search *search, const ovl_candidate *c) {
    search->stencil->build = c->build;
}

static ovl_status build(ovl_search *search, ovl_candidate *c) {
    double start = MPI_Wtime();
    ovl_status status = ovl_build_make(search->stencil, &c->settings);
    c->build = search->stencil->build;
    c->settings.exchange = c->build.exchange;
    return status ? status : note_longest(search, start, &search->building);
}

/* Leaves the timing as it is if there is no time. */
static ovl_status measure(ovl_search *search, ovl_candidate *c) {
    ovl_stencil *stencil = search->stencil;
    double left;
    install(search, c);
    OVL_TRY(time_left(search, 0, &left));
    if (left == 0)
        return OVL_OK;
    double start = MPI_Wtime();
    ovl_timing timing = {0};
    stencil->on_trial = true;
    ovl_status status = ovl_plan_assemble(stencil);
    if (!status)
        status = note_longest(search, start, &search->assembling);
    if (!status)
        status = ovl_trial_time(stencil, left, &timing);
    ovl_plan_dismantle(stencil);
    stencil->on_trial = false;
    if (timing.median > 0)
        c->timing = timing;
    else if (!status)
        search->hurried = true;
    return status;
}

static bool beats(const ovl_candidate *a, const ovl_candidate *b) {
    return a->timing.median > 0 && a->timing.high * (1 + LEAST_GAIN) < b->timing.low;
}

static void release(ovl_search *search, ovl_kernels *kernels) {
    if (kernels && kernels != search->best.build.kernels &&
        kernels != search->modelled.build.kernels)
        ovl_kernels_unload(search->stencil, kernels);
}

static void make_best(ovl_search *search, const ovl_candidate *c) {
    ovl_kernels *beaten = search->best.build.kernels;
    search->best = *c;
    release(search, beaten);
}

static bool is_same(const ovl_settings *a, const ovl_settings *b) {
    return ovl_same_config(&a->config, &b->config) &&
           a->exchange.interval == b->exchange.interval &&
           a->exchange.schedule == b->exchange.schedule && a->exchange.graph == b->exchange.graph;
}

/* Fields that have grown for a trial never shrink, and the winner must still fit afterwards. So a
 * candidate first shows that there is memory for its ghosts, their messages and wider rows. */
static ovl_status try_memory(ovl_search *search, const ovl_candidate *c) {
    ovl_stencil *stencil = search->stencil;
    ovl_context *context = stencil->grid->context;
    install(search, c);
    double ghosts =
        ovl_depth_ghosts(stencil, c->settings.exchange.interval * c->build.config.depth);
    ovl_box tile = ovl_split_largest(&stencil->grid->split);
    double padding =
        ghosts > 0 ? ROW_PADDING * (double)(ovl_box_length(&tile, 1) * ovl_box_length(&tile, 2))
                   : 0;
    double bytes =
        3 * ghosts * ovl_rule_buffer_bytes(stencil->rule) + 2 * padding * stencil->spec.plane_count;
    ovl_memory memory = {0};
    ovl_status status =
        ovl_memory_allocate(&context->device, OVL_ON_DEVICE, (size_t)bytes, &memory);
    ovl_memory_release(&context->device, &memory);
    return ovl_group_agree(&context->world, status);
}

static ovl_status measure_once(ovl_search *search, ovl_candidate *c) {
    for (int i = 0; i < search->count; i++)
        if (is_same(&search->tried[i], &c->settings))
            return OVL_OK;
    if (search->count == OVL_MOST_TRIALS)
        return OVL_OK;
    search->tried[search->count++] = c->settings;
    if (search->count > 1)
        OVL_TRY(try_memory(search, c));
    OVL_TRY(measure(search, c));
    search->stencil->tuning.trials += c->timing.median > 0;
    return OVL_OK;
}

ovl_status ovl_search_open(ovl_search *search, ovl_stencil *stencil, const ovl_sweep_config *config,
                           double start) {
    *search = (ovl_search){stencil, start, stencil->tune, USUAL_COMPILING,
                           .best.settings = {*config, stencil->asked.exchange}};
    OVL_TRY(build(search, &search->best));
    OVL_TRY(measure_once(search, &search->best));
    search->modelled = search->best;
    search->reserve = 2 * (expected_seconds(search) + search->assembling);
    return OVL_OK;
}

/* One that does not compile, or does not fit in memory, just loses. */
static ovl_status compete(ovl_search *search, ovl_candidate *c, ovl_status status) {
    if (!status)
        status = measure_once(search, c);
    if (beats(c, &search->best))
        make_best(search, c);
    release(search, c->build.kernels);
    return status == OVL_ERR_MEMORY || status == OVL_ERR_COMPILE ? OVL_OK : status;
}

/* Their passes are long, so they need no graph, whose many passes would lengthen each sample. */
ovl_status ovl_search_rivals(ovl_search *search, ovl_stencil *stencil, const ovl_configs *configs) {
    *search = (ovl_search){stencil, MPI_Wtime(), INFINITY, .best.settings.config = *configs->of};
    ovl_build builds[OVL_MOST_RIVALS];
    ovl_status status =
        ovl_builds_make(stencil, configs->of, configs->rivals, stencil->asked.exchange, builds);
    ovl_switch graph = builds->exchange.graph;
    for (int r = 0; r < configs->rivals; r++) {
        ovl_candidate c = {{configs->of[r], builds[r].exchange}, builds[r]};
        c.build.exchange.graph = OVL_SWITCH_OFF;
        if (r == 0) {
            status = status ? status : measure_once(search, &c);
            search->best = search->modelled = c;
        } else if (status || !c.build.kernels) {
            release(search, c.build.kernels);
        } else {
            status = compete(search, &c, OVL_OK);
        }
    }
    search->best.build.exchange.graph = graph;
    return status;
}

ovl_status ovl_search_enter(ovl_search *search, const ovl_sweep_config *config,
                            ovl_exchange_schedule exchange) {
    ovl_candidate c = {{*config, exchange}};
    ovl_status status = OVL_OK;
    install(search, &search->best);
    if (ovl_same_config(config, &search->best.settings.config)) {
        c.build = search->best.build;
        ovl_schedule_complete(search->stencil, &c.build.config, &c.settings.exchange);
        c.build.exchange = c.settings.exchange;
    } else {
        double left;
        OVL_TRY(time_left(search, search->building, &left));
        if (left == 0)
            return OVL_OK;
        status = build(search, &c);
    }
    return compete(search, &c, status);
}

/* The fastest of many may just have been lucky, and the machine's speed may have drifted. */
ovl_status ovl_search_confirm(ovl_search *search) {
    if (is_same(&search->best.settings, &search->modelled.settings))
        return OVL_OK;
    search->reserve = 0;
    OVL_TRY(measure(search, &search->modelled));
    OVL_TRY(measure(search, &search->best));
    if (!beats(&search->best, &search->modelled))
        make_best(search, &search->modelled);
    return OVL_OK;
}

void ovl_search_close(ovl_search *search) {
    ovl_kernels *modelled = search->modelled.build.kernels;
    search->modelled.build.kernels = NULL;
    release(search, modelled);
    install(search, &search->best);
}
