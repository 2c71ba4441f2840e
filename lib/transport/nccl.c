/* Messages in device memory.
 *
 * NCCL has no timeout, and a non-blocking communicator starts a thread for every exchange. So the
 * communicator blocks, and the calls that wait for a peer (creation, first use and teardown) run as
 * errands, on a thread that can be given up. */
#include "config.h"
#include "core/loader.h"
#include "core/settings.h"
#include "transport/marks.h"
#include "watch/thread.h"

#include <nccl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

/* clang-format off */
#define FUNCTIONS(X)                                                                               \
    X(ncclGetErrorString) X(ncclGetUniqueId) X(ncclCommInitRank) X(ncclCommDestroy)                \
    X(ncclCommAbort) X(ncclCommGetAsyncError) X(ncclGroupStart) X(ncclGroupEnd) X(ncclSend)        \
    X(ncclRecv) X(ncclAllReduce) X(ncclGetVersion)
/* clang-format on */

static struct { FUNCTIONS(OVL_POINTER_TO) } nccl;
#define OVL_API_TABLE nccl

enum { ALARM_TAG = 0 }; /* beside NCCL, no halo has a tag */

typedef struct nccl_state nccl_state;

/* A call to NCCL, with its arguments. */
typedef struct {
    ncclResult_t (*function)(nccl_state *);
    const char *name;
    const ovl_exchange *exchange;
    void *stream, *values;
    int count;
    ovl_combination how;
} call;

struct nccl_state {
    ovl_transport *transport;
    ncclUniqueId id;
    ovl_marks *marks;
    bool has_combined;
    call call;
    ncclResult_t result;
    pthread_mutex_t gate; /* held around each use of the communicator */
    ncclComm_t comm;
    atomic_bool alive, released;
    bool releasing; /* that thread has started */
    pthread_t releaser;
};

static ovl_status status_of(ncclResult_t result, const char *name) {
    if (result == ncclSuccess)
        return OVL_OK;
    return OVL_FAIL(OVL_ERR_TRANSPORT,
                    "%s failed: %s. NCCL_DEBUG=WARN shows why; the mpi transport needs no NCCL",
                    name, nccl.ncclGetErrorString(result));
}

/* ---- Calls, each made within the gate ---- */

static ncclResult_t ask(nccl_state *n) {
    ncclResult_t result, asked = nccl.ncclCommGetAsyncError(n->comm, &result);
    return asked == ncclSuccess ? result : asked;
}

static ncclResult_t create(nccl_state *n) {
    const ovl_group *group = n->transport->group;
    ncclResult_t result = nccl.ncclCommInitRank(&n->comm, group->size, n->id, group->rank);
    n->alive = n->comm != NULL;
    return result;
}

static ncclResult_t destroy(nccl_state *n) {
    if (atomic_exchange(&n->alive, false))
        nccl.ncclCommDestroy(n->comm);
    return ncclSuccess;
}

/* One group, or two ranks that both send first would wait for each other. */
static ncclResult_t send_and_receive(nccl_state *n) {
    const call *c = &n->call;
    ncclResult_t result = nccl.ncclGroupStart();
    if (result != ncclSuccess)
        return result;
    for (int i = 0; i < c->exchange->count && result == ncclSuccess; i++) {
        const ovl_message *m = &c->exchange->messages[i];
        result = m->outgoing
                     ? nccl.ncclSend(m->data, m->bytes, ncclChar, m->peer, n->comm, c->stream)
                     : nccl.ncclRecv(m->data, m->bytes, ncclChar, m->peer, n->comm, c->stream);
        result = result == ncclInProgress ? ncclSuccess : result;
    }
    ncclResult_t ended = nccl.ncclGroupEnd();
    return result == ncclSuccess ? ended : result;
}

static ncclResult_t reduce(nccl_state *n) {
    const call *c = &n->call;
    return nccl.ncclAllReduce(c->values, c->values, c->count,
                              c->how == OVL_SUM_REALS ? ncclDouble : ncclInt64,
                              c->how == OVL_MAX_INTEGERS ? ncclMax : ncclSum, n->comm, c->stream);
}

/* Under NCCL_COMM_BLOCKING=0 a call may return before it is done. */
static void *make_call(void *state) {
    nccl_state *n = state;
    ovl_device *device = n->transport->device;
    device->ops->enter(device);
    pthread_mutex_lock(&n->gate);
    n->result = n->released ? ncclInternalError : n->call.function(n);
    for (; n->result == ncclInProgress && !n->released; n->result = ask(n))
        sched_yield();
    pthread_mutex_unlock(&n->gate);
    return NULL;
}

