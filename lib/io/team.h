/* The ranks whose cells alternate in a file, and the bands that they take turns to write or read.
 * Arithmetic only. In these boxes, axis 0 is the one that is contiguous in the file. */
#ifndef OVL_IO_TEAM_H
#define OVL_IO_TEAM_H

#include "grid/box.h"

typedef struct {
    int rank;
    ovl_box cells; /* that it saves or loads */
    ovl_box band;  /* that it writes or reads in this round; may be empty */
} ovl_member;

typedef struct {
    ovl_member *members; /* the caller's array */
    int size, me;
    ovl_box region;     /* the members' cells together */
    int64_t band_cells; /* at most */
    ovl_box last;       /* the latest band that was given out */
    bool finished;
} ovl_team;

/* Finds the team of `rank`, given the cells of all ranks and room for as many members. It is the
 * smallest with which no rank is left runs of less than half a band: the rank alone, or those that
 * share its rows, or its slices. A rank with no cells gets no rounds. */
ovl_team ovl_team_find(const ovl_box *cells, int ranks, int rank, int axes, int64_t band_cells,
                       ovl_member *members);

/* Gives each member its next band. Returns false if there are none left. */
bool ovl_team_next_round(ovl_team *team);

#endif
