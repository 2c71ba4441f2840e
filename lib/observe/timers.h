/* The phases of a context's work, for its timers and for Nsight. */
#ifndef OVL_OBSERVE_TIMERS_H
#define OVL_OBSERVE_TIMERS_H

#include "device/device.h"

typedef struct {
    ovl_memory clock; /* none while the timers are off */
    bool muted;       /* by planning */
    bool lost;        /* a stamp failed. That fails no exchange, but every later reading. */
    bool unseen;      /* a kernel of the user's held the host while messages were under way */
} ovl_timers;

ovl_status ovl_timers_open(ovl_context *context);

/* Whether stamps are taken now. */
bool ovl_timers_run(const ovl_context *context);
void ovl_timers_stamp(ovl_context *context, ovl_stamp stamp, void *stream);

const char *ovl_phase_name(ovl_phase phase);

/* Around the calls that put a phase into a stream. End returns their status. */
void ovl_phase_begin(ovl_context *context, ovl_phase phase, void *stream);
ovl_status ovl_phase_end(ovl_context *context, ovl_phase phase, void *stream, ovl_status status);

#endif
