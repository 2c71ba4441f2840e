#ifndef OVL_FIELD_GRID_H
#define OVL_FIELD_GRID_H

#include "field/context.h"
#include "grid/split.h"

struct ovl_grid {
    int references; /* the user's, and one for each field and stencil */
    ovl_context *context;
    ovl_split split;
    ovl_box tile;
    int cut;    /* the set of axes along which the job, real or simulated, has several tiles */
    int remote; /* the set of axes along which a rank that is its own neighbour sends messages */
    int64_t cuts[]; /* the split's, if the user gave any */
};

/* The widths on the sides where this rank's tile meets a wall, or a seam. */
ovl_sides ovl_grid_walls(const ovl_grid *grid, const ovl_sides *widths);
ovl_sides ovl_grid_seams(const ovl_grid *grid, const ovl_sides *widths);

/* Whether seams across that axis, if there are any, take messages rather than copies. */
bool ovl_grid_sends_along(const ovl_grid *grid, int axis);

/* The most ghosts that an exchange can fill along an axis; INT64_MAX if it is not cut. */
int64_t ovl_grid_deepest(const ovl_grid *grid, int axis);

/* Checks a centring, and drops the axes that the grid lacks from OVL_NODE. */
ovl_status ovl_grid_read_centring(const ovl_grid *grid, int given, int *centring);

/* A user's clip may be null, and its span on an axis that the grid lacks is ignored. */
ovl_status ovl_grid_check_clip(const ovl_grid *grid, const ovl_box *clip);
ovl_box ovl_grid_clip(const ovl_grid *grid, ovl_box box, const ovl_box *clip);

/* Collective. Fail if the grids, the widths or the boxes differ among the ranks. */
ovl_status ovl_grid_match(const ovl_grid *grid);
ovl_status ovl_grid_match_sides(const ovl_grid *grid, const char *name, const ovl_sides *widths);
ovl_status ovl_grid_match_box(const ovl_grid *grid, const char *name, const ovl_box *box);

#endif
