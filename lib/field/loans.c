/* A field may be bound to an array that another field allocated. That array then outlives its
 * field, which stays in the context's list with no references. */
#include "field/field.h"
#include "field/teardown.h"

#include <stdlib.h>

static const ovl_memory *buffer_at(const ovl_field *field, const void *address) {
    for (int b = 0; b < 2; b++)
        if (ovl_memory_holds(&field->buffers[b], address))
            return &field->buffers[b];
    return NULL;
}

bool ovl_field_is_lent(const ovl_field *field) {
    for (const ovl_field *other = field->grid->context->fields; other; other = other->next)
        if (other->references && buffer_at(field, other->bound))
            return true;
    return false;
}

ovl_status ovl_field_check_loan(const ovl_field *field, const char *data, int64_t bytes) {
    for (const ovl_field *lender = field->grid->context->fields; lender; lender = lender->next) {
        const ovl_memory *buffer = buffer_at(lender, data);
        if (!buffer)
            continue;
        OVL_REQUIRE(!lender->stencils, "`data` is the array of a planned stencil, which moves it");
        bool alike = memcmp(lender->storage.stride, field->storage.stride,
                            sizeof field->storage.stride) == 0;
        OVL_REQUIRE(ovl_memory_holds(buffer, data + bytes - 1) &&
                        (alike || !field->buffers[0].data),
                    "`data` is the array of a field with other strides, or a smaller one; a "
                    "stencil's plan changes a field's strides for good");
    }
    return OVL_OK;
}

void ovl_context_collect(ovl_context *context) {
    context->references++;
    for (ovl_field **link = &context->fields; *link;) {
        ovl_field *field = *link;
        if (field->references || ovl_field_is_lent(field)) {
            link = &field->next;
            continue;
        }
        *link = field->next;
        if (field->buffers[0].data || field->buffers[1].data)
            ovl_teardown_settle(context);
        for (int b = 0; b < 2; b++)
            ovl_memory_release(&context->device, &field->buffers[b]);
        ovl_grid_destroy(field->grid);
        free(field->wall_values);
        free(field->wall_addends);
        free(field);
    }
    ovl_context_destroy(context);
}
