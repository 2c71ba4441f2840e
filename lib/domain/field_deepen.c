/* Room for a stencil: a second buffer, and a margin as deep as a pass. */
#include "domain/field.h"

static ovl_status allocate(ovl_field *field, const ovl_storage *storage, ovl_memory *buffer) {
    return ovl_memory_allocate(&field->grid->context->device, OVL_ON_DEVICE, storage->bytes,
                               buffer);
}

/* Moves the values into the other buffer, which gets the new storage. */
static ovl_status move(ovl_field *field, const ovl_storage *storage) {
    ovl_context *context = field->grid->context;
    ovl_memory *target = &field->buffers[!field->current];
    OVL_TRY(ovl_context_settle(context));
    ovl_memory_release(&context->device, target);
    OVL_TRY(allocate(field, storage, target));
    ovl_field moved = *field;
    moved.storage = *storage;
    ovl_view to = ovl_field_view(&moved, !field->current);
    ovl_view from = ovl_field_view(field, field->current);
    ovl_box stored = ovl_field_stored(field);
    ovl_copy copy = ovl_copy_box(&to, &from, &stored);
    OVL_TRY(ovl_context_copy(context, &copy, 1, context->edge));
    OVL_TRY(ovl_context_wait(context, context->edge));
    ovl_memory_release(&context->device, &field->buffers[field->current]);
    field->storage = *storage;
    field->current = !field->current;
    return OVL_OK;
}

ovl_status ovl_field_deepen(ovl_field *field, int depth) {
    ovl_sides needed = ovl_grid_seams(field->grid, &(ovl_sides)OVL_ALL_SIDES(depth));
    ovl_sides margin = field->storage.margin;
    bool fits = true;
    for (int a = 0; a < OVL_AXES; a++) {
        fits &= margin.lo[a] >= needed.lo[a] && margin.hi[a] >= needed.hi[a];
        margin.lo[a] = (int)ovl_max(margin.lo[a], needed.lo[a]);
        margin.hi[a] = (int)ovl_max(margin.hi[a], needed.hi[a]);
    }
    if (!fits) {
        ovl_storage deeper =
            ovl_storage_plan(&field->grid->tile, &margin, ovl_type_bytes(field->type));
        deeper.component_stride = field->element_bytes;
        OVL_TRY(move(field, &deeper));
    }
    /* Ranks count the buffers alike, whether or not they moved: their graphs must pair up. */
    if (field->current && !field->stencils) {
        ovl_memory values = field->buffers[1];
        field->buffers[1] = field->buffers[0];
        field->buffers[0] = values;
        field->current = 0;
    }
    ovl_memory *spare = &field->buffers[!field->current];
    return spare->data ? OVL_OK : allocate(field, &field->storage, spare);
}