/* ---- Failure ---- */

static bool defers_an_abort_in_a_group(void) {
    int version = 0;
    nccl.ncclGetVersion(&version);
    return version >= NCCL_VERSION(2, 22, 0);
}

static void abort_if_alive(nccl_state *n) {
    if (atomic_exchange(&n->alive, false))
        nccl.ncclCommAbort(n->comm);
}

/* Aborting ends NCCL's kernels and waits at once. It then waits until the graphs that hold any are
 * gone, and frees the communicator. A group puts that part off, so that a thread which is blocked
 * inside NCCL can come out first. */
static void *abort_communicator(void *state) {
    nccl_state *n = state;
    n->transport->device->ops->observe(n->transport->device);
    struct timespec soon = ovl_time_after(CLOCK_REALTIME, 0.2);
    bool blocked = pthread_mutex_timedlock(&n->gate, &soon);
    bool grouped = blocked && defers_an_abort_in_a_group() && nccl.ncclGroupStart() == ncclSuccess;
    if (grouped)
        abort_if_alive(n);
    if (blocked)
        pthread_mutex_lock(&n->gate);
    pthread_mutex_unlock(&n->gate);
    if (grouped)
        nccl.ncclGroupEnd();
    abort_if_alive(n);
    return NULL;
}

static void release(void *state) {
    nccl_state *n = state;
    if (!atomic_exchange(&n->released, true))
        n->releasing = !ovl_thread_start(&n->releaser, abort_communicator, n);
}

/* A failure that the release caused is the timeout's. */
static ovl_status conclude(nccl_state *n) {
    if (n->result == ncclSuccess)
        return OVL_OK;
    release(n);
    OVL_TRY(ovl_watch_status(n->transport->watch));
    return ovl_transport_keep(n->transport, status_of(n->result, n->call.name));
}

static ovl_status call_here(nccl_state *n, call c) {
    OVL_TRY(ovl_transport_status(n->transport));
    n->call = c;
    make_call(n);
    return conclude(n);
}

/* A rank whose errand fails tells the others, whose own would wait for it. The text must outlast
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

static ovl_status await_errand(nccl_state *n, pthread_t errand, const char *what) {
    ovl_transport *transport = n->transport;
    for (ovl_timer timer = {0}; !ovl_thread_join(errand, 0.001);) {
        if (ovl_watch_is_due(transport->watch, &timer))
            ovl_watch_expire(transport->watch, what);
        if (transport->watch->expired || listen_for_alarm(transport)) {
            release(n);
            transport->device->abandoned |= !ovl_thread_finish(errand);
            return ovl_transport_status(transport);
        }
    }
    ovl_status status = conclude(n);
    if (status == OVL_ERR_TRANSPORT)
        raise_alarm(transport->group);
    return status;
}

static ovl_status send_errand(nccl_state *n, call c, const char *what) {
    OVL_TRY(ovl_transport_status(n->transport));
    n->call = c;
    pthread_t errand;
    if (!ovl_thread_start(&errand, make_call, n))
        return await_errand(n, errand, what);
    raise_alarm(n->transport->group);
    return ovl_transport_keep(n->transport, OVL_ERR_MEMORY);
}

/* Even a later call may wait for a peer: to connect for another size, or under a capture to
 * register its buffers. */
static ovl_status call_watched(nccl_state *n, call c) {
    ovl_watch *watch = n->transport->watch;
    ovl_watch_post(watch, OVL_POST_CALL,
                   c.exchange ? "NCCL to take an exchange" : "NCCL to take a reduction");
    ovl_status status = call_here(n, c);
    ovl_watch_post(watch, OVL_POST_CALL, NULL);
    return status;
}

/* ---- The transport ---- */

