/* All that an exchange needs beforehand: parts, messages, tables of moves and connections. */
#include "field/teardown.h"
#include "halo/halo.h"

#include <stdlib.h>

/* Of a pack or an unpack. With more, launches of their own are faster: they fill the whole GPU. */
enum { MOST_MOVES_AT_ONCE = 768, MOST_BYTES_AT_ONCE = 4 << 20 };

static ovl_status build_stages(ovl_halo *halo) {
    ovl_table tables[OVL_STAGES] = {0};
    ovl_status status = OVL_OK;
    ovl_halo_list_packing(halo, tables);
    if (halo->reverse)
        ovl_halo_list_adding(halo, &tables[OVL_UNPACK]);
    else if (!halo->arrays)
        status = ovl_halo_list_walls(halo, tables);
    for (int stage = 0; stage < OVL_STAGES; stage++) {
        if (!status)
            status = ovl_table_upload(&tables[stage], halo->context, &halo->stages[stage]);
        ovl_table_free(&tables[stage]);
    }
    return status;
}

/* Transports connect on first use, so the buffer makes one trip now. No field is touched. */
static ovl_status connect_peers(ovl_halo *halo) {
    ovl_context *context = halo->context;
    if (!halo->exchange.count)
        return OVL_OK;
    OVL_TRY(ovl_halo_send(halo, context->edge));
    OVL_TRY(context->transport.ops->finish(&context->transport, &halo->exchange, context->edge));
    return ovl_context_await(context, context->edge);
}

static void count_messages(ovl_halo *halo) {
    ovl_exchange *exchange = &halo->exchange;
    for (int i = 0; i < exchange->count; i++) {
        halo->messages += exchange->messages[i].outgoing;
        halo->bytes += exchange->messages[i].outgoing ? (int64_t)exchange->messages[i].bytes : 0;
    }
    exchange->delay = ovl_simulation_exchange(&halo->context->simulation, (double)halo->bytes);
    exchange->multiprocessors = ovl_transport_multiprocessors(&halo->context->transport,
                                                              halo->messages, (double)halo->bytes);
}

static bool is_small(const ovl_moves *moves) {
    return moves->count <= MOST_MOVES_AT_ONCE && moves->bytes <= MOST_BYTES_AT_ONCE;
}

/* In reverse, and in the checking mode, the unpack must wait for the rank's own pack. */
static bool can_go_at_once(const ovl_halo *halo) {
    return halo->exchange.count && ovl_exchange_is_near(&halo->exchange) && !halo->reverse &&
           !halo->poisons && is_small(&halo->stages[OVL_PACK]) &&
           is_small(&halo->stages[OVL_UNPACK]);
}

ovl_status ovl_halo_prepare(ovl_halo *halo) {
    const ovl_group *world = &halo->context->world;
    halo->exchange.tag = (int)(halo->number % OVL_LINK_TAG);
    halo->exchange.event = halo->event;
    OVL_TRY(ovl_group_agree(world, ovl_halo_list_parts(halo)));
    int widens = ovl_halo_could_widen(halo);
    OVL_TRY(ovl_group_reduce(world, &widens, 1, MPI_INT, MPI_MIN));
    if (widens)
        ovl_halo_widen(halo);
    int direct = ovl_halo_could_be_direct(halo);
    OVL_TRY(ovl_group_reduce(world, &direct, 1, MPI_INT, MPI_MIN));
    halo->direct = direct;
    OVL_TRY(ovl_group_agree(world, ovl_halo_list_messages(halo)));
    OVL_TRY(ovl_halo_open_mailbox(halo));
    OVL_TRY(ovl_group_agree(world, build_stages(halo)));
    halo->at_once = can_go_at_once(halo);
    OVL_TRY(ovl_group_agree(world, connect_peers(halo)));
    count_messages(halo); /* that first trip is neither delayed nor timed */
    halo->prepared = true;
    return OVL_OK;
}

void ovl_halo_unprepare(ovl_halo *halo) {
    ovl_device *device = &halo->context->device;
    ovl_transport *transport = &halo->context->transport;
    if (!halo->settled &&
        (halo->prepared || halo->exchange.messages)) /* a first trip that failed may still use it */
        ovl_teardown_settle(halo->context);
    if (transport->ops->withdraw)
        transport->ops->withdraw(transport, &halo->exchange);
    if (!halo->common || halo->common->data != halo->buffer.data)
        ovl_transport_release(transport, &halo->buffer);
    ovl_mailbox_close(transport, &halo->exchange.mailbox);
    for (int stage = 0; stage < OVL_STAGES; stage++)
        ovl_memory_release(device, &halo->stages[stage].memory);
    free(halo->leaving.parts);
    free(halo->arriving.parts);
    free(halo->exchange.messages);
    free(halo->exchange.requests);
    size_t kept = offsetof(ovl_halo, prepared);
    memset((char *)halo + kept, 0, sizeof *halo - kept);
}

bool ovl_halo_holds(const ovl_halo *halo, const ovl_field *field) {
    for (int e = 0; e < halo->count; e++)
        if (halo->entries[e].field == field)
            return true;
    return false;
}

ovl_status ovl_halo_follow(const ovl_field *field) {
    ovl_status status = OVL_OK;
    for (ovl_halo *halo = field->grid->context->halos; halo; halo = halo->next) {
        if (!ovl_halo_holds(halo, field))
            continue;
        ovl_halo_unprepare(halo);
        if (!status)
            status = ovl_halo_prepare(halo);
    }
    return status;
}
