/* Messages in device memory. */
#include "comm/thread.h"
#include "core/settings.h"
#include "transport/nccl_calls.h"

#include <stdlib.h>

/* The blocks that NCCL may take, each of which needs a whole multiprocessor. So many fill an
 * NVLink, or a network card. */
enum { NODE_BLOCKS = 16, NETWORK_BLOCKS = 8, MOST_BLOCKS = 64 };

/* A cluster of blocks needs free multiprocessors side by side. An interior leaves scattered ones,
 * so a large exchange in clusters would wait for its end. */
static ncclResult_t create(ovl_nccl_state *n) {
    const ovl_group *group = n->transport->group;
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
#if NCCL_VERSION_CODE >= NCCL_VERSION(2, 17, 0)
    config.cgaClusterSize = 0;
    config.maxCTAs = n->transport->multiprocessors;
#endif
    ncclResult_t result =
        ovl_nccl.ncclCommInitRankConfig(&n->comm, group->size, n->id, group->rank, &config);
    n->alive = n->comm != NULL;
    return result;
}

static ncclResult_t destroy(ovl_nccl_state *n) {
    if (atomic_exchange(&n->alive, false))
        ovl_nccl.ncclCommDestroy(n->comm);
    return ncclSuccess;
}

/* One group, or two ranks that both send first would wait for each other. */
static ncclResult_t send_and_receive(ovl_nccl_state *n) {
    const ovl_nccl_call *c = &n->call;
    ncclResult_t result = ovl_nccl.ncclGroupStart();
    if (result != ncclSuccess)
        return result;
    for (int i = 0; i < c->exchange->count && result == ncclSuccess; i++) {
        const ovl_message *m = &c->exchange->messages[i];
        if (m->near)
            continue;
        result = m->outgoing
                     ? ovl_nccl.ncclSend(m->data, m->bytes, ncclChar, m->peer, n->comm, c->stream)
                     : ovl_nccl.ncclRecv(m->data, m->bytes, ncclChar, m->peer, n->comm, c->stream);
        result = result == ncclInProgress ? ncclSuccess : result;
    }
    ncclResult_t ended = ovl_nccl.ncclGroupEnd();
    return result == ncclSuccess ? ended : result;
}

static ncclResult_t reduce(ovl_nccl_state *n) {
    const ovl_nccl_call *c = &n->call;
    return ovl_nccl.ncclAllReduce(
        c->values, c->values, c->count, c->how == OVL_SUM_REALS ? ncclDouble : ncclInt64,
        c->how == OVL_MAX_INTEGERS ? ncclMax : ncclSum, n->comm, c->stream);
}

static ovl_status probe(const ovl_transport *transport, bool shared_gpu) {
    if (transport->device->secondary)
        return OVL_FAIL(OVL_ERR_UNAVAILABLE,
                        "the nccl transport works only in a GPU's primary CUDA context, and the "
                        "current one is another; use that one, or the mpi transport");
    /* NCCL accepts a shared GPU only if one of these tells it to. */
    if (shared_gpu && !ovl_setting_text("NCCL_HOSTID") &&
        !ovl_setting_text("NCCL_MULTI_RANK_GPU_ENABLE"))
        return OVL_FAIL(OVL_ERR_UNAVAILABLE,
                        "the nccl transport needs a GPU for each rank, but "
                        "some share one; use fewer ranks or the mpi transport");
    return ovl_nccl_load();
}

/* NCCL's own variable overrides what it is told, and it rounds up to a power of two. */
static int blocks_for(const ovl_transport *transport) {
    const char *asked = ovl_setting_text("NCCL_MAX_CTAS");
    long most = asked ? strtol(asked, NULL, 10) : 0;
    if (most <= 0)
        return transport->networked ? NETWORK_BLOCKS : NODE_BLOCKS;
    int blocks = 1;
    while (blocks < most && blocks < MOST_BLOCKS)
        blocks *= 2;
    return blocks;
}

