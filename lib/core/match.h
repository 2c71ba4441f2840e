/* The test that all ranks were given the same settings. */
#ifndef OVL_CORE_MATCH_H
#define OVL_CORE_MATCH_H

#include "core/status.h"

struct ovl_group;

enum { OVL_MOST_FACTS = 16 }; /* in one match */

/* A setting that must be the same on all ranks. */
typedef struct {
    const char *name;
    int64_t value;
} ovl_fact;

/* Fails on all ranks, naming the first fact that differs among them. */
ovl_status ovl_group_match(const struct ovl_group *group, const ovl_fact *facts, int count);

#endif
