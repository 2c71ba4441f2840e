/* The state that the files of the peer transport share. */
#ifndef OVL_TRANSPORT_PEER_H
#define OVL_TRANSPORT_PEER_H

#include "transport/transport.h"

/* Another rank's buffer. It lasts as long as the context, and may be several mailboxes in turn. */
typedef struct ovl_mapping {
    int rank;
    ovl_handle handle;
    void *data;
    struct ovl_mapping *next;
} ovl_mapping;

struct ovl_peers {
    int ranks[OVL_MOST_PEERS]; /* of this node */
    bool has_nccl;             /* for the other nodes */
    ovl_mapping *mappings;
    void *stream, *event; /* for writing a mailbox's head */
    ovl_memory stalls, broken;
    pthread_t thread;
    bool running, stop;
};

/* ---- mailbox.c ---- */

/* Collective. With a message of so many bytes to each rank of the node, and one from it. */
ovl_status ovl_mailbox_open_for_node(ovl_transport *transport, size_t bytes, ovl_mailbox *mailbox);

void ovl_mailboxes_unmap(ovl_transport *transport);

/* ---- stalls.c: a kernel that waits long for a peer says so, and the watchdog times that ---- */

/* Close follows a failed open too. */
ovl_status ovl_stalls_open(ovl_transport *transport);
void ovl_stalls_close(ovl_transport *transport);

/* Names an exchange or reduction that has stalled, and its late peers: that of the label if it
 * still is. False if there is none. */
bool ovl_stalls_find(const ovl_transport *transport, ovl_label *label);

#endif
