/* Room for a stencil: a second buffer, and a margin as deep as its halo. */
#include "field/field.h"
#include "field/teardown.h"

#include <string.h>

static ovl_status allocate_spare(ovl_field *field, const ovl_storage *storage) {
    return ovl_memory_allocate(&field->grid->context->device, OVL_ON_DEVICE, storage->bytes,
                               &field->buffers[1]);
}

ovl_status ovl_field_add_spare(ovl_field *field) {
    return field->buffers[1].data ? OVL_OK : allocate_spare(field, &field->storage);
}

static ovl_status copy_into(ovl_field *field, const ovl_storage *storage) {
    ovl_context *context = field->grid->context;
    OVL_TRY(allocate_spare(field, storage));
    ovl_field moved = *field;
    moved.storage = *storage;
    ovl_box stored = ovl_field_stored(field);
    ovl_copy copies[OVL_MOST_STENCIL_PLANES];
    int count = ovl_field_list_copies(field, ovl_field_spare(&moved), storage->component_stride,
                                      ovl_field_view(field), &stored, copies);
    return ovl_context_copy_now(context, copies, count);
}

bool ovl_field_would_move(const ovl_field *field, const ovl_sides *least, ovl_storage *deeper) {
    ovl_sides margin = ovl_sides_max(ovl_grid_seams(field->grid, least), &field->storage.margin);
    *deeper = ovl_field_storage(field, &margin);
    return memcmp(&margin, &field->storage.margin, sizeof margin) != 0;
}

ovl_status ovl_field_deepen(ovl_field *field, const ovl_sides *least) {
    ovl_context *context = field->grid->context;
    ovl_storage deeper;
    if (!ovl_field_would_move(field, least, &deeper))
        return OVL_OK;
    OVL_TRY(ovl_context_settle(context));
    ovl_memory_release(&context->device, &field->buffers[1]);
    ovl_status status = copy_into(field, &deeper);
    if (!status) {
        ovl_memory old = field->buffers[0];
        field->buffers[0] = field->buffers[1];
        field->buffers[1] = old;
        field->storage = deeper;
    }
    ovl_teardown_guard(context);
    ovl_memory_release(&context->device, &field->buffers[1]);
    return status;
}
