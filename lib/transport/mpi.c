/* Messages in host memory, which on a GPU is pinned so that kernels pack straight into it; or in
 * device memory, for an MPI that takes that. */
#include "transport/transport.h"

#include <dlfcn.h>
#include <sched.h>
#include <stdlib.h>

typedef struct {
    ovl_memory staged; /* values being combined */
    void *event;       /* the last use of those */
    ovl_exchange *unposted;
    /* If one rank's reduction is refused, its next collective call must not pair with the others'.
     */
    ovl_group sums;
} mpi_state;

/* MPICH 4 and Open MPI both have this function. Their macros tell only how they were built. */
static bool claims_gpus(void) {
    int (*query)(void);
    void *address = dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support");
    memcpy(&query, &address, sizeof query);
    return query && query() == 1;
}

/* Open MPI, and MPICH over UCX, hand the address on to a layer that may have no CUDA and then
 * crashes. Their answer does not cover that layer. */
static bool answers_for_its_network(void) {
    char *version = calloc(MPI_MAX_LIBRARY_VERSION_STRING, 1);
    int length;
    bool known = version && MPI_Get_library_version(version, &length) == MPI_SUCCESS &&
                 strstr(version, "MPICH") && !strstr(version, "ch4:ucx");
    free(version);
    return known;
}

ovl_gpu_support ovl_mpi_gpu_support(void) {
    if (!claims_gpus())
        return OVL_GPUS_DENIED;
    return answers_for_its_network() ? OVL_GPUS_CERTAIN : OVL_GPUS_CLAIMED;
}

static ovl_status probe(const ovl_transport *transport, bool shared_gpu) {
    return OVL_OK;
}

static ovl_status open_mpi(ovl_transport *transport) {
    ovl_device *device = transport->device;
    mpi_state *mpi = transport->state = calloc(1, sizeof *mpi);
    OVL_TRY(ovl_group_agree(transport->group, OVL_ALLOCATED(mpi)));
    OVL_TRY(ovl_group_copy(transport->group->waiter, transport->group->comm, &mpi->sums));
    OVL_TRY(device->ops->event_create(device, &mpi->event));
    return ovl_memory_allocate(device, OVL_ON_HOST, sizeof(ovl_accumulator), &mpi->staged);
}

static void close_mpi(ovl_transport *transport) {
    mpi_state *mpi = transport->state;
    if (!mpi)
        return;
    if (mpi->event)
        transport->device->ops->event_destroy(transport->device, mpi->event);
    ovl_memory_release(transport->device, &mpi->staged);
    if (!transport->watch->expired)
        ovl_group_close(&mpi->sums);
    free(mpi);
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
    exchange->due = MPI_Wtime() + exchange->delay;
    return OVL_OK;
}

/* MPI knows nothing of streams, so messages are posted once they are seen to be packed: at their
 * start, or in any later wait. After a failure the list is not followed: its plans may be gone. */
static ovl_status post_packed(ovl_transport *transport) {
    mpi_state *mpi = transport->state;
    ovl_device *device = transport->device;
    OVL_TRY(ovl_transport_status(transport));
    if (!mpi)
        return OVL_OK;
    for (ovl_exchange **link = &mpi->unposted; *link;) {
        ovl_exchange *exchange = *link;
        bool packed = false;
        OVL_TRY(ovl_transport_keep(transport,
                                   device->ops->event_query(device, exchange->event, &packed)));
        if (!packed) {
            link = &exchange->next;
            continue;
        }
        *link = exchange->next;
        OVL_TRY(ovl_transport_keep(transport, post(transport, exchange)));
    }
    return OVL_OK;
}

/* A message that cannot be called back may still be read or written, so its memory must stay. */
static void withdraw(ovl_transport *transport, ovl_exchange *exchange) {
    if (!exchange->under_way)
        return;
    exchange->under_way = false;
    if (!transport->failure) {
        transport->failure = OVL_ERR_TRANSPORT;
        strcpy(transport->message, "an earlier failure broke an exchange off; end the job");
    }
    for (int i = 0; i < exchange->count; i++) {
        MPI_Request *request = &exchange->requests[i];
        int done = *request == MPI_REQUEST_NULL;
        if (!done && !exchange->messages[i].outgoing)
            MPI_Cancel(request);
        if (!done)
            MPI_Test(request, &done, MPI_STATUS_IGNORE);
        transport->device->abandoned |= !done;
    }
}

