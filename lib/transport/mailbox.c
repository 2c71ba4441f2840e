/* Lays out a plan's mailbox, and finds its places in those of its peers. */
#include "transport/peer.h"

#include <stdlib.h>

enum { SLOT_ALIGNMENT = 256 };

/* What the ranks of a node tell each other. */
typedef struct {
    ovl_handle handle;
    int count;
    int ranks[OVL_MOST_PEERS];
    int64_t slots[OVL_MOST_PEERS]; /* the first of each peer's two, in bytes from the head */
} directory;

static int place_of(const int *ranks, int count, int rank) {
    int place = 0;
    while (place < count && ranks[place] != rank)
        place++;
    return place;
}

bool ovl_transport_is_near(const ovl_transport *transport, int rank) {
    const ovl_peers *peers = transport->peers;
    return peers && place_of(peers->ranks, transport->node->size, rank) < transport->node->size;
}

/* Returns its size. */
static int64_t lay_out(ovl_message *messages, int count, directory *mine) {
    int64_t end = ovl_round_up(sizeof(ovl_mailbox_head), SLOT_ALIGNMENT);
    for (ovl_message *m = messages; m < messages + count; m++) {
        if (!m->near)
            continue;
        int place = place_of(mine->ranks, mine->count, m->peer);
        mine->count += place == mine->count;
        mine->ranks[place] = m->peer;
        m->flip = ovl_round_up((int64_t)m->bytes, SLOT_ALIGNMENT);
        if (!m->outgoing) {
            mine->slots[place] = end;
            end += 2 * m->flip;
        }
    }
    return mine->count ? end : 0;
}

static ovl_status unmappable(ovl_status status, const char *what, int rank) {
    if (!status || status == OVL_ERR_MEMORY)
        return status;
    return OVL_FAIL(OVL_ERR_UNAVAILABLE,
                    "the peer transport cannot %s the GPU memory of rank %d (%s). It needs peer "
                    "access, no MIG, and all of a node's GPUs visible to each of its ranks; "
                    "otherwise use the nccl transport",
                    what, rank, ovl_error_message());
}

static ovl_status allocate(ovl_transport *transport, int64_t bytes, ovl_mailbox *mailbox,
                           directory *mine) {
    ovl_device *device = transport->device;
    OVL_TRY(ovl_transport_keep_buffer(transport, bytes, &mailbox->memory));
    if (!bytes || transport->node->size == 1)
        return OVL_OK;
    return unmappable(device->ops->share(device, mailbox->memory.data, &mine->handle), "share",
                      transport->group->rank);
}

static ovl_status map(ovl_transport *transport, int rank, const ovl_handle *handle, void **data) {
    ovl_mapping *it = transport->peers->mappings;
    while (it && (it->rank != rank || memcmp(&it->handle, handle, sizeof *handle) != 0))
        it = it->next;
    if (it) {
        *data = it->data;
        return OVL_OK;
    }
    OVL_TRY(OVL_ALLOCATED(it = malloc(sizeof *it)));
    ovl_status status =
        unmappable(transport->device->ops->map(transport->device, handle, data), "map", rank);
    *it = (ovl_mapping){rank, *handle, *data, transport->peers->mappings};
    if (status)
        free(it);
    else
        transport->peers->mappings = it;
    return status;
}

void ovl_mailboxes_unmap(ovl_transport *transport) {
    for (ovl_peers *peers = transport->peers; peers && peers->mappings;) {
        ovl_mapping *it = peers->mappings;
        peers->mappings = it->next;
        transport->device->ops->unmap(transport->device, it->data);
        free(it);
    }
}

