/* Exchanges a plan of any fields, and compares every stored element with one serial array. */
#ifndef TESTS_EXCHANGE_MODEL_H
#define TESTS_EXCHANGE_MODEL_H

#include "arrays.h"

enum { MOST_FIELDS = 16, MOST_COMPONENTS = 9, SIDES = 2 * OVL_AXES };

typedef struct {
    ovl_field_config config;
    memory how;
    ovl_sides depth;
    bool corners;
    ovl_wall walls[SIDES];
    double values[SIDES][MOST_COMPONENTS], addends[SIDES][MOST_COMPONENTS];
} field_case;

typedef struct {
    ovl_grid_config grid;
    field_case fields[MOST_FIELDS];
    int count;
} exchange_case;

/* A case that is set up, with its fields in their state before an exchange. */
typedef struct {
    const exchange_case *c;
    ovl_grid *grid;
    ovl_grid_info tile;
    array arrays[MOST_FIELDS];
    ovl_halo *halo;
    uint64_t seed;
    bool checking;
} trial;

/* One f64 field with all its ghosts. */
exchange_case plain_case(const ovl_grid_config *grid, ovl_sides ghosts, bool corners);

/* Returns the status of the plan's creation. Close follows a failure too. */
ovl_status open_trial(trial *t, ovl_context *in, const exchange_case *c, bool reverse);
void close_trial(trial *t);

/* Gives each element a new code of its field and place, and poisons the ghosts at seams. */
void start_afresh(trial *t);

typedef enum { BEFORE, IN_FLIGHT_AND_CHECKED, AFTER } moment;
void expect_state(const trial *t, moment when);

bool is_filled(const trial *t, int f, const int64_t cell[OVL_AXES]);

/* Begin and end, and then one call on other values, with other numbers in the walls. */
void check_exchanges(ovl_context *in, const exchange_case *given);

/* For the model of the reverse exchange. */
void element_of(const ovl_field_info *info, uint64_t code, char *element);
bool is_in_the_plan(const field_case *f, const ovl_box *tile, const int64_t cell[OVL_AXES]);

#endif
