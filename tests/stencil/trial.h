/* One problem, set up alike in the library and in the model. */
#ifndef TESTS_TRIAL_H
#define TESTS_TRIAL_H

#include "../support/harness.h"
#include "model.h"

/* What decides the compiled code. Tests keep to a few of these, as each costs a compilation. */
typedef struct {
    model_rule rule;
    ovl_type type;
    int fuse;
    bool residual;
    int lane_cells, warp_steps;
} kernel;

typedef struct {
    kernel kernel;
    ovl_schedule schedule;
    int interval;
    ovl_switch graph;
    ovl_omission omit;
    int layout[OVL_AXES];
    bool alternate; /* the two buffers' frames differ */
    double scale;   /* of the random start */
    model model;
    ovl_grid *grid;
    ovl_field *field;
    ovl_stencil *stencil;
} trial;

/* Draws the layout, the walls, an interval, and a size whose tiles lie between `least` and `most`.
 */
trial trial_draw(kernel k, const int least[2], const int most[2]);

/* Creates and plans everything, and starts both from the same random values. */
void trial_open(trial *t);
void trial_close(trial *t);

/* Draws new values for the present step and its frame. */
void trial_scramble(trial *t);

/* Runs both. Steps, residual and every cell of this rank, frame included, must agree. */
ovl_run_report trial_run(trial *t, const ovl_run_config *run);
void trial_compare(const trial *t);

ovl_stencil_info trial_describe(const trial *t);

/* The residual `ahead` steps from now, from a copy of the model. */
double trial_foresee(const trial *t, int ahead);

#endif
