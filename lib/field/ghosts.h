/* What each ghost around a tile stands for. */
#ifndef OVL_FIELD_GHOSTS_H
#define OVL_FIELD_GHOSTS_H

#include "field/field.h"

/* A box of ghosts of one component, which all get their values in one way. */
typedef struct {
    ovl_box box;
    int turns;    /* the axes along which it lies outside the tile */
    bool at_seam; /* along some of those it lies past a seam */
    bool ruled;   /* or behind a wall that was set; only then does the rest count */
    bool constant, linear;
    double value;    /* the constant, or else the sign */
    ovl_linear map;  /* in place of the sign, behind a linear wall */
    bool past_depth; /* it shows a frame, from farther out than the depth on that side */
    ovl_view from;   /* the values that it shows, at its own indices; no wall writes them */
} ovl_region;

typedef ovl_status (*ovl_region_fn)(const ovl_region *region, int component, void *user);

/* Visits all ghosts to a depth, for each component. `name` stands for the field in a message. The
 * boxes depend on the kinds of the walls, but not on their numbers. */
ovl_status ovl_ghosts_walk(const ovl_field *field, const char *name, const ovl_sides *depth,
                           ovl_region_fn visit, void *user);

/* The region's constant as an element, repeated. */
uint64_t ovl_region_pattern(const ovl_region *region, ovl_type type);

#endif
