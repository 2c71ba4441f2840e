/* The passes between two exchanges: their boxes, and what they cost. It is arithmetic only, so it
 * serves both the plan and the choice among plans. */
#ifndef OVL_STENCIL_ROUND_H
#define OVL_STENCIL_ROUND_H

#include "codegen/codegen.h"

enum { OVL_MOST_SPLIT = 8 }; /* passes that overlap one exchange */

typedef struct {
    const ovl_rule *rule;
    ovl_box tile;    /* in its own coordinates */
    ovl_sides seams; /* 1 where it has one */
    int depth, interval;
    ovl_schedule schedule;
    ovl_grain grain;
    ovl_marching marching;
    bool reads_late; /* the exchange reads its cells while the interiors run */
} ovl_round;

/* In seconds. */
typedef struct {
    ovl_device_kind device;
    double pass;         /* over the tile alone */
    double pack;         /* and as much for the unpack */
    double transfer;     /* between those */
    int multiprocessors; /* that it holds */
} ovl_round_costs;

/* ---- round_boxes.c ---- */

/* The tile, with the ghosts at its seams that so many later steps need. */
ovl_box ovl_round_grown(const ovl_round *round, int later_steps);

/* The interior and the edges of a pass that overlaps the exchange. With exchange-first, several
 * may, and they count from 0. */
ovl_halves ovl_round_divide(const ovl_round *round, int pass);

/* ---- round_costs.c ---- */

/* Of the whole round, if so many of its passes overlap the exchange. Sets their halves. */
double ovl_round_seconds(const ovl_round *round, const ovl_round_costs *costs, int split,
                         ovl_halves *halves);

/* The least of those, with up to `most` such passes; and how many that takes. */
double ovl_round_best(const ovl_round *round, const ovl_round_costs *costs, int most, int *split);

#endif
