#ifndef OVL_FIELD_CONTEXT_H
#define OVL_FIELD_CONTEXT_H

#include "field/order.h"
#include "field/place.h"
#include "observe/report.h"
#include "observe/simulation.h"
#include "observe/timers.h"
#include "transport/transport.h"

struct ovl_context {
    int references; /* the user's, and one for each grid */
    ovl_watch watch;
    ovl_group world, node;
    ovl_group closing; /* open if the context's end is collective, until the ranks have met there */
    bool loopback, check;
    ovl_simulation simulation;
    ovl_placement place;
    ovl_timers timers;
    ovl_report report;
    ovl_device device;
    ovl_transport transport;
    bool connected;                /* the transport is open: a rank may have a message to send */
    ovl_link link;                 /* zeros until it has been measured */
    int64_t serials;               /* fields made so far */
    int64_t plans[OVL_CALL_KINDS]; /* halos and reductions made so far */
    ovl_halo *halos;               /* those that still exist */
    ovl_field *fields;
    ovl_stencil *stencils;
    ovl_order order;
    void *bulk; /* the stream for interiors */
    void *edge; /* the urgent stream, for edges, exchanges and copies to and from the host */
    void *event;
    /* Fails once for a fault that queued runs have found. Null until one is queued. */
    ovl_status (*find_fault)(ovl_context *context);
    struct {
        ovl_status status;
        char message[OVL_WHAT_BYTES];
    } settled; /* from the thread that waits for the device */
    struct {
        ovl_memory accumulator, results;
        ovl_mailbox mailbox;
    } idle_reducer;      /* the memory of reductions that have no plan, from the first one on */
    ovl_memory staging;  /* on the host */
    unsigned errors;     /* of the thread, when a callback began */
    bool edge_unordered; /* a user's exchange may be in `edge`, which no run has waited for */
    bool busy; /* inside a call that calls back, and holds the staging memory or a field */
};

/* Whether messages may lie in the device's own memory. */
bool ovl_context_sends_from_device(const ovl_context *context);

/* Whether a slab's rows can then go as they lie, in a graph too. */
bool ovl_context_sends_rows(const ovl_context *context);

/* By a timeout or in its transport, either of which may leave work that never ends. */
bool ovl_context_has_failed(const ovl_context *context);

/* Settles the timeout, to the default if the one given is bad. */
ovl_status ovl_context_choose_timeout(ovl_context_config *config);

/* Collective. Opens the device, and picks the transport. */
ovl_status ovl_context_choose(ovl_context *context, ovl_context_config *config);

/* Collective. Sets the link of a context that is connected, unless that is known. */
ovl_status ovl_context_measure_link(ovl_context *context);

/* Refuses a call that comes from such a callback, or after a timeout. */
ovl_status ovl_context_idle(const ovl_context *context);

/* Around a callback that launches work. The second turns its result into a status. */
void ovl_callback_begin(ovl_context *context);
ovl_status ovl_callback_end(ovl_context *context, const char *name, int result);

/* Work put in `then` from now on follows the work that is in `first`. */
ovl_status ovl_context_order(ovl_context *context, void *first, void *then);

/* The two halves of ovl_context_wait. Only some ranks may find a fault of a queued run, so a
 * collective call looks for one only before the ranks agree, or when all else is done. */
ovl_status ovl_context_await(ovl_context *context, void *stream);
ovl_status ovl_context_find_fault(ovl_context *context);

/* Both wait for all work on the device, the user's too. The first leaves the faults of queued runs
 * for a later call to report. */
ovl_status ovl_context_quiesce(ovl_context *context);
ovl_status ovl_context_settle(ovl_context *context);

/* Copies any host memory to the device, and waits. */
ovl_status ovl_context_upload(ovl_context *context, void *to, const void *from, size_t bytes);

ovl_status ovl_context_copy(ovl_context *context, const ovl_copy *copies, int count, void *stream);

/* The same in the urgent stream, for which it waits. */
ovl_status ovl_context_copy_now(ovl_context *context, const ovl_copy *copies, int count);

/* The transport's combine, if it is open, and the time that a simulation adds. */
ovl_status ovl_context_combine(ovl_context *context, const ovl_mailbox *mailbox, void *values,
                               int count, ovl_combination how, void *stream);

/* Its name and version. */
const char *ovl_mpi_version(void);

#endif
