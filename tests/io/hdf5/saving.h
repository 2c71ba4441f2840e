/* What the tests of checkpoints share: a folder, and contexts of fewer ranks. */
#ifndef TESTS_SAVING_H
#define TESTS_SAVING_H

#include "../../support/arrays.h"
#include "../../support/scratch.h"

#include <overlap_io.h>

/* The folder, whose name is awkward on purpose, and a checkpoint's path in it. */
extern char folder[64], path[128];

/* Collective. The second also asserts that the folder has just so many files. */
void make_folder(void);
void remove_folder(int files);

/* Collective. A context of the first so many ranks, and null on the others. */
ovl_context *first_ranks(int ranks);
void leave_ranks(ovl_context *some);

/* Collective. Opens, loads and closes. */
ovl_status restore(ovl_context *within, const char *file, const ovl_checkpoint_config *config);

/* Different for each cell and component, and whole. `user` points to an int that shifts it. */
double numbered(const int64_t cell[OVL_AXES], int component, void *user);

uint64_t checksum_with_frame(ovl_field *field);

#endif
