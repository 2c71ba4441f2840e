/* A search from the model's settings, one at a time: first the pace, which needs no compiling, then
 * the forms, and the pace again. */
#include "stencil/tuner.h"

#include <math.h>

enum { NEIGHBOURS = 2 }; /* usual intervals to try on each side of the best */

static ovl_status try_pace(ovl_contest *contest, int interval, int schedule, int graph) {
    ovl_form form = contest->best.settings.form;
    return ovl_contest_enter(contest, &form, (ovl_pace){interval, schedule, graph});
}

/* The place of the longest usual interval that is at most this. */
static int place_of(double interval) {
    int place = 0;
    while (place + 1 < OVL_USUAL_INTERVALS && ovl_usual_intervals[place + 1] <= interval)
        place++;
    return place;
}

/* Goes on until none of the best one's neighbours is left to try. */
static ovl_status tune_pace(ovl_contest *contest) {
    const ovl_pace *asked = &contest->stencil->asked.pace, *best = &contest->best.settings.pace;
    bool schedules = !asked->schedule && ovl_model_sends(contest->stencil);
    for (int before = 0; before < contest->count;) {
        before = contest->count;
        for (int way = OVL_SCHEDULE_EDGES_FIRST; schedules && ovl_schedule_name(way); way++)
            OVL_TRY(try_pace(contest, best->interval, way, best->graph));
        int middle = place_of(best->interval);
        for (int i = middle - NEIGHBOURS; !asked->interval && i <= middle + NEIGHBOURS; i++)
            if (i >= 0 && i < OVL_USUAL_INTERVALS)
                OVL_TRY(try_pace(contest, ovl_usual_intervals[i], best->schedule, best->graph));
        for (int graph = OVL_SWITCH_ON; !asked->graph && graph <= OVL_SWITCH_OFF; graph++)
            OVL_TRY(try_pace(contest, best->interval, best->schedule, graph));
    }
    return OVL_OK;
}

/* At the best pace, with a halo of about the same depth. */
static ovl_status try_form(ovl_contest *contest, const ovl_form *form) {
    ovl_pace pace = contest->best.settings.pace;
    double alike = (double)pace.interval * contest->best.spec.depth / form->depth;
    int asked = contest->stencil->asked.pace.interval;
    pace.interval = asked ? asked : ovl_usual_intervals[place_of(round(alike))];
    return ovl_contest_enter(contest, form, pace);
}

/* The list takes what was asked for as limits. Here that stays as the model's form has it. */
static bool is_open(const ovl_form *asked, const ovl_form *first, const ovl_form *form) {
    return (!asked->depth || form->depth == first->depth) &&
           (!asked->cells || form->cells == first->cells) &&
           (!asked->levels || form->levels == first->levels);
}

static ovl_status search(ovl_contest *contest, const ovl_forms *forms) {
    OVL_TRY(tune_pace(contest));
    for (int f = 1; f < forms->count; f++)
        if (is_open(&contest->stencil->asked.form, forms->of, &forms->of[f]))
            OVL_TRY(try_form(contest, &forms->of[f]));
    OVL_TRY(tune_pace(contest));
    return ovl_contest_confirm(contest);
}

static ovl_status tune(ovl_stencil *stencil, const ovl_forms *forms, double start,
                       ovl_record *record) {
    ovl_contest contest;
    ovl_timers *timers = &stencil->grid->context->timers;
    timers->muted = true;
    ovl_status status = ovl_contest_open(&contest, stencil, forms->of, start);
    if (!status && stencil->tuning.trials)
        status = search(&contest, forms);
    ovl_contest_close(&contest);
    timers->muted = false;
    *record = (ovl_record){contest.best.settings, contest.modelled.timing.median,
                           contest.best.timing.median, contest.hurried ? stencil->tune : INFINITY};
    return status;
}

ovl_status ovl_tuner_choose(ovl_stencil *stencil, const ovl_forms *forms, double start) {
    ovl_tuning *tuning = &stencil->tuning;
    ovl_key key = {0};
    ovl_record record;
    bool found;
    OVL_TRY(ovl_record_find(stencil, forms, &key, &record, &found));
    OVL_TRY(found ? ovl_plan_build(stencil, &record.settings)
                  : tune(stencil, forms, start, &record));
    if (tuning->trials)
        ovl_record_keep(stencil, key, &record);
    tuning->origin = found ? OVL_CACHED : tuning->trials ? OVL_TUNED : OVL_MODELLED;
    tuning->modelled_seconds = record.modelled_seconds;
    tuning->chosen_seconds = record.chosen_seconds;
    return OVL_OK;
}
