/* A file that all ranks write beside its final name, and that takes the name only when whole. */
#ifndef OVL_IO_DRAFT_H
#define OVL_IO_DRAFT_H

#include "core/group.h"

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
} ovl_draft;

/* Collective. Creates the draft, reserves rank 0's `bytes` and opens it on every rank. Removes the
 * drafts of this name that killed jobs have left. */
ovl_status ovl_draft_open(ovl_draft *draft, ovl_context *context, const char *name, int64_t bytes);

/* Not collective. NFS shows what another node wrote, and its length, only to one who opens it anew.
 */
ovl_status ovl_draft_reopen(ovl_draft *draft);

/* Not collective. Waits until what this rank wrote is on the disk. */
ovl_status ovl_draft_flush(const ovl_draft *draft);

/* Collective. Gives the draft its name if status is OVL_OK on all ranks, and else removes it. */
ovl_status ovl_draft_finish(ovl_draft *draft, ovl_status status);

/* Collective. Removes the draft instead. */
void ovl_draft_discard(ovl_draft *draft);

/* The failure to write that errno describes. */
ovl_status ovl_draft_failure(const ovl_draft *draft);

#endif
