/* The test that all ranks were given the same settings. */
#ifndef OVL_COMM_MATCH_H
#define OVL_COMM_MATCH_H

#include "core/status.h"

struct ovl_group;

/* How a message shows a fact. The last three are lists, shown where they first differ. */
typedef enum {
    OVL_AS_NUMBER,
    OVL_AS_TRUTH,
    OVL_AS_FIELD, /* by its serial number */
    OVL_AS_WORD,
    OVL_AS_REAL,
    OVL_AS_TEXT,
    OVL_AS_NUMBERS,
    OVL_AS_REALS
} ovl_fact_form;

/* A setting that must be the same on all ranks. */
typedef struct {
    const char *name;
    int64_t value; /* of a list, its hash */
    ovl_fact_form form;
    const void *data; /* the word or the list */
    size_t bytes;
} ovl_fact;

ovl_fact ovl_fact_real(const char *name, double value);
ovl_fact ovl_fact_word(const char *name, int64_t value, const char *word);
ovl_fact ovl_fact_switch(const char *name, ovl_switch value);
ovl_fact ovl_fact_text(const char *name, const char *text);

/* An earlier fact must settle their count. */
ovl_fact ovl_fact_numbers(const char *name, const int64_t *values, int64_t count);
ovl_fact ovl_fact_reals(const char *name, const double *values, int64_t count);

/* Fails on all ranks, with the first fact that differs among them, as rank 0 has it and as the
 * first rank has it that disagrees. */
ovl_status ovl_group_match(const struct ovl_group *group, const ovl_fact *facts, int count);

#endif
