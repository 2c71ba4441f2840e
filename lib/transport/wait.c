#include "transport/transport.h"

#include <sched.h>

ovl_status ovl_transport_admit(ovl_transport *transport, void *stream) {
    bool captured = false;
    if (!transport->ops->on_stream)
        OVL_TRY(transport->device->ops->stream_captured(transport->device, stream, &captured));
    OVL_REQUIRE(!captured,
                "`stream` is being captured, but a graph cannot hold the messages of the "
                "mpi transport; use the nccl transport, or no graph");
    return OVL_OK;
}

ovl_status ovl_transport_wait(ovl_transport *transport, void *event) {
    for (;;) {
        bool done;
        OVL_TRY(transport->device->ops->event_query(transport->device, event, &done));
        if (done)
            return OVL_OK;
        OVL_TRY(transport->ops->check(transport));
        OVL_TRY(ovl_group_progress(transport->group));
        sched_yield();
    }
}
