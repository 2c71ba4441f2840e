/* Each rank tells all others of the context what it begins, and waits to hear the same from them.
 *
 * Two ranks that begin in different contexts must hear each other too. So a pair always talks over
 * one channel: a copy of the oldest communicator that had both. Channels last until MPI ends, since
 * the two could not agree on when to drop one. */
#include "field/order.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct channel {
    ovl_group group;
    struct channel *older;
} channel;

static channel *_Atomic newest;
static _Atomic int64_t contexts;

static int close_channel(MPI_Comm self, int key, void *value, void *extra) {
    ovl_group_close(&((channel *)value)->group);
    free(value);
    return MPI_SUCCESS;
}

/* MPI_Finalize deletes the attributes of MPI_COMM_SELF first. */
static ovl_status add_channel(const ovl_group *world, channel *made) {
    int key;
    OVL_TRY(ovl_group_copy(world->waiter, world->comm, &made->group));
    made->group.waiter.context = NULL; /* the channel outlives it */
    OVL_TRY(OVL_MPI(MPI_Comm_create_keyval, MPI_COMM_NULL_COPY_FN, close_channel, &key, NULL));
    OVL_TRY(OVL_MPI(MPI_Comm_set_attr, MPI_COMM_SELF, key, made));
    while (!atomic_compare_exchange_weak(&newest, &made->older, made))
        continue;
    MPI_Comm_free_keyval(&key);
    return OVL_OK;
}

/* Returns how many peers no channel reaches. */
static int find_peers(ovl_order *order, const ovl_group *world) {
    MPI_Group ours, theirs;
    int unreached = order->count;
    for (int r = 0; r < order->count; r++)
        order->peers[r].rank = MPI_UNDEFINED;
    MPI_Comm_group(world->comm, &ours);
    for (const channel *c = newest; c; c = c->older) {
        MPI_Comm_group(c->group.comm, &theirs);
        for (int r = 0, there; r < order->count; r++) {
            MPI_Group_translate_ranks(ours, 1, &r, theirs, &there);
            if (there == MPI_UNDEFINED)
                continue;
            unreached -= order->peers[r].rank == MPI_UNDEFINED;
            order->peers[r] = (ovl_order_peer){c->group.comm, there};
        }
        MPI_Group_free(&theirs);
    }
    MPI_Group_free(&ours);
    return unreached;
}

ovl_status ovl_order_open(ovl_order *order, const ovl_group *world) {
    order->peers = calloc(world->size, sizeof *order->peers);
    order->requests = calloc(2 * (size_t)world->size, sizeof(MPI_Request));
    OVL_TRY(ovl_group_agree(world, OVL_ALLOCATED(order->peers && order->requests)));
    order->count = world->size;
    order->owner = world->waiter.context;
    int64_t most[] = {contexts + 1, find_peers(order, world)};
    OVL_TRY(ovl_group_reduce(world, most, 2, MPI_INT64_T, MPI_MAX));
    order->context = most[0];
    contexts = most[0];
    if (!most[1])
        return OVL_OK;
    channel *made = calloc(1, sizeof *made);
    ovl_status status = ovl_group_agree(world, OVL_ALLOCATED(made));
    if (!status)
        status = add_channel(world, made);
    if (status)
        free(made);
    else
        find_peers(order, world);
    return status;
}

void ovl_order_close(ovl_order *order) {
    free(order->peers);
    free(order->requests);
}

static ovl_status hear_all(ovl_order *order) {
    for (int i = 0; i < 2 * order->count; i++) {
        char what[64];
        snprintf(what, sizeof what, "rank %d to begin an exchange or a reduction",
                 i % order->count);
        OVL_TRY(ovl_context_wait_mpi(order->owner, &order->requests[i], 1, what));
    }
    order->unfinished = false;
    return OVL_OK;
}

ovl_status ovl_order_compare(ovl_order *order, ovl_status status, ovl_ordered_call_kind kind,
                             int64_t number) {
    static const char *const names[OVL_CALL_KINDS] = {"halo", "reduction"};
    const ovl_ordered_call ours = order->ours =
        (ovl_ordered_call){order->context, kind, number, status};
    order->unfinished = order->count > 0;
    for (int r = 0; r < order->count; r++) {
        ovl_order_peer *peer = &order->peers[r];
        OVL_TRY(OVL_MPI(MPI_Irecv, &peer->call, sizeof ours, MPI_BYTE, peer->rank, 0, peer->comm,
                        &order->requests[r]));
        OVL_TRY(OVL_MPI(MPI_Isend, &order->ours, sizeof ours, MPI_BYTE, peer->rank, 0, peer->comm,
                        &order->requests[order->count + r]));
    }
    OVL_TRY(hear_all(order));
    OVL_TRY(status);
    for (int r = 0; r < order->count; r++) {
        const ovl_ordered_call *theirs = &order->peers[r].call;
        OVL_REQUIRE(!theirs->refused, "rank %d's call was refused, and its message says why", r);
        OVL_REQUIRE(theirs->context == ours.context && theirs->kind == kind &&
                        theirs->number == number,
                    "the ranks begin in different orders: this one began %s %" PRId64
                    " of context %" PRId64 ", and rank %d began %s %" PRId64 " of context %" PRId64
                    " (counted from 1 as created); all must keep to one order",
                    names[kind], number, ours.context, r, names[theirs->kind], theirs->number,
                    theirs->context);
    }
    return OVL_OK;
}
