/* The ranks that share a file. */
#ifndef OVL_IO_RANKS_H
#define OVL_IO_RANKS_H

#include "core/group.h"

/* The ranks of a context. */
ovl_status ovl_io_group(const ovl_context *context, ovl_group *group);

/* Collective. Fails unless all ranks name one path. */
ovl_status ovl_io_match_path(const ovl_group *group, const char *path);

#endif
