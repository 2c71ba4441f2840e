/* The division of a grid into tiles. Ranks count along axis 0 first. */
#ifndef OVL_GRID_SPLIT_H
#define OVL_GRID_SPLIT_H

#include "core/status.h"
#include "grid/box.h"

enum { OVL_NO_RANK = -1 };

typedef struct {
    int axes;
    int64_t cells[OVL_AXES]; /* 1 past the last axis */
    bool periodic[OVL_AXES];
    int layout[OVL_AXES];
    const int64_t *cuts[OVL_AXES]; /* null where they are even */
} ovl_split;

/* What a cell of a halo costs, in those of a slab's, on two axes. */
typedef struct {
    double column; /* if it lies beside a seam along x */
    double packed; /* and a factor for all, if there is such a seam */
} ovl_halo_weights;

/* Columns are strided. */
#define OVL_USUAL_WEIGHTS ((ovl_halo_weights){2, 1})

/* Checks the config, and chooses the layout where it is open. The cuts are still the config's. */
ovl_status ovl_split_plan(const ovl_grid_config *config, int ranks, ovl_halo_weights weights,
                          ovl_split *split);

ovl_box ovl_split_whole(const ovl_split *split);
ovl_box ovl_split_tile(const ovl_split *split, int rank);

/* Where the tile at this place along an axis starts. */
int64_t ovl_split_cut(const ovl_split *split, int axis, int place);

/* OVL_NO_RANK behind a wall. */
int ovl_split_owner(const ovl_split *split, const int64_t cell[OVL_AXES]);

/* A box of the size of the largest tile. */
ovl_box ovl_split_largest(const ovl_split *split);

/* The rank that lies so many tiles away along each axis, at most 1 where it is cut; OVL_NO_RANK
 * behind a wall. */
int ovl_split_neighbour(const ovl_split *split, int rank, const int direction[OVL_AXES]);

/* The widths on the sides where the rank's tile meets a wall, or a seam; 0 on the others. */
ovl_sides ovl_split_walls(const ovl_split *split, int rank, const ovl_sides *widths);
ovl_sides ovl_split_seams(const ovl_split *split, int rank, const ovl_sides *widths);

/* The cells of the thinnest tile along an axis; INT64_MAX if it has no seam. */
int64_t ovl_split_thinnest(const ovl_split *split, int axis);

static inline bool ovl_split_has_seams(const ovl_split *split, int axis) {
    return ovl_split_thinnest(split, axis) != INT64_MAX;
}

#endif
