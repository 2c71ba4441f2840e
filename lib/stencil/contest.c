/* Candidates against the best so far, while there is time. Every time that decides anything is the
 * slowest rank's, so all ranks take one path. */
#include "stencil/tuner.h"

#include <math.h>

#define LEAST_GAIN 0.02   /* by which a candidate must win, beyond the samples' spread */
#define ROW_PADDING 256   /* bytes, at most */
#define USUAL_COMPILING 2 /* seconds: a form that came from the cache says nothing of the next */

static ovl_status seconds_since(const ovl_contest *contest, double start, double *seconds) {
    *seconds = MPI_Wtime() - start;
    return ovl_group_reduce(&contest->stencil->grid->context->world, seconds, 1, MPI_DOUBLE,
                            MPI_MAX);
}

static ovl_status note_longest(const ovl_contest *contest, double start, double *longest) {
    double seconds;
    OVL_TRY(seconds_since(contest, start, &seconds));
    *longest = fmax(*longest, seconds);
    return OVL_OK;
}

/* Of a trial of the installed settings. */
static double expected_seconds(const ovl_contest *contest) {
    const ovl_form *form = &contest->best.settings.form;
    double measured = contest->best.timing.median;
    return ovl_trial_seconds(contest->stencil,
                             measured > 0 ? measured : form->seconds / form->depth);
}

/* For a trial's samples, after its assembly and that of the final plan; 0 if they need more. */
static ovl_status time_left(ovl_contest *contest, double building, double *left) {
    OVL_TRY(seconds_since(contest, contest->start, left));
    *left = contest->stencil->tune - *left - building - 2 * contest->assembling - contest->reserve;
    if (*left < expected_seconds(contest)) {
        contest->hurried = true;
        *left = 0;
    }
    return OVL_OK;
}

static void install(ovl_contest *contest, const ovl_candidate *c) {
    contest->stencil->rule.spec = c->spec;
    contest->stencil->program = c->program;
    contest->stencil->pace = c->settings.pace;
}

static ovl_status build(ovl_contest *contest, ovl_candidate *c) {
    ovl_stencil *stencil = contest->stencil;
    double start = MPI_Wtime();
    stencil->rule.spec = contest->surveyed;
    stencil->program = NULL;
    ovl_status status = ovl_plan_build(stencil, &c->settings);
    *c = (ovl_candidate){{c->settings.form, stencil->pace}, stencil->rule.spec, stencil->program};
    return status ? status : note_longest(contest, start, &contest->building);
}

/* Leaves the timing as it is if there is no time. */
static ovl_status measure(ovl_contest *contest, ovl_candidate *c) {
    ovl_stencil *stencil = contest->stencil;
    double left;
    install(contest, c);
    OVL_TRY(time_left(contest, 0, &left));
    if (left == 0)
        return OVL_OK;
    double start = MPI_Wtime();
    ovl_timing timing = {0};
    stencil->on_trial = true;
    ovl_status status = ovl_plan_assemble(stencil);
    if (!status)
        status = note_longest(contest, start, &contest->assembling);
    if (!status)
        status = ovl_trial_time(stencil, left, &timing);
    ovl_plan_dismantle(stencil);
    stencil->on_trial = false;
    if (timing.median > 0)
        c->timing = timing;
    else if (!status)
        contest->hurried = true;
    return status;
}

static bool beats(const ovl_candidate *a, const ovl_candidate *b) {
    return a->timing.median > 0 && a->timing.high * (1 + LEAST_GAIN) < b->timing.low;
}

static void release(ovl_contest *contest, void *program) {
    ovl_device *device = &contest->stencil->grid->context->device;
    if (program && program != contest->best.program && program != contest->modelled.program)
        device->ops->sweeps->unload(device, program);
}

static void crown(ovl_contest *contest, const ovl_candidate *c) {
    void *beaten = contest->best.program;
    contest->best = *c;
    release(contest, beaten);
}

