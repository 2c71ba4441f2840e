#ifndef OVL_DOMAIN_GRID_H
#define OVL_DOMAIN_GRID_H

#include "domain/context.h"
#include "grid/split.h"

struct ovl_grid {
    int references; /* the user's, and one for each field and stencil */
    ovl_context *context;
    ovl_split split;
    ovl_box tile;
};

/* The widths on the sides where this rank's tile meets a wall, or a seam. */
ovl_sides ovl_grid_walls(const ovl_grid *grid, const ovl_sides *widths);
ovl_sides ovl_grid_seams(const ovl_grid *grid, const ovl_sides *widths);

/* Collective. Fails if the widths differ among the ranks. */
ovl_status ovl_grid_match_sides(const ovl_grid *grid, const char *name, const ovl_sides *widths);

#endif
