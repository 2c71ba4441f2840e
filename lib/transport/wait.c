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
        /* MPI moves messages only while it is called, and a peer may wait for one of the user's. */
        int found;
        OVL_TRY(OVL_MPI(MPI_Iprobe, MPI_ANY_SOURCE, MPI_ANY_TAG, transport->group->comm, &found,
                        MPI_STATUS_IGNORE));
        sched_yield();
    }
}