static bool is_same(const ovl_settings *a, const ovl_settings *b) {
    return ovl_same_form(&a->form, &b->form) && a->pace.interval == b->pace.interval &&
           a->pace.schedule == b->pace.schedule && a->pace.graph == b->pace.graph;
}

/* Fields that have grown for a trial never shrink, and the winner must still fit afterwards. So a
 * candidate first shows that there is room for its ghosts, their messages and wider rows. */
static ovl_status try_memory(ovl_contest *contest, const ovl_candidate *c) {
    ovl_stencil *stencil = contest->stencil;
    ovl_context *context = stencil->grid->context;
    install(contest, c);
    double ghosts = ovl_depth_ghosts(stencil, c->settings.pace.interval * c->spec.depth);
    ovl_box tile = ovl_split_largest(&stencil->grid->split);
    double padding = ghosts > 0 ? ROW_PADDING * (double)ovl_box_length(&tile, 1) : 0;
    double bytes =
        3 * ghosts * ovl_sweep_cell_bytes(&c->spec, c->spec.count) + 2 * padding * c->spec.count;
    ovl_memory memory = {0};
    ovl_status status =
        ovl_memory_allocate(&context->device, OVL_ON_DEVICE, (size_t)bytes, &memory);
    ovl_memory_release(&context->device, &memory);
    return ovl_group_agree(&context->world, status);
}

static ovl_status measure_once(ovl_contest *contest, ovl_candidate *c) {
    for (int i = 0; i < contest->count; i++)
        if (is_same(&contest->tried[i], &c->settings))
            return OVL_OK;
    if (contest->count == OVL_MOST_TRIALS)
        return OVL_OK;
    contest->tried[contest->count++] = c->settings;
    if (contest->count > 1)
        OVL_TRY(try_memory(contest, c));
    OVL_TRY(measure(contest, c));
    contest->stencil->tuning.trials += c->timing.median > 0;
    return OVL_OK;
}

ovl_status ovl_contest_open(ovl_contest *contest, ovl_stencil *stencil, const ovl_form *form,
                            double start) {
    *contest = (ovl_contest){stencil, start, USUAL_COMPILING, .surveyed = stencil->rule.spec,
                             .best.settings = {*form, stencil->asked.pace}};
    OVL_TRY(build(contest, &contest->best));
    OVL_TRY(measure_once(contest, &contest->best));
    contest->modelled = contest->best;
    contest->reserve = 2 * (expected_seconds(contest) + contest->assembling);
    return OVL_OK;
}

/* One that does not compile, or does not fit in memory, just loses. */
ovl_status ovl_contest_enter(ovl_contest *contest, const ovl_form *form, ovl_pace pace) {
    ovl_candidate c = {{*form, pace}, contest->best.spec};
    ovl_status status = OVL_OK;
    install(contest, &contest->best);
    if (ovl_same_form(form, &contest->best.settings.form)) {
        c.program = contest->best.program;
        c.settings.pace = ovl_model_complete(contest->stencil, form->seconds, pace);
    } else {
        double left;
        OVL_TRY(time_left(contest, contest->building, &left));
        if (left == 0)
            return OVL_OK;
        status = build(contest, &c);
    }
    if (!status)
        status = measure_once(contest, &c);
    if (beats(&c, &contest->best))
        crown(contest, &c);
    release(contest, c.program);
    return status == OVL_ERR_MEMORY || status == OVL_ERR_COMPILE ? OVL_OK : status;
}

/* The fastest of many may just have been lucky, and the machine's speed may have drifted. */
ovl_status ovl_contest_confirm(ovl_contest *contest) {
    if (is_same(&contest->best.settings, &contest->modelled.settings))
        return OVL_OK;
    contest->reserve = 0;
    OVL_TRY(measure(contest, &contest->modelled));
    OVL_TRY(measure(contest, &contest->best));
    if (!beats(&contest->best, &contest->modelled))
        crown(contest, &contest->modelled);
    return OVL_OK;
}

void ovl_contest_close(ovl_contest *contest) {
    void *modelled = contest->modelled.program;
    contest->modelled.program = NULL;
    release(contest, modelled);
    install(contest, &contest->best);
}
