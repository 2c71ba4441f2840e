/* Runs another program, with no shell between. */
#ifndef OVL_CORE_CHILD_H
#define OVL_CORE_CHILD_H

#include "core/status.h"

typedef struct {
    const char *const *words; /* the program, its arguments, and a null */
    const char *variable;     /* NAME=value, in the place of ours of that name */
    const char *log;          /* a new file for all that it prints */
    double seconds;           /* after which it is killed, with all that it has started */
} ovl_child;

typedef enum { OVL_CHILD_SUCCEEDED, OVL_CHILD_FAILED, OVL_CHILD_KILLED } ovl_child_end;

/* Returns 0, or the errno for which it could not start. */
int ovl_child_run(const ovl_child *child, ovl_child_end *end);

#endif
