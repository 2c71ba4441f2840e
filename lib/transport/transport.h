/* How bytes move between ranks: one table of functions, filled in for NCCL, for MPI and
 * for stores into a peer's memory. */
#ifndef OVL_TRANSPORT_TRANSPORT_H
#define OVL_TRANSPORT_TRANSPORT_H

#include "comm/watch.h"
#include "device/device.h"

#include <math.h>

enum { OVL_LONGEST_MESSAGE = 1 << 30 }; /* bytes; MPI counts in int */

typedef struct {
    int peer;
    bool outgoing;
    bool near; /* it is packed straight into the receiver's mailbox */
    char *data;
    size_t bytes;
    int64_t flip; /* of a near one, as in ovl_move */
} ovl_message;

/* Where a plan's near messages arrive. Zeroed, there is none. */
typedef struct {
    ovl_memory memory;
    ovl_mailbox_view view;
} ovl_mailbox;

enum { OVL_UNKNOWN_STEP = -1, OVL_LINK_TEST = -1 /* in place of a halo's number */ };

typedef struct {
    int64_t halo; /* counts from 1, as they are created */
    int64_t turn; /* 0 for the trip that connects it */
    bool of_stencil;
    int64_t step; /* of that stencil: the last that is known to be done */
} ovl_exchange_name;

/* Messages that move together. Both ends list those between them in the same order. */
typedef struct ovl_exchange {
    ovl_exchange_name name;
    ovl_message *messages;
    MPI_Request *requests; /* one for each message */
    int count;
    int tag;
    void *event;         /* that start may record, and then waits for */
    double delay;        /* seconds of simulated latency */
    int multiprocessors; /* that it may hold meanwhile */
    ovl_mailbox mailbox;
    ovl_mailbox_moves moves; /* of this start */
    bool under_way, posted;
    double due;                /* once posted: the end of the delay, on MPI's clock */
    struct ovl_exchange *next; /* of those that are started and not posted */
} ovl_exchange;

/* What a message says of an exchange, which it may outlive. Zeroed, it is a reduction. */
typedef struct {
    ovl_exchange_name name;
    bool replayed;
    int peer_count, peers[9]; /* the last one stands for all the rest */
} ovl_label;

/* An exchange takes so many seconds, and those of the bytes that a rank sends. */
typedef struct {
    double seconds, bytes_a_second;
} ovl_link;

static inline double ovl_link_seconds(const ovl_link *link, double bytes) {
    return link->seconds + bytes / link->bytes_a_second;
}

typedef struct ovl_transport_ops ovl_transport_ops;
typedef struct ovl_peers ovl_peers;

/* See buffers.c. */
typedef struct ovl_buffer {
    ovl_memory memory;
    bool idle;
    struct ovl_buffer *next;
} ovl_buffer;

typedef struct {
    const ovl_transport_ops *ops;
    const ovl_group *group;
    ovl_device *device;
    ovl_place place; /* where messages must lie */
    ovl_watch *watch;
    const ovl_group *node;
    bool networked;      /* the job, real or simulated, has several nodes */
    int multiprocessors; /* the most that an exchange holds while it waits */
    bool registers;      /* the memory that a captured call names; see buffers.c */
    void *state;
    ovl_peers *peers; /* null unless this is an open peer transport */
    ovl_buffer *buffers;
    bool leaks_buffers; /* at its end, as another process may still use them */
    /* The exchange of a stencil whose passes are being queued or awaited. It times those itself. */
    const ovl_exchange *_Atomic attended;
    ovl_status failure; /* the first; it leaves messages unpaired, so no more are sent */
    char message[OVL_MESSAGE_BYTES];
} ovl_transport;

