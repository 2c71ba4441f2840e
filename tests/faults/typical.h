/* A typical run, in stages. It asserts nothing itself, so that any of its calls may fail. */
#ifndef TESTS_FAULTS_TYPICAL_H
#define TESTS_FAULTS_TYPICAL_H

#include <overlap_io.h>

enum { JOB_SIDE = 48, JOB_PROBES = 2, JOB_RECORDS = 64 };

typedef struct {
    const char *path; /* of a .npy file that all ranks see */
    ovl_context *context;
    ovl_grid *grid;
    ovl_field *u, *k;
    ovl_halo *halo;
    ovl_reduction *reduction;
    ovl_stencil *stencil;
    double figure; /* what the last stage that measures anything found */
} job;

typedef enum {
    CONTEXT,
    GRID,
    FIELDS,
    FILL,
    HALO,
    EXCHANGE,
    OVERLAP,
    REDUCTION,
    REDUCE,
    GATHER,
    SAVE,
    LOAD,
    STENCIL,
    PLAN,
    RUN,
    RECORDS,
    DESTROY, /* all but the context */
    STAGES
} stage_number;

typedef struct {
    const char *name;
    ovl_status (*run)(job *j);
    stage_number after;
    bool repeatable; /* after a failure, on a context that is still sound */
} stage;

extern const stage stages[STAGES];

#endif
