/* Planning with `tune`: trials of settings, and the record of their outcome. */
#ifndef OVL_STENCIL_TUNER_H
#define OVL_STENCIL_TUNER_H

#include "stencil/cache.h"
#include "stencil/stencil.h"

/* Seconds a step on the slowest rank: the quartiles of some samples. Zeros if there are none. */
typedef struct {
    double low, median, high;
} ovl_timing;

typedef struct {
    ovl_settings settings; /* the form as it was listed */
    double modelled_seconds, chosen_seconds;
    double budget; /* the search had this time; infinity if it needed no more */
} ovl_record;

typedef struct {
    ovl_settings settings;
    ovl_sweep_spec spec; /* as built */
    void *program;       /* shared by the candidates of one form */
    ovl_timing timing;
} ovl_candidate;

enum { OVL_MOST_TRIALS = 128 };

typedef struct {
    ovl_stencil *stencil;
    double start;                /* by MPI_Wtime */
    double building, assembling; /* the most seconds that these have taken */
    double reserve;              /* seconds kept back to confirm the winner */
    bool hurried;                /* something was left out for lack of time */
    ovl_sweep_spec surveyed;
    ovl_candidate modelled, best;
    int count;
    ovl_settings tried[OVL_MOST_TRIALS];
} ovl_contest;

/* ---- trial.c ---- */

/* About how long a trial takes, if a step takes so long. It needs only the spec and the pace. */
double ovl_trial_seconds(const ovl_stencil *stencil, double step_seconds);

/* Collective. Times an assembled stencil that is on trial, unless that proves to take longer than
 * `most` seconds. */
ovl_status ovl_trial_time(ovl_stencil *stencil, double most, ovl_timing *timing);

/* ---- contest.c ---- */

/* All collective. Open builds the model's plan, and times it if it can. Close follows a failure
 * too, and leaves the best one's program and pace in the stencil. */
ovl_status ovl_contest_open(ovl_contest *contest, ovl_stencil *stencil, const ovl_form *form,
                            double start);
ovl_status ovl_contest_enter(ovl_contest *contest, const ovl_form *form, ovl_pace pace);
ovl_status ovl_contest_confirm(ovl_contest *contest);
void ovl_contest_close(ovl_contest *contest);

/* ---- record.c ---- */

/* Collective. Makes the problem's key, and looks for a record that is fit for it. */
ovl_status ovl_record_find(const ovl_stencil *stencil, const ovl_forms *forms, ovl_key *key,
                           ovl_record *record, bool *found);
void ovl_record_keep(const ovl_stencil *stencil, ovl_key key, const ovl_record *record);

/* ---- tuner.c ---- */

/* Collective. Builds the best form that it knows of, and sets the pace for it. The time counts
 * from `start`, by MPI_Wtime. */
ovl_status ovl_tuner_choose(ovl_stencil *stencil, const ovl_forms *forms, double start);

#endif
