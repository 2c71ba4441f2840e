/* The timers' sums, which lie in the device's memory. A stamp in a stream says that a phase starts
 * or ends there, so the timers work in graphs too, and the host never waits for them. */
#ifndef OVL_KERNELS_CLOCK_H
#define OVL_KERNELS_CLOCK_H

#include "builtin.h"

typedef enum {
    OVL_PHASE_PACK,
    OVL_PHASE_TRANSFER,
    OVL_PHASE_UNPACK,
    OVL_PHASE_EDGES,
    OVL_PHASE_INTERIOR,
    OVL_PHASE_WAIT, /* follows from the others */
    OVL_PHASE_REDUCE,
    OVL_PHASES
} ovl_phase;

typedef struct {
    ovl_phase phase;
    int change;                /* 1 at its start, -1 at its end */
    long long messages, bytes; /* that leave now */
} ovl_stamp;

typedef struct {
    unsigned long long first, last; /* stamps; 0 before one */
    long long nanoseconds[OVL_PHASES];
    long long exchanges, messages, bytes;
} ovl_clock_sums;

typedef struct {
    ovl_clock_sums sums;
    int active[OVL_PHASES];
    int lock;
} ovl_clock;

/* The time since the last stamp goes to each phase that is under way, however many times over. */
OVL_SHARED void ovl_clock_stamp(ovl_clock *clock, const ovl_stamp *stamp, unsigned long long now) {
    ovl_clock_sums *sums = &clock->sums;
    if (!sums->first)
        sums->first = sums->last = now;
    long long passed = now > sums->last ? (long long)(now - sums->last) : 0;
    bool in[OVL_PHASES];
    for (int p = 0; p < OVL_PHASES; p++)
        in[p] = clock->active[p] > 0;
    in[OVL_PHASE_WAIT] = (in[OVL_PHASE_PACK] || in[OVL_PHASE_TRANSFER] || in[OVL_PHASE_UNPACK]) &&
                         !in[OVL_PHASE_EDGES] && !in[OVL_PHASE_INTERIOR];
    for (int p = 0; p < OVL_PHASES; p++)
        sums->nanoseconds[p] += in[p] ? passed : 0;
    sums->last += passed;
    sums->exchanges += stamp->messages > 0;
    sums->messages += stamp->messages;
    sums->bytes += stamp->bytes;
    clock->active[stamp->phase] += stamp->change;
}

#endif
