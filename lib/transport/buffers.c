/* Memory for messages.
 *
 * When a graph captures a call, NCCL may register the allocation that the call names with the
 * network card, or map it into a peer. It drops that registration only some calls after the graph
 * has gone, and until then takes any memory at the same address for the old pages. So such memory
 * is never freed while the communicator lives: it waits here for a later plan. Sizes are rounded
 * up, by at most a quarter, which bounds what waits. Mailboxes are kept likewise, since peers have
 * them mapped. */
#include "transport/transport.h"

#include <stdlib.h>

static ovl_status add_buffer(ovl_transport *transport, size_t bytes, ovl_memory *memory) {
    ovl_buffer *buffer = calloc(1, sizeof *buffer);
    OVL_TRY(OVL_ALLOCATED(buffer));
    buffer->next = transport->buffers;
    transport->buffers = buffer;
    OVL_TRY(ovl_memory_allocate(transport->device, OVL_ON_DEVICE, bytes, &buffer->memory));
    *memory = buffer->memory;
    return OVL_OK;
}

ovl_status ovl_transport_keep_buffer(ovl_transport *transport, size_t bytes, ovl_memory *memory) {
    ovl_device *device = transport->device;
    if (!bytes || transport->group->size == 1)
        return ovl_memory_allocate(device, OVL_ON_DEVICE, bytes, memory);
    size_t unit = 1;
    while (8 * unit < bytes)
        unit *= 2;
    size_t rounded = (bytes + unit - 1) / unit * unit;
    ovl_buffer *best = NULL;
    for (ovl_buffer *buffer = transport->buffers; buffer; buffer = buffer->next)
        if (buffer->idle && buffer->memory.bytes >= rounded &&
            buffer->memory.bytes < (best ? best->memory.bytes : 2 * rounded))
            best = buffer;
    if (!best)
        return add_buffer(transport, rounded, memory);
    best->idle = false;
    *memory = best->memory;
    return device->ops->fill(device, memory, 0);
}

ovl_status ovl_transport_allocate(ovl_transport *transport, ovl_place place, size_t bytes,
                                  ovl_memory *memory) {
    return place == OVL_ON_DEVICE && transport->registers
               ? ovl_transport_keep_buffer(transport, bytes, memory)
               : ovl_memory_allocate(transport->device, place, bytes, memory);
}

void ovl_transport_release(ovl_transport *transport, ovl_memory *memory) {
    for (ovl_buffer *buffer = transport->buffers; buffer && memory->data; buffer = buffer->next) {
        if (buffer->memory.data == memory->data) {
            buffer->idle = true;
            *memory = (ovl_memory){0};
        }
    }
    ovl_memory_release(transport->device, memory);
}

void ovl_transport_free_buffers(ovl_transport *transport) {
    while (transport->buffers) {
        ovl_buffer *buffer = transport->buffers;
        transport->buffers = buffer->next;
        if (!transport->leaks_buffers)
            ovl_memory_release(transport->device, &buffer->memory);
        free(buffer);
    }
}
