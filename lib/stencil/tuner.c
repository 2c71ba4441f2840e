/* A search from the model's settings, which varies one at a time: first the exchange schedule,
 * which needs no compiling, then the kernel config, and then the schedule again. Without
 * `tune`, only the rivals are timed. */
#include "stencil/tuning.h"

#include <math.h>

enum { NEIGHBOURS = 2 }; /* usual intervals to try on each side of the best */

static ovl_status try_schedule(ovl_search *search, int interval, int schedule, int graph) {
    ovl_sweep_config config = search->best.settings.config;
    return ovl_search_enter(search, &config, (ovl_exchange_schedule){interval, schedule, graph});
}

/* The place of the longest usual interval that is at most this. */
static int place_of(double interval) {
    int place = 0;
    while (place + 1 < OVL_USUAL_INTERVALS && ovl_usual_intervals[place + 1] <= interval)
        place++;
    return place;
}

/* Goes on until none of the best one's neighbours is left to try. */
static ovl_status tune_schedule(ovl_search *search) {
    const ovl_exchange_schedule *asked = &search->stencil->asked.exchange,
                                *best = &search->best.settings.exchange;
    bool schedules = !asked->schedule && ovl_schedule_sends(search->stencil);
    for (int before = 0; before < search->count;) {
        before = search->count;
        for (int way = OVL_SCHEDULE_EDGES_FIRST; schedules && ovl_schedule_name(way); way++)
            OVL_TRY(try_schedule(search, best->interval, way, best->graph));
        int middle = place_of(best->interval);
        for (int i = middle - NEIGHBOURS; !asked->interval && i <= middle + NEIGHBOURS; i++)
            if (i >= 0 && i < OVL_USUAL_INTERVALS)
                OVL_TRY(try_schedule(search, ovl_usual_intervals[i], best->schedule, best->graph));
        for (int graph = OVL_SWITCH_ON; !asked->graph && graph <= OVL_SWITCH_OFF; graph++)
            OVL_TRY(try_schedule(search, best->interval, best->schedule, graph));
    }
    return OVL_OK;
}

/* With the best schedule, and a halo of about the same depth. */
static ovl_status try_config(ovl_search *search, const ovl_sweep_config *config) {
    ovl_exchange_schedule exchange = search->best.settings.exchange;
    double alike = (double)exchange.interval * search->best.build.config.depth / config->depth;
    int asked = search->stencil->asked.exchange.interval;
    exchange.interval = asked ? asked : ovl_usual_intervals[place_of(round(alike))];
    return ovl_search_enter(search, config, exchange);
}

/* The list takes what was asked for as limits. Here that stays as the model's config has it. */
static bool is_open(const ovl_sweep_config *asked, const ovl_sweep_config *first,
                    const ovl_sweep_config *config) {
    return (!asked->depth || config->depth == first->depth) &&
           (!asked->lane_cells || config->lane_cells == first->lane_cells) &&
           (!asked->warp_steps || config->warp_steps == first->warp_steps);
}

static ovl_status vary(ovl_search *search, const ovl_configs *configs) {
    OVL_TRY(tune_schedule(search));
    for (int f = 1; f < configs->count; f++)
        if (is_open(&search->stencil->asked.config, configs->of, &configs->of[f]))
            OVL_TRY(try_config(search, &configs->of[f]));
    OVL_TRY(tune_schedule(search));
    return ovl_search_confirm(search);
}

static ovl_status tune(ovl_stencil *stencil, const ovl_configs *configs, double start,
                       ovl_record *record) {
    ovl_search search;
    ovl_context *context = stencil->grid->context;
    ovl_timers *timers = &context->timers;
    /* Another stencil's queued run may be using the buffers that trials write. */
    OVL_TRY(ovl_group_agree(&context->world, ovl_context_quiesce(context)));
    timers->muted = true;
    ovl_status status = stencil->tune > 0 ? ovl_search_open(&search, stencil, configs->of, start)
                                          : ovl_search_rivals(&search, stencil, configs);
    if (!status && stencil->tune > 0 && stencil->tuning.trials)
        status = vary(&search, configs);
    ovl_search_close(&search);
    timers->muted = false;
    *record = (ovl_record){search.best.settings, search.modelled.timing.median,
                           search.best.timing.median, search.hurried ? stencil->tune : INFINITY};
    return status;
}

ovl_status ovl_tuner_choose(ovl_stencil *stencil, const ovl_configs *configs, double start) {
    ovl_tuning *tuning = &stencil->tuning;
    ovl_key key = {0};
    ovl_record record;
    bool found;
    OVL_TRY(ovl_record_find(stencil, configs, &key, &record, &found));
    OVL_TRY(found ? ovl_build_make(stencil, &record.settings)
                  : tune(stencil, configs, start, &record));
    if (tuning->trials)
        ovl_record_keep(stencil, key, &record);
    tuning->origin = found ? OVL_CACHED : tuning->trials ? OVL_TUNED : OVL_MODELLED;
    tuning->modelled_seconds = record.modelled_seconds;
    tuning->chosen_seconds = record.chosen_seconds;
    return OVL_OK;
}
