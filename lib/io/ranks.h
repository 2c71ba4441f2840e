/* The ranks that share a file, and their deadline. */
#ifndef OVL_IO_RANKS_H
#define OVL_IO_RANKS_H

#include "comm/group.h"

/* The ranks of a context. */
ovl_status ovl_io_group(const ovl_context *context, ovl_group *group);

/* These put the context's timeout on the calls to the file system between them. The second passes
 * on `status`, unless that time has run out. */
ovl_status ovl_io_watch(ovl_context *context, bool writing);
static inline ovl_status ovl_io_end_watch(ovl_context *context, ovl_status status) {
    ovl_status ended = ovl_context_watch(context, NULL);
    return ended ? ended : status;
}

/* Collective. Fails unless all ranks name one path. */
ovl_status ovl_io_match_path(const ovl_group *group, const char *path);

#endif
