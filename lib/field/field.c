#include "field/field.h"

#include "core/sized.h"
#include "field/budget.h"

#include <stdlib.h>

/* Bytes from the first stored element to the end of the last. */
static int64_t span(const ovl_field *field) {
    ovl_box stored = ovl_field_stored(field);
    int64_t bytes =
        (field->components - 1) * field->storage.component_stride + field->element_bytes;
    for (int a = 0; a < OVL_AXES; a++)
        bytes += (ovl_box_length(&stored, a) - 1) * field->storage.stride[a];
    return bytes;
}

static ovl_status bind_array(ovl_field *field, char *data) {
    OVL_NOT_NULL(data);
    ovl_device *device = &field->grid->context->device;
    OVL_REQUIRE((uintptr_t)data % ovl_type_bytes(field->type) == 0, "`data` is not aligned for %s",
                ovl_type_name(field->type));
    int64_t bytes = span(field);
    OVL_TRY(device->ops->owns(device, data, bytes, "data"));
    OVL_TRY(ovl_field_check_loan(field, data, bytes));
    char *first = data + ovl_field_lead(field), *own = field->buffers[0].data;
    field->bound = own && first == own + field->storage.origin ? NULL : first;
    return OVL_OK;
}

static ovl_status set_up(ovl_field *field, const ovl_field_config *config, bool wrapped,
                         void *data) {
    ovl_context *context = field->grid->context;
    field->serial = ++context->serials;
    OVL_TRY(ovl_group_agree(&context->world, ovl_field_configure(field, config, wrapped)));
    OVL_TRY(ovl_field_match(field));
    int64_t bytes = wrapped ? 0 : field->storage.bytes;
    OVL_TRY(ovl_budget_check(context, "the field", (double)bytes));
    return ovl_group_agree(
        &context->world,
        wrapped ? bind_array(field, data)
                : ovl_memory_allocate(&context->device, OVL_ON_DEVICE, bytes, &field->buffers[0]));
}

static ovl_status make(ovl_grid *grid, const ovl_field_config *config, bool wrapped, void *data,
                       ovl_field **field) {
    if (field)
        *field = NULL;
    OVL_NOT_NULL(grid);
    OVL_TRY(ovl_context_idle(grid->context));
    OVL_TRY(ovl_group_agree(&grid->context->world, OVL_GIVEN(field)));
    ovl_field *made = calloc(1, sizeof *made);
    if (made) {
        *made = (ovl_field){.references = 1, .grid = grid, .next = grid->context->fields};
        grid->context->fields = made;
        grid->references++;
    }
    ovl_status status = ovl_group_agree(&grid->context->world, OVL_ALLOCATED(made));
    if (!status)
        status = set_up(made, config, wrapped, data);
    if (status)
        ovl_field_destroy(made);
    else
        *field = made;
    return status;
}

ovl_status ovl_field_create(ovl_grid *grid, const ovl_field_config *config, ovl_field **field) {
    return make(grid, config, false, NULL, field);
}

ovl_status ovl_field_wrap(ovl_grid *grid, const ovl_field_config *config, void *data,
                          ovl_field **field) {
    return make(grid, config, true, data, field);
}

ovl_status ovl_field_rebind(ovl_field *field, void *data) {
    OVL_NOT_NULL(field);
    OVL_TRY(ovl_context_idle(field->grid->context));
    OVL_REQUIRE(!field->stencils,
                "the field is held by a planned stencil, which needs its buffers");
    return bind_array(field, data);
}

static bool are_alike(const ovl_field *a, const ovl_field *b) {
    return a->grid == b->grid && a->type == b->type && a->meaning == b->meaning &&
           a->element_bytes == b->element_bytes && a->components == b->components &&
           a->centring == b->centring && memcmp(&a->ghosts, &b->ghosts, sizeof a->ghosts) == 0 &&
           memcmp(a->storage.stride, b->storage.stride, sizeof a->storage.stride) == 0 &&
           a->storage.component_stride == b->storage.component_stride;
}

static char *array_of(const ovl_field *field) {
    return ovl_field_plane(field, 0).data - ovl_field_lead(field);
}

ovl_status ovl_field_swap(ovl_field *a, ovl_field *b) {
    OVL_NOT_NULL(a);
    OVL_NOT_NULL(b);
    OVL_REQUIRE(are_alike(a, b),
                "the fields differ in grid, type, components, centring, ghosts or strides");
    char *array = array_of(a), *bound = a->bound;
    OVL_TRY(ovl_field_rebind(a, array_of(b)));
    ovl_status status = ovl_field_rebind(b, array);
    if (status)
        a->bound = bound;
    return status;
}

ovl_status ovl_field_describe(const ovl_field *field, ovl_field_info *info) {
    OVL_NOT_NULL(field);
    ovl_view view = ovl_field_plane(field, 0);
    ovl_field_info ours = {
        .context = field->grid->context,
        .axes = field->grid->split.axes,
        .type = field->type,
        .centring = field->given_centring,
        .components = field->components,
        .element_bytes = field->element_bytes,
        .cells = ovl_field_cells(field),
        .framed = ovl_field_framed(field),
        .owned = ovl_field_owned(field, field->grid->context->world.rank),
        .tile = field->tile,
        .stored = ovl_field_stored(field),
        .data = array_of(field),
        .stride = {view.stride[0], view.stride[1], view.stride[2]},
        .component_stride = field->storage.component_stride,
        .meaning = field->meaning,
    };
    memcpy(ours.periodic, field->grid->split.periodic, sizeof ours.periodic);
    return ovl_sized_export(info, &ours, sizeof ours);
}

void ovl_field_destroy(ovl_field *field) {
    if (field && !--field->references)
        ovl_context_collect(field->grid->context);
}
