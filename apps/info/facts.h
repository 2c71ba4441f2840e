/* All that overlap-info has learnt. Only rank 0's is whole. */
#ifndef INFO_FACTS_H
#define INFO_FACTS_H

#include "common/util.h"

#include <overlap_io.h>
#include <stdio.h>

enum { WORD_BYTES = 48, NAME_BYTES = 256, MESSAGE_BYTES = 768, MOST_FINDINGS = 48 };

/* Copies a text into an array. Null and unknown texts are empty. */
#define KEEP(array, text) keep_text(array, sizeof(array), text)
static inline void keep_text(char *array, size_t bytes, const char *text) {
    snprintf(array, bytes, "%s", text ? text : "");
}

typedef struct {
    char driver[WORD_BYTES], cuda[WORD_BYTES], nvrtc[WORD_BYTES], nccl[WORD_BYTES];
} versions;

/* What a rank knows of itself. */
typedef struct {
    char host[NAME_BYTES], cores[NAME_BYTES];
    int threads, visible_gpus;
    char model[NAME_BYTES], gpu_id[WORD_BYTES], gpu_bus[WORD_BYTES];
    char visible_devices[NAME_BYTES]; /* its CUDA_VISIBLE_DEVICES */
    versions versions;
    char gpu_fault[MESSAGE_BYTES], cache_fault[MESSAGE_BYTES];
    char lacking_variable[WORD_BYTES]; /* the first that rank 0 has, and this one has not */
} place;

typedef struct {
    const place *first; /* its lowest rank */
    int ranks, gpus;
} host;

typedef struct {
    place *places; /* by rank; null before the ranks have met */
    host *hosts;   /* by name */
    int host_count;
} census;

typedef enum { UNTRIED, UNFINISHED, PASSED, FAILED, UNAVAILABLE, SKIPPED } outcome;
const char *outcome_name(outcome o);

/* A way for halos to travel. They are tried in this order, the likeliest to hang last. */
enum { CPU_MPI, GPU_MPI, GPU_NCCL, GPU_AWARE_MPI, GPU_PEER, ROUTES };

typedef struct {
    ovl_device_kind device;
    ovl_transport_kind transport;
    bool gpu_aware;
    const char *name;
} route;
extern const route routes[ROUTES];

typedef struct {
    outcome outcome; /* a rule that cannot be compiled says nothing against the route */
    outcome ring, exchange, rule, load;
    char reason[MESSAGE_BYTES]; /* for the first of these that did not pass */
    double latency, bandwidth;  /* seconds, and bytes a second; 0 if not timed */
    bool shared;                /* ranks took turns on a GPU or a core */
} trial;

/* A note is no fault. */
typedef enum { NOTE, WARNING, ERROR, SEVERITIES } severity;

typedef struct {
    severity level;
    const char *code, *remedy;
    char message[MESSAGE_BYTES];
} finding;

typedef struct {
    finding items[MOST_FINDINGS];
    int count;
} findings;

typedef struct {
    char **variables; /* as NAME=VALUE, up to a null */
    ovl_software_info software;
    ovl_formats_info formats;
    int ranks;
    census census;
    bool placed; /* the ranks have looked for their GPUs, if they are to */
    bool shared_cores;
    trial trials[ROUTES];
    trial automatic; /* of a context that leaves all to the library */
    int chosen;      /* its route, if it passed */
    findings met;    /* on the way; the others follow from the rest */
} facts;

/* Fills in the hosts of a census that has its places. False if there is no memory. */
bool census_count_hosts(census *c, int ranks);
void census_free(census *c);

/* Distinct ones. */
int census_gpus(const census *c);

#endif
