/* Times exchanges of two sizes between neighbours. Between nodes all ranks cross the network at
 * once, so that a card which they share shows. A simulation's delay is left out. */
#include "field/teardown.h"

#include <math.h>
#include <stdlib.h>

enum { SHORT_BYTES = 1 << 10, SAMPLES = 6, EXCHANGES = 6 /* in a sample */ };

#define STORE_RATE 16e9     /* bytes a second, that a multiprocessor packs beside an interior */
#define ENOUGH_SECONDS 2e-3 /* of a sample; after one so long, no more are taken */

typedef struct {
    int node; /* its first rank */
    int place;
} seat;

typedef struct {
    ovl_context *context;
    size_t long_bytes; /* enough to outweigh the latency */
    seat *seats;       /* of all ranks */
    ovl_memory field, buffer;
    ovl_exchange exchange;
    ovl_message messages[4];
    MPI_Request requests[4];
} test;

/* The rank before or after: within one node, or else at the same place on another. It is -1 if
 * there is none. */
static int partner_of(const ovl_context *context, const seat *seats, int side) {
    const ovl_group *world = &context->world;
    int way = side ? 1 : -1, rank = world->rank, partner = -1;
    if (world->size == 1)
        return side - 1;
    if (context->place.nodes == 1)
        return rank + way < world->size ? rank + way : -1;
    for (int r = 0; r < world->size; r++)
        if (seats[r].place == seats[rank].place && way * (seats[r].node - seats[rank].node) > 0 &&
            (partner < 0 || way * (seats[r].node - seats[partner].node) < 0))
            partner = r;
    return partner;
}

/* Collective. */
static ovl_status list_messages(test *t) {
    const ovl_context *context = t->context;
    seat mine = {context->world.rank, context->node.rank};
    OVL_TRY(ovl_group_broadcast(&context->node, &mine.node, sizeof mine.node, 0));
    OVL_TRY(ovl_group_gather(&context->world, &mine, sizeof mine, t->seats));
    for (int side = 0; side < 2; side++) {
        int peer = partner_of(context, t->seats, side);
        for (int outgoing = 0; outgoing < 2 && peer >= 0; outgoing++) {
            char *data = (char *)t->buffer.data + (size_t)t->exchange.count * t->long_bytes;
            t->messages[t->exchange.count++] =
                (ovl_message){peer, outgoing, ovl_transport_is_near(&context->transport, peer),
                              data, t->long_bytes};
        }
    }
    return OVL_OK;
}

static ovl_status allocate(test *t) {
    ovl_context *context = t->context;
    OVL_TRY(context->device.ops->event_create(&context->device, &t->exchange.event));
    OVL_TRY(ovl_memory_allocate(&context->device, OVL_ON_DEVICE, t->long_bytes, &t->field));
    OVL_TRY(ovl_transport_allocate(&context->transport, context->transport.place,
                                   (size_t)OVL_COUNT(t->messages) * t->long_bytes, &t->buffer));
    return OVL_ALLOCATED(t->seats = calloc(context->world.size, sizeof *t->seats));
}

/* Where a pack or an unpack crosses a link itself, it is a part of the transfer. */
static ovl_status copy(test *t, bool outgoing) {
    ovl_copy copies[2];
    int count = 0;
    for (const ovl_message *m = t->messages; m < t->messages + t->exchange.count; m++)
        if (m->outgoing == outgoing &&
            (m->near ? outgoing : !ovl_context_sends_from_device(t->context)))
            copies[count++] = outgoing ? ovl_copy_bytes(m->data, t->field.data, m->bytes)
                                       : ovl_copy_bytes(t->field.data, m->data, m->bytes);
    return ovl_context_copy(t->context, copies, count, t->context->edge);
}

static ovl_status exchange(test *t, int times) {
    ovl_transport *transport = &t->context->transport;
    for (; times && t->exchange.count; times--, t->exchange.name.turn++) {
        OVL_TRY(copy(t, true));
        OVL_TRY(transport->ops->start(transport, &t->exchange, t->context->edge));
        OVL_TRY(transport->ops->finish(transport, &t->exchange, t->context->edge));
        OVL_TRY(copy(t, false));
    }
    return ovl_context_await(t->context, t->context->edge);
}

/* The best of the samples, each on the slowest rank. A first exchange connects. */
static ovl_status time_size(test *t, size_t bytes, double *best) {
    const ovl_group *world = &t->context->world;
    for (int i = 0; i < t->exchange.count; i++)
        t->messages[i].bytes = bytes;
    t->exchange.name.turn = 0;
    OVL_TRY(ovl_group_agree(world, exchange(t, 1)));
    *best = INFINITY;
    for (int s = 0; s < SAMPLES && (s < 2 || *best * EXCHANGES < ENOUGH_SECONDS); s++) {
        double start = MPI_Wtime();
        ovl_status status = exchange(t, EXCHANGES);
        double seconds = (MPI_Wtime() - start) / EXCHANGES;
        OVL_TRY(ovl_group_agree(world, status));
        OVL_TRY(ovl_group_reduce(world, &seconds, 1, MPI_DOUBLE, MPI_MAX));
        *best = fmin(*best, seconds);
    }
    return OVL_OK;
}

/* To half a power of two, so that noise seldom changes a plan. */
static double rounded(double figure) {
    return exp2(round(2 * log2(figure)) / 2);
}

static ovl_status measure(test *t) {
    ovl_context *context = t->context;
    double brief, full;
    OVL_TRY(ovl_group_agree(&context->world, allocate(t)));
    OVL_TRY(list_messages(t));
    OVL_TRY(ovl_mailbox_open(&context->transport, t->messages, t->exchange.count,
                             &t->exchange.mailbox));
    OVL_TRY(time_size(t, SHORT_BYTES, &brief));
    OVL_TRY(time_size(t, t->long_bytes, &full));
    int sent = (context->place.nodes > 1 ? context->place.nodes : context->world.size) > 2 ? 2 : 1;
    brief = fmax(brief, 1e-7);
    double rate = sent * (double)t->long_bytes / fmax(full - brief, brief / 8);
    if (context->transport.peers)
        rate = fmin(rate, context->transport.multiprocessors * STORE_RATE);
    context->link = (ovl_link){rounded(brief), rounded(rate)};
    return OVL_OK;
}

ovl_status ovl_context_measure_link(ovl_context *context) {
    if (context->link.seconds > 0)
        return OVL_OK;
    ovl_transport *transport = &context->transport;
    test t = {context, ovl_context_sends_from_device(context) && !context->device.ops->is_host
                           ? 4 << 20
                           : 1 << 20};
    t.exchange = (ovl_exchange){{OVL_LINK_TEST}, t.messages, t.requests, .tag = OVL_LINK_TAG};
    ovl_status status = measure(&t);
    if (status)
        ovl_teardown_settle(context);
    if (transport->ops->withdraw)
        transport->ops->withdraw(transport, &t.exchange);
    if (t.exchange.event)
        context->device.ops->event_destroy(&context->device, t.exchange.event);
    ovl_mailbox_close(transport, &t.exchange.mailbox);
    ovl_transport_release(transport, &t.buffer);
    ovl_memory_release(&context->device, &t.field);
    free(t.seats);
    return status;
}
