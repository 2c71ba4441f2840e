#include "core/hash.h"
#include "domain/field.h"

#include <string.h>

static uint64_t bits_of(ovl_type type, const void *values, int64_t i) {
    if (type == OVL_F32) {
        uint32_t bits;
        memcpy(&bits, (const float *)values + i, sizeof bits);
        return (bits & 0x7fffffff) > 0x7f800000 ? 0x7fc00000 : bits;
    }
    uint64_t bits;
    memcpy(&bits, (const double *)values + i, sizeof bits);
    return (bits & INT64_MAX) > 0x7ff0000000000000 ? 0x7ff8000000000000 : bits;
}

static void add_piece(const ovl_field *field, const ovl_box *piece, void *values, void *user) {
    ovl_box framed = ovl_field_framed(field);
    uint64_t sum = 0;
    int64_t i = 0;
    for (ovl_box row = {0}; ovl_box_next_row(piece, &row);) {
        uint64_t place = ovl_box_index(&framed, row.lo);
        for (int64_t x = row.lo[0]; x < row.hi[0]; x++)
            sum += ovl_hash_mix(bits_of(field->type, values, i++) + ++place * OVL_HASH_STEP);
    }
    *(uint64_t *)user += sum;
}

ovl_status ovl_field_checksum(ovl_field *field, uint64_t *checksum) {
    OVL_NOT_NULL(field);
    OVL_TRY(ovl_context_idle(field->grid->context));
    const ovl_group *world = &field->grid->context->world;
    OVL_TRY(ovl_group_agree(world, OVL_GIVEN(checksum)));
    ovl_box owned = ovl_field_owned(field);
    *checksum = 0;
    OVL_TRY(ovl_group_agree(world, ovl_field_visit(field, &owned, false, add_piece, checksum)));
    return ovl_group_reduce(world, checksum, 1, MPI_UINT64_T, MPI_SUM);
}
