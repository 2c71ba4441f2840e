/* A stream's wait takes the event as it was last recorded, so one event serves all ordering. */
#include "field/context.h"

ovl_status ovl_context_order(ovl_context *context, void *first, void *then) {
    ovl_device *device = &context->device;
    OVL_TRY(device->ops->event_record(device, context->event, first));
    return device->ops->stream_wait(device, then, context->event);
}

ovl_status ovl_context_await(ovl_context *context, void *stream) {
    bool captured;
    OVL_TRY(context->device.ops->stream_captured(&context->device, stream, &captured));
    OVL_REQUIRE(!captured, "`stream` is being captured into a graph, so nothing can wait for it");
    OVL_TRY(context->device.ops->event_record(&context->device, context->event, stream));
    return ovl_transport_wait(&context->transport, context->event);
}

ovl_status ovl_context_find_fault(ovl_context *context) {
    return context->find_fault ? context->find_fault(context) : OVL_OK;
}

ovl_status ovl_context_wait(ovl_context *context, void *stream) {
    OVL_NOT_NULL(context);
    OVL_TRY(ovl_context_await(context, stream));
    return ovl_context_find_fault(context);
}

ovl_status ovl_context_upload(ovl_context *context, void *to, const void *from, size_t bytes) {
    for (size_t at = 0; at < bytes; at += context->staging.bytes) {
        size_t part = ovl_min((int64_t)(bytes - at), (int64_t)context->staging.bytes);
        memcpy(context->staging.data, (const char *)from + at, part);
        ovl_copy copy = ovl_copy_bytes((char *)to + at, context->staging.data, part);
        OVL_TRY(ovl_context_copy_now(context, &copy, 1));
    }
    return OVL_OK;
}

ovl_status ovl_context_copy(ovl_context *context, const ovl_copy *copies, int count, void *stream) {
    return context->device.ops->copy(&context->device, copies, count, stream);
}

ovl_status ovl_context_copy_now(ovl_context *context, const ovl_copy *copies, int count) {
    OVL_TRY(ovl_context_copy(context, copies, count, context->edge));
    return ovl_context_await(context, context->edge);
}

ovl_status ovl_context_combine(ovl_context *context, const ovl_mailbox *mailbox, void *values,
                               int count, ovl_combination how, void *stream) {
    if (!context->connected)
        return OVL_OK;
    OVL_TRY(
        context->transport.ops->combine(&context->transport, mailbox, values, count, how, stream));
    double delay = ovl_simulation_reduction(&context->simulation, context->link.seconds);
    return delay > 0
               ? context->device.ops->pause(&context->device, ovl_nanoseconds(delay), 0, stream)
               : OVL_OK;
}
