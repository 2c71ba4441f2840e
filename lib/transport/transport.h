/* How bytes move between ranks: one table of functions, filled in for NCCL and for MPI. */
#ifndef OVL_TRANSPORT_TRANSPORT_H
#define OVL_TRANSPORT_TRANSPORT_H

#include "comm/watch.h"
#include "device/device.h"

#include <math.h>

enum { OVL_LONGEST_MESSAGE = 1 << 30 }; /* bytes; MPI counts in int */

typedef struct {
    int peer;
    bool outgoing;
    char *data;
    size_t bytes;
} ovl_message;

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
    void *event;  /* that start may record, and then waits for */
    double delay; /* seconds of simulated latency */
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

typedef struct ovl_transport_ops ovl_transport_ops;
typedef struct ovl_buffer ovl_buffer;

typedef struct {
    const ovl_transport_ops *ops;
    const ovl_group *group;
    ovl_device *device;
    ovl_place place; /* where messages must lie */
    ovl_watch *watch;
    void *state;
    ovl_buffer *buffers;
    /* The exchange of a stencil whose passes are being queued or awaited. It times those itself. */
    const ovl_exchange *attended;
    ovl_status failure; /* the first; it leaves messages unpaired, so no more are sent */
    char message[OVL_MESSAGE_BYTES];
} ovl_transport;

/* How ranks combine values of 8 bytes. */
typedef enum { OVL_SUM_REALS, OVL_SUM_INTEGERS, OVL_MAX_INTEGERS } ovl_combination;

struct ovl_transport_ops {
    ovl_transport_kind kind;
    bool on_stream; /* it works on the stream alone: it never waits, and a graph can capture it */
    bool registers; /* the memory that a captured call names; see buffers.c */
    bool ends_together; /* its close waits for other ranks */
    /* Whether this rank could use it; shared_gpu says that some ranks share a GPU. */
    ovl_status (*probe)(const ovl_device *device, bool shared_gpu);
    /* Collective. Close follows a failed open too. */
    ovl_status (*open)(ovl_transport *transport);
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
    ovl_status (*combine)(ovl_transport *transport, void *values, int count, ovl_combination how,
                          void *stream);
    /* Puts the timeout on an exchange that was attended when it was queued. May be null. */
    ovl_status (*mark)(ovl_transport *transport, const ovl_exchange *exchange, void *stream);
    /* Helps work that is under way along, and reports its failure. */
    ovl_status (*check)(ovl_transport *transport);
};

extern const ovl_transport_ops ovl_mpi_transport, ovl_nccl_transport;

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

/* ---- buffers.c ---- */

/* Whether memory that a captured call names must stay allocated until the transport is closed. */
bool ovl_transport_registers(const ovl_transport *transport);

/* As ovl_memory_allocate and ovl_memory_release, for memory that the transport will be given. No
 * work may be using it when it is released. */
ovl_status ovl_transport_allocate(ovl_transport *transport, ovl_place place, size_t bytes,
                                  ovl_memory *memory);
void ovl_transport_release(ovl_transport *transport, ovl_memory *memory);

/* After the transport's close. */
void ovl_transport_free_buffers(ovl_transport *transport);

/* ---- label.c: the words for ovl_watch_expire. A null exchange is a reduction. ---- */

void ovl_label_of(const ovl_exchange *exchange, ovl_label *label);
void ovl_label_add_peer(ovl_label *label, int peer);
void ovl_label_spell(const ovl_label *label, char what[OVL_WHAT_BYTES]);
void ovl_exchange_spell(const ovl_exchange *exchange, char what[OVL_WHAT_BYTES]);

#endif
