/* A temporary file's name tells its target and its writer, so that a later save knows whether it
 * was abandoned. A lock could tell that too, but MPI-IO would wait for it on NFS. */
#ifndef OVL_IO_TEMPORARY_NAME_H
#define OVL_IO_TEMPORARY_NAME_H

#include <stddef.h>

/* A path beside the target that no other call gives. The name is short, so that it fits wherever
 * the target's does. */
void ovl_temporary_name(const char *target, char *path, size_t room);

/* Removes the target's temporary files, but for those of other living processes on this host. */
void ovl_temporary_sweep(const char *target);

/* Opens the folder that holds the target, or gives -1. */
int ovl_temporary_folder(const char *target);

#endif
