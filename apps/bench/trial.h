/* Verifies and times a workload with one setting. All here is collective. */
#ifndef BENCH_TRIAL_H
#define BENCH_TRIAL_H

#include "problems.h"
#include "timer.h"

/* What all settings of a workload are held against. */
typedef struct {
    uint64_t ragged;   /* the checksum of the library's single steps, on a ragged size */
    uint64_t checksum; /* on the real size: the baseline's, or else that of single steps */
    timing baseline;   /* for a scheme or a volume, by default single steps */
} reference;

typedef struct {
    ovl_stencil_info plan; /* zeros if planning failed */
    double plan_seconds;
    bool verified;
    timing time;
    timing interior; /* its own time in a pass, if the connection has timers */
    int64_t gpu_bytes, host_bytes;
} trial;

/* With --plan these only compile. Each frees its memory, so only one pair of buffers need fit. */
ovl_status find_reference(bench *b, const workload *w, reference *r);
ovl_status run_trial(bench *b, const workload *w, const reference *r, ovl_stencil_config settings,
                     trial *t);

/* The combinations of the options' lists of settings. It returns false past the last. */
bool nth_setting(const options *o, int n, ovl_stencil_config *settings);

/* Adds the columns that describe a trial to the report's row. */
void report_workload(const workload *w);
void report_trial(const bench *b, const workload *w, const reference *r, const trial *t,
                  bool computes);

#endif
