#include "halo/halo.h"

/* The other end of a part's copy: its place in the buffer, or the ghosts that it fills. */
static ovl_view far_end(const ovl_halo *halo, const ovl_part *part, ovl_view field) {
    if (!part->local)
        return ovl_view_dense(&part->box, ovl_type_bytes(part->field->type),
                              (char *)halo->buffer.data + part->offset);
    for (int a = 0; a < OVL_AXES; a++)
        field.first[a] += part->box.lo[a] - part->ghosts.lo[a];
    return field;
}

static ovl_status copy_parts(ovl_halo *halo, bool leaving, void *stream) {
    const ovl_parts *list = leaving ? &halo->leaving : &halo->arriving;
    for (int i = 0; i < list->count; i++) {
        const ovl_part *part = &list->parts[i];
        ovl_view field = ovl_field_view(part->field, part->field->current);
        ovl_view far = far_end(halo, part, field);
        halo->copies[i] = leaving ? ovl_copy_box(&far, &field, &part->box)
                                  : ovl_copy_box(&field, &far, &part->box);
    }
    return ovl_context_copy(halo->context, halo->copies, list->count, stream);
}

ovl_status ovl_halo_pack(ovl_halo *halo, void *stream) {
    return copy_parts(halo, true, stream);
}

ovl_status ovl_halo_send(ovl_halo *halo, void *stream) {
    ovl_transport *transport = &halo->context->transport;
    return halo->exchange.count ? transport->ops->start(transport, &halo->exchange, stream)
                                : OVL_OK;
}

ovl_status ovl_halo_receive(ovl_halo *halo, void *stream) {
    ovl_transport *transport = &halo->context->transport;
    if (halo->exchange.count)
        OVL_TRY(transport->ops->finish(transport, &halo->exchange, stream));
    return copy_parts(halo, false, stream);
}

ovl_status ovl_halo_exchange(ovl_halo *halo, void *stream) {
    OVL_TRY(ovl_halo_pack(halo, stream));
    OVL_TRY(ovl_halo_send(halo, stream));
    return ovl_halo_receive(halo, stream);
}

static void set_in_flight(ovl_halo *halo, bool in_flight) {
    halo->in_flight = in_flight;
    for (int f = 0; f < halo->count; f++)
        halo->fields[f]->in_flight += in_flight ? 1 : -1;
}

ovl_status ovl_halo_begin(ovl_halo *halo, void *stream) {
    OVL_NOT_NULL(halo);
    OVL_REQUIRE(!halo->in_flight, "this halo's exchange has begun already; end it first");
    ovl_context *context = halo->context;
    OVL_TRY(ovl_context_idle(context));
    OVL_TRY(ovl_context_order(context, stream, context->edge));
    OVL_TRY(ovl_halo_pack(halo, context->edge));
    OVL_TRY(ovl_halo_send(halo, context->edge));
    set_in_flight(halo, true);
    return OVL_OK;
}

ovl_status ovl_halo_end(ovl_halo *halo, void *stream) {
    OVL_NOT_NULL(halo);
    OVL_REQUIRE(halo->in_flight, "this halo has no exchange to end; begin one first");
    set_in_flight(halo, false);
    OVL_TRY(ovl_halo_receive(halo, halo->context->edge));
    return ovl_context_order(halo->context, halo->context->edge, stream);
}
