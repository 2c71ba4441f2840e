/* Joins the parts for each peer into one message, or lets each go as it lies in its field. */
#include "halo/halo.h"

#include <stdlib.h>

enum { MESSAGE_ALIGNMENT = 256, LONGEST_UNALIGNED = 128 << 10 };

static int64_t bytes_of(const ovl_halo *halo, const ovl_part *part) {
    const ovl_field *field = halo->entries[part->entry].field;
    return ovl_box_cells(&part->box) * ovl_field_plane_bytes(field) *
           ovl_part_planes(part, ovl_field_planes(field));
}

/* Row slabs of one of the library's own arrays have the same rows on all ranks. */
bool ovl_halo_could_widen(const ovl_halo *halo) {
    const ovl_field *field = halo->entries[0].field;
    return halo->arrays && halo->count == 1 && !ovl_field_is_pinned(field) && !field->uneven &&
           !ovl_split_has_seams(&field->grid->split, 0);
}

void ovl_halo_widen(ovl_halo *halo) {
    const ovl_field *field = halo->entries[0].field;
    const ovl_storage *storage = &field->storage;
    for (int outgoing = 0; outgoing < 2; outgoing++) {
        ovl_parts *list = outgoing ? &halo->leaving : &halo->arriving;
        for (ovl_part *part = list->parts; part < list->parts + list->count; part++) {
            if (part->local)
                continue;
            part->box.lo[0] = -(storage->origin % storage->stride[1]) / storage->stride[0];
            part->box.hi[0] = part->box.lo[0] + storage->stride[1] / storage->stride[0];
        }
    }
}

/* NCCL is slow on a message that does not start on 16 bytes, so a long one is better packed. A
 * short one is not: overlap hides its time, but not that of two more launches. */
static int64_t longest_direct(const ovl_halo *halo, const ovl_view *view, const ovl_part *part) {
    bool aligned = (uintptr_t)(view->data + ovl_view_offset(view, part->box.lo)) % 16 == 0;
    return aligned || !halo->context->transport.ops->on_stream ? OVL_LONGEST_MESSAGE
                                                               : LONGEST_UNALIGNED;
}

/* Two messages for one peer are worth it only where a pack and an unpack would take as long as the
 * transfer. They must be of one size: NCCL can hang on a small one followed by a large one. */
static bool could_go_as_they_lie(const ovl_halo *halo, const ovl_parts *list) {
    ovl_view view = ovl_field_plane(halo->entries[0].field, 0);
    const ovl_part *first = NULL;
    int count = 0;
    for (const ovl_part *part = list->parts; part < list->parts + list->count; part++) {
        if (part->local)
            continue;
        if (++count > 2 || !ovl_view_is_dense(&view, &part->box) ||
            bytes_of(halo, part) > longest_direct(halo, &view, part))
            return false;
        if (first && first->peer == part->peer &&
            (!halo->context->transport.ops->on_stream ||
             bytes_of(halo, first) != bytes_of(halo, part)))
            return false;
        first = part;
    }
    return true;
}

bool ovl_halo_could_be_direct(const ovl_halo *halo) {
    return halo->count == 1 && !halo->entries[0].field->planar && !halo->reverse &&
           !halo->poisons && !halo->context->transport.peers &&
           ovl_context_sends_from_device(halo->context) &&
           could_go_as_they_lie(halo, &halo->arriving) &&
           could_go_as_they_lie(halo, &halo->leaving);
}

/* Counts messages, and lists them too once there is a list. */
static void add_messages(ovl_halo *halo, int peer, bool outgoing, int64_t start, int64_t end) {
    ovl_exchange *exchange = &halo->exchange;
    for (int64_t at = start; at < end; at += OVL_LONGEST_MESSAGE, exchange->count++)
        if (exchange->messages)
            exchange->messages[exchange->count] =
                (ovl_message){peer, outgoing, false, (char *)halo->buffer.data + at,
                              ovl_min(end - at, OVL_LONGEST_MESSAGE)};
}

static void add_near_message(ovl_halo *halo, int peer, bool outgoing, int64_t bytes) {
    ovl_exchange *exchange = &halo->exchange;
    if (exchange->messages && bytes)
        exchange->messages[exchange->count] = (ovl_message){peer, outgoing, true, NULL, bytes};
    exchange->count += bytes > 0;
}

/* Places a peer's parts side by side, and returns their end. */
static int64_t place_parts(ovl_halo *halo, ovl_parts *list, int peer, int64_t at) {
    for (ovl_part *part = list->parts; part < list->parts + list->count; part++) {
        if (part->peer != peer || part->local)
            continue;
        part->offset = at;
        if (halo->direct)
            add_messages(halo, peer, list == &halo->leaving, at, at + bytes_of(halo, part));
        at += ovl_round_up(bytes_of(halo, part), OVL_CHUNK_BYTES);
    }
    return at;
}

