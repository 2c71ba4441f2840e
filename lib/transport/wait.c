#include "transport/transport.h"

#include <sched.h>
#include <stdio.h>

ovl_status ovl_transport_admit(ovl_transport *transport, void *stream) {
    bool captured = false;
    if (!transport->ops->on_stream)
        OVL_TRY(transport->device->ops->stream_captured(transport->device, stream, &captured));
    OVL_REQUIRE(!captured,
                "`stream` is being captured, but a graph cannot hold the messages of the "
                "mpi transport; use the nccl or peer transport, or no graph");
    return OVL_OK;
}

ovl_status ovl_transport_status(const ovl_transport *transport) {
    OVL_TRY(ovl_watch_status(transport->watch));
    return transport->failure ? OVL_FAIL(transport->failure, "%s", transport->message) : OVL_OK;
}

ovl_status ovl_transport_keep(ovl_transport *transport, ovl_status status) {
    if (status && !transport->failure) {
        transport->failure = status;
        snprintf(transport->message, sizeof transport->message, "%s", ovl_error_message());
        ovl_watch_abort(transport->watch);
    }
    return status;
}

static ovl_status expire(ovl_transport *transport) {
    char what[OVL_WHAT_BYTES] = "its GPU to finish the work in a stream";
    const ovl_exchange *exchange = transport->attended;
    ovl_label label = {0};
    if (transport->ops->find_stall && transport->ops->find_stall(transport, &label)) {
        label.name.step = exchange ? exchange->name.step : label.name.step;
        ovl_label_spell(&label, what);
    } else if (transport->ops->on_stream && exchange && exchange->count)
        ovl_exchange_spell(exchange, what);
    else
        ovl_watch_blame_queue(transport->watch, what);
    return ovl_watch_expire(transport->watch, what);
}

/* A released exchange ends too, so the event alone does not show success. */
ovl_status ovl_transport_wait(ovl_transport *transport, void *event) {
    for (ovl_timer timer = {0};; sched_yield()) {
        bool done;
        OVL_TRY(transport->device->ops->event_query(transport->device, event, &done));
        OVL_TRY(ovl_transport_status(transport));
        if (done)
            return OVL_OK;
        if (ovl_watch_is_due(transport->watch, &timer))
            return expire(transport);
        OVL_TRY(transport->ops->check(transport));
        OVL_TRY(ovl_group_progress(transport->group));
    }
}

/* NCCL gives a message a block for each 64 KiB. */
int ovl_transport_multiprocessors(const ovl_transport *transport, int messages, double bytes) {
    return messages ? (int)fmin(transport->multiprocessors, 1 + messages + bytes / (64 << 10)) : 0;
}

ovl_status ovl_transport_delay(ovl_transport *transport, ovl_exchange *exchange, void *stream) {
    ovl_device *device = transport->device;
    return exchange->delay > 0 ? device->ops->pause(device, ovl_nanoseconds(exchange->delay),
                                                    exchange->multiprocessors, stream)
                               : OVL_OK;
}
