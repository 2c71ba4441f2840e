#include "rule/trace.h"

#include <stdlib.h>

enum { FIRST_EVENTS = 256, MOST_EVENTS = 1 << 16 };

static void grow(ovl_trace *trace) {
    int capacity = trace->capacity ? 2 * trace->capacity : FIRST_EVENTS;
    ovl_event *events =
        capacity > MOST_EVENTS ? NULL : realloc(trace->events, capacity * sizeof *events);
    trace->failed = !events;
    trace->short_of_memory = !events && capacity <= MOST_EVENTS;
    if (!events)
        return;
    trace->events = events;
    trace->capacity = capacity;
    if (!trace->count)
        events[trace->count++] = (ovl_event){0};
}

int ovl_trace_add(ovl_trace *trace, ovl_event event) {
    if (trace && !trace->failed && trace->count == trace->capacity)
        grow(trace);
    if (!trace || trace->failed)
        return 0;
    trace->events[trace->count] = event;
    return trace->count++;
}

int ovl_trace_join(ovl_trace *trace, int a, int b) {
    return !a || a == b ? b : !b ? a : ovl_trace_add(trace, (ovl_event){{a, b}});
}

/* Every event comes after those that it is from. Returns whether a table has gained a plane. */
static bool hand_back(ovl_trace *trace) {
    bool gained = false;
    for (const ovl_event *event = trace->events + trace->count; event-- > trace->events;) {
        trace->events[event->from[0]].outputs |= event->outputs;
        trace->events[event->from[1]].outputs |= event->outputs;
        if (!event->tables)
            continue;
        ovl_event *indices = &trace->events[trace->tables[__builtin_ctz(event->tables)]];
        gained |= (event->outputs & ~indices->outputs) != 0;
        indices->outputs |= event->outputs;
    }
    return gained;
}

void ovl_trace_finish(ovl_trace *trace, uint32_t planes) {
    ovl_trace_add(trace, (ovl_event){{trace->hazards}, .outputs = planes});
    if (trace->failed)
        return;
    for (int f = 0; f < OVL_MOST_FIELDS; f++)
        trace->events[trace->outputs[f]].outputs |= planes & 1U << f;
    while (hand_back(trace))
        continue;
    for (int t = 0; t < OVL_MOST_TABLES; t++) /* or no part would check it */
        trace->failed |= trace->tables[t] && !trace->events[trace->tables[t]].outputs;
}

ovl_event ovl_trace_sum(const ovl_trace *trace, uint32_t planes) {
    ovl_event sum = {.outputs = planes};
    for (const ovl_event *event = trace->events; event < trace->events + trace->count; event++) {
        if (!(event->outputs & planes))
            continue;
        sum.reads |= event->reads;
        sum.tables |= event->tables;
        sum.cost.plain += event->cost.plain;
        sum.cost.dear += event->cost.dear;
    }
    return sum;
}

void ovl_trace_free(ovl_trace *trace) {
    if (trace)
        free(trace->events);
    free(trace);
}