static ovl_status start(ovl_transport *transport, ovl_exchange *exchange, void *stream) {
    mpi_state *mpi = transport->state;
    withdraw(transport, exchange);
    OVL_TRY(ovl_transport_status(transport));
    OVL_TRY(transport->device->ops->event_record(transport->device, exchange->event, stream));
    for (int i = 0; i < exchange->count; i++)
        exchange->requests[i] = MPI_REQUEST_NULL;
    exchange->under_way = true;
    exchange->posted = false;
    exchange->next = mpi->unposted;
    mpi->unposted = exchange;
    return post_packed(transport);
}

/* Other exchanges go on meanwhile, so that their delays pass together. */
static ovl_status await_due(ovl_transport *transport, const ovl_exchange *exchange) {
    while (exchange->delay > 0 && MPI_Wtime() < exchange->due) {
        OVL_TRY(post_packed(transport));
        OVL_TRY(ovl_group_progress(transport->group));
        sched_yield();
    }
    return OVL_OK;
}

/* Names only the peers that are late. */
static ovl_status expire(ovl_transport *transport, ovl_exchange *exchange) {
    ovl_label label = {exchange->name};
    for (int i = 0; i < exchange->count; i++) {
        int done = 0;
        MPI_Test(&exchange->requests[i], &done, MPI_STATUS_IGNORE);
        if (!done)
            ovl_label_add_peer(&label, exchange->messages[i].peer);
    }
    char what[OVL_WHAT_BYTES];
    ovl_label_spell(&label, what);
    return ovl_watch_expire(transport->watch, what);
}

static ovl_status await_messages(ovl_transport *transport, ovl_exchange *exchange) {
    ovl_timer timer = {0};
    for (int waiting = 0; waiting < exchange->count;) {
        int done = 0;
        OVL_TRY(post_packed(transport));
        OVL_TRY(exchange->posted
                    ? OVL_MPI(MPI_Test, &exchange->requests[waiting], &done, MPI_STATUS_IGNORE)
                    : ovl_group_progress(transport->group));
        if (done)
            waiting++;
        else if (ovl_watch_is_due(transport->watch, &timer))
            return expire(transport, exchange);
        else
            sched_yield();
    }
    exchange->under_way = false;
    return OVL_OK;
}

static bool has_arrived(const ovl_exchange *exchange) {
    int done = exchange->posted && MPI_Wtime() >= exchange->due;
    for (int i = 0; i < exchange->count && done; i++)
        MPI_Request_get_status(exchange->requests[i], &done, MPI_STATUS_IGNORE);
    return done;
}

static ovl_status finish(ovl_transport *transport, ovl_exchange *exchange, void *stream) {
    OVL_TRY(ovl_transport_keep(transport, await_messages(transport, exchange)));
    return await_due(transport, exchange);
}

static ovl_status copy_staged(ovl_transport *transport, void *to, const void *from, int count,
                              void *stream) {
    ovl_device *device = transport->device;
    void *event = ((mpi_state *)transport->state)->event;
    ovl_copy copy = ovl_copy_bytes(to, from, count * sizeof(int64_t));
    OVL_TRY(device->ops->stream_wait(device, stream, event));
    OVL_TRY(device->ops->copy(device, &copy, 1, stream));
    return device->ops->event_record(device, event, stream);
}

static ovl_status combine(ovl_transport *transport, const ovl_mailbox *mailbox, void *values,
                          int count, ovl_combination how, void *stream) {
    mpi_state *mpi = transport->state;
    OVL_TRY(copy_staged(transport, mpi->staged.data, values, count, stream));
    OVL_TRY(ovl_transport_wait(transport, mpi->event));
    OVL_TRY(ovl_group_reduce(&mpi->sums, mpi->staged.data, count,
                             how == OVL_SUM_REALS ? MPI_DOUBLE : MPI_INT64_T,
                             how == OVL_MAX_INTEGERS ? MPI_MAX : MPI_SUM));
    return copy_staged(transport, values, mpi->staged.data, count, stream);
}

const ovl_transport_ops ovl_mpi_transport = {
    .kind = OVL_TRANSPORT_MPI,
    .probe = probe,
    .open = open_mpi,
    .close = close_mpi,
    .start = start,
    .finish = finish,
    .has_arrived = has_arrived,
    .withdraw = withdraw,
    .combine = combine,
    .check = post_packed,
};