static ovl_status probe(const ovl_device *device, bool shared_gpu) {
    static const ovl_symbol symbols[] = {FUNCTIONS(OVL_SYMBOL_OF)};
    if (device->secondary)
        return OVL_FAIL(OVL_ERR_UNAVAILABLE,
                        "the nccl transport works only in a GPU's primary CUDA context, and the "
                        "current one is another; use that one, or the mpi transport");
    /* NCCL accepts a shared GPU only if one of these tells it to. */
    if (shared_gpu && !ovl_setting_text("NCCL_HOSTID") &&
        !ovl_setting_text("NCCL_MULTI_RANK_GPU_ENABLE"))
        return OVL_FAIL(OVL_ERR_UNAVAILABLE,
                        "the nccl transport needs a GPU for each rank, but "
                        "some share one; use fewer ranks or the mpi transport");
    if (ovl_library_load("libnccl.so.2", OVL_NCCL_LIBDIR, symbols, OVL_COUNT(symbols)))
        return OVL_FAIL(OVL_ERR_UNAVAILABLE,
                        "cannot open NCCL (%s); add its folder to LD_LIBRARY_PATH, or use the mpi "
                        "transport",
                        ovl_error_message());
    return OVL_OK;
}

static ovl_status prepare(ovl_transport *transport) {
    nccl_state *n = transport->state = calloc(1, sizeof *n);
    OVL_TRY(OVL_ALLOCATED(n));
    n->transport = transport;
    pthread_mutex_init(&n->gate, NULL);
    ovl_watch_set_release(transport->watch, release, n);
    OVL_TRY(ovl_marks_open(transport, &n->marks));
    return transport->group->rank ? OVL_OK
                                  : status_of(nccl.ncclGetUniqueId(&n->id), "ncclGetUniqueId");
}

static ovl_status open_nccl(ovl_transport *transport) {
    OVL_TRY(ovl_group_agree(transport->group, prepare(transport)));
    nccl_state *n = transport->state;
    OVL_TRY(ovl_group_broadcast(transport->group, &n->id, sizeof n->id, 0));
    return send_errand(n, (call){create, "ncclCommInitRank"}, "the other ranks to start NCCL");
}

static ovl_status check(ovl_transport *transport) {
    return transport->state ? call_here(transport->state, (call){ask, "an exchange"}) : OVL_OK;
}

static void close_nccl(ovl_transport *transport) {
    nccl_state *n = transport->state;
    if (!n)
        return;
    ovl_marks_close(n->marks);
    if (!n->released && n->alive &&
        (check(transport) ||
         send_errand(n, (call){destroy, "ncclCommDestroy"},
                     "NCCL to end, which waits for the node's other ranks and for your graphs")))
        release(n);
    ovl_watch_set_release(transport->watch, NULL, NULL);
    if (n->released && !(n->releasing && ovl_thread_finish(n->releaser)))
        transport->device->abandoned = true;
    if (!transport->device->abandoned)
        free(n);
}

static ovl_status mark(const nccl_state *n, const ovl_exchange *exchange, void *stream) {
    return n->marks && !n->transport->attended ? ovl_marks_add(n->marks, exchange, stream) : OVL_OK;
}

static ovl_status start(ovl_transport *transport, ovl_exchange *exchange, void *stream) {
    nccl_state *n = transport->state;
    call c = {send_and_receive, "an exchange", exchange, stream};
    if (exchange->name.turn) {
        OVL_TRY(call_watched(n, c));
    } else {
        char what[OVL_WHAT_BYTES];
        ovl_exchange_spell(exchange, what);
        OVL_TRY(send_errand(n, c, what));
    }
    return mark(n, exchange, stream);
}

/* The delay follows NCCL's kernel, which thus gets its place on the GPU when a slow link's would.
 */
static ovl_status finish(ovl_transport *transport, ovl_exchange *exchange, void *stream) {
    ovl_device *device = transport->device;
    return exchange->delay > 0
               ? device->ops->pause(device, ovl_nanoseconds(exchange->delay), stream)
               : OVL_OK;
}

/* The first is a plan's warm-up. */
static ovl_status combine(ovl_transport *transport, void *values, int count, ovl_combination how,
                          void *stream) {
    nccl_state *n = transport->state;
    call c = {reduce, "ncclAllReduce", NULL, stream, values, count, how};
    ovl_status status = n->has_combined ? call_watched(n, c)
                                        : send_errand(n, c, "the first connection for a reduction");
    n->has_combined = true;
    return status ? status : mark(n, NULL, stream);
}

const ovl_transport_ops ovl_nccl_transport = {
    .kind = OVL_TRANSPORT_NCCL,
    .on_stream = true,
    .probe = probe,
    .open = open_nccl,
    .close = close_nccl,
    .start = start,
    .finish = finish,
    .combine = combine,
    .check = check,
};
