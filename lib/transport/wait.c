#include "transport/transport.h"

#include <sched.h>

ovl_status ovl_transport_wait(ovl_transport *transport, void *event) {
    for (;;) {
        bool done;
        OVL_TRY(transport->device->ops->event_query(transport->device, event, &done));
        if (done)
            return OVL_OK;
        OVL_TRY(transport->ops->check(transport));
        sched_yield();
    }
}
