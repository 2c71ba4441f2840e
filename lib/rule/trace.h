/* What each output of a stage depends on: a graph of the reads and operations that a flow meets. */
#ifndef OVL_RULE_TRACE_H
#define OVL_RULE_TRACE_H

#include "rule/rule.h"

/* A read, an operation, or just the meeting of two origins. An origin is the index of an event, and
 * stands for it and all that it comes from. Origin 0 is nothing. */
typedef struct {
    int from[2];
    uint32_t reads; /* planes, at the offsets */
    ovl_box offsets;
    ovl_cost cost;
    uint32_t tables;  /* whose index it checks */
    uint32_t outputs; /* planes that depend on it, once the trace is finished */
} ovl_event;

/* Starts zeroed. */
struct ovl_trace {
    ovl_event *events;
    int count, capacity;
    bool failed;          /* it may lack a dependency */
    bool short_of_memory; /* an error, or ranks might divide a stage in different ways */
    /* The origins of all assignments and uses of each output; of all indices into each table; and
     * of what else can fault or trap, which every output must therefore compute rightly. */
    int outputs[OVL_MOST_FIELDS], tables[OVL_MOST_TABLES], hazards;
};

/* Both return an origin, and accept a null trace. */
int ovl_trace_add(ovl_trace *trace, ovl_event event);
int ovl_trace_join(ovl_trace *trace, int a, int b);

/* Marks the events with those of the planes that depend on them. A kernel turns a table's check on
 * or off for a whole stage, so a plane that depends on one index depends on all into that table. */
void ovl_trace_finish(ovl_trace *trace, uint32_t planes);

/* The events that some planes depend on, as one. */
ovl_event ovl_trace_sum(const ovl_trace *trace, uint32_t planes);

/* Accepts null. */
void ovl_trace_free(ovl_trace *trace);

#endif
