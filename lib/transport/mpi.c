/* Messages in host memory. On a GPU that memory is pinned, and kernels pack straight into it. */
#include "transport/transport.h"

#include <stdlib.h>

typedef struct {
    void *event;
    ovl_memory sums;
} mpi_state;

static ovl_status probe(bool shared_gpu) {
    return OVL_OK;
}

static ovl_status open_mpi(ovl_transport *transport) {
    ovl_device *device = transport->device;
    mpi_state *mpi = transport->state = calloc(1, sizeof *mpi);
    OVL_TRY(OVL_ALLOCATED(mpi));
    OVL_TRY(device->ops->event_create(device, &mpi->event));
    return ovl_memory_allocate(device, OVL_ON_HOST, OVL_MOST_STEPS * sizeof(double), &mpi->sums);
}

static void close_mpi(ovl_transport *transport) {
    mpi_state *mpi = transport->state;
    if (!mpi)
        return;
    if (mpi->event)
        transport->device->ops->event_destroy(transport->device, mpi->event);
    ovl_memory_release(transport->device, &mpi->sums);
    free(mpi);
}

static ovl_status mark(ovl_transport *transport, void *stream, void **event) {
    *event = ((mpi_state *)transport->state)->event;
    return transport->device->ops->event_record(transport->device, *event, stream);
}

static ovl_status drain(ovl_transport *transport, void *stream) {
    void *event;
    OVL_TRY(mark(transport, stream, &event));
    return ovl_transport_wait(transport, event);
}

static ovl_status post(ovl_transport *transport, ovl_exchange *exchange) {
    MPI_Comm comm = transport->group->comm;
    for (int i = 0; i < exchange->count; i++) {
        const ovl_message *m = &exchange->messages[i];
        MPI_Request *request = &exchange->requests[i];
        int bytes = (int)m->bytes, tag = exchange->tag;
        OVL_TRY(m->outgoing
                    ? OVL_MPI(MPI_Isend, m->data, bytes, MPI_BYTE, m->peer, tag, comm, request)
                    : OVL_MPI(MPI_Irecv, m->data, bytes, MPI_BYTE, m->peer, tag, comm, request));
    }
    exchange->posted = true;
    return OVL_OK;
}

/* MPI knows nothing of streams. If the messages are not packed yet, posting is left to finish, so
 * that the caller can launch other work first. */
static ovl_status start(ovl_transport *transport, ovl_exchange *exchange, void *stream) {
    void *event;
    bool packed;
    exchange->posted = false;
    OVL_TRY(mark(transport, stream, &event));
    OVL_TRY(transport->device->ops->event_query(transport->device, event, &packed));
    return packed ? post(transport, exchange) : OVL_OK;
}

static ovl_status finish(ovl_transport *transport, ovl_exchange *exchange, void *stream) {
    if (!exchange->posted) {
        OVL_TRY(drain(transport, stream));
        OVL_TRY(post(transport, exchange));
    }
    return ovl_mpi_wait(exchange->requests, exchange->count);
}

static ovl_status sum(ovl_transport *transport, double *values, int count, void *stream) {
    ovl_device *device = transport->device;
    void *staged = ((mpi_state *)transport->state)->sums.data;
    ovl_copy out = ovl_copy_bytes(staged, values, count * sizeof *values);
    ovl_copy back = ovl_copy_bytes(values, staged, count * sizeof *values);
    OVL_TRY(device->ops->copy(device, &out, 1, stream));
    OVL_TRY(drain(transport, stream));
    OVL_TRY(ovl_group_reduce(transport->group, staged, count, MPI_DOUBLE, MPI_SUM));
    return device->ops->copy(device, &back, 1, stream);
}

/* MPI reports failures from its calls. */
static ovl_status check(ovl_transport *transport) {
    return OVL_OK;
}

const ovl_transport_ops ovl_mpi_transport = {
    .kind = OVL_TRANSPORT_MPI,
    .place = OVL_ON_HOST,
    .probe = probe,
    .open = open_mpi,
    .close = close_mpi,
    .start = start,
    .finish = finish,
    .sum = sum,
    .check = check,
};
