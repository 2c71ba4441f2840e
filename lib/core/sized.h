/* Structs that start with their own size, so that programs built with another release work. */
#ifndef OVL_CORE_SIZED_H
#define OVL_CORE_SIZED_H

#include "core/status.h"

/* Copies the caller's config; members that it lacks become zero. */
ovl_status ovl_sized_import(void *ours, size_t size, const void *theirs);

/* Whether the caller's struct can be filled. */
ovl_status ovl_sized_check(const void *theirs);

/* Fills as much of the caller's struct as it has. */
ovl_status ovl_sized_export(void *theirs, const void *ours, size_t size);

#endif
