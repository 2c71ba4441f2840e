/* Messages that kernels store into the mailboxes of the node's other GPUs. Those for other nodes go
 * over NCCL, and then so do reductions. */
#include "transport/peer.h"

#include <stdlib.h>

/* That stores beside an interior may take. They fill an NVLink. */
enum { MULTIPROCESSORS = 16 };

static ovl_status probe(const ovl_transport *transport, bool shared_gpu) {
    if (transport->node->size > OVL_MOST_PEERS)
        return OVL_FAIL(OVL_ERR_UNAVAILABLE,
                        "the peer transport takes at most %d ranks on a node, and there are %d",
                        OVL_MOST_PEERS, transport->node->size);
    if (transport->node->size < transport->group->size &&
        ovl_nccl_transport.probe(transport, shared_gpu))
        return OVL_FAIL(OVL_ERR_UNAVAILABLE, "between nodes the peer transport uses NCCL, but %s",
                        ovl_error_message());
    return OVL_OK;
}

static ovl_status prepare(ovl_transport *transport) {
    ovl_device *device = transport->device;
    ovl_peers *peers = transport->peers = calloc(1, sizeof *peers);
    OVL_TRY(OVL_ALLOCATED(peers));
    OVL_TRY(device->ops->stream_create(device, true, &peers->stream));
    OVL_TRY(device->ops->event_create(device, &peers->event));
    OVL_TRY(ovl_memory_allocate(device, OVL_ON_DEVICE, sizeof(int), &peers->broken));
    return ovl_stalls_open(transport);
}

/* All ranks of a node map each other once, so that no plan is refused later. */
static ovl_status try_mapping(ovl_transport *transport) {
    ovl_mailbox mailbox = {0};
    ovl_status status = ovl_mailbox_open_for_node(transport, 0, &mailbox);
    ovl_mailbox_close(transport, &mailbox);
    if (status)
        ovl_mailboxes_unmap(transport);
    return ovl_group_agree(transport->group, status);
}

static ovl_status open_peer(ovl_transport *transport) {
    const ovl_group *group = transport->group;
    OVL_TRY(ovl_group_agree(group, prepare(transport)));
    OVL_TRY(ovl_group_gather(transport->node, &group->rank, sizeof group->rank,
                             transport->peers->ranks));
    OVL_TRY(try_mapping(transport));
    transport->peers->has_nccl = transport->node->size < group->size;
    if (transport->peers->has_nccl)
        OVL_TRY(ovl_nccl_transport.open(transport));
    transport->multiprocessors = (int)ovl_max(transport->multiprocessors, MULTIPROCESSORS);
    return OVL_OK;
}

/* After a failure a peer may still store into a mailbox, or have it mapped. */
static void close_peer(ovl_transport *transport) {
    ovl_device *device = transport->device;
    ovl_peers *peers = transport->peers;
    if (!peers)
        return;
    if (peers->has_nccl)
        ovl_nccl_transport.close(transport);
    ovl_mailboxes_unmap(transport);
    ovl_stalls_close(transport);
    ovl_memory_release(device, &peers->broken);
    if (peers->event)
        device->ops->event_destroy(device, peers->event);
    if (peers->stream && !device->abandoned)
        device->ops->stream_destroy(device, peers->stream);
    transport->leaks_buffers =
        transport->node->size > 1 && (transport->failure || transport->watch->expired);
    transport->peers = NULL;
    free(peers);
}

static ovl_status start(ovl_transport *transport, ovl_exchange *exchange, void *stream) {
    ovl_device *device = transport->device;
    ovl_mailbox_view view = exchange->mailbox.view;
    view.halo = exchange->name.halo;
    view.of_stencil = exchange->name.of_stencil;
    OVL_TRY(ovl_transport_status(transport));
    if (view.peer_count)
        OVL_TRY(ovl_transport_keep(transport,
                                   device->ops->deliver(device, &view, &exchange->moves, stream)));
    return ovl_exchange_is_near(exchange) ? OVL_OK
                                          : ovl_nccl_transport.start(transport, exchange, stream);
}

static ovl_status combine(ovl_transport *transport, const ovl_mailbox *mailbox, void *values,
                          int count, ovl_combination how, void *stream) {
    ovl_device *device = transport->device;
    if (transport->peers->has_nccl)
        return ovl_nccl_transport.combine(transport, mailbox, values, count, how, stream);
    OVL_TRY(ovl_transport_status(transport));
    if (!mailbox->view.peer_count)
        return OVL_OK;
    return ovl_transport_keep(
        transport, device->ops->combine(device, &mailbox->view, values, count, how, stream));
}

static ovl_status mark(ovl_transport *transport, const ovl_exchange *exchange, void *stream) {
    return transport->peers->has_nccl ? ovl_nccl_transport.mark(transport, exchange, stream)
                                      : OVL_OK;
}

static ovl_status check(ovl_transport *transport) {
    return transport->peers && transport->peers->has_nccl ? ovl_nccl_transport.check(transport)
                                                          : OVL_OK;
}

static bool find_stall(const ovl_transport *transport, ovl_label *label) {
    return transport->peers && transport->peers->stalls.data && ovl_stalls_find(transport, label);
}

const ovl_transport_ops ovl_peer_transport = {
    .kind = OVL_TRANSPORT_PEER,
    .on_stream = true,
    .ends_together = true,
    .probe = probe,
    .open = open_peer,
    .leave = ovl_mailboxes_unmap,
    .close = close_peer,
    .start = start,
    .finish = ovl_transport_delay,
    .combine = combine,
    .mark = mark,
    .check = check,
    .find_stall = find_stall,
};
