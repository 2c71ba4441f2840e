/* The indices that may end an input's name, as in "wind[1,2]" or "u[:, :, -1]". No I/O here. */
#ifndef OVL_IO_PICKS_H
#define OVL_IO_PICKS_H

#include "io/array.h"

/* For an array's first axes. */
typedef struct {
    int count;
    bool whole[OVL_ARRAY_AXES];
    int64_t index[OVL_ARRAY_AXES]; /* 0 for a whole axis */
} ovl_picks;

/* Returns the length of the name without its picks, if it has any. */
size_t ovl_picks_parse(const char *name, ovl_picks *picks);

/* Gives the picked axes the length 1, and makes negative indices count from the start. */
ovl_status ovl_picks_apply(const char *name, ovl_picks *picks, ovl_array *array);

#endif
