/* Which sweeps a rule gets, and how a launch is shared between the fast one and the staged one. */
#ifndef OVL_DEVICE_SWEEP_H
#define OVL_DEVICE_SWEEP_H

#include "core/group.h"
#include "grid/box.h"
#include "pass.h"

typedef struct {
    int count, changing; /* members: all, and those that are not inputs */
    ovl_traits members[OVL_MOST_MEMBERS];
    int reach[2][2]; /* the most that any member needs */
    int operations;  /* in the rule's text, roughly */
    bool truncates;  /* it may convert a floating value to an integer */
    bool reflects;   /* a wall copies or mirrors */
    bool thin;       /* and the rule reads further than an axis is long */
    int depth;       /* the most steps in a pass */
    int cells;       /* of a lane of the GPU's fused sweep, or 0 if there is none */
    int levels;      /* steps of one of its warps, likewise */
    int room;        /* the shared memory that one of its blocks could have */
    bool tested;     /* also build the sweeps that sum each step's change */
    bool staged;     /* build no fast sweep */
    bool scouting;   /* leave out the GPU's fused sweep, to learn whether the single one fits */
} ovl_sweep_spec;

/* One way to build a rule's sweeps, as in the spec, and the time of a pass by the device's model.
 */
typedef struct {
    int depth, cells, levels, room;
    double seconds;
} ovl_form;

enum { OVL_MOST_FORMS = 16 };

/* What to build next, if a program does not fit the device's registers. All can only fall. */
typedef struct {
    int depth, cells, levels, fast;
} ovl_fit;

/* A fast sweep takes columns in chunks and rows in groups, and is best on boxes that start at a
 * multiple of `start` columns. It is not worth its while on fewer than `least` of them. */
typedef struct {
    int chunk, rows, start, least;
    /* It takes walls with a frame or a constant. And a box may end within a chunk that lies across
     * or past an end of the tile; the rest of that chunk gets garbage. */
    bool to_the_walls;
} ovl_grain;

/* A pass in two launches that run side by side. An exchange comes before the edges, or after. */
typedef struct {
    ovl_box interior, edges[OVL_SIDES];
    int edge_count;
    double exchange_seconds;
} ovl_halves;

/* One launch: a pass over some boxes, in the tile's coordinates. */
typedef struct {
    ovl_pass pass;
    const ovl_box *boxes;
    int count; /* at most 4 */
    int probes;
    ovl_box clear;              /* where the fast sweep may go */
    const ovl_halves *halves;   /* if the boxes are its interior or its edges */
    void (*attend)(void *halo); /* if not null, the host must call it to move messages on */
    void *halo;
} ovl_sweep;

/* Of a cell in the buffers of the first members: one for an input, and two for any other. */
int ovl_sweep_cell_bytes(const ovl_sweep_spec *spec, int members);

/* Of any member's element; and the reach on any side. */
int ovl_sweep_widest_bytes(const ovl_sweep_spec *spec);
int ovl_sweep_farthest(const ovl_sweep_spec *spec);

/* How many more cells along an axis some steps read than they make. */
static inline int ovl_sweep_spread(const ovl_sweep_spec *spec, int axis, int steps) {
    return steps * (spec->reach[axis][0] + spec->reach[axis][1]);
}

/* Boxes reach into the ghosts, where columns are negative. */
static inline int64_t ovl_round_down(int64_t column, int unit) {
    return column - (column % unit + unit) % unit;
}

/* f32 where that holds the difference of any two evolving values to its own precision. */
ovl_type ovl_sweep_sum_type(const ovl_sweep_spec *spec);

/* Leaves in *box what the fast sweep takes, and returns the layers that are to be staged. */
int ovl_sweep_divide(const ovl_sweep_spec *spec, const ovl_sweep *sweep, ovl_grain grain,
                     ovl_box *box, ovl_box layers[OVL_SIDES]);

/* The scratch memory that it takes to stage a patch. */
int64_t ovl_staged_bytes(const ovl_sweep_spec *spec, int steps, int64_t columns, int64_t rows);

/* A good size for the patches of a box, given scratch memory that fits at least one cell. */
void ovl_staged_size(const ovl_sweep_spec *spec, int steps, const ovl_box *box, int64_t bytes,
                     int size[2]);

#endif
