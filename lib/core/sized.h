/* Structs that start with their own size, so that programs built with another release work. */
#ifndef OVL_CORE_SIZED_H
#define OVL_CORE_SIZED_H

#include "core/status.h"

/* A member added in a config's trailing padding would not change its size, and older programs leave
 * padding undefined. */
#define OVL_ENDS_WITH(type, last)                                                                  \
    _Static_assert(offsetof(type, last) + sizeof((type){0}.last) == sizeof(type),                  \
                   #type " ends in padding")

/* Copies the caller's config; members that it lacks become zero. */
ovl_status ovl_sized_import(void *ours, size_t size, const void *theirs);

/* Whether the caller's struct can be filled. */
ovl_status ovl_sized_check(const void *theirs);

/* Fills as much of the caller's struct as it has. */
ovl_status ovl_sized_export(void *theirs, const void *ours, size_t size);

#endif
