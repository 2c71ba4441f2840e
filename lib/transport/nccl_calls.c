#include "transport/nccl_calls.h"

#include "comm/thread.h"
#include "config.h"

#include <sched.h>
#include <stdio.h>

ovl_nccl_api ovl_nccl;
#define OVL_API_TABLE ovl_nccl

enum { ALARM_TAG = 0 }; /* beside NCCL, no halo has a tag */

ovl_status ovl_nccl_load(void) {
    static const ovl_symbol symbols[] = {OVL_NCCL_FUNCTIONS(OVL_SYMBOL_OF)};
    if (ovl_library_load("libnccl.so.2", OVL_NCCL_LIBDIR, symbols, OVL_COUNT(symbols)))
        return OVL_FAIL(OVL_ERR_UNAVAILABLE,
                        "cannot open NCCL (%s); add its folder to LD_LIBRARY_PATH, or use the mpi "
                        "transport, or after an installation by pip, run pip install "
                        "'liboverlap[cuda]'",
                        ovl_error_message());
    return OVL_OK;
}

ovl_status ovl_nccl_status(ncclResult_t result, const char *name) {
    if (result == ncclSuccess)
        return OVL_OK;
    return OVL_FAIL(OVL_ERR_TRANSPORT,
                    "%s failed: %s. NCCL_DEBUG=WARN shows why; the mpi transport needs no NCCL",
                    name, ovl_nccl.ncclGetErrorString(result));
}

ncclResult_t ovl_nccl_ask(ovl_nccl_state *n) {
    ncclResult_t result, asked = ovl_nccl.ncclCommGetAsyncError(n->comm, &result);
    return asked == ncclSuccess ? result : asked;
}

/* Under NCCL_COMM_BLOCKING=0 a call may return before it is done. */
static void *make_call(void *state) {
    ovl_nccl_state *n = state;
    ovl_device *device = n->transport->device;
    device->ops->enter(device);
    pthread_mutex_lock(&n->gate);
    n->result = n->released ? ncclInternalError : n->call.function(n);
    for (; n->result == ncclInProgress && !n->released; n->result = ovl_nccl_ask(n))
        sched_yield();
    pthread_mutex_unlock(&n->gate);
    return NULL;
}

static bool defers_an_abort_in_a_group(void) {
    int version = 0;
    ovl_nccl.ncclGetVersion(&version);
    return version >= NCCL_VERSION(2, 22, 0);
}

static void abort_if_alive(ovl_nccl_state *n) {
    if (atomic_exchange(&n->alive, false))
        ovl_nccl.ncclCommAbort(n->comm);
}

/* Aborting ends NCCL's kernels and waits at once. It then waits until the graphs that hold any are
 * gone, and frees the communicator. A group puts that part off, so that a thread which is blocked
 * inside NCCL can come out first. */
static void *abort_communicator(void *state) {
    ovl_nccl_state *n = state;
    n->transport->device->ops->observe(n->transport->device);
    struct timespec soon = ovl_time_after(CLOCK_REALTIME, 0.2);
    bool blocked = pthread_mutex_timedlock(&n->gate, &soon);
    bool grouped =
        blocked && defers_an_abort_in_a_group() && ovl_nccl.ncclGroupStart() == ncclSuccess;
    if (grouped)
        abort_if_alive(n);
    if (blocked)
        pthread_mutex_lock(&n->gate);
    pthread_mutex_unlock(&n->gate);
    if (grouped)
        ovl_nccl.ncclGroupEnd();
    abort_if_alive(n);
    return NULL;
}

void ovl_nccl_release(void *state) {
    ovl_nccl_state *n = state;
    if (!atomic_exchange(&n->released, true))
        n->releasing = !ovl_thread_start(&n->releaser, abort_communicator, n);
}

/* A failure that the release caused is the timeout's. */
static ovl_status conclude(ovl_nccl_state *n) {
    if (n->result == ncclSuccess)
        return OVL_OK;
    ovl_watch_abort(n->transport->watch); /* before any kernel can take garbage from NCCL's */
    ovl_nccl_release(n);
    OVL_TRY(ovl_watch_status(n->transport->watch));
    return ovl_transport_keep(n->transport, ovl_nccl_status(n->result, n->call.name));
}

ovl_status ovl_nccl_call_here(ovl_nccl_state *n, ovl_nccl_call c) {
    OVL_TRY(ovl_transport_status(n->transport));
    n->call = c;
    make_call(n);
    return conclude(n);
}

/* A rank whose call fails tells the others, whose own would wait for it. The text must outlast
 * the sends, which nobody waits for. */
static void raise_alarm(const ovl_group *group) {
    static char text[OVL_WHAT_BYTES];
    snprintf(text, sizeof text, "%s", ovl_error_message());
    for (int rank = 0; rank < group->size; rank++) {
        MPI_Request request;
        if (rank != group->rank && MPI_Isend(text, sizeof text, MPI_CHAR, rank, ALARM_TAG,
                                             group->comm, &request) == MPI_SUCCESS)
            MPI_Request_free(&request);
    }
}

/* Asking also lets MPI move its messages. */
static ovl_status listen_for_alarm(ovl_transport *transport) {
    const ovl_group *group = transport->group;
    int found = 0;
    MPI_Status sender;
    MPI_Iprobe(MPI_ANY_SOURCE, ALARM_TAG, group->comm, &found, &sender);
    if (!found)
        return OVL_OK;
    char text[OVL_WHAT_BYTES] = "";
    MPI_Recv(text, sizeof text, MPI_CHAR, sender.MPI_SOURCE, ALARM_TAG, group->comm,
             MPI_STATUS_IGNORE);
    return ovl_transport_keep(
        transport, OVL_FAIL(OVL_ERR_TRANSPORT, "on rank %d, %s", sender.MPI_SOURCE, text));
}

static ovl_status await_thread(ovl_nccl_state *n, pthread_t thread, const char *what) {
    ovl_transport *transport = n->transport;
    for (ovl_timer timer = {0}; !ovl_thread_join(thread, 0.001);) {
        if (ovl_watch_is_due(transport->watch, &timer))
            ovl_watch_expire(transport->watch, what);
        if (transport->watch->expired || listen_for_alarm(transport)) {
            ovl_nccl_release(n);
            transport->device->abandoned |= !ovl_thread_finish(thread);
            return ovl_transport_status(transport);
        }
    }
    ovl_status status = conclude(n);
    if (status == OVL_ERR_TRANSPORT)
        raise_alarm(transport->group);
    return status;
}

ovl_status ovl_nccl_call_on_thread(ovl_nccl_state *n, ovl_nccl_call c, const char *what) {
    OVL_TRY(ovl_transport_status(n->transport));
    n->call = c;
    pthread_t thread;
    if (!ovl_thread_start(&thread, make_call, n))
        return await_thread(n, thread, what);
    if (n->transport->group->size == 1)
        return OVL_ERR_MEMORY;
    raise_alarm(n->transport->group);
    return ovl_transport_keep(n->transport, OVL_ERR_MEMORY);
}

/* Even a later call may wait for a peer: to connect for another size, or under a capture to
 * register its buffers. */
ovl_status ovl_nccl_call_watched(ovl_nccl_state *n, ovl_nccl_call c) {
    ovl_watch *watch = n->transport->watch;
    ovl_watch_post(watch, OVL_POST_CALL,
                   c.exchange ? "NCCL to take an exchange" : "NCCL to take a reduction");
    ovl_status status = ovl_nccl_call_here(n, c);
    ovl_watch_post(watch, OVL_POST_CALL, NULL);
    return status;
}