static ovl_status find_peers(ovl_transport *transport, const directory *all, char *own,
                             ovl_peer *peers) {
    const directory *mine = &all[transport->node->rank];
    for (int p = 0; p < mine->count; p++) {
        int rank = mine->ranks[p];
        const directory *theirs =
            &all[place_of(transport->peers->ranks, transport->node->size, rank)];
        int place = place_of(theirs->ranks, theirs->count, transport->group->rank);
        OVL_REQUIRE(place < theirs->count, "rank %d is making another plan than this one", rank);
        void *head = own;
        if (theirs != mine)
            OVL_TRY(map(transport, rank, &theirs->handle, &head));
        peers[p] = (ovl_peer){((ovl_mailbox_head *)head)->flags[place],
                              (char *)head + theirs->slots[place], own + mine->slots[p], rank};
    }
    return OVL_OK;
}

static ovl_status connect_peers(ovl_transport *transport, const directory *all,
                                ovl_message *messages, int count, ovl_mailbox *mailbox) {
    const directory *mine = &all[transport->node->rank];
    ovl_mailbox_head *head = mailbox->memory.data;
    ovl_peer peers[OVL_MOST_PEERS] = {0};
    OVL_TRY(find_peers(transport, all, mailbox->memory.data, peers));
    for (ovl_message *m = messages; m < messages + count; m++) {
        if (!m->near)
            continue;
        const ovl_peer *peer = &peers[place_of(mine->ranks, mine->count, m->peer)];
        m->data = m->outgoing ? peer->to : peer->from;
    }
    /* No kernel of ours learns that NCCL's have been ended, so beside those the host's word counts.
     */
    ovl_stalls *stalls = transport->peers->stalls.data;
    int *broken = transport->peers->has_nccl ? &stalls->abort : transport->peers->broken.data;
    mailbox->view = (ovl_mailbox_view){head, stalls, broken, .peer_count = mine->count};
    if (!mine->count)
        return OVL_OK;
    ovl_device *device = transport->device;
    void *stream = transport->peers->stream;
    OVL_TRY(device->ops->put(device, head->peers, peers, mine->count * sizeof *peers, stream));
    OVL_TRY(device->ops->event_record(device, transport->peers->event, stream));
    return ovl_transport_wait(transport, transport->peers->event);
}

ovl_status ovl_mailbox_open(ovl_transport *transport, ovl_message *messages, int count,
                            ovl_mailbox *mailbox) {
    if (!transport->peers)
        return OVL_OK;
    directory mine = {0}, *all = calloc(transport->node->size, sizeof *all);
    ovl_status status = OVL_ALLOCATED(all);
    if (!status)
        status = allocate(transport, lay_out(messages, count, &mine), mailbox, &mine);
    status = ovl_group_agree(transport->group, status);
    if (!status)
        status = ovl_group_gather(transport->node, &mine, sizeof mine, all);
    if (!status)
        status = ovl_group_agree(transport->group,
                                 connect_peers(transport, all, messages, count, mailbox));
    free(all);
    return status;
}

ovl_status ovl_mailbox_open_for_node(ovl_transport *transport, size_t bytes, ovl_mailbox *mailbox) {
    ovl_message messages[2 * OVL_MOST_PEERS];
    int count = 2 * transport->node->size;
    for (int i = 0; i < count; i++)
        messages[i] = (ovl_message){transport->peers->ranks[i / 2], i % 2, true, NULL, bytes};
    OVL_TRY(ovl_mailbox_open(transport, messages, count, mailbox));
    mailbox->view.slot_bytes = ovl_round_up((int64_t)bytes, SLOT_ALIGNMENT);
    return OVL_OK;
}

ovl_status ovl_mailbox_open_for_sums(ovl_transport *transport, ovl_mailbox *mailbox) {
    bool wanted = transport->peers && !transport->peers->has_nccl && transport->group->size > 1;
    return wanted ? ovl_mailbox_open_for_node(transport, sizeof(ovl_accumulator), mailbox) : OVL_OK;
}

void ovl_mailbox_close(ovl_transport *transport, ovl_mailbox *mailbox) {
    ovl_transport_release(transport, &mailbox->memory);
    *mailbox = (ovl_mailbox){0};
}
