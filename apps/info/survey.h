/* The steps by which the facts are found. All are collective. */
#ifndef INFO_SURVEY_H
#define INFO_SURVEY_H

#include "facts.h"

typedef struct {
    facts *facts;
    double timeout;
    ovl_context *base; /* on the CPU, over MPI: for all that the ranks tell each other */
    place own;
    bool skipped[ROUTES];
    char gpu_fault[MESSAGE_BYTES]; /* why the ranks do not all have a GPU */
} survey;

void survey_run(facts *f, double timeout);

/* A context on a route, or as the library would choose if that is null. Variables that it refuses
 * are recorded and unset. */
ovl_status survey_connect(survey *s, const route *r, ovl_context **context);

/* places.c: each rank's host, cores, software and GPU. */
ovl_status survey_places(survey *s);

#endif
