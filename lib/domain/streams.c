/* A stream's wait takes the event as it was last recorded, so one event serves all ordering. */
#include "domain/context.h"

ovl_status ovl_context_order(ovl_context *context, void *first, void *then) {
    ovl_device *device = &context->device;
    OVL_TRY(device->ops->event_record(device, context->event, first));
    return device->ops->stream_wait(device, then, context->event);
}

ovl_status ovl_context_drain(ovl_context *context, void *stream) {
    OVL_TRY(context->device.ops->event_record(&context->device, context->event, stream));
    return ovl_transport_wait(&context->transport, context->event);
}

ovl_status ovl_context_copy(ovl_context *context, const ovl_copy *copies, int count, void *stream) {
    return context->device.ops->copy(&context->device, copies, count, stream);
}