struct ovl_transport_ops {
    ovl_transport_kind kind;
    bool on_stream; /* it works on the stream alone: it never waits, and a graph can capture it */
    bool ends_together; /* its close waits for other ranks */
    /* Whether this rank could use it; shared_gpu says that some ranks share a GPU. */
    ovl_status (*probe)(const ovl_transport *transport, bool shared_gpu);
    /* Collective. Close follows a failed open too. */
    ovl_status (*open)(ovl_transport *transport);
    /* Lets go of the other ranks' memory, before they meet and close. May be null. */
    void (*leave)(ovl_transport *transport);
    void (*close)(ovl_transport *transport);
    /* Messages leave after the stream's work. Work put in it after finish sees those that came. */
    ovl_status (*start)(ovl_transport *transport, ovl_exchange *exchange, void *stream);
    ovl_status (*finish)(ovl_transport *transport, ovl_exchange *exchange, void *stream);
    /* Whether finish would not have to wait. Null if the transport works on the stream. */
    bool (*has_arrived)(const ovl_exchange *exchange);
    /* Gives up an exchange that a failure left between those two. May be null. */
    void (*withdraw)(ovl_transport *transport, ovl_exchange *exchange);
    /* Combines values in device memory, up to an accumulator's size, over all ranks in the stream's
     * order.
     */
    ovl_status (*combine)(ovl_transport *transport, const ovl_mailbox *mailbox, void *values,
                          int count, ovl_combination how, void *stream);
    /* Puts the timeout on an exchange that was attended when it was queued. May be null. */
    ovl_status (*mark)(ovl_transport *transport, const ovl_exchange *exchange, void *stream);
    /* Helps work that is under way along, and reports its failure. */
    ovl_status (*check)(ovl_transport *transport);
    /* Names what the device is known to be waiting for, if anything. May be null. */
    bool (*find_stall)(const ovl_transport *transport, ovl_label *label);
};

extern const ovl_transport_ops ovl_mpi_transport, ovl_nccl_transport, ovl_peer_transport;

static inline int64_t ovl_nanoseconds(double seconds) {
    return (int64_t)ceil(seconds * 1e9);
}

/* Of the build's headers, or of the library that can be opened; null if there is none. */
const char *ovl_nccl_version(bool of_headers);

/* Whether this rank's MPI takes device memory, as far as asking can tell. Trying it could crash. */
typedef enum { OVL_GPUS_DENIED, OVL_GPUS_CLAIMED, OVL_GPUS_CERTAIN } ovl_gpu_support;
ovl_gpu_support ovl_mpi_gpu_support(void);

/* Refuses a stream that is being captured if the transport would wait for it. */
ovl_status ovl_transport_admit(ovl_transport *transport, void *stream);

/* Its failure, or the watch's. Keep makes a status that failure, and returns it. */
ovl_status ovl_transport_status(const ovl_transport *transport);
ovl_status ovl_transport_keep(ovl_transport *transport, ovl_status status);

/* Waits for an event. It polls, because a blocked thread would miss the transport's failure. */
ovl_status ovl_transport_wait(ovl_transport *transport, void *event);

/* The multiprocessors that an exchange of so many messages and bytes each way may hold. */
int ovl_transport_multiprocessors(const ovl_transport *transport, int messages, double bytes);

/* The `finish` of a transport that works on the stream. The simulated delay follows its kernel, and
 * holds the multiprocessors that a slow link or a late peer would. */
ovl_status ovl_transport_delay(ovl_transport *transport, ovl_exchange *exchange, void *stream);

/* ---- mailbox.c ---- */

bool ovl_transport_is_near(const ovl_transport *transport, int rank);

/* Whether all its messages are. */
static inline bool ovl_exchange_is_near(const ovl_exchange *exchange) {
    bool near = true;
    for (int i = 0; i < exchange->count; i++)
        near &= exchange->messages[i].near;
    return near;
}

/* Collective, but they do nothing for a transport without mailboxes. The first says where the near
 * messages lie, of which a peer has at most one each way. Close follows a failure too. */
ovl_status ovl_mailbox_open(ovl_transport *transport, ovl_message *messages, int count,
                            ovl_mailbox *mailbox);
ovl_status ovl_mailbox_open_for_sums(ovl_transport *transport, ovl_mailbox *mailbox);
void ovl_mailbox_close(ovl_transport *transport, ovl_mailbox *mailbox);

/* ---- buffers.c ---- */

/* As ovl_memory_allocate and ovl_memory_release, for memory that the transport will be given. No
 * work may be using it when it is released. */
ovl_status ovl_transport_allocate(ovl_transport *transport, ovl_place place, size_t bytes,
                                  ovl_memory *memory);
void ovl_transport_release(ovl_transport *transport, ovl_memory *memory);

/* The same on the device, for memory that must stay allocated until the transport is closed. */
ovl_status ovl_transport_keep_buffer(ovl_transport *transport, size_t bytes, ovl_memory *memory);

/* After the transport's close. */
void ovl_transport_free_buffers(ovl_transport *transport);

/* ---- label.c: the words for ovl_watch_expire. A null exchange is a reduction. ---- */

void ovl_label_of(const ovl_exchange *exchange, ovl_label *label);
void ovl_label_add_peer(ovl_label *label, int peer);
void ovl_label_spell(const ovl_label *label, char what[OVL_WHAT_BYTES]);
void ovl_exchange_spell(const ovl_exchange *exchange, char what[OVL_WHAT_BYTES]);

#endif
