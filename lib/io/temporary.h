/* A file that all ranks write beside its final name, and that takes the name only when whole. */
#ifndef OVL_IO_TEMPORARY_H
#define OVL_IO_TEMPORARY_H

#include "comm/group.h"

#include <limits.h>
#include <sys/stat.h>

typedef struct {
    ovl_context *context;
    ovl_group group;
    const char *name;      /* as the user gave it */
    char target[PATH_MAX]; /* on rank 0: the name with its links followed */
    char path[PATH_MAX + 64];
    int fd;
    /* If not null, on rank 0: the file must still be this one when it is replaced. Zeros stand for
     * none. */
    const struct stat *basis;
} ovl_temporary;

/* Collective. Creates the temporary file, reserves rank 0's `bytes` and opens it on every rank.
 * Removes the temporary files of this name that killed jobs have left. */
ovl_status ovl_temporary_open(ovl_temporary *temporary, ovl_context *context, const char *name,
                              int64_t bytes);

/* Not collective. NFS shows what another node wrote, and its length, only to one who opens it anew.
 */
ovl_status ovl_temporary_reopen(ovl_temporary *temporary);

/* Not collective. Waits until what this rank wrote is on the disk. */
ovl_status ovl_temporary_flush(const ovl_temporary *temporary);

/* Collective. Gives the temporary file its name if status is OVL_OK on all ranks, and else removes
 * it. */
ovl_status ovl_temporary_finish(ovl_temporary *temporary, ovl_status status);

/* Collective. Removes the temporary file instead. */
void ovl_temporary_discard(ovl_temporary *temporary);

/* The failure to write that errno describes. */
ovl_status ovl_temporary_failure(const ovl_temporary *temporary);

#endif
