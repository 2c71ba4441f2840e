#include "field/field.h"

typedef struct {
    ovl_box box;
    uint64_t sum;
} partial_sum;

static uint64_t bits_of(const ovl_field *field, const char *element) {
    if (field->type == OVL_F64 || field->type == OVL_I64) {
        uint64_t bits;
        memcpy(&bits, element, sizeof bits);
        return bits;
    }
    if (field->type == OVL_U8)
        return (uint8_t)*element;
    if (field->type == OVL_BYTES)
        return ovl_hash_bytes(0, element, field->element_bytes);
    uint32_t bits;
    memcpy(&bits, element, sizeof bits);
    return bits;
}

static void add_piece(const ovl_field *field, const ovl_box *piece, void *values, void *user) {
    partial_sum *total = user;
    const char *element = values;
    uint64_t sum = 0;
    for (ovl_box row = {0}; ovl_box_next_row(piece, &row);) {
        uint64_t place = (uint64_t)ovl_box_index(&total->box, row.lo) * field->components;
        for (int64_t i = ovl_box_length(&row, 0) * field->components; i; i--) {
            sum += ovl_checksum_term(field->type, bits_of(field, element), place++);
            element += field->element_bytes;
        }
    }
    total->sum += sum;
}

static ovl_status add_on_device(const ovl_field *field, const ovl_box *box, partial_sum *total) {
    ovl_context *context = field->grid->context;
    ovl_view view = ovl_field_view(field);
    uint64_t step = field->components, *sums = context->staging.data;
    ovl_hashed values = {view.data + ovl_view_offset(&view, box->lo),
                         .size[OVL_AXES] = field->components,
                         .stride[OVL_AXES] = field->storage.component_stride,
                         .place = ovl_box_index(&total->box, box->lo) * step,
                         .place_stride[OVL_AXES] = 1,
                         .type = field->type};
    for (int a = 0; a < OVL_AXES; a++) {
        values.size[a] = ovl_box_length(box, a);
        values.stride[a] = view.stride[a];
        values.place_stride[a] = step;
        step *= ovl_box_length(&total->box, a);
    }
    OVL_TRY(ovl_context_settle(context));
    OVL_TRY(context->device.ops->hash(&context->device, &values, sums, context->edge));
    OVL_TRY(ovl_context_await(context, context->edge));
    for (int s = 0; s < OVL_PARTIAL_CHECKSUMS; s++)
        total->sum += sums[s];
    return OVL_OK;
}

/* The frame goes through the host, which makes the ghosts of walls that were set. */
static ovl_status add_box(ovl_field *field, ovl_box box, partial_sum *total) {
    ovl_box inner = ovl_box_clip(box, &field->tile), layers[OVL_SIDES];
    if (!field->grid->context->device.ops->hash || field->type == OVL_BYTES ||
        !ovl_box_cells(&inner))
        return ovl_field_visit(field, &box, OVL_READING_WITH_WALLS, add_piece, total);
    ovl_sides frame;
    for (int a = 0; a < OVL_AXES; a++) {
        frame.lo[a] = (int)(inner.lo[a] - box.lo[a]);
        frame.hi[a] = (int)(box.hi[a] - inner.hi[a]);
    }
    int count = ovl_box_peel(&box, &frame, layers);
    for (int k = 0; k < count; k++)
        OVL_TRY(ovl_field_visit(field, &layers[k], OVL_READING_WITH_WALLS, add_piece, total));
    return add_on_device(field, &inner, total);
}

ovl_status ovl_field_checksum(ovl_field *field, const ovl_box *box, uint64_t *checksum) {
    OVL_NOT_NULL(field);
    OVL_TRY(ovl_context_idle(field->grid->context));
    const ovl_group *world = &field->grid->context->world;
    OVL_TRY(ovl_group_agree(world, OVL_GIVEN(checksum)));
    partial_sum total = {0};
    OVL_TRY(ovl_field_choose_box(field, box, &total.box));
    ovl_box mine = ovl_box_clip(ovl_field_owned(field, world->rank), &total.box);
    OVL_TRY(ovl_group_agree(world, add_box(field, mine, &total)));
    *checksum = total.sum;
    OVL_TRY(ovl_group_reduce(world, checksum, 1, MPI_UINT64_T, MPI_SUM));
    ovl_report *report = &field->grid->context->report;
    report->checked = true;
    report->checksum = *checksum;
    return OVL_OK;
}
