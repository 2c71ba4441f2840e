#include "core/ranges.h"
#include "halo/halo.h"

static ovl_status launch(ovl_halo *halo, int stage, void *stream) {
    static const ovl_phase phases[OVL_STAGES] = {
        [OVL_PACK] = OVL_PHASE_PACK,     [OVL_POISON] = OVL_PHASE_PACK,
        [OVL_UNPACK] = OVL_PHASE_UNPACK, [OVL_WALLS] = OVL_PHASE_EDGES,
        [OVL_PACK_ALL] = OVL_PHASE_PACK, [OVL_UNPACK_ALL] = OVL_PHASE_UNPACK};
    ovl_device *device = &halo->context->device;
    const ovl_moves *moves = &halo->stages[stage];
    if (!moves->count)
        return OVL_OK;
    ovl_phase_begin(halo->context, phases[stage], stream);
    return ovl_phase_end(halo->context, phases[stage], stream,
                         device->ops->move(device, moves, &halo->bases, stream));
}

static void bind(ovl_halo *halo) {
    halo->bases.at[0] = halo->buffer.data;
    for (int e = 0; e < halo->count; e++)
        halo->bases.at[1 + e] =
            halo->arrays ? halo->arrays[e] : ovl_field_view(halo->entries[e].field).data;
}

ovl_status ovl_halo_pack(ovl_halo *halo, void *stream) {
    bind(halo);
    if (halo->direct)
        OVL_TRY(ovl_halo_aim_messages(halo, stream));
    OVL_TRY(launch(halo, halo->buffered ? OVL_PACK_ALL : OVL_PACK, stream));
    return launch(halo, OVL_POISON, stream);
}

ovl_status ovl_halo_send(ovl_halo *halo, void *stream) {
    ovl_transport *transport = &halo->context->transport;
    ovl_exchange_name *name = &halo->exchange.name;
    name->halo = halo->number;
    name->of_stencil = halo->arrays;
    name->turn += halo->prepared;
    if (!halo->exchange.count)
        return OVL_OK;
    halo->timed = halo->prepared && ovl_timers_run(halo->context);
    ovl_range_push(ovl_phase_name(OVL_PHASE_TRANSFER));
    if (halo->timed)
        ovl_timers_stamp(halo->context,
                         (ovl_stamp){OVL_PHASE_TRANSFER, 1, halo->messages, halo->bytes}, stream);
    ovl_status status = transport->ops->start(transport, &halo->exchange, stream);
    ovl_range_pop();
    return status;
}

/* The launch that takes the mailbox's turn packs too. */
static ovl_status pack_and_send(ovl_halo *halo, const ovl_moves *unpack, int multiprocessors,
                                void *stream) {
    bind(halo);
    halo->exchange.moves =
        (ovl_mailbox_moves){&halo->stages[OVL_PACK], unpack, &halo->bases, multiprocessors};
    ovl_status status = ovl_halo_send(halo, stream);
    halo->exchange.moves = (ovl_mailbox_moves){0};
    return status;
}

/* Such a pack is the transfer, and takes as long as the link does. */
static bool packs_beside(const ovl_halo *halo) {
    return halo->exchange.mailbox.view.peer_count && !halo->poisons;
}

bool ovl_halo_reads_late(const ovl_halo *halo) {
    return halo->direct || packs_beside(halo);
}

/* The interior waits for any other pack: if it filled the GPU first, NCCL would wait for its
 * blocks. */
ovl_status ovl_halo_send_beside(ovl_halo *halo, void *stream) {
    void *edge = halo->context->edge;
    if (!packs_beside(halo))
        OVL_TRY(ovl_halo_pack(halo, stream));
    if (stream != edge)
        OVL_TRY(ovl_context_order(halo->context, stream, edge));
    return packs_beside(halo) ? pack_and_send(halo, NULL, halo->exchange.multiprocessors, edge)
                              : ovl_halo_send(halo, edge);
}

static void note_arrival(ovl_halo *halo, void *stream) {
    if (halo->timed)
        ovl_timers_stamp(halo->context, (ovl_stamp){OVL_PHASE_TRANSFER, -1}, stream);
    halo->timed = false;
}

void ovl_halo_attend(void *subject) {
    ovl_halo *halo = subject;
    ovl_group_progress(&halo->context->world);
    if (halo->timed && halo->context->transport.ops->has_arrived(&halo->exchange))
        note_arrival(halo, NULL);
}

void ovl_halo_leave_alone(ovl_halo *halo) {
    ovl_context *context = halo->context;
    context->timers.unseen |= halo->timed && context->device.ops->is_host;
}

static ovl_status finish(ovl_halo *halo, void *stream) {
    ovl_transport *transport = &halo->context->transport;
    ovl_range_push(ovl_phase_name(transport->ops->on_stream ? OVL_PHASE_TRANSFER : OVL_PHASE_WAIT));
    ovl_status status = transport->ops->finish(transport, &halo->exchange, stream);
    if (!status)
        note_arrival(halo, stream);
    ovl_range_pop();
    return status;
}

