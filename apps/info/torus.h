/* A field of f64 whose values tell their cell and the `round` that set them, and what it should
 * hold after an exchange or a rule. */
#ifndef INFO_TORUS_H
#define INFO_TORUS_H

#include "facts.h"

#define WRONG_VALUE OVL_ERR_CALLBACK

/* A value is its cell's number over the divisor, which fills all its bits. */
enum { LONG_ROW = 1 << 19, DIVISOR = 7 };

typedef struct {
    ovl_context *context;
    ovl_context_info job;
    ovl_grid *grid;
    ovl_field *field;
    ovl_field_info info;
    ovl_sides ghosts;
    ovl_halo *halo;
    ovl_stencil *stencil;
    int round;
} torus;

/* Each rank has one whole row and ghosts below it; or two rows, so that messages which are swapped
 * differ, and ghosts on both sides. */
typedef struct {
    int64_t columns;
    bool both_ways;
    bool open_ended; /* the rows of several ranks do not wrap, and their frame looks as if they did
                      */
} slab_config;

/* Collective. Close it after a failure too; that returns the status that it is given. Only slabs
 * have ghosts and a halo. */
ovl_status torus_open(torus *t, ovl_context *context, ovl_grid_config grid);
ovl_status torus_open_slabs(torus *t, ovl_context *context, slab_config slabs);
ovl_status torus_close(torus *t, ovl_status status);

/* Collective. Gives it the values of its round. */
ovl_status torus_fill(torus *t);

/* Indices wrap. */
double torus_value(const torus *t, int64_t x, int64_t y);

/* Collective. Fills it, and plans a rule that shifts its values along a diagonal. */
ovl_status torus_plan_shift(torus *t);

/* Each cell of the row must have the value of the one at (dx, dy) from it. */
ovl_status torus_expect_row(const torus *t, int64_t y, int64_t dx, int64_t dy, const char *what);
ovl_status torus_expect_ghosts(const torus *t);
ovl_status torus_expect_shift(const torus *t, int64_t steps);

/* For a failure that may be this rank's alone. The others may then wait until the job is ended, so
 * the message cannot wait for them. */
ovl_status alone(const torus *t, ovl_status status);

int ranks_of(const ovl_context *context);
int64_t wrap(int64_t index, int64_t count);

#endif
