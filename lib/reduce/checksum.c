#include "core/hash.h"
#include "field/field.h"

typedef struct {
    ovl_box box;
    uint64_t sum;
} partial_sum;

static uint64_t bits_of(const ovl_field *field, const char *element) {
    if (field->type == OVL_F64) {
        uint64_t bits;
        memcpy(&bits, element, sizeof bits);
        return (bits & INT64_MAX) > 0x7ff0000000000000 ? 0x7ff8000000000000 : bits;
    }
    if (field->type == OVL_U8)
        return (uint8_t)*element;
    if (field->type == OVL_BYTES)
        return ovl_hash_bytes(0, element, field->element_bytes);
    uint32_t bits;
    memcpy(&bits, element, sizeof bits);
    return field->type == OVL_F32 && (bits & 0x7fffffff) > 0x7f800000 ? 0x7fc00000 : bits;
}

static void add_piece(const ovl_field *field, const ovl_box *piece, void *values, void *user) {
    partial_sum *total = user;
    const char *element = values;
    uint64_t sum = 0;
    for (ovl_box row = {0}; ovl_box_next_row(piece, &row);) {
        uint64_t place = (uint64_t)ovl_box_index(&total->box, row.lo) * field->components;
        for (int64_t i = ovl_box_length(&row, 0) * field->components; i; i--) {
            sum += ovl_hash_mix(bits_of(field, element) + ++place * OVL_HASH_STEP);
            element += field->element_bytes;
        }
    }
    total->sum += sum;
}

ovl_status ovl_field_checksum(ovl_field *field, const ovl_box *box, uint64_t *checksum) {
    OVL_NOT_NULL(field);
    OVL_TRY(ovl_context_idle(field->grid->context));
    const ovl_group *world = &field->grid->context->world;
    OVL_TRY(ovl_group_agree(world, OVL_GIVEN(checksum)));
    partial_sum total = {0};
    OVL_TRY(ovl_field_choose_box(field, box, &total.box));
    ovl_box mine = ovl_box_clip(ovl_field_owned(field, world->rank), &total.box);
    OVL_TRY(ovl_group_agree(
        world, ovl_field_visit(field, &mine, OVL_READING_WITH_WALLS, add_piece, &total)));
    *checksum = total.sum;
    OVL_TRY(ovl_group_reduce(world, checksum, 1, MPI_UINT64_T, MPI_SUM));
    ovl_report *report = &field->grid->context->report;
    report->checked = true;
    report->checksum = *checksum;
    return OVL_OK;
}