ovl_status ovl_halo_receive(ovl_halo *halo, void *stream) {
    if (halo->exchange.count)
        OVL_TRY(finish(halo, stream));
    return launch(halo, halo->buffered ? OVL_UNPACK_ALL : OVL_UNPACK, stream);
}

ovl_status ovl_halo_fill_seams(ovl_halo *halo, void *stream) {
    if (halo->at_once) {
        OVL_TRY(pack_and_send(halo, &halo->stages[OVL_UNPACK], 0, stream));
        return finish(halo, stream);
    }
    OVL_TRY(ovl_halo_pack(halo, stream));
    OVL_TRY(ovl_halo_send(halo, stream));
    return ovl_halo_receive(halo, stream);
}

ovl_status ovl_halo_apply_walls(ovl_halo *halo, void *stream) {
    OVL_TRY(launch(halo, OVL_WALLS, stream));
    if (!halo->fill_walls)
        return OVL_OK;
    ovl_sides walls = ovl_grid_walls(halo->entries[0].field->grid, &(ovl_sides)OVL_ALL_SIDES(1));
    ovl_phase_begin(halo->context, OVL_PHASE_EDGES, stream);
    ovl_callback_begin(halo->context);
    ovl_status status =
        ovl_callback_end(halo->context, "fill_walls", halo->fill_walls(&walls, stream, halo->user));
    return ovl_phase_end(halo->context, OVL_PHASE_EDGES, stream, status);
}

static ovl_status check_start(ovl_halo *halo, void *stream) {
    OVL_REQUIRE(halo->prepared, "`halo` was lost when a stencil's plan failed; create it again");
    OVL_REQUIRE(!halo->in_flight, "`halo` has begun an exchange already; end it first");
    return halo->exchange.count ? ovl_transport_admit(&halo->context->transport, stream) : OVL_OK;
}

ovl_status ovl_halo_admit(ovl_halo *halo, ovl_status arguments, void *stream) {
    OVL_NOT_NULL(halo);
    OVL_TRY(ovl_context_idle(halo->context));
    halo->context->report.work.own_exchanges = halo->context->edge_unordered = true;
    return ovl_order_check(&halo->context->order, arguments ? arguments : check_start(halo, stream),
                           OVL_CALL_HALO, halo->number);
}

ovl_status ovl_halo_exchange(ovl_halo *halo, void *stream) {
    OVL_TRY(ovl_halo_admit(halo, OVL_OK, stream));
    OVL_TRY(ovl_halo_fill_seams(halo, stream));
    return ovl_halo_apply_walls(halo, stream);
}

static void set_in_flight(ovl_halo *halo, bool in_flight) {
    halo->in_flight = in_flight;
    for (int e = 0; e < halo->count; e++)
        halo->entries[e].field->in_flight += in_flight ? 1 : -1;
}

/* Poison must be there for the stream's next work, and stay until the end. Otherwise all that can
 * be queued is queued now, so that it does not wait behind a later plan's messages. */
ovl_status ovl_halo_begin(ovl_halo *halo, void *stream) {
    OVL_TRY(ovl_halo_admit(halo, OVL_OK, stream));
    ovl_context *context = halo->context;
    bool aside = halo->exchange.count && !halo->poisons;
    void *carrier = aside ? context->edge : stream;
    if (aside)
        OVL_TRY(ovl_context_order(context, stream, carrier));
    halo->unpacked = aside && context->transport.ops->on_stream;
    if (halo->unpacked) {
        OVL_TRY(ovl_halo_fill_seams(halo, carrier));
    } else {
        OVL_TRY(ovl_halo_pack(halo, carrier));
        OVL_TRY(ovl_halo_send(halo, carrier));
    }
    OVL_TRY(context->device.ops->event_record(&context->device, halo->event, carrier));
    set_in_flight(halo, true);
    ovl_halo_leave_alone(halo);
    ovl_timers_stamp(context, (ovl_stamp){OVL_PHASE_INTERIOR, 1}, stream);
    return OVL_OK;
}

ovl_status ovl_halo_end(ovl_halo *halo, void *stream) {
    OVL_NOT_NULL(halo);
    ovl_context *context = halo->context;
    OVL_TRY(ovl_context_idle(context));
    OVL_REQUIRE(halo->in_flight, "`halo` has no exchange to end; begin one first");
    if (halo->exchange.count)
        OVL_TRY(ovl_transport_admit(&context->transport, stream));
    set_in_flight(halo, false);
    ovl_timers_stamp(context, (ovl_stamp){OVL_PHASE_INTERIOR, -1}, stream);
    OVL_TRY(context->device.ops->stream_wait(&context->device, stream, halo->event));
    if (!halo->unpacked)
        OVL_TRY(ovl_halo_receive(halo, stream));
    return ovl_halo_apply_walls(halo, stream);
}
