/* Trials of settings at planning, and the record of their outcome. */
#ifndef OVL_STENCIL_TUNING_H
#define OVL_STENCIL_TUNING_H

#include "codegen/cache.h"
#include "stencil/stencil.h"

/* Seconds a step on the slowest rank: the quartiles of some samples. Zeros if there are none. */
typedef struct {
    double low, median, high;
} ovl_timing;

typedef struct {
    ovl_settings settings; /* the config as it was listed */
    double modelled_seconds, chosen_seconds;
    double budget; /* the search had this time; infinity if it needed no more */
} ovl_record;

typedef struct {
    ovl_settings settings;
    ovl_build build; /* its kernels are shared by the candidates of one config */
    ovl_timing timing;
} ovl_candidate;

enum { OVL_MOST_TRIALS = 128 };

typedef struct {
    ovl_stencil *stencil;
    double start, seconds;       /* by MPI_Wtime, and the time that it has */
    double building, assembling; /* the most seconds that these have taken */
    double reserve;              /* seconds kept back to confirm the winner */
    bool hurried;                /* something was left out for lack of time */
    ovl_candidate modelled, best;
    int count;
    ovl_settings tried[OVL_MOST_TRIALS];
} ovl_search;

/* ---- trial.c ---- */

/* About how long a trial takes, if a step takes so long. It needs only the build. */
double ovl_trial_seconds(const ovl_stencil *stencil, double step_seconds);

/* Collective. Times an assembled stencil that is on trial, unless that proves to take longer than
 * `most` seconds. */
ovl_status ovl_trial_time(ovl_stencil *stencil, double most, ovl_timing *timing);

/* ---- search.c ---- */

/* All collective. Open builds the model's plan, and times it if it can. Close follows a failure
 * too, and leaves the best one's build in the stencil. */
ovl_status ovl_search_open(ovl_search *search, ovl_stencil *stencil, const ovl_sweep_config *config,
                           double start);
ovl_status ovl_search_enter(ovl_search *search, const ovl_sweep_config *config,
                            ovl_exchange_schedule exchange);
ovl_status ovl_search_confirm(ovl_search *search);
/* In place of those three: compiles the rivals side by side, and times each with its own schedule.
 */
ovl_status ovl_search_rivals(ovl_search *search, ovl_stencil *stencil, const ovl_configs *configs);
void ovl_search_close(ovl_search *search);

/* ---- record.c ---- */

/* Collective. Makes the problem's key, and looks for a record that is fit for it. */
ovl_status ovl_record_find(const ovl_stencil *stencil, const ovl_configs *configs, ovl_key *key,
                           ovl_record *record, bool *found);
void ovl_record_keep(const ovl_stencil *stencil, ovl_key key, const ovl_record *record);

/* ---- tuner.c ---- */

/* Collective. Builds the best settings that it knows of. The time counts
 * from `start`, by MPI_Wtime. */
ovl_status ovl_tuner_choose(ovl_stencil *stencil, const ovl_configs *configs, double start);

#endif
