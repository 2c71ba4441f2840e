/* Fields on slabs, with one ghost row or plane at both ends, and the ways to exchange them. */
#ifndef BENCH_ARRAYS_H
#define BENCH_ARRAYS_H

#include "slabs.h"
#include "timer.h"

typedef struct {
    int64_t size[OVL_AXES]; /* without the ghosts */
    ovl_type type;
    bool periodic[OVL_AXES];
    int x_ghosts, count;
    bool corners; /* in its halo */
    /* The library allocates them. Otherwise they are a program's own dense arrays, on one rank:
     * these get random values from -1 to 1, and --size replaces their size. */
    bool in_library;
} array_config;

typedef struct {
    bench *bench;
    array_config config;
    size_t bytes; /* of each own array */
    ovl_grid *grid;
    ovl_field *fields[MOST_FIELDS];
    app_array arrays[MOST_FIELDS];
    line_swap rows[MOST_FIELDS];
    ovl_box tile, stored;
    ovl_halo *halo;
    slabs slabs;
    char *columns; /* the baseline's four lines, of all arrays: two leave, and two arrive */
} arrays;

/* Collective. Close them after a failure too. */
ovl_status arrays_open(arrays *a, bench *b, array_config config);
void arrays_close(arrays *a);

/* Launches a kernel on an array's box with its ghosts, in the main stream. */
ovl_status arrays_launch(const arrays *a, bench_kernel kernel, const void *arguments);

/* The halo of the first so many, and a task's call that exchanges it. */
ovl_status arrays_plan_halo(arrays *a, int count);
ovl_status arrays_exchange(void *a);

/* With own arrays, the baseline sends their rows as they lie, and their columns in one message each
 * way, through a pack kernel for each array. For corners the rows follow in a second round. */
ovl_status arrays_plan_by_hand(arrays *a);
ovl_status arrays_exchange_by_hand(const arrays *a, int first, int count, void *stream);

/* Adds the columns that describe them to the report's row. */
void report_arrays(const arrays *a);

/* Adds a contender's columns, with its ratios to the first, and ends the row. */
void report_contender(const contender *all, int index, ovl_status status);

#endif