static bool is_first_for_its_peer(const ovl_parts *list, const ovl_part *part) {
    const ovl_part *first = list->parts;
    while (first->peer != part->peer)
        first++;
    return first == part;
}

/* Without loop-back, what a rank packs for itself is unpacked from the same place. */
static int64_t place_all(ovl_halo *halo) {
    int self = halo->entries[0].field->grid->remote ? OVL_NO_RANK : halo->context->world.rank;
    halo->exchange.count = 0;
    place_parts(halo, &halo->arriving, self, 0);
    int64_t end = place_parts(halo, &halo->leaving, self, 0);
    for (int outgoing = 0; outgoing < 2; outgoing++) {
        ovl_parts *list = outgoing ? &halo->leaving : &halo->arriving;
        for (const ovl_part *part = list->parts; part < list->parts + list->count; part++) {
            if (part->peer == self || !is_first_for_its_peer(list, part))
                continue;
            if (ovl_transport_is_near(&halo->context->transport, part->peer)) {
                add_near_message(halo, part->peer, outgoing,
                                 place_parts(halo, list, part->peer, 0));
                continue;
            }
            int64_t start = ovl_round_up(end, MESSAGE_ALIGNMENT);
            end = place_parts(halo, list, part->peer, start);
            if (!halo->direct)
                add_messages(halo, part->peer, outgoing, start, end);
        }
    }
    return end;
}

static ovl_status find_buffer(ovl_halo *halo, size_t bytes) {
    ovl_transport *transport = &halo->context->transport;
    ovl_place place = halo->exchange.count ? transport->place : OVL_ON_DEVICE;
    ovl_memory *common = halo->common;
    if (common && !common->data)
        OVL_TRY(ovl_transport_allocate(transport, place, bytes, common));
    if (!common || common->bytes < bytes || common->place != place)
        return ovl_transport_allocate(transport, place, bytes, &halo->buffer);
    halo->buffer = *common;
    return OVL_OK;
}

ovl_status ovl_halo_list_messages(ovl_halo *halo) {
    ovl_exchange *exchange = &halo->exchange;
    int64_t bytes = place_all(halo);
    exchange->messages = calloc(exchange->count + 1, sizeof *exchange->messages);
    exchange->requests = calloc(exchange->count + 1, sizeof(MPI_Request));
    OVL_TRY(OVL_ALLOCATED(exchange->messages && exchange->requests));
    OVL_TRY(find_buffer(halo, bytes));
    place_all(halo);
    return OVL_OK;
}

ovl_status ovl_halo_open_mailbox(ovl_halo *halo) {
    ovl_exchange *exchange = &halo->exchange;
    OVL_TRY(ovl_mailbox_open(&halo->context->transport, exchange->messages, exchange->count,
                             &exchange->mailbox));
    if (exchange->mailbox.view.head)
        halo->bases.sent = exchange->mailbox.view.head->sent;
    for (const ovl_message *m = exchange->messages; m < exchange->messages + exchange->count; m++) {
        ovl_parts *list = m->outgoing ? &halo->leaving : &halo->arriving;
        for (ovl_part *part = list->parts; m->near && part < list->parts + list->count; part++) {
            if (part->peer != m->peer || part->local)
                continue;
            part->offset += (int64_t)((uintptr_t)m->data - (uintptr_t)halo->buffer.data);
            part->flip = m->flip;
        }
    }
    return OVL_OK;
}

bool ovl_halo_may_be_registered(const ovl_halo *halo) {
    const ovl_transport *transport = &halo->context->transport;
    return transport->registers || (transport->ops->on_stream && transport->networked);
}

/* A field's array may be freed at any time, so the transport must not register it. Within a node
 * NCCL registers only memory from cuMemCreate, which the library's own arrays are not. */
static bool would_be_registered(const ovl_halo *halo) {
    return ovl_halo_may_be_registered(halo) &&
           (halo->context->transport.networked || halo->entries[0].field->bound);
}

/* With at most two parts each way, the messages are in the order of the parts. They have the same
 * sizes in the buffer, so each rank can decide alone. */
ovl_status ovl_halo_aim_messages(ovl_halo *halo, void *stream) {
    ovl_device *device = &halo->context->device;
    halo->buffered = false;
    if (halo->exchange.count && would_be_registered(halo))
        OVL_TRY(device->ops->stream_captured(device, stream, &halo->buffered));
    ovl_view view = ovl_field_plane(halo->entries[0].field, 0);
    ovl_message *message = halo->exchange.messages;
    for (int outgoing = 0; outgoing < 2; outgoing++) {
        const ovl_parts *list = outgoing ? &halo->leaving : &halo->arriving;
        for (const ovl_part *part = list->parts; part < list->parts + list->count; part++)
            if (!part->local)
                message++->data = halo->buffered
                                      ? halo->bases.at[0] + part->offset
                                      : halo->bases.at[1] + ovl_view_offset(&view, part->box.lo);
    }
    return OVL_OK;
}