static ovl_status prepare(ovl_transport *transport) {
    transport->multiprocessors = blocks_for(transport);
    transport->registers = transport->group->size > 1;
    ovl_nccl_state *n = transport->state = calloc(1, sizeof *n);
    OVL_TRY(OVL_ALLOCATED(n));
    n->transport = transport;
    pthread_mutex_init(&n->gate, NULL);
    ovl_watch_set_release(transport->watch, ovl_nccl_release, n);
    OVL_TRY(ovl_marks_open(transport, &n->marks));
    return transport->group->rank
               ? OVL_OK
               : ovl_nccl_status(ovl_nccl.ncclGetUniqueId(&n->id), "ncclGetUniqueId");
}

static ovl_status open_nccl(ovl_transport *transport) {
    OVL_TRY(ovl_group_agree(transport->group, prepare(transport)));
    ovl_nccl_state *n = transport->state;
    OVL_TRY(ovl_group_broadcast(transport->group, &n->id, sizeof n->id, 0));
    return ovl_nccl_call_on_thread(n, (ovl_nccl_call){create, "ncclCommInitRank"},
                                   "the other ranks to start NCCL");
}

/* A context whose creation failed waits for its streams too, and may have no communicator. */
static ovl_status check(ovl_transport *transport) {
    ovl_nccl_state *n = transport->state;
    return n && n->comm ? ovl_nccl_call_here(n, (ovl_nccl_call){ovl_nccl_ask, "an exchange"})
                        : OVL_OK;
}

static void close_nccl(ovl_transport *transport) {
    ovl_nccl_state *n = transport->state;
    if (!n)
        return;
    ovl_marks_close(n->marks);
    if (!n->released && n->alive &&
        (check(transport) ||
         ovl_nccl_call_on_thread(
             n, (ovl_nccl_call){destroy, "ncclCommDestroy"},
             "NCCL to end, which waits for the node's other ranks and for your graphs")))
        ovl_nccl_release(n);
    ovl_watch_set_release(transport->watch, NULL, NULL);
    if (n->released && !(n->releasing && ovl_thread_finish(n->releaser)))
        transport->device->abandoned = true;
    if (!transport->device->abandoned)
        free(n);
}

static ovl_status mark(ovl_transport *transport, const ovl_exchange *exchange, void *stream) {
    const ovl_nccl_state *n = transport->state;
    return n->marks && !transport->attended ? ovl_marks_add(n->marks, exchange, stream) : OVL_OK;
}

static ovl_status start(ovl_transport *transport, ovl_exchange *exchange, void *stream) {
    ovl_nccl_state *n = transport->state;
    ovl_nccl_call c = {send_and_receive, "an exchange", exchange, stream};
    if (exchange->name.turn) {
        OVL_TRY(ovl_nccl_call_watched(n, c));
    } else {
        char what[OVL_WHAT_BYTES];
        ovl_exchange_spell(exchange, what);
        OVL_TRY(ovl_nccl_call_on_thread(n, c, what));
    }
    return mark(transport, exchange, stream);
}

/* The first is a plan's warm-up. For one rank NCCL does nothing, and 2.28 leaks at each call. */
static ovl_status combine(ovl_transport *transport, const ovl_mailbox *mailbox, void *values,
                          int count, ovl_combination how, void *stream) {
    ovl_nccl_state *n = transport->state;
    if (transport->group->size == 1)
        return ovl_transport_status(transport);
    ovl_nccl_call c = {reduce, "ncclAllReduce", NULL, stream, values, count, how};
    ovl_status status = n->has_combined
                            ? ovl_nccl_call_watched(n, c)
                            : ovl_nccl_call_on_thread(n, c, "the first connection for a reduction");
    n->has_combined = true;
    return status ? status : mark(transport, NULL, stream);
}

const ovl_transport_ops ovl_nccl_transport = {
    .kind = OVL_TRANSPORT_NCCL,
    .on_stream = true,
    .ends_together = true,
    .probe = probe,
    .open = open_nccl,
    .close = close_nccl,
    .start = start,
    .finish = ovl_transport_delay,
    .combine = combine,
    .mark = mark,
    .check = check,
};
