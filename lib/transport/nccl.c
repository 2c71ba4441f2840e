/* Messages in device memory. The state of the transport is its communicator. */
#include "config.h"
#include "core/loader.h"
#include "core/settings.h"
#include "transport/transport.h"

#include <nccl.h>
#include <sched.h>

/* clang-format off */
#define FUNCTIONS(X)                                                                               \
    X(ncclGetErrorString) X(ncclGetUniqueId) X(ncclCommInitRank) X(ncclCommDestroy)                \
    X(ncclCommAbort) X(ncclCommGetAsyncError) X(ncclGroupStart) X(ncclGroupEnd) X(ncclSend)        \
    X(ncclRecv) X(ncclAllReduce)
/* clang-format on */

static struct { FUNCTIONS(OVL_POINTER_TO) } nccl;
#define OVL_API_TABLE nccl

#define NCCL(transport, function, ...) settle(transport, nccl.function(__VA_ARGS__), #function)

/* Under NCCL_COMM_BLOCKING=0 a call may return before it is done. */
static ovl_status settle(const ovl_transport *transport, ncclResult_t result, const char *call) {
    while (result == ncclInProgress) {
        sched_yield();
        ncclResult_t asked = nccl.ncclCommGetAsyncError(transport->state, &result);
        if (asked != ncclSuccess)
            result = asked;
    }
    if (result == ncclSuccess)
        return OVL_OK;
    return OVL_FAIL(OVL_ERR_TRANSPORT,
                    "%s failed: %s. NCCL_DEBUG=WARN shows why; the mpi transport needs no NCCL",
                    call, nccl.ncclGetErrorString(result));
}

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

static ovl_status open_nccl(ovl_transport *transport) {
    const ovl_group *group = transport->group;
    ncclUniqueId id = {0};
    ovl_status status = group->rank == 0 ? NCCL(transport, ncclGetUniqueId, &id) : OVL_OK;
    OVL_TRY(ovl_group_agree(group, status));
    OVL_TRY(ovl_group_broadcast(group, &id, sizeof id, 0));
    ncclComm_t comm = NULL;
    ncclResult_t result = nccl.ncclCommInitRank(&comm, group->size, id, group->rank);
    transport->state = comm;
    return settle(transport, result, "ncclCommInitRank");
}

static ovl_status check(ovl_transport *transport) {
    if (!transport->state)
        return OVL_OK;
    ncclResult_t result;
    OVL_TRY(NCCL(transport, ncclCommGetAsyncError, transport->state, &result));
    return settle(transport, result, "an exchange");
}

static void close_nccl(ovl_transport *transport) {
    if (!transport->state)
        return;
    ncclResult_t result = ncclInternalError;
    nccl.ncclCommGetAsyncError(transport->state, &result);
    if (result == ncclSuccess)
        nccl.ncclCommDestroy(transport->state);
    else
        nccl.ncclCommAbort(transport->state);
}

/* One group, or two ranks that both send first would wait for each other. */
static ovl_status start(ovl_transport *transport, ovl_exchange *exchange, void *stream) {
    ovl_device *device = transport->device;
    device->ops->enter(device);
    OVL_TRY(settle(transport, nccl.ncclGroupStart(), "ncclGroupStart"));
    ncclComm_t comm = transport->state;
    ncclResult_t result = ncclSuccess;
    for (int i = 0; i < exchange->count && (result == ncclSuccess || result == ncclInProgress);
         i++) {
        const ovl_message *m = &exchange->messages[i];
        result = m->outgoing ? nccl.ncclSend(m->data, m->bytes, ncclChar, m->peer, comm, stream)
                             : nccl.ncclRecv(m->data, m->bytes, ncclChar, m->peer, comm, stream);
    }
    ovl_status ended = settle(transport, nccl.ncclGroupEnd(), "ncclGroupEnd");
    OVL_TRY(settle(transport, result, "ncclSend or ncclRecv"));
    return ended;
}

/* The delay follows NCCL's kernel, which thus gets its place on the GPU when a slow link's would.
 */
static ovl_status finish(ovl_transport *transport, ovl_exchange *exchange, void *stream) {
    ovl_device *device = transport->device;
    return exchange->delay > 0
               ? device->ops->pause(device, ovl_nanoseconds(exchange->delay), stream)
               : OVL_OK;
}

static ovl_status combine(ovl_transport *transport, void *values, int count, ovl_combination how,
                          void *stream) {
    return NCCL(transport, ncclAllReduce, values, values, count,
                how == OVL_SUM_REALS ? ncclDouble : ncclInt64,
                how == OVL_MAX_INTEGERS ? ncclMax : ncclSum, transport->state, stream);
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
