#ifndef OVL_DOMAIN_CONTEXT_H
#define OVL_DOMAIN_CONTEXT_H

#include "transport/transport.h"

struct ovl_context {
    int references; /* the user's, and one for each grid */
    ovl_group world, node;
    bool loopback;
    int gpus;
    ovl_device device;
    ovl_transport transport;
    bool connected; /* the transport is open: there is another rank, or loop-back */
    int plans;      /* halo plans made so far */
    void *bulk;     /* the stream for interiors */
    void *edge;     /* the urgent stream, for edges, exchanges and copies to and from the host */
    void *event;
    ovl_memory staging; /* on the host */
    bool busy;          /* inside a call that calls back, and holds the staging memory or a field */
};

/* Refuses a call that comes from such a callback. */
ovl_status ovl_context_idle(const ovl_context *context);

/* Work put in `then` from now on follows the work that is in `first`. */
ovl_status ovl_context_order(ovl_context *context, void *first, void *then);

/* Waits for the work in a stream. */
ovl_status ovl_context_drain(ovl_context *context, void *stream);

ovl_status ovl_context_copy(ovl_context *context, const ovl_copy *copies, int count, void *stream);

#endif
